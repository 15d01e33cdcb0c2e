//! The image table: one row per operation. Everything else about images is derived from it.

use super::AtomicOp::*;
use super::ImageKind::{self, *};
use super::ImageMods;
use super::RayOp::*;

pub(super) struct Row {
    pub mnemonic: &'static str,
    pub gfx12_mnemonic: &'static str,
    /// The intrinsic's name between `llvm.amdgcn.image.` and the dimension, with `_` for `.`.
    pub intrinsic: &'static str,
    pub kind: ImageKind,
    pub mods: ImageMods,
    /// On GFX6 and GFX7, GFX8, GFX9, GFX10, GFX11 and GFX12.
    pub opcodes: [u8; 6],
}

/// The generation lacks the operation.
pub(super) const NO: u8 = 255;

/// A row, with the modifiers that its mnemonic spells.
const fn row(mnemonic: &'static str, kind: ImageKind, opcodes: [u8; 6]) -> Row {
    let name = mnemonic.split_at("image_".len()).1;
    let mut mods = ImageMods::empty();
    let mut rest = name.as_bytes();
    while !rest.is_empty() {
        let mut length = 0;
        while length < rest.len() && rest[length] != b'_' {
            length += 1;
        }
        let (word, tail) = rest.split_at(length);
        mods = mods.union(modifier(word));
        rest = if let [_, next @ ..] = tail { next } else { tail };
    }
    Row { mnemonic, gfx12_mnemonic: mnemonic, intrinsic: name, kind, mods, opcodes }
}

const fn modifier(word: &[u8]) -> ImageMods {
    match word {
        b"c" => ImageMods::COMPARE,
        b"b" => ImageMods::BIAS,
        b"l" => ImageMods::LOD,
        b"lz" => ImageMods::LOD_ZERO,
        b"d" => ImageMods::GRADIENTS,
        b"cd" => ImageMods::GRADIENTS.union(ImageMods::COARSE),
        b"cl" => ImageMods::CLAMP,
        b"o" => ImageMods::OFFSET,
        b"g16" => ImageMods::G16,
        b"mip" => ImageMods::MIP,
        b"pck" => ImageMods::PACKED,
        b"sgn" => ImageMods::SIGNED,
        b"msaa" => ImageMods::MSAA,
        b"gather4h" => ImageMods::HORIZONTAL,
        _ => ImageMods::empty(),
    }
}

impl Row {
    const fn renamed(self, gfx12_mnemonic: &'static str) -> Row {
        Row { gfx12_mnemonic, ..self }
    }

