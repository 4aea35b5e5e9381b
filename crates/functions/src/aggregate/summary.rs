//! The reducer for aggregates of one or two doubles whose state is a few doubles.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Float64Array};
use arrow::datatypes::Float64Type;
use skep_base::Result;

use super::{Reducer, forget_first};
use crate::framework::{ListEnds, Lists, with_one_nan};

/// What is remembered of one group's rows.
pub(super) trait Summary: Clone + Send + Sync + 'static {
    /// Adds a row. With one argument, `first` and `last` are the same.
    fn add(&mut self, first: f64, last: f64);
    fn save(&self, out: &mut Vec<f64>);
    /// Adds what another saved.
    fn merge(&mut self, saved: &[f64]);

    fn heap_size(&self) -> usize {
        0
    }
}

type Finisher<S> = dyn Fn(&[S]) -> Result<ArrayRef> + Send + Sync;

#[derive(Clone)]
pub(super) struct Summaries<S> {
    empty: S,
    groups: Vec<S>,
    heap_size: usize,
    finisher: Arc<Finisher<S>>,
}

impl<S: Summary> Summaries<S> {
    pub fn new(empty: S, finisher: impl Fn(&[S]) -> Result<ArrayRef> + Send + Sync + 'static) -> Self {
        Self { empty, groups: Vec::new(), heap_size: 0, finisher: Arc::new(finisher) }
    }

    /// With a DOUBLE for each group as the result.
    pub fn doubles(empty: S, result: impl Fn(&S) -> Option<f64> + Send + Sync + 'static) -> Self {
        Self::new(empty, move |groups| Ok(Arc::new(groups.iter().map(&result).collect::<Float64Array>())))
    }

    #[inline]
    fn change(&mut self, group: usize, change: impl FnOnce(&mut S)) {
        let summary = &mut self.groups[group];
        self.heap_size -= summary.heap_size();
        change(summary);
        self.heap_size += summary.heap_size();
    }
}

impl<S: Summary> Reducer for Summaries<S> {
    fn grow(&mut self, groups: usize) {
        self.groups.resize(groups, self.empty.clone());
    }

    fn update(&mut self, args: &[ArrayRef], groups: &[usize]) -> Result<()> {
        let [firsts, lasts] = [0, args.len() - 1].map(|index| args[index].as_primitive::<Float64Type>().values());
        for ((&first, &last), &group) in firsts.iter().zip(lasts).zip(groups) {
            self.change(group, |summary| summary.add(first, last));
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize]) -> Result<()> {
        let lists = Lists::of(&states[0]);
        let saved = lists.elements.as_primitive::<Float64Type>().values();
        for (row, &group) in groups.iter().enumerate() {
            self.change(group, |summary| summary.merge(&saved[lists.range(row)]));
        }
        Ok(())
    }

    fn state(&mut self, groups: usize) -> Result<Vec<ArrayRef>> {
        let (mut ends, mut saved) = (ListEnds::with_capacity(groups), Vec::new());
        for summary in &self.groups[..groups] {
            summary.save(&mut saved);
            ends.end(saved.len(), true)?;
        }
        Ok(vec![ends.list(Arc::new(Float64Array::from(saved)))])
    }

    fn finish(&mut self, groups: usize) -> Result<ArrayRef> {
        (self.finisher)(&self.groups[..groups]).map(with_one_nan)
    }

    fn forget(&mut self, groups: usize) -> Result<()> {
        forget_first(&mut self.groups, groups);
        self.heap_size = self.groups.iter().map(S::heap_size).sum();
        Ok(())
    }

    fn size(&self) -> usize {
        self.groups.capacity() * size_of::<S>() + self.heap_size
    }
}
