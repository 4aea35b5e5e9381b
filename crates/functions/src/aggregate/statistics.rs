//! Variance, covariance and linear regression.

use std::sync::Arc;

use arrow::array::Int64Array;
use skep_base::Result;
use skep_types::HiveType;

use super::summary::{Summaries, Summary};
use super::{Aggregate, AggregateCall, sum};
use crate::framework::{Registry, Typed};

const OF_VALUES: &str = "_FUNC_(x) FROM (SELECT explode(array(1, 3, 5)) x) t";
const OF_PAIRS: &str = "_FUNC_(y, x) FROM (SELECT stack(3, 1, 0, 3, 2, 8, 4) AS (y, x)) t";

pub(super) fn register(r: &mut Registry) {
    r.function("variance", "_FUNC_(x) - the variance of the population")
        .alias("var_pop")
        .class("GenericUDAFVariance")
        .example(OF_VALUES, "2.6666666666666665")
        .aggregate(|call| spread(call, 0.0, |variance| variance));
    r.function("var_samp", "_FUNC_(x) - the variance of the sample")
        .class("GenericUDAFVarianceSample")
        .example(OF_VALUES, "4.0")
        .aggregate(|call| spread(call, 1.0, |variance| variance));
    r.function("stddev_pop", "_FUNC_(x) - the standard deviation of the population")
        .alias("std")
        .alias("stddev")
        .class("GenericUDAFStd")
        .example(OF_VALUES, "1.632993161855452")
        .aggregate(|call| spread(call, 0.0, f64::sqrt));
    r.function("stddev_samp", "_FUNC_(x) - the standard deviation of the sample")
        .class("GenericUDAFStdSample")
        .example(OF_VALUES, "2.0")
        .aggregate(|call| spread(call, 1.0, f64::sqrt));

    r.function("covar_pop", "_FUNC_(y, x) - the covariance of the population")
        .class("GenericUDAFCovariance")
        .example(OF_PAIRS, "4.666666666666667")
        .aggregate(|call| pairs(call, |p| Some(p.xy / p.count)));
    r.function("covar_samp", "_FUNC_(y, x) - the covariance of the sample")
        .class("GenericUDAFCovarianceSample")
        .example(OF_PAIRS, "7.0")
        .aggregate(|call| pairs(call, |p| (p.count > 1.0).then(|| p.xy / (p.count - 1.0))));
    r.function("corr", "_FUNC_(y, x) - Pearson's coefficient of correlation")
        .class("GenericUDAFCorrelation")
        .example("round(_FUNC_(y, x), 4) FROM (SELECT stack(3, 1, 0, 3, 2, 8, 4) AS (y, x)) t", "0.9707")
        .aggregate(|call| pairs(call, |p| (p.xx != 0.0 && p.yy != 0.0).then(|| p.xy / p.yy.sqrt() / p.xx.sqrt())));
    r.function("regr_slope", "_FUNC_(y, x) - the slope of the least-squares line")
        .example(OF_PAIRS, "1.75")
        .aggregate(|call| pairs(call, Pairs::slope));
    r.function("regr_intercept", "_FUNC_(y, x) - where the least-squares line meets the y axis")
        .example(OF_PAIRS, "0.5")
        .aggregate(|call| pairs(call, |p| Some(p.mean_y - p.slope()? * p.mean_x)));
    r.function("regr_r2", "_FUNC_(y, x) - the coefficient of determination")
        .example(OF_PAIRS, "0.9423076923076923")
        .aggregate(|call| {
            pairs(call, |p| (p.xx != 0.0).then(|| if p.yy == 0.0 { 1.0 } else { p.xy * p.xy / p.yy / p.xx }))
        });
    r.function("regr_sxx", "_FUNC_(y, x) - the sum of the squared deviations of x")
        .example(OF_PAIRS, "8.0")
        .aggregate(|call| pairs(call, |p| Some(p.xx)));
    r.function("regr_syy", "_FUNC_(y, x) - the sum of the squared deviations of y")
        .example(OF_PAIRS, "26.0")
        .aggregate(|call| pairs(call, |p| Some(p.yy)));
    r.function("regr_sxy", "_FUNC_(y, x) - the sum of the products of the deviations")
        .example(OF_PAIRS, "14.0")
        .aggregate(|call| pairs(call, |p| Some(p.xy)));
    r.function("regr_avgx", "_FUNC_(y, x) - the mean of x where y isn't NULL")
        .example(OF_PAIRS, "2.0")
        .aggregate(|call| paired_average(call, 1));
    r.function("regr_avgy", "_FUNC_(y, x) - the mean of y where x isn't NULL")
        .example(OF_PAIRS, "4.0")
        .aggregate(|call| paired_average(call, 0));
    r.function("regr_count", "_FUNC_(y, x) - the number of pairs without a NULL").example(OF_PAIRS, "3").aggregate(
        |call| {
            two_numbers(call)?;
            let counts = Summaries::new(Pairs::default(), |groups| {
                Ok(Arc::new(Int64Array::from_iter_values(groups.iter().map(|pairs| pairs.count as i64))))
            });
            Ok(Aggregate::new(HiveType::BigInt, counts))
        },
    );
}

