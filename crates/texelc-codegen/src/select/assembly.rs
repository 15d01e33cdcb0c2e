//! Inline assembly.

use super::{Operands, Selector};
use crate::machine::{InstFlags, Operand, Pseudo};
use crate::scalar::{Class, MachineOp, Value};
use crate::{Error, Result};

impl Selector<'_> {
    /// The node's first argument is the index of its statement, and the others are the inputs' words.
    #[inline(never)]
    pub(super) fn assembly(&mut self, value: Value, record: MachineOp) -> Result<()> {
        let (index, mut args) =
            (self.word(self.graph.arg(value, 0)).value, &self.graph.args(value)[1..]);
        let assembly = &self.graph.assemblies[index as usize];
        if self.in_whole_wave
            && assembly.clobbers.iter().any(|register| register.vgpr_index().is_some())
        {
            return Err(Error::unsupported(
                "inline assembly that names a VGPR feeds strict.wwm, strict.wqm, or a dual-source export after a kill",
            )
            .with_remedy("let the compiler choose its registers")
            .or_at(assembly.offset));
        }
        let (outputs, inputs) = assembly.operands.split_at(assembly.outputs);
        let (mut defs, mut sources) = (Operands::new(), Operands::new());
        sources.push(Operand::constant(self.out.assemblies.len() as u32));
        self.out.assemblies.push(assembly.clone());
        for input in inputs {
            let own;
            (own, args) = args.split_at(input.words.into());
            if input.is_scalar {
                self.push_sgprs(&mut sources, own)
            } else {
                self.push_vgprs(&mut sources, own)
            }
        }
        outputs
            .iter()
            .for_each(|output| self.push_new(&mut defs, output.words.into(), output.is_scalar));
        let mut results = defs.clone();
        for &register in &assembly.clobbers {
            let temp =
                if register.vgpr_index().is_some() { self.new_vgpr() } else { self.new_sgpr() };
            defs.push(temp.pinned(register));
        }
        let exact =
            if record.exact { self.without_helpers(&mut sources) } else { InstFlags::empty() };
        let inst = self.emit(Pseudo::Assembly, &defs, &sources);
        (inst.flags, inst.effects) = (InstFlags::EARLY_CLOBBER | exact, record.effects);
        self.m0 = None;
        // A node's parts have one class.
        for result in results.iter_mut().filter(|_| record.class != Class::Scalar) {
            *result = self.own_vgpr(Operand::new(result.kind, result.value));
        }
        self.define_all(value, &results);
        Ok(())
    }
}
