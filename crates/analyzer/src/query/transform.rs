//! TRANSFORM, MAP and REDUCE.

use datafusion_expr::LogicalPlan;
use skep_base::{Error, Result};
use skep_catalog::Properties;
use skep_functions::Typed;
use skep_syntax::ast::{self, RowFormat};
use skep_types::HiveType;

use super::generator::ALIAS_TWICE;
use crate::frame::Frame;
use crate::hive_type;
use crate::plan::{ResultColumn, ScriptFormat, Transform, build};
use crate::scope::{Output, first_repeated};

impl Frame<'_> {
    pub fn transform(&self, plan: LogicalPlan, inputs: Vec<Typed>, clause: &ast::Transform) -> Result<Output> {
        self.permit_program()?;
        if let Some(twice) = first_repeated(clause.columns.iter().map(|column| &column.name)) {
            return Err(Error::coded(ALIAS_TWICE, &twice.name).at(twice.span));
        }
        let mut columns: Vec<_> =
            clause.columns.iter().map(|column| ResultColumn::new(&column.name.name, hive_type(&column.ty))).collect();
        if columns.is_empty() {
            columns.extend(["key", "value"].map(|name| ResultColumn::new(name, HiveType::String)));
        }

        self.note(|names| names.programs.push(clause.command.clone()));
        let input_types = inputs.iter().map(|input| input.ty.clone()).collect();
        let mut to_script = script_format(input_types, clause.input_format.as_ref(), clause.record_writer.clone());
        if clause.input_format.is_none() {
            to_script.properties.insert("serialization.use.json.object".into(), "true".into());
        }
        let output_types = columns.iter().map(|column| column.ty.clone()).collect();
        let mut from_script = script_format(output_types, clause.output_format.as_ref(), clause.record_reader.clone());
        if clause.columns.is_empty() && clause.output_format.is_none() {
            from_script.properties.insert("serialization.last.column.takes.rest".into(), "true".into());
        }

        let input = build::project(plan, inputs.into_iter().map(|input| self.name("field", input).0).collect())?;
        let schema =
            build::schema(columns.iter().map(|column| build::field(&self.fresh(&column.name), column.ty.arrow())))?;
        let plan = build::node(Transform { input, command: clause.command.clone(), to_script, from_script, schema });
        Ok(Output { plan, columns })
    }
}

fn script_format(types: Vec<HiveType>, format: Option<&RowFormat>, record_class: Option<String>) -> ScriptFormat {
    let mut properties = Properties::new();
    let mut serde = None;
    match format {
        None => properties.extend([("field.delim".into(), "\t".into())]),
        Some(RowFormat::Serde { class, properties: given }) => {
            serde = Some(class.clone());
            properties.extend(given.iter().map(|it| (it.key.clone(), it.value.clone())));
        }
        Some(RowFormat::Delimited(given)) => {
            let keys = [
                ("field.delim", &given.fields),
                ("escape.delim", &given.escape),
                ("collection.delim", &given.collection_items),
                ("mapkey.delim", &given.map_keys),
                ("line.delim", &given.lines),
                ("serialization.null.format", &given.null),
            ];
            properties.extend(keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?))));
        }
    }
    ScriptFormat { types, serde, properties, record_class }
}
