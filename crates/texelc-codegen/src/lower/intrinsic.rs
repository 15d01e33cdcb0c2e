//! Sends each intrinsic to its lowering. The match has no default arm, so a new intrinsic does not
//! compile until it has one here.

use super::float::{FMA, MAX, MIN, RCP, RSQ};
use super::{Inst, Lowerer, narrow};
use crate::abi::SystemValue;
use crate::scalar::Need::{M0, Sgpr, SgprOrInline, Vgpr};
use crate::scalar::{MachineOp, Op};
use crate::{Error, Os, Result};
use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};
use texelc_ir::BinaryOp::{Add, Mul, Sub};
use texelc_ir::IntPredicate::{Sgt, Slt, Ugt, Ult};
use texelc_ir::Intrinsic::{self, *};
use texelc_ir::address_space;
use texelc_isa::Opcode::*;
use texelc_isa::hsa::Field;

/// GFX11 waits if the first bit is clear, and GFX12 if the second is set.
const EXPORT_READY: u16 = 2;

impl Lowerer<'_> {
    #[rustfmt::skip]
    pub(super) fn intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        match intrinsic {
            Image(call) => self.image(inst, call),
            Buffer(buffer) => self.buffer(inst, buffer),
            SBufferLoad => self.scalar_buffer_load(inst),
            MakeBufferRsrc => self.make_descriptor(inst),
            MemCpy | MemMove | MemSet => self.block_transfer(inst, intrinsic),

            // Floats.
            Fabs => self.change_sign(inst, false),
            CopySign => self.map_lanes(inst, |this, bits, [x, from, _]| Ok(this.copy_sign(bits, x, from))),
            Canonicalize => self.unary(inst, Self::canonicalize),
            Floor => self.unary(inst, |this, bits, x| this.round_toward(false, bits, x)),
            Ceil => self.unary(inst, |this, bits, x| this.round_toward(true, bits, x)),
            Trunc => self.unary(inst, Self::truncate),
            Rint => self.unary(inst, Self::round_to_even),
            Round => self.unary(inst, Self::round),
            Sqrt => self.unary(inst, Self::square_root),
            Fma => self.map_float::<3>(inst, FMA, Some(v_pk_fma_f16)),
            FMulAdd | FMadFtz => self.multiply_add(inst, intrinsic == FMulAdd),
            MinNum | MinimumNum => self.number_bound(inst, MIN, v_pk_min_f16),
            MaxNum | MaximumNum => self.number_bound(inst, MAX, v_pk_max_f16),
            Minimum => self.map_lanes(inst, |this, bits, [a, b, _]| Ok(this.bound_or_nan(MIN, bits, a, b))),
            Maximum => self.map_lanes(inst, |this, bits, [a, b, _]| Ok(this.bound_or_nan(MAX, bits, a, b))),
            Exp2 if self.has_native_halves(inst) => self.up_to_32_bits::<1>(inst, v_exp_f16, v_exp_f32),
            Log2 if self.has_native_halves(inst) => self.up_to_32_bits::<1>(inst, v_log_f16, v_log_f32),
            Exp2 => self.in_floats(inst, |this, x, _| this.exp2(x)),
            Log2 => self.in_floats(inst, |this, x, _| this.log2(x)),
            Exp => self.in_floats(inst, |this, x, _| this.exponential(x, LOG2_E)),
            Exp10 => self.in_floats(inst, |this, x, _| this.exponential(x, LOG2_10)),
            Log => self.in_floats(inst, |this, x, _| this.logarithm(x, LN_2)),
            Log10 => self.in_floats(inst, |this, x, _| this.logarithm(x, LOG10_2)),
            Sin => self.in_floats(inst, |this, x, _| this.circular(v_sin_f32, x)),
            Cos => self.in_floats(inst, |this, x, _| this.circular(v_cos_f32, x)),
            Pow => self.in_floats(inst, Self::power),
            Powi => self.integer_power(inst),
            Ldexp => self.scale_by_exponent(inst),
            Frexp => self.significand_and_exponent(inst),
            FrexpMant => self.unary(inst, |this, bits, x| this.split_float(bits, x)[0]),
            FrexpExp => self.exponent(inst),
            IsFpClass | Class => self.map_lanes(inst, |this, bits, [x, classes, _]| Ok(narrow(this.is_in_class(bits, x, classes[0])))),
            FpToSiSat | FpToUiSat => self.saturating_to_integer(inst, intrinsic == FpToSiSat),
            LRint => self.round_to_integer(inst, Self::round_to_even),
            LRound => self.round_to_integer(inst, Self::round),
            Modf => self.fraction_and_whole(inst),
            FpTruncRound => self.narrow_with_rounding(inst),

            // Float instructions of the hardware.
            Rcp => self.map_float::<1>(inst, RCP, None),
            Rsq => self.map_float::<1>(inst, RSQ, None),
            RsqClamp => self.unary(inst, Self::finite_inverse_root),
            HwSqrt => self.map_float::<1>(inst, [v_sqrt_f16, v_sqrt_f32, v_sqrt_f64], None),
            Fract => self.map_float::<1>(inst, [v_fract_f16, v_fract_f32, v_fract_f64], None),
            HwExp2 => self.up_to_32_bits::<1>(inst, v_exp_f16, v_exp_f32),
            HwLog2 => self.up_to_32_bits::<1>(inst, v_log_f16, v_log_f32),
            HwSin => self.up_to_32_bits::<1>(inst, v_sin_f16, v_sin_f32),
            HwCos => self.up_to_32_bits::<1>(inst, v_cos_f16, v_cos_f32),
            FMed3 => self.up_to_32_bits::<3>(inst, v_med3_f16, v_med3_f32),
            FDivFast => self.map_lanes(inst, |this, _, [a, b, _]| Ok(narrow(this.divide_fast(a[0], b[0])))),
            DivScale => self.scale_for_division(inst),
            DivFmas => self.rescaling_multiply_add(inst),
            DivFixup => self.fix_quotient(inst),
            TrigPreop => self.segment_of_two_over_pi(inst),
            CvtOff => self.one_instruction(inst, v_cvt_off_f32_i4),
            FMulLegacy => self.one_instruction(inst, v_mul_legacy_f32),
            FmaLegacy => self.one_instruction(inst, v_fma_legacy_f32),
            CubeId => self.one_instruction(inst, v_cubeid_f32),
            CubeMa => self.one_instruction(inst, v_cubema_f32),
            CubeSc => self.one_instruction(inst, v_cubesc_f32),
            CubeTc => self.one_instruction(inst, v_cubetc_f32),
            CvtPkRtz => self.one_instruction(inst, v_cvt_pkrtz_f16_f32),
            CvtPkNormI16 => self.one_instruction(inst, v_cvt_pknorm_i16_f32),
            CvtPkNormU16 => self.one_instruction(inst, v_cvt_pknorm_u16_f32),
            CvtPkI16 => self.one_instruction(inst, v_cvt_pk_i16_i32),
            CvtPkU16 => self.one_instruction(inst, v_cvt_pk_u16_u32),
            CvtPkU8F32 => self.one_instruction(inst, v_cvt_pk_u8_f32),
            FDot2 => self.one_instruction(inst, v_dot2_f32_f16),
            FDot2F16 => self.float_dot(inst, v_dot2_f16_f16),
            FDot2Bf16 => self.float_dot(inst, v_dot2_bf16_bf16),
            FDot2F32Bf16 => self.float_dot(inst, v_dot2_f32_bf16),
            Dot4Fp8Fp8 => self.float_dot(inst, v_dot4_f32_fp8_fp8),
            Dot4Fp8Bf8 => self.float_dot(inst, v_dot4_f32_fp8_bf8),
            Dot4Bf8Fp8 => self.float_dot(inst, v_dot4_f32_bf8_fp8),
            Dot4Bf8Bf8 => self.float_dot(inst, v_dot4_f32_bf8_bf8),

            // Integers.
            SMin => self.integer_bound(inst, v_pk_min_i16, v_min_i32, Slt),
            SMax => self.integer_bound(inst, v_pk_max_i16, v_max_i32, Sgt),
            UMin => self.integer_bound(inst, v_pk_min_u16, v_min_u32, Ult),
            UMax => self.integer_bound(inst, v_pk_max_u16, v_max_u32, Ugt),
            Abs => self.map_integers(inst, |this, bits, [x, ..]| this.magnitude(bits, x)),
            Ctpop => self.map_integers(inst, |this, bits, [x, ..]| this.count_ones(bits, x)),
            Ctlz | Cttz => self.zeros_at_end(inst, intrinsic == Ctlz),
            BitReverse | Bswap => self.reversal(inst, intrinsic == Bswap),
            Fshl | Fshr => self.map_integers(inst, |this, bits, args| this.funnel_shift(intrinsic == Fshl, bits, args)),
            UAddSat | SAddSat => self.map_integers(inst, |this, bits, [a, b, _]| this.saturating(Add, intrinsic == SAddSat, bits, a, b)),
            USubSat | SSubSat => self.map_integers(inst, |this, bits, [a, b, _]| this.saturating(Sub, intrinsic == SSubSat, bits, a, b)),
            UAddOverflow | SAddOverflow => self.overflowing(inst, Add, intrinsic == SAddOverflow),
            USubOverflow | SSubOverflow => self.overflowing(inst, Sub, intrinsic == SSubOverflow),
            UMulOverflow | SMulOverflow => self.overflowing(inst, Mul, intrinsic == SMulOverflow),
            UShlSat | SShlSat => self.saturating_shift(inst, intrinsic == SShlSat),
            UCmp | SCmp => self.three_way(inst, intrinsic == SCmp),
            PtrMask => self.mask_pointer(inst),

            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMin | ReduceSMax | ReduceUMin
            | ReduceUMax | ReduceFAdd | ReduceFMul | ReduceFMin | ReduceFMax | ReduceFMinimum
            | ReduceFMaximum => self.reduce(inst, intrinsic),

            // Integer instructions of the hardware.
            Ubfe => self.one_instruction(inst, v_bfe_u32),
            Sbfe => self.one_instruction(inst, v_bfe_i32),
            Sffbh => self.one_instruction(inst, v_ffbh_i32),
            MulU24 => self.one_instruction(inst, v_mul_u32_u24),
            MulI24 => self.one_instruction(inst, v_mul_i32_i24),
            MulHiU24 => self.one_instruction(inst, v_mul_hi_u32_u24),
            MulHiI24 => self.one_instruction(inst, v_mul_hi_i32_i24),
            AlignByte => self.one_instruction(inst, v_alignbyte_b32),
            Perm => self.one_instruction(inst, v_perm_b32),
            Lerp => self.one_instruction(inst, v_lerp_u8),
            SadU8 => self.one_instruction(inst, v_sad_u8),
            SadHiU8 => self.one_instruction(inst, v_sad_hi_u8),
            SadU16 => self.one_instruction(inst, v_sad_u16),
            MsadU8 => self.one_instruction(inst, v_msad_u8),
            QsadPk => self.sliding_differences(inst, v_qsad_pk_u16_u8),
            MqsadPk => self.sliding_differences(inst, v_mqsad_pk_u16_u8),
            MqsadU32 => self.sliding_differences(inst, v_mqsad_u32_u8),
            SDot2 => self.one_instruction(inst, v_dot2_i32_i16),
            UDot2 => self.one_instruction(inst, v_dot2_u32_u16),
            UDot4 => self.one_instruction(inst, v_dot4_u32_u8),
            UDot8 => self.one_instruction(inst, v_dot8_u32_u4),
            SDot4 => self.signed_dot(inst, v_dot4_i32_i8, v_dot4_i32_iu8),
            SDot8 => self.signed_dot(inst, v_dot8_i32_i4, v_dot8_i32_iu4),
            SuDot4 => self.mixed_dot(inst, v_dot4_i32_iu8),
            SuDot8 => self.mixed_dot(inst, v_dot8_i32_iu4),

            // Inputs and outputs of a stage.
            InterpMov => self.interpolate(inst, v_interp_mov_f32, 1),
            InterpP1 => self.interpolate(inst, v_interp_p1_f32, 1),
            InterpP2 => self.interpolate(inst, v_interp_p2_f32, 2),
            InterpP1F16 => self.interpolate(inst, v_interp_p1ll_f16, 1),
            InterpP2F16 => self.interpolate(inst, v_interp_p2_f16, 2),
            LdsParamLoad => self.interpolate(inst, lds_param_load, 0),
            InterpInregP10 => self.interpolate_registers(inst, v_interp_p10_f32, 0),
            InterpInregP2 => self.interpolate_registers(inst, v_interp_p2_f32_inreg, 0),
            InterpInregP10F16 => self.interpolate_registers(inst, v_interp_p10_f16_f32, 0b101),
            InterpInregP2F16 => self.interpolate_registers(inst, v_interp_p2_f16_f32, 0b001),
            InterpP10RtzF16 => self.interpolate_registers(inst, v_interp_p10_rtz_f16_f32, 0b101),
            InterpP2RtzF16 => self.interpolate_registers(inst, v_interp_p2_rtz_f16_f32, 0b001),
            Export | ExportCompressed | ExportRow => self.export(inst, intrinsic),
            WavefrontSize => self.known_word(inst, self.target.wave_size()),
            GroupStaticSize => self.known_word(inst, self.abi.lds.static_size()?),
            WaveId => self.architected(inst, SystemValue::WaveId),
            ImplicitBufferPtr if self.options.os == Os::Mesa3d => self.implicit_buffer(inst),

            // What a kernel is launched with.
            WorkgroupIdX => self.workgroup_id(inst, 0),
            WorkgroupIdY => self.workgroup_id(inst, 1),
            WorkgroupIdZ => self.workgroup_id(inst, 2),
            WorkitemIdX => self.workitem_id(inst, 0),
            WorkitemIdY => self.workitem_id(inst, 1),
            WorkitemIdZ => self.workitem_id(inst, 2),
            DispatchPtr => self.user_input(inst, Field::DispatchPointer),
            QueuePtr => self.user_input(inst, Field::QueuePointer),
            KernargSegmentPtr => self.user_input(inst, Field::KernargPointer),
            DispatchId => self.user_input(inst, Field::DispatchId),
            ImplicitArgPtr => self.hidden_arguments(inst),
            IsShared => self.is_in_aperture(inst, address_space::LOCAL),
            IsPrivate => self.is_in_aperture(inst, address_space::PRIVATE),

            // Products of matrices.
            WmmaF32F16 => self.float_matrices(inst, v_wmma_f32_16x16x16_f16),
            WmmaF32Bf16 => self.float_matrices(inst, v_wmma_f32_16x16x16_bf16),
            WmmaF16F16 | WmmaF16F16Tied => self.float_matrices(inst, v_wmma_f16_16x16x16_f16),
            WmmaBf16Bf16 | WmmaBf16Bf16Tied => self.float_matrices(inst, v_wmma_bf16_16x16x16_bf16),
            WmmaIu8 => self.integer_matrices(inst, v_wmma_i32_16x16x16_iu8),
            WmmaIu4 => self.integer_matrices(inst, v_wmma_i32_16x16x16_iu4),
            WmmaIu4Deep => self.integer_matrices(inst, v_wmma_i32_16x16x32_iu4),

            // Which lanes run.
            Kill => self.kill(inst, Op::Kill),
            WqmDemote => self.kill(inst, Op::Demote),
            PsLive | LiveMask => self.lane_query(inst, Op::IsLive),
            WqmVote => self.lane_query(inst, Op::QuadAny),
            Wqm | SoftWqm => self.whole_quad_value(inst, intrinsic == Wqm),
            StrictWwm | StrictWqm => self.strict_value(inst, intrinsic == StrictWqm),
            SetInactive => self.set_inactive(inst),
            InitExec | InitExecFromInput => self.check_exec_set_up(),

            // Across lanes.
            Ballot => self.ballot(inst, self.operand(inst, 0)),
            InverseBallot => self.lane_query(inst, Op::FromMask),
            ICmpMask | FCmpMask => self.compare_mask(inst, intrinsic == FCmpMask),
            MbcntLo => self.one_instruction(inst, v_mbcnt_lo_u32_b32),
            MbcntHi => self.one_instruction(inst, v_mbcnt_hi_u32_b32),
            ReadFirstLane => self.read_first_lane(inst),
            ReadLane => self.exchange(inst, MachineOp::scalar(v_readlane_b32, &[Vgpr, SgprOrInline], 1), &[0, 1]),
            WriteLane => self.write_lane(inst),
            MovDpp => self.exchange(inst, self.dpp(inst, 1)?, &[0, 0]),
            UpdateDpp => self.exchange(inst, self.dpp(inst, 2)?, &[1, 0]),
            MovDpp8 => self.exchange(inst, self.dpp8(inst)?, &[0]),
            Permlane16 => self.permute_rows(inst, v_permlane16_b32),
            PermlaneX16 => self.permute_rows(inst, v_permlanex16_b32),
            Permlane64 => self.swap_halves(inst),
            DsSwizzle => self.swizzle(inst),
            DsPermute => self.exchange(inst, MachineOp::vector(self.require(ds_permute_b32)?, &[Vgpr, Vgpr]), &[0, 1]),
            DsBpermute => self.exchange(inst, MachineOp::vector(self.require(ds_bpermute_b32)?, &[Vgpr, Vgpr]), &[0, 1]),
            WaveReduceAdd | WaveReduceSub | WaveReduceAnd | WaveReduceOr | WaveReduceXor | WaveReduceUMin
            | WaveReduceUMax | WaveReduceSMin | WaveReduceSMax | WaveReduceFAdd | WaveReduceFSub
            | WaveReduceFMin | WaveReduceFMax => Err(Error::internal("a reduction has not been expanded")),

            // LDS, the global data share, and streamout.
            DsAppend => self.count_lanes(inst, ds_append),
            DsConsume => self.count_lanes(inst, ds_consume),
            DsOrderedAdd | DsOrderedSwap => self.ordered_count(inst, intrinsic == DsOrderedSwap),
            DsAddGsReg => self.streamout_register(inst, ds_add_gs_reg_rtn),
            DsSubGsReg => self.streamout_register(inst, ds_sub_gs_reg_rtn),
            GlobalAtomicOrderedAdd => self.ordered_add(inst),
            DsBvhStack => self.ray_stack(inst, ds_bvh_stack_rtn_b32),
            DsBvhStackPush8 => self.ray_stack(inst, ds_bvh_stack_push8_pop1_rtn_b32),
            DsBvhStackPush8Pop2 => self.ray_stack(inst, ds_bvh_stack_push8_pop2_rtn_b64),
            LdsDirectLoad => self.direct_load(inst),
            RawBufferLoadLds | RawPtrBufferLoadLds | StructBufferLoadLds | StructPtrBufferLoadLds => self.load_into_lds(inst, true),
            GlobalLoadLds | LoadToLds => self.load_into_lds(inst, false),

            // Waits and caches.
            SWaitLoad => self.scalar_instruction(inst, s_wait_loadcnt, &[]),
            SWaitStore => self.scalar_instruction(inst, s_wait_storecnt, &[]),
            SWaitSample => self.scalar_instruction(inst, s_wait_samplecnt, &[]),
            SWaitBvh => self.scalar_instruction(inst, s_wait_bvhcnt, &[]),
            SWaitExp => self.scalar_instruction(inst, s_wait_expcnt, &[]),
            SWaitDs => self.scalar_instruction(inst, s_wait_dscnt, &[]),
            SWaitKm => self.scalar_instruction(inst, s_wait_kmcnt, &[]),
            SWaitExportReady => self.with_immediate(s_wait_event, EXPORT_READY),
            SDcacheInv => self.scalar_instruction(inst, s_dcache_inv, &[]),
            SDcacheInvVol => self.scalar_instruction(inst, s_dcache_inv_vol, &[]),
            SDcacheWb => self.scalar_instruction(inst, s_dcache_wb, &[]),
            SDcacheWbVol => self.scalar_instruction(inst, s_dcache_wb_vol, &[]),
            BufferWbinvl1 => self.scalar_instruction(inst, buffer_wbinvl1, &[]),
            BufferWbinvl1Vol => self.scalar_instruction(inst, buffer_wbinvl1_vol, &[]),
            BufferWbinvl1Sc => self.scalar_instruction(inst, buffer_wbinvl1_sc, &[]),

            // The scalar unit.
            RelocConstant => self.loader_constant(inst),
            ReadRegister => self.named_register(inst),
            SWqm => self.mask_instruction(inst, [s_wqm_b32, s_wqm_b64]),
            SQuadmask => self.mask_instruction(inst, [s_quadmask_b32, s_quadmask_b64]),
            SBitReplicate => self.mask_instruction(inst, [s_bitreplicate_b64_b32; 2]),
            STraceData => self.trace_data(inst),
            STraceDataImm => self.scalar_instruction(inst, s_ttracedata_imm, &[]),
            SIncPerfLevel => self.scalar_instruction(inst, s_incperflevel, &[]),
            SDecPerfLevel => self.scalar_instruction(inst, s_decperflevel, &[]),
            Trap | EndPgm => self.end_wave(intrinsic == Trap),
            DebugTrap => self.breakpoint(inst),
            SBarrier => self.barrier(),
            SBarrierSignal => self.signal_barrier(inst),
            SBarrierWait => self.scalar_instruction(inst, s_barrier_wait, &[]),
            WaveBarrier | SNop => self.scalar_instruction(inst, s_nop, &[]),
            SWaitcnt => self.wait(inst),
            SSendMsg => self.scalar_instruction(inst, s_sendmsg, &[M0]),
            SSendMsgHalt => self.scalar_instruction(inst, s_sendmsghalt, &[M0]),
            SSendMsgRtn => self.returning_message(inst),
            SSleep => self.scalar_instruction(inst, s_sleep, &[]),
            SSetPrio => self.scalar_instruction(inst, s_setprio, &[]),
            SGetReg => self.scalar_instruction(inst, s_getreg_b32, &[]),
            SSetReg => self.scalar_instruction(inst, s_setreg_b32, &[Sgpr]),
            SGetPc => self.program_counter(inst),
            SMemTime | ReadCycleCounter => self.scalar_instruction(inst, s_memtime, &[]),
            SMemRealTime => self.scalar_instruction(inst, s_memrealtime, &[]),

            ImplicitBufferPtr => {
                let cause = format!("llvm.{} is not supported in a shader for this target", intrinsic.name());
                Err(Error::unsupported(cause).with_remedy("a shader gets its system values as parameters"))
            }
        }
    }
}
