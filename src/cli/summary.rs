//! What is said of a whole run, at its end.

use crate::{OnError, Summary};

pub fn invalid_total(summary: &Summary, on_error: OnError) -> String {
    let fate = match on_error {
        OnError::Keep => "kept",
        OnError::Blank => "left blank",
        _ => "skipped",
    };
    format!("{} of {} records invalid and {fate}", summary.invalid, summary.records)
}

pub fn stats(
    summary: &Summary,
    seconds: f64,
    threads: usize,
    fast_records: u64,
    kernel: &str,
) -> String {
    let Summary { records, bytes, .. } = *summary;
    let millions_a_second = |count: u64| count as f64 / seconds / 1e6;
    // Rounded down, so that 100% means all.
    let share = (fast_records as f64 / records.max(1) as f64 * 1000.0).floor() / 10.0;
    let kernel = if fast_records == 0 { "any".to_owned() } else { format!("the {kernel}") };
    format!(
        "{records} records, {bytes} bytes, {seconds:.3} s, {:.1} M records/s, {:.0} MB/s, {threads} thread{}, {share:.1}% on {kernel} kernel",
        millions_a_second(records),
        millions_a_second(bytes),
        if threads == 1 { "" } else { "s" },
    )
}
