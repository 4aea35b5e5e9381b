//! Answers that differ between versions of Hive. There is no list of them: a call is tried in each version.

use datafusion_expr::LogicalPlan;
use skep_base::{Error, Result, Span};
use skep_functions::{Context, Typed};
use skep_syntax::ast::OrderItem;
use skep_types::HiveType;

use super::{Trap, nulls};
use crate::frame::Frame;

const VERSION: &str = "skep.hive.version";
const ADVICE: &str = "set skep.hive.version to say which Hive the script is for";

const SAMPLE_TIME: &str = "2024-03-05 10:20:30.4";
const SAMPLE_NUMBER: &str = "0.5";

impl Frame<'_> {
    fn watch_versions(&self, span: Span, find: impl FnOnce() -> Option<Error>) {
        self.watch(Trap::HiveVersion, span, || self.settings().explicit(VERSION).is_none().then(find)?);
    }

    pub(crate) fn watch_order(&self, key: &Typed, item: &OrderItem, plan: &LogicalPlan) {
        self.watch_versions(item.expr.span, || {
            let is_open = item.nulls_first.is_none() && self.settings().explicit("hive.default.nulls.last").is_none();
            let column = nulls::nullable_source(&key.expr, plan).filter(|_| is_open)?;
            let (now, before) = if item.descending { ("first", "last") } else { ("last", "first") };
            let message = format!("The NULLs of {column} come {now} in Hive 4, and {before} in older versions");
            Some(Error::semantic(message).note("write NULLS FIRST or NULLS LAST").note(ADVICE))
        });
    }

    pub(crate) fn watch_call(&self, name: &str, args: &[Typed], span: Span) {
        self.watch_versions(span, || {
            let args = match (name, args) {
                ("unix_timestamp" | "to_unix_timestamp", [text, pattern]) if text.constant().is_none() => {
                    let written = self.call("date_format", [Typed::string(SAMPLE_TIME), self.sample(pattern)?]);
                    vec![written.ok()?, pattern.clone()]
                }
                ("date_format", [time, pattern]) if time.constant().is_none() => {
                    vec![Typed::string(SAMPLE_TIME), self.sample(pattern)?]
                }
                _ => args.iter().map(|arg| self.sample(arg)).collect::<Option<_>>()?,
            };
            self.disagreement(name, |context| skep_functions::call(name, args.clone(), context))
        });
    }

    pub(crate) fn watch_cast(&self, value: &Typed, to: &HiveType, span: Span) {
        self.watch_versions(span, || {
            let value = self.sample(value)?;
            self.disagreement("This cast", |context| skep_functions::explicit_cast(value.clone(), to, context))
        });
    }

    /// A constant that can stand for the value. Nothing can stand for a column of strings.
    fn sample(&self, value: &Typed) -> Option<Typed> {
        match &value.ty {
            _ if value.constant().is_some() => Some(value.clone()),
            ty @ HiveType::Decimal { .. } => self.cast(Typed::string(SAMPLE_NUMBER), ty).ok(),
            ty @ (HiveType::Date | HiveType::Timestamp) => self.cast(Typed::string(SAMPLE_TIME), ty).ok(),
            _ => None,
        }
    }

    fn disagreement(&self, what: &str, evaluate: impl Fn(&Context) -> Result<Typed>) -> Option<Error> {
        let answer = |version: u8| {
            let mut context = self.analyzer.context().clone();
            context.settings.set(VERSION, version.to_string());
            evaluate(&context).ok().filter(|answer| answer.constant().is_some())
        };
        let now = answer(4)?;
        let (version, before) =
            [3, 2].into_iter().find_map(|version| Some((version, answer(version).filter(|before| *before != now)?)))?;
        let show = |value: Typed| match self.cast(value, &HiveType::String) {
            Ok(text) => text.constant_str().unwrap_or("NULL").to_owned(),
            Err(_) => "another value".to_owned(),
        };
        let message = format!("{what} can give {} in Hive 4 where Hive {version} gives {}", show(now), show(before));
        Some(Error::semantic(message).note(ADVICE))
    }
}
