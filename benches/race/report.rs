//! The results as a Markdown table.

use crate::timing::Race;

/// Two or three digits, which is all that the noise allows.
pub fn rounded(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 1.0);
    format!("{value:.decimals$}")
}

pub fn table(races: &[Race]) -> String {
    let mut table = "| input | program | ms | M lines/s | MB/s | peak MiB | time ratio |\n\
                     | --- | --- | ---: | ---: | ---: | ---: | ---: |\n"
        .to_owned();
    for race in races {
        for runner in &race.runners {
            let millions_a_second = |count: f64| rounded(count / runner.seconds() / 1e6);
            let fields = [
                race.workload.to_string(),
                runner.program.name.clone(),
                rounded(runner.seconds() * 1e3),
                millions_a_second(race.lines as f64),
                millions_a_second(race.input_bytes as f64),
                runner.peak_kib.map_or("no GNU time".into(), |kib| rounded(kib as f64 / 1024.0)),
                rounded(race.ratio(runner)) + "x",
            ];
            table += &format!("| {} |\n", fields.join(" | "));
        }
    }
    table
}
