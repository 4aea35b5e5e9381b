//! How a function was bound. A kernel is a closure and can't travel, but another process can bind the same call again.

use std::sync::Arc;
use std::time::SystemTime;

use datafusion_common::ScalarValue;
use serde::{Deserialize, Serialize};
use skep_base::Settings;
use skep_types::HiveType;

use super::{Context, Typed};

/// The way into this crate that a call took.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    Scalar(String),
    Table(String),
    Window {
        name: String,
        ignore_nulls: bool,
    },
    /// The keys of WITHIN GROUP follow the arguments, and `order` has their directions.
    Aggregate {
        name: String,
        distinct: bool,
        star: bool,
        order: Vec<(bool, bool)>,
    },
    Cast {
        to: HiveType,
        explicit: bool,
    },
    CastFormat(HiveType),
    Between,
    Saturate {
        scale: u8,
    },
    Key {
        sort_maps: bool,
    },
    Field(String),
}

#[derive(Debug)]
pub(crate) struct Recipe {
    pub entry: Entry,
    /// Each with whether it is a constant. Nothing else about an argument may shape a kernel.
    pub arguments: Vec<(HiveType, bool)>,
    /// One for each constant argument.
    pub constants: Vec<ScalarValue>,
    pub settings: Settings,
    pub now: SystemTime,
}

impl Recipe {
    /// Without a `context`, the binding must read none.
    pub fn new<'a>(entry: Entry, args: impl IntoIterator<Item = &'a Typed>, context: Option<&Context>) -> Arc<Self> {
        let (mut arguments, mut constants) = (Vec::new(), Vec::new());
        for arg in args {
            arguments.push((arg.ty.clone(), arg.constant().is_some()));
            constants.extend(arg.constant().cloned());
        }
        let (settings, now) =
            context.map_or((Settings::new(), SystemTime::UNIX_EPOCH), |it| (it.settings.clone(), it.now));
        Arc::new(Self { entry, arguments, constants, settings, now })
    }
}
