//! Lets `texelc llc` and `texelc mc` stand in for LLVM's tools: long flags with one dash, and a
//! binary that is linked under their names.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

use crate::Cli;
use crate::failure::Style;

/// Each tool's name, and the command that imitates it.
const TOOLS: [(&str, &str); 2] = [("llc", "llc"), ("llvm-mc", "mc")];

/// Rewrites a command line into the spelling that clap reads.
pub fn adapt(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if let Some(command) = arguments.first().and_then(|program| linked_command(program.as_ref())) {
        arguments.insert(1, command.into());
    }
    let Some(command) = imitating_command(&arguments) else { return arguments };
    let mut words = arguments.into_iter();
    let mut adapted: Vec<OsString> = words.by_ref().take(2).collect();
    while let Some(word) = words.next() {
        if word == "--" {
            adapted.push(word);
            break;
        }
        let Some(flag) = word.to_str().and_then(long_flag) else {
            adapted.push(word);
            continue;
        };
        let mut long = OsString::from(format!("--{flag}"));
        // The value of `-mattr -nsa-encoding` must not be taken for a flag.
        let dashed =
            words.as_slice().first().is_some_and(|next| next.as_encoded_bytes().starts_with(b"-"));
        if dashed && !flag.contains('=') && needs_value(command, flag) {
            long.push("=");
            long.extend(words.next());
        }
        adapted.push(long);
    }
    adapted.extend(words);
    adapted
}

/// How the command on an adapted command line shows its messages.
pub fn message_style(arguments: &[OsString]) -> Style {
    if imitating_command(arguments).is_some() { Style::Llvm } else { Style::Annotated }
}

fn imitating_command(arguments: &[OsString]) -> Option<&'static str> {
    let word = arguments.get(1)?;
    TOOLS.iter().map(|tool| tool.1).find(|command| word == command)
}

/// The command for a program called `llc`, `llc-22`, `llvm-mc.exe` and the like.
fn linked_command(program: &Path) -> Option<&'static str> {
    let name = program.file_stem()?.to_str()?;
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    TOOLS.iter().find(|tool| tool.0 == name).map(|tool| tool.1)
}

/// The word without its dashes, unless it is a file or a one-letter flag such as `-O2` or `-Ifolder`.
fn long_flag(word: &str) -> Option<&str> {
    let flag = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    (!flag.starts_with('I')).then_some(())?;
    flag.as_bytes().get(1).is_some_and(u8::is_ascii_alphabetic).then_some(flag)
}

fn needs_value(command: &str, flag: &str) -> bool {
    let cli = Cli::command();
    let mut flags = cli.find_subcommand(command).into_iter().flat_map(|c| c.get_arguments());
    flags.any(|known| {
        known.get_long() == Some(flag)
            && known.get_action().takes_values()
            && !known.is_require_equals_set()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapted(line: &str) -> String {
        let words = adapt(line.split(' ').map(OsString::from).collect());
        words.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn only_the_imitating_commands_take_single_dashes() {
        assert_eq!(
            adapted("texelc llc -mcpu=tonga -O2 -o - -- -file"),
            "texelc llc --mcpu=tonga -O2 -o - -- -file"
        );
        assert_eq!(adapted("texelc compile -ofile"), "texelc compile -ofile");
    }

    #[test]
    fn the_program_name_picks_the_command() {
        assert_eq!(adapted("/bin/llc-22 -help"), "/bin/llc-22 llc --help");
        assert_eq!(adapted("llvm-mc.exe a.s"), "llvm-mc.exe mc a.s");
    }
}
