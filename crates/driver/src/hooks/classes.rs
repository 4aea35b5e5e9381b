//! The hooks, by the names of their Java classes.

use skep_base::{Error, Result, Settings};

use super::{Event, Surroundings, atlas, graph, openlineage, printer, program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hook {
    Printer,
    ColumnAccess,
    TableKeys,
    LineageLogger,
    Atlas,
    OpenLineage,
    Program,
}

/// Those without a hook only feed a cluster's own logs, and vendors set them for everyone.
const CLASSES: [(&str, Option<Hook>); 14] = [
    ("org.apache.hadoop.hive.ql.hooks.PreExecutePrinter", Some(Hook::Printer)),
    ("org.apache.hadoop.hive.ql.hooks.PostExecutePrinter", Some(Hook::Printer)),
    ("org.apache.hadoop.hive.ql.hooks.CheckColumnAccessHook", Some(Hook::ColumnAccess)),
    ("org.apache.hadoop.hive.ql.hooks.CheckTableAccessHook", Some(Hook::TableKeys)),
    ("org.apache.hadoop.hive.ql.hooks.LineageLogger", Some(Hook::LineageLogger)),
    ("org.apache.atlas.hive.hook.HiveHook", Some(Hook::Atlas)),
    ("io.openlineage.hive.hooks.HiveOpenLineageHook", Some(Hook::OpenLineage)),
    ("skep.hooks.Program", Some(Hook::Program)),
    ("org.apache.hadoop.hive.ql.hooks.ATSHook", None),
    ("org.apache.hadoop.hive.ql.hooks.HiveProtoLoggingHook", None),
    ("org.apache.hadoop.hive.ql.hooks.PostExecTezSummaryPrinter", None),
    ("org.apache.hadoop.hive.ql.hooks.PostExecWMEventsSummaryPrinter", None),
    ("com.cloudera.navigator.audit.hive.HiveExecHookContext", None),
    ("com.cloudera.navigator.audit.hive.FailedHiveExecHookContext", None),
];

/// The hooks of the setting `key`.
pub(super) fn listed(key: &str, settings: &Settings) -> Result<Vec<Hook>> {
    let mut hooks = Vec::new();
    for class in settings.text(key).split(',').map(str::trim).filter(|class| !class.is_empty()) {
        let Some((_, hook)) = CLASSES.iter().find(|(known, _)| *known == class) else {
            return Err(Error::execution(format_args!("{key} names the Java class {class}, which skep can't run"))
                .suggest(class, CLASSES.map(|(known, _)| known))
                .note("skep.hooks.Program pipes each event to a program of yours"));
        };
        hooks.extend(hook);
    }
    Ok(hooks)
}

impl Hook {
    pub fn wants_lineage(self) -> bool {
        self != Self::ColumnAccess
    }

    pub fn wants_partitions(self) -> bool {
        matches!(self, Self::Printer | Self::Program)
    }

    pub fn call(self, event: &Event, around: &Surroundings) -> Result<()> {
        let print = |lines: Vec<String>| {
            lines.iter().for_each(|line| (around.messages)(line));
            Ok(())
        };
        match self {
            Self::Printer => print(printer::entities(event)),
            Self::ColumnAccess => print(printer::accessed_columns(event, &around.settings)),
            Self::TableKeys => print(printer::table_keys(event, &around.settings)),
            Self::LineageLogger => graph::log(event, around).map_err(|error| error.context("Lineage was not logged")),
            Self::Atlas => atlas::notify(event, around).map_err(|error| error.context("Atlas was not told")),
            Self::OpenLineage => {
                openlineage::emit(event, around).map_err(|error| error.context("The OpenLineage event was not sent"))
            }
            Self::Program => program::run(event, &around.settings),
        }
    }
}
