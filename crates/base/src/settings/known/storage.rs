//! File systems, scans and writes.

use super::Kind::{Choice, Flag, Int, Size, Text};
use super::Setting;

pub const SETTINGS: &[Setting] = &[
    Setting::new("fs.defaultFS", Text, "file:///", "The file system of a path that names none."),
    Setting::new("skep.mounts", Text, "", "Comma-separated `PREFIX=TARGET` pairs: locations that stand for others."),
    Setting::new("skep.sandbox", Text, "", "A folder in which every location is mounted. `skep test` sets it."),
    Setting::new("skep.sandbox.programs", Flag, "false", "Lets TRANSFORM start programs in spite of a sandbox."),
    Setting::new("skep.lock.timeout", Int, "600", "Seconds that a statement waits for another that uses its table."),
    Setting::new("skep.lock.lease", Int, "60", "Seconds after which a dead process loses its locks on S3 and HDFS."),
    Setting::new(
        "skep.commit.sync",
        Choice(&["replace", "always", "never"]),
        "replace",
        "Which commits wait for the disk: those that replace files, all, or none.",
    ),
    Setting::new("skep.trash.days", Int, "7", "Days that removed data is kept. With 0 there is no trash."),
    Setting::new("skep.trash.size", Size, "10g", "The size beyond which the trash drops its oldest items."),
    Setting::new("skep.split.size", Size, "0", "Bytes of a file that a thread reads at a time. With 0, skep chooses."),
    Setting::new("skep.write.file.size", Size, "1g", "The size at which an insert starts another file."),
    Setting::new("skep.write.open.files", Int, "128", "The most files that an insert keeps open at once."),
    Setting::new("hive.exec.parallel", Flag, "false", "Runs the independent tasks of a statement side by side."),
    Setting::new("hive.exec.parallel.thread.number", Int, "8", "The most tasks that run side by side."),
    Setting::new("hive.exec.max.dynamic.partitions", Int, "1000", "The most partitions that one insert may write."),
    Setting::new("hive.error.on.empty.partition", Flag, "false", "Fails a dynamic-partition insert that has no rows."),
    Setting::new("hive.stats.autogather", Flag, "true", "Records the rows and sizes that an insert writes."),
    Setting::new("hive.sample.seednumber", Int, "0", "Chooses which part of a table a block sample reads."),
    Setting::new(
        "hive.strict.checks.bucketing",
        Flag,
        "true",
        "Refuses to load unbucketed files into a bucketed table.",
    ),
    Setting::new("hive.concatenate.external.table", Flag, "false", "Lets CONCATENATE rewrite an external table."),
    Setting::new("hive.fileformat.check", Flag, "true", "Checks that LOAD DATA's files are in the table's format."),
];
