//! Values for the variables that are not set, so that the rest of a statement can be checked.

use std::ops::Range;

use skep_base::{Error, ErrorKind, Span};
use skep_driver::dry_run::is_about_a_name;
use skep_syntax::lexer::{Lexer, Token, TokenKind};

use crate::traced::{Traced, references};

/// What a variable in a string is tried as, if the statement doesn't compile with it left as it is.
pub const GUESSES: [&str; 2] = ["1", "2000-01-01"];

/// `${db}` becomes `var_db` where it is a name, or part of one.
pub const NAME_PREFIX: &str = "var_";

const BEFORE_NAME: [&str; 9] = [".", "from", "join", "table", "into", "use", "exists", "database", "view"];

/// The unset variables of a statement, but for those in comments.
pub struct Unset<'a> {
    statement: &'a Traced,
    variables: Vec<(Range<usize>, Role)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    InString,
    Name,
    Value,
}

impl<'a> Unset<'a> {
    pub fn of(statement: &'a Traced) -> Self {
        let ranges = references(statement.text());
        if ranges.is_empty() {
            return Self { statement, variables: Vec::new() };
        }
        let masked = statement.replaced(ranges.iter().map(|range| (range.clone(), "v".repeat(range.len()))));
        let tokens: Vec<Token> = Lexer::new(masked.text()).collect();
        let spelling = |index: usize| tokens.get(index).map(|token| masked.text()[token.span.range()].to_lowercase());
        let role = |range: &Range<usize>| {
            let index = tokens.partition_point(|token| token.span.end as usize <= range.start);
            let is_name = tokens[index].span.range() != *range
                || spelling(index.wrapping_sub(1)).is_some_and(|before| BEFORE_NAME.contains(&before.as_str()))
                || spelling(index + 1).is_some_and(|after| after == ".");
            match tokens[index].kind {
                TokenKind::Comment => None,
                TokenKind::String => Some(Role::InString),
                _ => Some(if is_name { Role::Name } else { Role::Value }),
            }
        };
        Self { statement, variables: ranges.into_iter().filter_map(|it| Some((it.clone(), role(&it)?))).collect() }
    }

    /// Each as it is written, and where.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Span)> {
        let origin = |range: &Range<usize>| self.statement.origin(Some(Span::new(range.start, range.end)));
        self.variables.iter().map(move |(range, _)| (&self.statement.text()[range.clone()], origin(range)))
    }

    pub fn is_in_string(&self) -> bool {
        self.variables.iter().any(|(_, role)| *role == Role::InString)
    }

    /// A name comes from the variable's own, so that all scripts mean the same table by `${db}.orders`.
    pub fn filled(&self, guess: Option<&str>) -> Traced {
        self.statement.replaced(self.variables.iter().map(|(range, role)| {
            let written = &self.statement.text()[range.clone()];
            let name = written.rsplit(':').next().unwrap_or_default();
            let value = match role {
                Role::InString => guess.unwrap_or(written).to_owned(),
                Role::Name => {
                    NAME_PREFIX.chars().chain(name.chars().filter(|c| c.is_alphanumeric() || *c == '_')).collect()
                }
                Role::Value => "1".to_owned(),
            };
            (range.clone(), value)
        }))
    }

    /// The first that stands in this part of the file.
    pub fn within(&self, origin: Span) -> Option<&str> {
        self.iter().find(|(_, span)| span.start < origin.end && origin.start < span.end).map(|(name, _)| name)
    }

    /// A variable whose real value might not give the error, which comes from `origin` in the file.
    pub fn suspect(&self, error: &Error, origin: Span) -> Option<&str> {
        let any = |roles: &[Role]| {
            let (range, _) = self.variables.iter().find(|(_, role)| roles.contains(role))?;
            Some(&self.statement.text()[range.clone()])
        };
        match error.kind() {
            _ if error.is_lacking() => None,
            ErrorKind::Parse => self.within(origin).or(any(&[Role::Name, Role::Value])),
            _ if is_about_a_name(error) => self.within(origin),
            _ if error.span().is_none() => any(&[Role::Name, Role::Value, Role::InString]),
            // A value may be of any type, or a list of columns.
            _ => self.within(origin).or(any(&[Role::Value])),
        }
    }
}
