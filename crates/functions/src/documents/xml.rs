//! XPath 1.0 without namespaces, as in Hive: a name matches whatever its prefix. External entities are never fetched.

use arrow::array::ArrayRef;
use skep_base::{Error, Result};
use skep_types::HiveType;
use sxd_xpath::context::Evaluation;
use sxd_xpath::function::{self, Args, Function};
use sxd_xpath::nodeset::Node;
use sxd_xpath::{Context, Factory, Value, XPath};

use super::xml_document;
use crate::framework::{Batch, Call, Compiled, ListEnds, Registry, Text, Typed, each_text, each_value, internal};

/// The parser and the evaluator recurse once for each level of a path's brackets.
const MAX_PATH_NESTING: usize = 64;
const MAX_PATH_LENGTH: usize = 2000;

pub(super) fn register(r: &mut Registry) {
    const SUM: &str = "_FUNC_('<a><b>1.5</b><b>2</b></a>', 'sum(a/b)')";
    r.function("xpath", "_FUNC_(xml, path) - an array of the text of the text nodes or attributes that path selects")
        .example("_FUNC_('<a><b>1</b><b>2</b></a>', 'a/b/text()')", r#"["1","2"]"#)
        .bind(|call| bind(call, HiveType::array(HiveType::String), node_values));
    r.function("xpath_string", "_FUNC_(xml, path) - the text of the first node that path selects")
        .example("_FUNC_('<a><b>1</b><b>2</b></a>', 'a/b[2]')", "2")
        .bind(|call| {
            bind(call, HiveType::String, |query| {
                each_text(query.batch.rows, None, &mut |row, out| query.run(row, |value| out.push_str(&value.string())))
            })
        });
    r.function("xpath_boolean", "_FUNC_(xml, path) - whether path is true, or selects anything")
        .example("_FUNC_('<a><b>1</b></a>', 'a/b = 1')", "true")
        .bind(|call| {
            bind(call, HiveType::Boolean, |query| {
                each_value(query.batch.rows, None, &HiveType::Boolean, &mut |row| {
                    Ok(Some(query.run(row, |value| value.boolean())?.unwrap_or(false)))
                })
            })
        });
    r.function("xpath_double", "_FUNC_(xml, path) - the value of path as a DOUBLE; NaN if it is no number")
        .alias("xpath_number")
        .example(SUM, "3.5")
        .bind(|call| number(call, HiveType::Double));
    r.function("xpath_float", "_FUNC_(xml, path) - the value of path as a FLOAT; NaN if it is no number")
        .example(SUM, "3.5")
        .bind(|call| number(call, HiveType::Float));
    r.function("xpath_long", "_FUNC_(xml, path) - the value of path as a BIGINT; 0 if it is no number")
        .example(SUM, "3")
        .bind(|call| number(call, HiveType::BigInt));
    r.function("xpath_int", "_FUNC_(xml, path) - the value of path as an INT; 0 if it is no number")
        .example(SUM, "3")
        .bind(|call| number(call, HiveType::Int));
    r.function("xpath_short", "_FUNC_(xml, path) - the value of path as a SMALLINT; 0 if it is no number")
        .example(SUM, "3")
        .bind(|call| number(call, HiveType::SmallInt));
}

fn bind(
    mut call: Call,
    result: HiveType,
    kernel: impl Fn(&mut Query) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Result<Typed> {
    call.arity(2..=2)?;
    call.coerce(0, &HiveType::String)?;
    // A compiled path can't be shared between threads, so this only reports a bad constant early.
    Compiled::new(&mut call, 1, compile)?;
    call.kernel(result, move |batch| {
        let mut context = Context::new();
        context.set_function("name", NameAsWritten);
        kernel(&mut Query { batch, context, path: (b"", None) })
    })
}

fn number(call: Call, ty: HiveType) -> Result<Typed> {
    bind(call, ty.clone(), move |query| {
        let rows = query.batch.rows;
        let mut number = |row| query.run(row, |value| value.number());
        match ty {
            HiveType::SmallInt => each_value(rows, None, &ty, &mut |row| Ok(number(row)?.map(|n| n as i32 as i16))),
            HiveType::Int => each_value(rows, None, &ty, &mut |row| Ok(number(row)?.map(|n| n as i32))),
            HiveType::BigInt => each_value(rows, None, &ty, &mut |row| Ok(number(row)?.map(|n| n as i64))),
            HiveType::Float => each_value(rows, None, &ty, &mut |row| Ok(number(row)?.map(|n| n as f32))),
            _ => each_value(rows, None, &ty, &mut number),
        }
    })
}

fn node_values(query: &mut Query) -> Result<ArrayRef> {
    let rows = query.batch.rows;
    let (mut ends, mut out, mut count) = (ListEnds::with_capacity(rows), Text::with_capacity(rows), 0);
    for row in 0..rows {
        let found = query.run(row, |value| {
            let Value::Nodeset(nodes) = value else {
                return Err(Error::execution("xpath needs a path that selects nodes"));
            };
            for node in nodes.document_order().iter().filter(|node| !matches!(node, Node::Element(_) | Node::Root(_))) {
                out.add(Some(node.string_value().as_bytes()));
                count += 1;
            }
            Ok(())
        })?;
        ends.end(count, found.transpose()?.is_some())?;
    }
    Ok(ends.list(out.finish()))
}

fn compile(path: &str) -> Result<Option<XPath>> {
    let invalid = |why: &dyn std::fmt::Display| Error::execution(format!("invalid XPath '{path}': {why}"));
    if path.matches(['(', '[']).count() > MAX_PATH_NESTING || path.len() > MAX_PATH_LENGTH {
        return Err(invalid(&"it is too long or has too many brackets"));
    }
    if path.is_empty() { Ok(None) } else { Factory::new().build(path).map_err(|why| invalid(&why)) }
}

struct Query<'a> {
    batch: &'a Batch,
    context: Context<'static>,
    /// The latest path, as written and compiled.
    path: (&'a [u8], Option<XPath>),
}

impl Query<'_> {
    /// Gives `read` the value of the row's path in the row's document, unless either is NULL or empty.
    fn run<T>(&mut self, row: usize, read: impl FnOnce(Value) -> T) -> Result<Option<T>> {
        let (Some(xml @ [_, ..]), Some(path)) = (self.batch.columns[0].bytes(row), self.batch.columns[1].bytes(row))
        else {
            return Ok(None);
        };
        if path != self.path.0 {
            let text = String::from_utf8_lossy(path);
            self.path = (path, compile(&text)?);
            // The evaluator panics on a prefix that it doesn't know. No node is in this namespace.
            prefixes(&text).for_each(|prefix| self.context.set_namespace(prefix, "none"));
        }
        let Some(path) = &self.path.1 else { return Ok(None) };
        let package = xml_document::parse(&String::from_utf8_lossy(xml))?;
        Ok(Some(read(path.evaluate(&self.context, package.as_document().root()).map_err(internal)?)))
    }
}

/// Each run of a name's characters that ends before a colon. The start of a prefix isn't always a word's: `1-a:b`.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric() || "-._".contains(letter);
    let words = path.match_indices(':').map(move |(end, _)| &path[path[..end].trim_end_matches(is_in_name).len()..end]);
    words.flat_map(|word| word.char_indices().map(|(start, _)| &word[start..]))
}

/// XPath's `name()`, which still shows a prefix.
struct NameAsWritten;

impl Function for NameAsWritten {
    fn evaluate<'d>(&self, context: &Evaluation<'_, 'd>, args: Vec<Value<'d>>) -> Result<Value<'d>, function::Error> {
        let mut args = Args(args);
        args.at_most(1)?;
        let node = if args.is_empty() { Some(context.node) } else { args.pop_nodeset()?.document_order_first() };
        let prefix = match node {
            Some(Node::Element(element)) => element.preferred_prefix(),
            Some(Node::Attribute(attribute)) => attribute.preferred_prefix(),
            _ => None,
        };
        let name = node.and_then(|node| node.expanded_name()).map_or("", |name| name.local_part());
        Ok(Value::String(prefix.map_or_else(|| name.to_owned(), |prefix| format!("{prefix}:{name}"))))
    }
}
