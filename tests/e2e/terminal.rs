//! The prompt on a pseudo-terminal. Keys are sent only once the editor has said that it is reading.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;

use nix::pty::{Winsize, openpty};

use crate::sandbox::Sandbox;

/// The editor asks for bracketed paste after it has taken over the terminal, once for each line.
const READING: &[u8] = b"\x1b[?2004h";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const PREVIOUS: &str = "\x10";

struct Terminal {
    process: Child,
    screen: BufReader<File>,
}

impl Terminal {
    fn open(sandbox: &Sandbox) -> Self {
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        // Unlike the originals, copies are closed in the programs that are started.
        let [master, slave] = [pty.master, pty.slave].map(|end| end.try_clone().unwrap());
        let end = || slave.try_clone().unwrap();
        let process = sandbox.command().arg("-S").env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn();
        drop(slave);
        let mut terminal = Self { process: process.unwrap(), screen: BufReader::new(master.into()) };
        terminal.press("");
        terminal
    }

    /// Gives what is shown until the editor reads the next line.
    fn press(&mut self, keys: &str) -> String {
        self.screen.get_mut().write_all(keys.as_bytes()).unwrap();
        let mut shown = Vec::new();
        while !shown.ends_with(READING) {
            let count = self.screen.read_until(b'h', &mut shown).unwrap_or(0);
            assert!(count > 0, "skep has ended, after {}", String::from_utf8_lossy(&shown));
        }
        String::from_utf8(shown).unwrap()
    }

    #[track_caller]
    fn shows(&mut self, keys: &str, expected: &str) {
        let shown = self.press(keys);
        assert!(shown.contains(expected), "{shown:?}");
    }

    fn leave(mut self) -> Option<i32> {
        self.screen.get_mut().write_all(CTRL_D.as_bytes()).unwrap();
        self.process.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn the_prompt_edits_completes_and_remembers() {
    let sandbox = Sandbox::new();
    sandbox.sql("create table harbours as select 'Kiel' as quay_name");
    sandbox.write("user/.hiverc", "set hive.cli.print.current.db=true;");
    let mut terminal = Terminal::open(&sandbox);
    terminal.shows("select quay_\t\r", "hive (default)> \x1b[1;34mselect\x1b[0m quay_name");
    terminal.shows("from harb\t;\r", "│ Kiel      │");
    terminal.shows("selec;\r", "FAILED: ParseException");
    terminal.press("select 'abandoned'\r");
    terminal.press(CTRL_C);
    terminal.press("set my.password=hunter22;\r");
    terminal.shows("select 6 * 7;\r", " 42 │");
    assert_eq!(terminal.leave(), Some(0));

    let history = std::fs::read_to_string(sandbox.path().join("user/.hivehistory")).unwrap();
    assert_eq!(history, "#V2\nselect quay_name\\nfrom harbours;\nselec;\nselect 6 * 7;\n");
    Terminal::open(&sandbox).shows(&format!("{PREVIOUS}\r"), " 42 │");
}
