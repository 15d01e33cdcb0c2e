//! A function's machine code, decoded once into steps that are quick to run.

use super::alu::{Alu, comparison};
use super::config::Config;
use super::cross_lane::CrossLane;
use super::lds::LdsOp;
use super::link::Image;
use super::memory_op::MemoryOp;
use super::object::IMAGE_BASE;
use super::registers::{Registers, VCC_BITS};
use super::scalar::ScalarOp;
use super::services::service_of;
use super::state::vector_index;
use super::{alu, control};
use crate::matrix::Product;
use crate::world::Service;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use texelc_isa::{Access, Class, Flags, Form, Inst, Opcode, Special, Target};

/// Which part of the emulator runs an instruction, and what it needs to know.
#[derive(Clone)]
pub(super) enum Action {
    Scalar(ScalarOp),
    ScalarFloat(Arc<Alu>),
    Control,
    Vector(Arc<Alu>),
    Dual(Arc<[(Inst, Arc<Alu>); 2]>),
    CrossLane(CrossLane),
    Matrix(Product),
    Interpolate,
    Export,
    Lds(LdsOp),
    Service(Service),
    Memory(MemoryOp),
    Image,
    /// Affects only caches or timing.
    Nothing,
    Unsupported,
    /// The decoder does not know the bytes, which may yet be an instruction.
    Unknown,
    /// `v_illegal`
    Illegal,
}

impl Action {
    fn of(opcode: Opcode) -> Option<Action> {
        let name = opcode.name();
        let alu = |prefix: &str| Alu::find(name.strip_prefix(prefix)?).map(Arc::new);
        match opcode.class() {
            _ if opcode == Opcode::v_illegal => Some(Action::Illegal),
            _ if control::is_control(opcode) => Some(Action::Control),
            _ if control::does_nothing(opcode) => Some(Action::Nothing),
            _ if opcode.is_matrix() => {
                Product::named(name.strip_prefix("v_wmma_")?).map(Action::Matrix)
            }
            _ if opcode.is_salu() => ScalarOp::find(opcode).map(Action::Scalar).or_else(|| {
                let operation = alu::Name::parse(name.strip_prefix("s_")?)?;
                let compare = operation
                    .stem
                    .strip_prefix("cmp_")
                    .and_then(|c| comparison(c, operation.source));
                let is_float = operation.source.is_float() || operation.result.is_float();
                compare
                    .map(Arc::new)
                    .or_else(|| alu("s_"))
                    .filter(|_| is_float)
                    .map(Action::ScalarFloat)
            }),
            Class::Valu | Class::Vop3p => (CrossLane::find(opcode).map(Action::CrossLane))
                .or_else(|| alu("v_s_").map(Action::ScalarFloat))
                .or_else(|| alu("v_").map(Action::Vector)),
            Class::Interp | Class::Vinterp | Class::LdsDirect => Some(Action::Interpolate),
            Class::Export => Some(Action::Export),
            Class::Ds => (CrossLane::find(opcode).map(Action::CrossLane))
                .or_else(|| service_of(opcode).map(Action::Service))
                .or_else(|| LdsOp::find(name).map(Action::Lds)),
            Class::Image => Some(Action::Image),
            _ => MemoryOp::find(name).map(Action::Memory),
        }
    }
}

/// One instruction, ready to run.
pub(super) struct Step {
    pub inst: Inst,
    /// In bytes, from the start of the function.
    pub offset: u32,
    pub size: u32,
    pub action: Action,
    pub reads: Registers,
    pub writes: Registers,
}

/// A function that can be run any number of times, from many threads.
pub struct Program {
    target: Target,
    config: Config,
    pub(super) image: Arc<Image>,
    /// The function's address.
    pub(super) address: u64,
    pub(super) steps: Vec<Step>,
    /// How many vector registers a wave needs room for.
    pub(super) vector_registers: usize,
    pub(super) uses_vcc: bool,
    /// For a kernel, its first step: the functions that it calls may lie before it.
    pub(super) kernel_entry: Option<usize>,
}

impl Program {
    /// A function from bare machine code.
    pub fn from_code(code: &[u8], target: Target, config: Config) -> Program {
        let image = Arc::new(Image { base: IMAGE_BASE, bytes: code.to_vec(), ..Image::default() });
        Program::new(image, IMAGE_BASE..IMAGE_BASE + code.len() as u64, target, config)
    }

    pub(super) fn new(
        image: Arc<Image>,
        function: Range<u64>,
        target: Target,
        config: Config,
    ) -> Program {
        let code = &image.at(function.start).unwrap_or_default()
            [..(function.end - function.start) as usize];
        let mut actions = FxHashMap::default();
        let mut action_of = |opcode| {
            actions
                .entry(opcode)
                .or_insert_with(|| Action::of(opcode).unwrap_or(Action::Unsupported))
                .clone()
        };
        let (mut steps, mut offset, mut vector_registers) = (Vec::new(), 0, 1);
        while offset < code.len() {
            let (inst, size, action) = match texelc_isa::decode(&code[offset..], target) {
                Ok((inst, size)) => (inst, size, choose_action(&inst, &mut action_of)),
                Err(_) => {
                    let size = texelc_isa::refused_length(&code[offset..], target);
                    (Inst::new(Opcode::s_nop, &[], &[]), size, Action::Unknown)
                }
            };
            for operand in inst.results().chain(inst.sources()) {
                // An image address may be longer than its operand says, so leave some room.
                let room =
                    if inst.opcode == Opcode::image { 16 } else { usize::from(operand.dwords) + 1 };
                vector_registers =
                    vector_registers.max(vector_index(operand).map_or(0, |at| at + room));
            }
            if inst.opcode.name().contains("rel") || inst.opcode == Opcode::s_set_gpr_idx_on {
                vector_registers = vector_registers.max(config.vgprs as usize + 1);
            }
            let (reads, writes) = (Registers::read_by(&inst, target), Registers::written_by(&inst));
            steps.push(Step {
                inst,
                offset: offset as u32,
                size: size as u32,
                action,
                reads,
                writes,
            });
            offset += size;
        }
        let uses_vcc = steps.iter().any(|step| step.writes.scalar & VCC_BITS != 0);
        let (address, kernel_entry) = (function.start, None);
        Program { target, config, image, address, steps, vector_registers, uses_vcc, kernel_entry }
    }

