//! Inline assembly: its constraints are read here, and its text by the code generator.

use super::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{AsmPlace, Flags, InlineAsm, Op, TypeId};

/// The place that a constraint gives, once its `=` and `&` are gone.
fn place(code: &str) -> Option<AsmPlace> {
    if let Some(name) = register_name(code) {
        return Some(AsmPlace::Register(name));
    }
    // Of several letters any may be taken, and a register holds every value.
    let has = |letters: &[char]| code.contains(letters);
    match code.parse() {
        Ok(output) => Some(AsmPlace::Output(output)),
        _ if has(&['*', '{']) => None,
        _ if has(&['v']) || code == "^VA" => Some(AsmPlace::Vector),
        _ if has(&['s', 'r']) => Some(AsmPlace::Scalar),
        _ if has(&['a']) => Some(AsmPlace::Accumulator),
        _ => has(&['i', 'n', 'I', 'J', 'A', 'B', 'C']).then_some(AsmPlace::Immediate),
    }
}

fn register_name(code: &str) -> Option<String> {
    Some(code.strip_prefix('{')?.strip_suffix('}')?.to_lowercase())
}

impl Builder {
    /// `offsets` holds where each byte of the text stands in the source, if that is known.
    pub fn inline_asm(
        &mut self,
        (text, offsets): (String, Vec<u32>),
        constraints: String,
        side_effects: bool,
        ty: TypeId,
        args: &[Operand],
    ) -> Result<Operand> {
        self.charge(text.len() + constraints.len())?;
        let [mut outputs, mut inputs] = [Vec::new(), Vec::new()];
        let mut clobbers = Vec::new();
        for constraint in constraints.split(',').filter(|constraint| !constraint.is_empty()) {
            if let Some(name) = constraint.strip_prefix('~').and_then(register_name) {
                clobbers.push(name);
                continue;
            }
            let is_output = constraint.starts_with('=');
            let known =
                place(constraint.trim_start_matches(['=', '&', '%'])).filter(
                    |place| match *place {
                        AsmPlace::Output(index) => !is_output && (index as usize) < outputs.len(),
                        AsmPlace::Immediate => !is_output,
                        _ => true,
                    },
                );
            let place = known.ok_or_else(|| {
                self.error(format!("the constraint {constraint:?} is not supported")).help(
                    "use `v`, `s`, a register as in `{v[0:1]}`, `i` or the number of an output",
                )
            })?;
            if is_output { &mut outputs } else { &mut inputs }.push(place);
        }
        ensure!(
            inputs.len() == args.len(),
            self.offset,
            "the constraints name {} inputs, but the call has {}",
            inputs.len(),
            args.len()
        );
        let results: &[TypeId] = match outputs.len() {
            1 if self.module.types.bits(ty) != 0 => &[ty],
            0 | 1 => &[],
            _ => self.module.types.fields(ty),
        };
        let fits = results.len() == outputs.len() && (ty == TypeId::VOID) == outputs.is_empty();
        ensure!(
            fits,
            self.offset,
            "the constraints name {} outputs, but the call returns {}",
            outputs.len(),
            self.show(ty)
        );
        ensure!(
            outputs.len() + inputs.len() <= 256,
            self.offset,
            "inline assembly has at most 256 operands"
        );
        let asm = InlineAsm { text, offsets, constraints, side_effects, outputs, inputs, clobbers };
        for (output, &result) in results.iter().enumerate() {
            self.expect_value_type(result)?;
            ensure!(
                self.module.types.bits(result) != 0,
                self.offset,
                "an output is a scalar or a vector"
            );
            let tied = asm.input_in(output).filter(|_| !asm.has_instructions());
            tied.map_or(Ok(()), |input| {
                self.expect_type(args[input], result, "an input that is tied to an output")
            })?;
        }
        self.module.inline_asm.push(asm);
        Ok(self.push(Op::Asm(self.module.inline_asm.len() as u32 - 1), ty, Flags::empty(), args))
    }
}