    const fn intrinsic(self, intrinsic: &'static str) -> Row {
        Row { intrinsic, ..self }
    }
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("image_load", Load, [0, 0, 0, 0, 0, 0]),
    row("image_load_mip", Load, [1, 1, 1, 1, 1, 1]),
    row("image_load_pck", Load, [2, 2, 2, 2, 2, 2]),
    row("image_load_pck_sgn", Load, [3, 3, 3, 3, 3, 3]),
    row("image_load_mip_pck", Load, [4, 4, 4, 4, 4, 4]),
    row("image_load_mip_pck_sgn", Load, [5, 5, 5, 5, 5, 5]),
    row("image_store", Store, [8, 8, 8, 8, 6, 6]),
    row("image_store_mip", Store, [9, 9, 9, 9, 7, 7]),
    row("image_store_pck", Store, [10, 10, 10, 10, 8, 8]),
    row("image_store_mip_pck", Store, [11, 11, 11, 11, 9, 9]),
    row("image_get_resinfo", GetResInfo, [14, 14, 14, 14, 23, 23]).intrinsic("getresinfo"),
    row("image_get_lod", GetLod, [96, 96, 96, 96, 56, 56]).intrinsic("getlod"),
    row("image_msaa_load", Load, [NO, NO, NO, 128, NO, NO]).intrinsic("msaa_load_x"),
    row("image_msaa_load", MsaaLoad, [NO, NO, NO, NO, 24, 24]),
    row("image_atomic_swap", Atomic(Swap), [15, 16, 16, 15, 10, 10]),
    row("image_atomic_cmpswap", Atomic(CmpSwap), [16, 17, 17, 16, 11, 11]),
    row("image_atomic_add", Atomic(Add), [17, 18, 18, 17, 12, 12]).renamed("image_atomic_add_uint"),
    row("image_atomic_sub", Atomic(Sub), [18, 19, 19, 18, 13, 13]).renamed("image_atomic_sub_uint"),
    row("image_atomic_rsub", Atomic(ReverseSub), [19, NO, NO, NO, NO, NO]),
    row("image_atomic_smin", Atomic(SMin), [20, 20, 20, 20, 14, 14]).renamed("image_atomic_min_int"),
    row("image_atomic_umin", Atomic(UMin), [21, 21, 21, 21, 15, 15]).renamed("image_atomic_min_uint"),
    row("image_atomic_smax", Atomic(SMax), [22, 22, 22, 22, 16, 16]).renamed("image_atomic_max_int"),
    row("image_atomic_umax", Atomic(UMax), [23, 23, 23, 23, 17, 17]).renamed("image_atomic_max_uint"),
    row("image_atomic_and", Atomic(And), [24, 24, 24, 24, 18, 18]),
    row("image_atomic_or", Atomic(Or), [25, 25, 25, 25, 19, 19]),
    row("image_atomic_xor", Atomic(Xor), [26, 26, 26, 26, 20, 20]),
    row("image_atomic_inc", Atomic(Inc), [27, 27, 27, 27, 21, 21]).renamed("image_atomic_inc_uint"),
    row("image_atomic_dec", Atomic(Dec), [28, 28, 28, 28, 22, 22]).renamed("image_atomic_dec_uint"),
    row("image_atomic_fcmpswap", Atomic(FCmpSwap), [29, NO, NO, 29, NO, NO]),
    row("image_atomic_fmin", Atomic(FMin), [30, NO, NO, 30, NO, NO]),
    row("image_atomic_fmax", Atomic(FMax), [31, NO, NO, 31, NO, NO]),
    row("image_atomic_add_flt", Atomic(FAdd), [NO, NO, NO, NO, NO, 131]),
    row("image_atomic_min_flt", Atomic(FMin), [NO, NO, NO, NO, NO, 132]),
    row("image_atomic_max_flt", Atomic(FMax), [NO, NO, NO, NO, NO, 133]),
    row("image_atomic_pk_add_f16", Atomic(PackedAddF16), [NO, NO, NO, NO, NO, 134]),
    row("image_atomic_pk_add_bf16", Atomic(PackedAddBf16), [NO, NO, NO, NO, NO, 135]),
    row("image_sample", Sample, [32, 32, 32, 32, 27, 27]),
    row("image_sample_cl", Sample, [33, 33, 33, 33, 64, 64]),
    row("image_sample_d", Sample, [34, 34, 34, 34, 28, 28]),
    row("image_sample_d_cl", Sample, [35, 35, 35, 35, 65, 65]),
    row("image_sample_l", Sample, [36, 36, 36, 36, 29, 29]),
    row("image_sample_b", Sample, [37, 37, 37, 37, 30, 30]),
    row("image_sample_b_cl", Sample, [38, 38, 38, 38, 66, 66]),
    row("image_sample_lz", Sample, [39, 39, 39, 39, 31, 31]),
    row("image_sample_c", Sample, [40, 40, 40, 40, 32, 32]),
    row("image_sample_c_cl", Sample, [41, 41, 41, 41, 67, 67]),
    row("image_sample_c_d", Sample, [42, 42, 42, 42, 33, 33]),
    row("image_sample_c_d_cl", Sample, [43, 43, 43, 43, 68, 68]),
    row("image_sample_c_l", Sample, [44, 44, 44, 44, 34, 34]),
    row("image_sample_c_b", Sample, [45, 45, 45, 45, 35, 35]),
    row("image_sample_c_b_cl", Sample, [46, 46, 46, 46, 69, 69]),
    row("image_sample_c_lz", Sample, [47, 47, 47, 47, 36, 36]),
    row("image_sample_o", Sample, [48, 48, 48, 48, 37, 37]),
    row("image_sample_cl_o", Sample, [49, 49, 49, 49, 70, 70]),
    row("image_sample_d_o", Sample, [50, 50, 50, 50, 38, 38]),
    row("image_sample_d_cl_o", Sample, [51, 51, 51, 51, 71, 71]),
    row("image_sample_l_o", Sample, [52, 52, 52, 52, 39, 39]),
    row("image_sample_b_o", Sample, [53, 53, 53, 53, 40, 40]),
    row("image_sample_b_cl_o", Sample, [54, 54, 54, 54, 72, 72]),
    row("image_sample_lz_o", Sample, [55, 55, 55, 55, 41, 41]),
    row("image_sample_c_o", Sample, [56, 56, 56, 56, 42, 42]),
    row("image_sample_c_cl_o", Sample, [57, 57, 57, 57, 73, 73]),
    row("image_sample_c_d_o", Sample, [58, 58, 58, 58, 43, 43]),
    row("image_sample_c_d_cl_o", Sample, [59, 59, 59, 59, 74, 74]),
    row("image_sample_c_l_o", Sample, [60, 60, 60, 60, 44, 44]),
    row("image_sample_c_b_o", Sample, [61, 61, 61, 61, 45, 45]),
    row("image_sample_c_b_cl_o", Sample, [62, 62, 62, 62, 75, 75]),
    row("image_sample_c_lz_o", Sample, [63, 63, 63, 63, 46, 46]),
    row("image_sample_cd", Sample, [104, 104, 104, 104, NO, NO]),
    row("image_sample_cd_cl", Sample, [105, 105, 105, 105, NO, NO]),
    row("image_sample_c_cd", Sample, [106, 106, 106, 106, NO, NO]),
    row("image_sample_c_cd_cl", Sample, [107, 107, 107, 107, NO, NO]),
    row("image_sample_cd_o", Sample, [108, 108, 108, 108, NO, NO]),
    row("image_sample_cd_cl_o", Sample, [109, 109, 109, 109, NO, NO]),
    row("image_sample_c_cd_o", Sample, [110, 110, 110, 110, NO, NO]),
    row("image_sample_c_cd_cl_o", Sample, [111, 111, 111, 111, NO, NO]),
    row("image_sample_d_g16", Sample, [NO, NO, NO, 162, 57, 57]),
    row("image_sample_d_cl_g16", Sample, [NO, NO, NO, 163, 95, 95]),
    row("image_sample_c_d_g16", Sample, [NO, NO, NO, 170, 58, 58]),
    row("image_sample_c_d_cl_g16", Sample, [NO, NO, NO, 171, 84, 84]),
    row("image_sample_d_o_g16", Sample, [NO, NO, NO, 178, 59, 59]),
    row("image_sample_d_cl_o_g16", Sample, [NO, NO, NO, 179, 85, 85]),
    row("image_sample_c_d_o_g16", Sample, [NO, NO, NO, 186, 60, 60]),
    row("image_sample_c_d_cl_o_g16", Sample, [NO, NO, NO, 187, 86, 86]),
    row("image_sample_cd_g16", Sample, [NO, NO, NO, 232, NO, NO]),
    row("image_sample_cd_cl_g16", Sample, [NO, NO, NO, 233, NO, NO]),
    row("image_sample_c_cd_g16", Sample, [NO, NO, NO, 234, NO, NO]),
    row("image_sample_c_cd_cl_g16", Sample, [NO, NO, NO, 235, NO, NO]),
    row("image_sample_cd_o_g16", Sample, [NO, NO, NO, 236, NO, NO]),
    row("image_sample_cd_cl_o_g16", Sample, [NO, NO, NO, 237, NO, NO]),
    row("image_sample_c_cd_o_g16", Sample, [NO, NO, NO, 238, NO, NO]),
    row("image_sample_c_cd_cl_o_g16", Sample, [NO, NO, NO, 239, NO, NO]),
    row("image_gather4", Gather4, [64, 64, 64, 64, 47, 47]),
    row("image_gather4_cl", Gather4, [65, 65, 65, 65, 96, 96]),
    row("image_gather4_l", Gather4, [68, 68, 68, 68, 48, 48]),
    row("image_gather4_b", Gather4, [69, 69, 69, 69, 49, 49]),
    row("image_gather4_b_cl", Gather4, [70, 70, 70, 70, 97, 97]),
    row("image_gather4_lz", Gather4, [71, 71, 71, 71, 50, 50]),
    row("image_gather4_c", Gather4, [72, 72, 72, 72, 51, 51]),
    row("image_gather4_c_cl", Gather4, [73, 73, 73, 73, 98, 98]),
    row("image_gather4_c_l", Gather4, [76, 76, 76, 76, 99, 99]),
    row("image_gather4_c_b", Gather4, [77, 77, 77, 77, 100, 100]),
    row("image_gather4_c_b_cl", Gather4, [78, 78, 78, 78, 101, 101]),
    row("image_gather4_c_lz", Gather4, [79, 79, 79, 79, 52, 52]),
    row("image_gather4_o", Gather4, [80, 80, 80, 80, 53, 53]),
    row("image_gather4_cl_o", Gather4, [81, 81, 81, 81, NO, NO]),
    row("image_gather4_l_o", Gather4, [84, 84, 84, 84, NO, NO]),
    row("image_gather4_b_o", Gather4, [85, 85, 85, 85, NO, NO]),
    row("image_gather4_b_cl_o", Gather4, [86, 86, 86, 86, NO, NO]),
    row("image_gather4_lz_o", Gather4, [87, 87, 87, 87, 54, 54]),
    row("image_gather4_c_o", Gather4, [88, 88, 88, 88, NO, NO]),
    row("image_gather4_c_cl_o", Gather4, [89, 89, 89, 89, NO, NO]),
    row("image_gather4_c_l_o", Gather4, [92, 92, 92, 92, NO, NO]),
    row("image_gather4_c_b_o", Gather4, [93, 93, 93, 93, NO, NO]),
    row("image_gather4_c_b_cl_o", Gather4, [94, 94, 94, 94, NO, NO]),
    row("image_gather4_c_lz_o", Gather4, [95, 95, 95, 95, 55, 55]),
    row("image_gather4h", Gather4, [NO, NO, 66, 97, 144, 144]),
    row("image_bvh_intersect_ray", Ray(Bvh), [NO, NO, NO, 230, 25, 25]),
    row("image_bvh64_intersect_ray", Ray(Bvh64), [NO, NO, NO, 231, 26, 26]),
    row("image_bvh_dual_intersect_ray", Ray(Dual), [NO, NO, NO, NO, NO, 128]),
    row("image_bvh8_intersect_ray", Ray(Bvh8), [NO, NO, NO, NO, NO, 129]),
];

/// For each column of opcodes, the row that each opcode stands for, or [`NO`].
pub(super) static ROW_OF_OPCODE: [[u8; 256]; 6] = {
    let mut rows = [[NO; 256]; 6];
    let mut cell = 0;
    while cell < ROWS.len() * 6 {
        let opcode = ROWS[cell / 6].opcodes[cell % 6];
        if opcode != NO {
            assert!(rows[cell % 6][opcode as usize] == NO, "two rows share an opcode");
            rows[cell % 6][opcode as usize] = (cell / 6) as u8;
        }
        cell += 1;
    }
    rows
};
