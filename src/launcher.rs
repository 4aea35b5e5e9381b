//! What Hive's launcher script does before any other option is read: it chooses a service, and the settings' folder.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use skep_driver::Config;

use crate::console::{print, print_error, warn};
use crate::failure::Exit;

const VERSION: &str = concat!("skep ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Cli,
    Beeline,
    Server,
}

pub struct Launch {
    pub service: Service,
    /// `--config`, which stands in for `$HIVE_CONF_DIR`.
    pub hive_folder: Option<PathBuf>,
    /// The words of `$HIVE_OPTS`, and then the arguments that are left for the service.
    pub arguments: Vec<String>,
}

impl Launch {
    /// Reads this process's name and arguments. Asked for the help or the version, it prints that and ends the run.
    pub fn read() -> Result<Self, Exit> {
        let mut given = env::args_os();
        let program = given.next().unwrap_or_default();
        let is_called = |name: &&str| Path::new(&program).ends_with(name);
        let mut service = ["beeline", "hiveserver2"].into_iter().find(is_called).unwrap_or("cli").to_owned();
        let usual = text(env::var_os("HIVE_OPTS").unwrap_or_default());
        let (mut arguments, mut hive_folder) = (Vec::from_iter(usual.split_whitespace().map(String::from)), None);
        while let Some(argument) = given.next().map(text) {
            let mut value = || given.next().ok_or_else(|| Exit::fatal(format_args!("{argument} needs a value")));
            match argument.as_str() {
                "--service" => service = text(value()?),
                "--version" if is_called(&"skep") => return print(VERSION).and(Err(Exit::SUCCESS)),
                "--version" | "--help" | "--orcfiledump" | "--rcfilecat" => service = argument[2..].to_owned(),
                "--config" => hive_folder = Some(PathBuf::from(value()?)),
                // These shape Java's class path.
                "--auxpath" => drop(value()?),
                "--skiphadoopversion" | "--skiphbasecp" => {}
                _ => arguments.push(argument),
            }
        }
        if let Some(folder) = hive_folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Exit::fatal(format_args!("--config: {} is no folder", folder.display())));
        }
        let service = match service.as_str() {
            "cli" => Service::Cli,
            "beeline" => Service::Beeline,
            "hiveserver2" => Service::Server,
            "help" => return crate::subcommands::print_help().and(Err(Exit::SUCCESS)),
            "version" => {
                let hive = Config::load_from(hive_folder, &warn)?.settings().hive_release();
                return print(format_args!("Hive {hive}\n{VERSION}")).and(Err(Exit::SUCCESS));
            }
            other => return Err(no_service(other)),
        };
        Ok(Self { service, hive_folder, arguments })
    }
}

fn no_service(name: &str) -> Exit {
    print_error(format_args!("Service {name} not found\nAvailable Services: beeline cli help hiveserver2 version"));
    match name {
        "orcfiledump" => print_error("  = CREATE EXTERNAL TABLE ... LIKE FILE ORC 'path' makes a table of its columns"),
        "metastore" | "schemaTool" => print_error("  = skep's own metastore needs no service and no setting up"),
        _ => {}
    }
    Exit::NO_SERVICE
}

fn text(argument: OsString) -> String {
    argument.into_string().unwrap_or_else(|argument| {
        warn("an argument is not UTF-8; the bad bytes are read as U+FFFD");
        argument.to_string_lossy().into_owned()
    })
}
