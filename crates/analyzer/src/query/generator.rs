//! Table functions, in a select list and in a lateral view.

use std::rc::Rc;

use skep_base::{Code, Error, Result};
use skep_functions::{Kind, Typed};
use skep_syntax::ast::{self, Ident};
use skep_types::HiveType;

use crate::expr::{Block, Callee};
use crate::frame::AMBIGUOUS_TABLE;
use crate::plan::{ResultColumn, build};
use crate::scope::{Output, Qualifier, Scope, ScopeColumn, TablePath, first_repeated};

const ALIAS_COUNT: Code = Code::new(
    10083,
    "The number of aliases supplied in the AS clause does not match the number of columns output by the UDTF",
);
pub const ALIAS_TWICE: Code = Code::new(10074, "Column alias already exists:");

impl Block<'_> {
    pub fn lateral_view(&mut self, view: &ast::LateralView) -> Result<()> {
        let columns = self.generate(&view.generator, &view.columns, view.outer).map_err(|error| error.at(view.span))?;
        self.add_table(&view.alias, columns)
    }

    pub fn lateral_values(&mut self, values: &ast::Values, alias: &Ident, labels: &[Ident]) -> Result<()> {
        let mut rows = Vec::new();
        for row in &values.rows {
            let row = self.bind_all(row)?;
            rows.push(self.frame.call("struct", row)?);
        }
        let rows = self.frame.call("array", rows)?;
        let columns = self.explode("inline", vec![rows], None, labels, false)?;
        self.add_table(alias, columns)
    }

    pub fn select_generator(mut self, call: &ast::Call, aliases: &[Ident]) -> Result<Output> {
        let generated = self.generate(call, aliases, false).map_err(|error| error.at(call.name.span))?;
        let column = |it: &ScopeColumn| ResultColumn::new(&it.name, it.value.ty.clone());
        let columns = generated.iter().map(column).collect();
        let plan = build::project(self.plan, generated.into_iter().map(|column| column.value.expr).collect())?;
        Ok(Output { plan, columns })
    }

    fn add_table(&mut self, alias: &Ident, columns: Vec<ScopeColumn>) -> Result<()> {
        let name = self.frame.alias(alias);
        let path = Some(TablePath { database: None, name });
        if columns.iter().any(|column| !matches!(self.scope.find(path, &column.name), Ok(None))) {
            return Err(Error::coded(AMBIGUOUS_TABLE, format_args!("'{name}'")).at(alias.span));
        }
        let table = Some(Rc::new(Qualifier::alias(name)));
        self.scope =
            self.scope.beside(&Scope::new(columns.into_iter().map(|column| column.of(table.clone())).collect()));
        Ok(())
    }

    fn generate(&mut self, call: &ast::Call, aliases: &[Ident], outer: bool) -> Result<Vec<ScopeColumn>> {
        let (name, args) = match self.frame.callee(&call.name)? {
            _ if call.over.is_some() => return Err(Error::semantic("A table function takes no OVER")),
            Callee::Builtin(name, Kind::Table) => (name, self.plain_arguments(call)?),
            Callee::Missing(error) if !aliases.is_empty() => {
                ("stack".to_owned(), [vec![Typed::int(1)], vec![self.guess(call, error)?; aliases.len()]].concat())
            }
            _ => return Err(Error::semantic(format_args!("{} is not a table function", call.name.name))),
        };
        self.explode(&name, args, Some(call), aliases, outer)
    }

    /// Repeats each row for each row that the function makes of it, and gives the function's columns.
    pub(super) fn explode(
        &mut self,
        name: &str,
        args: Vec<Typed>,
        written: Option<&ast::Call>,
        aliases: &[Ident],
        outer: bool,
    ) -> Result<Vec<ScopeColumn>> {
        let generator = skep_functions::generator(name, args, self.frame.analyzer.context())?;
        written.inspect(|call| self.frame.spell_call(&generator.rows.expr, call));
        let fields = generator.columns;
        if !aliases.is_empty() && aliases.len() != fields.len() {
            return Err(Error::coded(
                ALIAS_COUNT,
                format_args!("expected {} aliases but got {}", fields.len(), aliases.len()),
            ));
        }
        let names: Vec<_> = fields
            .iter()
            .enumerate()
            .map(|(i, field)| aliases.get(i).map_or(&field.name, |alias| &alias.name))
            .collect();
        if let Some(twice) = first_repeated(aliases) {
            return Err(Error::coded(ALIAS_TWICE, &twice.name).at(twice.span));
        }

        let id = self.frame.fresh(name);
        self.grow(|plan| build::unnest(build::extend(plan, vec![generator.rows.expr.alias(&id)])?, &id, outer))?;
        let row = Typed::new(build::column(id), HiveType::structure(fields.iter().cloned()));
        let values =
            fields.iter().map(|field| skep_functions::field(row.clone(), &field.name)).collect::<Result<Vec<_>>>()?;
        let values = self.materialize(names.iter().map(|name| name.as_str()).zip(values))?;
        Ok(names.into_iter().zip(values).map(|(name, value)| ScopeColumn::new(name, value)).collect())
    }
}
