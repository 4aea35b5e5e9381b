//! Dates as days, and timestamps as nanoseconds, since 1970.
//!
//! Values are in the proleptic Gregorian calendar. Hive 2, and files written by it, use Java's hybrid calendar, which
//! is Julian before 1582-10-15.

use std::time::SystemTime;

pub const NANOS_PER_SECOND: i128 = 1_000_000_000;
pub const SECONDS_PER_DAY: i64 = 86_400;
pub const NANOS_PER_DAY: i128 = NANOS_PER_SECOND * SECONDS_PER_DAY as i128;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAY_NAMES: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// 1582-10-15. The two calendars agree from this day on.
pub const GREGORIAN_START: i32 = -141_427;

/// Days from 0000-03-01 to 1970-01-01. A year counted from March ends with its leap day.
const MARCH_EPOCH: i64 = 719_468;
const DAYS_PER_400_YEARS: i64 = 146_097;
const DAYS_PER_4_YEARS: i64 = 1_461;

/// A year, a month from 1 and a day from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Civil {
    pub year: i32,
    pub month: u32,
    pub day: u32,
}

impl Civil {
    pub const fn new(year: i32, month: u32, day: u32) -> Self {
        Self { year, month, day }
    }

    #[inline]
    pub fn from_days(days: i32) -> Self {
        let days = i64::from(days) + MARCH_EPOCH;
        let (era, day) = (days.div_euclid(DAYS_PER_400_YEARS), days.rem_euclid(DAYS_PER_400_YEARS) as u32);
        let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
        Self::from_march(era * 400 + i64::from(year), day - (365 * year + year / 4 - year / 100))
    }

    /// The date that the hybrid calendar gives to a day.
    pub fn from_hybrid_days(days: i32) -> Self {
        if days >= GREGORIAN_START {
            return Self::from_days(days);
        }
        let days = i64::from(days) + MARCH_EPOCH + 2;
        let year = (4 * days + 3).div_euclid(DAYS_PER_4_YEARS);
        Self::from_march(year, (days - (year * DAYS_PER_4_YEARS).div_euclid(4)) as u32)
    }

    /// A day past the end of its month runs on into the next.
    #[inline]
    pub fn days(self) -> i32 {
        let (year, day) = self.since_march();
        (365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + day - MARCH_EPOCH) as i32
    }

    pub fn hybrid_days(self) -> i32 {
        if self.days() >= GREGORIAN_START {
            return self.days();
        }
        let (year, day) = self.since_march();
        (365 * year + year.div_euclid(4) + day - MARCH_EPOCH - 2) as i32
    }

    #[inline]
    pub fn is_valid(self) -> bool {
        (1..=12).contains(&self.month) && self.day >= 1 && (self.day <= 28 || self.day <= self.month_length())
    }

