//! Function calls: built-in functions, their aliases and macros.

use skep_base::{Code, Error, Result, codes};
use skep_functions::{Kind, Typed};
use skep_syntax::ast::{self, Ident};
use skep_types::HiveType;

use super::Block;
use crate::UserFunction;
use crate::frame::Frame;
use crate::plan::build;
use crate::scope::{Relation, Scope, ScopeColumn};

const MISPLACED_AGGREGATE: Code = Code::new(10128, "Not yet supported place for UDAF");
const MISPLACED_GENERATOR: Code =
    Code::new(10081, "UDTF's are not supported outside the SELECT clause, nor nested in expressions");
const NO_NULL_TREATMENT: Code = Code::new(10426, "Function");

/// The functions that read a file of the user's choice.
const READS_FILES: &[&str] = &["in_file"];

/// A macro can be redefined in terms of itself.
const MAX_MACRO_DEPTH: usize = 64;

/// What a call of a macro counts for even if its result is a constant.
const MACRO_PARTS: usize = 4;

/// The error for IGNORE NULLS or RESPECT NULLS.
pub fn no_null_treatment(name: &str) -> Error {
    Error::coded(NO_NULL_TREATMENT, format_args!("{name} does not support null treatment."))
}

/// What a call's name stands for.
pub enum Callee<'f> {
    Builtin(String, Kind),
    Macro {
        parameters: &'f [(String, HiveType)],
        body: &'f ast::Expr,
    },
    /// Only in a dry run.
    Missing(Error),
}

impl<'f> Frame<'f> {
    pub fn callee(&self, name: &Ident) -> Result<Callee<'f>> {
        let environment = &self.analyzer.environment;
        let class = match self.defined(&name.name) {
            Some(Ok(callee)) => return Ok(callee),
            Some(Err(class)) => class.to_owned(),
            None => {
                let (database, function) = name.name.split_once('.').unwrap_or((self.database, &name.name));
                let stored = environment.catalog.functions(database)?.into_iter().find(|it| it.name == function);
                let Some(stored) = stored else {
                    let known =
                        skep_functions::names().into_iter().chain(environment.functions.keys().map(String::as_str));
                    return self.missing(
                        Error::coded(codes::INVALID_FUNCTION, &name.name).at(name.span).suggest(&name.name, known),
                    );
                };
                self.note(|names| _ = names.functions.insert(format!("{database}.{function}")));
                stored.class
            }
        };
        let key = format!("skep.function.{class}");
        let stand_in = self.settings().get(&key).or_else(|| skep_functions::name_of_class(&class));
        let callee = stand_in.and_then(|name| self.defined(&name.trim().to_lowercase())?.ok()).ok_or_else(|| {
            Error::semantic(format_args!("Function {} needs the Java class {class}, which skep can't run", name.name))
                .at(name.span)
                .lacking()
                .note(format_args!("write it as a macro, and name that: set {key}=MACRO"))
        });
        callee.or_else(|error| self.missing(error))
    }

    /// A function of the session or a built-in one; the error is the Java class that the name stands for.
    fn defined(&self, name: &str) -> Option<Result<Callee<'f>, &'f str>> {
        match self.analyzer.environment.functions.get(name) {
            Some(UserFunction::Macro { parameters, body }) => Some(Ok(Callee::Macro { parameters, body })),
            Some(UserFunction::Class(class)) => Some(Err(class)),
            None => skep_functions::kind(name).map(|kind| Ok(Callee::Builtin(name.to_owned(), kind))),
        }
    }

    /// The built-in function that a call names, if it is of this kind.
    pub fn builtin(&self, call: &ast::Call, wanted: Kind) -> Option<String> {
        match self.callee(&call.name) {
            Ok(Callee::Builtin(name, kind)) if kind == wanted => Some(name),
            _ => None,
        }
    }
}

