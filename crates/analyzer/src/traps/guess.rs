//! Stand-ins for the functions that skep lacks, so that a dry run gets to the end of a statement.

use skep_base::{Error, Result};
use skep_functions::Typed;
use skep_syntax::ast;
use skep_types::HiveType;

use crate::expr::{Block, Callee};
use crate::frame::Frame;

/// The setting with which a dry run asks for them. No script in a sandbox can set it.
pub const GUESS_FUNCTIONS: &str = "skep.sandbox.guess";

impl<'f> Frame<'f> {
    pub(crate) fn missing(&self, error: Error) -> Result<Callee<'f>> {
        let may_guess = self.settings().sandbox().is_some() && self.settings().explicit(GUESS_FUNCTIONS).is_some();
        if may_guess { Ok(Callee::Missing(error)) } else { Err(error) }
    }
}

impl Block<'_> {
    /// Some STRING that depends on all the arguments. `error` is what a run would say.
    pub(crate) fn guess(&mut self, call: &ast::Call, error: Error) -> Result<Typed> {
        if self.frame.is_watched()
            && let Some(noticed) = self.frame.analyzer.noticed.borrow_mut().as_mut()
        {
            noticed.missing.push(error);
        }
        let mut args = self.plain_arguments(call)?;
        args.push(Typed::string(call.name.name.as_str()));
        self.frame.cast(self.frame.call("hash", args)?, &HiveType::String)
    }
}
