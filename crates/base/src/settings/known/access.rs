//! Who may do what.

use super::Kind::{Flag, Text};
use super::Setting;

pub const SETTINGS: &[Setting] = &[
    Setting::new(
        "hive.security.authorization.enabled",
        Flag,
        "false",
        "A server enforces grants and policies unless this is set to false; the command line, if `user.name` is set too.",
    ),
    Setting::new(
        "hive.security.authorization.sqlstd.confwhitelist.append",
        Text,
        "",
        "A regular expression for more keys that every user may set.",
    ),
    Setting::new("hive.users.in.admin.role", Text, "", "Users who may SET ROLE ADMIN without a grant, with commas."),
];
