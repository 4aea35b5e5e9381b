//! The settings of a server, checked once at its start.

use std::time::Duration;

use skep_base::{Error, Result, Settings};
use skep_thrift::Limits;

/// Stands for no limit, and can still be added to an instant.
const NEVER: Duration = Duration::from_secs(100 * 365 * 86_400);

pub(crate) struct Options {
    pub host: String,
    /// `None` turns the binary transport off.
    pub binary_port: Option<u16>,
    pub http_port: u16,
    /// Without slashes around it. `None` turns the HTTP transport off.
    pub http_path: Option<String>,
    pub checks_passwords: bool,
    pub message_limits: Limits,
    pub long_poll: Duration,
    pub idle_session: Duration,
    pub idle_operation: Duration,
    pub stall: Duration,
    pub drain: Duration,
    pub max_sessions: usize,
    pub max_statements: usize,
    pub spool_size: u64,
}

impl Options {
    pub fn new(settings: &Settings) -> Result<Self> {
        let (binary, http) = match choice(settings, "hive.server2.transport.mode", &["binary", "http", "all"])? {
            "all" => (true, true),
            mode => (mode == "binary", mode == "http"),
        };
        let authentication = choice(settings, "hive.server2.authentication", &["PASSWORD", "NONE", "NOSASL"])?;
        let port = |key| settings.text(key).parse().map_err(|_| invalid(key, settings.text(key), "a port number"));
        let time = |key| time_limit(key, settings.text(key), "ms");
        let count = |key| settings.int(key).clamp(1, 1 << 20) as usize;
        timeout(settings.text(QUERY_TIMEOUT))?;
        Ok(Self {
            host: settings.text("hive.server2.thrift.bind.host").to_owned(),
            binary_port: binary.then(|| port("hive.server2.thrift.port")).transpose()?,
            http_port: port("hive.server2.thrift.http.port")?,
            http_path: http.then(|| settings.text("hive.server2.thrift.http.path").trim_matches('/').to_owned()),
            checks_passwords: authentication == "PASSWORD",
            message_limits: Limits { bytes: settings.size("hive.server2.thrift.max.message.size"), values: 10_000 },
            long_poll: time("hive.server2.long.polling.timeout")?.unwrap_or_default(),
            idle_session: time("hive.server2.idle.session.timeout")?.unwrap_or(NEVER),
            idle_operation: time("hive.server2.idle.operation.timeout")?.unwrap_or(NEVER),
            stall: time("skep.server.stall.timeout")?.unwrap_or(NEVER),
            drain: time_limit(DRAIN, settings.text(DRAIN), "s")?.unwrap_or_default(),
            max_sessions: count("skep.server.max.sessions"),
            max_statements: count("skep.server.max.statements"),
            spool_size: settings.size("skep.server.spool.size"),
        })
    }

    /// How long a call that has begun may take to arrive, and its reply to leave.
    pub fn transfer(&self) -> Duration {
        self.stall.max(Duration::from_secs(60))
    }
}

const DRAIN: &str = "hive.server2.graceful.stop.timeout";
pub(crate) const QUERY_TIMEOUT: &str = "hive.query.timeout.seconds";

/// Reads a value of [`QUERY_TIMEOUT`].
pub(crate) fn timeout(value: &str) -> Result<Option<Duration>> {
    time_limit(QUERY_TIMEOUT, value, "s")
}

/// A time as Hive spells it: `90`, `500ms`, `4h`, `30 minutes`. Zero or less is none.
fn time_limit(key: &str, value: &str, usual_unit: &str) -> Result<Option<Duration>> {
    const UNITS: [(&str, &str, i64); 5] = [
        ("ms", "msec", 1),
        ("s", "sec", 1000),
        ("m", "min", 60_000),
        ("h", "hour", 3_600_000),
        ("d", "day", 86_400_000),
    ];
    let text = value.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = if matches!(unit, "" | "l") { usual_unit } else { unit };
    let unit = UNITS.iter().find(|(short, long, _)| unit == *short || unit.starts_with(long));
    let milliseconds = number.trim().parse::<i64>().ok().zip(unit).map(|(number, unit)| number.saturating_mul(unit.2));
    let milliseconds = milliseconds.ok_or_else(|| invalid(key, value, "a time, such as 30s or 2h"))?;
    Ok((milliseconds > 0).then(|| Duration::from_millis(milliseconds as u64).min(NEVER)))
}

fn choice<'a>(settings: &Settings, key: &str, choices: &[&'a str]) -> Result<&'a str> {
    let value = settings.text(key);
    let chosen = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value.trim()));
    chosen.copied().ok_or_else(|| invalid(key, value, &format!("one of {}", choices.join(", "))))
}

fn invalid(key: &str, value: &str, expected: &str) -> Error {
    Error::execution(format_args!("{key} is '{value}', and should be {expected}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_take_hives_units() {
        let read = |text| timeout(text).map(|time| time.map(|time| time.as_millis())).ok();
        let times = ["90", "500ms", "2 Minutes", "1h", "5L", "0s", "-1", "soon", "1.5h"].map(read);
        let some = |milliseconds| Some(Some(milliseconds));
        let limits = [some(90_000), some(500), some(120_000), some(3_600_000), some(5000)];
        assert_eq!((&times[..5], &times[5..]), (&limits[..], &[Some(None), Some(None), None, None][..]));
    }
}
