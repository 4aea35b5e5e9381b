//! An argument that is compiled before use, such as a pattern or a path.

use arrow::array::{Array, AsArray};
use foldhash::HashMap;
use skep_base::Result;
use skep_types::HiveType;

use super::{Batch, Call, Column};

/// How many different values of one batch stay compiled.
const REMEMBERED: usize = 128;

type Compiler<T> = dyn Fn(&str) -> Result<T> + Send + Sync;

/// Compiled once if the argument is a constant, and otherwise as its values come.
pub(crate) struct Compiled<T> {
    index: usize,
    constant: Option<T>,
    compile: Box<Compiler<T>>,
}

impl<T> Compiled<T> {
    pub fn new(
        call: &mut Call,
        index: usize,
        compile: impl Fn(&str) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Self> {
        call.coerce(index, &HiveType::String)?;
        let constant = call.args[index].constant_str().map(&compile).transpose();
        Ok(Self { index, constant: constant.map_err(|error| call.wrong(error.message()))?, compile: Box::new(compile) })
    }

    pub fn constant(&self) -> Option<&T> {
        self.constant.as_ref()
    }

    pub fn rows<'a>(&'a self, batch: &'a Batch) -> CompiledRows<'a, T> {
        CompiledRows { compiled: self, column: &batch.columns[self.index], recent: HashMap::default() }
    }
}

pub(crate) struct CompiledRows<'a, T> {
    compiled: &'a Compiled<T>,
    column: &'a Column,
    recent: HashMap<&'a [u8], T>,
}

impl<T> CompiledRows<'_, T> {
    /// The compiled argument of `row`, unless it is NULL.
    #[inline]
    pub fn get(&mut self, row: usize) -> Result<Option<&T>> {
        match &self.compiled.constant {
            Some(constant) => Ok(Some(constant)),
            None => self.compile(self.column.index(row)),
        }
    }

    fn compile(&mut self, index: usize) -> Result<Option<&T>> {
        if self.column.array.is_null(index) {
            return Ok(None);
        }
        let source = self.column.array.as_binary_view().value(index);
        if !self.recent.contains_key(source) {
            if self.recent.len() == REMEMBERED {
                self.recent.clear();
            }
            self.recent.insert(source, (self.compiled.compile)(&String::from_utf8_lossy(source))?);
        }
        Ok(self.recent.get(source))
    }
}
