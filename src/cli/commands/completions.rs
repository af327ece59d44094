//! `cursor-usage completions`: what can be made from the definition of the command line.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::CLI;

use crate::views::terminal;

const EXAMPLES: &str = "\
Examples:
  source <(cursor-usage completions bash)   Complete commands in this shell
  cursor-usage completions fish | source    The same in fish
  cursor-usage completions man | man -l -   Read the man page";

/// Print a script that completes commands in your shell, or the man page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    #[arg(ignore_case = true, value_name = "SHELL")]
    reader: Reader,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "lower")]
enum Reader {
    Bash,
    Elvish,
    Fish,
    PowerShell,
    Zsh,
    Man,
}

impl Completions {
    pub fn run(self, _: &Environment) -> Result<ExitCode> {
        let text = match self.reader {
            // clap_complete spells the hyphen in our name in two ways, so its cases never match.
            Reader::Bash => script(Shell::Bash)?.replace("cursor__subcmd__usage", "cursor__usage"),
            Reader::Elvish => script(Shell::Elvish)?,
            Reader::Fish => script(Shell::Fish)?,
            Reader::PowerShell => script(Shell::PowerShell)?,
            Reader::Zsh => script(Shell::Zsh)?,
            Reader::Man => man_page()?,
        };
        terminal::print(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn script(shell: Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), CLI, &mut script);
    Ok(String::from_utf8(script)?)
}

/// One page, with a section for each command.
fn man_page() -> Result<String> {
    let mut program = super::Cli::command().disable_help_subcommand(true);
    program.build();
    let man = Man::new(program.clone());
    let mut start = Vec::new();
    man.render_title(&mut start)?;
    man.render_name_section(&mut start)?;
    man.render_synopsis_section(&mut start)?;
    man.render_options_section(&mut start)?;
    Ok(String::from_utf8(start)? + &sections_below(&program)?)
}

fn sections_below(parent: &Command) -> Result<String> {
    let mut sections = String::new();
    for command in parent.get_subcommands().filter(|each| !each.is_hide_set()) {
        let man = Man::new(command.clone());
        let mut parts = Vec::new();
        man.render_description_section(&mut parts)?;
        man.render_synopsis_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        man.render_extra_section(&mut parts)?;
        // The parts' own headings become breaks, and the examples keep their lines.
        let parts = String::from_utf8(parts)?.replace(".SH EXTRA", ".PP\n.nf");
        sections += &format!(".SH \"{}\"\n", command.get_bin_name().unwrap_or_default());
        for line in parts.lines() {
            sections += if line.starts_with(".SH") { ".PP" } else { line };
            sections += "\n";
        }
        sections += ".fi\n";
        sections += &sections_below(command)?;
    }
    Ok(sections)
}
