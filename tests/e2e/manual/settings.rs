//! The page of settings comes from the tables in the code.

use std::path::Path;

use skep_base::settings::{self, Kind, Setting};

use crate::sandbox::golden_difference;

const INTRODUCTION: &str = "\
# Settings

These are the settings that change what skep does. Any other key is accepted and has no effect, so scripts that tune a
Hive cluster run as they are. [The command line](command-line.md#settings) tells where settings come from.

A size is a number of bytes, or has a unit, as in `512m` or `2GB`. Where an older Hive had another default,
`skep.hive.version` brings it back.

<!-- Generated from crates/base/src/settings/known: UPDATE_GOLDEN=1 cargo test --test e2e manual -->

| Key | Default | Meaning |
|---|---|---|
";

#[test]
fn the_settings_page_is_current() {
    let mut all: Vec<_> = settings::all().collect();
    all.sort_by_key(|setting| setting.key);
    let page = INTRODUCTION.to_owned() + &all.into_iter().map(row).collect::<String>();
    if let Some(difference) = golden_difference(Path::new("docs/settings.md"), &page) {
        panic!("{difference}");
    }
}

fn row(setting: &Setting) -> String {
    let code = |value: &str| if value.is_empty() { String::new() } else { format!("`{value}`") };
    let older = setting.older.map(|(version, value)| format!(" ({} up to Hive {version})", code(value)));
    let choices = match setting.kind {
        Kind::Choice(choices) => format!(" One of `{}`.", choices.join("`, `")),
        _ => String::new(),
    };
    let help = setting.help.replace('|', "\\|");
    format!("| `{}` | {}{} | {help}{choices} |\n", setting.key, code(setting.default), older.unwrap_or_default())
}
