//! Shows how an image operation is laid out on each of some GPUs.

mod call;
pub(crate) mod drawing;

use texelc_isa::{Inst, Opcode};

use self::call::Call;
use crate::{Diagnostic, Dim, Target};

/// What a name does not say, or says only in its types.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ExplainOptions {
    /// The dimension, where neither the name nor the instruction gives it.
    pub dim: Option<Dim>,
    /// The channels; `None` takes those of the result type.
    pub dmask: Option<u8>,
    /// 16-bit coordinates and gradients.
    pub a16: bool,
    /// 16-bit gradients.
    pub g16: bool,
    /// 16-bit data.
    pub d16: bool,
    /// Returns a status for missing texels.
    pub tfe: bool,
    /// Returns a status for a clamped level of detail.
    pub lwe: bool,
}

/// What [`explain`] has to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// For each GPU the drawings, or why it lacks the instruction.
    pub text: String,
    /// Whether any of the GPUs has the instruction.
    pub is_possible: bool,
}

/// Draws the address, the result and the encoding of an image instruction. `what` is an intrinsic's
/// name, a line of assembly, or hex.
///
/// ```
/// let target = texelc::Target::from_name("gfx1030").unwrap();
/// let explanation = texelc::explain("sample.l.2d", &[target], &Default::default())?;
/// assert!(explanation.text.starts_with("gfx1030: image_sample_l v[4:7], v[0:2]"));
/// # Ok::<(), texelc::Diagnostic>(())
/// ```
pub fn explain(
    what: &str,
    targets: &[Target],
    options: &ExplainOptions,
) -> Result<Explanation, Diagnostic> {
    let subject = Subject::read(what, options)?;
    let dim = if let Subject::Call(call) = &subject { Some(call.dim) } else { options.dim };
    let (mut parts, mut is_possible) = (Vec::new(), false);
    for &target in targets {
        match subject.instructions(target) {
            Ok(instructions) => {
                is_possible = true;
                parts.extend(instructions.iter().map(|inst| explanation(inst, dim, target)));
            }
            Err(reason) => {
                let reason = reason.replace(char::is_control, " ");
                parts.push(format!("{}: not possible\n  {reason}\n", target.gpu()));
            }
        }
    }
    Ok(Explanation { text: parts.join("\n"), is_possible })
}

enum Subject {
    Call(Call),
    Assembly(String),
    Bytes(Vec<u8>),
}

impl Subject {
    fn read(what: &str, options: &ExplainOptions) -> Result<Subject, Diagnostic> {
        let text = crate::decode_text(what.as_bytes())?.trim().to_owned();
        // llvm-mc's output can be pasted whole.
        let line = text.split(';').next().unwrap_or_default().trim_end();
        let subject = if line.starts_with(|first: char| first.is_ascii_digit() || first == '[')
            || crate::parse_hex(line).is_ok()
        {
            Subject::Bytes(crate::parse_hex(&text)?)
        } else if line.contains(char::is_whitespace)
            || line.contains('_') && !line.starts_with("image_") && !line.contains('.')
        {
            Subject::Assembly(line.to_owned())
        } else {
            return Call::from_name(line, options).map(Subject::Call);
        };
        if *options != (ExplainOptions { dim: options.dim, ..ExplainOptions::default() }) {
            return Err(Diagnostic::error(
                "--dmask, --a16, --g16, --d16, --tfe and --lwe go with a name",
            )
            .with_help("an instruction carries its own modifiers"));
        }
        Ok(subject)
    }

    /// The instructions, or why there are none.
    fn instructions(&self, target: Target) -> Result<Vec<Inst>, String> {
        match self {
            Subject::Call(call) => call.instruction(target).map(|inst| vec![inst]),
            Subject::Assembly(line) => texelc_isa::parse(line, target)
                .map(|inst| vec![inst])
                .map_err(|error| error.to_string()),
            Subject::Bytes(bytes) => {
                let (mut instructions, mut at) = (Vec::new(), 0);
                while at < bytes.len() || instructions.is_empty() {
                    let (inst, length) = texelc_isa::decode(&bytes[at..], target)
                        .map_err(|error| format!("at byte {at}: {error}"))?;
                    instructions.push(inst);
                    at += length;
                }
                Ok(instructions)
            }
        }
    }
}

fn explanation(inst: &Inst, dim: Option<Dim>, target: Target) -> String {
    let mut text = format!("{}: ", target.gpu());
    texelc_isa::print(inst, target, &mut text);
    text.push('\n');
    if let Some(image) = inst.image() {
        text += &drawing::operands(inst, image, dim, target);
    }
    match texelc_isa::encode(inst, target) {
        Ok(words) if inst.opcode == Opcode::image => text + &drawing::encoding(&words, target),
        Ok(words) => {
            let words: Vec<_> = words.iter().map(|word| format!("{word:08x}")).collect();
            format!(
                "{text}\n  encoding: {}\n  Only image instructions are drawn.\n",
                words.join(" ")
            )
        }
        Err(error) => format!("{text}\n  It has no encoding: {error}.\n"),
    }
}
