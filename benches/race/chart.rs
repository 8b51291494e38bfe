//! The results as an SVG bar chart. Each input has its own scale, from 0 to its slowest program.

use crate::programs::Side;
use crate::report::rounded;
use crate::timing::{Race, Runner};

const COLUMN_WIDTH: usize = 500;
const ROW: u32 = 20;
const MARGIN: u32 = 16;
const BARS_START: u32 = 170;
const LONGEST_BAR: f64 = 200.0;

pub fn draw(races: &[Race]) -> String {
    let top = MARGIN + 12;
    let mut body = text(MARGIN, top, "", "Time from file to file. Shorter is better.");
    let (mut width, mut height) = (0, 0);
    for races in races.chunks(races.len().div_ceil(2)) {
        let mut y = top;
        let panels = String::from_iter(races.iter().map(|race| panel(race, &mut y)));
        body += &format!("<g transform=\"translate({width})\">\n{panels}</g>\n");
        (width, height) = (width + COLUMN_WIDTH, height.max(y + MARGIN));
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="white"/>
{body}</svg>
"##
    )
}

/// Draws below `y`, and moves that down.
fn panel(race: &Race, y: &mut u32) -> String {
    *y += ROW + 10;
    let (lines, bytes) = (in_millions(race.lines as u64), in_millions(race.input_bytes));
    let title = format!("{}: {lines} lines, {bytes} bytes", race.workload);
    let mut panel = text(MARGIN, *y, r#" font-weight="bold""#, &title);

    let mut runners = Vec::from_iter(&race.runners);
    runners.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
    let slowest = runners.last().map_or(1.0, |runner| runner.seconds());
    for runner in runners {
        *y += ROW;
        panel += &bar(*y, LONGEST_BAR * runner.seconds() / slowest, runner, race.ratio(runner));
    }
    panel
}

fn in_millions(count: u64) -> String {
    if count < 1_000_000 { count.to_string() } else { format!("{:.0} million", count as f64 / 1e6) }
}

fn bar(y: u32, length: f64, runner: &Runner, ratio: f64) -> String {
    let colour = match runner.program.side {
        Side::Ours | Side::Check => "#0969da",
        Side::Rival | Side::Yours => "#bc6c25",
        Side::Floor => "#8c959f",
    };
    let (top, length) = (y - 12, length.max(1.0));
    let figures = format!("{} ms, {}x", rounded(runner.seconds() * 1e3), rounded(ratio));
    text(BARS_START - 8, y, r#" text-anchor="end""#, &runner.program.name)
        + &format!(
            r#"<rect x="{BARS_START}" y="{top}" width="{length:.1}" height="15" fill="{colour}"/>"#
        )
        + &text(BARS_START + length as u32 + 8, y, "", &figures)
}

fn text(x: u32, y: u32, style: &str, words: &str) -> String {
    format!("<text x=\"{x}\" y=\"{y}\"{style}>{words}</text>\n")
}
