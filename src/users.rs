//! `skep users`: who may connect to the server.

use std::io::{self, IsTerminal};

use skep_driver::Config;
use skep_server::Users;

use crate::console::print;
use crate::failure::Exit;
use crate::password;

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the users (the default)
    List,
    /// Add a user or change a password, which is read from standard input
    Set { name: String },
    /// Remove a user, and end their sessions
    Remove { name: String },
}

pub fn run(action: Option<Action>) -> Result<(), Exit> {
    let users = Users::new(Config::load()?.home());
    match action.unwrap_or(Action::List) {
        Action::List => users.names()?.iter().try_for_each(print),
        Action::Set { name } => {
            let password = password::ask(&format!("New password for {name}: "))?;
            if io::stdin().is_terminal() && password::ask("Again: ")? != password {
                return Err(Exit::fatal("The passwords differ"));
            }
            Ok(users.set(&name, &password)?)
        }
        Action::Remove { name } => Ok(users.remove(&name)?),
    }
}
