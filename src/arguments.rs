//! The command's options, read as leniently as Hive reads them.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction};
use skep_driver::Config;

use crate::config::{self, Pair, assignment};
use crate::console::{print_error, warn};
use crate::failure::Exit;
use crate::launcher::{Launch, Service};
use crate::rows::{Format, Style, switch};
use crate::subcommands::print_help;

/// The options, for the help, the manual page and completion.
pub fn described() -> Vec<Arg> {
    let flag = |name, help: &'static str| Arg::new(name).help(help).action(ArgAction::SetTrue);
    let valued = |name, value: &'static str, help| flag(name, help).action(ArgAction::Set).value_name(value);
    vec![
        valued("e", "STATEMENTS", "Run these statements").short('e'),
        valued("f", "FILE", "Run a script").short('f'),
        valued("i", "FILE", "Run this script first, in place of .hiverc").short('i'),
        valued("database", "NAME", "Start in this database").long("database"),
        valued("define", "NAME=VALUE", "Define ${name}").short('d').long("define"),
        valued("hivevar", "NAME=VALUE", "The same").long("hivevar"),
        valued("hiveconf", "KEY=VALUE", "Change a setting").long("hiveconf"),
        flag("silent", "Leave out progress messages").short('S').long("silent"),
        flag("verbose", "Echo each statement before it runs").short('v').long("verbose"),
        valued("u", "URL", "Connect to a server, as beeline does: jdbc:hive2://HOST:PORT/DATABASE").short('u'),
        valued("c", "NAME", "Connect to the URL that beeline-site.xml has under this name").short('c'),
        valued("n", "USER", "Connect as this user").short('n'),
        valued("p", "PASSWORD", "Connect with this password; without one, ask for it").short('p'),
        valued("password-file", "FILE", "Connect with the password in this file").short('w').long("password-file"),
        valued("outputformat", "FORMAT", "table, vertical, csv2, tsv2, dsv, json or jsonfile").long("outputformat"),
        flag("showHeader", "Print the column names; --showHeader=false leaves them out").long("showHeader"),
        flag("force", "Go on after an error").long("force"),
        valued("config", "FOLDER", "Read hive-site.xml and .hiverc here, not in $HIVE_CONF_DIR").long("config"),
        valued("service", "NAME", "Act as Hive's cli, beeline or hiveserver2").long("service"),
        flag("help", "Print this help").short('H').long("help"),
        flag("version", "Print the version").long("version"),
    ]
}

#[derive(Default)]
pub struct Options {
    hive_folder: Option<PathBuf>,
    pub statements: Vec<String>,
    pub file: Option<String>,
    pub init_files: Vec<String>,
    pub database: Option<String>,
    /// Later ones win.
    pub variables: Vec<Pair>,
    pub settings: Vec<Pair>,
    /// The settings that options stand for. They are the shell's own, and don't go to a server.
    switches: Vec<Pair>,
    pub verbose: bool,
    /// Whether to behave as beeline does, and not as Hive's classic command line.
    pub is_beeline: bool,
    pub style: Style,
    pub url: Option<String>,
    pub url_name: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub password_file: Option<String>,
    pub asks_password: bool,
}

impl Options {
    pub fn config(&self) -> Result<Config, Exit> {
        let mut config = config::load(self.hive_folder.clone(), &self.variables, &self.settings)?;
        for (key, value) in &self.switches {
            config.set(key, value)?;
        }
        Ok(config)
    }
}

