//! The command's options, read as leniently as Hive reads them.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction};
use skep_driver::Config;

use crate::console::{print, print_error};
use crate::failure::Exit;
use crate::rows::{Format, Style, switch};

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
        valued("n", "USER", "Connect as this user").short('n'),
        valued("p", "PASSWORD", "Connect with this password; without one, ask for it").short('p'),
        valued("password-file", "FILE", "Connect with the password in this file").short('w').long("password-file"),
        valued("outputformat", "FORMAT", "table, vertical, csv2, tsv2, dsv, json or jsonfile").long("outputformat"),
        flag("showHeader", "Print the column names; --showHeader=false leaves them out").long("showHeader"),
        flag("force", "Go on after an error").long("force"),
        flag("help", "Print this help").short('H').long("help"),
        flag("version", "Print the version").long("version"),
    ]
}

#[derive(Default)]
pub struct Options {
    pub statements: Vec<String>,
    pub file: Option<String>,
    pub init_files: Vec<String>,
    pub database: Option<String>,
    /// Later ones win.
    pub variables: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
    /// The settings that options stand for. They are the shell's own, and don't go to a server.
    pub switches: Vec<(String, String)>,
    pub verbose: bool,
    /// Whether to behave as beeline does, and not as Hive's classic command line.
    pub is_beeline: bool,
    pub style: Style,
    pub url: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub password_file: Option<String>,
    pub asks_password: bool,
}

impl Options {
    pub fn config(&self) -> Result<Config, Exit> {
        let mut config = Config::load().map_err(Exit::fatal)?;
        for (name, value) in &self.variables {
            config.define(name, value);
        }
        for (key, value) in &self.settings {
            let advice = config.configure(key, value).map_err(Exit::fatal)?;
            advice.iter().for_each(|advice| print_error(format_args!("Warning: {advice}")));
        }
        for (key, value) in &self.switches {
            config.set(key, value)?;
        }
        Ok(config)
    }
}

/// The first argument is the program's name.
pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Options, Exit> {
    let mut arguments = arguments.map(|argument| argument.to_string_lossy().into_owned()).peekable();
    let is_beeline = arguments.next().is_some_and(|program| Path::new(&program).ends_with("beeline"));
    let mut options = Options { is_beeline, ..Options::default() };
    let mut hivevars = Vec::new();
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else {
            print_error(format_args!("Warning: the argument '{argument}' belongs to no option, and is ignored"));
            continue;
        };
        let (name, attached) = split_option(option, argument.starts_with("--"));
        if name == "p" && attached.is_none() && arguments.peek().is_none_or(|next| next.starts_with('-')) {
            options.asks_password = true;
            continue;
        }
        let misused = |problem: String| misuse(&problem, 1);
        let mut value = || {
            let value = attached.map(str::to_owned).or_else(|| arguments.next());
            value.ok_or_else(|| misuse(&format!("Missing argument for option: {name}"), 1))
        };
        match name {
            "e" => options.statements.push(value()?),
            "f" => drop(options.file.get_or_insert(value()?)),
            "i" => options.init_files.push(value()?),
            "database" => options.database = Some(value()?),
            "d" | "define" => options.variables.push(assignment(&value()?)),
            "hivevar" => hivevars.push(assignment(&value()?)),
            "hiveconf" => options.settings.push(assignment(&value()?)),
            "v" | "verbose" => options.verbose = switch(name, attached.unwrap_or("true")).map_err(misused)?,
            "u" => options.url = Some(value()?),
            "n" => options.user = Some(value()?),
            "p" => options.password = Some(value()?),
            "w" | "password-file" => options.password_file = Some(value()?),
            "H" | "h" | "help" => return print_usage().and(Err(Exit(2))),
            "version" => return print(concat!("skep ", env!("CARGO_PKG_VERSION"))).and(Err(Exit::SUCCESS)),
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
    options.is_beeline |= options.url.is_some();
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
pub fn as_setting(option: &str, value: &str) -> Option<Result<(String, String), String>> {
    let key = match (option, option.to_lowercase().as_str()) {
        ("S", _) | (_, "silent") => "hive.session.silent",
        (_, "force") => "hive.cli.errors.ignore",
        (_, "showdbinprompt") => "hive.cli.print.current.db",
        _ => return None,
    };
    Some(switch(option, value).map(|on| (key.to_owned(), on.to_string())))
}

/// An option's name, and a value written in the same argument: `--database=sales`, `-e'select 1'`.
fn split_option(option: &str, long: bool) -> (&str, Option<&str>) {
    let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let short = !long && option.len() > 1 && option.starts_with(['e', 'f', 'i', 'd', 'n', 'p', 'u', 'w']);
    let is_word = || described().iter().any(|known| known.get_long() == Some(name));
    if short && !is_word() { (&option[..1], Some(&option[1..])) } else { (name, value) }
}

/// As in Hive, a name without a value is `true`.
pub fn assignment(text: &str) -> (String, String) {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    (name.to_owned(), value.to_owned())
}

fn print_usage() -> Result<(), Exit> {
    print(crate::subcommands::whole_command().render_help())
}

fn misuse(message: &str, code: u8) -> Exit {
    print_error(message);
    print_usage().err().unwrap_or(Exit(code))
}