    pub fn month_length(self) -> u32 {
        match self.month {
            2 => 28 + u32::from(is_leap(self.year)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    pub fn is_month_end(self) -> bool {
        self.day == self.month_length()
    }

    #[must_use]
    pub fn with_day(self, day: u32) -> Self {
        Self { day, ..self }
    }

    /// The same day of another month, or that month's last. `None` outside the years that a date can hold.
    pub fn add_months(self, months: i64) -> Option<Self> {
        let months = (i64::from(self.year) * 12 + i64::from(self.month) - 1).checked_add(months)?;
        let year = i32::try_from(months.div_euclid(12)).ok().filter(|year| year.unsigned_abs() < 5_000_000)?;
        let first = Self::new(year, months.rem_euclid(12) as u32 + 1, 1);
        Some(first.with_day(self.day.min(first.month_length())))
    }

    pub fn quarter(self) -> u32 {
        self.month.div_ceil(3)
    }

    /// From 1.
    pub fn day_of_year(self) -> u32 {
        self.days().wrapping_sub(Self::new(self.year, 1, 1).days()) as u32 + 1
    }

    #[inline]
    fn from_march(year: i64, day: u32) -> Self {
        let months = (5 * day + 2) / 153;
        let month = if months < 10 { months + 3 } else { months - 9 };
        Self::new(year as i32 + i32::from(month <= 2), month, day - (153 * months + 2) / 5 + 1)
    }

    #[inline]
    fn since_march(self) -> (i64, i64) {
        let months = if self.month > 2 { self.month - 3 } else { self.month + 9 };
        let day = i64::from((153 * months + 2) / 5) + i64::from(self.day) - 1;
        (i64::from(self.year) - i64::from(self.month <= 2), day)
    }
}

/// A timestamp taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub days: i32,
    pub second_of_day: u32,
    pub nano: u32,
}

impl Moment {
    #[inline]
    pub fn from_nanos(nanos: i128) -> Self {
        let (seconds, nano) = split_seconds(nanos);
        Self::from_seconds(seconds, nano)
    }

    #[inline]
    pub fn from_seconds(seconds: i64, nano: u32) -> Self {
        let days = seconds.div_euclid(SECONDS_PER_DAY) as i32;
        Self { days, second_of_day: seconds.rem_euclid(SECONDS_PER_DAY) as u32, nano }
    }

    /// In UTC.
    pub fn from_system_time(time: SystemTime) -> Self {
        Self::from_nanos(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as i128)
    }

    #[inline]
    pub fn seconds(self) -> i64 {
        i64::from(self.days) * SECONDS_PER_DAY + i64::from(self.second_of_day)
    }

    #[inline]
    pub fn nanos(self) -> i128 {
        join_seconds(self.seconds(), self.nano)
    }

    #[inline]
    pub fn date(self) -> Civil {
        Civil::from_days(self.days)
    }

    pub fn hour(self) -> u32 {
        self.second_of_day / 3600
    }

    pub fn minute(self) -> u32 {
        self.second_of_day / 60 % 60
    }

    pub fn second(self) -> u32 {
        self.second_of_day % 60
    }
}

fn is_leap(year: i32) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

/// Whole seconds, rounded down, and the nanoseconds after them.
#[inline]
pub fn split_seconds(nanos: i128) -> (i64, u32) {
    // Dividing 128 bits is slow, and the years 1678 to 2261 don't need it.
    match i64::try_from(nanos) {
        Ok(nanos) => (nanos.div_euclid(1_000_000_000), nanos.rem_euclid(1_000_000_000) as u32),
        Err(_) => (nanos.div_euclid(NANOS_PER_SECOND) as i64, nanos.rem_euclid(NANOS_PER_SECOND) as u32),
    }
}

#[inline]
pub fn join_seconds(seconds: i64, nano: u32) -> i128 {
    i128::from(seconds) * NANOS_PER_SECOND + i128::from(nano)
}

/// The timestamp at which a day starts.
#[inline]
pub fn midnight(days: i32) -> i128 {
    i128::from(days) * NANOS_PER_DAY
}

/// The day in which a timestamp lies.
#[inline]
pub fn day_of(nanos: i128) -> i32 {
    Moment::from_nanos(nanos).days
}

/// The timestamp, unless it is so far out that its date has no number.
#[inline]
pub fn checked_timestamp(nanos: i128) -> Option<i128> {
    (midnight(-2_000_000_000)..midnight(2_000_000_000)).contains(&nanos).then_some(nanos)
}

/// From 1 for Monday to 7 for Sunday.
#[inline]
pub fn weekday(days: i32) -> u32 {
    (i64::from(days) + 3).rem_euclid(7) as u32 + 1
}

/// A way to number the weeks of a year.
#[derive(Clone, Copy, Debug)]
pub struct Weeks {
    first_weekday: u32,
    /// A week belongs to the year of its day at this distance from its start.
    deciding_day: i32,
}

impl Weeks {
    pub const ISO: Self = Self { first_weekday: 1, deciding_day: 3 };
    /// Weeks start on Sunday, and the first one holds January 1.
    pub const US: Self = Self { first_weekday: 7, deciding_day: 6 };

    /// The first day of the week that holds `days`.
    pub fn start(self, days: i32) -> i32 {
        days.saturating_sub(((weekday(days) + 7 - self.first_weekday) % 7) as i32)
    }

    /// The year that a day's week belongs to, and the week's number from 1.
    pub fn of(self, days: i32) -> (i32, u32) {
        let deciding = Civil::from_days(self.start(days).saturating_add(self.deciding_day));
        (deciding.year, deciding.day_of_year().div_ceil(7))
    }

    /// The first day of a week.
    pub fn first_day(self, year: i32, week: i32) -> i32 {
        let first = self.start(Civil::new(year, 1, 7 - self.deciding_day as u32).days());
        first.saturating_add(week.saturating_sub(1).saturating_mul(7))
    }
}

/// Renumbers a day of the hybrid calendar so that it keeps its year, month and day.
#[inline]
pub fn hybrid_to_proleptic(days: i32) -> i32 {
    if days >= GREGORIAN_START { days } else { Civil::from_hybrid_days(days).days() }
}

#[inline]
pub fn proleptic_to_hybrid(days: i32) -> i32 {
    if days >= GREGORIAN_START { days } else { Civil::from_days(days).hybrid_days() }
}

#[inline]
pub fn hybrid_to_proleptic_nanos(nanos: i128) -> i128 {
    renumber(nanos, hybrid_to_proleptic)
}

#[inline]
pub fn proleptic_to_hybrid_nanos(nanos: i128) -> i128 {
    renumber(nanos, proleptic_to_hybrid)
}

#[inline]
fn renumber(nanos: i128, day: fn(i32) -> i32) -> i128 {
    if nanos >= midnight(GREGORIAN_START) {
        return nanos;
    }
    let moment = Moment::from_nanos(nanos);
    Moment { days: day(moment.days), ..moment }.nanos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_agree_with_an_independent_calendar() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let days = random.i32(-3_000_000..2_900_000);
            let expected = jiff::civil::date(1970, 1, 1) + jiff::Span::new().days(days);
            let civil = Civil::new(expected.year().into(), expected.month() as u32, expected.day() as u32);
            assert_eq!((Civil::from_days(days), civil.days()), (civil, days));
            assert_eq!(Civil::from_hybrid_days(days).hybrid_days(), days);
            let week = expected.iso_week_date();
            assert_eq!(Weeks::ISO.of(days), (week.year().into(), week.week() as u32));
            assert_eq!(Weeks::ISO.first_day(week.year().into(), week.week().into()), Weeks::ISO.start(days));
        }
    }

    #[test]
    fn the_hybrid_calendar_skips_ten_days() {
        assert_eq!(Civil::from_hybrid_days(GREGORIAN_START), Civil::new(1582, 10, 15));
        assert_eq!(Civil::from_hybrid_days(GREGORIAN_START - 1), Civil::new(1582, 10, 4));
        assert_eq!(proleptic_to_hybrid(Civil::new(1, 1, 1).days()), -719_164);
    }
}
