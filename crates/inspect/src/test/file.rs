//! A test's file: statements, some with lines below them that start with a bar.

use std::ops::Range;

use skep_base::{Error, Result, Span};
use skep_syntax::lexer::{Lexer, TokenKind};
use skep_syntax::{ends_statement, split_script};

pub struct Step {
    pub statement: Range<usize>,
    pub lines: Vec<Span>,
    /// What the EXPECT ERROR after it says.
    pub error: Option<String>,
}

pub fn steps(text: &str) -> Result<Vec<Step>> {
    let (mut steps, mut start, mut at) = (Vec::<Step>::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        let span = Span::new(at, at + line.trim_end_matches('\n').len());
        if line.trim_start().starts_with('|') {
            // Within a statement, a line may start with an operator.
            if ends_statement(&text[start..at]) {
                add_statements(text, start..at, &mut steps)?;
                let orphan = || Error::parse("These rows are below no statement").at(span);
                steps.last_mut().ok_or_else(orphan)?.lines.push(span);
                start = at + line.len();
            } else if line.trim_end().ends_with('|') && !line.trim_start().starts_with("||") {
                return Err(Error::parse("The statement above these rows needs its semicolon").at(span));
            }
        }
        at += line.len();
    }
    add_statements(text, start..text.len(), &mut steps)?;
    Ok(steps)
}

fn add_statements(text: &str, range: Range<usize>, steps: &mut Vec<Step>) -> Result<()> {
    for piece in split_script(&text[range.clone()]) {
        let start = range.start + piece.offset;
        let statement = start..start + piece.text.len();
        let Some(rest) = after_keywords(piece.text, &["expect", "error"]) else {
            steps.push(Step { statement, lines: Vec::new(), error: None });
            continue;
        };
        let usage = || Error::parse("EXPECT ERROR 'text' follows a statement").at(Span::new(start, statement.end));
        steps.last_mut().ok_or_else(usage)?.error = Some(string(rest).ok_or_else(usage)?);
    }
    Ok(())
}

/// The rest of a statement that starts with these words.
pub fn after_keywords<'t>(text: &'t str, keywords: &[&str]) -> Option<&'t str> {
    let mut tokens = Lexer::new(text).filter(|token| token.kind != TokenKind::Comment);
    let mut end = 0;
    for keyword in keywords {
        end = tokens.next().filter(|token| text[token.span.range()].eq_ignore_ascii_case(keyword))?.span.end;
    }
    Some(&text[end as usize..])
}

/// The value of a text that is one string literal.
pub fn string(text: &str) -> Option<String> {
    skep_syntax::parse_expr(text).ok()?.literal_text()
}

/// The text with other lines below each of these steps. Comments among the old lines move above the new.
pub fn with_lines(text: &str, changes: &[(&Step, Vec<String>)]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (step, lines) in changes {
        let old = match (step.lines.first(), step.lines.last()) {
            (Some(first), Some(last)) => first.to(*last).range(),
            _ => {
                let end =
                    text[step.statement.end..].find(';').map_or(step.statement.end, |at| step.statement.end + at + 1);
                let rest = text[end..].lines().next().unwrap_or_default();
                let end = if split_script(rest).next().is_none() { end + rest.len() } else { end };
                result += &text[copied..end];
                result += if text[step.statement.end..end].contains(';') { "\n" } else { "\n;\n" };
                copied = end;
                end..end
            }
        };
        result += &text[copied..old.start];
        let is_comment = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('|');
        result += &Vec::from_iter(text[old.clone()].lines().filter(is_comment).chain(lines.iter().map(String::as_str)))
            .join("\n");
        result += if text[old.end..].starts_with('\n') { "" } else { "\n" };
        copied = old.end;
    }
    result + &text[copied..]
}
