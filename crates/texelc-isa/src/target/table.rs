//! The GPU table: the only place that knows GPU names.

use super::Feature::{self, *};
use super::Generation::{self, *};
use super::feature::Features;

pub(super) struct Row {
    pub name: &'static str,
    /// The low byte of an ELF header's flags.
    pub machine: u8,
    pub generation: Generation,
    pub features: Features,
    pub aliases: &'static [&'static str],
}

const fn row(
    name: &'static str,
    machine: u8,
    generation: Generation,
    features: Features,
    aliases: &'static [&'static str],
) -> Row {
    Row { name, machine, generation, features, aliases }
}

/// GPUs that are recognised only to be refused by name.
pub(super) const OUT_OF_SCOPE: [(&str, u8); 2] = [("gfx1250", 0x49), ("gfx1251", 0x5a)];

#[rustfmt::skip]
pub(super) static GPUS: &[Row] = &[
    row("gfx600", 0x20, Gfx6, GFX6.with(&[FastFmaF32]), &["tahiti"]),
    row("gfx601", 0x21, Gfx6, GFX6, &["pitcairn", "verde"]),
    row("gfx602", 0x3a, Gfx6, GFX6, &["hainan", "oland"]),
    row("gfx700", 0x22, Gfx7, GFX7, &["kaveri"]),
    row("gfx701", 0x23, Gfx7, GFX7.with(&[FastFmaF32]), &["hawaii"]),
    row("gfx702", 0x24, Gfx7, GFX7.with(&[FastFmaF32, LdsBanks16]), &[]),
    row("gfx703", 0x25, Gfx7, GFX7.with(&[LdsBanks16]), &["kabini", "mullins"]),
    row("gfx704", 0x26, Gfx7, GFX7, &["bonaire"]),
    row("gfx705", 0x3b, Gfx7, GFX7.with(&[LdsBanks16]), &[]),
    row("gfx801", 0x28, Gfx8, GFX803.with(XNACK).with(&[FastFmaF32]), &["carrizo"]),
    row("gfx802", 0x29, Gfx8, GFX803.with(&[SgprInitBug]), &["tonga", "iceland"]),
    row("gfx803", 0x2a, Gfx8, GFX803, &["fiji", "polaris10", "polaris11"]),
    row("gfx805", 0x3c, Gfx8, GFX803.with(&[SgprInitBug]), &["tongapro"]),
    row("gfx810", 0x2b, Gfx8, GFX810, &["stoney"]),
    row("gfx900", 0x2c, Gfx9, GFX9.with(&[MadMix]), &[]),
    row("gfx902", 0x2d, Gfx9, GFX9.with(&[MadMix]), &[]),
    row("gfx904", 0x2e, Gfx9, GFX9.with(&[FmaMix]), &[]),
    row("gfx906", 0x2f, Gfx9, GFX906, &[]),
    row("gfx908", 0x30, Gfx9, GFX908, &[]),
    row("gfx909", 0x31, Gfx9, GFX9.with(&[MadMix]), &[]),
    row("gfx90a", 0x3f, Gfx9, GFX90A, &[]),
    row("gfx90c", 0x32, Gfx9, GFX9.with(&[MadMix]), &[]),
    row("gfx942", 0x4c, Gfx9, GFX940.with(&[Fp8Conversion]), &[]),
    row("gfx950", 0x4f, Gfx9, GFX940.with(&[Fp8Conversion, Gfx950Insts, Dot12]), &[]),
    row("gfx9-generic", 0x51, Gfx9, GFX9, &[]),
    row("gfx9-4-generic", 0x5f, Gfx9, GFX940, &[]),
    row("gfx1010", 0x33, Gfx10, GFX1010, &[]),
    row("gfx1011", 0x34, Gfx10, GFX1010.with(GFX10_DOT), &[]),
    row("gfx1012", 0x35, Gfx10, GFX1010.with(GFX10_DOT), &[]),
    row("gfx1013", 0x42, Gfx10, GFX1010.with(&[Gfx10AEncoding]), &[]),
    row("gfx10-1-generic", 0x52, Gfx10, GFX1010, &[]),
    row("gfx1030", 0x36, Gfx10, GFX1030, &[]),
    row("gfx1031", 0x37, Gfx10, GFX1030, &[]),
    row("gfx1032", 0x38, Gfx10, GFX1030, &[]),
    row("gfx1033", 0x39, Gfx10, GFX1030, &[]),
    row("gfx1034", 0x3e, Gfx10, GFX1030, &[]),
    row("gfx1035", 0x3d, Gfx10, GFX1030, &[]),
    row("gfx1036", 0x45, Gfx10, GFX1030, &[]),
    row("gfx10-3-generic", 0x53, Gfx10, GFX1030, &[]),
    row("gfx1100", 0x41, Gfx11, GFX110X.with(&[LargeVgprFile, UserSgprInit16Bug]), &[]),
    row("gfx1101", 0x46, Gfx11, GFX110X.with(&[LargeVgprFile]), &[]),
    row("gfx1102", 0x47, Gfx11, GFX110X.with(&[UserSgprInit16Bug]), &[]),
    row("gfx1103", 0x44, Gfx11, GFX110X, &[]),
    row("gfx1150", 0x43, Gfx11, GFX115X.with(&[PointSampleAccel]), &[]),
    row("gfx1151", 0x4a, Gfx11, GFX115X.with(&[PointSampleAccel, LargeVgprFile]), &[]),
    row("gfx1152", 0x55, Gfx11, GFX115X.with(&[PointSampleAccel]), &[]),
    row("gfx1153", 0x58, Gfx11, GFX115X, &[]),
    row("gfx11-generic", 0x54, Gfx11, GFX11_GENERIC, &[]),
    row("gfx1200", 0x48, Gfx12, GFX12, &[]),
    row("gfx1201", 0x4e, Gfx12, GFX12, &[]),
    row("gfx12-generic", 0x59, Gfx12, GFX12, &[]),
];