    /// Makes it a kernel that starts at an address, if an instruction lies there.
    pub(super) fn enter_kernel_at(&mut self, address: u64) -> Option<usize> {
        self.kernel_entry = self.step_at(address - self.address);
        self.kernel_entry
    }

    pub(super) fn makes_calls(&self) -> bool {
        let calls =
            |step: &Step| matches!(step.inst.opcode, Opcode::s_swappc_b64 | Opcode::s_call_b64);
        self.steps.iter().any(calls)
    }

    /// Whether it has an access that could see what another workgroup stores meanwhile.
    pub(crate) fn may_communicate(&self) -> bool {
        self.steps.iter().filter(|step| step.inst.opcode.class() != Class::Ds).any(
            |step| match step.inst.opcode.access() {
                Some(Access::Atomic) => true,
                Some(Access::Load) => step.inst.mods.cache() != 0,
                _ => false,
            },
        )
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The text of the instruction that starts at a byte offset; empty if none does.
    pub fn disassemble(&self, offset: u32) -> String {
        let mut text = String::new();
        match self.step_at(offset.into()).and_then(|index| self.steps.get(index)) {
            Some(Step { action: Action::Unknown, .. }) => {
                let bytes = self.image.at(self.address + u64::from(offset));
                text = match bytes.and_then(<[u8]>::first_chunk) {
                    Some(&word) => format!(".long {:#010x}", u32::from_le_bytes(word)),
                    None => "(a part of a word)".into(),
                };
            }
            Some(step) => texelc_isa::print(&step.inst, self.target, &mut text),
            None => {}
        }
        text.trim().to_owned()
    }

    /// The first bytes that the decoder does not know. What follows them may be misread.
    pub(super) fn first_unknown(&self) -> Option<u32> {
        self.steps
            .iter()
            .find(|step| matches!(step.action, Action::Unknown))
            .map(|step| step.offset)
    }

    /// The step that starts at a byte offset. The end of the function is one past the last step.
    pub(super) fn step_at(&self, offset: u64) -> Option<usize> {
        let end = self.steps.last().map_or(0, |last| last.offset + last.size);
        let found = self.steps.binary_search_by_key(&offset, |step| step.offset.into()).ok();
        found.or((offset == u64::from(end)).then_some(self.steps.len()))
    }
}

fn choose_action(inst: &Inst, action_of: &mut impl FnMut(Opcode) -> Action) -> Action {
    use Special::*;
    let lacked =
        inst.results().chain(inst.sources()).filter_map(|operand| operand.as_special()).any(
            |register| {
                matches!(
                    register,
                    XnackMaskLo
                        | XnackMaskHi
                        | TbaLo
                        | TbaHi
                        | TmaLo
                        | TmaHi
                        | PopsExitingWaveId
                        | LdsDirect
                )
            },
        );
    if lacked || inst.mods.has(Flags::ROW_EN) {
        return Action::Unsupported;
    }
    if let Some([x, y]) = inst.halves() {
        return match (action_of(x.opcode), action_of(y.opcode)) {
            (Action::Vector(first), Action::Vector(second)) => {
                Action::Dual(Arc::new([(x, first), (y, second)]))
            }
            _ => Action::Unsupported,
        };
    }
    match action_of(inst.opcode) {
        Action::CrossLane(_) if !matches!(inst.form, Form::E32 | Form::E64) => Action::Unsupported,
        action => action,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parts of the names of the instructions that the documentation lists as missing.
    #[rustfmt::skip]
    const MISSING: &[&str] = &[
        "fp8", "bf8", "bf16", "_src2_", "ds_gws", "_tr_", "_block",
        "store_lds", "s_atomic", "s_buffer_atomic", "s_scratch", "s_store", "s_buffer_store", "_fork",
        "_join", "s_rfe", "s_subvector", "cdbg", "halt", "s_setkill", "s_setvskip", "_saved",
        "barrier", "s_alloc_vgpr", "s_code_end", "s_get_waveid", "v_prng", "_swap_b32",
        "v_screen", "v_ashr_pk", "v_cvt_pk_f16_f32", "ds_wrap", "ds_condxchg",
    ];

    #[test]
    fn every_ordinary_instruction_has_a_meaning() {
        let is_listed = |opcode: &Opcode| MISSING.iter().any(|part| opcode.name().contains(part));
        let lacking = Opcode::ALL.iter().filter(|&&opcode| Action::of(opcode).is_none());
        assert_eq!(
            lacking.filter(|opcode| !is_listed(opcode)).collect::<Vec<_>>(),
            [] as [&Opcode; 0]
        );
    }
}
