//! Figures, live registers, control flow, missing waits and hazards of any compiler's machine code.
//!
//! ```
//! use texelc::analysis::{Format, Options, analyze, render};
//!
//! let code = "ds_read_b32 v1, v0
//!             v_mov_b32 v2, v1
//!             s_endpgm";
//! let options = Options::new(texelc::Gpu::from_name("gfx900")?);
//! let analysis = analyze("early.s", code.as_bytes(), &options).expect("it assembles");
//! let finding = &analysis.functions[0].findings[0];
//! assert_eq!((finding.rule, finding.cause, finding.instruction), ("missing-wait", Some(0), 1));
//! assert!(render(&[analysis], Format::Html).starts_with("<!doctype html>"));
//! # Ok::<(), texelc::TargetError>(())
//! ```

mod dot;
mod figures;
mod html;
mod input;
mod json;
mod plots;
mod survey;
mod text;

use std::fmt;
use std::ops::Range;

use crate::{AssembleOptions, CodeFormat, Diagnostic, Gpu, Statistics, Target};

/// The most code that one input may have, in bytes.
pub const MAX_ANALYZED_BYTES: usize = 4 << 20;

/// How to read the input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The GPU and its features, and how to compile a source. An object names its GPU itself, and
    /// the wave size comes from the object or the code unless the features give it.
    pub compile: crate::Options,
    /// For assembly.
    pub assemble: AssembleOptions,
    /// Says that the input is machine code in this form; `None` tells its kind from its content.
    pub format: Option<CodeFormat>,
    /// Analyzes only the function with this name.
    pub function: Option<String>,
}

impl Options {
    /// The defaults for `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        Self { compile: crate::Options::new(gpu), ..Self::default() }
    }
}

/// One input, for one GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// What reports call the input.
    pub file: String,
    /// In the order of the code.
    pub functions: Vec<Function>,
    /// Those of compiling it, and what the check had to leave out.
    pub warnings: Vec<Diagnostic>,
}

/// One function. Its parts name each other by their positions in these lists.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its symbol, or `code` where there is none.
    pub name: String,
    /// The GPU and the wave size that it was read for.
    pub target: Target,
    /// Where the object does not count the registers, the counts are those of the code.
    pub statistics: Statistics,
    /// The vector registers that the object has the driver set aside, if it says.
    pub declared_vgprs: Option<u32>,
    /// What keeps the occupancy below the GPU's most; `None` if nothing does.
    pub limit: Option<Limit>,
    /// In the order of the code.
    pub instructions: Vec<Instruction>,
    /// In the order of the code. The first is the entry.
    pub blocks: Vec<Block>,
    /// In the order of their headers.
    pub loops: Vec<Loop>,
    /// The rules that some path breaks, in the order of the code.
    pub findings: Vec<Finding>,
    /// Whether the check knew every instruction that it reached, and followed every path.
    pub is_checked_whole: bool,
}

impl Function {
    /// The most vector registers that are live at once.
    pub fn most_live_vgprs(&self) -> u32 {
        self.instructions.iter().map(|each| each.live.vgprs()).max().unwrap_or(0)
    }

    /// The most scalar registers that are live at once.
    pub fn most_live_sgprs(&self) -> u32 {
        self.instructions.iter().map(|each| each.live.sgprs()).max().unwrap_or(0)
    }

    fn loop_depth(&self, block: &Block) -> u32 {
        block.in_loop.map_or(0, |at| self.loops[at].depth)
    }
}

/// What limits occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The vector registers.
    Vgprs,
    /// The scalar registers, up to GFX9.
    Sgprs,
    /// The workgroup's LDS.
    Lds,
    /// The workgroup's size.
    Workgroup,
}

impl Limit {
    fn name(self) -> &'static str {
        ["vgprs", "sgprs", "lds", "workgroup"][self as usize]
    }
}

/// An instruction, or bytes that are none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instruction {
    /// Bytes from the start of the function.
    pub offset: u32,
    /// The machine code.
    pub bytes: Vec<u8>,
    /// The assembly. A branch names its block, as in `B3`.
    pub text: String,
    /// The registers that are live before it, or after it with its results: of each kind, the more.
    pub live: Registers,
    /// For a source that was compiled, the line that the instructions from here on come from.
    pub line: Option<String>,
    /// For an image instruction, a drawing of what its registers hold.
    pub layout: Option<String>,
}

/// A set of registers. It prints as `s0-3 vcc v1 v4-7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers(texelc_emu::wave::Live);

