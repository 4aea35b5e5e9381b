//! A command line of `hive`, `beeline` or `skep`.

use crate::survey::Step;
use crate::traced::{Traced, references};

const PROGRAMS: [&str; 3] = ["hive", "beeline", "skep"];
const WRAPPERS: [&str; 10] = ["sudo", "nohup", "time", "timeout", "exec", "env", "nice", "command", "while", "until"];
/// They hand their arguments to another shell, which reads them anew.
const SHELLS: [&str; 8] = ["eval", "ssh", "su", "runuser", "sh", "bash", "ksh", "zsh"];

pub enum Stdin {
    None,
    Text(Traced),
    File(Traced),
    Unknown,
}

/// What the command asks of Hive, if it is a call of Hive.
pub fn steps(fields: &[Traced], stdin: &Stdin) -> Option<Vec<Step>> {
    if let Some(field) = for_another_shell(fields) {
        return Some(vec![Step::Unknown(field.origin(None))]);
    }
    let wrapped = |is_meant: fn(&str) -> bool| {
        (1..fields.len()).find(|&at| is_meant(fields[at].text()) && fields[at - 1].text() != "-u")
    };
    let (program, stdin) = match fields.first()?.text() {
        first if WRAPPERS.contains(&file_name(first)) => (wrapped(is_hive)?, stdin),
        first if is_hive(first) => (0, stdin),
        // Such as `retry 3 hive -e ...`. Only the options tell this from a user or a folder called hive.
        _ => (wrapped(|field| PROGRAMS.contains(&field.rsplit("bin/").next().unwrap_or_default()))?, &Stdin::None),
    };
    let is_beeline = file_name(fields[program].text()).to_lowercase().contains("beeline");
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
            // It names a JDBC driver.
            "d" if is_beeline => {}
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

/// The argument that holds a whole call of Hive, as in `su etl -c "hive -f job.hql"`.
fn for_another_shell(fields: &[Traced]) -> Option<&Traced> {
    let holds_call = |field: &&Traced| {
        let mut words = field.text().split_whitespace();
        words.any(is_hive) && words.any(|word| ["-e", "-f"].contains(&word))
    };
    fields.iter().skip_while(|field| !SHELLS.contains(&file_name(field.text()))).find(holds_call)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Also a variable such as `$HIVE_BIN` that the script doesn't set.
fn is_hive(field: &str) -> bool {
    let name = file_name(field).to_lowercase();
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