impl Block<'_> {
    /// Binds a scalar call. Any other sort was bound by its clause, if it stands where it may.
    pub(super) fn call(&mut self, call: &ast::Call) -> Result<Typed> {
        if call.name.name == "grouping" {
            return self.grouping_bits(&call.args);
        }
        let callee = self.frame.callee(&call.name)?;
        let quoted = format!("'{}'", call.name.name);
        match callee {
            _ if call.over.is_some() => {
                Err(Error::semantic(format_args!("The window function {quoted} is not allowed in this clause")))
            }
            Callee::Builtin(_, Kind::Aggregate) => Err(Error::coded(MISPLACED_AGGREGATE, quoted)),
            Callee::Builtin(name, Kind::Window) => Err(Error::coded(codes::MISSING_OVER, name)),
            Callee::Builtin(_, Kind::Table) => Err(Error::coded(MISPLACED_GENERATOR, "")
                .note(format_args!("select {quoted} alone, or call it in a LATERAL VIEW"))),
            Callee::Builtin(name, Kind::Scalar) => {
                if READS_FILES.contains(&name.as_str()) {
                    self.frame.require_admin(&format!("the function {name}"))?;
                }
                let args = self.plain_arguments(call)?;
                self.frame.watch_call(&name, &args, call.name.span);
                self.frame.call(&name, args)
            }
            Callee::Macro { parameters, body } => {
                let args = self.plain_arguments(call)?;
                self.expand_macro(&call.name.name, parameters, body, args)
            }
            Callee::Missing(error) => self.guess(call, error),
        }
    }

    /// The arguments of a call that takes none of an aggregate's modifiers.
    pub fn plain_arguments(&mut self, call: &ast::Call) -> Result<Vec<Typed>> {
        if call.distinct {
            return Err(Error::semantic("Distinct keyword is not support in current context."));
        }
        let name = &call.name.name;
        if call.ignore_nulls.is_some() {
            return Err(no_null_treatment(name));
        } else if !call.within_group.is_empty() {
            return Err(Error::coded(
                codes::NOT_ORDERED_SET,
                format_args!("{name}. WITHIN GROUP clause is not allowed."),
            ));
        }
        if call.star { self.all_columns() } else { self.arguments(call) }
    }

    pub fn all_columns(&self) -> Result<Vec<Typed>> {
        self.scope
            .star(None)
            .inspect(|column| self.frame.note_column(column))
            .map(|column| self.value_of(column))
            .collect()
    }

    /// The written arguments, with each `t.*` spread out.
    pub fn arguments(&mut self, call: &ast::Call) -> Result<Vec<Typed>> {
        let mut args = Vec::new();
        for arg in &call.args {
            match self.wildcard(arg)? {
                Some(columns) => {
                    args.extend(columns.iter().map(|column| self.value_of(column)).collect::<Result<Vec<_>>>()?)
                }
                None => args.push(self.bind(arg)?),
            }
        }
        Ok(args)
    }

    fn expand_macro(
        &self,
        name: &str,
        parameters: &[(String, HiveType)],
        body: &ast::Expr,
        args: Vec<Typed>,
    ) -> Result<Typed> {
        if args.len() != parameters.len() {
            let detail = format!("'{name}': The macro {name} accepts exactly {} arguments.", parameters.len());
            return Err(Error::coded(codes::ARGUMENT_COUNT, detail));
        }
        if self.frame.macro_depth == MAX_MACRO_DEPTH {
            return Err(Error::semantic(format_args!("Macro {name} is nested more than {MAX_MACRO_DEPTH} deep")));
        }
        let columns =
            parameters.iter().zip(args).map(|((name, ty), arg)| Ok(ScopeColumn::new(name, self.frame.cast(arg, ty)?)));
        let relation = Relation { plan: build::one_row(), scope: Scope::new(columns.collect::<Result<_>>()?) };
        let frame = Frame { outer: None, macro_depth: self.frame.macro_depth + 1, ..self.frame };
        let value = Block::new(frame, relation).bind_alone(body).map_err(Error::without_span)?;
        self.frame.count_growth(MACRO_PARTS + build::size(&value.expr))?;
        Ok(value)
    }
}
