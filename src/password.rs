//! Passwords from a person or a file.

use std::io::{self, BufRead, Write};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};
use skep_base::{Error, Result};

const CTRL_C: u8 = 3;

/// A line of standard input. A terminal gets the prompt, and doesn't show what is typed.
pub fn ask(prompt: &str) -> Result<String> {
    let mut input = io::stdin().lock();
    let Ok(usual) = tcgetattr(&input) else {
        return Ok(first_line(&input.lines().next().transpose()?.unwrap_or_default()));
    };
    // Ctrl-C ends the line and not the process, which would leave the terminal without its echo.
    let mut hidden = usual.clone();
    hidden.local_modes = (usual.local_modes - LocalModes::ECHO - LocalModes::ISIG) | LocalModes::ECHONL;
    hidden.special_codes[SpecialCodeIndex::VEOL] = CTRL_C;
    tcsetattr(&input, OptionalActions::Now, &hidden).map_err(Error::execution)?;
    let line = io::stderr().write_all(prompt.as_bytes()).and_then(|()| input.fill_buf().map(<[u8]>::to_vec));
    tcsetattr(&input, OptionalActions::Now, &usual).map_err(Error::execution)?;
    let line = line?;
    input.consume(line.len());
    if !line.ends_with(b"\n") {
        return Err(Error::execution("No password was given"));
    }
    Ok(first_line(&String::from_utf8_lossy(&line)))
}

pub fn read(file: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|error| Error::execution(error).context(file))?;
    Ok(first_line(&text))
}

fn first_line(text: &str) -> String {
    text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default().to_owned()
}
