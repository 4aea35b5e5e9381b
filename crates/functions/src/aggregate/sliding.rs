//! An aggregate over a frame whose start moves.
//!
//! Where the reducer can't take rows back, the frame is added up again. A long frame is spared most of that: it is cut
//! into blocks, and the state from each block's start to the cut is kept, beside that of the rows that came since.

use std::collections::VecDeque;

use arrow::array::ArrayRef;
use datafusion_common::{Result, ScalarValue, internal_err};
use datafusion_expr::Accumulator;

use super::adapter::Whole;
use crate::framework::{concat, to_datafusion};

/// A frame of up to this many rows is added up afresh for each row, so that rounding errors don't pile up.
const SMALL_FRAME: usize = 256;
const BLOCK_ROWS: usize = 64;
/// A state of more bytes grows with its rows, and is not worth keeping for each block.
const SMALL_STATE: usize = 512;

#[derive(Debug)]
pub(super) struct Sliding {
    whole: Whole,
    /// Whether `whole` is not that of the frame.
    stale: bool,
    frame: VecDeque<Vec<ArrayRef>>,
    rows: usize,
    cut: Option<Cut>,
}

/// Lies after the first run of the frame.
#[derive(Debug)]
struct Cut {
    /// The states of the last block before it, of the last two blocks, and so on.
    before: Vec<Vec<ArrayRef>>,
    after: Whole,
}

impl Sliding {
    pub fn new(whole: Whole) -> Self {
        Self { whole, stale: false, frame: VecDeque::new(), rows: 0, cut: None }
    }

    fn start_over(&mut self) -> Result<()> {
        (self.whole, self.stale) = (self.whole.emptied(), false);
        let Some(first) = self.frame.front() else { return Ok(()) };
        if let Some(cut) = self.cut.as_mut().filter(|_| self.rows > SMALL_FRAME) {
            let (blocks, rest) = (first[0].len() / BLOCK_ROWS, first[0].len() % BLOCK_ROWS);
            self.whole.update_batch(&slice(first, 0, rest))?;
            cut.before[..blocks].last().map_or(Ok(()), |state| self.whole.merge_batch(state))?;
            return self.whole.merge_batch(&cut.after.saved()?);
        }
        let column = |index: usize| concat(&self.frame.iter().map(|run| run[index].clone()).collect::<Vec<_>>());
        let args: Vec<_> = (0..first.len()).map(column).collect::<skep_base::Result<_>>().map_err(to_datafusion)?;
        self.whole.update_batch(&args)?;
        let is_worth_cutting = self.rows > SMALL_FRAME && self.whole.state_size() <= SMALL_STATE;
        self.cut = is_worth_cutting.then(|| Cut::new(&args, self.whole.emptied())).transpose()?;
        self.frame = VecDeque::from([args]);
        Ok(())
    }
}

impl Cut {
    fn new(args: &[ArrayRef], empty: Whole) -> Result<Self> {
        let (mut before, rows) = (Vec::<Vec<ArrayRef>>::new(), args[0].len());
        for blocks in 1..=rows / BLOCK_ROWS {
            let mut longer = empty.emptied();
            longer.update_batch(&slice(args, rows - blocks * BLOCK_ROWS, BLOCK_ROWS))?;
            before.last().map_or(Ok(()), |state| longer.merge_batch(state))?;
            before.push(longer.saved()?);
        }
        Ok(Self { before, after: empty })
    }
}

fn slice(run: &[ArrayRef], start: usize, length: usize) -> Vec<ArrayRef> {
    run.iter().map(|column| column.slice(start, length)).collect()
}

impl Accumulator for Sliding {
    fn update_batch(&mut self, args: &[ArrayRef]) -> Result<()> {
        self.rows += args[0].len();
        self.frame.push_back(args.to_vec());
        self.cut.as_mut().map_or(Ok(()), |cut| cut.after.update_batch(args))?;
        if self.stale { Ok(()) } else { self.whole.update_batch(args) }
    }

    fn retract_batch(&mut self, args: &[ArrayRef]) -> Result<()> {
        let mut leaving = args[0].len();
        self.rows -= leaving;
        while leaving > 0
            && let Some(run) = self.frame.pop_front()
        {
            let length = run[0].len();
            if length > leaving {
                self.frame.push_front(slice(&run, leaving, length - leaving));
            } else {
                self.cut = None;
            }
            leaving = leaving.saturating_sub(length);
        }
        self.stale = self.stale || self.rows <= SMALL_FRAME || !self.whole.retract(args)?;
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        if self.stale {
            self.start_over()?;
        }
        self.whole.evaluate()
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        internal_err!("a window frame has no partial result")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        internal_err!("a window frame has no partial result")
    }

    fn size(&self) -> usize {
        self.whole.size()
    }
}
