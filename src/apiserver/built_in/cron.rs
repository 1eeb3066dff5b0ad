//! The syntax of a CronJob's schedule.

use crate::field::text::Quoted;
use crate::field::time::go_duration;

const MACROS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// One of the five fields of a schedule.
struct Unit {
    title: &'static str,
    min: u64,
    max: u64,
    /// The names of the numbers from `min` on.
    names: &'static [&'static str],
}

const UNITS: [Unit; 5] = [
    Unit { title: "minute", min: 0, max: 59, names: &[] },
    Unit { title: "hour", min: 0, max: 23, names: &[] },
    Unit { title: "day of the month", min: 1, max: 31, names: &[] },
    Unit {
        title: "month",
        min: 1,
        max: 12,
        names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    Unit {
        title: "day of the week",
        min: 0,
        max: 6,
        names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    },
];

/// Tells what is wrong with a schedule. A time zone in front of it is passed over.
pub fn check(schedule: &str) -> Result<(), String> {
    let schedule = match schedule.split_once(' ') {
        Some((zone, rest)) if zone.starts_with("TZ=") || zone.starts_with("CRON_TZ=") => rest.trim(),
        _ => schedule,
    };
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return go_duration(interval).map(drop).ok_or_else(|| "@every takes a duration such as 1h30m".into());
    }
    if schedule.starts_with('@') {
        let detail = || format!("must be five fields, @every DURATION, or one of {}", MACROS.join(", "));
        return MACROS.contains(&schedule).then_some(()).ok_or_else(detail);
    }
    let count = schedule.split_whitespace().count();
    if count != UNITS.len() {
        return Err(format!(
            "must have 5 fields (minute, hour, day, month and day of the week), not {count}"
        ));
    }
    for (field, unit) in schedule.split_whitespace().zip(&UNITS) {
        field.split(',').filter(|range| !range.is_empty()).try_for_each(|range| unit.check(range))?;
    }
    Ok(())
}

impl Unit {
    /// Checks `*`, `5` or `1-5`, each with an optional `/step`.
    fn check(&self, text: &str) -> Result<(), String> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        if !matches!(step.parse::<i64>(), Ok(1..)) {
            return Err(format!("the step in {} must be a positive number", Quoted(text)));
        }
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if matches!(first, "*" | "?") || self.number(first)? <= self.number(last)? {
            return Ok(());
        }
        Err(format!("the range {} must not end before it starts", Quoted(range)))
    }

    fn number(&self, text: &str) -> Result<u64, String> {
        let Self { title, min, max, names } = *self;
        let named = (min..).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(text));
        match named.map_or(text.parse(), |(number, _)| Ok(number)) {
            Ok(number) if (min..=max).contains(&number) => Ok(number),
            _ => Err(format!("the {title} must be from {min} to {max}, not {}", Quoted(text))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn schedules_are_read_as_the_controller_does() {
        for good in [
            "* * * * *",
            " 0,30  9-17/2 ? Jan-DEC mon-fri ",
            "5/10 0 31 2 0",
            "@every 1h30.5m",
            "@daily",
            "1,,2 * * * *",
        ] {
            assert_eq!(check(good), Ok(()), "{good}");
        }
        for bad in [
            "60 * * * *",
            "* * 0 * *",
            "* * * * 7",
            "* * * * fri-mon",
            "*/0 * * * *",
            "1-2-3 * * * *",
            "*/2/2 * * * *",
            "* * * * * *",
            "@every 1d",
            "@every ",
            "@Daily",
            "0 3 L * *",
        ] {
            assert!(check(bad).is_err(), "{bad}");
        }
    }
}
