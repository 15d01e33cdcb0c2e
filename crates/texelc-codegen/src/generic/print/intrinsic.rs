//! Spells intrinsics: as a generic opcode where LLVM has one, and otherwise as a call.

use texelc_ir::{Flags, Intrinsic};
use texelc_isa::Feature;

use super::arithmetic::opcode;
use super::body::Speller;
use super::lines::{Operand, Value, sign_extend};
use super::vectors::fills_registers;
use crate::generic::{Inst, PhysReg, Type};
use crate::{Dialect, Os};

/// The opcode of an intrinsic that works lane by lane, and the widths that llc selects it for.
fn generic_opcode(
    intrinsic: Intrinsic,
    speller: &Speller,
) -> Option<(&'static str, &'static [u32])> {
    use Intrinsic::*;
    let modern = speller.options.dialect > Dialect::Llvm14;
    // In IEEE mode llc quiets the operands first.
    let min_max: &[u32] = if speller.info.float_mode.ieee { &[] } else { &[16, 32, 64] };
    let approximate: &[u32] = if modern { &[16] } else { &[16, 32] };
    Some(match intrinsic {
        Fabs => ("fabs", &[16, 32, 64]),
        Canonicalize => ("fcanonicalize", &[16, 32, 64]),
        Fma | FMulAdd => ("fma", &[16, 32, 64]),
        Floor => ("ffloor", &[16, 32]),
        Ceil => ("fceil", &[16, 32]),
        Trunc => ("intrinsic_trunc", &[16, 32]),
        Rint => (if modern { "intrinsic_roundeven" } else { "frint" }, &[16, 32]),
        MinNum => ("fminnum", min_max),
        MaxNum => ("fmaxnum", min_max),
        Sqrt => ("fsqrt", approximate),
        Exp2 => ("fexp2", approximate),
        Log2 => ("flog2", approximate),
        FMed3 if speller.options.dialect == Dialect::Llvm22 => (
            "amdgpu_fmed3",
            if speller.info.target.has(Feature::PackedMath) { &[16, 32] } else { &[32] },
        ),
        // `float_function` spells these for `float`.
        Sin => ("fsin", &[]),
        Cos => ("fcos", &[]),
        Pow => ("fpow", &[]),
        CopySign => ("fcopysign", &[]),
        UAddSat if speller.info.target.has(Feature::IntClamp) => ("uaddsat", &[16, 32]),
        USubSat if speller.info.target.has(Feature::IntClamp) => ("usubsat", &[16, 32]),
        SMin | SMax | UMin | UMax => (intrinsic.name(), &[16, 32]),
        Abs | Ctpop | BitReverse | Bswap => (intrinsic.name(), &[32]),
        Ctlz => ("amdgpu_ffbh_u32", &[32]),
        Cttz => ("amdgpu_ffbl_b32", &[32]),
        _ => return None,
    })
}

/// For the intrinsics that llc selects as they are: whether they work across lanes, and whether
/// they have side effects. Its verifier compares both with its own table.
fn call_properties(intrinsic: Intrinsic) -> Option<(bool, bool)> {
    use Intrinsic::*;
    Some(match intrinsic {
        Rcp | Rsq | HwSqrt | HwExp2 | HwLog2 | HwSin | HwCos | Fract | FMed3 | FMulLegacy
        | FmaLegacy | FrexpMant | FrexpExp | Class | CubeId | CubeMa | CubeSc | CubeTc
        | CvtPkRtz | CvtPkNormI16 | CvtPkNormU16 | CvtPkI16 | CvtPkU16 | CvtPkU8F32 | FDot2
        | Ubfe | Sbfe | Sffbh | MulU24 | MulI24 | AlignByte | Perm | Lerp | SadU8 | SadHiU8
        | SadU16 | MsadU8 | SDot2 | UDot2 | SDot4 | UDot4 | SDot8 | UDot8 | InterpMov
        | InterpP1 | InterpP2 | InterpP1F16 | InterpP2F16 | LdsParamLoad | InterpInregP10
        | InterpInregP2 | InterpInregP10F16 | InterpInregP2F16 | Wqm | SoftWqm | PsLive
        | MbcntLo | MbcntHi => (false, false),
        StrictWqm | StrictWwm | WqmVote | SetInactive | Ballot | ICmpMask | FCmpMask
        | ReadFirstLane | ReadLane | WriteLane | MovDpp | UpdateDpp | Permlane16 | PermlaneX16
        | DsSwizzle | DsPermute | DsBpermute => (true, false),
        Export | ExportCompressed | Kill | WqmDemote | LiveMask | SWaitcnt | SSendMsg | SSleep => {
            (false, true)
        }
        SBarrier | WaveBarrier | InitExec | InitExecFromInput => (true, true),
        _ => return None,
    })
}

