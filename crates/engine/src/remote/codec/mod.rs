//! A stage as bytes. Expressions and schemas are in DataFusion's messages, and all else is JSON that counts them off.

mod functions;
mod nodes;

use bytes::Bytes;
use datafusion::execution::TaskContext;
use datafusion_proto::logical_plan::{from_proto, to_proto};
use datafusion_proto::protobuf;
use prost::Message;
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::build;
use skep_base::{Error, Result, Settings};
use skep_types::Zone;

use self::functions::{Functions, Table};
use self::nodes::{Flat, Node};
use super::stage::{Layout, Stage};

#[derive(Message)]
struct Program {
    #[prost(bytes = "bytes")]
    outline: Bytes,
    #[prost(message, repeated)]
    exprs: Vec<protobuf::LogicalExprNode>,
    #[prost(message, repeated)]
    schemas: Vec<protobuf::Schema>,
    /// Those that functions were bound to.
    #[prost(message, repeated)]
    values: Vec<protobuf::ScalarValue>,
    #[prost(bytes = "bytes")]
    resources: Bytes,
}

#[derive(Serialize, Deserialize)]
struct Outline {
    layout: Layout,
    nodes: Vec<Node>,
    functions: Table,
    zone: String,
}

pub fn encode(stage: &Stage, settings: &Settings, resources: Vec<u8>) -> Result<Bytes> {
    let (Flat { nodes, exprs, schemas }, functions) = (Flat::of(&stage.plan)?, Functions::new(settings));
    let exprs = to_proto::serialize_exprs(&exprs, &functions).map_err(Error::execution)?;
    let schemas = schemas.iter().map(|schema| schema.as_arrow().try_into().map_err(Error::execution));
    let (functions, values) = functions.into_table();
    let outline = Outline { layout: stage.layout.clone(), nodes, functions, zone: process_zone() };
    let program = Program {
        outline: serde_json::to_vec(&outline).map_err(Error::execution)?.into(),
        exprs,
        schemas: schemas.collect::<Result<_>>()?,
        values: values.iter().map(|value| value.try_into().map_err(Error::execution)).collect::<Result<_>>()?,
        resources: resources.into(),
    };
    Ok(program.encode_to_vec().into())
}

/// Also gives the statement's settings, and the packed resources.
pub fn decode(bytes: Bytes) -> Result<(Stage, Settings, Bytes)> {
    let Program { outline, exprs, schemas, values, resources } = Program::decode(bytes).map_err(Error::execution)?;
    let Outline { layout, nodes, functions, zone } = serde_json::from_slice(&outline).map_err(Error::execution)?;
    if zone != process_zone() {
        return Err(Error::execution(format_args!(
            "An executor runs in the time zone {}, not in {zone}",
            process_zone()
        ))
        .note("files are read and written by that zone, so give every process of a cluster the same TZ"));
    }
    let values = values.iter().map(|value| value.try_into().map_err(Error::execution)).collect::<Result<_>>()?;
    let functions = Functions::from_table(functions, values);
    let exprs = from_proto::parse_exprs(&exprs, &TaskContext::default(), &functions).map_err(Error::execution)?;
    let schema = |schema: &protobuf::Schema| {
        build::schema(arrow::datatypes::Schema::try_from(schema).map_err(Error::execution)?.fields().iter().cloned())
    };
    let plan = Flat { nodes, exprs, schemas: schemas.iter().map(schema).collect::<Result<_>>()? }.into_plan()?;
    Ok((Stage { plan, layout }, functions.into_settings(), resources))
}

fn process_zone() -> String {
    let zone = Zone::system();
    if zone.fixed_offset() == Some(0) { Zone::utc() } else { zone }.name().to_owned()
}
