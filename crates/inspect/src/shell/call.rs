//! A command line of `hive`, `beeline` or `skep`.

use crate::survey::Step;
use crate::traced::{Traced, references};

const PROGRAMS: [&str; 3] = ["hive", "beeline", "skep"];
const WRAPPERS: [&str; 10] = ["sudo", "nohup", "time", "timeout", "exec", "env", "nice", "command", "while", "until"];

pub enum Stdin {
    None,
    Text(Traced),
    File(Traced),
    Unknown,
}

/// What the command asks of Hive, if it is a call of Hive.
pub fn steps(fields: &[Traced], stdin: &Stdin) -> Option<Vec<Step>> {
    let wrapped = || (1..fields.len()).find(|&at| is_hive(&fields[at]) && fields[at - 1].text() != "-u");
    let program = match fields.first()? {
        first if WRAPPERS.contains(&first.text()) => wrapped()?,
        first => is_hive(first).then_some(0)?,
    };
    let (mut settings, mut preparation, mut work) = (Vec::new(), Vec::new(), Vec::new());
    let mut arguments = fields[program + 1..].iter();
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.text().strip_prefix('-') else { continue };
        let (name, attached) = match option.trim_start_matches('-').split_once('=') {
            Some((name, value)) if option.starts_with('-') && !name.contains(' ') => (name, Some(value)),
            _ if option.starts_with(['e', 'f']) && option.len() > 1 => (&option[..1], Some(&option[1..])),
            _ => (option.trim_start_matches('-'), None),
        };
        let length = argument.text().len();
        let mut value =
            || attached.map(|it| argument.slice(length - it.len()..length)).or_else(|| arguments.next().cloned());
        match name {
            "e" => work.push(statements(value()?)),
            "f" => work.push(Step::File(value()?)),
            "i" => preparation.push(Step::File(value()?)),
            "database" => preparation.insert(0, Step::Use(value()?)),
            "u" => preparation.extend(database_in_url(&value()?).map(Step::Use)),
            "hiveconf" => settings.push(Step::Set("hiveconf", value()?)),
            "hivevar" | "d" | "define" => settings.push(Step::Set("hivevar", value()?)),
            _ => {}
        }
    }
    if work.is_empty() {
        work.push(match stdin {
            Stdin::None => return None,
            Stdin::Text(text) => statements(text.clone()),
            Stdin::File(path) => Step::File(path.clone()),
            Stdin::Unknown => Step::Unknown(fields[program].origin(None)),
        });
    }
    Some([settings, preparation, work].into_iter().flatten().collect())
}

/// Also a variable such as `$HIVE_BIN` that the script doesn't set.
fn is_hive(field: &Traced) -> bool {
    let name = field.text().rsplit('/').next().unwrap_or_default().to_lowercase();
    PROGRAMS.iter().any(|program| name == *program || (name.starts_with("${") && name.contains(program)))
}

fn statements(text: Traced) -> Step {
    let bare = text.text().trim().trim_end_matches(';');
    match references(bare).first() == Some(&(0..bare.len())) {
        true => Step::Unknown(text.origin(None)),
        false => Step::Statements(text),
    }
}

/// `jdbc:hive2://host/database;...`
fn database_in_url(url: &Traced) -> Option<Traced> {
    let head = url.text().split([';', '?', '#']).next()?;
    let (_, database) = head.split_once("://")?.1.split_once('/')?;
    (!database.is_empty()).then(|| url.slice(head.len() - database.len()..head.len()))
}