impl Speller<'_> {
    pub fn call(
        &mut self,
        opcode: &'static str,
        name: &str,
        results: &[Type],
        mut operands: Vec<Operand>,
    ) -> Vec<Value> {
        operands.insert(0, Operand::text(format_args!("intrinsic(@llvm.{name})")));
        self.lines.push(opcode, results, operands)
    }

    fn call_opcode(&self, across_lanes: bool, side_effects: bool) -> &'static str {
        match (across_lanes && self.options.dialect > Dialect::Llvm14, side_effects) {
            (false, false) => "G_INTRINSIC",
            (false, true) => "G_INTRINSIC_W_SIDE_EFFECTS",
            (true, false) => "G_INTRINSIC_CONVERGENT",
            (true, true) => "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS",
        }
    }

    pub fn first_lane(&mut self, value: Value) -> Value {
        let (opcode, ty) = (self.call_opcode(true, false), self.lines.ty(value));
        let first =
            self.call(opcode, Intrinsic::ReadFirstLane.name(), &[ty], vec![Operand::Typed(value)])
                [0];
        self.lines.require(ty.bits() == 32);
        first
    }

    pub fn intrinsic(
        &mut self,
        inst: &Inst,
        intrinsic: Intrinsic,
        operands: &[Value],
    ) -> Vec<Value> {
        let results = self.result_types(inst);
        if let Some((name, widths)) = generic_opcode(intrinsic, self) {
            let values: Vec<Value> = (0..)
                .zip(operands)
                .filter(|arg| !intrinsic.is_immediate(arg.0))
                .map(|arg| *arg.1)
                .collect();
            let lane = |speller: &mut Self, lanes: &[Value]| {
                speller.one_lane(intrinsic, inst.flags, lanes, name, widths)
            };
            return vec![self.lane_by_lane(results[0], &values, lane)];
        }
        match intrinsic {
            Intrinsic::SBufferLoad => return vec![self.scalar_buffer_load(inst, results[0])],
            Intrinsic::ImplicitBufferPtr if self.options.os == Os::Mesa3d => {
                self.live_in.extend([0, 1].map(PhysReg::Sgpr));
                return self.lines.push("COPY $sgpr0_sgpr1", &results, Vec::new());
            }
            _ => {}
        }
        let properties = call_properties(intrinsic);
        let (across_lanes, side_effects) = properties.unwrap_or((false, results.is_empty()));
        let regs = self.function.operands(inst).iter().enumerate();
        let arguments = regs.map(|(index, &reg)| match self.function.constant(reg) {
            Some(bits) if intrinsic.is_immediate(index) => {
                Operand::text(sign_extend(bits, self.function.ty(reg).bits()))
            }
            _ => Operand::Typed(self.value(reg)),
        });
        let values = self.call(
            self.call_opcode(across_lanes, side_effects),
            intrinsic.name(),
            &results,
            arguments.collect(),
        );
        // llc's legalizer splits values of other widths that move between lanes.
        let is_mask =
            matches!(intrinsic, Intrinsic::Ballot | Intrinsic::ICmpMask | Intrinsic::FCmpMask);
        let fits = |&ty: &Type| match across_lanes && !is_mask {
            true => matches!(ty.bits(), 1 | 32),
            false => ty == Type::S1 || self.is_native(ty) || fills_registers(ty),
        };
        let legal = properties.is_some() && results.iter().all(fits);
        let line = self.lines.last();
        line.live |= side_effects;
        line.illegal = (!legal).then(|| format!("llvm.{}", intrinsic.name()).into());
        values
    }

    fn one_lane(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        operands: &[Value],
        name: &str,
        widths: &[u32],
    ) -> Value {
        let ty = self.lines.ty(operands[0]);
        if ty == Type::S32
            && let Some(value) = self.float_function(intrinsic, flags, operands)
        {
            return value;
        }

        let value = self.lines.same(opcode(flags, name), operands);
        self.lines.require(widths.contains(&ty.bits()) && self.is_native(ty));
        if !matches!(intrinsic, Intrinsic::Ctlz | Intrinsic::Cttz) || ty != Type::S32 {
            return value;
        }
        // The hardware counts -1 bits in a zero.
        let width = self.lines.constant(ty, 32);
        self.lines.same("G_UMIN", &[value, width])
    }
}