/// `lost` is the degrees of freedom that estimating the mean costs.
fn spread(call: &mut AggregateCall, lost: f64, result: fn(f64) -> f64) -> Result<Aggregate> {
    call.arity(1..=1)?;
    call.number(0)?;
    // Hive 2 gives 0 for a sample of one.
    let fewest = if call.settings().hive_version() == 2 { 1.0 } else { 1.0 + lost };
    let finish = move |s: &Spread| (s.count >= fewest).then(|| result(s.squares / (s.count - lost).max(1.0)));
    Ok(Aggregate::new(HiveType::Double, Summaries::doubles(Spread::default(), finish)))
}

fn two_numbers(call: &mut AggregateCall) -> Result<()> {
    call.arity(2..=2)?;
    call.number(0)?;
    call.number(1)
}

fn pairs(call: &mut AggregateCall, result: fn(&Pairs) -> Option<f64>) -> Result<Aggregate> {
    two_numbers(call)?;
    let finish = move |pairs: &Pairs| result(pairs).filter(|_| pairs.count > 0.0);
    Ok(Aggregate::new(HiveType::Double, Summaries::doubles(Pairs::default(), finish)))
}

/// `avg` of one argument, so that a decimal gives a decimal.
fn paired_average(call: &mut AggregateCall, index: usize) -> Result<Aggregate> {
    call.arity(2..=2)?;
    let paired = crate::call("isnotnull", vec![call.args.remove(1 - index)], call.context)?;
    call.combine("if", |mut call| crate::call("if", vec![paired, call.args.remove(0), Typed::null()], call.context))?;
    sum::average(call)
}

/// The method of Youngs and Cramer, which doesn't subtract large numbers from each other.
#[derive(Clone, Default)]
struct Spread {
    count: f64,
    sum: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

impl Summary for Spread {
    #[inline]
    fn add(&mut self, value: f64, _: f64) {
        self.count += 1.0;
        self.sum += value;
        if self.count > 1.0 {
            self.squares += (self.count * value - self.sum).powi(2) / (self.count * (self.count - 1.0));
        }
    }

    fn save(&self, out: &mut Vec<f64>) {
        out.extend([self.count, self.sum, self.squares]);
    }

    fn merge(&mut self, saved: &[f64]) {
        let &[count, sum, squares] = saved else { return };
        self.squares += squares;
        if count > 0.0 && self.count > 0.0 {
            let gap = count / self.count * self.sum - sum;
            self.squares += self.count / count / (self.count + count) * gap * gap;
        }
        self.count += count;
        self.sum += sum;
    }
}

/// Means, and sums of products of deviations from them, by Welford's method.
#[derive(Clone, Default)]
struct Pairs {
    count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Pairs {
    fn slope(&self) -> Option<f64> {
        (self.xx != 0.0).then(|| self.xy / self.xx)
    }
}

impl Summary for Pairs {
    #[inline]
    fn add(&mut self, y: f64, x: f64) {
        let (dx, dy) = (x - self.mean_x, y - self.mean_y);
        self.count += 1.0;
        self.mean_x += dx / self.count;
        self.mean_y += dy / self.count;
        self.xx += dx * (x - self.mean_x);
        self.yy += dy * (y - self.mean_y);
        self.xy += dx * (y - self.mean_y);
    }

    fn save(&self, out: &mut Vec<f64>) {
        if self.count > 0.0 {
            out.extend([self.count, self.mean_x, self.mean_y, self.xx, self.yy, self.xy]);
        }
    }

    fn merge(&mut self, saved: &[f64]) {
        let &[count, mean_x, mean_y, xx, yy, xy] = saved else { return };
        let (dx, dy) = (mean_x - self.mean_x, mean_y - self.mean_y);
        let share = count / (self.count + count);
        let weight = self.count * share;
        self.count += count;
        self.mean_x += dx * share;
        self.mean_y += dy * share;
        self.xx += xx + weight * dx * dx;
        self.yy += yy + weight * dy * dy;
        self.xy += xy + weight * dx * dy;
    }
}
