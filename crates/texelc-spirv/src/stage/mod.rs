//! What the stages share: execution modes, user data, and the walk over inputs and outputs.

mod compute;
mod fragment;
mod ports;
mod vertex;

use crate::decorations::allows_everything;
use crate::error::{Result, at, ensure, unsupported};
use crate::translator::Translator;
use crate::words::{Inst, known};
use crate::{Stage, UserData, UserValue};
pub use ports::Variables;
use smallvec::SmallVec;
use spirv::{BuiltIn, ExecutionMode};
use texelc_ir::{BinaryOp, BlockId, InstId, Intrinsic, Param, TypeId, Value};
use texelc_isa::{Feature, Generation};

/// The user data registers that every GPU has. The first two are kept for scratch memory.
const USER_SGPRS: u32 = 16;
const SCRATCH_SGPRS: u32 = 2;

#[derive(Default)]
pub struct Interface {
    pub variables: Variables,
    /// The stand-ins for the user data, whose registers are known only at the end.
    user_values: SmallVec<[(UserValue, InstId); 8]>,
    /// The stand-ins for the parameters that the hardware fills, and whether each is an SGPR.
    system_values: SmallVec<[(InstId, bool); 24]>,
    /// The constant that is decorated `WorkgroupSize`.
    pub size_constant: Option<u32>,
    /// The execution modes that have no operands.
    modes: Vec<ExecutionMode>,
    discards: bool,
    /// The shader changes a buffer or an image.
    pub writes_memory: bool,
}

impl Interface {
    pub fn new(spare: &mut Variables) -> Self {
        Self { variables: spare.take_emptied(), ..Self::default() }
    }
}

impl Translator<'_, '_> {
    pub fn begin_stage(&mut self) -> Result<()> {
        for &mode in &self.outline.modes {
            self.execution_mode(mode).map_err(at(mode.offset))?;
        }
        self.float.is_always_exact |= self.decorations.has_invariant;
        match self.outline.stage {
            Stage::Vertex => self.begin_vertex(),
            Stage::Fragment => self.begin_fragment()?,
            Stage::Compute => self.begin_compute()?,
        }
        Ok(())
    }

    fn execution_mode(&mut self, inst: Inst) -> Result<()> {
        use ExecutionMode::*;
        match known(ExecutionMode::from_u32, inst.at(1)?, "execution mode")? {
            mode @ (LocalSize | LocalSizeId) => {
                let [_, _, x, y, z] = inst.first()?;
                let mut size =
                    |word| if mode == LocalSize { Ok(word) } else { self.constant(word) };
                self.reflection.workgroup_size = Some([size(x)?, size(y)?, size(z)?]);
            }
            mode @ (DenormPreserve | DenormFlushToZero) => {
                let keeps = mode == DenormPreserve;
                if inst.at(2)? == 32 {
                    self.float.keeps_denormals = keeps;
                } else if self.float.keeps_other_denormals.replace(keeps) == Some(!keeps) {
                    return Err(unsupported("treating denormals of 16 and of 64 bits differently"));
                }
            }
            FPFastMathDefault => {
                self.float.is_always_exact |= !allows_everything(self.constant(inst.at(3)?)?)
            }
            SignedZeroInfNanPreserve => self.float.is_always_exact = true,
            OriginUpperLeft
            | RoundingModeRTE
            | DepthReplacing
            | DepthUnchanged
            | StencilRefReplacingEXT
            | SubgroupUniformControlFlowKHR => {}
            mode @ (EarlyFragmentTests | DepthGreater | DepthLess) => {
                self.interface.modes.push(mode)
            }
            other => return Err(unsupported(format_args!("the execution mode {other:?}"))),
        }
        Ok(())
    }

    pub fn user_value(&mut self, value: UserValue) -> Value {
        if let Some(known) = self.interface.user_values.iter().find(|known| known.0 == value) {
            return known.1.into();
        }
        let ty = match value.words() {
            2 => self.address_type,
            words => self.b.vector_type(TypeId::I32, words),
        };
        let stand_in = self.b.placeholder(ty);
        self.interface.user_values.push((value, stand_in));
        stand_in.into()
    }

    /// Declares the next parameters that the hardware fills.
    fn add_system_values(&mut self, is_scalar: bool, types: &[TypeId]) {
        for &ty in types {
            self.interface.system_values.push((self.b.placeholder(ty), is_scalar));
        }
    }

    fn system_value(&self, index: usize) -> Value {
        self.interface.system_values[index].0.into()
    }

    fn add_param(&mut self, stand_in: InstId, inreg: bool) {
        let param = self.b.add_param(Param { inreg, ..Param::plain(self.b[stand_in].ty) });
        self.b.replace(stand_in, param);
    }

