//! The parts of an instruction that are neither registers nor constant sources.

bitflags::bitflags! {
    /// The one-bit modifiers, named as in assembly.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// Saturate the result.
        const CLAMP = 1;
        /// DPP and `v_permlane*`: a lane without a source reads 0 instead of being disabled.
        const BOUND_CTRL = 1 << 1;
        /// DPP and `v_permlane*`: read inactive lanes too.
        const FI = 1 << 2;
        /// Interpolate the high half of the attribute.
        const HIGH = 1 << 3;
        /// The buffer address holds an offset.
        const OFFEN = 1 << 4;
        /// The buffer address holds an index, before any offset.
        const IDXEN = 1 << 5;
        /// The buffer address is 64 bits wide (GFX6 and GFX7).
        const ADDR64 = 1 << 6;
        /// Load into LDS instead of registers.
        const LDS = 1 << 7;
        /// Use the global data share instead of LDS.
        const GDS = 1 << 8;
        /// Return a status dword after the data.
        const TFE = 1 << 9;
        /// Return the LOD warning in a status dword.
        const LWE = 1 << 10;
        /// Image coordinates are in texels.
        const UNORM = 1 << 11;
        /// The image is an array (up to GFX9).
        const DA = 1 << 12;
        /// The image descriptor has 128 bits.
        const R128 = 1 << 13;
        /// Image addresses have 16 bits.
        const A16 = 1 << 14;
        /// Image data has 16 bits.
        const D16 = 1 << 15;
        /// The last export of its kind.
        const DONE = 1 << 16;
        /// The export holds two registers of packed halves (up to GFX10).
        const COMPR = 1 << 17;
        /// The exec mask tells which pixels are alive (up to GFX10).
        const VM = 1 << 18;
        /// The export goes to the row in `m0` (GFX11 and later).
        const ROW_EN = 1 << 19;
        /// The memory is not volatile (GFX12).
        const NV = 1 << 20;
        /// A GFX9 scalar access with an offset register spells out `offset:0`, which has the same
        /// effect and another encoding.
        const ZERO_OFFSET = 1 << 21;
        /// A bit of GFX12's scalar and flat encodings that LLVM reads and writes on every GFX12
        /// GPU, although it defines its effect only for gfx1250.
        const SCALE_OFFSET = 1 << 22;
        /// Lets a gather have any dmask, as old compilers did. Assembly cannot say this.
        #[doc(hidden)]
        const ANY_DMASK = 1 << 23;
    }
}

/// The bits of [`Modifiers::cache`]. They equal the cache-policy argument of LLVM's intrinsics.
pub mod cache {
    /// `glc`, or `sc0` on gfx942. On every generation it makes an atomic return the old value.
    pub const GLC: u8 = 1;
    /// `slc`, or `nt` on gfx942.
    pub const SLC: u8 = 2;
    /// `dlc` (GFX10 and GFX11).
    pub const DLC: u8 = 4;
    /// `scc` on gfx90a, `sc1` on gfx942.
    pub const SCC: u8 = 16;
    /// The temporal hint of GFX12.
    pub const TH: u8 = 7;
    /// The scope of GFX12: compute unit (0), shader engine, device or system.
    pub const SCOPE: u8 = 3 << SCOPE_SHIFT;
    /// Where the scope starts.
    pub const SCOPE_SHIFT: u8 = 3;
}

/// An instruction's modifiers, in 16 bytes. Fields of different instruction classes share
/// storage, so read only those of the instruction's own class and form.
///
/// ```
/// use texelc_isa::{Flags, Modifiers, cache};
/// let mods = Modifiers::NONE.with(Flags::OFFEN).with_offset(16).with_cache(cache::GLC);
/// assert_eq!(mods.offset(), 16);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// The one-bit modifiers.
    pub flags: Flags,
    word: u32,
    bytes: [u8; 8],
}

/// Fields are stored xor their default, so that all zeros means "no modifier" in every class.
macro_rules! fields {
    ($($(#[$doc:meta])* $get:ident $with:ident: $ty:ty = $store:ident $([$at:literal])? ^ $default:literal;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub const fn $get(self) -> $ty {
            (self.$store$([$at])? ^ $default) as $ty
        }

        #[doc = concat!("Sets [`Modifiers::", stringify!($get), "`].")]
        #[inline]
        #[must_use]
        pub const fn $with(mut self, value: $ty) -> Self {
            self.$store$([$at])? = value as _;
            self.$store$([$at])? ^= $default;
            self
        }
    )*};
}

impl Modifiers {
    /// No modifiers: every field has its default.
    pub const NONE: Self = Self { flags: Flags::empty(), word: 0, bytes: [0; 8] };

