//! Running jobs on a cluster.

use super::Kind::{Choice, Flag, Size, Text};
use super::Setting;

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    Setting::new("skep.cluster", Text, "", "The scheduler, as HOST:PORT, that runs large jobs; empty runs all on this machine."),
    Setting::new("skep.cluster.force", Flag, "false", "Whether small jobs go to the cluster too."),
    Setting::new("skep.cluster.min.size", Size, "128m", "A job that reads fewer bytes than this stays on this machine."),
    Setting::new("skep.cluster.certificates", Text, "", "The folder with this member's certificates; empty means cluster/ in skep's home."),
    Setting::new("skep.cluster.task.size", Size, "1g", "The most bytes of files or of shuffled rows that each thread of a task is meant to read."),
    Setting::new("skep.cluster.broadcast.size", Size, "256m", "The largest side of a join, as estimated, that every task may read whole."),
    Setting::new("skep.cluster.compression", Choice(&["none", "lz4", "zstd"]), "lz4", "How the rows between stages are compressed."),
];