impl Registers {
    /// How many are scalar. `vcc` counts, and `exec` and `m0` do not.
    pub fn sgprs(&self) -> u32 {
        self.0.scalars()
    }

    /// How many are vector or accumulation registers.
    pub fn vgprs(&self) -> u32 {
        self.0.vectors()
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const VCC: u32 = 106;
        let runs = |letter: char, words: &[u128]| {
            let members =
                (0..128 * words.len()).filter(|at| words[at / 128] >> (at % 128) & 1 != 0);
            let members: Vec<usize> = members.collect();
            let name = |run: &[usize]| match *run {
                [first, .., last] => format!("{letter}{first}-{last}"),
                _ => format!("{letter}{}", run[0]),
            };
            members.chunk_by(|a, b| a + 1 == *b).map(name).collect::<Vec<_>>()
        };
        let vcc =
            ["vcc_lo", "vcc_hi", "vcc"].get(((self.0.scalar >> VCC) as usize).wrapping_sub(1));
        let mut names = runs('s', &[self.0.scalar & !(3 << VCC)]);
        names.extend(vcc.map(|&name| name.to_owned()));
        names.extend(
            runs('v', &self.0.vector[..2]).into_iter().chain(runs('a', &self.0.vector[2..])),
        );
        f.write_str(&names.join(" "))
    }
}

/// A basic block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// Its instructions.
    pub instructions: Range<usize>,
    /// The block that it runs on into, if any, and then the one that it jumps to.
    pub successors: Vec<usize>,
    /// The innermost loop that holds it.
    pub in_loop: Option<usize>,
    /// Whether a path leads to it from the entry. Other blocks are not checked.
    pub is_reached: bool,
}

/// A cycle of blocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// The block at which it is entered first.
    pub header: usize,
    /// The loop around it.
    pub parent: Option<usize>,
    /// 1 for a loop that lies in no other.
    pub depth: u32,
}

/// A rule of the hardware that some path breaks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// `missing-wait`, `undeclared-register`, or a hazard's name.
    pub rule: &'static str,
    /// The instruction that comes too early.
    pub instruction: usize,
    /// The one that it is too close to, where the rule is about two.
    pub cause: Option<usize>,
    /// What is wrong, and the cure.
    pub message: String,
}

/// Analyzes an object, a linked code object, assembly, raw bytes or hex; or SPIR-V or LLVM IR, which
/// it compiles first. `file` is only a name for the reports.
pub fn analyze(file: &str, input: &[u8], options: &Options) -> Result<Analysis, Vec<Diagnostic>> {
    crate::guard::guard_list(|| {
        let (functions, warnings) = input::functions(input, options)?;
        Ok(Analysis { file: file.to_owned(), functions, warnings })
    })
}

/// The forms of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The figures side by side, and the findings.
    Summary,
    /// The same, and each listing with its live registers.
    Text,
    /// Everything, as one document.
    Json,
    /// The control-flow graphs, for Graphviz.
    Dot,
    /// One page that needs no other file.
    Html,
}

/// One report of several analyses, such as those of one source for several GPUs.
pub fn render(analyses: &[Analysis], format: Format) -> String {
    let subjects = analyses
        .iter()
        .flat_map(|each| each.functions.iter().map(|function| (&*each.file, function)));
    let subjects: Vec<Subject> =
        subjects.map(|(file, function)| Subject { file, function }).collect();
    match format {
        Format::Summary => text::summary(&subjects),
        Format::Text => {
            text::summary(&subjects) + &subjects.iter().map(text::listing).collect::<String>()
        }
        Format::Json => json::document(&subjects),
        Format::Dot => dot::graphs(&subjects),
        Format::Html => html::page(&subjects),
    }
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    file: &'a str,
    function: &'a Function,
}

impl Subject<'_> {
    /// Without control characters.
    fn name(&self) -> String {
        format!("{}:{}", self.file, self.function.name).replace(char::is_control, "\u{fffd}")
    }

    fn title(&self) -> String {
        format!("{} on {}", self.name(), self.function.target.gpu())
    }
}

/// The subjects in runs that are one function on several GPUs.
fn side_by_side<'a>(subjects: &[Subject<'a>]) -> Vec<Vec<(usize, Subject<'a>)>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), std::collections::HashMap::new());
    for (index, subject) in subjects.iter().enumerate() {
        let place = *places.entry((subject.file, &subject.function.name)).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push((index, *subject));
    }
    groups
}
