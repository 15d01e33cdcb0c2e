//! The table of intrinsics: variant, names and signature.

use super::{BufferIntrinsic, ImageIntrinsic};

macro_rules! intrinsics {
    ($($variant:ident $name:literal $(| $alias:literal)* $signature:literal;)*) => {
        /// A called intrinsic. Arguments are in LLVM 22's order, whatever the input's age.
        ///
        /// A signature lists the result's type, then the arguments as `name:type`; `#` marks an
        /// immediate. A capital stands for the same type throughout one call: `F` floats, `I` and
        /// `J` integers (each a scalar, or a vector as long as the others), `S` a scalar float,
        /// `W` `i32` or `i64`, `N` a scalar integer, `P` and `Q` pointers, `X` 32 bits, `E`
        /// and `T` any scalar or vector. `B` is `i1`, or a vector of it as long as the others.
        /// `e` is the vector's element, and `md` a metadata string. `bf16` may be an `i16`.
        ///
        /// The readers drop calls that only inform an optimizer or a debugger (`llvm.lifetime.*`,
        /// `llvm.assume`, `llvm.dbg.*`), and replace `llvm.expect` with its argument.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            /// `llvm.amdgcn.image.*` and its retired forms; see [`Module::image_call`](crate::Module::image_call).
            Image(ImageIntrinsic),
            /// `llvm.amdgcn.{raw,struct}[.ptr].[t]buffer.*`; see [`Module::buffer_call`](crate::Module::buffer_call).
            Buffer(BufferIntrinsic),
            $(#[doc = concat!("`llvm.", $name, "`: `", $signature, "`")] $variant,)*
        }

        impl Intrinsic {
            pub(super) const LISTED: &[Self] = &[$(Self::$variant,)*];

            pub(super) fn from_stem(stem: &str) -> Option<Self> {
                match stem {
                    $($name $(| $alias)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn listed_signature(self) -> &'static str {
                match self {
                    Self::Image(_) | Self::Buffer(_) => "",
                    $(Self::$variant => $signature,)*
                }
            }

            /// The name after `llvm.`, without type suffixes. For images and buffers, the family's.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Image(_) => "amdgcn.image",
                    Self::Buffer(_) => "amdgcn.buffer",
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

intrinsics! {
    // Floats.
    Fabs "fabs" "F x:F";
    CopySign "copysign" "F magnitude:F sign:F";
    Canonicalize "canonicalize" "F x:F";
    Floor "floor" "F x:F";
    Ceil "ceil" "F x:F";
    Trunc "trunc" | "AMDGPU.trunc" "F x:F";
    Rint "rint" | "nearbyint" | "roundeven" | "AMDIL.round.nearest" "F x:F";
    Round "round" "F x:F";
    Sqrt "sqrt" "F x:F";
    Exp2 "exp2" | "AMDIL.exp" "F x:F";
    Exp "exp" "F x:F";
    Exp10 "exp10" "F x:F";
    Log2 "log2" "F x:F";
    Log "log" "F x:F";
    Log10 "log10" "F x:F";
    Sin "sin" "F radians:F";
    Cos "cos" "F radians:F";
    Pow "pow" "F x:F y:F";
    Powi "powi" "F x:F n:N";
    Fma "fma" "F a:F b:F c:F";
    FMulAdd "fmuladd" "F a:F b:F c:F";
    MinNum "minnum" "F a:F b:F";
    MaxNum "maxnum" "F a:F b:F";
    Minimum "minimum" "F a:F b:F";
    Maximum "maximum" "F a:F b:F";
    MinimumNum "minimumnum" "F a:F b:F";
    MaximumNum "maximumnum" "F a:F b:F";
    Ldexp "ldexp" | "amdgcn.ldexp" "F x:F exponent:I";
    Frexp "frexp" "{F,I} x:F";
    IsFpClass "is.fpclass" "B x:F classes:#i32";
    FpToSiSat "fptosi.sat" "I x:F";
    FpToUiSat "fptoui.sat" "I x:F";
    LRint "lrint" | "llrint" "I x:F";
    LRound "lround" | "llround" "I x:F";
    Modf "modf" "{F,F} x:F";
    FpTruncRound "fptrunc.round" "T x:F rounding:#md";

    // Integers.
    Abs "abs" "I x:I minimum_is_poison:#i1";
    SMin "smin" "I a:I b:I";
    SMax "smax" "I a:I b:I";
    UMin "umin" "I a:I b:I";
    UMax "umax" "I a:I b:I";
    Ctpop "ctpop" "I x:I";
    Ctlz "ctlz" "I x:I zero_is_poison:#i1";
    Cttz "cttz" "I x:I zero_is_poison:#i1";
    BitReverse "bitreverse" | "AMDGPU.brev" "I x:I";
    Bswap "bswap" "I x:I";
    Fshl "fshl" "I high:I low:I amount:I";
    Fshr "fshr" "I high:I low:I amount:I";
    UAddSat "uadd.sat" "I a:I b:I";
    USubSat "usub.sat" "I a:I b:I";
    SAddSat "sadd.sat" "I a:I b:I";
    SSubSat "ssub.sat" "I a:I b:I";
    UAddOverflow "uadd.with.overflow" "{I,B} a:I b:I";
    USubOverflow "usub.with.overflow" "{I,B} a:I b:I";
    UMulOverflow "umul.with.overflow" "{I,B} a:I b:I";
    SAddOverflow "sadd.with.overflow" "{I,B} a:I b:I";
    SSubOverflow "ssub.with.overflow" "{I,B} a:I b:I";
    SMulOverflow "smul.with.overflow" "{I,B} a:I b:I";
    UShlSat "ushl.sat" "I x:I amount:I";
    SShlSat "sshl.sat" "I x:I amount:I";
    UCmp "ucmp" "J a:I b:I";
    SCmp "scmp" "J a:I b:I";

    // Across the elements of a vector.
    ReduceAdd "vector.reduce.add" "e x:I";
    ReduceMul "vector.reduce.mul" "e x:I";
    ReduceAnd "vector.reduce.and" "e x:I";
    ReduceOr "vector.reduce.or" "e x:I";
    ReduceXor "vector.reduce.xor" "e x:I";
    ReduceSMin "vector.reduce.smin" "e x:I";
    ReduceSMax "vector.reduce.smax" "e x:I";
    ReduceUMin "vector.reduce.umin" "e x:I";
    ReduceUMax "vector.reduce.umax" "e x:I";
    ReduceFAdd "vector.reduce.fadd" "e start:e x:F";
    ReduceFMul "vector.reduce.fmul" "e start:e x:F";
    ReduceFMin "vector.reduce.fmin" "e x:F";
    ReduceFMax "vector.reduce.fmax" "e x:F";
    ReduceFMinimum "vector.reduce.fminimum" "e x:F";
    ReduceFMaximum "vector.reduce.fmaximum" "e x:F";

    // Memory and control.
    PtrMask "ptrmask" "P pointer:P mask:N";
    MemCpy "memcpy" | "memcpy.inline" "void to:P from:Q bytes:N volatile:#i1";
    MemMove "memmove" "void to:P from:Q bytes:N volatile:#i1";
    MemSet "memset" | "memset.inline" "void to:P byte:i8 bytes:N volatile:#i1";
    Trap "trap" "void";
    DebugTrap "debugtrap" "void";
    ReadRegister "read_register" | "read_volatile_register" "W name:#md";
    ReadCycleCounter "readcyclecounter" "i64";

    // Float instructions of the hardware.
    Rcp "amdgcn.rcp" | "AMDGPU.rcp" "S x:S";
    Rsq "amdgcn.rsq" | "AMDGPU.rsq" "S x:S";
    RsqClamp "amdgcn.rsq.clamp" | "AMDGPU.rsq.clamped" "S x:S";
    HwSqrt "amdgcn.sqrt" "S x:S";
    HwExp2 "amdgcn.exp2" "S x:S";
    HwLog2 "amdgcn.log" "S x:S";
    HwSin "amdgcn.sin" "S turns:S";
    HwCos "amdgcn.cos" "S turns:S";
    Fract "amdgcn.fract" | "AMDGPU.fract" | "AMDIL.fraction" "S x:S";
    FMed3 "amdgcn.fmed3" "S a:S b:S c:S";
    FMulLegacy "amdgcn.fmul.legacy" "f32 a:f32 b:f32";
    FmaLegacy "amdgcn.fma.legacy" "f32 a:f32 b:f32 c:f32";
    FMadFtz "amdgcn.fmad.ftz" "S a:S b:S c:S";
    FDivFast "amdgcn.fdiv.fast" "f32 a:f32 b:f32";
    DivScale "amdgcn.div.scale" "{S,i1} numerator:S denominator:S scales_numerator:#i1";
    DivFmas "amdgcn.div.fmas" "S a:S b:S c:S is_scaled:i1";
    DivFixup "amdgcn.div.fixup" "S quotient:S denominator:S numerator:S";
    TrigPreop "amdgcn.trig.preop" "S x:S segment:i32";
    CvtOff "amdgcn.cvt.off.f32.i4" "f32 x:i32";
    FrexpMant "amdgcn.frexp.mant" "S x:S";
    FrexpExp "amdgcn.frexp.exp" "N x:S";
    Class "amdgcn.class" "i1 x:S classes:i32";
    CubeId "amdgcn.cubeid" "f32 x:f32 y:f32 z:f32";
    CubeMa "amdgcn.cubema" "f32 x:f32 y:f32 z:f32";
    CubeSc "amdgcn.cubesc" "f32 x:f32 y:f32 z:f32";
    CubeTc "amdgcn.cubetc" "f32 x:f32 y:f32 z:f32";
    CvtPkRtz "amdgcn.cvt.pkrtz" "v2f16 low:f32 high:f32";
    CvtPkNormI16 "amdgcn.cvt.pknorm.i16" "v2i16 low:f32 high:f32";
    CvtPkNormU16 "amdgcn.cvt.pknorm.u16" "v2i16 low:f32 high:f32";
    CvtPkI16 "amdgcn.cvt.pk.i16" "v2i16 low:i32 high:i32";
    CvtPkU16 "amdgcn.cvt.pk.u16" "v2i16 low:i32 high:i32";
    CvtPkU8F32 "amdgcn.cvt.pk.u8.f32" "i32 x:f32 byte:i32 old:i32";
    FDot2 "amdgcn.fdot2" "f32 a:v2f16 b:v2f16 c:f32 clamp:#i1";
    FDot2F16 "amdgcn.fdot2.f16.f16" "f16 a:v2f16 b:v2f16 c:f16";
    FDot2Bf16 "amdgcn.fdot2.bf16.bf16" "bf16 a:v2bf16 b:v2bf16 c:bf16";
    FDot2F32Bf16 "amdgcn.fdot2.f32.bf16" "f32 a:v2bf16 b:v2bf16 c:f32 clamp:#i1";
    Dot4Fp8Fp8 "amdgcn.dot4.f32.fp8.fp8" "f32 a:i32 b:i32 c:f32";
    Dot4Fp8Bf8 "amdgcn.dot4.f32.fp8.bf8" "f32 a:i32 b:i32 c:f32";
    Dot4Bf8Fp8 "amdgcn.dot4.f32.bf8.fp8" "f32 a:i32 b:i32 c:f32";
    Dot4Bf8Bf8 "amdgcn.dot4.f32.bf8.bf8" "f32 a:i32 b:i32 c:f32";

    // Integer instructions of the hardware.
    Ubfe "amdgcn.ubfe" | "AMDGPU.bfe.u32" "W x:W offset:i32 width:i32";
    Sbfe "amdgcn.sbfe" | "AMDGPU.bfe.i32" "W x:W offset:i32 width:i32";
    Sffbh "amdgcn.sffbh" | "AMDGPU.flbit.i32" "W x:W";
    MulU24 "amdgcn.mul.u24" "W a:i32 b:i32";
    MulI24 "amdgcn.mul.i24" "W a:i32 b:i32";
    MulHiU24 "amdgcn.mulhi.u24" "i32 a:i32 b:i32";
    MulHiI24 "amdgcn.mulhi.i24" "i32 a:i32 b:i32";
    AlignByte "amdgcn.alignbyte" "i32 high:i32 low:i32 bytes:i32";
    Perm "amdgcn.perm" "i32 high:i32 low:i32 selector:i32";
    Lerp "amdgcn.lerp" "i32 a:i32 b:i32 round:i32";
    SadU8 "amdgcn.sad.u8" "i32 a:i32 b:i32 c:i32";
    SadHiU8 "amdgcn.sad.hi.u8" "i32 a:i32 b:i32 c:i32";
    SadU16 "amdgcn.sad.u16" "i32 a:i32 b:i32 c:i32";
    MsadU8 "amdgcn.msad.u8" "i32 a:i32 b:i32 c:i32";
    QsadPk "amdgcn.qsad.pk.u16.u8" "i64 a:i64 b:i32 c:i64";
    MqsadPk "amdgcn.mqsad.pk.u16.u8" "i64 a:i64 b:i32 c:i64";
    MqsadU32 "amdgcn.mqsad.u32.u8" "v4i32 a:i64 b:i32 c:v4i32";
    SDot2 "amdgcn.sdot2" "i32 a:v2i16 b:v2i16 c:i32 clamp:#i1";
    UDot2 "amdgcn.udot2" "i32 a:v2i16 b:v2i16 c:i32 clamp:#i1";
    SDot4 "amdgcn.sdot4" "i32 a:i32 b:i32 c:i32 clamp:#i1";
    UDot4 "amdgcn.udot4" "i32 a:i32 b:i32 c:i32 clamp:#i1";
    SDot8 "amdgcn.sdot8" "i32 a:i32 b:i32 c:i32 clamp:#i1";
    UDot8 "amdgcn.udot8" "i32 a:i32 b:i32 c:i32 clamp:#i1";
    SuDot4 "amdgcn.sudot4" "i32 a_signed:#i1 a:i32 b_signed:#i1 b:i32 c:i32 clamp:#i1";
    SuDot8 "amdgcn.sudot8" "i32 a_signed:#i1 a:i32 b_signed:#i1 b:i32 c:i32 clamp:#i1";

    // Inputs and outputs of a stage.
    InterpMov "amdgcn.interp.mov" "f32 vertex:#i32 channel:#i32 attribute:#i32 m0:i32";
    InterpP1 "amdgcn.interp.p1" "f32 i:f32 channel:#i32 attribute:#i32 m0:i32";
    InterpP2 "amdgcn.interp.p2" "f32 p1:f32 j:f32 channel:#i32 attribute:#i32 m0:i32";
    InterpP1F16 "amdgcn.interp.p1.f16" "f32 i:f32 channel:#i32 attribute:#i32 high:#i1 m0:i32";
    InterpP2F16 "amdgcn.interp.p2.f16" "f16 p1:f32 j:f32 channel:#i32 attribute:#i32 high:#i1 m0:i32";
    LdsParamLoad "amdgcn.lds.param.load" "f32 channel:#i32 attribute:#i32 m0:i32";
    InterpInregP10 "amdgcn.interp.inreg.p10" "f32 p:f32 i:f32 p0:f32";
    InterpInregP2 "amdgcn.interp.inreg.p2" "f32 p:f32 j:f32 p10:f32";
    InterpInregP10F16 "amdgcn.interp.inreg.p10.f16" "f32 p:f32 i:f32 p0:f32 high:#i1";
    InterpInregP2F16 "amdgcn.interp.inreg.p2.f16" "f16 p:f32 j:f32 p10:f32 high:#i1";
    InterpP10RtzF16 "amdgcn.interp.p10.rtz.f16" "f32 p:f32 i:f32 p0:f32 high:#i1";
    InterpP2RtzF16 "amdgcn.interp.p2.rtz.f16" "f16 p:f32 j:f32 p10:f32 high:#i1";
    Export "amdgcn.exp" "void target:#i32 enable:#i32 x:X y:X z:X w:X done:#i1 valid_mask:#i1";
    ExportCompressed "amdgcn.exp.compr" "void target:#i32 enable:#i32 xy:X zw:X done:#i1 valid_mask:#i1";
    ExportRow "amdgcn.exp.row" "void target:#i32 enable:#i32 x:X y:X z:X w:X done:#i1 row:i32";
    WorkitemIdX "amdgcn.workitem.id.x" | "r600.read.tidig.x" "i32";
    WorkitemIdY "amdgcn.workitem.id.y" | "r600.read.tidig.y" "i32";
    WorkitemIdZ "amdgcn.workitem.id.z" | "r600.read.tidig.z" "i32";
    WorkgroupIdX "amdgcn.workgroup.id.x" "i32";
    WorkgroupIdY "amdgcn.workgroup.id.y" "i32";
    WorkgroupIdZ "amdgcn.workgroup.id.z" "i32";
    WaveId "amdgcn.wave.id" "i32";
    WavefrontSize "amdgcn.wavefrontsize" "i32";
    ImplicitBufferPtr "amdgcn.implicit.buffer.ptr" "p4";
    GroupStaticSize "amdgcn.groupstaticsize" "i32";

    // What a kernel is launched with.
    DispatchPtr "amdgcn.dispatch.ptr" "p4";
    QueuePtr "amdgcn.queue.ptr" "p4";
    KernargSegmentPtr "amdgcn.kernarg.segment.ptr" "p4";
    ImplicitArgPtr "amdgcn.implicitarg.ptr" "p4";
    DispatchId "amdgcn.dispatch.id" "i64";
    IsShared "amdgcn.is.shared" "i1 pointer:p0";
    IsPrivate "amdgcn.is.private" "i1 pointer:p0";

    // Products of matrices, which a wave's lanes share.
    WmmaF32F16 "amdgcn.wmma.f32.16x16x16.f16" "T a:E b:E c:T";
    WmmaF32Bf16 "amdgcn.wmma.f32.16x16x16.bf16" "T a:E b:E c:T";
    WmmaF16F16 "amdgcn.wmma.f16.16x16x16.f16" "T a:E b:E c:T high:#i1";
    WmmaBf16Bf16 "amdgcn.wmma.bf16.16x16x16.bf16" "T a:E b:E c:T high:#i1";
    WmmaF16F16Tied "amdgcn.wmma.f16.16x16x16.f16.tied" "T a:E b:E c:T high:#i1";
    WmmaBf16Bf16Tied "amdgcn.wmma.bf16.16x16x16.bf16.tied" "T a:E b:E c:T high:#i1";
    WmmaIu8 "amdgcn.wmma.i32.16x16x16.iu8" "T a_signed:#i1 a:E b_signed:#i1 b:E c:T clamp:#i1";
    WmmaIu4 "amdgcn.wmma.i32.16x16x16.iu4" "T a_signed:#i1 a:E b_signed:#i1 b:E c:T clamp:#i1";
    WmmaIu4Deep "amdgcn.wmma.i32.16x16x32.iu4" "T a_signed:#i1 a:E b_signed:#i1 b:E c:T clamp:#i1";

    // Which lanes run.
    Kill "amdgcn.kill" "void keep:i1";
    WqmDemote "amdgcn.wqm.demote" "void keep:i1";
    PsLive "amdgcn.ps.live" "i1";
    LiveMask "amdgcn.live.mask" "i1";
    Wqm "amdgcn.wqm" "T x:T";
    SoftWqm "amdgcn.softwqm" "T x:T";
    StrictWqm "amdgcn.strict.wqm" "T x:T";
    StrictWwm "amdgcn.strict.wwm" | "amdgcn.wwm" "T x:T";
    WqmVote "amdgcn.wqm.vote" "i1 x:i1";
    SetInactive "amdgcn.set.inactive" "T active:T inactive:T";
    InitExec "amdgcn.init.exec" "void mask:#i64";
    InitExecFromInput "amdgcn.init.exec.from.input" "void input:i32 shift:#i32";
    EndPgm "amdgcn.endpgm" "void";

    // Across lanes.
    Ballot "amdgcn.ballot" "W x:i1";
    InverseBallot "amdgcn.inverse.ballot" "i1 mask:W";
    ICmpMask "amdgcn.icmp" "W a:N b:N predicate:#i32";
    FCmpMask "amdgcn.fcmp" "W a:S b:S predicate:#i32";
    MbcntLo "amdgcn.mbcnt.lo" "i32 mask:i32 base:i32";
    MbcntHi "amdgcn.mbcnt.hi" "i32 mask:i32 base:i32";
    ReadFirstLane "amdgcn.readfirstlane" "T x:T";
    ReadLane "amdgcn.readlane" "T x:T lane:i32";
    WriteLane "amdgcn.writelane" "T x:T lane:i32 old:T";
    MovDpp "amdgcn.mov.dpp" "T x:T control:#i32 row_mask:#i32 bank_mask:#i32 bound_ctrl:#i1";
    UpdateDpp "amdgcn.update.dpp" "T old:T x:T control:#i32 row_mask:#i32 bank_mask:#i32 bound_ctrl:#i1";
    MovDpp8 "amdgcn.mov.dpp8" "T x:T selectors:#i32";
    Permlane16 "amdgcn.permlane16" "T old:T x:T low:i32 high:i32 fetch_inactive:#i1 bound_ctrl:#i1";
    PermlaneX16 "amdgcn.permlanex16" "T old:T x:T low:i32 high:i32 fetch_inactive:#i1 bound_ctrl:#i1";
    Permlane64 "amdgcn.permlane64" "T x:T";
    DsSwizzle "amdgcn.ds.swizzle" "i32 x:i32 pattern:#i32";
    DsPermute "amdgcn.ds.permute" "i32 address:i32 x:i32";
    DsBpermute "amdgcn.ds.bpermute" "i32 address:i32 x:i32";
    WaveReduceAdd "amdgcn.wave.reduce.add" "W x:W strategy:#i32";
    WaveReduceSub "amdgcn.wave.reduce.sub" "W x:W strategy:#i32";
    WaveReduceAnd "amdgcn.wave.reduce.and" "W x:W strategy:#i32";
    WaveReduceOr "amdgcn.wave.reduce.or" "W x:W strategy:#i32";
    WaveReduceXor "amdgcn.wave.reduce.xor" "W x:W strategy:#i32";
    WaveReduceUMin "amdgcn.wave.reduce.umin" "W x:W strategy:#i32";
    WaveReduceUMax "amdgcn.wave.reduce.umax" "W x:W strategy:#i32";
    WaveReduceSMin "amdgcn.wave.reduce.min" "W x:W strategy:#i32";
    WaveReduceSMax "amdgcn.wave.reduce.max" "W x:W strategy:#i32";
    WaveReduceFAdd "amdgcn.wave.reduce.fadd" "S x:S strategy:#i32";
    WaveReduceFSub "amdgcn.wave.reduce.fsub" "S x:S strategy:#i32";
    WaveReduceFMin "amdgcn.wave.reduce.fmin" "S x:S strategy:#i32";
    WaveReduceFMax "amdgcn.wave.reduce.fmax" "S x:S strategy:#i32";

    // LDS, the global data share, and streamout.
    DsAppend "amdgcn.ds.append" "i32 counter:P volatile:#i1";
    DsConsume "amdgcn.ds.consume" "i32 counter:P volatile:#i1";
    DsOrderedAdd "amdgcn.ds.ordered.add" "i32 m0:p2 x:i32 ordering:#i32 scope:#i32 volatile:#i1 counter:#i32 releases:#i1 is_done:#i1";
    DsOrderedSwap "amdgcn.ds.ordered.swap" "i32 m0:p2 x:i32 ordering:#i32 scope:#i32 volatile:#i1 counter:#i32 releases:#i1 is_done:#i1";
    DsAddGsReg "amdgcn.ds.add.gs.reg.rtn" "W x:i32 offset:#i32";
    DsSubGsReg "amdgcn.ds.sub.gs.reg.rtn" "W x:i32 offset:#i32";
    GlobalAtomicOrderedAdd "amdgcn.global.atomic.ordered.add.b64" "i64 pointer:p1 x:i64";
    DsBvhStack "amdgcn.ds.bvh.stack.rtn" | "amdgcn.ds.bvh.stack.push4.pop1.rtn" "{i32,i32} address:i32 last:i32 nodes:v4i32 offset:#i32";
    DsBvhStackPush8 "amdgcn.ds.bvh.stack.push8.pop1.rtn" "{i32,i32} address:i32 last:i32 nodes:v8i32 offset:#i32";
    DsBvhStackPush8Pop2 "amdgcn.ds.bvh.stack.push8.pop2.rtn" "{i64,i32} address:i32 last:i32 nodes:v8i32 offset:#i32";
    LdsDirectLoad "amdgcn.lds.direct.load" "T m0:i32";
    RawBufferLoadLds "amdgcn.raw.buffer.load.lds" "void resource:v4i32 to:p3 bytes:#i32 offset:i32 scalar_offset:i32 both_offsets:#i32 cache_policy:#i32";
    RawPtrBufferLoadLds "amdgcn.raw.ptr.buffer.load.lds" "void resource:p8 to:p3 bytes:#i32 offset:i32 scalar_offset:i32 both_offsets:#i32 cache_policy:#i32";
    StructBufferLoadLds "amdgcn.struct.buffer.load.lds" "void resource:v4i32 to:p3 bytes:#i32 index:i32 offset:i32 scalar_offset:i32 both_offsets:#i32 cache_policy:#i32";
    StructPtrBufferLoadLds "amdgcn.struct.ptr.buffer.load.lds" "void resource:p8 to:p3 bytes:#i32 index:i32 offset:i32 scalar_offset:i32 both_offsets:#i32 cache_policy:#i32";
    GlobalLoadLds "amdgcn.global.load.lds" "void from:p1 to:p3 bytes:#i32 both_offsets:#i32 cache_policy:#i32";
    LoadToLds "amdgcn.load.to.lds" "void from:P to:p3 bytes:#i32 both_offsets:#i32 cache_policy:#i32";

    // Waits and caches.
    SWaitLoad "amdgcn.s.wait.loadcnt" "void count:#i16";
    SWaitStore "amdgcn.s.wait.storecnt" "void count:#i16";
    SWaitSample "amdgcn.s.wait.samplecnt" "void count:#i16";
    SWaitBvh "amdgcn.s.wait.bvhcnt" "void count:#i16";
    SWaitExp "amdgcn.s.wait.expcnt" "void count:#i16";
    SWaitDs "amdgcn.s.wait.dscnt" "void count:#i16";
    SWaitKm "amdgcn.s.wait.kmcnt" "void count:#i16";
    SWaitExportReady "amdgcn.s.wait.event.export.ready" "void";
    SDcacheInv "amdgcn.s.dcache.inv" "void";
    SDcacheInvVol "amdgcn.s.dcache.inv.vol" "void";
    SDcacheWb "amdgcn.s.dcache.wb" "void";
    SDcacheWbVol "amdgcn.s.dcache.wb.vol" "void";
    BufferWbinvl1 "amdgcn.buffer.wbinvl1" "void";
    BufferWbinvl1Vol "amdgcn.buffer.wbinvl1.vol" "void";
    BufferWbinvl1Sc "amdgcn.buffer.wbinvl1.sc" "void";

    // The scalar unit.
    RelocConstant "amdgcn.reloc.constant" "i32 name:#md";
    SWqm "amdgcn.s.wqm" "W mask:W";
    SQuadmask "amdgcn.s.quadmask" "W mask:W";
    SBitReplicate "amdgcn.s.bitreplicate" "i64 mask:i32";
    STraceData "amdgcn.s.ttracedata" "void data:i32";
    STraceDataImm "amdgcn.s.ttracedata.imm" "void data:#i16";
    SIncPerfLevel "amdgcn.s.incperflevel" "void level:#i32";
    SDecPerfLevel "amdgcn.s.decperflevel" "void level:#i32";
    SBufferLoad "amdgcn.s.buffer.load" "T resource:v4i32 offset:i32 cache_policy:#i32";
    MakeBufferRsrc "amdgcn.make.buffer.rsrc" "P base:Q stride:i16 records:W flags:i32";
    SBarrier "amdgcn.s.barrier" | "AMDGPU.barrier.local" | "AMDGPU.barrier.global" "void";
    SBarrierSignal "amdgcn.s.barrier.signal" "void barrier:#i32";
    SBarrierWait "amdgcn.s.barrier.wait" "void barrier:#i16";
    WaveBarrier "amdgcn.wave.barrier" "void";
    SWaitcnt "amdgcn.s.waitcnt" "void counts:#i32";
    SSendMsg "amdgcn.s.sendmsg" | "SI.sendmsg" "void message:#i32 m0:i32";
    SSendMsgHalt "amdgcn.s.sendmsghalt" "void message:#i32 m0:i32";
    SSendMsgRtn "amdgcn.s.sendmsg.rtn" "W message:#i32";
    SSleep "amdgcn.s.sleep" "void duration:#i32";
    SNop "amdgcn.s.nop" "void count:#i16";
    SSetPrio "amdgcn.s.setprio" "void priority:#i16";
    SGetReg "amdgcn.s.getreg" "i32 field:#i32";
    SSetReg "amdgcn.s.setreg" "void field:#i32 value:i32";
    SGetPc "amdgcn.s.getpc" "i64";
    SMemTime "amdgcn.s.memtime" "i64";
    SMemRealTime "amdgcn.s.memrealtime" "i64";
}
