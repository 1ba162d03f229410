//! Reads times, rates and shares as people type them. The library checks their ranges.

use std::time::Duration;

use poollab_experiments::sizing::Reject;

/// A queue's capacity, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bound(pub(super) Option<usize>);

pub(super) fn time(text: &str) -> Result<Duration, String> {
    // A Greek mu looks like the micro sign, and to humantime a capital M is a month.
    let text = text.trim().to_lowercase().replace(['μ', 'µ'], "u");
    if text.starts_with('-') {
        return Err("a time cannot be negative".into());
    }
    match number(&text) {
        Some(0.0) => Ok(Duration::ZERO),
        Some(_) => Err(format!("it needs a unit, as in {text}ms or {text}s")),
        None => {
            let zero = if text.starts_with('.') { "0" } else { "" };
            humantime::parse_duration(&format!("{zero}{text}")).map_err(|error| match error {
                humantime::DurationError::NumberOverflow => "it is too long or too precise".into(),
                _ => "expected a time, such as 500us, 5ms or 0.5s".into(),
            })
        }
    }
}

/// Tasks a second, from `200`, `200/s`, `200 rps`, `1.5k/s`, `12000/min` or `5 per 100ms`.
pub(super) fn rate(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase().replace(" per ", "/");
    let text = ["rps", "qps", "tps"]
        .iter()
        .fold(text, |text, unit| text.replace(unit, "/s"));
    let (count, period) = text.split_once('/').unwrap_or((&text, "s"));
    let count = match count.trim().strip_suffix('k') {
        Some(thousands) => number(thousands).map(|thousands| 1000.0 * thousands),
        None => number(count),
    };
    let period = time(period).or_else(|_| time(&format!("1{period}")));
    match (count, period) {
        (Some(count), Ok(period)) if !period.is_zero() => Ok(count / period.as_secs_f64()),
        _ => Err("expected a rate, such as 200/s or 12000/min".into()),
    }
}

/// From `0.8` or `80%`.
pub(super) fn share(text: &str) -> Result<f64, String> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => number(percent).map(|percent| percent / 100.0),
        None => number(text),
    };
    share.ok_or_else(|| "expected a share, such as 0.8 or 80%".into())
}

pub(super) fn bound(text: &str) -> Result<Bound, String> {
    match text.trim().parse() {
        Ok(capacity) => Ok(Bound(Some(capacity))),
        Err(_) if text.trim().eq_ignore_ascii_case("unbounded") => Ok(Bound(None)),
        Err(_) => Err("expected a whole number, or `unbounded`".into()),
    }
}

/// From `caller-runs`, `CallerRuns` or Java's `CallerRunsPolicy`.
pub(super) fn policy(text: &str) -> Result<Reject, String> {
    let name = text.to_lowercase().replace(['-', '_', ' '], "");
    match name.trim_end_matches("policy") {
        "abort" => Ok(Reject::Abort),
        "callerruns" => Ok(Reject::CallerRuns),
        "discard" => Ok(Reject::Discard),
        "discardoldest" => Ok(Reject::DiscardOldest),
        "block" => Ok(Reject::Block),
        _ => Err("expected abort, caller-runs, discard, discard-oldest or block".into()),
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|n: &f64| n.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_type_them() {
        for text in [
            "500us", "500µs", "500 μs", "0.5ms", ".5 MS", " 0.0005s", "500000ns",
        ] {
            assert_eq!(time(text), Ok(Duration::from_micros(500)), "{text}");
        }
        assert_eq!(time("0"), Ok(Duration::ZERO));
        assert_eq!(time("5").unwrap_err(), "it needs a unit, as in 5ms or 5s");
        for text in [
            "",
            "ms",
            "-5ms",
            "5 parsecs",
            "1,5ms",
            "nan",
            "99999999999999999999s",
        ] {
            assert!(time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn rates_are_read_as_people_type_them() {
        for text in [
            "200",
            "200/s",
            "200 / sec",
            "200 RPS",
            "0.2k/s",
            "12000/min",
            "20 per 100ms",
        ] {
            assert_eq!(rate(text), Ok(200.0), "{text}");
        }
        for text in [
            "", "/s", "200/", "200/0s", "200/5", "1,000/s", "inf", "200ms",
        ] {
            assert!(rate(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shares_queues_and_policies_have_more_than_one_spelling() {
        assert_eq!(
            [share("0.8"), share("80%"), share("80 %")],
            [Ok(0.8), Ok(0.8), Ok(0.8)]
        );
        assert_eq!(
            (bound("0"), bound("Unbounded")),
            (Ok(Bound(Some(0))), Ok(Bound(None)))
        );
        assert_eq!(policy("CallerRunsPolicy"), Ok(Reject::CallerRuns));
        assert_eq!(policy("discard-oldest"), Ok(Reject::DiscardOldest));
        assert!(share("most").is_err() && bound("-1").is_err() && policy("retry").is_err());
    }
}