const XNACK: &[Feature] = &[XnackSupport, Xnack];
const FLOAT_MIN_MAX: &[Feature] = &[AtomicFminFmaxF32, AtomicFminFmaxF64];
const GFX10_DOT: &[Feature] = &[Dot1, Dot2, Dot5, Dot6, Dot7, Dot10];

const GFX6: Features = Features::NONE
    .with(&[Images, ExtendedImages, ImageTfe, ImageR128, PrtStrictNull, Export, MadMacF32])
    .with(&[TrigReducedRange, Movrel, DsSrc2, Gds, SMemTime, VmemWriteVgprInOrder])
    .with(FLOAT_MIN_MAX);
const GFX7: Features = GFX6.with(&[CiInsts, Flat]);

const GFX8: Features = GFX7
    .with(&[D16, Insts16Bit, Sdwa, Dpp, IntClamp, Inv2PiInline, ScalarStores, VgprIndexMode])
    .without(FLOAT_MIN_MAX);
const GFX803: Features = GFX8.with(&[UnpackedD16]);
const GFX810: Features = GFX8.with(XNACK).with(&[ImageGather4D16Bug, ImageStoreD16Bug, LdsBanks16]);

const GFX9: Features = GFX8
    .with(XNACK)
    .with(&[A16, R128A16, PackedMath, SdwaScalar, AddNoCarry, FastFmaF32, FlatGlobal])
    .with(&[ScalarAtomics, ImageGather4D16Bug, NegativeScratchOffsetBug])
    .without(&[ImageR128, Movrel, TrigReducedRange]);
const GFX906: Features = GFX9.with(&[FmaMix, FmacF32, Dot1, Dot2, Dot7, Dot10, Sramecc]);
const GFX908: Features = GFX906.with(&[Mai, PkFmacF16, Dot3, Dot4, Dot5, Dot6, AtomicFaddNoReturn]);
const GFX90A: Features = GFX908
    .with(&[Gfx90aInsts, PackedFp32, FmacF64, AtomicFaddReturn, AtomicFminFmaxF64])
    .with(&[AlignedVgprTuples, PackedTid, BackOffBarrier, Shift64HighRegBug])
    .without(&[ExtendedImages, ImageTfe, ImageGather4D16Bug, Export, DsSrc2, Gds]);
const GFX940: Features = GFX90A
    .with(&[Gfx940Insts, ArchitectedFlatScratch, RemoteAtomics, AtomicFaddDenormals])
    .without(&[Images, MadMacF32, Shift64HighRegBug]);

const GFX10: Features = GFX9
    .with(FLOAT_MIN_MAX)
    .with(&[ImageR128, G16, Nsa, Dpp8, Vop3Literal, NoSdstCmpx, FmacF32, FmaMix, PkFmacF16])
    .with(&[Movrel, Vscnt, BackOffBarrier, NoDataDepHazard])
    .without(&[R128A16, VgprIndexMode, ImageGather4D16Bug, NegativeScratchOffsetBug]);
const GFX1010: Features = GFX10
    .with(&[NsaClauseBug, NsaToVmemBug, VmemToScalarWriteHazard, SmemToVectorWriteHazard])
    .with(&[VcmpxExecWarHazard, VcmpxPermlaneHazard, LdsBranchVmemWarHazard, LdsMisalignedBug])
    .with(&[Offset3fBug, FlatSegmentOffsetBug]);
const GFX1030: Features = GFX10
    .with(GFX10_DOT)
    .with(&[Gfx10AEncoding, Gfx10BEncoding, Gfx10_3Insts])
    .without(XNACK)
    .without(&[MadMacF32, DsSrc2, ScalarStores, ScalarAtomics]);

const GFX11: Features = GFX1030
    .with(&[PartialNsa, True16, RealTrue16, Vopd, Dot8, Dot9, Dot12, ArchitectedFlatScratch])
    .with(&[PackedTid, AtomicFaddNoReturn, AtomicFaddReturn, VcmpxPermlaneHazard])
    .with(&[AtomicFaddDenormals])
    .without(&[Sdwa, SdwaScalar, SMemTime, Dot1, Dot2, Dot6, AtomicFminFmaxF64]);
const GFX110X: Features =
    GFX11.with(&[MsaaLoadDstSelBug, ValuTransUseHazard, MadIntraFwdBug, PrivEnabledTrap2NopBug]);
const GFX115X: Features = GFX11.with(&[SaluFloat, DppSrc1Sgpr, RequiredExportPriority]);
const GFX11_GENERIC: Features = GFX110X.with(&[UserSgprInit16Bug, RequiredExportPriority]);

const GFX12: Features = GFX11
    .with(&[BvhDualAndBvh8, DefaultComponentBroadcast, SaluFloat, PseudoScalarTrans, DppSrc1Sgpr])
    .with(&[IeeeMinimumMaximum, Fp8Conversion, Dot11, ArchitectedSgprs, ScalarDwordx3Loads])
    .with(&[RestrictedSoffset, LargeVgprFile, RemoteAtomics])
    .without(&[RealTrue16, Dot5, Gds, VmemWriteVgprInOrder]);
