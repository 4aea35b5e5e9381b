//! Picking values out of JSON by path or by key.

use skep_base::Result;
use skep_types::HiveType;

use super::json::{Json, Kind, Outline, write_array};
use crate::framework::{Call, Compiled, Registry, Text, Typed, each_text};
use crate::table::Generator;

pub(super) fn register(r: &mut Registry) {
    r.function("get_json_object", "_FUNC_(json, path) - the value at a path made of $, .key, [n] and [*]; NULL if there is none or the JSON is malformed")
        .class("UDFJson")
        .example(r#"_FUNC_('{"a": [{"b": 1}, {"b": "x"}]}', '$.a[1].b')"#, "x")
        .example(r#"_FUNC_('{"a": [{"b": 1}, {"b": "x"}]}', '$.a[*].b')"#, r#"[1,"x"]"#)
        .bind(get_json_object);
    r.function("json_tuple", "_FUNC_(json, key1, key2, ...) - one row with the values of the keys")
        .class("GenericUDTFJSONTuple")
        .example(r#"_FUNC_('{"a": 1, "b": [2]}', 'b', 'a', 'c')"#, "[2]\t1\tNULL")
        .table(json_tuple);
}

fn get_json_object(mut call: Call) -> Result<Typed> {
    call.arity(2..=2)?;
    call.coerce(0, &HiveType::String)?;
    let paths = Compiled::new(&mut call, 1, |path| Ok(Path::parse(path)))?;
    call.kernel(HiveType::String, move |batch| {
        let (mut paths, mut outline, mut selection) = (paths.rows(batch), Outline::default(), Selection::default());
        each_text(batch.rows, None, &mut |row, out| {
            let (Some(text), Some(Some(path))) = (batch.columns[0].bytes(row), paths.get(row)?) else {
                return Ok(None);
            };
            Ok(outline.read(text).and_then(|root| selection.write(root, path, out)))
        })
    })
}

fn json_tuple(call: Call) -> Result<Generator> {
    Generator::tuple(call, |batch| {
        let mut outline = Outline::default();
        let mut columns: Vec<_> = batch.columns[1..].iter().map(|key| (key, Text::with_capacity(batch.rows))).collect();
        for row in 0..batch.rows {
            let root = batch.columns[0].bytes(row).and_then(|text| outline.read(text));
            for (key, out) in &mut columns {
                match root.and_then(|root| root.member(key.bytes(row)?)) {
                    Some(value) => {
                        value.write_text(out);
                        out.end();
                    }
                    None => out.end_null(),
                }
            }
        }
        Ok(columns.into_iter().map(|(_, out)| out.finish()).collect())
    })
}

struct Path {
    /// The kinds of document that it applies to.
    roots: &'static [Kind],
    steps: Vec<Step>,
}

enum Step {
    Key(Vec<u8>),
    /// A run of subscripts; `None` is `[*]`.
    Subscripts(Vec<Option<usize>>),
}

impl Path {
    fn parse(path: &str) -> Option<Self> {
        let path = path.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?;
        let mut steps = Vec::new();
        for part in path.strip_prefix('.').unwrap_or(path).split('.').filter(|_| !path.is_empty()) {
            let mut pieces = part.split('[');
            match pieces.next()? {
                "" if steps.is_empty() && !part.is_empty() => {}
                "" => return None,
                key => steps.push(Step::Key(key.into())),
            }
            let subscript = |piece: &str| match piece.strip_suffix(']')? {
                "*" => Some(None),
                number => number.parse().ok().map(Some),
            };
            let subscripts: Vec<_> = pieces.filter_map(subscript).collect();
            if !subscripts.is_empty() {
                steps.push(Step::Subscripts(subscripts));
            }
        }
        let roots: &[Kind] = match path.trim_start_matches('.').chars().next() {
            None => &[Kind::Array, Kind::Object],
            Some('[') => &[Kind::Array],
            Some(_) => &[Kind::Object],
        };
        Some(Self { roots, steps })
    }
}

/// The places of the values that a path has led to so far.
#[derive(Default)]
struct Selection {
    places: Vec<usize>,
    spare: Vec<usize>,
}

impl Selection {
    fn write(&mut self, root: Json, path: &Path, out: &mut Text) -> Option<()> {
        // The path has led either to one value, or to a list of its own making, which is in `places`.
        let mut single = Some(Some(root).filter(|root| path.roots.contains(&root.kind()))?);
        for step in &path.steps {
            single = match (step, single) {
                (Step::Key(key), Some(object)) if object.kind() != Kind::Array => Some(object.member(key)?),
                (Step::Key(key), _) => {
                    self.start_from_elements(single);
                    self.descend(root, |value, places| match value.member(key) {
                        Some(array) if array.kind() == Kind::Array => places.extend(array.elements().map(Json::place)),
                        member => places.extend(member.map(Json::place)),
                    })?;
                    None
                }
                (Step::Subscripts(subscripts), _) => {
                    self.start_from_elements(single);
                    if let Some(index) = subscripts[0] {
                        self.places[0] = *self.places.get(index)?;
                        self.places.truncate(1);
                    }
                    for subscript in &subscripts[1..] {
                        self.descend(root, |array, places| match subscript {
                            Some(index) => places.extend(array.elements().nth(*index).map(Json::place)),
                            None => places.extend(array.elements().map(Json::place)),
                        })?;
                    }
                    (self.places.len() < 2).then_some(root.at(*self.places.first()?))
                }
            };
        }
        match single {
            Some(value) if value.kind() == Kind::Null => return None,
            Some(value) => value.write_text(out),
            None => write_array(self.places.iter().map(|&place| root.at(place)), out),
        }
        Some(())
    }

    fn start_from_elements(&mut self, single: Option<Json>) {
        if let Some(array) = single {
            self.places.clear();
            self.places.extend(array.elements().map(Json::place));
        }
    }

    /// Replaces each value by those that `step` adds for it. `None` if that leaves nothing.
    fn descend<'a>(&mut self, root: Json<'a>, step: impl Fn(Json<'a>, &mut Vec<usize>)) -> Option<()> {
        self.spare.clear();
        self.places.iter().for_each(|&place| step(root.at(place), &mut self.spare));
        std::mem::swap(&mut self.places, &mut self.spare);
        self.places.first().map(drop)
    }
}
