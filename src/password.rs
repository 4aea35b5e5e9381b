//! Passwords from a person or a file.

use std::io::{self, Write};

use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use skep_base::{Error, Result};

/// A line of standard input. A terminal gets the prompt, and doesn't show what is typed.
pub fn ask(prompt: &str) -> Result<String> {
    let (input, mut line) = (io::stdin(), String::new());
    if let Ok(usual) = tcgetattr(&input) {
        let mut hidden = usual.clone();
        hidden.local_modes = (usual.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        tcsetattr(&input, OptionalActions::Now, &hidden).map_err(Error::execution)?;
        let read = io::stderr().write_all(prompt.as_bytes()).and_then(|()| input.read_line(&mut line));
        tcsetattr(&input, OptionalActions::Now, &usual).map_err(Error::execution)?;
        read?;
    } else {
        input.read_line(&mut line)?;
    }
    Ok(first_line(&line))
}

pub fn read(file: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|error| Error::execution(error).context(file))?;
    Ok(first_line(&text))
}

fn first_line(text: &str) -> String {
    text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default().to_owned()
}
