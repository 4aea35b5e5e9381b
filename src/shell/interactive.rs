//! Statements from standard input, behind a prompt.

use std::io::{self, BufRead, IsTerminal, Write};

use skep_syntax::{ends_statement, split_script};

use super::{Shell, Stop, Target};
use crate::editor::{Editor, Line};
use crate::failure::Exit;

impl Shell<'_> {
    /// Runs statements until the input ends. An error doesn't stop it; the outcome is the last statement's.
    pub(super) fn interact(&mut self) -> Result<(), Stop> {
        let on_terminal = io::stdin().is_terminal();
        let mut editor = on_terminal.then(Editor::open).transpose().map_err(Exit::fatal)?;
        let mut text = String::new();
        let mut last = Ok(());
        loop {
            let prompt = self.prompt(!text.is_empty());
            let line = match &mut editor {
                Some(editor) => editor.read(&prompt, &text, || self.completions()).map_err(Exit::fatal)?,
                None => self.read_piped(&prompt)?,
            };
            let line = match line {
                Line::Text(line) => line,
                Line::Abandoned => {
                    text.clear();
                    continue;
                }
                Line::End => break,
            };
            let may_end = text.is_empty() || may_end_statement(&line);
            let is_command = self.options.is_beeline && text.is_empty() && line.trim_start().starts_with('!');
            text = text + &line + "\n";
            if !is_command && (!may_end || !ends_statement(&text)) {
                continue;
            }
            if split_script(&text).next().is_none() {
                text.clear();
                continue;
            }
            if let Some(editor) = &mut editor
                && !text.to_lowercase().contains("!connect")
                && split_script(&text).all(|piece| self.secret_set_by(piece.text).is_none())
            {
                editor.remember(text.trim_end());
            }
            last = match self.script(&std::mem::take(&mut text), None) {
                Err(Stop::Cancelled) if !on_terminal || self.interrupts.is_terminated() => return Err(Stop::Cancelled),
                Err(Stop::Quit(exit)) => return Err(Stop::Quit(exit)),
                outcome => outcome,
            };
        }
        if split_script(&text).next().is_none() {
            return last;
        }
        // Beeline runs what the end of a pipe has cut short, and Hive's classic command line doesn't.
        if ends_statement(&text) || (self.options.is_beeline && !on_terminal) {
            return self.script(&text, None);
        }
        self.session.warn("the last statement has no semicolon, and was not run");
        last
    }

    fn completions(&self) -> Vec<String> {
        match &self.target {
            Target::Here => self.session.completions(),
            Target::Server(remote) => self.remote_names(remote),
            Target::Nowhere => Vec::new(),
        }
    }

    fn prompt(&self, continued: bool) -> String {
        let settings = self.session.settings();
        let word = match &self.target {
            Target::Here if settings.flag("hive.cli.print.current.db") => {
                format!("{} ({})", settings.text("hive.cli.prompt"), self.session.database())
            }
            Target::Here => settings.text("hive.cli.prompt").to_owned(),
            Target::Server(remote) => remote.prompt.clone(),
            Target::Nowhere => "beeline".to_owned(),
        };
        format!("{}> ", if continued { " ".repeat(word.chars().count()) } else { word })
    }

    /// As Hive's classic command line does, echoes the prompt and the line on standard output.
    fn read_piped(&self, prompt: &str) -> Result<Line, Stop> {
        let out: &mut dyn Write = if self.options.is_beeline { &mut io::sink() } else { &mut io::stdout() };
        write!(out, "{prompt}").and_then(|()| out.flush())?;
        let mut bytes = Vec::new();
        if io::stdin().lock().read_until(b'\n', &mut bytes).map_err(Exit::fatal)? == 0 {
            return Ok(Line::End);
        }
        let line = String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned();
        let hidden = split_script(&line).find_map(|piece| self.secret_set_by(piece.text));
        writeln!(out, "{}", hidden.map_or(line.clone(), |key| format!("set {key}=<hidden>;")))?;
        if str::from_utf8(&bytes).is_err() {
            self.session.warn("a line of standard input is not UTF-8; the bad bytes are read as U+FFFD");
        }
        Ok(Line::Text(line))
    }
}

/// A quick look at one line, which spares a long statement from being scanned again for each of its lines.
fn may_end_statement(line: &str) -> bool {
    line.trim_end().ends_with("*/") || line.match_indices(';').any(|(at, _)| split_script(&line[at..]).next().is_none())
}
