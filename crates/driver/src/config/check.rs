//! What `set` has to say about a key and a value.

use skep_base::settings::{self, Kind, parse_size};
use skep_base::{Error, Result, nearest};
use skep_types::Zone;

/// Refuses a value that a known setting can't take, and returns any advice.
/// Unknown keys are fine: they tune a cluster, or hold a script's own values.
pub(super) fn setting(key: &str, value: &str) -> Result<Option<String>> {
    let Some(setting) = settings::known(key) else { return Ok(advice_on_unknown(key)) };
    let is_one_of = |choices: &[&str]| choices.iter().any(|choice| choice.eq_ignore_ascii_case(value));
    let expected = match setting.kind {
        _ if value.contains("${") => return Ok(None),
        Kind::Flag => return Ok(unreadable(key, value)),
        kind if let Some(expected) = misfit(kind, value) => expected.to_owned(),
        Kind::Choice(choices) if !is_one_of(choices) => format!("one of {}", choices.join(", ")),
        _ if key == "hive.local.time.zone" && !is_one_of(&["local", ""]) && Zone::parse(value).is_none() => {
            "a time zone, such as Europe/Paris".to_owned()
        }
        _ => return Ok(None),
    };
    Err(Error::execution(format_args!("'SET {key}={value}' FAILED because {key} expects {expected}")))
}

/// The advice on a value that is no flag or number where the setting takes one.
pub(super) fn unreadable(key: &str, value: &str) -> Option<String> {
    let expected = misfit(settings::known(key)?.kind, value).filter(|_| !value.contains("${"))?;
    Some(format!("{key} takes {expected}, so '{value}' leaves the default in force"))
}

/// What the value would have to be.
fn misfit(kind: Kind, value: &str) -> Option<&'static str> {
    let is_number = value.parse::<i64>().is_ok();
    match kind {
        Kind::Flag if value.to_ascii_lowercase().parse::<bool>().is_err() => Some("true or false"),
        Kind::Int if !is_number => Some("a whole number"),
        Kind::Size if !is_number && parse_size(value).is_none() => Some("a size, such as 512m"),
        _ => None,
    }
}

fn advice_on_unknown(key: &str) -> Option<String> {
    match nearest(key, settings::all().map(|setting| setting.key)) {
        Some(known) => Some(format!("{key} is not a setting of skep's; did you mean {known}?")),
        None if key.starts_with("skep.") && !key.starts_with("skep.function.") => {
            Some(format!("{key} is not a setting of skep's"))
        }
        None => None,
    }
}