pub fn parse(Launch { service, hive_folder, arguments }: Launch) -> Result<Options, Exit> {
    let mut arguments = arguments.into_iter().peekable();
    let mut options = Options { hive_folder, is_beeline: service == Service::Beeline, ..Options::default() };
    let mut hivevars = Vec::new();
    while let Some(argument) = arguments.next() {
        let Some((name, attached)) = split_option(&argument) else {
            let advice = if Path::new(&argument).is_file() { "; -f runs a script" } else { "" };
            warn(&format!("the argument '{argument}' belongs to no option, and is ignored{advice}"));
            continue;
        };
        if name == "p" && attached.is_none() && arguments.peek().is_none_or(|next| is_option(next)) {
            options.asks_password = true;
            continue;
        }
        let misused = |problem: String| misuse(&problem, 1);
        let mut value = || {
            let value = attached.map(str::to_owned).or_else(|| arguments.next().map(unquoted));
            value.ok_or_else(|| misuse(&format!("Missing argument for option: {name}"), 1))
        };
        match name {
            "e" | "i" => {
                let list = if name == "e" { &mut options.statements } else { &mut options.init_files };
                list.push(value()?);
                // Beeline takes several after one option.
                list.extend(std::iter::from_fn(|| arguments.next_if(|next| options.is_beeline && is_plain(next))));
            }
            "f" => drop(options.file.get_or_insert(value()?)),
            "database" => options.database = Some(value()?),
            "d" | "define" => options.variables.push(pair(value()?, &mut arguments)),
            "hivevar" => hivevars.push(pair(value()?, &mut arguments)),
            "hiveconf" => options.settings.push(pair(value()?, &mut arguments)),
            "v" | "verbose" => options.verbose = switch(name, attached.unwrap_or("true")).map_err(misused)?,
            "c" => options.url_name = Some(value()?),
            "u" => options.url = Some(value()?),
            "n" => options.user = Some(value()?),
            "p" => options.password = Some(value()?),
            "w" | "password-file" => options.password_file = Some(value()?),
            "H" | "h" | "help" => return print_help().and(Err(Exit(if options.is_beeline { 0 } else { 2 }))),
            _ => {
                let given =
                    if name.eq_ignore_ascii_case("outputformat") { &value()? } else { attached.unwrap_or("true") };
                let outcome = match as_setting(name, given) {
                    Some(setting) => Some(setting.map(|setting| options.switches.push(setting))),
                    None => options.style.set(name, given),
                };
                outcome.unwrap_or_else(|| Err(format!("Unrecognized option: {argument}"))).map_err(misused)?;
            }
        }
    }
    if !options.statements.is_empty() && options.file.is_some() {
        return Err(misuse("The '-e' and '-f' options cannot be specified simultaneously", 2));
    }
    options.variables.extend(hivevars);
    options.is_beeline |= options.url.is_some() || options.url_name.is_some();
    if options.is_beeline {
        options.style.format.get_or_insert(Format::Table);
    } else if options.user.is_some() || options.password.is_some() || options.password_file.is_some() {
        return Err(misuse("The options -n, -p and -w go with -u", 1));
    } else {
        // Hive's classic command line runs only the first -e.
        options.statements.truncate(1);
    }
    Ok(options)
}

/// The setting that an option stands for, with its value.
pub fn as_setting(option: &str, value: &str) -> Option<Result<Pair, String>> {
    let key = match (option, option.to_lowercase().as_str()) {
        ("S", _) | (_, "silent") => "hive.session.silent",
        (_, "force") => "hive.cli.errors.ignore",
        (_, "showdbinprompt") => "hive.cli.print.current.db",
        _ => return None,
    };
    Some(switch(option, value).map(|on| (key.to_owned(), on.to_string())))
}

/// An option's name, and a value written in the same argument: `--database=sales`, `-e'select 1'`.
fn split_option(argument: &str) -> Option<(&str, Option<&str>)> {
    let option = argument.strip_prefix("--").or(argument.strip_prefix('-'))?;
    let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let may_be_letter = option.len() > 1 && argument[1..].starts_with(['e', 'f', 'i', 'd', 'n', 'p', 'u', 'w']);
    let is_word = || described().iter().any(|known| known.get_long() == Some(name));
    Some(if may_be_letter && !is_word() { (&option[..1], Some(&option[1..])) } else { (name, value) })
}

/// Whether the argument names an option, and isn't a password that starts with a dash.
fn is_option(argument: &str) -> bool {
    let name = argument.trim_start_matches('-').split('=').next().unwrap_or_default();
    let is_described = |known: &Arg| known.get_long() == Some(name) || known.get_short().into_iter().eq(name.chars());
    let is_switch = || as_setting(name, "").is_some() || Style::default().set(name, "").is_some();
    !is_plain(argument) && (described().iter().any(is_described) || is_switch())
}

fn is_plain(argument: &str) -> bool {
    !argument.starts_with('-')
}

/// `NAME=VALUE`, or the same as two arguments.
fn pair(first: String, rest: &mut Peekable<impl Iterator<Item = String>>) -> Pair {
    match rest.next_if(|next| !first.contains('=') && is_plain(next)) {
        Some(value) => (first, value),
        None => assignment(&first),
    }
}

/// Hive drops the quotes that a program has put around a value, as if for a shell.
fn unquoted(value: String) -> String {
    let inner = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).map(str::to_owned).unwrap_or(value)
}

fn misuse(message: &str, code: u8) -> Exit {
    print_error(message);
    print_help().err().unwrap_or(Exit(code))
}
