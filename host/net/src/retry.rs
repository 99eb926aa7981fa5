//! Whether and when to ask a busy server again.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 500 | 502..=504 | 506..=599)
}

/// The pause after `earlier` retries, or `None` if the server asks for more than anyone would wait.
pub(crate) fn pause(earlier: u32, retry_after: Option<&str>, now: SystemTime) -> Option<Duration> {
    let asked = retry_after.map(str::trim).and_then(|text| {
        text.parse().ok().map(Duration::from_secs).or_else(|| {
            let date = chrono::DateTime::parse_from_rfc2822(text).ok()?;
            Some(SystemTime::from(date).duration_since(now).unwrap_or_default())
        })
    });
    let backoff = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(earlier)).min(LONGEST_PAUSE);
    Some(asked.unwrap_or(backoff)).filter(|pause| *pause <= LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_doubles_unless_the_server_names_one() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(10);
        let seconds = |earlier, header| pause(earlier, header, now).map(|pause| pause.as_secs_f32());
        assert_eq!([0, 1, 2, 99].map(|earlier| seconds(earlier, None)), [0.5, 1.0, 2.0, 60.0].map(Some));
        assert_eq!(seconds(0, Some("7")), Some(7.0));
        assert_eq!(seconds(0, Some("Thu, 01 Jan 1970 00:00:30 GMT")), Some(20.0));
        assert_eq!(seconds(0, Some("Thu, 01 Jan 1970 00:00:01 GMT")), Some(0.0));
        assert_eq!(seconds(1, Some("soon")), Some(1.0));
        assert_eq!(seconds(0, Some("3600")), None);
    }
}
