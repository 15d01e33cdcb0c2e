//! Inline assembly that holds only comments.

use super::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{Flags, InlineAsm, Op, TypeId};

impl Builder {
    pub fn inline_asm(
        &mut self,
        text: String,
        constraints: String,
        side_effects: bool,
        ty: TypeId,
        args: &[Operand],
    ) -> Result<Operand> {
        self.charge(text.len() + constraints.len())?;
        let is_comment =
            |line: &str| line.is_empty() || line.starts_with(';') || line.starts_with("//");
        if !text.lines().map(str::trim).all(is_comment) {
            return Err(self
                .error("inline assembly may hold only comments")
                .help("call the matching `llvm.amdgcn` intrinsic instead"));
        }
        let mut outputs = Vec::new();
        let mut inputs = 0;
        for constraint in constraints
            .split(',')
            .filter(|constraint| !constraint.is_empty() && !constraint.starts_with('~'))
        {
            match (constraint, constraint.parse::<usize>()) {
                ("=v" | "=&v", _) => outputs.push((false, None)),
                ("=s" | "=&s" | "=r" | "=&r", _) => outputs.push((true, None)),
                ("v" | "s" | "r" | "i" | "n", _) => inputs += 1,
                (_, Ok(output)) if output < outputs.len() => {
                    outputs[output].1 = Some(inputs);
                    inputs += 1;
                }
                _ => {
                    let message = format!("the constraint {constraint:?} is not supported");
                    return Err(self
                        .error(message)
                        .help("use `v`, `s`, `=v`, `=s` or the number of an output"));
                }
            }
        }
        ensure!(
            inputs as usize == args.len(),
            self.offset,
            "the constraints name {inputs} inputs, but the call has {}",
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
        for (&(_, tied), &result) in outputs.iter().zip(results) {
            self.expect_value_type(result)?;
            tied.map_or(Ok(()), |input| {
                self.expect_type(args[input as usize], result, "an input that is tied to an output")
            })?;
        }
        self.module.inline_asm.push(InlineAsm { text, constraints, side_effects, outputs });
        Ok(self.push(Op::Asm(self.module.inline_asm.len() as u32 - 1), ty, Flags::empty(), args))
    }
}
