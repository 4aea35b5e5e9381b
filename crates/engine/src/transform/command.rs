//! From the text after USING to a process.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use skep_base::{Settings, settings};
use tokio::process::Command;

use super::Script;

const TRUNCATED_BYTES: usize = 20 << 10;

pub fn prepare(script: &Script, partition: usize) -> io::Result<Command> {
    if script.settings.sandbox().is_some() && !script.settings.flag("skep.sandbox.programs") {
        return Err(io::Error::other("no sandbox can hold a program; skep test --run-programs runs it all the same"));
    }
    let words = split_words(&script.command);
    let (program, arguments) = words.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
    let folder = script.workspace.folder()?;
    let mut command = match folder.map(|folder| folder.join(program)).filter(|path| path.is_file()) {
        Some(added) => launcher(&added)?,
        None => Command::new(program),
    };
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let id_variable = variable_name(script.settings.text("hive.script.operator.id.env.var"));
    command.args(arguments).envs(environment(&script.settings)).env(id_variable, format!("SCR_{}", script.number));
    command.envs(["mapreduce_task_partition", "mapred_task_partition"].map(|name| (name, partition.to_string())));
    Ok(command)
}

/// No shell is involved: spaces separate words, and either kind of quote keeps them together.
fn split_words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in command.chars() {
        match (quote, character) {
            (None, ' ') => words.extend(word.take()),
            (None, '\'' | '"') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// Hive runs an added script whatever its mode. So does this, through its interpreter, without touching the file.
fn launcher(path: &Path) -> io::Result<Command> {
    let mut head = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut head)?;
    let is_executable = path.metadata()?.permissions().mode() & 0o111 != 0;
    if head.contains(&0) || (is_executable && head.starts_with(b"#!")) {
        return Ok(Command::new(path));
    }
    let head = String::from_utf8_lossy(&head);
    let line = head.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("/bin/sh"));
    command.args(words).arg(path);
    Ok(command)
}

/// Every setting but the secret ones.
fn environment(settings: &Settings) -> impl Iterator<Item = (String, &str)> {
    let withheld: Vec<_> = settings.text("hive.script.operator.env.blacklist").split(',').map(str::trim).collect();
    let is_secret =
        |key: &str| ["password", "secret", "token", "access.key", "apiKey"].iter().any(|word| key.contains(word));
    let longest = if settings.flag("hive.script.operator.truncate.env") { TRUNCATED_BYTES } else { usize::MAX };
    let defaults = settings::all().map(|setting| (setting.key, settings.text(setting.key)));
    defaults
        .chain(settings.iter())
        .filter(move |(key, value)| !withheld.contains(key) && !is_secret(&key.to_lowercase()) && !value.contains('\0'))
        .map(move |(key, value)| (variable_name(key), &value[..value.floor_char_boundary(longest)]))
}

fn variable_name(key: &str) -> String {
    key.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_words() {
        assert_eq!(split_words("  tr \t _ "), ["tr", "\t", "_"]);
        assert_eq!(split_words(r#"awk -F',' '{print "a b"}' """#), ["awk", "-F,", r#"{print "a b"}"#, ""]);
    }
}
