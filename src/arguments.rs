//! The command's options, read as leniently as Hive reads them.

use std::ffi::OsString;

use clap::{Arg, ArgAction};

use crate::console::{print, print_error};
use crate::failure::Exit;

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
        flag("help", "Print this help").short('H').long("help"),
        flag("version", "Print the version").long("version"),
    ]
}

#[derive(Default)]
pub struct Options {
    pub statements: Option<String>,
    pub file: Option<String>,
    pub init_files: Vec<String>,
    pub database: Option<String>,
    /// Later ones win.
    pub variables: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
    pub silent: bool,
    pub verbose: bool,
}

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Options, Exit> {
    let mut arguments = arguments.map(|argument| argument.to_string_lossy().into_owned());
    let mut options = Options::default();
    let mut hivevars = Vec::new();
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else {
            print_error(format_args!("Warning: the argument '{argument}' belongs to no option, and is ignored"));
            continue;
        };
        let (name, attached) = split_option(option, argument.starts_with("--"));
        let mut value = || {
            let value = attached.map(str::to_owned).or_else(|| arguments.next());
            value.ok_or_else(|| misuse(&format!("Missing argument for option: {name}"), 1))
        };
        match name {
            "e" => drop(options.statements.get_or_insert(value()?)),
            "f" => drop(options.file.get_or_insert(value()?)),
            "i" => options.init_files.push(value()?),
            "database" => options.database = Some(value()?),
            "d" | "define" => options.variables.push(assignment(&value()?)),
            "hivevar" => hivevars.push(assignment(&value()?)),
            "hiveconf" => options.settings.push(assignment(&value()?)),
            "S" | "silent" => options.silent = true,
            "v" | "verbose" => options.verbose = true,
            "H" | "h" | "help" => return print_usage().and(Err(Exit(2))),
            "version" => return print(concat!("skep ", env!("CARGO_PKG_VERSION"))).and(Err(Exit::SUCCESS)),
            _ => return Err(misuse(&format!("Unrecognized option: {argument}"), 1)),
        }
    }
    if options.statements.is_some() && options.file.is_some() {
        return Err(misuse("The '-e' and '-f' options cannot be specified simultaneously", 2));
    }
    options.variables.extend(hivevars);
    Ok(options)
}

/// An option's name, and a value written in the same argument: `--database=sales`, `-e'select 1'`.
fn split_option(option: &str, long: bool) -> (&str, Option<&str>) {
    let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let short = !long && option.len() > 1 && option.starts_with(['e', 'f', 'i', 'd']);
    if short && !matches!(name, "database" | "define") { (&option[..1], Some(&option[1..])) } else { (name, value) }
}

/// As in Hive, a name without a value is `true`.
fn assignment(text: &str) -> (String, String) {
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
