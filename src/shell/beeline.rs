//! Beeline's commands, which start with `!` and end with their line.

use std::io::{self, IsTerminal};

use skep_driver::words;

use super::{Shell, Stop};
use crate::arguments::as_setting;
use crate::failure::{Exit, Place};
use crate::password;

const COMMANDS: &str = "!connect URL [USER [PASSWORD]], !close, !set OPTION VALUE, !outputformat FORMAT, \
    !run FILE, !sh PROGRAM, !tables and !quit";

impl Shell<'_> {
    pub(super) fn beeline_command(&mut self, command: &str, place: Place) -> Result<(), Stop> {
        let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let arguments = words(rest);
        match (name.to_lowercase().as_str(), arguments.as_slice()) {
            ("q" | "quit" | "exit", []) => Err(Stop::Quit(Exit::SUCCESS)),
            ("connect", [url, login @ ..]) => {
                self.disconnect();
                let password = match login {
                    [_] if io::stdin().is_terminal() => {
                        Some(password::ask("Enter password: ").map_err(|error| self.refuse(error, None))?)
                    }
                    _ => login.get(1).cloned(),
                };
                self.connect(url, login.first().cloned(), password)
            }
            ("close" | "closeall", []) => {
                self.disconnect();
                Ok(())
            }
            ("set", [option, value]) => self.set_option(option, value, place),
            ("outputformat", [value]) => self.set_option(name, value, place),
            ("run", [_]) => self.source(rest, place),
            ("sh", [_, ..]) => self.program(rest, place),
            ("tables", []) => self.piece("SHOW TABLES", place),
            _ => Err(self.refuse(format_args!("Cannot make sense of !{name}; there are {COMMANDS}"), Some(place))),
        }
    }

    fn set_option(&mut self, option: &str, value: &str, place: Place) -> Result<(), Stop> {
        let outcome = match as_setting(option, value) {
            Some(setting) => {
                setting.and_then(|(key, on)| self.session.set_value(&key, &on).map_err(|it| it.to_string()))
            }
            None => self.style.set(option, value).unwrap_or_else(|| Err(format!("There is no option {option}"))),
        };
        outcome.map_err(|problem| self.refuse(problem, Some(place)))
    }
}
