//! Hooks and the query history.

use super::Kind::{Choice, Flag, Int, Size, Text};
use super::Setting;

pub const SETTINGS: &[Setting] = &[
    Setting::new("hive.exec.pre.hooks", Text, "", "The classes to call before a statement runs, with commas."),
    Setting::new("hive.exec.post.hooks", Text, "", "The classes to call when a statement has succeeded."),
    Setting::new("hive.exec.failure.hooks", Text, "", "The classes to call when a statement has failed."),
    Setting::new("hive.stats.collect.scancols", Flag, "false", "Lets `CheckColumnAccessHook` print the columns."),
    Setting::new("hive.stats.collect.tablekeys", Flag, "false", "Tells hooks the keys of joins and groupings."),
    Setting::new("skep.hooks.timeout", Int, "10", "Seconds that a hook waits for a program or a server."),
    Setting::new("skep.hooks.program", Text, "", "The shell command to which `skep.hooks.Program` pipes each event."),
    Setting::new("skep.lineage.log", Text, "", "The file of `LineageLogger`. If empty, it writes to standard error."),
    Setting::new("hive.openlineage.transport.type", Text, "console", "Where events go: `console`, `file` or `http`."),
    Setting::new("hive.openlineage.transport.location", Text, "", "The file to which events are appended."),
    Setting::new("hive.openlineage.transport.url", Text, "", "The server to which events are posted."),
    Setting::new("hive.openlineage.transport.endpoint", Text, "/api/v1/lineage", "The path on that server."),
    Setting::new("hive.openlineage.transport.auth.apiKey", Text, "", "The bearer token for that server."),
    Setting::new("hive.openlineage.namespace", Text, "default", "The namespace of OpenLineage jobs."),
    Setting::new("hive.openlineage.job.name", Text, "", "The job's name, in place of its operation and output."),
    Setting::new("atlas.rest.address", Text, "", "The URLs of Atlas, with commas. The first to answer is used."),
    Setting::new("atlas.metadata.namespace", Text, "", "What follows `@` in Atlas's names; else `atlas.cluster.name`."),
    Setting::new("atlas.cluster.name", Text, "primary", "The older name of `atlas.metadata.namespace`."),
    Setting::new("skep.atlas.user", Text, "", "The user for Atlas's basic authentication."),
    Setting::new("skep.atlas.password", Text, "", "That user's password."),
    Setting::new(
        "skep.history",
        Choice(&["server", "true", "false"]),
        "server",
        "Records statements in `sys.query_history`: a server's, all, or none.",
    ),
    Setting::new("skep.history.size", Size, "16m", "The size beyond which the history drops its older half."),
    Setting::new("hive.session.history.enabled", Flag, "false", "Writes Hive's history file for the session."),
    Setting::new("hive.querylog.location", Text, "", "The folder of that file. If empty, it is `$SKEP_HOME/logs`."),
];
