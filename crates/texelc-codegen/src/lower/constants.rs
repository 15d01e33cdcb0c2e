//! The IR's constants, which are all lowered at the start of the entry block.

use super::values::{Lanes, check_lanes};
use super::{Lowerer, Pair, Words, narrow};
use crate::abi::LdsPlace;
use crate::machine::Pseudo;
use crate::scalar::{MachineOp, Need, Op, Value};
use crate::types::{Type, leaves};
use crate::{Error, Os, Result};
use smallvec::SmallVec;
use texelc_ir::{
    self as ir, Constant, EntityRef, GlobalId, Linkage, Scalar, Visibility, address_space,
};

impl Lowerer<'_> {
    pub(super) fn constants(&mut self) -> Result<()> {
        let (operands, count) = (self.function.all_args(), self.module.constants.count());
        // Unless the module has many more, this is quicker than a search for those in use.
        if 3 * count <= operands.len() && !self.options.general_paths {
            (0..count).for_each(|id| _ = self.plain_constant(ir::ConstId::new(id)));
        }
        let mut operands = operands.iter();
        while !self.homes.has_all_constants() {
            let mut constants = operands.by_ref().filter_map(|operand| operand.as_const());
            let Some(id) = constants.find(|&id| !self.homes.has_constant(id)) else { break };
            if self.plain_constant(id).is_none() {
                self.any_constant(id).map_err(|error| self.at_first_use(error, id.into()))?;
            }
        }
        Ok(())
    }

    /// Lowers a constant of a usual type, if that cannot fail and makes no instruction.
    #[inline(never)]
    fn plain_constant(&mut self, id: ir::ConstId) -> Option<()> {
        let constants = &self.module.constants;
        let ty = self.homes.usual_type(constants.ty(id))?;
        if let (Constant::Bits(bits), 2..=32) = (constants[id], ty.bits()) {
            let word = self.b.word(bits as u32);
            self.homes.define_constant(id, ty, [word].into_iter());
            return Some(());
        }
        let mut words = [Value::undefined(ty.kind()); 16];
        match (constants[id], ty.bits()) {
            (Constant::Bits(bits), 1) => {
                words[0] = if bits & 1 == 0 { Value::FALSE } else { Value::TRUE }
            }
            (Constant::Bits(bits), 64) => [words[0], words[1]] = self.constant(bits as u64),
            (Constant::Undef | Constant::Poison, _) => {}
            (Constant::Zero, 2..) => words.fill(Value::ZERO),
            (Constant::Aggregate(..), _) if ty.element_bits() == 32 => {
                for (word, &member) in words.iter_mut().zip(constants.members(id)) {
                    match constants[member] {
                        Constant::Bits(bits) => *word = self.b.word(bits as u32),
                        Constant::Undef | Constant::Poison => {}
                        _ => return None,
                    }
                }
            }
            _ => return None,
        }
        self.homes.define_constant(id, ty, words.get(..ty.words())?.iter().copied());
        Some(())
    }

    #[cold]
    fn at_first_use(&self, error: Error, constant: ir::Value) -> Error {
        let mut ids = (0..self.function.insts.len()).map(ir::InstId::new);
        let user = ids.find(|&id| self.function.args(id).contains(&constant));
        error.or_at(user.map_or(self.function.offset, |id| self.function[id].offset))
    }

    #[inline(never)]
    fn any_constant(&mut self, id: ir::ConstId) -> Result<()> {
        let ir::Module { constants, types, .. } = self.module;
        let whole = self.whole_type(constants.ty(id));
        if let (Constant::Bits(bits), 2..=32) = (constants[id], whole.bits()) {
            let word = self.b.word(bits as u32);
            self.homes.define_constant(id, whole, [word].into_iter());
            return Ok(());
        }
        let mut scalars = SmallVec::<[Scalar; 16]>::new();
        constants.for_each_scalar(types, id, &mut |_, _, scalar| scalars.push(scalar));
        let (mut rest, mut words) = (&scalars[..], Words::new());
        for (ty, _) in leaves(types, constants.ty(id)) {
            let (ty, leaf) = (Type::of(types, ty), rest.split_at(types.lanes(ty) as usize));
            words.extend(self.leaf_constant(ty, leaf.0)?);
            rest = leaf.1;
        }
        self.homes.define_constant(id, whole, words.iter().copied());
        self.check_size()
    }

    fn leaf_constant(&mut self, ty: Type, scalars: &[Scalar]) -> Result<Words> {
        if scalars.iter().all(|&scalar| scalar == Scalar::Undef) {
            return Ok(Words::from_elem(Value::undefined(ty.kind()), ty.words()));
        }
        let mut words = Words::new();
        for &scalar in scalars {
            words.extend(self.scalar_constant(ty.element(), scalar)?);
        }
        if words.len() == ty.words() && ty.element().is_whole_words() || !ty.is_vector() {
            return Ok(words);
        }
        check_lanes(ty)?;
        let lanes: Lanes = words.into_iter().map(narrow).collect();
        Ok(self.join_lanes(ty, &lanes))
    }

    fn scalar_constant(&mut self, ty: Type, scalar: Scalar) -> Result<Words> {
        let mut words = match scalar {
            Scalar::Undef => return Ok(Words::from_elem(Value::undefined(ty.kind()), ty.words())),
            Scalar::Bits(bits) if ty.bits() == 1 => {
                return Ok(Words::from_elem(
                    if bits & 1 == 0 { Value::FALSE } else { Value::TRUE },
                    1,
                ));
            }
            Scalar::Bits(bits) => (0..ty.words().min(4))
                .map(|word| self.b.word((bits >> (32 * word)) as u32))
                .collect(),
            Scalar::Address(global, offset) => {
                let space = self.module[global].address_space;
                let address = self.global_address(global)?;
                let mut words =
                    self.offset_pointer(Type::pointer(space), &address, offset as u64)?;
                if let Some(to) = ty.address_space().filter(|&to| to != space) {
                    words = self.change_space(words, space, to)?;
                }
                words
            }
        };
        words.resize(ty.words(), Value::ZERO);
        if ty.bits() == 1 {
            words[0] = self.as_bool(words[0]);
        }
        Ok(words)
    }

    pub(super) fn constant(&mut self, bits: u64) -> Pair {
        [self.b.word(bits as u32), self.b.word((bits >> 32) as u32)]
    }

    fn global_address(&mut self, id: GlobalId) -> Result<Words> {
        let (variable, global) = (&self.module[id], id.index() as u32);
        let word = match variable.address_space {
            address_space::LOCAL => match self.abi.lds.place(id)? {
                LdsPlace::At(address) => self.b.word(address),
                LdsPlace::Symbol => self
                    .b
                    .constant(Op::LdsSymbol { global, align_log2: variable.align.ilog2() as u8 }),
            },
            space @ (address_space::GLOBAL
            | address_space::CONSTANT
            | address_space::CONSTANT_32BIT) => {
                // Another object may replace what it can see, so its address comes from a table.
                let is_replaceable = self.options.os == Os::AmdHsa
                    && matches!(variable.linkage, Linkage::External | Linkage::Weak)
                    && variable.visibility == Visibility::Default;
                let args = [global, is_replaceable.into()].map(|bits| self.b.word(bits));
                let op = MachineOp::scalar(Pseudo::GlobalAddress, &[Need::Constant; 2], 2);
                let mut address = Words::from_slice(&self.machine(op, &args).pair());
                if is_replaceable {
                    let entry = self.place(address_space::CONSTANT, &address, 8)?;
                    address = self.read(&entry, 8);
                }
                address.truncate(Type::pointer(space).words());
                return Ok(address);
            }
            space => {
                return Err(Error::unsupported(format!(
                    "the global {:?} is in address space {space}",
                    variable.name
                ))
                .with_remedy("put it in address space 1 (global), 3 (LDS) or 4 (constant)"));
            }
        };
        Ok(Words::from_elem(word, 1))
    }
}
