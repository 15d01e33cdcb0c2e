//! Inline assembly.

/// Where an operand of inline assembly lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AsmPlace {
    /// In any VGPRs.
    Vector,
    /// In any SGPRs.
    Scalar,
    /// In any accumulation registers.
    Accumulator,
    /// In the registers of this name, in lower case, such as `v[0:3]`.
    Register(String),
    /// An input, in the registers of the output with this index.
    Output(u32),
    /// An input that is written into the text as a number.
    Immediate,
}

impl AsmPlace {
    /// Whether all lanes share it.
    pub fn is_scalar(&self) -> bool {
        match self {
            Self::Register(name) => !name.starts_with(['v', 'a']) || name.starts_with("vcc"),
            _ => *self == Self::Scalar,
        }
    }
}

/// Inline assembly. Where its text holds only comments, front ends use it to hide a value from the
/// optimizer, or to pin it to a register file.
#[derive(Clone, Debug)]
pub struct InlineAsm {
    /// `$0` stands for the first output, and the inputs are numbered on from the last.
    pub text: String,
    /// Where each byte of the text stands in the source. Empty for bitcode.
    pub offsets: Vec<u32>,
    /// The constraints as written.
    pub constraints: String,
    /// `sideeffect`
    pub side_effects: bool,
    /// Several form a structure.
    pub outputs: Vec<AsmPlace>,
    /// One for each argument.
    pub inputs: Vec<AsmPlace>,
    /// The registers that it overwrites, in lower case, and perhaps `memory`.
    pub clobbers: Vec<String>,
}

impl InlineAsm {
    /// Whether it does more than [pass inputs on](Self::input_in). Naming a register with a
    /// meaning, such as `exec`, counts.
    pub fn has_instructions(&self) -> bool {
        let is_comment =
            |line: &str| line.is_empty() || line.starts_with(';') || line.starts_with("//");
        let has_meaning = |place: &AsmPlace| matches!(place, AsmPlace::Register(name) if name.starts_with("exec") || name.starts_with("ttmp"));
        !self.text.lines().map(str::trim).all(is_comment) || self.outputs.iter().any(has_meaning)
    }

    /// The input that lies in an output's registers at the start. Without instructions, the output
    /// equals that input, or else is undefined.
    pub fn input_in(&self, output: usize) -> Option<usize> {
        self.inputs.iter().rposition(|input| match input {
            AsmPlace::Output(index) => *index as usize == output,
            AsmPlace::Register(_) => *input == self.outputs[output],
            _ => false,
        })
    }
}
