//! Functions that answer from the session or the machine, and checks.

use std::fs::File;
use std::io::{self, Read};

use arrow::array::AsArray;
use bstr::ByteSlice;
use foldhash::HashSet;
use skep_base::{Error, Result};
use skep_types::HiveType;

use crate::framework::{Call, MAX_LENGTH, Registry, Text, Typed};

pub(super) fn register(r: &mut Registry) {
    r.function("current_database", "_FUNC_() - the name of the current database")
        .alias("current_schema")
        .example("_FUNC_()", "default")
        .bind(|call| constant(&call, &call.context.database));
    r.function("current_catalog", "_FUNC_() - the name of the catalog")
        .example("_FUNC_()", "hive")
        .bind(|call| constant(&call, "hive"));
    r.function("current_user", "_FUNC_() - the name of the session's user")
        .alias("logged_in_user")
        .example("_FUNC_() IS NOT NULL", "true")
        .bind(|call| constant(&call, &call.context.user));
    r.function("current_groups", "_FUNC_() - an array of the user's groups in /etc/group")
        .example("size(_FUNC_()) >= 0", "true")
        .bind(|call| {
            call.arity(0..=0)?;
            crate::call("array", groups_of(&call.context.user).into_iter().map(Typed::string).collect(), call.context)
        });
    r.function("version", "_FUNC_() - the version of Hive whose answers skep gives, then skep's own")
        .class("UDFVersion")
        .example("split(_FUNC_(), ' ')[0]", "4.0.1")
        .bind(|call| {
            let hive = call.settings().hive_release();
            constant(&call, &format!("{hive} skep-{}", env!("CARGO_PKG_VERSION")))
        });
    r.function("typeof", "_FUNC_(x) - the name of the type of x").example("_FUNC_(1.50 + 1)", "decimal(3,1)").bind(
        |call| {
            call.arity(1..=1)?;
            Ok(Typed::string(call.ty(0).to_string()))
        },
    );
    r.function("uuid", "_FUNC_() - a random UUID, another for each row")
        .class("UDFUUID")
        .example("length(_FUNC_())", "36")
        .bind(|call| call.volatile().text(|out: &mut Text| write!(out, "{}", uuid::Uuid::new_v4())));
    r.function("assert_true", "_FUNC_(condition) - NULL if the condition is true; otherwise the statement fails")
        .class("GenericUDFAssertTrue")
        .example("_FUNC_(1 < 2)", "NULL")
        .bind(|call| check(call, HiveType::Void, "ASSERT_TRUE(): assertion failed."));
    r.function("enforce_constraint", "_FUNC_(condition) - true if the condition is; otherwise the statement fails")
        .hidden()
        .bind(|call| check(call, HiveType::Boolean, "Either CHECK or NOT NULL constraint violated!"));
    r.function("in_file", "_FUNC_(str, path) - whether str is a line of a local file")
        .class("GenericUDFInFile")
        .example("_FUNC_('a', '/dev/null')", "false")
        .bind(in_file);
    r.function("grouping", "_FUNC_(column, ...) - a bit for each column, 1 if the row's grouping set rolls it up")
        .example("x, _FUNC_(x) g FROM (SELECT 7 x) t GROUP BY x WITH ROLLUP ORDER BY g", "7\t0\nNULL\t1")
        .bind(|call| Err(call.wrong("its arguments must be columns of the GROUP BY clause")));
}

fn constant(call: &Call, text: &str) -> Result<Typed> {
    call.arity(0..=0)?;
    Ok(Typed::string(text))
}

fn groups_of(user: &str) -> Vec<String> {
    let [users, groups] = ["/etc/passwd", "/etc/group"].map(|path| std::fs::read_to_string(path).unwrap_or_default());
    let primary = users.lines().find_map(|line| line.strip_prefix(user)?.strip_prefix(':')?.split(':').nth(2));
    let with_user = groups.lines().filter_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
        [name, _, id, members] if Some(id) == primary || members.split(',').any(|member| member == user) => Some(name),
        _ => None,
    });
    with_user.map(str::to_owned).collect()
}

/// Volatile, so that it runs just where it was written.
fn check(mut call: Call, result: HiveType, failure: &'static str) -> Result<Typed> {
    call.arity(1..=1)?;
    call.coerce(0, &HiveType::Boolean)?;
    call.volatile().kernel(result.clone(), move |batch| match batch.array(0)? {
        conditions if conditions.as_boolean().true_count() < batch.rows => Err(Error::execution(failure)),
        _ if result.is_void() => Ok(result.null_array(batch.rows)),
        conditions => Ok(conditions),
    })
}

fn in_file(call: Call) -> Result<Typed> {
    call.arity(2..=2)?;
    call.require(0, "a string", HiveType::is_string)?;
    let path = call.constant_str(1)?;
    if call.settings().sandbox().is_some() {
        let refusal = Error::execution(format_args!("in_file can't read {path} from a sandbox"));
        return call.volatile().kernel(HiveType::Boolean, move |_| Err(refusal.clone()));
    }
    let text = read_within_limit(path.strip_prefix("file:").unwrap_or(path));
    let text = text.map_err(|error| call.wrong(format!("cannot read {path}: {error}")))?;
    let lines: HashSet<Box<[u8]>> = text.lines().map(Box::from).collect();
    call.map(move |line: &[u8], _path: &[u8]| lines.contains(line))
}

fn read_within_limit(path: &str) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    match File::open(path)?.take(MAX_LENGTH as u64 + 1).read_to_end(&mut text)? {
        ..=MAX_LENGTH => Ok(text),
        _ => Err(io::Error::other("it is larger than 1 GiB")),
    }
}
