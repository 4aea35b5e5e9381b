//! The streaming histogram of Ben-Haim and Tom-Tov, and the percentiles estimated from it.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array};
use skep_base::Result;
use skep_types::{Field, HiveType, layout};

use super::percentile::Fractions;
use super::summary::{Summaries, Summary};
use super::{Aggregate, AggregateCall};
use crate::framework::{ListEnds, Registry, Typed};
use crate::math::JavaRandom;

/// A histogram of more bins than this takes values in lots, since one by one each would cost a pass over the bins.
const FEW_BINS: usize = 500;
/// Hive's, so that the same values in the same order give its bins.
const SEED: i64 = 31_183;

pub(super) fn register(r: &mut Registry) {
    r.function("histogram_numeric", "_FUNC_(x, bins) - a histogram of x: the centre and the height of each bin")
        .class("GenericUDAFHistogramNumeric")
        .example("_FUNC_(x, 2) FROM (SELECT explode(array(1, 2, 10)) x) t", r#"[{"x":1.5,"y":2.0},{"x":10.0,"y":1.0}]"#)
        .aggregate(histogram_numeric);
    r.function(
        "percentile_approx",
        "_FUNC_(x, p [, bins]) - the percentile, estimated from a histogram of 10,000 bins or as many as given",
    )
    .class("GenericUDAFPercentileApprox")
    .example("_FUNC_(x, 0.625) FROM (SELECT explode(array(1, 2, 4, 8)) x) t", "3.0")
    .aggregate(percentile_approx);
}

fn histogram_numeric(call: &mut AggregateCall) -> Result<Aggregate> {
    call.arity(2..=2)?;
    let empty = empty_histogram(call, 1)?;
    call.drop_constants();
    let fields = [Field::new("x", HiveType::Double), Field::new("y", HiveType::Double)];
    let result = HiveType::array(HiveType::structure(fields.clone()));
    let summaries = Summaries::new(empty, move |groups| {
        let (mut ends, mut bins) = (ListEnds::with_capacity(groups.len()), Vec::new());
        for histogram in groups {
            bins.extend(histogram.settled());
            ends.end(bins.len(), !histogram.bins.is_empty())?;
        }
        let column =
            |part: fn(&Bin) -> f64| Arc::new(Float64Array::from_iter_values(bins.iter().map(part))) as ArrayRef;
        let columns = vec![column(|bin| bin.centre), column(|bin| bin.height)];
        Ok(ends.list(layout::structure(&fields, columns, None, bins.len())))
    });
    Ok(Aggregate::new(result, summaries))
}

fn percentile_approx(call: &mut AggregateCall) -> Result<Aggregate> {
    call.arity(2..=3)?;
    call.default(2, Typed::int(10_000));
    let empty = empty_histogram(call, 2)?;
    let fractions = Fractions::read(call, 1)?;
    call.drop_constants();
    let result = fractions.result_type();
    let summaries = Summaries::new(empty, move |groups| {
        let settled: Vec<_> = groups.iter().map(Histogram::settled).collect();
        fractions.column(groups.len(), |group, fraction| quantile(&settled[group], fraction))
    });
    Ok(Aggregate::new(result, summaries))
}

fn empty_histogram(call: &mut AggregateCall, bins_index: usize) -> Result<Histogram> {
    call.require(0, "a number", |ty| ty.is_numeric() || *ty == HiveType::Timestamp)?;
    call.cast(0, &HiveType::Double)?;
    match usize::try_from(call.constant_int(bins_index)?) {
        Ok(limit @ 2..) => Ok(Histogram { limit, bins: Vec::new(), random: JavaRandom::new(SEED) }),
        _ => Err(call.wrong("the number of bins must be at least 2")),
    }
}

fn quantile(bins: &[Bin], fraction: f64) -> Option<f64> {
    let total: f64 = bins.iter().map(|bin| bin.height).sum();
    let mut before = 0.0;
    for (index, bin) in bins.iter().enumerate() {
        if (before + bin.height) / total >= fraction {
            let start = bins[index.saturating_sub(1)].centre;
            return Some(start + (fraction * total - before) * (bin.centre - start) / bin.height);
        }
        before += bin.height;
    }
    None
}

#[derive(Clone, Copy)]
struct Bin {
    centre: f64,
    height: f64,
}

impl Bin {
    fn absorb(&mut self, other: Self) {
        let height = self.height + other.height;
        if self.centre != other.centre {
            self.centre = self.centre * (self.height / height) + other.centre / height * other.height;
        }
        self.height = height;
    }
}

#[derive(Clone)]
struct Histogram {
    limit: usize,
    /// Those added since the last `settle` are in no order.
    bins: Vec<Bin>,
    /// Chooses among neighbours that are equally near.
    random: JavaRandom,
}

impl Histogram {
    fn settled(&self) -> Vec<Bin> {
        let mut copy = self.clone();
        copy.settle();
        copy.bins
    }

    fn settle_if_full(&mut self) {
        if self.bins.len() > self.limit.saturating_mul(if self.limit > FEW_BINS { 2 } else { 1 }) {
            self.settle();
        }
    }

    /// Sorts the bins, and joins the nearest neighbours until they are within the limit.
    fn settle(&mut self) {
        self.bins.sort_by(|a, b| a.centre.total_cmp(&b.centre));
        self.join_neighbours(0.0, usize::MAX);
        while self.bins.len() > self.limit {
            if self.limit > FEW_BINS { self.join_many() } else { self.join_one() }
        }
    }

    fn gaps(bins: &[Bin]) -> impl Iterator<Item = f64> {
        bins.windows(2).map(|pair| gap(pair[0], pair[1]))
    }

    fn join_many(&mut self) {
        let joins = self.bins.len() - self.limit;
        let mut gaps: Vec<_> = Self::gaps(&self.bins).collect();
        let (_, &mut widest, _) = gaps.select_nth_unstable_by(joins - 1, f64::total_cmp);
        self.join_neighbours(widest, joins);
    }

    fn join_one(&mut self) {
        let (mut chosen, mut narrowest, mut ties) = (0, f64::INFINITY, 0.0);
        for (position, gap) in Self::gaps(&self.bins).enumerate() {
            if gap < narrowest {
                (chosen, narrowest, ties) = (position, gap, 1.0);
            } else if gap == narrowest {
                ties += 1.0;
                chosen = if self.random.double() <= 1.0 / ties { position } else { chosen };
            }
        }
        let next = self.bins.remove(chosen + 1);
        self.bins[chosen].absorb(next);
    }

    fn join_neighbours(&mut self, widest: f64, mut joins: usize) {
        self.bins.dedup_by(|next, kept| {
            let join = joins > 0 && gap(*kept, *next) <= widest;
            if join {
                kept.absorb(*next);
                joins -= 1;
            }
            join
        });
    }
}

fn gap(low: Bin, high: Bin) -> f64 {
    if low.centre == high.centre { 0.0 } else { (high.centre - low.centre).min(f64::INFINITY) }
}

impl Summary for Histogram {
    fn add(&mut self, centre: f64, _: f64) {
        self.bins.push(Bin { centre, height: 1.0 });
        self.settle_if_full();
    }

    fn save(&self, out: &mut Vec<f64>) {
        out.extend(self.settled().iter().flat_map(|bin| [bin.centre, bin.height]));
    }

    fn merge(&mut self, saved: &[f64]) {
        self.bins.extend(saved.as_chunks().0.iter().map(|&[centre, height]| Bin { centre, height }));
        self.settle_if_full();
    }

    fn heap_size(&self) -> usize {
        self.bins.capacity() * size_of::<Bin>()
    }
}
