//! What a client's text can be: SQL, a command, or a statement about the server itself.

use std::io::{self, Write};
use std::time::Duration;

use skep_base::Error;
use skep_driver::{Command, Input, Outcome, Session};
use skep_syntax::lexer::{Lexer, TokenKind};
use skep_syntax::split_script;

use super::Service;
use crate::protocol::{Failure, State};

/// A command's output is not streamed.
const MOST_OUTPUT: usize = 64 << 20;

/// The text without the comments before it and the semicolons after it.
fn body(text: &str) -> &str {
    without_end(&text[split_script(text).next().map_or(text.len(), |piece| piece.offset)..])
}

fn without_end(text: &str) -> &str {
    let rest = text.trim_end_matches(|c: char| c == ';' || c.is_whitespace());
    let is_escaped = rest.ends_with('\\') && text[rest.len()..].starts_with(';');
    &text[..rest.len() + usize::from(is_escaped)]
}

fn tokens(text: &str) -> impl Iterator<Item = (TokenKind, &str)> {
    let tokens = Lexer::new(text).filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Hint));
    tokens.map(|token| (token.kind, &text[token.span.range()]))
}

fn first_token(text: &str) -> String {
    tokens(body(text)).next().map(|(_, token)| token.to_lowercase()).unwrap_or_default()
}

pub(super) fn is_sql(text: &str) -> bool {
    Input::classify(body(text)) == Input::Sql
}

/// Whether it gives a result set. Clients want to know that before it has run.
pub(super) fn has_rows(text: &str) -> bool {
    match (Input::classify(body(text)), first_token(text).as_str()) {
        (Input::Command(Command::Set, rest), _) => !rest.contains('=') && !rest.to_lowercase().starts_with("time zone"),
        (Input::Command(command, _), _) => matches!(command, Command::Dfs | Command::List),
        (_, "select" | "values" | "(" | "map" | "reduce" | "execute") => true,
        (_, "show" | "describe" | "desc" | "explain" | "msck") => true,
        (_, "with" | "from") => !tokens(text).any(|(_, token)| token.eq_ignore_ascii_case("insert")),
        _ => false,
    }
}

/// Whether a statement's outcome is a result set. The classic command line has a header for an INSERT or a view too.
pub fn is_result(outcome: &Outcome, text: &str) -> bool {
    !outcome.columns.is_empty() && outcome.modified_rows.is_none() && has_rows(text)
}

/// Whether it runs no job, and so need not queue.
pub(super) fn is_light(text: &str) -> bool {
    let word = first_token(text);
    !is_sql(text) || matches!(word.as_str(), "use" | "show" | "describe" | "desc" | "kill" | "commit" | "rollback")
}

/// Runs SQL whose variables are substituted.
pub(super) async fn sql(text: &str, session: &mut Session) -> Result<Outcome, Failure> {
    let outcome = async { session.execute(&session.parse(text)?, text).await }.await;
    let outcome = outcome.map_err(|error| with_name_as_written(Failure::in_statement(&error, text), text, session))?;
    Ok(if is_result(&outcome, text) { outcome } else { Outcome { columns: Vec::new(), ..outcome } })
}

/// SQLAlchemy's dialect knows a missing table only by the name that it has sent.
fn with_name_as_written(mut failure: Failure, text: &str, session: &Session) -> Failure {
    let database = format!("{}.", session.database());
    if !text.contains(&database) {
        failure.message = failure.message.replacen(&format!("Table not found {database}"), "Table not found ", 1);
    }
    failure
}

impl Service {
    pub(super) async fn statement(&self, text: &str, session: &mut Session, user: &str) -> Result<Outcome, Failure> {
        match Input::classify(body(text)) {
            Input::Sql => {}
            Input::Command(command, arguments) => {
                let mut output = Output(Vec::new());
                session.command(command, &arguments.replace("\\;", ";"), &mut output)?;
                let header = match command {
                    _ if !has_rows(text) => return Ok(Outcome::none()),
                    Command::Set => "set",
                    Command::Dfs => "DFS Output",
                    _ => "resource",
                };
                return Ok(Outcome::lines(header, String::from_utf8_lossy(&output.0).lines().map(String::from)));
            }
            _ => return Err(Error::semantic("!, source and quit are a client's commands, not the server's").into()),
        }
        let text = session.config().substitute(text)?.into_owned();
        let text = without_end(&text);
        let mut rest = tokens(text);
        let opening: Vec<_> = rest.by_ref().take(2).map(|(_, token)| token.to_lowercase()).collect();
        match opening.join(" ").as_str() {
            "kill query" => self.kill(&rest.collect::<Vec<_>>(), session, user).await,
            "show processlist" if rest.next().is_none() => Ok(self.process_list(session, user)),
            _ => sql(text, session).await,
        }
    }

    /// `KILL QUERY 'id' ...`. Other users' statements are an admin's to kill, and to know of.
    async fn kill(&self, ids: &[(TokenKind, &str)], session: &Session, user: &str) -> Result<Outcome, Failure> {
        if ids.is_empty() || ids.iter().any(|(kind, _)| *kind != TokenKind::String) {
            return Err(Error::parse("KILL QUERY takes query ids, each in quotes").into());
        }
        let operations: Vec<_> = self.sessions_seen_by(session, user).iter().flat_map(|it| it.operations()).collect();
        let find = |(_, quoted): &(_, &str)| {
            let found = operations.iter().find(|operation| operation.query_id == quoted[1..quoted.len() - 1]);
            found.ok_or_else(|| Error::execution(format_args!("{user} may kill no query with the id {quoted}")))
        };
        for operation in ids.iter().map(find).collect::<Result<Vec<_>, _>>()? {
            operation.stop(State::Cancelled);
            operation.wait_for_end(Duration::from_secs(1)).await;
        }
        Ok(Outcome::none())
    }

    fn process_list(&self, session: &Session, user: &str) -> Outcome {
        let mut rows = Vec::new();
        for session in self.sessions_seen_by(session, user) {
            for operation in session.operations().iter().filter(|operation| !operation.has_ended()) {
                let status = operation.status();
                let state = match status.state {
                    State::Queued => "QUEUED",
                    State::Running => "RUNNING",
                    _ => "FETCHING",
                };
                let seconds = format!("{:.3}", status.ran_for().as_secs_f64());
                let row = [operation.query_id.clone(), session.user.clone(), state.to_owned(), seconds];
                rows.push((status.started, row.map(Some).to_vec()));
            }
        }
        rows.sort();
        Outcome::text(&["query_id", "user_name", "state", "seconds"], rows.into_iter().map(|(_, row)| row).collect())
    }

    fn sessions_seen_by(&self, session: &Session, user: &str) -> Vec<std::sync::Arc<super::OpenSession>> {
        let is_admin = session.is_admin();
        self.all_sessions().into_iter().filter(|other| is_admin || other.user == user).collect()
    }
}

struct Output(Vec<u8>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_OUTPUT {
            return Err(io::Error::other(format!("a command may print {} MB at most", MOST_OUTPUT >> 20)));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
