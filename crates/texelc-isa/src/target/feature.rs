//! The ways in which GPUs differ: instructions they have, bugs to avoid, and modes.

macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// One capability, bug or mode of a GPU.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature { $($(#[$doc])* $variant,)* }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Feature] = &[$(Feature::$variant,)*];

            /// The name in a `-mattr` list; LLVM's, where it has the feature.
            pub const fn name(self) -> &'static str {
                match self { $(Feature::$variant => $name,)* }
            }

            pub(super) fn named(name: &str) -> Option<Feature> {
                match name { $($name => Some(Feature::$variant),)* _ => None }
            }
        }
    };
}

features! {
    /// Has image instructions.
    Images = "image-insts",
    /// Has gather4, getlod and the samples with modifiers.
    ExtendedImages = "extended-image-insts",
    /// Image instructions can return a status dword.
    ImageTfe = "image-tfe",
    /// Image instructions can take a 128-bit descriptor.
    ImageR128 = "mimg-r128",
    /// Image and format instructions can move 16-bit data.
    D16 = "d16-vmem",
    /// 16-bit data takes a whole register per channel.
    UnpackedD16 = "unpacked-d16-vmem",
    /// Image addresses can be 16-bit.
    A16 = "a16",
    /// The r128 bit means A16, and makes gradients 16-bit too.
    R128A16 = "r128-a16",
    /// Gradients can be 16-bit whatever the coordinates are.
    G16 = "g16",
    /// Image addresses can lie in scattered registers.
    Nsa = "nsa-encoding",
    /// The last scattered address can be a tuple that holds the rest.
    PartialNsa = "partial-nsa-encoding",
    /// Has `image_msaa_load` and the ray-tracing instructions.
    Gfx10AEncoding = "gfx10_a-encoding",
    /// Has the memory instructions that GFX10.3 added.
    Gfx10BEncoding = "gfx10_b-encoding",
    /// Has the dual and eight-wide ray-tracing instructions.
    BvhDualAndBvh8 = "bvh-dual-bvh-8-insts",
    /// A 16-bit image store is counted as if its data were 32-bit.
    ImageStoreD16Bug = "image-store-d16-bug",
    /// A 16-bit gather4 is counted as writing four registers.
    ImageGather4D16Bug = "image-gather4-d16-bug",
    /// `image_msaa_load` ignores the descriptor's swizzle.
    MsaaLoadDstSelBug = "msaa-load-dst-sel-bug",
    /// A point sample may be served, and counted, as a load.
    PointSampleAccel = "point-sample-accel",
    /// A store repeats x in the channels it omits, instead of writing 0.
    DefaultComponentBroadcast = "default-component-broadcast",
    /// Mode: all result registers of a TFE or LWE load start at 0, not only the status.
    PrtStrictNull = "enable-prt-strict-null",

    /// Has the instructions that GFX7 added.
    CiInsts = "ci-insts",
    /// Has the instructions that gfx90a added, and its cache bits.
    Gfx90aInsts = "gfx90a-insts",
    /// Has the instructions that gfx942 added, its cache bits and its hazards.
    Gfx940Insts = "gfx940-insts",
    /// Has the instructions that gfx950 added.
    Gfx950Insts = "gfx950-insts",
    /// Has the instructions that GFX10.3 added, and lacks those it removed.
    Gfx10_3Insts = "gfx10-3-insts",
    /// Has accumulation registers and matrix instructions.
    Mai = "mai-insts",
    /// Has the export instruction and pixel-shader interpolation.
    Export = "export-insts",
    /// Has 16-bit arithmetic.
    Insts16Bit = "16-bit-insts",
    /// Has packed 16-bit arithmetic (VOP3P).
    PackedMath = "vop3p",
    /// Has packed 32-bit float arithmetic.
    PackedFp32 = "packed-fp32-ops",
    /// Has `v_pk_fmac_f16`.
    PkFmacF16 = "pk-fmac-f16-inst",
    /// Can address register halves.
    True16 = "true16",
    /// Mode: assembly names register halves (`v0.l`).
    RealTrue16 = "real-true16",
    /// Has sub-dword addressing.
    Sdwa = "sdwa",
    /// SDWA takes scalar operands, an output modifier and any compare destination.
    SdwaScalar = "sdwa-scalar",
    /// Has data-parallel lane moves.
    Dpp = "dpp",
    /// Has the eight-lane form of DPP.
    Dpp8 = "dpp8",
    /// The second source of a DPP instruction can be scalar.
    DppSrc1Sgpr = "dpp-src1-sgpr",
    /// Can issue two vector instructions as one.
    Vopd = "vopd",
    /// A VOP3 instruction can carry a literal.
    Vop3Literal = "vop3-literal",
    /// 1/(2 pi) is an inline constant.
    Inv2PiInline = "inv-2pi-inline-imm",
    /// Integer additions can clamp.
    IntClamp = "int-clamp-insts",
    /// Has vector additions with no carry out.
    AddNoCarry = "add-no-carry-insts",
    /// `v_cmpx` writes only exec.
    NoSdstCmpx = "no-sdst-cmpx",
    /// Has `v_mad_f32` and `v_mac_f32`.
    MadMacF32 = "mad-mac-f32-insts",
    /// Has `v_fmac_f32` and `v_xnor_b32`.
    FmacF32 = "dl-insts",
    /// Has `v_fmac_f64`.
    FmacF64 = "fmacf64-inst",
    /// `v_fma_f32` runs at full rate.
    FastFmaF32 = "fast-fmaf",
    /// Has `v_mad_mix`.
    MadMix = "mad-mix-insts",
    /// Has `v_fma_mix`.
    FmaMix = "fma-mix-insts",
    /// Has `v_minimum` and `v_maximum`, which pass NaNs on.
    IeeeMinimumMaximum = "ieee-minimum-maximum-insts",
    /// Has 8-bit float conversions.
    Fp8Conversion = "fp8-conversion-insts",
    /// `v_sin` and `v_cos` need their input reduced first.
    TrigReducedRange = "trig-reduced-range",
    /// The scalar unit has float arithmetic.
    SaluFloat = "salu-float",
    /// Has transcendentals with a scalar result.
    PseudoScalarTrans = "pseudo-scalar-trans",
    /// Has `v_movrel`.
    Movrel = "movrel",
    /// Has `s_set_gpr_idx_on`.
    VgprIndexMode = "vgpr-index-mode",
    /// Has `v_dot4_i32_i8` and `v_dot8_i32_i4`.
    Dot1 = "dot1-insts",
    /// Has `v_dot2_i32_i16` and `v_dot2_u32_u16`.
    Dot2 = "dot2-insts",
    /// Has `v_dot8c_i32_i4`.
    Dot3 = "dot3-insts",
    /// Has `v_dot2c_i32_i16`.
    Dot4 = "dot4-insts",
    /// Has `v_dot2c_f32_f16`.
    Dot5 = "dot5-insts",
    /// Has `v_dot4c_i32_i8`.
    Dot6 = "dot6-insts",
    /// Has `v_dot4_u32_u8` and `v_dot8_u32_u4`.
    Dot7 = "dot7-insts",
    /// Has `v_dot4_i32_iu8` and `v_dot8_i32_iu4`.
    Dot8 = "dot8-insts",
    /// Has `v_dot2_f16_f16` and `v_dot2_bf16_bf16`.
    Dot9 = "dot9-insts",
    /// Has `v_dot2_f32_f16`.
    Dot10 = "dot10-insts",
    /// Has the 8-bit float dot products.
    Dot11 = "dot11-insts",
    /// Has `v_dot2_f32_bf16`.
    Dot12 = "dot12-insts",

    /// Has flat instructions.
    Flat = "flat-address-space",
    /// Has global and scratch instructions, and offsets on flat ones.
    FlatGlobal = "flat-global-insts",
    /// The hardware sets up the scratch base.
    ArchitectedFlatScratch = "architected-flat-scratch",
    /// Workgroup ids arrive in trap temporaries.
    ArchitectedSgprs = "architected-sgprs",
    /// The three work-item ids arrive in one register.
    PackedTid = "packed-tid",
    /// Has scalar stores.
    ScalarStores = "scalar-stores",
    /// Has scalar atomics and scalar scratch access.
    ScalarAtomics = "scalar-atomics",
    /// Has `s_load_b96`.
    ScalarDwordx3Loads = "scalar-dwordx3-loads",
    /// A buffer's scalar offset cannot be a constant.
    RestrictedSoffset = "restricted-soffset",
    /// Has the `ds_*_src2` instructions.
    DsSrc2 = "ds-src2-insts",
    /// Has the global data share.
    Gds = "gds",
    /// Has `s_memtime`.
    SMemTime = "s-memtime-inst",
    /// LDS has 16 banks, so `v_interp_p1` may not overwrite its input.
    LdsBanks16 = "ldsbankcount16",
    /// Has 32-bit float atomic add without a result.
    AtomicFaddNoReturn = "atomic-fadd-no-rtn-insts",
    /// Has 32-bit float atomic add with a result.
    AtomicFaddReturn = "atomic-fadd-rtn-insts",
    /// Has 32-bit float atomic minimum and maximum.
    AtomicFminFmaxF32 = "atomic-fmin-fmax-global-f32",
    /// Has 64-bit float atomic minimum and maximum.
    AtomicFminFmaxF64 = "atomic-fmin-fmax-global-f64",
    /// Stores have a counter of their own.
    Vscnt = "vscnt",
    /// Loads of one class write their registers in order.
    VmemWriteVgprInOrder = "vmem-write-vgpr-in-order",
    /// `s_barrier` needs no wait for memory before it.
    BackOffBarrier = "back-off-barrier",
    /// Vector register tuples start on an even register.
    AlignedVgprTuples = "vgpr-align2",
    /// The vector register file is half as large again.
    LargeVgprFile = "allocate1_5xvgprs",
    /// Can replay an access after a page fault.
    XnackSupport = "xnack-support",
    /// Mode: the code must tolerate replay. On wherever supported, unless turned off.
    Xnack = "xnack",
    /// Mode: the code must tolerate ECC. On wherever supported, unless turned off.
    Sramecc = "sramecc",
    /// Mode: a workgroup stays on one compute unit (GFX10 and later).
    CuMode = "cumode",

    /// The hardware waits out the data dependencies that GFX6 to GFX9 leave to software.
    NoDataDepHazard = "no-data-dep-hazard",
    /// A shader must declare 96 scalar registers.
    SgprInitBug = "sgpr-init-bug",
    /// A negative scratch offset with a scalar base faults.
    NegativeScratchOffsetBug = "negative-scratch-offset-bug",
    /// A 64-bit shift must not take its count from the last register of an allocation block.
    Shift64HighRegBug = "shift64-high-reg-bug",
    /// A scattered-address instruction must not be in an `s_clause`.
    NsaClauseBug = "nsa-clause-bug",
    /// A long scattered-address instruction needs an `s_nop` before some buffer accesses.
    NsaToVmemBug = "nsa-to-vmem-bug",
    /// A scalar write must not closely follow a vector-memory or LDS read of the register.
    VmemToScalarWriteHazard = "vmem-to-scalar-write-hazard",
    /// A vector write must not closely follow a scalar load's read of the register.
    SmemToVectorWriteHazard = "smem-to-vector-write-hazard",
    /// A vector write of exec must not closely follow a scalar read of it.
    VcmpxExecWarHazard = "vcmpx-exec-war-hazard",
    /// `v_permlane` must not directly follow `v_cmpx`.
    VcmpxPermlaneHazard = "vcmpx-permlane-hazard",
    /// LDS and vector memory on opposite sides of a branch need a wait.
    LdsBranchVmemWarHazard = "lds-branch-vmem-war-hazard",
    /// Misaligned multi-dword LDS accesses fail in workgroup-processor mode.
    LdsMisalignedBug = "lds-misaligned-bug",
    /// No branch may have the offset 0x3f.
    Offset3fBug = "offset-3f-bug",
    /// Flat instructions ignore their offset.
    FlatSegmentOffsetBug = "flat-segment-offset-bug",
    /// A transcendental's result needs a wait before a close use.
    ValuTransUseHazard = "valu-trans-use-hazard",
    /// The destination of `v_mad_u64_u32` and `v_mad_i64_i32` must not overlap a source.
    MadIntraFwdBug = "mad-intra-fwd-bug",
    /// At least 16 user and system scalar registers must be enabled.
    UserSgprInit16Bug = "user-sgpr-init16-bug",
    /// Shaders run at raised priority and drop it around exports.
    RequiredExportPriority = "required-export-priority",

    /// Up to device scope, every atomic works on fine-grained memory, also another device's.
    RemoteAtomics = "agent-scope-fine-grained-remote-memory-atomics",
    /// The 32-bit float atomic add on memory keeps denormals.
    AtomicFaddDenormals = "memory-atomic-fadd-f32-denormal-support",
    /// Waves run in privileged mode, in which `s_trap 2` does nothing.
    PrivEnabledTrap2NopBug = "priv-enabled-trap2-nop-bug",
}

/// A set of features, one bit each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Features(u128);

const _: () = assert!(Feature::ALL.len() <= u128::BITS as usize);

impl Features {
    pub const NONE: Self = Self(0);

    pub const fn with(mut self, mut list: &[Feature]) -> Self {
        while let [first, rest @ ..] = list {
            self.0 |= 1 << *first as u32;
            list = rest;
        }
        self
    }

    pub const fn without(self, list: &[Feature]) -> Self {
        Self(self.0 & !Self::NONE.with(list).0)
    }

    #[inline]
    pub const fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 != 0
    }
}
