//! The results as an SVG bar chart. Each input has its own scale, from 0 to its slowest program.

use crate::programs::Side;
use crate::report::rounded;
use crate::timing::{Race, Runner};

const WIDTH: u32 = 760;
const ROW: u32 = 20;
const MARGIN: u32 = 16;
const BARS_START: u32 = 170;
const LONGEST_BAR: f64 = 440.0;

pub fn draw(races: &[Race]) -> String {
    let mut y = MARGIN + 12;
    let mut body = text(MARGIN, y, "", "Time from file to file. Shorter is better.");
    for race in races {
        y += ROW + 10;
        let (millions, megabytes) =
            (race.workload.records() / 1_000_000, race.input_bytes / 1_000_000);
        let title = format!("{}: {millions} million lines, {megabytes} MB", race.workload);
        body += &text(MARGIN, y, r#" font-weight="bold""#, &title);

        let mut runners = Vec::from_iter(&race.runners);
        runners.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
        let slowest = runners.last().map_or(1.0, |runner| runner.seconds());
        for runner in runners {
            y += ROW;
            body += &bar(y, LONGEST_BAR * runner.seconds() / slowest, runner, race.ratio(runner));
        }
    }
    let height = y + MARGIN;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="white"/>
{body}</svg>
"##
    )
}

fn bar(y: u32, length: f64, runner: &Runner, ratio: f64) -> String {
    let colour = match runner.program.side {
        Side::Ours => "#0969da",
        Side::Rival => "#bc6c25",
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
