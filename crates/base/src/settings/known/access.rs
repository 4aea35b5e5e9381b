//! Who may do what.

use super::Kind::{Flag, Text};
use super::Setting;

pub const SETTINGS: &[Setting] = &[
    Setting::new(
        "hive.security.authorization.enabled",
        Flag,
        "false",
        "Enforces grants and policies on the command line. A server does unless this is set to false.",
    ),
    Setting::new(
        "hive.security.authorization.sqlstd.confwhitelist.append",
        Text,
        "",
        "A regular expression for more keys that every user may set.",
    ),
    Setting::new("hive.users.in.admin.role", Text, "", "Users who may SET ROLE ADMIN without a grant, with commas."),
];