    /// The same modifiers with `flags` added.
    #[inline]
    #[must_use]
    pub const fn with(mut self, flags: Flags) -> Self {
        self.flags = self.flags.union(flags);
        self
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    fields! {
        /// Scalar ALU: the 16-bit immediate. A branch counts signed dwords from its own end.
        simm16 with_simm16: u16 = word ^ 0;

        /// Vector ALU: multiply the result by 1 (0), 2 (1), 4 (2) or 0.5 (3).
        omod with_omod: u8 = bytes[0] ^ 0;
        /// Packed ALU: bit `n` feeds the high half of source `n` to the high half of the result.
        /// For `v_fma_mix*` and `v_mad_mix*` it makes source `n` a half. The default is 7.
        op_sel_hi with_op_sel_hi: u8 = bytes[1] ^ 7;
        /// DPP16: the lane pattern as the hardware numbers it (`quad_perm` is 0 to 0xff).
        dpp_ctrl with_dpp_ctrl: u16 = word ^ 0;
        /// DPP16: the rows that are written. The default is all.
        row_mask with_row_mask: u8 = bytes[2] ^ 15;
        /// DPP16: the banks that are written. The default is all.
        bank_mask with_bank_mask: u8 = bytes[3] ^ 15;
        /// DPP8: eight source lanes of three bits each.
        dpp8 with_dpp8: u32 = word ^ 0;
        /// SDWA: the part written: byte 0 to 3, word 0 (4), word 1 (5) or, by default, all (6).
        dst_sel with_dst_sel: u8 = bytes[4] ^ 6;
        /// SDWA: the rest of the result is zero (0, the default), sign-extended (1) or kept (2).
        dst_unused with_dst_unused: u8 = bytes[5] ^ 0;
        /// SDWA: the part of the first source, numbered as in [`Modifiers::dst_sel`].
        src0_sel with_src0_sel: u8 = bytes[6] ^ 6;
        /// SDWA: the part of the second source.
        src1_sel with_src1_sel: u8 = bytes[7] ^ 6;
        /// 8-bit float conversions in the long form: the byte read or written.
        byte_sel with_byte_sel: u8 = bytes[5] ^ 0;
        /// VOPD: the second opcode, as an index into [`crate::Opcode::ALL`].
        dual_opcode with_dual_opcode: u16 = word ^ 0;

        /// Interpolation: the attribute.
        attr with_attr: u8 = bytes[2] ^ 0;
        /// Interpolation: the attribute's channel, 0 to 3.
        attr_chan with_attr_chan: u8 = bytes[3] ^ 0;
        /// `v_interp_mov_f32`: `p10` (0), `p20` (1) or `p0` (2).
        interp_param with_interp_param: u8 = bytes[4] ^ 0;
        /// Interpolation from GFX11 on: how many parameter loads may be outstanding. The default is 0.
        wait_exp with_wait_exp: u8 = bytes[5] ^ 0;
        /// `lds_param_load`, `lds_direct_load`: how many vector ALU results may be outstanding.
        wait_vdst with_wait_vdst: u8 = bytes[6] ^ 0;
        /// The same two on GFX12: 0 waits until vector memory has read its sources, 1 does not.
        wait_vsrc with_wait_vsrc: u8 = bytes[7] ^ 0;

        /// Memory: the offset in bytes, on every generation. For LDS instructions with two
        /// addresses it is `offset0`, in elements; for `ds_swizzle_b32`, the pattern.
        offset with_offset: i32 = word ^ 0;
        /// LDS instructions with two addresses: the second offset, in elements.
        offset1 with_offset1: u8 = bytes[1] ^ 0;
        /// Memory and images: the bits of [`cache`].
        cache with_cache: u8 = bytes[0] ^ 0;
        /// Scalar prefetches and probes: the number that stands in for the data.
        scalar_count with_scalar_count: u8 = bytes[1] ^ 0;
        /// Typed buffers: `dfmt | nfmt << 4` up to GFX9, then the generation's unified format.
        format with_format: u8 = bytes[1] ^ 0;

        /// Export: the target as the hardware numbers it: `mrt0` 0, `mrtz` 8, `null` 9, `pos0` 12,
        /// `prim` 20, `dual_src_blend0` 21, `param0` 32. The sources present give the channel mask.
        export_target with_export_target: u8 = bytes[0] ^ 0;
        /// Halves of a compressed export's sources that are not enabled. Assembly cannot say this.
        #[doc(hidden)]
        export_gaps with_export_gaps: u8 = bytes[1] ^ 0;

        /// Image: the operation's index in the image table.
        image_op with_image_op: u16 = word ^ 0;
        /// Image: the channels read or written.
        dmask with_dmask: u8 = bytes[1] ^ 0;
        /// Image: the dimension as GFX10 and later encode it.
        dim with_dim: u8 = bytes[2] ^ 0;
    }
}
