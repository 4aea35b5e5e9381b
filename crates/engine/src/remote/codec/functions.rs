//! The functions of a program. An expression names one by its position in a table.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::common::{ScalarValue, TableReference, internal_datafusion_err, internal_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{AggregateUDF, Extension, LogicalPlan, ScalarUDF, WindowUDF};
use datafusion_proto::logical_plan::LogicalExtensionCodec;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use skep_base::Settings;
use skep_functions::Portable;

use crate::to_datafusion;

#[derive(Serialize, Deserialize)]
pub struct Table {
    /// Each with the positions of its values and its settings.
    functions: Vec<(Portable, Range<usize>, usize)>,
    /// The statement's come first. A policy's expressions were bound with others.
    settings: Vec<Vec<(String, String)>>,
}

pub struct Functions(Mutex<State>);

#[derive(Default)]
struct State {
    functions: Vec<(Portable, Range<usize>, usize)>,
    values: Vec<ScalarValue>,
    settings: Vec<Settings>,
}

impl Functions {
    pub fn new(settings: &Settings) -> Self {
        Self(Mutex::new(State { settings: vec![settings.clone()], ..State::default() }))
    }

    pub fn into_table(self) -> (Table, Vec<ScalarValue>) {
        let State { functions, values, settings } = self.into_state();
        let pairs =
            |settings: &Settings| settings.iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        (Table { functions, settings: settings.iter().map(pairs).collect() }, values)
    }

    pub fn from_table(Table { functions, settings }: Table, values: Vec<ScalarValue>) -> Self {
        let of_pairs = |pairs: Vec<(String, String)>| {
            let mut settings = Settings::new();
            pairs.into_iter().for_each(|(key, value)| settings.set(key, value));
            settings
        };
        Self(Mutex::new(State { functions, values, settings: settings.into_iter().map(of_pairs).collect() }))
    }

    pub fn into_settings(self) -> Settings {
        self.into_state().settings.into_iter().next().unwrap_or_default()
    }

    fn into_state(self) -> State {
        self.0.into_inner()
    }

    fn add(&self, function: skep_base::Result<Portable>, bytes: &mut Vec<u8>) -> Result<()> {
        let (mut function, State { functions, values, settings }) =
            (function.map_err(to_datafusion)?, &mut *self.0.lock());
        let start = values.len();
        values.append(&mut function.values);
        let known = settings.iter().position(|known| *known == function.settings).unwrap_or(settings.len());
        settings.extend((known == settings.len()).then(|| function.settings.clone()));
        bytes.extend((functions.len() as u64).to_le_bytes());
        functions.push((function, start..values.len(), known));
        Ok(())
    }

    fn get(&self, bytes: &[u8]) -> Result<Portable> {
        let state = self.0.lock();
        let find = || {
            let (function, values, settings) =
                state.functions.get(u64::from_le_bytes(bytes.try_into().ok()?) as usize)?;
            let mut function = function.clone();
            (function.values, function.settings) =
                (state.values.get(values.clone())?.to_vec(), state.settings.get(*settings)?.clone());
            Some(function)
        };
        find().ok_or_else(|| internal_datafusion_err!("a function is missing from its program"))
    }
}

impl LogicalExtensionCodec for Functions {
    fn try_encode_udf(&self, function: &ScalarUDF, bytes: &mut Vec<u8>) -> Result<()> {
        self.add(Portable::of_scalar(function), bytes)
    }

    fn try_encode_udaf(&self, function: &AggregateUDF, bytes: &mut Vec<u8>) -> Result<()> {
        self.add(Portable::of_aggregate(function), bytes)
    }

    fn try_encode_udwf(&self, function: &WindowUDF, bytes: &mut Vec<u8>) -> Result<()> {
        self.add(Ok(Portable::of_window(function)), bytes)
    }

    fn try_decode_udf(&self, _: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
        self.get(bytes)?.into_scalar().map_err(to_datafusion)
    }

    fn try_decode_udaf(&self, _: &str, bytes: &[u8]) -> Result<Arc<AggregateUDF>> {
        self.get(bytes)?.into_aggregate().map_err(to_datafusion)
    }

    fn try_decode_udwf(&self, _: &str, bytes: &[u8]) -> Result<Arc<WindowUDF>> {
        self.get(bytes)?.into_window().map_err(to_datafusion)
    }

    fn try_encode(&self, _: &Extension, _: &mut Vec<u8>) -> Result<()> {
        no_plans()
    }

    fn try_decode(&self, _: &[u8], _: &[LogicalPlan], _: &TaskContext) -> Result<Extension> {
        no_plans()
    }

    fn try_encode_table_provider(&self, _: &TableReference, _: Arc<dyn TableProvider>, _: &mut Vec<u8>) -> Result<()> {
        no_plans()
    }

    fn try_decode_table_provider(
        &self,
        _: &[u8],
        _: &TableReference,
        _: SchemaRef,
        _: &TaskContext,
    ) -> Result<Arc<dyn TableProvider>> {
        no_plans()
    }
}

fn no_plans<T>() -> Result<T> {
    internal_err!("an expression holds no plan")
}

/// The settings hold secrets.
impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Functions")
    }
}
