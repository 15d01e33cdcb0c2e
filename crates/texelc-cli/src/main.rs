//! The `texelc` command: arguments, files and messages. The work is done by the `texelc` library.

mod assembler_flags;
mod commands;
mod compiler_flags;
mod failure;
mod input;
mod llvm_flags;
mod output;
mod progress;
mod spirv_flags;
mod target;

use std::process::ExitCode;

use clap::Parser;

/// Compile, assemble, disassemble, verify and run AMD GPU shaders (GFX6 to GFX12), without LLVM.
#[derive(Parser)]
#[command(name = "texelc", bin_name = "texelc", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "\
Examples:
  texelc compile shader.ll --gpu gfx1030                 print the assembly
  texelc compile shader.ll --gpu gfx1030 -o shader.o     write an ELF object
  texelc disasm shader.o                                 list its machine code
  texelc analyze shader.o -o page.html                   see its registers, graph and hazards
  texelc verify shader.ll --gpu gfx1030                  check the code against the IR
  texelc help compile                                    more about one command";

/// glibc hands a large block back to the system unless it has freed a larger one before, and the next
/// step would pay for the page faults again.
fn keep_freed_memory() {
    let _ = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(8 << 20);
}

fn main() -> ExitCode {
    keep_freed_memory();
    let arguments = llvm_flags::adapt(std::env::args_os().collect());
    let style = llvm_flags::message_style(&arguments);
    let command = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command,
        Err(error) => {
            // With its streams closed the command has nobody left to tell.
            let _ = error.print();
            let usage_status = if style == failure::Style::Llvm { 1 } else { 2 };
            return ExitCode::from(if error.use_stderr() { usage_status } else { 0 });
        }
    };
    // A panic is reported as an internal error. Rust's own report adds only the backtrace.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let status = command.status_of_a_bug();
    let outcome = texelc::guard(|| command.run());
    let outcome =
        outcome.unwrap_or_else(|bug| Err(failure::Failure::from(bug).with_status(status)));
    outcome.unwrap_or_else(|failure| {
        failure.print(style);
        failure.exit_code()
    })
}
