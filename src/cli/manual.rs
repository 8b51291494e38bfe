//! The manual page and shell completions, made from the same definitions as `--help`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::args::{Cli, USAGE};

pub fn write_completions(shell: Shell, out: &mut impl Write) -> io::Result<()> {
    // The generator panics if a write fails, so it gets a writer that can't.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cellflip", &mut script);
    out.write_all(&script)
}

/// One page for all modes: each gets a section with its own options and examples.
pub fn write_man(out: &mut impl Write) -> io::Result<()> {
    let root = Cli::command();
    let page = Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    write_section("SYNOPSIS", USAGE, out)?;
    page.render_options_section(out)?;
    write_section("EXAMPLES", examples(&root).trim_start_matches("Examples:\n"), out)?;

    for mode in root.get_subcommands() {
        // The common options stand under headings.
        let own_help =
            mode.clone().mut_args(|arg| arg.clone().hide(arg.get_help_heading().is_some()));
        let help = own_help
            .bin_name(format!("cellflip {}", mode.get_name()))
            .disable_help_flag(true)
            // The examples are laid out in columns, so they are not wrapped with the rest.
            .after_help(None)
            .term_width(72)
            .render_help();
        let text = format!("{help}\n{}", examples(mode));
        write_section(&format!("MODE {}", mode.get_name()), text.trim_end(), out)?;
    }
    Ok(())
}

fn examples(command: &clap::Command) -> String {
    command.get_after_help().map(ToString::to_string).unwrap_or_default()
}

fn write_section(title: &str, text: &str, out: &mut impl Write) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", [title]).control("nf", []);
    for line in text.lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(out)
}