    /// Makes the parameters: `leading` system values, the user data, then the other system values.
    /// Gives the number of user data registers.
    fn add_params(&mut self, leading: usize) -> u32 {
        let words = |values: &[(UserValue, InstId)]| {
            values.iter().map(|entry| entry.0.words()).sum::<u32>()
        };
        if SCRATCH_SGPRS + words(&self.interface.user_values) > USER_SGPRS {
            self.move_sets_to_table();
        }
        let (mut values, system) =
            (self.interface.user_values.clone(), self.interface.system_values.clone());
        values.sort_unstable();
        system[..leading].iter().for_each(|&(value, inreg)| self.add_param(value, inreg));
        self.reflection.user_data.reserve_exact(values.len());
        let mut sgpr = SCRATCH_SGPRS + leading as u32;
        for &(value, stand_in) in &values {
            self.add_param(stand_in, true);
            self.reflection.user_data.push(UserData { value, sgpr, words: value.words() });
            sgpr += value.words();
        }
        // These GPUs need 16 user and system SGPRs, of which three are the workgroup's ids.
        let is_padded =
            self.outline.stage == Stage::Compute && self.target.has(Feature::UserSgprInit16Bug);
        while is_padded && self.target.is_wave32() && sgpr + 3 < USER_SGPRS {
            self.b.add_param(Param { inreg: true, ..Param::plain(TypeId::I32) });
            sgpr += 1;
        }
        system[leading..].iter().for_each(|&(value, inreg)| self.add_param(value, inreg));
        if leading == 0 { sgpr } else { words(&values) }
    }

    fn move_sets_to_table(&mut self) {
        let table = self.user_value(UserValue::SetTable);
        let rest = std::mem::take(&mut self.b[BlockId::ENTRY].body);
        for (value, stand_in) in std::mem::take(&mut self.interface.user_values) {
            let UserValue::DescriptorSet(set) = value else {
                self.interface.user_values.push((value, stand_in));
                continue;
            };
            let address = self.in_block(BlockId::ENTRY, |t| {
                t.load_constant(table, (8 * set).into(), t.address_type, 8)
            });
            self.b.replace(stand_in, address);
        }
        self.b[BlockId::ENTRY].body.extend(rest);
    }

    pub fn finish_stage(&mut self) -> Result<()> {
        self.float.begin(false);
        self.in_block(BlockId::ENTRY, |this| this.b.branch(this.prologue));
        match self.outline.stage {
            Stage::Vertex => self.finish_vertex()?,
            Stage::Fragment => self.finish_fragment()?,
            Stage::Compute => self.finish_compute()?,
        }
        self.b.ret(None);
        if self.generation() >= Generation::Gfx10 {
            let size =
                if self.target.is_wave32() { "+wavefrontsize32" } else { "+wavefrontsize64" };
            self.b.set_attribute("target-features", size);
        }
        const FLUSH: &str = "preserve-sign,preserve-sign";
        if self.float.keeps_other_denormals == Some(false) {
            self.b.set_attribute("denormal-fp-math", FLUSH);
        }
        let single = if self.float.keeps_denormals { "ieee,ieee" } else { FLUSH };
        self.b.set_attribute("denormal-fp-math-f32", single);
        self.reflection.bindings.sort_by_key(|binding| (binding.set, binding.binding));
        self.reflection.attributes.sort_by_key(|attribute| attribute.location);
        self.reflection.spec_constants.sort_by_key(|constant| constant.id);
        self.check_progress()
    }

    /// Component `index` of a built-in input that every stage may have.
    fn common_built_in(&mut self, built_in: BuiltIn, index: u32) -> Result<Value> {
        use BuiltIn::*;
        Ok(match built_in {
            SubgroupSize => self.b.i32(self.target.wave_size()),
            SubgroupLocalInvocationId => self.lane(),
            DeviceIndex => self.b.i32(0),
            ViewIndex => self.user_value(UserValue::ViewIndex),
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                ensure!(index < 4, "a mask of lanes has four words");
                let (ty, lane) = (self.int_type(self.target.wave_size()), self.lane());
                let first = match built_in {
                    SubgroupEqMask => 1,
                    SubgroupGeMask | SubgroupLtMask => u64::MAX,
                    _ => u64::MAX << 1,
                };
                let (first, lane) = (self.b.bits(ty, first), self.resize(lane, ty, false));
                let mask = self.b.binary(BinaryOp::Shl, first, lane);
                let mask = if matches!(built_in, SubgroupLeMask | SubgroupLtMask) {
                    self.not(mask)
                } else {
                    mask
                };
                self.mask_vector(mask)[index as usize]
            }
            other => {
                let stage = self.outline.stage.name();
                return Err(unsupported(format_args!("the input {other:?} of a {stage} shader")));
            }
        })
    }

    /// Exports the words that are there.
    fn export(
        &mut self,
        target: u32,
        words: [Option<Value>; 4],
        enabled: u32,
        [done, valid_mask]: [bool; 2],
    ) {
        let present =
            (0..4).filter(|&index| words[index].is_some()).map(|index| 1 << index).sum::<u32>();
        let undefined = self.b.undef(TypeId::FLOAT);
        let [x, y, z, w] = words.map(|word| self.bitcast(word.unwrap_or(undefined), TypeId::FLOAT));
        let [target, enabled] = [target, enabled | present].map(|bits| self.b.i32(bits));
        let [done, valid_mask] = [done, valid_mask].map(|flag| self.b.bool(flag));
        self.b.call(
            Intrinsic::Export,
            TypeId::VOID,
            &[target, enabled, x, y, z, w, done, valid_mask],
        );
    }
}
