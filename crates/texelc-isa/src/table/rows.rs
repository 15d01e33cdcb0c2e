//! The instruction table: one row per operation, grouped by operand shape.
//!
//! A row gives the opcode number on GFX6, GFX7, GFX8, GFX9, gfx90a and its successors, GFX10,
//! GFX11 and GFX12; `__` is absent. A vector ALU number is that of the VOP3 form, from which the
//! short form follows; GFX6 and GFX7, whose interpolation has only the short form, borrow the
//! numbers of GFX10.
//!
//! After the numbers come the twin with swapped sources, the features needed, the names that
//! other generations use, and the VOPD number.

use super::row::{__, Row, instructions};
use super::shape::{Access::*, Class::*, traits::*, *};
use crate::Feature::*;
use crate::Generation::*;
use crate::OperandType::*;
use Opcode::*;

instructions! {
    // Scalar ALU, one source.
    control(Sop1, &[B32]) => {
        s_barrier_signal               [ __  __  __  __  __  __  __  78];
        s_barrier_init                 [ __  __  __  __  __  __  __  81];
        s_barrier_join                 [ __  __  __  __  __  __  __  82];
        s_sleep_var                    [ __  __  __  __  __  __  __  88];
    }
    control(Sop1, &[B32]).with(READS_EXEC | WRITES_EXEC) => {
        s_cbranch_join                 [ 50  50  46  46  46  __  __  __];
    }
    control(Sop1, &[B32]).with(READS_M0 | WRITES_M0) => {
        s_set_gpr_idx_idx              [ __  __  50  50  50  __  __  __];
    }
    control(Sop1, &[B32]).with(WRITES_SCC) => {
        s_barrier_signal_isfirst       [ __  __  __  __  __  __  __  79];
        s_alloc_vgpr                   [ __  __  __  __  __  __  __  83];
    }
    control(Sop1, &[B64]) => {
        s_setpc_b64                    [ 32  32  29  29  29  32  72  72];
        s_rfe_b64                      [ 34  34  31  31  31  34  74  74];
    }
    scalar(Sop1, B32, &[B32]) => {
        s_mov_b32                      [  3   3   0   0   0   3   0   0];
        s_brev_b32                     [ 11  11   8   8   8  11   4   4];
        s_ff0_i32_b32                  [ 17  17  14  14  14  17  __  __];
        s_ff1_i32_b32                  [ 19  19  16  16  16  19   8   8] named(Gfx11, "s_ctz_i32_b32");
        s_flbit_i32_b32                [ 21  21  18  18  18  21  10  10] named(Gfx11, "s_clz_i32_u32");
        s_flbit_i32                    [ 23  23  20  20  20  23  12  12] named(Gfx11, "s_cls_i32");
        s_sext_i32_i8                  [ 25  25  22  22  22  25  14  14];
        s_sext_i32_i16                 [ 26  26  23  23  23  26  15  15];
        s_get_barrier_state            [ __  __  __  __  __  __  __  80];
    }
    scalar(Sop1, B32, &[B32]).with(READS_M0) => {
        s_movrels_b32                  [ 46  46  42  42  42  46  64  64];
        s_movreld_b32                  [ 48  48  44  44  44  48  66  66];
        s_movrelsd_2_b32               [ __  __  __  __  __  73  68  68];
    }
    scalar(Sop1, B32, &[B32]).with(READS_SCC | TIED) => {
        s_cmov_b32                     [  5   5   2   2   2   5   2   2];
    }
    scalar(Sop1, B32, &[B32]).with(TIED) => {
        s_bitset0_b32                  [ 27  27  24  24  24  27  16  16];
        s_bitset1_b32                  [ 29  29  26  26  26  29  18  18];
    }
    scalar(Sop1, B32, &[B32]).with(WRITES_SCC | READS_EXEC | WRITES_EXEC) => {
        s_and_saveexec_b32             [ __  __  __  __  __  60  32  32];
        s_or_saveexec_b32              [ __  __  __  __  __  61  34  34];
        s_xor_saveexec_b32             [ __  __  __  __  __  62  36  36];
        s_andn2_saveexec_b32           [ __  __  __  __  __  63  48  48] named(Gfx11, "s_and_not1_saveexec_b32");
        s_orn2_saveexec_b32            [ __  __  __  __  __  64  50  50] named(Gfx11, "s_or_not1_saveexec_b32");
        s_nand_saveexec_b32            [ __  __  __  __  __  65  38  38];
        s_nor_saveexec_b32             [ __  __  __  __  __  66  40  40];
        s_xnor_saveexec_b32            [ __  __  __  __  __  67  42  42];
        s_andn1_saveexec_b32           [ __  __  __  __  __  68  44  44] named(Gfx11, "s_and_not0_saveexec_b32");
        s_orn1_saveexec_b32            [ __  __  __  __  __  69  46  46] named(Gfx11, "s_or_not0_saveexec_b32");
        s_andn1_wrexec_b32             [ __  __  __  __  __  70  52  52] named(Gfx11, "s_and_not0_wrexec_b32");
        s_andn2_wrexec_b32             [ __  __  __  __  __  71  54  54] named(Gfx11, "s_and_not1_wrexec_b32");
    }
    scalar(Sop1, B32, &[B32]).with(WRITES_SCC) => {
        s_not_b32                      [  7   7   4   4   4   7  30  30];
        s_wqm_b32                      [  9   9   6   6   6   9  28  28];
        s_bcnt0_i32_b32                [ 13  13  10  10  10  13  22  22];
        s_bcnt1_i32_b32                [ 15  15  12  12  12  15  24  24];
        s_quadmask_b32                 [ 44  44  40  40  40  44  26  26];
        s_abs_i32                      [ 52  52  48  48  48  52  21  21];
    }
    scalar(Sop1, B32, &[B64]) => {
        s_ff0_i32_b64                  [ 18  18  15  15  15  18  __  __];
        s_ff1_i32_b64                  [ 20  20  17  17  17  20   9   9] named(Gfx11, "s_ctz_i32_b64");
        s_flbit_i32_b64                [ 22  22  19  19  19  22  11  11] named(Gfx11, "s_clz_i32_u64");
    }
    scalar(Sop1, B32, &[B64]).with(WRITES_SCC) => {
        s_bcnt0_i32_b64                [ 14  14  11  11  11  14  23  23];
        s_bcnt1_i32_b64                [ 16  16  13  13  13  16  25  25];
    }
    scalar(Sop1, B32, &[F32]) => {
        s_cvt_i32_f32                  [ __  __  __  __  __  __ 102 102] needs(SaluFloat);
        s_cvt_u32_f32                  [ __  __  __  __  __  __ 103 103] needs(SaluFloat);
    }
    scalar(Sop1, B32, &[I64]) => {
        s_flbit_i32_i64                [ 24  24  21  21  21  24  13  13] named(Gfx11, "s_cls_i32_i64");
    }
    scalar(Sop1, B32, &[]).imm(Imm::Message) => {
        s_sendmsg_rtn_b32              [ __  __  __  __  __  __  76  76];
    }
    scalar(Sop1, B64, &[B32]) => {
        s_bitreplicate_b64_b32         [ __  __  __  55  55  59  20  20];
    }
    scalar(Sop1, B64, &[B32]).with(TIED) => {
        s_bitset0_b64                  [ 28  28  25  25  25  28  17  17];
        s_bitset1_b64                  [ 30  30  27  27  27  30  19  19];
    }
    scalar(Sop1, B64, &[B64]) => {
        s_mov_b64                      [  4   4   1   1   1   4   1   1];
        s_brev_b64                     [ 12  12   9   9   9  12   5   5];
        s_swappc_b64                   [ 33  33  30  30  30  33  73  73];
    }
    scalar(Sop1, B64, &[B64]).with(READS_M0) => {
        s_movrels_b64                  [ 47  47  43  43  43  47  65  65];
        s_movreld_b64                  [ 49  49  45  45  45  49  67  67];
    }
    scalar(Sop1, B64, &[B64]).with(READS_SCC | TIED) => {
        s_cmov_b64                     [  6   6   3   3   3   6   3   3];
    }
    scalar(Sop1, B64, &[B64]).with(WRITES_SCC | READS_EXEC | WRITES_EXEC) => {
        s_and_saveexec_b64             [ 36  36  32  32  32  36  33  33];
        s_or_saveexec_b64              [ 37  37  33  33  33  37  35  35];
        s_xor_saveexec_b64             [ 38  38  34  34  34  38  37  37];
        s_andn2_saveexec_b64           [ 39  39  35  35  35  39  49  49] named(Gfx11, "s_and_not1_saveexec_b64");
        s_orn2_saveexec_b64            [ 40  40  36  36  36  40  51  51] named(Gfx11, "s_or_not1_saveexec_b64");
        s_nand_saveexec_b64            [ 41  41  37  37  37  41  39  39];
        s_nor_saveexec_b64             [ 42  42  38  38  38  42  41  41];
        s_xnor_saveexec_b64            [ 43  43  39  39  39  43  43  43];
        s_andn1_saveexec_b64           [ __  __  __  51  51  55  45  45] named(Gfx11, "s_and_not0_saveexec_b64");
        s_orn1_saveexec_b64            [ __  __  __  52  52  56  47  47] named(Gfx11, "s_or_not0_saveexec_b64");
        s_andn1_wrexec_b64             [ __  __  __  53  53  57  53  53] named(Gfx11, "s_and_not0_wrexec_b64");
        s_andn2_wrexec_b64             [ __  __  __  54  54  58  55  55] named(Gfx11, "s_and_not1_wrexec_b64");
    }
    scalar(Sop1, B64, &[B64]).with(WRITES_SCC) => {
        s_not_b64                      [  8   8   5   5   5   8  31  31];
        s_wqm_b64                      [ 10  10   7   7   7  10  29  29];
        s_quadmask_b64                 [ 45  45  41  41  41  45  27  27];
    }
    scalar(Sop1, B64, &[]) => {
        s_getpc_b64                    [ 31  31  28  28  28  31  71  71];
    }
    scalar(Sop1, B64, &[]).imm(Imm::Message) => {
        s_sendmsg_rtn_b64              [ __  __  __  __  __  __  77  77];
    }
    scalar(Sop1, F16, &[F16]) => {
        s_ceil_f16                     [ __  __  __  __  __  __ 107 107] needs(SaluFloat);
        s_floor_f16                    [ __  __  __  __  __  __ 108 108] needs(SaluFloat);
        s_trunc_f16                    [ __  __  __  __  __  __ 109 109] needs(SaluFloat);
        s_rndne_f16                    [ __  __  __  __  __  __ 110 110] needs(SaluFloat);
    }
    scalar(Sop1, F16, &[F32]) => {
        s_cvt_f16_f32                  [ __  __  __  __  __  __ 104 104] needs(SaluFloat);
    }
    scalar(Sop1, F32, &[B32]) => {
        s_cvt_f32_i32                  [ __  __  __  __  __  __ 100 100] needs(SaluFloat);
        s_cvt_f32_u32                  [ __  __  __  __  __  __ 101 101] needs(SaluFloat);
        s_cvt_hi_f32_f16               [ __  __  __  __  __  __ 106 106] needs(SaluFloat);
    }
    scalar(Sop1, F32, &[F16]) => {
        s_cvt_f32_f16                  [ __  __  __  __  __  __ 105 105] needs(SaluFloat);
    }
    scalar(Sop1, F32, &[F32]) => {
        s_ceil_f32                     [ __  __  __  __  __  __  96  96] needs(SaluFloat);
        s_floor_f32                    [ __  __  __  __  __  __  97  97] needs(SaluFloat);
        s_trunc_f32                    [ __  __  __  __  __  __  98  98] needs(SaluFloat);
        s_rndne_f32                    [ __  __  __  __  __  __  99  99] needs(SaluFloat);
    }

    // Scalar ALU, two sources.
    control(Sop2, &[B64, B32]) => {
        s_rfe_restore_b64              [ __  __  43  43  43  __  __  __];
    }
    control(Sop2, &[B64, B64]).with(READS_EXEC | WRITES_EXEC) => {
        s_cbranch_g_fork               [ 43  43  41  41  41  __  __  __];
    }
    scalar(Sop2, B32, &[B32, B32]) => {
        s_bfm_b32                      [ 36  36  34  34  34  36  42  42];
        s_mul_i32                      [ 38  38  36  36  36  38  44  44] commutes();
        s_pack_ll_b32_b16              [ __  __  __  50  50  50  50  50];
        s_pack_lh_b32_b16              [ __  __  __  51  51  51  51  51];
        s_pack_hh_b32_b16              [ __  __  __  52  52  52  52  52];
        s_mul_hi_u32                   [ __  __  __  44  44  53  45  45] commutes();
        s_pack_hl_b32_b16              [ __  __  __  __  __  __  53  53];
        s_mul_hi_i32                   [ __  __  __  45  45  54  46  46] commutes();
    }
    scalar(Sop2, B32, &[B32, B32]).with(READS_SCC) => {
        s_cselect_b32                  [ 10  10  10  10  10  10  48  48];
    }
    scalar(Sop2, B32, &[B32, B32]).with(WRITES_SCC | READS_SCC) => {
        s_addc_u32                     [  4   4   4   4   4   4   4   4] commutes() named(Gfx12, "s_add_co_ci_u32");
        s_subb_u32                     [  5   5   5   5   5   5   5   5] named(Gfx12, "s_sub_co_ci_u32");
    }
    scalar(Sop2, B32, &[B32, B32]).with(WRITES_SCC) => {
        s_add_u32                      [  0   0   0   0   0   0   0   0] commutes() named(Gfx12, "s_add_co_u32");
        s_sub_u32                      [  1   1   1   1   1   1   1   1] named(Gfx12, "s_sub_co_u32");
        s_add_i32                      [  2   2   2   2   2   2   2   2] commutes() named(Gfx12, "s_add_co_i32");
        s_sub_i32                      [  3   3   3   3   3   3   3   3] named(Gfx12, "s_sub_co_i32");
        s_min_i32                      [  6   6   6   6   6   6  18  18] commutes();
        s_min_u32                      [  7   7   7   7   7   7  19  19] commutes();
        s_max_i32                      [  8   8   8   8   8   8  20  20] commutes();
        s_max_u32                      [  9   9   9   9   9   9  21  21] commutes();
        s_and_b32                      [ 14  14  12  12  12  14  22  22] commutes();
        s_or_b32                       [ 16  16  14  14  14  16  24  24] commutes();
        s_xor_b32                      [ 18  18  16  16  16  18  26  26] commutes();
        s_andn2_b32                    [ 20  20  18  18  18  20  34  34] named(Gfx11, "s_and_not1_b32");
        s_orn2_b32                     [ 22  22  20  20  20  22  36  36] named(Gfx11, "s_or_not1_b32");
        s_nand_b32                     [ 24  24  22  22  22  24  28  28] commutes();
        s_nor_b32                      [ 26  26  24  24  24  26  30  30] commutes();
        s_xnor_b32                     [ 28  28  26  26  26  28  32  32] commutes();
        s_lshl_b32                     [ 30  30  28  28  28  30   8   8];
        s_lshr_b32                     [ 32  32  30  30  30  32  10  10];
        s_ashr_i32                     [ 34  34  32  32  32  34  12  12];
        s_bfe_u32                      [ 39  39  37  37  37  39  38  38];
        s_bfe_i32                      [ 40  40  38  38  38  40  39  39];
        s_absdiff_i32                  [ 44  44  42  42  42  44   6   6];
        s_lshl1_add_u32                [ __  __  __  46  46  46  14  14];
        s_lshl2_add_u32                [ __  __  __  47  47  47  15  15];
        s_lshl3_add_u32                [ __  __  __  48  48  48  16  16];
        s_lshl4_add_u32                [ __  __  __  49  49  49  17  17];
    }
    scalar(Sop2, B64, &[B32, B32]) => {
        s_bfm_b64                      [ 37  37  35  35  35  37  43  43];
    }
    scalar(Sop2, B64, &[B64, B32]).with(WRITES_SCC) => {
        s_lshl_b64                     [ 31  31  29  29  29  31   9   9];
        s_lshr_b64                     [ 33  33  31  31  31  33  11  11];
        s_bfe_u64                      [ 41  41  39  39  39  41  40  40];
    }
    scalar(Sop2, B64, &[B64, B64]) => {
        s_add_nc_u64                   [ __  __  __  __  __  __  __  83] commutes();
        s_sub_nc_u64                   [ __  __  __  __  __  __  __  84];
        s_mul_u64                      [ __  __  __  __  __  __  __  85] commutes();
    }
    scalar(Sop2, B64, &[B64, B64]).with(READS_SCC) => {
        s_cselect_b64                  [ 11  11  11  11  11  11  49  49];
    }
    scalar(Sop2, B64, &[B64, B64]).with(WRITES_SCC) => {
        s_and_b64                      [ 15  15  13  13  13  15  23  23] commutes();
        s_or_b64                       [ 17  17  15  15  15  17  25  25] commutes();
        s_xor_b64                      [ 19  19  17  17  17  19  27  27] commutes();
        s_andn2_b64                    [ 21  21  19  19  19  21  35  35] named(Gfx11, "s_and_not1_b64");
        s_orn2_b64                     [ 23  23  21  21  21  23  37  37] named(Gfx11, "s_or_not1_b64");
        s_nand_b64                     [ 25  25  23  23  23  25  29  29] commutes();
        s_nor_b64                      [ 27  27  25  25  25  27  31  31] commutes();
        s_xnor_b64                     [ 29  29  27  27  27  29  33  33] commutes();
    }
    scalar(Sop2, F16, &[F16, F16]) => {
        s_add_f16                      [ __  __  __  __  __  __  73  73] commutes() needs(SaluFloat);
        s_sub_f16                      [ __  __  __  __  __  __  74  74] needs(SaluFloat);
        s_min_f16                      [ __  __  __  __  __  __  75  75] commutes() needs(SaluFloat) named(Gfx12, "s_min_num_f16");
        s_max_f16                      [ __  __  __  __  __  __  76  76] commutes() needs(SaluFloat) named(Gfx12, "s_max_num_f16");
        s_mul_f16                      [ __  __  __  __  __  __  77  77] commutes() needs(SaluFloat);
        s_minimum_f16                  [ __  __  __  __  __  __  __  81] commutes();
        s_maximum_f16                  [ __  __  __  __  __  __  __  82] commutes();
    }
    scalar(Sop2, F16, &[F16, F16]).with(TIED) => {
        s_fmac_f16                     [ __  __  __  __  __  __  78  78] commutes() needs(SaluFloat);
    }
    scalar(Sop2, F32, &[F32, F32, F32]).with(K_SECOND) => {
        s_fmamk_f32                    [ __  __  __  __  __  __  70  70] needs(SaluFloat);
    }
    scalar(Sop2, F32, &[F32, F32, F32]).with(K_THIRD) => {
        s_fmaak_f32                    [ __  __  __  __  __  __  69  69] commutes() needs(SaluFloat);
    }
    scalar(Sop2, F32, &[F32, F32]) => {
        s_add_f32                      [ __  __  __  __  __  __  64  64] commutes() needs(SaluFloat);
        s_sub_f32                      [ __  __  __  __  __  __  65  65] needs(SaluFloat);
        s_min_f32                      [ __  __  __  __  __  __  66  66] commutes() needs(SaluFloat) named(Gfx12, "s_min_num_f32");
        s_max_f32                      [ __  __  __  __  __  __  67  67] commutes() needs(SaluFloat) named(Gfx12, "s_max_num_f32");
        s_mul_f32                      [ __  __  __  __  __  __  68  68] commutes() needs(SaluFloat);
        s_minimum_f32                  [ __  __  __  __  __  __  __  79] commutes();
        s_maximum_f32                  [ __  __  __  __  __  __  __  80] commutes();
    }
    scalar(Sop2, F32, &[F32, F32]).with(TIED) => {
        s_fmac_f32                     [ __  __  __  __  __  __  71  71] commutes() needs(SaluFloat);
    }
    scalar(Sop2, I64, &[I64, B32]).with(WRITES_SCC) => {
        s_ashr_i64                     [ 35  35  33  33  33  35  13  13];
        s_bfe_i64                      [ 42  42  40  40  40  42  41  41];
    }
    scalar(Sop2, PackedF16, &[F32, F32]) => {
        s_cvt_pk_rtz_f16_f32           [ __  __  __  __  __  __  72  72] needs(SaluFloat);
    }

    // Scalar compares.
    control(Sopc, &[B32, B32]) => {
        s_setvskip                     [ 16  16  16  16  16  __  __  __];
    }
    control(Sopc, &[B32, B32]).with(WRITES_SCC) => {
        s_cmp_eq_i32                   [  0   0   0   0   0   0   0   0] commutes();
        s_cmp_lg_i32                   [  1   1   1   1   1   1   1   1] commutes();
        s_cmp_gt_i32                   [  2   2   2   2   2   2   2   2] twin(s_cmp_lt_i32);
        s_cmp_ge_i32                   [  3   3   3   3   3   3   3   3] twin(s_cmp_le_i32);
        s_cmp_lt_i32                   [  4   4   4   4   4   4   4   4] twin(s_cmp_gt_i32);
        s_cmp_le_i32                   [  5   5   5   5   5   5   5   5] twin(s_cmp_ge_i32);
        s_cmp_eq_u32                   [  6   6   6   6   6   6   6   6] commutes();
        s_cmp_lg_u32                   [  7   7   7   7   7   7   7   7] commutes();
        s_cmp_gt_u32                   [  8   8   8   8   8   8   8   8] twin(s_cmp_lt_u32);
        s_cmp_ge_u32                   [  9   9   9   9   9   9   9   9] twin(s_cmp_le_u32);
        s_cmp_lt_u32                   [ 10  10  10  10  10  10  10  10] twin(s_cmp_gt_u32);
        s_cmp_le_u32                   [ 11  11  11  11  11  11  11  11] twin(s_cmp_ge_u32);
        s_bitcmp0_b32                  [ 12  12  12  12  12  12  12  12];
        s_bitcmp1_b32                  [ 13  13  13  13  13  13  13  13];
    }
    control(Sopc, &[B32]).imm(Imm::IndexMode).with(READS_M0 | WRITES_M0) => {
        s_set_gpr_idx_on               [ __  __  17  17  17  __  __  __];
    }
    control(Sopc, &[B64, B32]).with(WRITES_SCC) => {
        s_bitcmp0_b64                  [ 14  14  14  14  14  14  14  14];
        s_bitcmp1_b64                  [ 15  15  15  15  15  15  15  15];
    }
    control(Sopc, &[B64, B64]).with(WRITES_SCC) => {
        s_cmp_eq_u64                   [ __  __  18  18  18  18  16  16] commutes();
        s_cmp_lg_u64                   [ __  __  19  19  19  19  17  17] commutes();
    }
    control(Sopc, &[F16, F16]).with(WRITES_SCC) => {
        s_cmp_lt_f16                   [ __  __  __  __  __  __  81  81] twin(s_cmp_gt_f16) needs(SaluFloat);
        s_cmp_eq_f16                   [ __  __  __  __  __  __  82  82] commutes() needs(SaluFloat);
        s_cmp_le_f16                   [ __  __  __  __  __  __  83  83] twin(s_cmp_ge_f16) needs(SaluFloat);
        s_cmp_gt_f16                   [ __  __  __  __  __  __  84  84] twin(s_cmp_lt_f16) needs(SaluFloat);
        s_cmp_lg_f16                   [ __  __  __  __  __  __  85  85] commutes() needs(SaluFloat);
        s_cmp_ge_f16                   [ __  __  __  __  __  __  86  86] twin(s_cmp_le_f16) needs(SaluFloat);
        s_cmp_o_f16                    [ __  __  __  __  __  __  87  87] commutes() needs(SaluFloat);
        s_cmp_u_f16                    [ __  __  __  __  __  __  88  88] commutes() needs(SaluFloat);
        s_cmp_nge_f16                  [ __  __  __  __  __  __  89  89] twin(s_cmp_nle_f16) needs(SaluFloat);
        s_cmp_nlg_f16                  [ __  __  __  __  __  __  90  90] commutes() needs(SaluFloat);
        s_cmp_ngt_f16                  [ __  __  __  __  __  __  91  91] twin(s_cmp_nlt_f16) needs(SaluFloat);
        s_cmp_nle_f16                  [ __  __  __  __  __  __  92  92] twin(s_cmp_nge_f16) needs(SaluFloat);
        s_cmp_neq_f16                  [ __  __  __  __  __  __  93  93] commutes() needs(SaluFloat);
        s_cmp_nlt_f16                  [ __  __  __  __  __  __  94  94] twin(s_cmp_ngt_f16) needs(SaluFloat);
    }
    control(Sopc, &[F32, F32]).with(WRITES_SCC) => {
        s_cmp_lt_f32                   [ __  __  __  __  __  __  65  65] twin(s_cmp_gt_f32) needs(SaluFloat);
        s_cmp_eq_f32                   [ __  __  __  __  __  __  66  66] commutes() needs(SaluFloat);
        s_cmp_le_f32                   [ __  __  __  __  __  __  67  67] twin(s_cmp_ge_f32) needs(SaluFloat);
        s_cmp_gt_f32                   [ __  __  __  __  __  __  68  68] twin(s_cmp_lt_f32) needs(SaluFloat);
        s_cmp_lg_f32                   [ __  __  __  __  __  __  69  69] commutes() needs(SaluFloat);
        s_cmp_ge_f32                   [ __  __  __  __  __  __  70  70] twin(s_cmp_le_f32) needs(SaluFloat);
        s_cmp_o_f32                    [ __  __  __  __  __  __  71  71] commutes() needs(SaluFloat);
        s_cmp_u_f32                    [ __  __  __  __  __  __  72  72] commutes() needs(SaluFloat);
        s_cmp_nge_f32                  [ __  __  __  __  __  __  73  73] twin(s_cmp_nle_f32) needs(SaluFloat);
        s_cmp_nlg_f32                  [ __  __  __  __  __  __  74  74] commutes() needs(SaluFloat);
        s_cmp_ngt_f32                  [ __  __  __  __  __  __  75  75] twin(s_cmp_nlt_f32) needs(SaluFloat);
        s_cmp_nle_f32                  [ __  __  __  __  __  __  76  76] twin(s_cmp_nge_f32) needs(SaluFloat);
        s_cmp_neq_f32                  [ __  __  __  __  __  __  77  77] commutes() needs(SaluFloat);
        s_cmp_nlt_f32                  [ __  __  __  __  __  __  78  78] twin(s_cmp_ngt_f32) needs(SaluFloat);
    }

    // Scalar ALU with a 16-bit immediate.
    bare(Sopk).imm(Imm::Version) => {
        s_version                      [ __  __  __  __  __   1   1   1];
    }
    control(Sopk, &[B32]).imm(Imm::HardwareRegister) => {
        s_setreg_b32                   [ 19  19  18  18  18  19  18  18];
    }
    control(Sopk, &[B32]).imm(Imm::HardwareRegister).with(K_FIRST) => {
        s_setreg_imm32_b32             [ 21  21  20  20  20  21  19  19];
    }
    control(Sopk, &[B32]).imm(Imm::Hex) => {
        s_waitcnt_vscnt                [ __  __  __  __  __  23  24  __];
        s_waitcnt_vmcnt                [ __  __  __  __  __  24  25  __];
        s_waitcnt_expcnt               [ __  __  __  __  __  25  26  __];
        s_waitcnt_lgkmcnt              [ __  __  __  __  __  26  27  __];
    }
    control(Sopk, &[B32]).imm(Imm::Hex).with(WRITES_SCC) => {
        s_cmpk_eq_i32                  [  3   3   2   2   2   3   3  __];
        s_cmpk_lg_i32                  [  4   4   3   3   3   4   4  __];
        s_cmpk_gt_i32                  [  5   5   4   4   4   5   5  __];
        s_cmpk_ge_i32                  [  6   6   5   5   5   6   6  __];
        s_cmpk_lt_i32                  [  7   7   6   6   6   7   7  __];
        s_cmpk_le_i32                  [  8   8   7   7   7   8   8  __];
        s_cmpk_eq_u32                  [  9   9   8   8   8   9   9  __];
        s_cmpk_lg_u32                  [ 10  10   9   9   9  10  10  __];
        s_cmpk_gt_u32                  [ 11  11  10  10  10  11  11  __];
        s_cmpk_ge_u32                  [ 12  12  11  11  11  12  12  __];
        s_cmpk_lt_u32                  [ 13  13  12  12  12  13  13  __];
        s_cmpk_le_u32                  [ 14  14  13  13  13  14  14  __];
    }
    control(Sopk, &[B64]).imm(Imm::Branch).with(READS_EXEC | WRITES_EXEC) => {
        s_cbranch_i_fork               [ 17  17  16  16  16  __  __  __];
    }
    scalar(Sopk, B32, &[]).imm(Imm::Branch).with(READS_EXEC | WRITES_EXEC | TIED) => {
        s_subvector_loop_begin         [ __  __  __  __  __  27  22  __];
        s_subvector_loop_end           [ __  __  __  __  __  28  23  __];
    }
    scalar(Sopk, B32, &[]).imm(Imm::HardwareRegister) => {
        s_getreg_b32                   [ 18  18  17  17  17  18  17  17];
    }
    scalar(Sopk, B32, &[]).imm(Imm::Hex) => {
        s_movk_i32                     [  0   0   0   0   0   0   0   0];
    }
    scalar(Sopk, B32, &[]).imm(Imm::Hex).with(READS_SCC | TIED) => {
        s_cmovk_i32                    [  2   2   1   1   1   2   2   2];
    }
    scalar(Sopk, B32, &[]).imm(Imm::Hex).with(TIED) => {
        s_mulk_i32                     [ 16  16  15  15  15  16  16  16];
    }
    scalar(Sopk, B32, &[]).imm(Imm::Hex).with(WRITES_SCC | TIED) => {
        s_addk_i32                     [ 15  15  14  14  14  15  15  15] named(Gfx12, "s_addk_co_i32");
    }
    scalar(Sopk, B64, &[]).imm(Imm::Branch) => {
        s_call_b64                     [ __  __  __  21  21  22  20  20];
    }

    // Program control.
    bare(Sopp) => {
        s_wakeup                       [ __  __   3   3   3   3  52  52];
        s_barrier                      [ 10  10  10  10  10  10  61  __];
        s_icache_inv                   [ 19  19  19  19  19  19  60  60];
        s_barrier_leave                [ __  __  __  __  __  __  __  21];
        s_endpgm_saved                 [ __  __  27  27  27  27  49  49];
        s_set_gpr_idx_off              [ __  __  28  28  28  __  __  __];
        s_endpgm_ordered_ps_done       [ __  __  __  30  30  30  50  __];
        s_code_end                     [ __  __  __  __  __  31  31  31];
        s_wait_idle                    [ __  __  __  __  __  34  10  10];
    }
    bare(Sopp).imm(Imm::Branch) => {
        s_branch                       [  2   2   2   2   2   2  32  32];
        s_cbranch_cdbgsys              [ 23  23  23  23  23  23  39  __];
        s_cbranch_cdbguser             [ 24  24  24  24  24  24  40  __];
        s_cbranch_cdbgsys_or_user      [ 25  25  25  25  25  25  41  __];
        s_cbranch_cdbgsys_and_user     [ 26  26  26  26  26  26  42  __];
    }
    bare(Sopp).imm(Imm::Branch).with(READS_EXEC) => {
        s_cbranch_execz                [  8   8   8   8   8   8  37  37];
        s_cbranch_execnz               [  9   9   9   9   9   9  38  38];
    }
    bare(Sopp).imm(Imm::Branch).with(READS_SCC) => {
        s_cbranch_scc0                 [  4   4   4   4   4   4  33  33];
        s_cbranch_scc1                 [  5   5   5   5   5   5  34  34];
    }
    bare(Sopp).imm(Imm::Branch).with(READS_VCC) => {
        s_cbranch_vccz                 [  6   6   6   6   6   6  35  35];
        s_cbranch_vccnz                [  7   7   7   7   7   7  36  36];
    }
    bare(Sopp).imm(Imm::Decimal) => {
        s_nop                          [  0   0   0   0   0   0   0   0];
        s_setkill                      [ 11  11  11  11  11  11   1   1];
        s_sethalt                      [ 13  13  13  13  13  13   2   2];
        s_sleep                        [ 14  14  14  14  14  14   3   3];
        s_setprio                      [ 15  15  15  15  15  15  53  53];
        s_trap                         [ 18  18  18  18  18  18  16  16];
        s_incperflevel                 [ 20  20  20  20  20  20  56  56];
        s_barrier_wait                 [ __  __  __  __  __  __  __  20];
        s_decperflevel                 [ 21  21  21  21  21  21  57  57];
        s_denorm_mode                  [ __  __  __  __  __  37  18  18];
    }
    bare(Sopp).imm(Imm::Delay) => {
        s_delay_alu                    [ __  __  __  __  __  __   7   7];
    }
    bare(Sopp).imm(Imm::Depctr) => {
        s_waitcnt_depctr               [ __  __  __  __  __  35   8   8] named(Gfx12, "s_wait_alu");
    }
    bare(Sopp).imm(Imm::Hex) => {
        s_wait_event                   [ __  __  __  __  __  __  11  11];
        s_inst_prefetch                [ __  __  __  __  __  32   4  __] named(Gfx11, "s_set_inst_prefetch_distance");
        s_clause                       [ __  __  __  __  __  33   5   5];
        s_round_mode                   [ __  __  __  __  __  36  17  17];
        s_ttracedata_imm               [ __  __  __  __  __  40  59  59];
        s_wait_loadcnt                 [ __  __  __  __  __  __  __  64];
        s_wait_storecnt                [ __  __  __  __  __  __  __  65];
        s_wait_samplecnt               [ __  __  __  __  __  __  __  66];
        s_wait_bvhcnt                  [ __  __  __  __  __  __  __  67];
        s_wait_expcnt                  [ __  __  __  __  __  __  __  68];
        s_wait_dscnt                   [ __  __  __  __  __  __  __  70];
        s_wait_kmcnt                   [ __  __  __  __  __  __  __  71];
        s_wait_loadcnt_dscnt           [ __  __  __  __  __  __  __  72];
        s_wait_storecnt_dscnt          [ __  __  __  __  __  __  __  73];
    }
    bare(Sopp).imm(Imm::IndexMode).with(READS_M0 | WRITES_M0) => {
        s_set_gpr_idx_mode             [ __  __  29  29  29  __  __  __];
    }
    bare(Sopp).imm(Imm::Message).with(READS_M0) => {
        s_sendmsg                      [ 16  16  16  16  16  16  54  54];
        s_sendmsghalt                  [ 17  17  17  17  17  17  55  55];
    }
    bare(Sopp).imm(Imm::Optional) => {
        s_endpgm                       [  1   1   1   1   1   1  48  48];
    }
    bare(Sopp).imm(Imm::Waitcnt) => {
        s_waitcnt                      [ 12  12  12  12  12  12   9   9];
    }
    bare(Sopp).with(READS_M0) => {
        s_ttracedata                   [ 22  22  22  22  22  22  58  58];
    }

    // Scalar memory.
    memory(Smem, Atomic, 1, 1) => {
        s_atomic_swap                  [ __  __  __ 128 128 128  __  __] needs(ScalarAtomics);
        s_atomic_add                   [ __  __  __ 130 130 130  __  __] needs(ScalarAtomics);
        s_atomic_sub                   [ __  __  __ 131 131 131  __  __] needs(ScalarAtomics);
        s_atomic_smin                  [ __  __  __ 132 132 132  __  __] needs(ScalarAtomics);
        s_atomic_umin                  [ __  __  __ 133 133 133  __  __] needs(ScalarAtomics);
        s_atomic_smax                  [ __  __  __ 134 134 134  __  __] needs(ScalarAtomics);
        s_atomic_umax                  [ __  __  __ 135 135 135  __  __] needs(ScalarAtomics);
        s_atomic_and                   [ __  __  __ 136 136 136  __  __] needs(ScalarAtomics);
        s_atomic_or                    [ __  __  __ 137 137 137  __  __] needs(ScalarAtomics);
        s_atomic_xor                   [ __  __  __ 138 138 138  __  __] needs(ScalarAtomics);
        s_atomic_inc                   [ __  __  __ 139 139 139  __  __] needs(ScalarAtomics);
        s_atomic_dec                   [ __  __  __ 140 140 140  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 1, 1).with(DESCRIPTOR) => {
        s_buffer_atomic_swap           [ __  __  __  64  64  64  __  __] needs(ScalarAtomics);
        s_buffer_atomic_add            [ __  __  __  66  66  66  __  __] needs(ScalarAtomics);
        s_buffer_atomic_sub            [ __  __  __  67  67  67  __  __] needs(ScalarAtomics);
        s_buffer_atomic_smin           [ __  __  __  68  68  68  __  __] needs(ScalarAtomics);
        s_buffer_atomic_umin           [ __  __  __  69  69  69  __  __] needs(ScalarAtomics);
        s_buffer_atomic_smax           [ __  __  __  70  70  70  __  __] needs(ScalarAtomics);
        s_buffer_atomic_umax           [ __  __  __  71  71  71  __  __] needs(ScalarAtomics);
        s_buffer_atomic_and            [ __  __  __  72  72  72  __  __] needs(ScalarAtomics);
        s_buffer_atomic_or             [ __  __  __  73  73  73  __  __] needs(ScalarAtomics);
        s_buffer_atomic_xor            [ __  __  __  74  74  74  __  __] needs(ScalarAtomics);
        s_buffer_atomic_inc            [ __  __  __  75  75  75  __  __] needs(ScalarAtomics);
        s_buffer_atomic_dec            [ __  __  __  76  76  76  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 1, 2) => {
        s_atomic_cmpswap               [ __  __  __ 129 129 129  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 1, 2).with(DESCRIPTOR) => {
        s_buffer_atomic_cmpswap        [ __  __  __  65  65  65  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 2, 2) => {
        s_atomic_swap_x2               [ __  __  __ 160 160 160  __  __] needs(ScalarAtomics);
        s_atomic_add_x2                [ __  __  __ 162 162 162  __  __] needs(ScalarAtomics);
        s_atomic_sub_x2                [ __  __  __ 163 163 163  __  __] needs(ScalarAtomics);
        s_atomic_smin_x2               [ __  __  __ 164 164 164  __  __] needs(ScalarAtomics);
        s_atomic_umin_x2               [ __  __  __ 165 165 165  __  __] needs(ScalarAtomics);
        s_atomic_smax_x2               [ __  __  __ 166 166 166  __  __] needs(ScalarAtomics);
        s_atomic_umax_x2               [ __  __  __ 167 167 167  __  __] needs(ScalarAtomics);
        s_atomic_and_x2                [ __  __  __ 168 168 168  __  __] needs(ScalarAtomics);
        s_atomic_or_x2                 [ __  __  __ 169 169 169  __  __] needs(ScalarAtomics);
        s_atomic_xor_x2                [ __  __  __ 170 170 170  __  __] needs(ScalarAtomics);
        s_atomic_inc_x2                [ __  __  __ 171 171 171  __  __] needs(ScalarAtomics);
        s_atomic_dec_x2                [ __  __  __ 172 172 172  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 2, 2).with(DESCRIPTOR) => {
        s_buffer_atomic_swap_x2        [ __  __  __  96  96  96  __  __] needs(ScalarAtomics);
        s_buffer_atomic_add_x2         [ __  __  __  98  98  98  __  __] needs(ScalarAtomics);
        s_buffer_atomic_sub_x2         [ __  __  __  99  99  99  __  __] needs(ScalarAtomics);
        s_buffer_atomic_smin_x2        [ __  __  __ 100 100 100  __  __] needs(ScalarAtomics);
        s_buffer_atomic_umin_x2        [ __  __  __ 101 101 101  __  __] needs(ScalarAtomics);
        s_buffer_atomic_smax_x2        [ __  __  __ 102 102 102  __  __] needs(ScalarAtomics);
        s_buffer_atomic_umax_x2        [ __  __  __ 103 103 103  __  __] needs(ScalarAtomics);
        s_buffer_atomic_and_x2         [ __  __  __ 104 104 104  __  __] needs(ScalarAtomics);
        s_buffer_atomic_or_x2          [ __  __  __ 105 105 105  __  __] needs(ScalarAtomics);
        s_buffer_atomic_xor_x2         [ __  __  __ 106 106 106  __  __] needs(ScalarAtomics);
        s_buffer_atomic_inc_x2         [ __  __  __ 107 107 107  __  __] needs(ScalarAtomics);
        s_buffer_atomic_dec_x2         [ __  __  __ 108 108 108  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 2, 4) => {
        s_atomic_cmpswap_x2            [ __  __  __ 161 161 161  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Atomic, 2, 4).with(DESCRIPTOR) => {
        s_buffer_atomic_cmpswap_x2     [ __  __  __  97  97  97  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Load, 1, 0) => {
        s_load_dword                   [  0   0   0   0   0   0   0   0] named(Gfx11, "s_load_b32");
        s_scratch_load_dword           [ __  __  __   5   5   5  __  __] needs(ScalarAtomics);
        s_load_i8                      [ __  __  __  __  __  __  __   8];
        s_load_u8                      [ __  __  __  __  __  __  __   9];
        s_load_i16                     [ __  __  __  __  __  __  __  10];
        s_load_u16                     [ __  __  __  __  __  __  __  11];
    }
    memory(Smem, Load, 1, 0).with(DESCRIPTOR) => {
        s_buffer_load_dword            [  8   8   8   8   8   8   8  16] named(Gfx11, "s_buffer_load_b32");
        s_buffer_load_i8               [ __  __  __  __  __  __  __  24];
        s_buffer_load_u8               [ __  __  __  __  __  __  __  25];
        s_buffer_load_i16              [ __  __  __  __  __  __  __  26];
        s_buffer_load_u16              [ __  __  __  __  __  __  __  27];
    }
    memory(Smem, Load, 16, 0) => {
        s_load_dwordx16                [  4   4   4   4   4   4   4   4] named(Gfx11, "s_load_b512");
    }
    memory(Smem, Load, 16, 0).with(DESCRIPTOR) => {
        s_buffer_load_dwordx16         [ 12  12  12  12  12  12  12  20] named(Gfx11, "s_buffer_load_b512");
    }
    memory(Smem, Load, 2, 0) => {
        s_load_dwordx2                 [  1   1   1   1   1   1   1   1] named(Gfx11, "s_load_b64");
        s_scratch_load_dwordx2         [ __  __  __   6   6   6  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Load, 2, 0).with(DESCRIPTOR) => {
        s_buffer_load_dwordx2          [  9   9   9   9   9   9   9  17] named(Gfx11, "s_buffer_load_b64");
    }
    memory(Smem, Load, 3, 0) => {
        s_load_b96                     [ __  __  __  __  __  __  __   5];
    }
    memory(Smem, Load, 3, 0).with(DESCRIPTOR) => {
        s_buffer_load_b96              [ __  __  __  __  __  __  __  21];
    }
    memory(Smem, Load, 4, 0) => {
        s_load_dwordx4                 [  2   2   2   2   2   2   2   2] named(Gfx11, "s_load_b128");
        s_scratch_load_dwordx4         [ __  __  __   7   7   7  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Load, 4, 0).with(DESCRIPTOR) => {
        s_buffer_load_dwordx4          [ 10  10  10  10  10  10  10  18] named(Gfx11, "s_buffer_load_b128");
    }
    memory(Smem, Load, 8, 0) => {
        s_load_dwordx8                 [  3   3   3   3   3   3   3   3] named(Gfx11, "s_load_b256");
    }
    memory(Smem, Load, 8, 0).with(DESCRIPTOR) => {
        s_buffer_load_dwordx8          [ 11  11  11  11  11  11  11  19] named(Gfx11, "s_buffer_load_b256");
    }
    memory(Smem, Other, 0, 0) => {
        s_dcache_discard               [ __  __  __  40  40  40  __  __] needs(ScalarAtomics);
        s_dcache_discard_x2            [ __  __  __  41  41  41  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Other, 0, 0).with(DESCRIPTOR | PREFETCH) => {
        s_buffer_prefetch_data         [ __  __  __  __  __  __  __  39];
    }
    memory(Smem, Other, 0, 0).with(DESCRIPTOR | PROBE) => {
        s_atc_probe_buffer             [ __  __  39  39  39  39  35  35];
    }
    memory(Smem, Other, 0, 0).with(NO_ADDRESS | PREFETCH) => {
        s_prefetch_inst_pc_rel         [ __  __  __  __  __  __  __  37];
        s_prefetch_data_pc_rel         [ __  __  __  __  __  __  __  40];
    }
    memory(Smem, Other, 0, 0).with(NO_ADDRESS) => {
        s_gl1_inv                      [ __  __  __  __  __  31  32  __];
        s_dcache_inv                   [ 31  31  32  32  32  32  33  33];
        s_dcache_wb                    [ __  __  33  33  33  33  __  __] needs(ScalarStores);
        s_dcache_inv_vol               [ __  29  34  34  34  __  __  __];
        s_dcache_wb_vol                [ __  __  35  35  35  __  __  __];
    }
    memory(Smem, Other, 0, 0).with(PREFETCH) => {
        s_prefetch_inst                [ __  __  __  __  __  __  __  36];
        s_prefetch_data                [ __  __  __  __  __  __  __  38];
    }
    memory(Smem, Other, 0, 0).with(PROBE) => {
        s_atc_probe                    [ __  __  38  38  38  38  34  34];
    }
    memory(Smem, Other, 1, 0).with(NO_ADDRESS) => {
        s_get_waveid_in_workgroup      [ __  __  __  __  __  42  __  __] lacks_on(Gfx10, Gfx10_3Insts);
    }
    memory(Smem, Other, 2, 0).with(NO_ADDRESS) => {
        s_memtime                      [ 30  30  36  36  36  36  __  __];
        s_memrealtime                  [ __  __  37  37  37  37  __  __];
    }
    memory(Smem, Store, 0, 1) => {
        s_store_dword                  [ __  __  16  16  16  16  __  __] needs(ScalarStores);
        s_scratch_store_dword          [ __  __  __  21  21  21  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Store, 0, 1).with(DESCRIPTOR) => {
        s_buffer_store_dword           [ __  __  24  24  24  24  __  __] needs(ScalarStores);
    }
    memory(Smem, Store, 0, 2) => {
        s_store_dwordx2                [ __  __  17  17  17  17  __  __] needs(ScalarStores);
        s_scratch_store_dwordx2        [ __  __  __  22  22  22  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Store, 0, 2).with(DESCRIPTOR) => {
        s_buffer_store_dwordx2         [ __  __  25  25  25  25  __  __] needs(ScalarStores);
    }
    memory(Smem, Store, 0, 4) => {
        s_store_dwordx4                [ __  __  18  18  18  18  __  __] needs(ScalarStores);
        s_scratch_store_dwordx4        [ __  __  __  23  23  23  __  __] needs(ScalarAtomics);
    }
    memory(Smem, Store, 0, 4).with(DESCRIPTOR) => {
        s_buffer_store_dwordx4         [ __  __  26  26  26  26  __  __] needs(ScalarStores);
    }

    // Vector ALU.
    bare(Valu).with(SHORT_ONLY) => {
        v_illegal                      [ __  __  __  __  __ 256 256 256];
    }
    bare(Valu) => {
        v_nop                          [384 384 320 320 320 384 384 384];
    }
    bare(Valu).with(NO_SDWA | NO_DPP) => {
        v_pipeflush                    [ __  __  __  __  __ 411 411 411];
        v_clrexcp                      [449 449 373 373 373 449  __  __];
    }
    vector(B128, &[B64, B32, B128]).with(CLAMP) => {
        v_mqsad_u32_u8                 [ __ 373 487 487 487 373 573 573];
    }
    vector(B16, &[B16, B16, B16]).with(CLAMP | OP_SEL) => {
        v_mad_u16                      [ __  __ 491 516 516 832 577 577] commutes();
        v_min3_i16                     [ __  __  __ 501 501 850 586 586] commutes();
        v_min3_u16                     [ __  __  __ 502 502 851 587 587] commutes();
        v_max3_i16                     [ __  __  __ 504 504 853 589 589] commutes();
        v_max3_u16                     [ __  __  __ 505 505 854 590 590] commutes();
        v_med3_i16                     [ __  __  __ 507 507 856 592 592] commutes();
        v_med3_u16                     [ __  __  __ 508 508 857 593 593] commutes();
        v_mad_i16                      [ __  __ 492 517 517 862 595 595] commutes();
    }
    vector(B16, &[B16, B16, B16]).with(CLAMP) => {
        v_mad_legacy_u16               [ __  __  __ 491 491  __  __  __] commutes();
        v_mad_legacy_i16               [ __  __  __ 492 492  __  __  __] commutes();
    }
    vector(B16, &[B16, B16, LaneMask]).with(SELECT) => {
        v_cndmask_b16                  [ __  __  __  __  __  __ 605 605];
    }
    vector(B16, &[B16, B16]) => {
        v_and_b16                      [ __  __  __  __  __  __ 866 866] commutes();
        v_or_b16                       [ __  __  __  __  __  __ 867 867] commutes();
        v_xor_b16                      [ __  __  __  __  __  __ 868 868] commutes();
    }
    vector(B16, &[B16, B16]).with(CLAMP) => {
        v_subrev_u16                   [ __  __ 296 296 296  __  __  __] twin(v_sub_nc_u16);
    }
    vector(B16, &[B16, B16]).with(CLAMP | OP_SEL) => {
        v_add_nc_u16                   [ __  __ 294 294 294 771 771 771] commutes() named(Gfx8, "v_add_u16") named(Gfx10, "v_add_nc_u16");
        v_sub_nc_u16                   [ __  __ 295 295 295 772 772 772] twin(v_subrev_u16) named(Gfx8, "v_sub_u16") named(Gfx10, "v_sub_nc_u16");
        v_add_nc_i16                   [ __  __  __ 670 670 781 781 781] commutes() named(Gfx9, "v_add_i16") named(Gfx10, "v_add_nc_i16");
        v_sub_nc_i16                   [ __  __  __ 671 671 782 782 782] named(Gfx9, "v_sub_i16") named(Gfx10, "v_sub_nc_i16");
    }
    vector(B16, &[B16, B16]).with(OP_SEL) => {
        v_mul_lo_u16                   [ __  __ 297 297 297 773 773 773] commutes();
        v_lshrrev_b16                  [ __  __ 299 299 299 775 825 825];
        v_ashrrev_i16                  [ __  __ 300 300 300 776 826 826];
        v_max_u16                      [ __  __ 303 303 303 777 777 777] commutes();
        v_max_i16                      [ __  __ 304 304 304 778 778 778] commutes();
        v_min_u16                      [ __  __ 305 305 305 779 779 779] commutes();
        v_min_i16                      [ __  __ 306 306 306 780 780 780] commutes();
        v_lshlrev_b16                  [ __  __ 298 298 298 788 824 824];
    }
    vector(B16, &[B16]) => {
        v_mov_b16                      [ __  __  __  __  __  __ 412 412];
        v_not_b16                      [ __  __  __  __  __  __ 489 489];
    }
    vector(B16, &[B16]).with(TIED | SHORT_ONLY | VECTOR_FIRST) => {
        v_swap_b16                     [ __  __  __  __  __  __ 486 486];
    }
    vector(B16, &[B32, B32, B32]).with(OP_SEL) => {
        v_ashr_pk_i8_i32               [ __  __  __  __ 613  __  __  __] needs_on(Gfx9, Gfx950Insts);
        v_ashr_pk_u8_i32               [ __  __  __  __ 614  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    vector(B16, &[B32]) => {
        v_sat_pk_u8_i16                [ __  __  __ 399 399 482 482 482];
    }
    vector(B16, &[F16]).with(CLAMP | OMOD) => {
        v_cvt_u16_f16                  [ __  __ 379 379 379 466 466 466];
        v_cvt_i16_f16                  [ __  __ 380 380 380 467 467 467];
        v_frexp_exp_i16_f16            [ __  __ 387 387 387 474 474 474];
        v_cvt_norm_i16_f16             [ __  __  __ 397 397 483 483 483];
        v_cvt_norm_u16_f16             [ __  __  __ 398 398 484 484 484];
    }
    vector(B32, &[B16, B16, B32]).with(CLAMP | OP_SEL) => {
        v_mad_u32_u16                  [ __  __  __ 497 497 883 601 601] commutes();
        v_mad_i32_i16                  [ __  __  __ 498 498 885 602 602] commutes();
    }
    vector(B32, &[B16]) => {
        v_cvt_i32_i16                  [ __  __  __  __  __  __ 490 490];
        v_cvt_u32_u16                  [ __  __  __  __  __  __ 491 491];
    }
    vector(B32, &[B32, B32, B32]) => {
        v_bfe_u32                      [328 328 456 456 456 328 528 528];
        v_bfe_i32                      [329 329 457 457 457 329 529 529];
        v_bfi_b32                      [330 330 458 458 458 330 530 530];
        v_lerp_u8                      [333 333 461 461 461 333 533 533];
        v_min3_i32                     [338 338 465 465 465 338 538 538] commutes();
        v_min3_u32                     [339 339 466 466 466 339 539 539] commutes();
        v_max3_i32                     [341 341 468 468 468 341 541 541] commutes();
        v_max3_u32                     [342 342 469 469 469 342 542 542] commutes();
        v_med3_i32                     [344 344 471 471 471 344 544 544] commutes();
        v_med3_u32                     [345 345 472 472 472 345 545 545] commutes();
        v_xor3_b32                     [ __  __  __  __  __ 376 576 576] commutes();
        v_maxmin_u32                   [ __  __  __  __  __  __ 610 610] commutes();
        v_minmax_u32                   [ __  __  __  __  __  __ 611 611] commutes();
        v_maxmin_i32                   [ __  __  __  __  __  __ 612 612] commutes();
        v_minmax_i32                   [ __  __  __  __  __  __ 613 613] commutes();
        v_perm_b32                     [ __  __ 493 493 493 836 580 580];
        v_xad_u32                      [ __  __  __ 499 499 837 581 581] commutes();
        v_lshl_add_u32                 [ __  __  __ 509 509 838 582 582];
        v_add_lshl_u32                 [ __  __  __ 510 510 839 583 583] commutes();
        v_add3_u32                     [ __  __  __ 511 511 877 597 597] commutes();
        v_lshl_or_b32                  [ __  __  __ 512 512 879 598 598];
        v_and_or_b32                   [ __  __  __ 513 513 881 599 599] commutes();
        v_or3_b32                      [ __  __  __ 514 514 882 600 600] commutes();
    }
    vector(B32, &[B32, B32, B32]).with(CLAMP | OP_SEL | HALF_THIRD) => {
        v_alignbit_b32                 [334 334 462 462 462 334 534 534];
        v_alignbyte_b32                [335 335 463 463 463 335 535 535];
    }
    vector(B32, &[B32, B32, B32]).with(CLAMP) => {
        v_mad_i32_i24                  [322 322 450 450 450 322 522 522] commutes();
        v_mad_u32_u24                  [323 323 451 451 451 323 523 523] commutes();
        v_sad_u8                       [346 346 473 473 473 346 546 546];
        v_sad_hi_u8                    [347 347 474 474 474 347 547 547];
        v_sad_u16                      [348 348 475 475 475 348 548 548];
        v_sad_u32                      [349 349 476 476 476 349 549 549];
        v_msad_u8                      [369 369 484 484 484 369 569 569];
    }
    vector(B32, &[B32, B32, B32]).with(TIED | VECTOR_FIRST | SCALAR_REST | PERMLANE | NO_DPP) => {
        v_permlane16_b32               [ __  __  __  __  __ 887 603 603];
        v_permlanex16_b32              [ __  __  __  __  __ 888 604 604];
    }
    vector(B32, &[B32, B32, LaneMask]).with(CLAMP | CARRY_OUT) => {
        v_add_co_ci_u32                [296 296 284 284 284 296 288 288] commutes() named(Gfx6, "v_addc_u32") named(Gfx9, "v_addc_co_u32") named(Gfx10, "v_add_co_ci_u32");
        v_sub_co_ci_u32                [297 297 285 285 285 297 289 289] twin(v_subrev_co_ci_u32) named(Gfx6, "v_subb_u32") named(Gfx9, "v_subb_co_u32") named(Gfx10, "v_sub_co_ci_u32");
        v_subrev_co_ci_u32             [298 298 286 286 286 298 290 290] twin(v_sub_co_ci_u32) named(Gfx6, "v_subbrev_u32") named(Gfx9, "v_subbrev_co_u32") named(Gfx10, "v_subrev_co_ci_u32");
    }
    vector(B32, &[B32, B32, LaneMask]).with(SELECT) => {
        v_cndmask_b32                  [256 256 256 256 256 257 257 257] dual(9);
    }
    vector(B32, &[B32, B32]) => {
        v_mul_hi_i32_i24               [266 266 263 263 263 266 266 266] commutes();
        v_mul_hi_u32_u24               [268 268 265 265 265 268 268 268] commutes();
        v_min_i32                      [273 273 268 268 268 273 273 273] commutes();
        v_max_i32                      [274 274 269 269 269 274 274 274] commutes();
        v_min_u32                      [275 275 270 270 270 275 275 275] commutes();
        v_max_u32                      [276 276 271 271 271 276 276 276] commutes();
        v_lshr_b32                     [277 277  __  __  __  __  __  __] twin(v_lshrrev_b32);
        v_lshrrev_b32                  [278 278 272 272 272 278 281 281] twin(v_lshr_b32);
        v_ashr_i32                     [279 279  __  __  __  __  __  __] twin(v_ashrrev_i32);
        v_ashrrev_i32                  [280 280 273 273 273 280 282 282] twin(v_ashr_i32);
        v_lshl_b32                     [281 281  __  __  __  __  __  __] twin(v_lshlrev_b32);
        v_lshlrev_b32                  [282 282 274 274 274 282 280 280] twin(v_lshl_b32) dual(17);
        v_and_b32                      [283 283 275 275 275 283 283 283] commutes() dual(18);
        v_or_b32                       [284 284 276 276 276 284 284 284] commutes();
        v_xor_b32                      [285 285 277 277 277 285 285 285] commutes();
        v_xnor_b32                     [ __  __  __ 317 317 286 286 286] commutes() needs(FmacF32);
        v_bfm_b32                      [286 286 659 659 659 867 797 797];
        v_bcnt_u32_b32                 [290 290 651 651 651 868 798 798];
        v_mbcnt_lo_u32_b32             [291 291 652 652 652 869 799 799];
        v_mbcnt_hi_u32_b32             [292 292 653 653 653 870 800 800];
        v_cvt_pk_u16_u32               [304 304 663 663 663 874 803 803];
        v_cvt_pk_i16_i32               [305 305 664 664 664 875 804 804];
    }
    vector(B32, &[B32, B32]).with(CLAMP | CARRY_OUT) => {
        v_add_co_u32                   [293 293 281 281 281 783 768 768] commutes() named(Gfx6, "v_add_i32") named(Gfx8, "v_add_u32") named(Gfx9, "v_add_co_u32");
        v_sub_co_u32                   [294 294 282 282 282 784 769 769] twin(v_subrev_co_u32) named(Gfx6, "v_sub_i32") named(Gfx8, "v_sub_u32") named(Gfx9, "v_sub_co_u32");
        v_subrev_co_u32                [295 295 283 283 283 793 770 770] twin(v_sub_co_u32) named(Gfx6, "v_subrev_i32") named(Gfx8, "v_subrev_u32") named(Gfx9, "v_subrev_co_u32");
    }
    vector(B32, &[B32, B32]).with(CLAMP | TIED | NO_SDWA) => {
        v_dot4c_i32_i8                 [ __  __  __ 313 313 269  __  __] commutes() needs(Dot6);
        v_dot8c_i32_i4                 [ __  __  __ 314 314  __  __  __] commutes() needs(Dot3);
    }
    vector(B32, &[B32, B32]).with(CLAMP) => {
        v_mul_i32_i24                  [265 265 262 262 262 265 265 265] commutes();
        v_mul_u32_u24                  [267 267 264 264 264 267 267 267] commutes();
        v_add_nc_u32                   [ __  __  __ 308 308 293 293 293] commutes() named(Gfx9, "v_add_u32") named(Gfx10, "v_add_nc_u32") dual(16);
        v_sub_nc_u32                   [ __  __  __ 309 309 294 294 294] twin(v_subrev_nc_u32) named(Gfx9, "v_sub_u32") named(Gfx10, "v_sub_nc_u32");
        v_subrev_nc_u32                [ __  __  __ 310 310 295 295 295] twin(v_sub_nc_u32) named(Gfx9, "v_subrev_u32") named(Gfx10, "v_subrev_nc_u32");
        v_sub_nc_i32                   [ __  __  __ 669 669 886 805 805] named(Gfx9, "v_sub_i32") named(Gfx10, "v_sub_nc_i32");
        v_add_nc_i32                   [ __  __  __ 668 668 895 806 806] commutes() named(Gfx9, "v_add_i32") named(Gfx10, "v_add_nc_i32");
    }
    vector(B32, &[B32, B32]).with(NO_DPP) => {
        v_mul_lo_u32                   [361 361 645 645 645 361 812 812] commutes();
        v_mul_hi_u32                   [362 362 646 646 646 362 813 813] commutes();
        v_mul_lo_i32                   [363 363  __  __  __ 363  __  __] commutes() lacks_on(Gfx10, Gfx10_3Insts);
        v_mul_hi_i32                   [364 364 647 647 647 364 814 814] commutes();
    }
    vector(B32, &[B32, B32]).with(SCALAR_RESULT | VECTOR_FIRST | SCALAR_REST | NO_DPP) => {
        v_readlane_b32                 [257 257 649 649 649 864 864 864];
    }
    vector(B32, &[B32, B32]).with(TIED | SCALAR_REST | SCALAR_FIRST | NO_DPP) => {
        v_writelane_b32                [258 258 650 650 650 865 865 865];
    }
    vector(B32, &[B32, B32]).with(TIED | VECTOR_FIRST | PERMLANE | NO_DPP) => {
        v_permlane16_var_b32           [ __  __  __  __  __  __  __ 783];
        v_permlanex16_var_b32          [ __  __  __  __  __  __  __ 784];
    }
    vector(B32, &[B32]) => {
        v_screen_partition_4se_b32     [ __  __  __ 375 375  __  __  __];
        v_mov_b32                      [385 385 321 321 321 385 385 385] dual(8);
        v_prng_b32                     [ __  __  __  __ 408  __  __  __] needs_on(Gfx9, Gfx950Insts);
        v_not_b32                      [439 439 363 363 363 439 439 439];
        v_bfrev_b32                    [440 440 364 364 364 440 440 440];
        v_ffbh_u32                     [441 441 365 365 365 441 441 441] named(Gfx11, "v_clz_i32_u32");
        v_ffbl_b32                     [442 442 366 366 366 442 442 442] named(Gfx11, "v_ctz_i32_b32");
        v_ffbh_i32                     [443 443 367 367 367 443 443 443] named(Gfx11, "v_cls_i32");
    }
    vector(B32, &[B32]).with(READS_M0) => {
        v_movreld_b32                  [450 450 374  __  __ 450 450 450];
    }
    vector(B32, &[B32]).with(SHORT_ONLY | ACC_SOURCE | ACC_RESULT) => {
        v_accvgpr_mov_b32              [ __  __  __  __ 402  __  __  __];
    }
    vector(B32, &[B32]).with(SHORT_ONLY | SCALAR_RESULT | VECTOR_FIRST | NO_DPP) => {
        v_readfirstlane_b32            [386 386 322 322 322 386 386 386];
    }
    vector(B32, &[B32]).with(SHORT_ONLY | VECTOR_FIRST | NO_DPP) => {
        v_permlane64_b32               [ __  __  __  __  __  __ 487 487];
    }
    vector(B32, &[B32]).with(TIED | SHORT_ONLY | VECTOR_FIRST | READS_M0) => {
        v_swaprel_b32                  [ __  __  __  __  __ 488 488 488];
    }
    vector(B32, &[B32]).with(TIED | SHORT_ONLY | VECTOR_FIRST) => {
        v_swap_b32                     [ __  __  __ 401 401 485 485 485];
    }
    vector(B32, &[B32]).with(TIED | VECTOR_FIRST | NO_SDWA | NO_DPP) => {
        v_permlane16_swap_b32          [ __  __  __  __ 409  __  __  __] needs_on(Gfx9, Gfx950Insts);
        v_permlane32_swap_b32          [ __  __  __  __ 410  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    vector(B32, &[B32]).with(VECTOR_FIRST | READS_M0) => {
        v_movrels_b32                  [451 451 375  __  __ 451 451 451];
        v_movrelsd_b32                 [452 452 376  __  __ 452 452 452];
        v_movrelsd_2_b32               [ __  __  __  __  __ 456 456 456];
    }
    vector(B32, &[F16, F16]).with(CLAMP | OP_SEL) => {
        v_pack_b32_f16                 [ __  __  __ 672 672 785 785 785];
        v_cvt_pknorm_i16_f16           [ __  __  __ 665 665 786 786 786] named(Gfx11, "v_cvt_pk_norm_i16_f16");
        v_cvt_pknorm_u16_f16           [ __  __  __ 666 666 787 787 787] named(Gfx11, "v_cvt_pk_norm_u16_f16");
    }
    vector(B32, &[F32, B32, B32]).with(CLAMP) => {
        v_cvt_pk_u8_f32                [350 350 477 477 477 350 550 550];
    }
    vector(B32, &[F32, B32]).with(CLAMP | TIED) => {
        v_cvt_pkaccum_u8_f32           [300 300 496 496 496  __  __  __];
    }
    vector(B32, &[F32, B32]).with(TIED | BYTE_SELECT) => {
        v_cvt_sr_fp8_f32               [ __  __  __  __ 676  __  __ 875] needs(Fp8Conversion);
        v_cvt_sr_bf8_f32               [ __  __  __  __ 677  __  __ 876] needs(Fp8Conversion);
    }
    vector(B32, &[F32, F32]).with(CLAMP) => {
        v_cvt_pk_i16_f32               [ __  __  __  __  __  __ 774 774];
        v_cvt_pk_u16_f32               [ __  __  __  __  __  __ 775 775];
        v_cvt_pknorm_i16_f32           [301 301 660 660 660 872 801 801] named(Gfx11, "v_cvt_pk_norm_i16_f32");
        v_cvt_pknorm_u16_f32           [302 302 661 661 661 873 802 802] named(Gfx11, "v_cvt_pk_norm_u16_f32");
    }
    vector(B32, &[F32, F32]).with(OP_SEL | TIED) => {
        v_cvt_pk_fp8_f32               [ __  __  __  __ 674  __  __ 873] needs(Fp8Conversion);
        v_cvt_pk_bf8_f32               [ __  __  __  __ 675  __  __ 874] needs(Fp8Conversion);
    }
    vector(B32, &[F32]).with(CLAMP | OMOD) => {
        v_cvt_u32_f32                  [391 391 327 327 327 391 391 391];
        v_cvt_i32_f32                  [392 392 328 328 328 392 392 392];
    }
    vector(B32, &[F32]).with(CLAMP) => {
        v_cvt_rpi_i32_f32              [396 396 332 332 332 396 396 396] named(Gfx11, "v_cvt_nearest_i32_f32");
        v_cvt_flr_i32_f32              [397 397 333 333 333 397 397 397] named(Gfx11, "v_cvt_floor_i32_f32");
        v_frexp_exp_i32_f32            [447 447 371 371 371 447 447 447];
    }
    vector(B32, &[F64]).with(CLAMP | OMOD) => {
        v_cvt_i32_f64                  [387 387 323 323 323 387 387 387];
        v_cvt_u32_f64                  [405 405 341 341 341 405 405 405];
        v_frexp_exp_i32_f64            [444 444 368 368 368 444 444 444];
    }
    vector(B32, &[PackedB16, PackedB16]).with(CLAMP | TIED | NO_SDWA) => {
        v_dot2c_i32_i16                [ __  __  __ 312 312  __  __  __] commutes() needs(Dot4);
    }
    vector(B64, &[B32, B32, B64]).with(CLAMP | CARRY_OUT) => {
        v_mad_u64_u32                  [ __ 374 488 488 488 374 766 766] commutes() named(Gfx12, "v_mad_co_u64_u32");
    }
    vector(B64, &[B32, B64]) => {
        v_lshlrev_b64                  [ __  __ 655 655 655 767 828 287] twin(v_lshl_b64);
        v_lshrrev_b64                  [ __  __ 656 656 656 768 829 829] twin(v_lshr_b64);
    }
    vector(B64, &[B64, B32, B64]) => {
        v_lshl_add_u64                 [ __  __  __  __ 520  __  __  __] needs_on(Gfx9, Gfx940Insts);
    }
    vector(B64, &[B64, B32, B64]).with(CLAMP) => {
        v_qsad_pk_u16_u8               [ __ 370 485 485 485 370 570 570];
        v_mqsad_pk_u16_u8              [371 371 486 486 486 371 571 571];
    }
    vector(B64, &[B64, B32]) => {
        v_lshl_b64                     [353 353  __  __  __  __  __  __] twin(v_lshlrev_b64);
        v_lshr_b64                     [354 354  __  __  __  __  __  __] twin(v_lshrrev_b64);
    }
    vector(B64, &[B64]) => {
        v_mov_b64                      [ __  __  __  __ 376  __  __  __] needs_on(Gfx9, Gfx940Insts);
    }
    vector(BF16, &[PackedBF16, PackedBF16, BF16]).with(OP_SEL) => {
        v_dot2_bf16_bf16               [ __  __  __  __  __  __ 615 615];
    }
    vector(F16, &[B16]).with(CLAMP | OMOD) => {
        v_cvt_f16_u16                  [ __  __ 377 377 377 464 464 464];
        v_cvt_f16_i16                  [ __  __ 378 378 378 465 465 465];
    }
    vector(F16, &[F16, B16]).with(CLAMP | OMOD) => {
        v_ldexp_f16                    [ __  __ 307 307 307 315 315 315];
    }
    vector(F16, &[F16, F16, F16]).with(CLAMP | OMOD | OP_SEL) => {
        v_mad_f16                      [ __  __ 490 515 515  __  __  __] commutes();
        v_minimum3_f16                 [ __  __  __  __  __  __  __ 559] commutes();
        v_maximum3_f16                 [ __  __  __  __  __  __  __ 560] commutes();
        v_maxmin_f16                   [ __  __  __  __  __  __ 608 619] commutes() named(Gfx12, "v_maxmin_num_f16");
        v_minmax_f16                   [ __  __  __  __  __  __ 609 618] commutes() named(Gfx12, "v_minmax_num_f16");
        v_minimummaximum_f16           [ __  __  __  __  __  __  __ 622] commutes();
        v_maximumminimum_f16           [ __  __  __  __  __  __  __ 623] commutes();
        v_fma_f16                      [ __  __ 494 518 518 843 584 584] commutes();
        v_min3_f16                     [ __  __  __ 500 500 849 585 555] commutes() named(Gfx12, "v_min3_num_f16");
        v_max3_f16                     [ __  __  __ 503 503 852 588 556] commutes() named(Gfx12, "v_max3_num_f16");
        v_med3_f16                     [ __  __  __ 506 506 855 591 562] commutes() named(Gfx12, "v_med3_num_f16");
        v_div_fixup_f16                [ __  __ 495 519 519 863 596 596];
    }
    vector(F16, &[F16, F16, F16]).with(CLAMP | OMOD) => {
        v_mad_legacy_f16               [ __  __  __ 490 490  __  __  __] commutes();
        v_fma_legacy_f16               [ __  __  __ 494 494  __  __  __] commutes();
        v_div_fixup_legacy_f16         [ __  __  __ 495 495  __  __  __];
    }
    vector(F16, &[F16, F16, F16]).with(K_SECOND) => {
        v_madmk_f16                    [ __  __ 292 292 292  __  __  __];
        v_fmamk_f16                    [ __  __  __  __  __ 311 311 311];
    }
    vector(F16, &[F16, F16, F16]).with(K_THIRD) => {
        v_madak_f16                    [ __  __ 293 293 293  __  __  __] commutes();
        v_fmaak_f16                    [ __  __  __  __  __ 312 312 312] commutes();
    }
    vector(F16, &[F16, F16]).with(CLAMP | OMOD | OP_SEL) => {
        v_minimum_f16                  [ __  __  __  __  __  __  __ 871] commutes();
        v_maximum_f16                  [ __  __  __  __  __  __  __ 872] commutes();
    }
    vector(F16, &[F16, F16]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_fmac_f16                     [ __  __  __  __  __ 310 310 310] commutes();
    }
    vector(F16, &[F16, F16]).with(CLAMP | OMOD | TIED) => {
        v_mac_f16                      [ __  __ 291 291 291  __  __  __] commutes();
    }
    vector(F16, &[F16, F16]).with(CLAMP | OMOD) => {
        v_add_f16                      [ __  __ 287 287 287 306 306 306] commutes();
        v_sub_f16                      [ __  __ 288 288 288 307 307 307] twin(v_subrev_f16);
        v_subrev_f16                   [ __  __ 289 289 289 308 308 308] twin(v_sub_f16);
        v_mul_f16                      [ __  __ 290 290 290 309 309 309] commutes();
        v_max_f16                      [ __  __ 301 301 301 313 313 305] commutes() named(Gfx12, "v_max_num_f16");
        v_min_f16                      [ __  __ 302 302 302 314 314 304] commutes() named(Gfx12, "v_min_num_f16");
    }
    vector(F16, &[F16]).with(CLAMP | OMOD | SCALAR_RESULT | SCALAR_FIRST | NO_DPP | TRANSCENDENTAL) => {
        v_s_exp_f16                    [ __  __  __  __  __  __  __ 641];
        v_s_log_f16                    [ __  __  __  __  __  __  __ 643];
        v_s_rcp_f16                    [ __  __  __  __  __  __  __ 645];
        v_s_rsq_f16                    [ __  __  __  __  __  __  __ 647];
        v_s_sqrt_f16                   [ __  __  __  __  __  __  __ 649];
    }
    vector(F16, &[F16]).with(CLAMP | OMOD | TRANSCENDENTAL) => {
        v_rcp_f16                      [ __  __ 381 381 381 468 468 468];
        v_sqrt_f16                     [ __  __ 382 382 382 469 469 469];
        v_rsq_f16                      [ __  __ 383 383 383 470 470 470];
        v_log_f16                      [ __  __ 384 384 384 471 471 471];
        v_exp_f16                      [ __  __ 385 385 385 472 472 472];
        v_sin_f16                      [ __  __ 393 393 393 480 480 480];
        v_cos_f16                      [ __  __ 394 394 394 481 481 481];
    }
    vector(F16, &[F16]).with(CLAMP | OMOD) => {
        v_frexp_mant_f16               [ __  __ 386 386 386 473 473 473];
        v_floor_f16                    [ __  __ 388 388 388 475 475 475];
        v_ceil_f16                     [ __  __ 389 389 389 476 476 476];
        v_trunc_f16                    [ __  __ 390 390 390 477 477 477];
        v_rndne_f16                    [ __  __ 391 391 391 478 478 478];
        v_fract_f16                    [ __  __ 392 392 392 479 479 479];
    }
    vector(F16, &[F32]).with(CLAMP | OMOD) => {
        v_cvt_f16_f32                  [394 394 330 330 330 394 394 394];
    }
    vector(F16, &[PackedF16, PackedF16, F16]).with(OP_SEL) => {
        v_dot2_f16_f16                 [ __  __  __  __  __  __ 614 614];
    }
    vector(F32, &[B32]).with(CLAMP | OMOD | BYTE_SELECT) => {
        v_cvt_f32_fp8                  [ __  __  __  __ 404  __  __ 492] needs(Fp8Conversion);
        v_cvt_f32_bf8                  [ __  __  __  __ 405  __  __ 493] needs(Fp8Conversion);
    }
    vector(F32, &[B32]).with(CLAMP | OMOD) => {
        v_cvt_f32_i32                  [389 389 325 325 325 389 389 389];
        v_cvt_f32_u32                  [390 390 326 326 326 390 390 390];
        v_cvt_off_f32_i4               [398 398 334 334 334 398 398 398];
        v_cvt_f32_ubyte0               [401 401 337 337 337 401 401 401];
        v_cvt_f32_ubyte1               [402 402 338 338 338 402 402 402];
        v_cvt_f32_ubyte2               [403 403 339 339 339 403 403 403];
        v_cvt_f32_ubyte3               [404 404 340 340 340 404 404 404];
    }
    vector(F32, &[BF16]).with(CLAMP | OMOD) => {
        v_cvt_f32_bf16                 [ __  __  __  __ 411  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    vector(F32, &[F16]).with(CLAMP | OMOD) => {
        v_cvt_f32_f16                  [395 395 331 331 331 395 395 395];
    }
    vector(F32, &[F32, B32]).with(CLAMP | OMOD) => {
        v_ldexp_f32                    [299 299 648 648 648 866 796 796];
    }
    vector(F32, &[F32, F32, F32]).with(CLAMP | OMOD | CARRY_OUT | NO_DPP) => {
        v_div_scale_f32                [365 365 480 480 480 365 764 764];
    }
    vector(F32, &[F32, F32, F32]).with(CLAMP | OMOD | NO_DPP | READS_VCC) => {
        v_div_fmas_f32                 [367 367 482 482 482 367 567 567];
    }
    vector(F32, &[F32, F32, F32]).with(CLAMP | OMOD | NO_DPP) => {
        v_fma_legacy_f32               [ __  __  __  __  __ 320 521 521] commutes() needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "v_fma_dx9_zero_f32");
        v_div_fixup_f32                [351 351 478 478 478 351 551 551];
    }
    vector(F32, &[F32, F32, F32]).with(CLAMP | OMOD) => {
        v_mad_legacy_f32               [320 320 448 448 448 320  __  __] commutes() needs(MadMacF32);
        v_mad_f32                      [321 321 449 449 449 321  __  __] commutes() needs(MadMacF32);
        v_cubeid_f32                   [324 324 452 452 452 324 524 524];
        v_cubesc_f32                   [325 325 453 453 453 325 525 525];
        v_cubetc_f32                   [326 326 454 454 454 326 526 526];
        v_cubema_f32                   [327 327 455 455 455 327 527 527];
        v_fma_f32                      [331 331 459 459 459 331 531 531] commutes();
        v_mullit_f32                   [336 336  __  __  __ 336 536 536];
        v_min3_f32                     [337 337 464 464 464 337 537 553] commutes() named(Gfx12, "v_min3_num_f32");
        v_max3_f32                     [340 340 467 467 467 340 540 554] commutes() named(Gfx12, "v_max3_num_f32");
        v_med3_f32                     [343 343 470 470 470 343 543 561] commutes() named(Gfx12, "v_med3_num_f32");
        v_minimum3_f32                 [ __  __  __  __ 680  __  __ 557] commutes() needs_on(Gfx9, Gfx950Insts);
        v_maximum3_f32                 [ __  __  __  __ 681  __  __ 558] commutes() needs_on(Gfx9, Gfx950Insts);
        v_maxmin_f32                   [ __  __  __  __  __  __ 606 617] commutes() named(Gfx12, "v_maxmin_num_f32");
        v_minmax_f32                   [ __  __  __  __  __  __ 607 616] commutes() named(Gfx12, "v_minmax_num_f32");
        v_minimummaximum_f32           [ __  __  __  __  __  __  __ 620] commutes();
        v_maximumminimum_f32           [ __  __  __  __  __  __  __ 621] commutes();
    }
    vector(F32, &[F32, F32, F32]).with(K_SECOND) => {
        v_madmk_f32                    [288 288 279 279 279 288  __  __] needs(MadMacF32);
        v_fmamk_f32                    [ __  __  __  __ 279 300 300 300] needs_on(Gfx9, Gfx940Insts) dual(2);
    }
    vector(F32, &[F32, F32, F32]).with(K_THIRD) => {
        v_madak_f32                    [289 289 280 280 280 289  __  __] commutes() needs(MadMacF32);
        v_fmaak_f32                    [ __  __  __  __ 280 301 301 301] commutes() needs_on(Gfx9, Gfx940Insts) dual(1);
    }
    vector(F32, &[F32, F32]).with(CLAMP | OMOD | TIED | NO_SDWA | NO_DPP) => {
        v_mac_legacy_f32               [262 262  __  __  __ 262  __  __] commutes() needs(MadMacF32);
        v_fmac_legacy_f32              [ __  __  __  __  __ 262 262  __] commutes() needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "v_fmac_dx9_zero_f32");
    }
    vector(F32, &[F32, F32]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_fmac_f32                     [ __  __  __ 315 315 299 299 299] commutes() needs(FmacF32) dual(0);
    }
    vector(F32, &[F32, F32]).with(CLAMP | OMOD | TIED) => {
        v_mac_f32                      [287 287 278 278 278 287  __  __] commutes() needs(MadMacF32);
    }
    vector(F32, &[F32, F32]).with(CLAMP | OMOD) => {
        v_add_f32                      [259 259 257 257 257 259 259 259] commutes() dual(4);
        v_sub_f32                      [260 260 258 258 258 260 260 260] twin(v_subrev_f32) dual(5);
        v_subrev_f32                   [261 261 259 259 259 261 261 261] twin(v_sub_f32) dual(6);
        v_mul_legacy_f32               [263 263 260 260 673 263 263 263] commutes() named(Gfx11, "v_mul_dx9_zero_f32") dual(7);
        v_mul_f32                      [264 264 261 261 261 264 264 264] commutes() dual(3);
        v_min_legacy_f32               [269 269  __  __  __  __  __  __];
        v_max_legacy_f32               [270 270  __  __  __  __  __  __];
        v_min_f32                      [271 271 266 266 266 271 271 277] commutes() named(Gfx12, "v_min_num_f32") dual(11);
        v_max_f32                      [272 272 267 267 267 272 272 278] commutes() named(Gfx12, "v_max_num_f32") dual(10);
        v_minimum_f32                  [ __  __  __  __  __  __  __ 869] commutes();
        v_maximum_f32                  [ __  __  __  __  __  __  __ 870] commutes();
    }
    vector(F32, &[F32]).with(CLAMP | OMOD | SCALAR_RESULT | SCALAR_FIRST | NO_DPP | TRANSCENDENTAL) => {
        v_s_exp_f32                    [ __  __  __  __  __  __  __ 640];
        v_s_log_f32                    [ __  __  __  __  __  __  __ 642];
        v_s_rcp_f32                    [ __  __  __  __  __  __  __ 644];
        v_s_rsq_f32                    [ __  __  __  __  __  __  __ 646];
        v_s_sqrt_f32                   [ __  __  __  __  __  __  __ 648];
    }
    vector(F32, &[F32]).with(CLAMP | OMOD | TRANSCENDENTAL) => {
        v_exp_legacy_f32               [ __ 454 395 395 395  __  __  __];
        v_log_legacy_f32               [ __ 453 396 396 396  __  __  __];
        v_exp_f32                      [421 421 352 352 352 421 421 421];
        v_log_clamp_f32                [422 422  __  __  __  __  __  __];
        v_log_f32                      [423 423 353 353 353 423 423 423];
        v_rcp_clamp_f32                [424 424  __  __  __  __  __  __];
        v_rcp_legacy_f32               [425 425  __  __  __  __  __  __];
        v_rcp_f32                      [426 426 354 354 354 426 426 426];
        v_rcp_iflag_f32                [427 427 355 355 355 427 427 427];
        v_rsq_clamp_f32                [428 428  __  __  __  __  __  __];
        v_rsq_legacy_f32               [429 429  __  __  __  __  __  __];
        v_rsq_f32                      [430 430 356 356 356 430 430 430];
        v_sqrt_f32                     [435 435 359 359 359 435 435 435];
        v_sin_f32                      [437 437 361 361 361 437 437 437];
        v_cos_f32                      [438 438 362 362 362 438 438 438];
    }
    vector(F32, &[F32]).with(CLAMP | OMOD) => {
        v_fract_f32                    [416 416 347 347 347 416 416 416];
        v_trunc_f32                    [417 417 348 348 348 417 417 417];
        v_ceil_f32                     [418 418 349 349 349 418 418 418];
        v_rndne_f32                    [419 419 350 350 350 419 419 419];
        v_floor_f32                    [420 420 351 351 351 420 420 420];
        v_frexp_mant_f32               [448 448 372 372 372 448 448 448];
    }
    vector(F32, &[F64]).with(CLAMP | OMOD) => {
        v_cvt_f32_f64                  [399 399 335 335 335 399 399 399];
    }
    vector(F32, &[PackedBF16, PackedBF16]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_dot2c_f32_bf16               [ __  __  __  __ 278  __  __  __] commutes() needs_on(Gfx9, Gfx950Insts) dual(13);
    }
    vector(F32, &[PackedF16, PackedF16]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_dot2c_f32_f16                [ __  __  __ 311 311 258 258  __] commutes() needs(Dot5) named(Gfx11, "v_dot2acc_f32_f16") dual(12);
    }
    vector(F64, &[B32]).with(CLAMP | OMOD) => {
        v_cvt_f64_i32                  [388 388 324 324 324 388 388 388];
        v_cvt_f64_u32                  [406 406 342 342 342 406 406 406];
    }
    vector(F64, &[F32]).with(CLAMP | OMOD) => {
        v_cvt_f64_f32                  [400 400 336 336 336 400 400 400];
    }
    vector(F64, &[F64, B32]).with(CLAMP | OMOD) => {
        v_ldexp_f64                    [360 360 644 644 644 360 811 811];
        v_trig_preop_f64               [372 372 658 658 658 372 815 815];
    }
    vector(F64, &[F64, F64, F64]).with(CLAMP | OMOD | CARRY_OUT) => {
        v_div_scale_f64                [366 366 481 481 481 366 765 765];
    }
    vector(F64, &[F64, F64, F64]).with(CLAMP | OMOD | READS_VCC) => {
        v_div_fmas_f64                 [368 368 483 483 483 368 568 568];
    }
    vector(F64, &[F64, F64, F64]).with(CLAMP | OMOD) => {
        v_fma_f64                      [332 332 460 460 460 332 532 532] commutes();
        v_div_fixup_f64                [352 352 479 479 479 352 552 552];
    }
    vector(F64, &[F64, F64]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_fmac_f64                     [ __  __  __  __ 260  __  __  __] commutes();
    }
    vector(F64, &[F64, F64]).with(CLAMP | OMOD) => {
        v_add_f64                      [356 356 640 640 640 356 807 258] commutes();
        v_mul_f64                      [357 357 641 641 641 357 808 262] commutes();
        v_min_f64                      [358 358 642 642 642 358 809 269] commutes() named(Gfx12, "v_min_num_f64");
        v_max_f64                      [359 359 643 643 643 359 810 270] commutes() named(Gfx12, "v_max_num_f64");
        v_minimum_f64                  [ __  __  __  __  __  __  __ 833] commutes();
        v_maximum_f64                  [ __  __  __  __  __  __  __ 834] commutes();
    }
    vector(F64, &[F64]).with(CLAMP | OMOD | TRANSCENDENTAL) => {
        v_rcp_f64                      [431 431 357 357 357 431 431 431];
        v_rcp_clamp_f64                [432 432  __  __  __  __  __  __];
        v_rsq_f64                      [433 433 358 358 358 433 433 433];
        v_rsq_clamp_f64                [434 434  __  __  __  __  __  __];
        v_sqrt_f64                     [436 436 360 360 360 436 436 436];
    }
    vector(F64, &[F64]).with(CLAMP | OMOD) => {
        v_trunc_f64                    [ __ 407 343 343 343 407 407 407];
        v_ceil_f64                     [ __ 408 344 344 344 408 408 408];
        v_rndne_f64                    [ __ 409 345 345 345 409 409 409];
        v_floor_f64                    [ __ 410 346 346 346 410 410 410];
        v_frexp_mant_f64               [445 445 369 369 369 445 445 445];
        v_fract_f64                    [446 446 370 370 370 446 446 446];
    }
    vector(I64, &[B32, B32, I64]).with(CLAMP | CARRY_OUT) => {
        v_mad_i64_i32                  [ __ 375 489 489 489 375 767 767] commutes() named(Gfx12, "v_mad_co_i64_i32");
    }
    vector(I64, &[B32, I64]) => {
        v_ashrrev_i64                  [ __  __ 657 657 657 769 830 830] twin(v_ashr_i64);
    }
    vector(I64, &[I64, B32]) => {
        v_ashr_i64                     [355 355  __  __  __  __  __  __] twin(v_ashrrev_i64);
    }
    vector(PackedBF16, &[F32, F32]).with(CLAMP | OMOD) => {
        v_cvt_pk_bf16_f32              [ __  __  __  __ 616  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    vector(PackedF16, &[F32, F32]).with(CLAMP | OMOD) => {
        v_cvt_pkrtz_f16_f32            [303 303 662 662 662 303 303 303] named(Gfx11, "v_cvt_pk_rtz_f16_f32");
        v_cvt_pk_f16_f32               [ __  __  __  __ 615  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    vector(PackedF16, &[PackedF16, PackedF16]).with(CLAMP | OMOD | TIED | NO_SDWA) => {
        v_pk_fmac_f16                  [ __  __  __ 316 316 316 316 316] commutes() needs(PkFmacF16);
    }
    vector(PackedF32, &[B16]).with(CLAMP | OMOD | OP_SEL | NO_DPP) => {
        v_cvt_pk_f32_fp8               [ __  __  __  __ 406  __  __ 494] needs(Fp8Conversion);
        v_cvt_pk_f32_bf8               [ __  __  __  __ 407  __  __ 495] needs(Fp8Conversion);
    }

    // Vector compares.
    vector(LaneMask, &[B16, B16]) => {
        v_cmp_lt_i16                   [ __  __ 161 161 161 137  49  49] twin(v_cmp_gt_i16);
        v_cmp_eq_i16                   [ __  __ 162 162 162 138  50  50] commutes();
        v_cmp_le_i16                   [ __  __ 163 163 163 139  51  51] twin(v_cmp_ge_i16);
        v_cmp_gt_i16                   [ __  __ 164 164 164 140  52  52] twin(v_cmp_lt_i16);
        v_cmp_ne_i16                   [ __  __ 165 165 165 141  53  53] commutes();
        v_cmp_ge_i16                   [ __  __ 166 166 166 142  54  54] twin(v_cmp_le_i16);
        v_cmp_f_i16                    [ __  __ 160 160 160  __  __  __] commutes();
        v_cmp_t_i16                    [ __  __ 167 167 167  __  __  __] commutes();
        v_cmp_f_u16                    [ __  __ 168 168 168  __  __  __] commutes();
        v_cmp_lt_u16                   [ __  __ 169 169 169 169  57  57] twin(v_cmp_gt_u16);
        v_cmp_eq_u16                   [ __  __ 170 170 170 170  58  58] commutes();
        v_cmp_le_u16                   [ __  __ 171 171 171 171  59  59] twin(v_cmp_ge_u16);
        v_cmp_gt_u16                   [ __  __ 172 172 172 172  60  60] twin(v_cmp_lt_u16);
        v_cmp_ne_u16                   [ __  __ 173 173 173 173  61  61] commutes();
        v_cmp_ge_u16                   [ __  __ 174 174 174 174  62  62] twin(v_cmp_le_u16);
        v_cmp_t_u16                    [ __  __ 175 175 175  __  __  __] commutes();
    }
    vector(LaneMask, &[B16, B16]).with(WRITES_EXEC) => {
        v_cmpx_lt_i16                  [ __  __ 177 177 177 153 177 177] twin(v_cmpx_gt_i16);
        v_cmpx_eq_i16                  [ __  __ 178 178 178 154 178 178] commutes();
        v_cmpx_le_i16                  [ __  __ 179 179 179 155 179 179] twin(v_cmpx_ge_i16);
        v_cmpx_gt_i16                  [ __  __ 180 180 180 156 180 180] twin(v_cmpx_lt_i16);
        v_cmpx_ne_i16                  [ __  __ 181 181 181 157 181 181] commutes();
        v_cmpx_ge_i16                  [ __  __ 182 182 182 158 182 182] twin(v_cmpx_le_i16);
        v_cmpx_f_i16                   [ __  __ 176 176 176  __  __  __] commutes();
        v_cmpx_t_i16                   [ __  __ 183 183 183  __  __  __] commutes();
        v_cmpx_f_u16                   [ __  __ 184 184 184  __  __  __] commutes();
        v_cmpx_lt_u16                  [ __  __ 185 185 185 185 185 185] twin(v_cmpx_gt_u16);
        v_cmpx_eq_u16                  [ __  __ 186 186 186 186 186 186] commutes();
        v_cmpx_le_u16                  [ __  __ 187 187 187 187 187 187] twin(v_cmpx_ge_u16);
        v_cmpx_gt_u16                  [ __  __ 188 188 188 188 188 188] twin(v_cmpx_lt_u16);
        v_cmpx_ne_u16                  [ __  __ 189 189 189 189 189 189] commutes();
        v_cmpx_ge_u16                  [ __  __ 190 190 190 190 190 190] twin(v_cmpx_le_u16);
        v_cmpx_t_u16                   [ __  __ 191 191 191  __  __  __] commutes();
    }
    vector(LaneMask, &[B32, B32]) => {
        v_cmp_f_i32                    [128 128 192 192 192 128  64  __] commutes();
        v_cmp_lt_i32                   [129 129 193 193 193 129  65  65] twin(v_cmp_gt_i32);
        v_cmp_eq_i32                   [130 130 194 194 194 130  66  66] commutes();
        v_cmp_le_i32                   [131 131 195 195 195 131  67  67] twin(v_cmp_ge_i32);
        v_cmp_gt_i32                   [132 132 196 196 196 132  68  68] twin(v_cmp_lt_i32);
        v_cmp_ne_i32                   [133 133 197 197 197 133  69  69] commutes();
        v_cmp_ge_i32                   [134 134 198 198 198 134  70  70] twin(v_cmp_le_i32);
        v_cmp_t_i32                    [135 135 199 199 199 135  71  __] commutes();
        v_cmp_f_u32                    [192 192 200 200 200 192  72  __] commutes();
        v_cmp_lt_u32                   [193 193 201 201 201 193  73  73] twin(v_cmp_gt_u32);
        v_cmp_eq_u32                   [194 194 202 202 202 194  74  74] commutes();
        v_cmp_le_u32                   [195 195 203 203 203 195  75  75] twin(v_cmp_ge_u32);
        v_cmp_gt_u32                   [196 196 204 204 204 196  76  76] twin(v_cmp_lt_u32);
        v_cmp_ne_u32                   [197 197 205 205 205 197  77  77] commutes();
        v_cmp_ge_u32                   [198 198 206 206 206 198  78  78] twin(v_cmp_le_u32);
        v_cmp_t_u32                    [199 199 207 207 207 199  79  __] commutes();
    }
    vector(LaneMask, &[B32, B32]).with(WRITES_EXEC) => {
        v_cmpx_f_i32                   [144 144 208 208 208 144 192  __] commutes();
        v_cmpx_lt_i32                  [145 145 209 209 209 145 193 193] twin(v_cmpx_gt_i32);
        v_cmpx_eq_i32                  [146 146 210 210 210 146 194 194] commutes();
        v_cmpx_le_i32                  [147 147 211 211 211 147 195 195] twin(v_cmpx_ge_i32);
        v_cmpx_gt_i32                  [148 148 212 212 212 148 196 196] twin(v_cmpx_lt_i32);
        v_cmpx_ne_i32                  [149 149 213 213 213 149 197 197] commutes();
        v_cmpx_ge_i32                  [150 150 214 214 214 150 198 198] twin(v_cmpx_le_i32);
        v_cmpx_t_i32                   [151 151 215 215 215 151 199  __] commutes();
        v_cmpx_f_u32                   [208 208 216 216 216 208 200  __] commutes();
        v_cmpx_lt_u32                  [209 209 217 217 217 209 201 201] twin(v_cmpx_gt_u32);
        v_cmpx_eq_u32                  [210 210 218 218 218 210 202 202] commutes();
        v_cmpx_le_u32                  [211 211 219 219 219 211 203 203] twin(v_cmpx_ge_u32);
        v_cmpx_gt_u32                  [212 212 220 220 220 212 204 204] twin(v_cmpx_lt_u32);
        v_cmpx_ne_u32                  [213 213 221 221 221 213 205 205] commutes();
        v_cmpx_ge_u32                  [214 214 222 222 222 214 206 206] twin(v_cmpx_le_u32);
        v_cmpx_t_u32                   [215 215 223 223 223 215 207  __] commutes();
    }
    vector(LaneMask, &[B64, B64]) => {
        v_cmp_f_u64                    [224 224 232 232 232 224  88  __] commutes();
        v_cmp_lt_u64                   [225 225 233 233 233 225  89  89] twin(v_cmp_gt_u64);
        v_cmp_eq_u64                   [226 226 234 234 234 226  90  90] commutes();
        v_cmp_le_u64                   [227 227 235 235 235 227  91  91] twin(v_cmp_ge_u64);
        v_cmp_gt_u64                   [228 228 236 236 236 228  92  92] twin(v_cmp_lt_u64);
        v_cmp_ne_u64                   [229 229 237 237 237 229  93  93] commutes();
        v_cmp_ge_u64                   [230 230 238 238 238 230  94  94] twin(v_cmp_le_u64);
        v_cmp_t_u64                    [231 231 239 239 239 231  95  __] commutes();
    }
    vector(LaneMask, &[B64, B64]).with(WRITES_EXEC) => {
        v_cmpx_f_u64                   [240 240 248 248 248 240 216  __] commutes();
        v_cmpx_lt_u64                  [241 241 249 249 249 241 217 217] twin(v_cmpx_gt_u64);
        v_cmpx_eq_u64                  [242 242 250 250 250 242 218 218] commutes();
        v_cmpx_le_u64                  [243 243 251 251 251 243 219 219] twin(v_cmpx_ge_u64);
        v_cmpx_gt_u64                  [244 244 252 252 252 244 220 220] twin(v_cmpx_lt_u64);
        v_cmpx_ne_u64                  [245 245 253 253 253 245 221 221] commutes();
        v_cmpx_ge_u64                  [246 246 254 254 254 246 222 222] twin(v_cmpx_le_u64);
        v_cmpx_t_u64                   [247 247 255 255 255 247 223  __] commutes();
    }
    vector(LaneMask, &[F16, B16]) => {
        v_cmp_class_f16                [ __  __  20  20  20 143 125 125];
    }
    vector(LaneMask, &[F16, B16]).with(WRITES_EXEC) => {
        v_cmpx_class_f16               [ __  __  21  21  21 159 253 253];
    }
    vector(LaneMask, &[F16, F16]).with(CLAMP | WRITES_EXEC) => {
        v_cmpx_f_f16                   [ __  __  48  48  48 216 128  __] commutes();
        v_cmpx_lt_f16                  [ __  __  49  49  49 217 129 129] twin(v_cmpx_gt_f16);
        v_cmpx_eq_f16                  [ __  __  50  50  50 218 130 130] commutes();
        v_cmpx_le_f16                  [ __  __  51  51  51 219 131 131] twin(v_cmpx_ge_f16);
        v_cmpx_gt_f16                  [ __  __  52  52  52 220 132 132] twin(v_cmpx_lt_f16);
        v_cmpx_lg_f16                  [ __  __  53  53  53 221 133 133] commutes();
        v_cmpx_ge_f16                  [ __  __  54  54  54 222 134 134] twin(v_cmpx_le_f16);
        v_cmpx_o_f16                   [ __  __  55  55  55 223 135 135] commutes();
        v_cmpx_u_f16                   [ __  __  56  56  56 248 136 136] commutes();
        v_cmpx_nge_f16                 [ __  __  57  57  57 249 137 137] twin(v_cmpx_nle_f16);
        v_cmpx_nlg_f16                 [ __  __  58  58  58 250 138 138] commutes();
        v_cmpx_ngt_f16                 [ __  __  59  59  59 251 139 139] twin(v_cmpx_nlt_f16);
        v_cmpx_nle_f16                 [ __  __  60  60  60 252 140 140] twin(v_cmpx_nge_f16);
        v_cmpx_neq_f16                 [ __  __  61  61  61 253 141 141] commutes();
        v_cmpx_nlt_f16                 [ __  __  62  62  62 254 142 142] twin(v_cmpx_ngt_f16);
        v_cmpx_tru_f16                 [ __  __  63  63  63 255 143  __] commutes() named(Gfx11, "v_cmpx_t_f16");
    }
    vector(LaneMask, &[F16, F16]).with(CLAMP) => {
        v_cmp_f_f16                    [ __  __  32  32  32 200   0  __] commutes();
        v_cmp_lt_f16                   [ __  __  33  33  33 201   1   1] twin(v_cmp_gt_f16);
        v_cmp_eq_f16                   [ __  __  34  34  34 202   2   2] commutes();
        v_cmp_le_f16                   [ __  __  35  35  35 203   3   3] twin(v_cmp_ge_f16);
        v_cmp_gt_f16                   [ __  __  36  36  36 204   4   4] twin(v_cmp_lt_f16);
        v_cmp_lg_f16                   [ __  __  37  37  37 205   5   5] commutes();
        v_cmp_ge_f16                   [ __  __  38  38  38 206   6   6] twin(v_cmp_le_f16);
        v_cmp_o_f16                    [ __  __  39  39  39 207   7   7] commutes();
        v_cmp_u_f16                    [ __  __  40  40  40 232   8   8] commutes();
        v_cmp_nge_f16                  [ __  __  41  41  41 233   9   9] twin(v_cmp_nle_f16);
        v_cmp_nlg_f16                  [ __  __  42  42  42 234  10  10] commutes();
        v_cmp_ngt_f16                  [ __  __  43  43  43 235  11  11] twin(v_cmp_nlt_f16);
        v_cmp_nle_f16                  [ __  __  44  44  44 236  12  12] twin(v_cmp_nge_f16);
        v_cmp_neq_f16                  [ __  __  45  45  45 237  13  13] commutes();
        v_cmp_nlt_f16                  [ __  __  46  46  46 238  14  14] twin(v_cmp_ngt_f16);
        v_cmp_tru_f16                  [ __  __  47  47  47 239  15  __] commutes() named(Gfx11, "v_cmp_t_f16");
    }
    vector(LaneMask, &[F32, B32]) => {
        v_cmp_class_f32                [136 136  16  16  16 136 126 126];
    }
    vector(LaneMask, &[F32, B32]).with(WRITES_EXEC) => {
        v_cmpx_class_f32               [152 152  17  17  17 152 254 254];
    }
    vector(LaneMask, &[F32, F32]) => {
        v_cmps_f_f32                   [ 64  64  __  __  __  __  __  __] commutes();
        v_cmps_lt_f32                  [ 65  65  __  __  __  __  __  __] twin(v_cmps_gt_f32);
        v_cmps_eq_f32                  [ 66  66  __  __  __  __  __  __] commutes();
        v_cmps_le_f32                  [ 67  67  __  __  __  __  __  __] twin(v_cmps_ge_f32);
        v_cmps_gt_f32                  [ 68  68  __  __  __  __  __  __] twin(v_cmps_lt_f32);
        v_cmps_lg_f32                  [ 69  69  __  __  __  __  __  __] commutes();
        v_cmps_ge_f32                  [ 70  70  __  __  __  __  __  __] twin(v_cmps_le_f32);
        v_cmps_o_f32                   [ 71  71  __  __  __  __  __  __] commutes();
        v_cmps_u_f32                   [ 72  72  __  __  __  __  __  __] commutes();
        v_cmps_nge_f32                 [ 73  73  __  __  __  __  __  __] twin(v_cmps_nle_f32);
        v_cmps_nlg_f32                 [ 74  74  __  __  __  __  __  __] commutes();
        v_cmps_ngt_f32                 [ 75  75  __  __  __  __  __  __] twin(v_cmps_nlt_f32);
        v_cmps_nle_f32                 [ 76  76  __  __  __  __  __  __] twin(v_cmps_nge_f32);
        v_cmps_neq_f32                 [ 77  77  __  __  __  __  __  __] commutes();
        v_cmps_nlt_f32                 [ 78  78  __  __  __  __  __  __] twin(v_cmps_ngt_f32);
        v_cmps_tru_f32                 [ 79  79  __  __  __  __  __  __] commutes();
    }
    vector(LaneMask, &[F32, F32]).with(CLAMP | WRITES_EXEC) => {
        v_cmpx_f_f32                   [ 16  16  80  80  80  16 144  __] commutes();
        v_cmpx_lt_f32                  [ 17  17  81  81  81  17 145 145] twin(v_cmpx_gt_f32);
        v_cmpx_eq_f32                  [ 18  18  82  82  82  18 146 146] commutes();
        v_cmpx_le_f32                  [ 19  19  83  83  83  19 147 147] twin(v_cmpx_ge_f32);
        v_cmpx_gt_f32                  [ 20  20  84  84  84  20 148 148] twin(v_cmpx_lt_f32);
        v_cmpx_lg_f32                  [ 21  21  85  85  85  21 149 149] commutes();
        v_cmpx_ge_f32                  [ 22  22  86  86  86  22 150 150] twin(v_cmpx_le_f32);
        v_cmpx_o_f32                   [ 23  23  87  87  87  23 151 151] commutes();
        v_cmpx_u_f32                   [ 24  24  88  88  88  24 152 152] commutes();
        v_cmpx_nge_f32                 [ 25  25  89  89  89  25 153 153] twin(v_cmpx_nle_f32);
        v_cmpx_nlg_f32                 [ 26  26  90  90  90  26 154 154] commutes();
        v_cmpx_ngt_f32                 [ 27  27  91  91  91  27 155 155] twin(v_cmpx_nlt_f32);
        v_cmpx_nle_f32                 [ 28  28  92  92  92  28 156 156] twin(v_cmpx_nge_f32);
        v_cmpx_neq_f32                 [ 29  29  93  93  93  29 157 157] commutes();
        v_cmpx_nlt_f32                 [ 30  30  94  94  94  30 158 158] twin(v_cmpx_ngt_f32);
        v_cmpx_tru_f32                 [ 31  31  95  95  95  31 159  __] commutes() named(Gfx11, "v_cmpx_t_f32");
    }
    vector(LaneMask, &[F32, F32]).with(CLAMP) => {
        v_cmp_f_f32                    [  0   0  64  64  64   0  16  __] commutes();
        v_cmp_lt_f32                   [  1   1  65  65  65   1  17  17] twin(v_cmp_gt_f32);
        v_cmp_eq_f32                   [  2   2  66  66  66   2  18  18] commutes();
        v_cmp_le_f32                   [  3   3  67  67  67   3  19  19] twin(v_cmp_ge_f32);
        v_cmp_gt_f32                   [  4   4  68  68  68   4  20  20] twin(v_cmp_lt_f32);
        v_cmp_lg_f32                   [  5   5  69  69  69   5  21  21] commutes();
        v_cmp_ge_f32                   [  6   6  70  70  70   6  22  22] twin(v_cmp_le_f32);
        v_cmp_o_f32                    [  7   7  71  71  71   7  23  23] commutes();
        v_cmp_u_f32                    [  8   8  72  72  72   8  24  24] commutes();
        v_cmp_nge_f32                  [  9   9  73  73  73   9  25  25] twin(v_cmp_nle_f32);
        v_cmp_nlg_f32                  [ 10  10  74  74  74  10  26  26] commutes();
        v_cmp_ngt_f32                  [ 11  11  75  75  75  11  27  27] twin(v_cmp_nlt_f32);
        v_cmp_nle_f32                  [ 12  12  76  76  76  12  28  28] twin(v_cmp_nge_f32);
        v_cmp_neq_f32                  [ 13  13  77  77  77  13  29  29] commutes();
        v_cmp_nlt_f32                  [ 14  14  78  78  78  14  30  30] twin(v_cmp_ngt_f32);
        v_cmp_tru_f32                  [ 15  15  79  79  79  15  31  __] commutes() named(Gfx11, "v_cmp_t_f32");
    }
    vector(LaneMask, &[F32, F32]).with(WRITES_EXEC) => {
        v_cmpsx_f_f32                  [ 80  80  __  __  __  __  __  __] commutes();
        v_cmpsx_lt_f32                 [ 81  81  __  __  __  __  __  __] twin(v_cmpsx_gt_f32);
        v_cmpsx_eq_f32                 [ 82  82  __  __  __  __  __  __] commutes();
        v_cmpsx_le_f32                 [ 83  83  __  __  __  __  __  __] twin(v_cmpsx_ge_f32);
        v_cmpsx_gt_f32                 [ 84  84  __  __  __  __  __  __] twin(v_cmpsx_lt_f32);
        v_cmpsx_lg_f32                 [ 85  85  __  __  __  __  __  __] commutes();
        v_cmpsx_ge_f32                 [ 86  86  __  __  __  __  __  __] twin(v_cmpsx_le_f32);
        v_cmpsx_o_f32                  [ 87  87  __  __  __  __  __  __] commutes();
        v_cmpsx_u_f32                  [ 88  88  __  __  __  __  __  __] commutes();
        v_cmpsx_nge_f32                [ 89  89  __  __  __  __  __  __] twin(v_cmpsx_nle_f32);
        v_cmpsx_nlg_f32                [ 90  90  __  __  __  __  __  __] commutes();
        v_cmpsx_ngt_f32                [ 91  91  __  __  __  __  __  __] twin(v_cmpsx_nlt_f32);
        v_cmpsx_nle_f32                [ 92  92  __  __  __  __  __  __] twin(v_cmpsx_nge_f32);
        v_cmpsx_neq_f32                [ 93  93  __  __  __  __  __  __] commutes();
        v_cmpsx_nlt_f32                [ 94  94  __  __  __  __  __  __] twin(v_cmpsx_ngt_f32);
        v_cmpsx_tru_f32                [ 95  95  __  __  __  __  __  __] commutes();
    }
    vector(LaneMask, &[F64, B32]) => {
        v_cmp_class_f64                [168 168  18  18  18 168 127 127];
    }
    vector(LaneMask, &[F64, B32]).with(WRITES_EXEC) => {
        v_cmpx_class_f64               [184 184  19  19  19 184 255 255];
    }
    vector(LaneMask, &[F64, F64]) => {
        v_cmps_f_f64                   [ 96  96  __  __  __  __  __  __] commutes();
        v_cmps_lt_f64                  [ 97  97  __  __  __  __  __  __] twin(v_cmps_gt_f64);
        v_cmps_eq_f64                  [ 98  98  __  __  __  __  __  __] commutes();
        v_cmps_le_f64                  [ 99  99  __  __  __  __  __  __] twin(v_cmps_ge_f64);
        v_cmps_gt_f64                  [100 100  __  __  __  __  __  __] twin(v_cmps_lt_f64);
        v_cmps_lg_f64                  [101 101  __  __  __  __  __  __] commutes();
        v_cmps_ge_f64                  [102 102  __  __  __  __  __  __] twin(v_cmps_le_f64);
        v_cmps_o_f64                   [103 103  __  __  __  __  __  __] commutes();
        v_cmps_u_f64                   [104 104  __  __  __  __  __  __] commutes();
        v_cmps_nge_f64                 [105 105  __  __  __  __  __  __] twin(v_cmps_nle_f64);
        v_cmps_nlg_f64                 [106 106  __  __  __  __  __  __] commutes();
        v_cmps_ngt_f64                 [107 107  __  __  __  __  __  __] twin(v_cmps_nlt_f64);
        v_cmps_nle_f64                 [108 108  __  __  __  __  __  __] twin(v_cmps_nge_f64);
        v_cmps_neq_f64                 [109 109  __  __  __  __  __  __] commutes();
        v_cmps_nlt_f64                 [110 110  __  __  __  __  __  __] twin(v_cmps_ngt_f64);
        v_cmps_tru_f64                 [111 111  __  __  __  __  __  __] commutes();
    }
    vector(LaneMask, &[F64, F64]).with(CLAMP | WRITES_EXEC) => {
        v_cmpx_f_f64                   [ 48  48 112 112 112  48 160  __] commutes();
        v_cmpx_lt_f64                  [ 49  49 113 113 113  49 161 161] twin(v_cmpx_gt_f64);
        v_cmpx_eq_f64                  [ 50  50 114 114 114  50 162 162] commutes();
        v_cmpx_le_f64                  [ 51  51 115 115 115  51 163 163] twin(v_cmpx_ge_f64);
        v_cmpx_gt_f64                  [ 52  52 116 116 116  52 164 164] twin(v_cmpx_lt_f64);
        v_cmpx_lg_f64                  [ 53  53 117 117 117  53 165 165] commutes();
        v_cmpx_ge_f64                  [ 54  54 118 118 118  54 166 166] twin(v_cmpx_le_f64);
        v_cmpx_o_f64                   [ 55  55 119 119 119  55 167 167] commutes();
        v_cmpx_u_f64                   [ 56  56 120 120 120  56 168 168] commutes();
        v_cmpx_nge_f64                 [ 57  57 121 121 121  57 169 169] twin(v_cmpx_nle_f64);
        v_cmpx_nlg_f64                 [ 58  58 122 122 122  58 170 170] commutes();
        v_cmpx_ngt_f64                 [ 59  59 123 123 123  59 171 171] twin(v_cmpx_nlt_f64);
        v_cmpx_nle_f64                 [ 60  60 124 124 124  60 172 172] twin(v_cmpx_nge_f64);
        v_cmpx_neq_f64                 [ 61  61 125 125 125  61 173 173] commutes();
        v_cmpx_nlt_f64                 [ 62  62 126 126 126  62 174 174] twin(v_cmpx_ngt_f64);
        v_cmpx_tru_f64                 [ 63  63 127 127 127  63 175  __] commutes() named(Gfx11, "v_cmpx_t_f64");
    }
    vector(LaneMask, &[F64, F64]).with(CLAMP) => {
        v_cmp_f_f64                    [ 32  32  96  96  96  32  32  __] commutes();
        v_cmp_lt_f64                   [ 33  33  97  97  97  33  33  33] twin(v_cmp_gt_f64);
        v_cmp_eq_f64                   [ 34  34  98  98  98  34  34  34] commutes();
        v_cmp_le_f64                   [ 35  35  99  99  99  35  35  35] twin(v_cmp_ge_f64);
        v_cmp_gt_f64                   [ 36  36 100 100 100  36  36  36] twin(v_cmp_lt_f64);
        v_cmp_lg_f64                   [ 37  37 101 101 101  37  37  37] commutes();
        v_cmp_ge_f64                   [ 38  38 102 102 102  38  38  38] twin(v_cmp_le_f64);
        v_cmp_o_f64                    [ 39  39 103 103 103  39  39  39] commutes();
        v_cmp_u_f64                    [ 40  40 104 104 104  40  40  40] commutes();
        v_cmp_nge_f64                  [ 41  41 105 105 105  41  41  41] twin(v_cmp_nle_f64);
        v_cmp_nlg_f64                  [ 42  42 106 106 106  42  42  42] commutes();
        v_cmp_ngt_f64                  [ 43  43 107 107 107  43  43  43] twin(v_cmp_nlt_f64);
        v_cmp_nle_f64                  [ 44  44 108 108 108  44  44  44] twin(v_cmp_nge_f64);
        v_cmp_neq_f64                  [ 45  45 109 109 109  45  45  45] commutes();
        v_cmp_nlt_f64                  [ 46  46 110 110 110  46  46  46] twin(v_cmp_ngt_f64);
        v_cmp_tru_f64                  [ 47  47 111 111 111  47  47  __] commutes() named(Gfx11, "v_cmp_t_f64");
    }
    vector(LaneMask, &[F64, F64]).with(WRITES_EXEC) => {
        v_cmpsx_f_f64                  [112 112  __  __  __  __  __  __] commutes();
        v_cmpsx_lt_f64                 [113 113  __  __  __  __  __  __] twin(v_cmpsx_gt_f64);
        v_cmpsx_eq_f64                 [114 114  __  __  __  __  __  __] commutes();
        v_cmpsx_le_f64                 [115 115  __  __  __  __  __  __] twin(v_cmpsx_ge_f64);
        v_cmpsx_gt_f64                 [116 116  __  __  __  __  __  __] twin(v_cmpsx_lt_f64);
        v_cmpsx_lg_f64                 [117 117  __  __  __  __  __  __] commutes();
        v_cmpsx_ge_f64                 [118 118  __  __  __  __  __  __] twin(v_cmpsx_le_f64);
        v_cmpsx_o_f64                  [119 119  __  __  __  __  __  __] commutes();
        v_cmpsx_u_f64                  [120 120  __  __  __  __  __  __] commutes();
        v_cmpsx_nge_f64                [121 121  __  __  __  __  __  __] twin(v_cmpsx_nle_f64);
        v_cmpsx_nlg_f64                [122 122  __  __  __  __  __  __] commutes();
        v_cmpsx_ngt_f64                [123 123  __  __  __  __  __  __] twin(v_cmpsx_nlt_f64);
        v_cmpsx_nle_f64                [124 124  __  __  __  __  __  __] twin(v_cmpsx_nge_f64);
        v_cmpsx_neq_f64                [125 125  __  __  __  __  __  __] commutes();
        v_cmpsx_nlt_f64                [126 126  __  __  __  __  __  __] twin(v_cmpsx_ngt_f64);
        v_cmpsx_tru_f64                [127 127  __  __  __  __  __  __] commutes();
    }
    vector(LaneMask, &[I64, I64]) => {
        v_cmp_f_i64                    [160 160 224 224 224 160  80  __] commutes();
        v_cmp_lt_i64                   [161 161 225 225 225 161  81  81] twin(v_cmp_gt_i64);
        v_cmp_eq_i64                   [162 162 226 226 226 162  82  82] commutes();
        v_cmp_le_i64                   [163 163 227 227 227 163  83  83] twin(v_cmp_ge_i64);
        v_cmp_gt_i64                   [164 164 228 228 228 164  84  84] twin(v_cmp_lt_i64);
        v_cmp_ne_i64                   [165 165 229 229 229 165  85  85] commutes();
        v_cmp_ge_i64                   [166 166 230 230 230 166  86  86] twin(v_cmp_le_i64);
        v_cmp_t_i64                    [167 167 231 231 231 167  87  __] commutes();
    }
    vector(LaneMask, &[I64, I64]).with(WRITES_EXEC) => {
        v_cmpx_f_i64                   [176 176 240 240 240 176 208  __] commutes();
        v_cmpx_lt_i64                  [177 177 241 241 241 177 209 209] twin(v_cmpx_gt_i64);
        v_cmpx_eq_i64                  [178 178 242 242 242 178 210 210] commutes();
        v_cmpx_le_i64                  [179 179 243 243 243 179 211 211] twin(v_cmpx_ge_i64);
        v_cmpx_gt_i64                  [180 180 244 244 244 180 212 212] twin(v_cmpx_lt_i64);
        v_cmpx_ne_i64                  [181 181 245 245 245 181 213 213] commutes();
        v_cmpx_ge_i64                  [182 182 246 246 246 182 214 214] twin(v_cmpx_le_i64);
        v_cmpx_t_i64                   [183 183 247 247 247 183 215  __] commutes();
    }

    // Packed vector ALU.
    packed(B32, &[B32, B32, B32]).with(CLAMP) => {
        v_dot4_i32_i8                  [ __  __  __  40  40  22  __  __] needs(Dot1);
        v_dot4_i32_iu8                 [ __  __  __  __  __  __  22  22];
        v_dot4_u32_u8                  [ __  __  __  41  41  23  23  23] needs(Dot7);
        v_dot8_i32_i4                  [ __  __  __  42  42  24  __  __] needs(Dot1);
        v_dot8_i32_iu4                 [ __  __  __  __  __  __  24  24];
        v_dot8_u32_u4                  [ __  __  __  43  43  25  25  25] needs(Dot7);
    }
    packed(F32, &[PackedF16, PackedF16, F32]).with(MATRIX) => {
        v_wmma_f32_16x16x16_f16        [ __  __  __  __  __  __  64  64];
    }
    packed(F32, &[PackedBF16, PackedBF16, F32]).with(MATRIX) => {
        v_wmma_f32_16x16x16_bf16       [ __  __  __  __  __  __  65  65];
    }
    packed(PackedF16, &[PackedF16, PackedF16, PackedF16]).with(MATRIX) => {
        v_wmma_f16_16x16x16_f16        [ __  __  __  __  __  __  66  66];
    }
    packed(PackedB16, &[PackedBF16, PackedBF16, PackedB16]).with(MATRIX) => {
        v_wmma_bf16_16x16x16_bf16      [ __  __  __  __  __  __  67  67];
    }
    packed(B32, &[B32, B32, B32]).with(MATRIX | CLAMP) => {
        v_wmma_i32_16x16x16_iu8        [ __  __  __  __  __  __  68  68];
        v_wmma_i32_16x16x16_iu4        [ __  __  __  __  __  __  69  69];
        v_wmma_i32_16x16x32_iu4        [ __  __  __  __  __  __  __  74];
    }
    packed(B32, &[B32]).with(ACC_RESULT) => {
        v_accvgpr_write_b32            [ __  __  __  89  89  __  __  __] needs(Mai);
    }
    packed(B32, &[B32]).with(ACC_SOURCE) => {
        v_accvgpr_read_b32             [ __  __  __  88  88  __  __  __] needs(Mai);
    }
    packed(B32, &[PackedB16, PackedB16, B32]).with(CLAMP) => {
        v_dot2_i32_i16                 [ __  __  __  38  38  20  __  __] needs(Dot2);
        v_dot2_u32_u16                 [ __  __  __  39  39  21  __  __] needs(Dot2);
    }
    packed(F32, &[B32, B32, F32]).with(PACKED_DPP) => {
        v_dot4_f32_fp8_bf8             [ __  __  __  __  __  __  __  36];
        v_dot4_f32_bf8_fp8             [ __  __  __  __  __  __  __  37];
        v_dot4_f32_fp8_fp8             [ __  __  __  __  __  __  __  38];
        v_dot4_f32_bf8_bf8             [ __  __  __  __  __  __  __  39];
    }
    packed(F32, &[F16, F16, F16]).with(CLAMP | MIX | PACKED_DPP) => {
        v_fma_mix_f32                  [ __  __  __  32  32  32  32  32] needs(FmaMix);
    }
    packed(F32, &[F16, F16, F16]).with(CLAMP | MIX) => {
        v_mad_mix_f32                  [ __  __  __  32  __  __  __  __] needs(MadMix);
    }
    packed(F32, &[F16, F16, F16]).with(CLAMP | TIED | MIX | PACKED_DPP) => {
        v_fma_mixlo_f16                [ __  __  __  33  33  33  33  33] needs(FmaMix);
        v_fma_mixhi_f16                [ __  __  __  34  34  34  34  34] needs(FmaMix);
    }
    packed(F32, &[F16, F16, F16]).with(CLAMP | TIED | MIX) => {
        v_mad_mixlo_f16                [ __  __  __  33  __  __  __  __] needs(MadMix);
        v_mad_mixhi_f16                [ __  __  __  34  __  __  __  __] needs(MadMix);
    }
    packed(F32, &[PackedBF16, PackedBF16, F32]).with(CLAMP | PACKED_DPP) => {
        v_dot2_f32_bf16                [ __  __  __  __  26  __  26  26] needs(Dot12);
    }
    packed(F32, &[PackedF16, PackedF16, F32]).with(CLAMP | PACKED_DPP) => {
        v_dot2_f32_f16                 [ __  __  __  35  35  19  19  19] needs(Dot10);
    }
    packed(PackedB16, &[PackedB16, PackedB16, PackedB16]).with(CLAMP) => {
        v_pk_mad_i16                   [ __  __  __   0   0   0   0   0] commutes();
        v_pk_mad_u16                   [ __  __  __   9   9   9   9   9] commutes();
    }
    packed(PackedB16, &[PackedB16, PackedB16]).with(CLAMP) => {
        v_pk_mul_lo_u16                [ __  __  __   1   1   1   1   1] commutes();
        v_pk_add_i16                   [ __  __  __   2   2   2   2   2] commutes();
        v_pk_sub_i16                   [ __  __  __   3   3   3   3   3];
        v_pk_lshlrev_b16               [ __  __  __   4   4   4   4   4];
        v_pk_lshrrev_b16               [ __  __  __   5   5   5   5   5];
        v_pk_ashrrev_i16               [ __  __  __   6   6   6   6   6];
        v_pk_max_i16                   [ __  __  __   7   7   7   7   7] commutes();
        v_pk_min_i16                   [ __  __  __   8   8   8   8   8] commutes();
        v_pk_add_u16                   [ __  __  __  10  10  10  10  10] commutes();
        v_pk_sub_u16                   [ __  __  __  11  11  11  11  11];
        v_pk_max_u16                   [ __  __  __  12  12  12  12  12] commutes();
        v_pk_min_u16                   [ __  __  __  13  13  13  13  13] commutes();
    }
    packed(PackedF16, &[PackedF16, PackedF16, PackedF16]).with(CLAMP) => {
        v_pk_fma_f16                   [ __  __  __  14  14  14  14  14] commutes();
        v_pk_minimum3_f16              [ __  __  __  __  27  __  __  __] commutes() needs_on(Gfx9, Gfx950Insts);
        v_pk_maximum3_f16              [ __  __  __  __  28  __  __  __] commutes() needs_on(Gfx9, Gfx950Insts);
    }
    packed(PackedF16, &[PackedF16, PackedF16]).with(CLAMP) => {
        v_pk_add_f16                   [ __  __  __  15  15  15  15  15] commutes();
        v_pk_mul_f16                   [ __  __  __  16  16  16  16  16] commutes();
        v_pk_min_f16                   [ __  __  __  17  17  17  17  27] commutes() named(Gfx12, "v_pk_min_num_f16");
        v_pk_max_f16                   [ __  __  __  18  18  18  18  28] commutes() named(Gfx12, "v_pk_max_num_f16");
        v_pk_minimum_f16               [ __  __  __  __  __  __  __  29] commutes();
        v_pk_maximum_f16               [ __  __  __  __  __  __  __  30] commutes();
    }
    packed(PackedF32, &[PackedF32, PackedF32, PackedF32]).with(CLAMP) => {
        v_pk_fma_f32                   [ __  __  __  __  48  __  __  __] commutes();
    }
    packed(PackedF32, &[PackedF32, PackedF32]).with(CLAMP) => {
        v_pk_mul_f32                   [ __  __  __  __  49  __  __  __] commutes();
        v_pk_add_f32                   [ __  __  __  __  50  __  __  __] commutes();
        v_pk_mov_b32                   [ __  __  __  __  51  __  __  __];
    }

    // Interpolation.
    interp(F16, &[F32, F32]).with(CLAMP | HIGH | OP_SEL) => {
        v_interp_p2_f16                [ __  __ 630 631  __ 858  __  __];
    }
    interp(F16, &[F32, F32]).with(CLAMP | HIGH) => {
        v_interp_p2_legacy_f16         [ __  __  __ 630  __  __  __  __];
    }
    interp(F32, &[F32, F16]).with(CLAMP | OMOD | HIGH) => {
        v_interp_p1lv_f16              [ __  __ 629 629  __ 835  __  __];
    }
    interp(F32, &[F32]).with(CLAMP | OMOD | HIGH) => {
        v_interp_p1ll_f16              [ __  __ 628 628  __ 834  __  __];
    }
    interp(F32, &[F32]).with(CLAMP | OMOD | TIED) => {
        v_interp_p2_f32                [513 513 625 625  __ 513  __  __];
    }
    interp(F32, &[F32]).with(CLAMP | OMOD) => {
        v_interp_p1_f32                [512 512 624 624  __ 512  __  __];
    }
    interp(F32, &[]).with(CLAMP | OMOD) => {
        v_interp_mov_f32               [514 514 626 626  __ 514  __  __];
    }
    memory(LdsDirect, Load, 1, 0).with(READS_M0) => {
        lds_param_load                 [ __  __  __  __  __  __   0   0] named(Gfx12, "ds_param_load");
        lds_direct_load                [ __  __  __  __  __  __   1   1] named(Gfx12, "ds_direct_load");
    }
    register_interp(F16, &[F16, F32, F32]).with(OP_SEL) => {
        v_interp_p2_f16_f32            [ __  __  __  __  __  __   3   3];
        v_interp_p2_rtz_f16_f32        [ __  __  __  __  __  __   5   5];
    }
    register_interp(F32, &[F16, F32, F16]).with(OP_SEL) => {
        v_interp_p10_f16_f32           [ __  __  __  __  __  __   2   2];
        v_interp_p10_rtz_f16_f32       [ __  __  __  __  __  __   4   4];
    }
    register_interp(F32, &[F32, F32, F32]) => {
        v_interp_p10_f32               [ __  __  __  __  __  __   0   0];
        v_interp_p2_f32_inreg          [ __  __  __  __  __  __   1   1] named(Gfx11, "v_interp_p2_f32");
    }

    // LDS and GDS.
    lds(Atomic, 0, [0, 0]) => {
        ds_add_src2_u32                [128 128 128 128  __ 128  __  __] needs(DsSrc2);
        ds_sub_src2_u32                [129 129 129 129  __ 129  __  __] needs(DsSrc2);
        ds_rsub_src2_u32               [130 130 130 130  __ 130  __  __] needs(DsSrc2);
        ds_inc_src2_u32                [131 131 131 131  __ 131  __  __] needs(DsSrc2);
        ds_dec_src2_u32                [132 132 132 132  __ 132  __  __] needs(DsSrc2);
        ds_min_src2_i32                [133 133 133 133  __ 133  __  __] needs(DsSrc2);
        ds_max_src2_i32                [134 134 134 134  __ 134  __  __] needs(DsSrc2);
        ds_min_src2_u32                [135 135 135 135  __ 135  __  __] needs(DsSrc2);
        ds_max_src2_u32                [136 136 136 136  __ 136  __  __] needs(DsSrc2);
        ds_and_src2_b32                [137 137 137 137  __ 137  __  __] needs(DsSrc2);
        ds_or_src2_b32                 [138 138 138 138  __ 138  __  __] needs(DsSrc2);
        ds_xor_src2_b32                [139 139 139 139  __ 139  __  __] needs(DsSrc2);
        ds_write_src2_b32              [141 141 141 141  __ 141  __  __] needs(DsSrc2);
        ds_min_src2_f32                [146 146 146 146  __ 146  __  __] needs(DsSrc2);
        ds_max_src2_f32                [147 147 147 147  __ 147  __  __] needs(DsSrc2);
        ds_add_src2_f32                [ __  __ 149 149  __ 149  __  __] needs(DsSrc2);
        ds_add_src2_u64                [192 192 192 192  __ 192  __  __] needs(DsSrc2);
        ds_sub_src2_u64                [193 193 193 193  __ 193  __  __] needs(DsSrc2);
        ds_rsub_src2_u64               [194 194 194 194  __ 194  __  __] needs(DsSrc2);
        ds_inc_src2_u64                [195 195 195 195  __ 195  __  __] needs(DsSrc2);
        ds_dec_src2_u64                [196 196 196 196  __ 196  __  __] needs(DsSrc2);
        ds_min_src2_i64                [197 197 197 197  __ 197  __  __] needs(DsSrc2);
        ds_max_src2_i64                [198 198 198 198  __ 198  __  __] needs(DsSrc2);
        ds_min_src2_u64                [199 199 199 199  __ 199  __  __] needs(DsSrc2);
        ds_max_src2_u64                [200 200 200 200  __ 200  __  __] needs(DsSrc2);
        ds_and_src2_b64                [201 201 201 201  __ 201  __  __] needs(DsSrc2);
        ds_or_src2_b64                 [202 202 202 202  __ 202  __  __] needs(DsSrc2);
        ds_xor_src2_b64                [203 203 203 203  __ 203  __  __] needs(DsSrc2);
        ds_write_src2_b64              [205 205 205 205  __ 205  __  __] needs(DsSrc2);
        ds_min_src2_f64                [210 210 210 210  __ 210  __  __] needs(DsSrc2);
        ds_max_src2_f64                [211 211 211 211  __ 211  __  __] needs(DsSrc2);
    }
    lds(Atomic, 0, [1, 0]) => {
        ds_add_u32                     [  0   0   0   0   0   0   0   0];
        ds_sub_u32                     [  1   1   1   1   1   1   1   1];
        ds_rsub_u32                    [  2   2   2   2   2   2   2   2];
        ds_inc_u32                     [  3   3   3   3   3   3   3   3];
        ds_dec_u32                     [  4   4   4   4   4   4   4   4];
        ds_min_i32                     [  5   5   5   5   5   5   5   5];
        ds_max_i32                     [  6   6   6   6   6   6   6   6];
        ds_min_u32                     [  7   7   7   7   7   7   7   7];
        ds_max_u32                     [  8   8   8   8   8   8   8   8];
        ds_and_b32                     [  9   9   9   9   9   9   9   9];
        ds_or_b32                      [ 10  10  10  10  10  10  10  10];
        ds_xor_b32                     [ 11  11  11  11  11  11  11  11];
        ds_min_f32                     [ 18  18  18  18  18  18  18  18] named(Gfx12, "ds_min_num_f32");
        ds_max_f32                     [ 19  19  19  19  19  19  19  19] named(Gfx12, "ds_max_num_f32");
        ds_add_f32                     [ __  __  21  21  21  21  21  21];
        ds_cond_sub_u32                [ __  __  __  __  __  __  __ 152];
        ds_sub_clamp_u32               [ __  __  __  __  __  __  __ 153];
        ds_pk_add_f16                  [ __  __  __  __  23  __  __ 154] needs_on(Gfx9, Gfx940Insts);
        ds_pk_add_bf16                 [ __  __  __  __  24  __  __ 155] needs_on(Gfx9, Gfx940Insts);
    }
    lds(Atomic, 0, [1, 1]) => {
        ds_mskor_b32                   [ 12  12  12  12  12  12  12  12];
        ds_cmpst_b32                   [ 16  16  16  16  16  16  __  __];
        ds_cmpstore_b32                [ __  __  __  __  __  __  16  16];
        ds_cmpst_f32                   [ 17  17  17  17  17  17  __  __];
        ds_cmpstore_f32                [ __  __  __  __  __  __  17  __];
    }
    lds(Atomic, 0, [2, 0]) => {
        ds_add_u64                     [ 64  64  64  64  64  64  64  64];
        ds_sub_u64                     [ 65  65  65  65  65  65  65  65];
        ds_rsub_u64                    [ 66  66  66  66  66  66  66  66];
        ds_inc_u64                     [ 67  67  67  67  67  67  67  67];
        ds_dec_u64                     [ 68  68  68  68  68  68  68  68];
        ds_min_i64                     [ 69  69  69  69  69  69  69  69];
        ds_max_i64                     [ 70  70  70  70  70  70  70  70];
        ds_min_u64                     [ 71  71  71  71  71  71  71  71];
        ds_max_u64                     [ 72  72  72  72  72  72  72  72];
        ds_and_b64                     [ 73  73  73  73  73  73  73  73];
        ds_or_b64                      [ 74  74  74  74  74  74  74  74];
        ds_xor_b64                     [ 75  75  75  75  75  75  75  75];
        ds_min_f64                     [ 82  82  82  82  82  82  82  82] named(Gfx12, "ds_min_num_f64");
        ds_max_f64                     [ 83  83  83  83  83  83  83  83] named(Gfx12, "ds_max_num_f64");
        ds_add_f64                     [ __  __  __  __  92  __  __  __];
    }
    lds(Atomic, 0, [2, 2]) => {
        ds_mskor_b64                   [ 76  76  76  76  76  76  76  76];
        ds_cmpst_b64                   [ 80  80  80  80  80  80  __  __];
        ds_cmpstore_b64                [ __  __  __  __  __  __  80  80];
        ds_cmpst_f64                   [ 81  81  81  81  81  81  __  __];
        ds_cmpstore_f64                [ __  __  __  __  __  __  81  __];
    }
    lds(Atomic, 1, [0, 0]).with(GDS_ONLY | READS_M0) => {
        ds_ordered_count               [ 63  63 191 191  __  63  63  __];
    }
    lds(Atomic, 1, [0, 0]).with(NO_ADDRESS | READS_M0) => {
        ds_consume                     [ 61  61 189 189 189  61  61  61];
        ds_append                      [ 62  62 190 190 190  62  62  62];
    }
    lds(Atomic, 1, [1, 0]) => {
        ds_add_rtn_u32                 [ 32  32  32  32  32  32  32  32];
        ds_sub_rtn_u32                 [ 33  33  33  33  33  33  33  33];
        ds_rsub_rtn_u32                [ 34  34  34  34  34  34  34  34];
        ds_inc_rtn_u32                 [ 35  35  35  35  35  35  35  35];
        ds_dec_rtn_u32                 [ 36  36  36  36  36  36  36  36];
        ds_min_rtn_i32                 [ 37  37  37  37  37  37  37  37];
        ds_max_rtn_i32                 [ 38  38  38  38  38  38  38  38];
        ds_min_rtn_u32                 [ 39  39  39  39  39  39  39  39];
        ds_max_rtn_u32                 [ 40  40  40  40  40  40  40  40];
        ds_and_rtn_b32                 [ 41  41  41  41  41  41  41  41];
        ds_or_rtn_b32                  [ 42  42  42  42  42  42  42  42];
        ds_xor_rtn_b32                 [ 43  43  43  43  43  43  43  43];
        ds_wrxchg_rtn_b32              [ 45  45  45  45  45  45  45  45] named(Gfx11, "ds_storexchg_rtn_b32");
        ds_min_rtn_f32                 [ 50  50  50  50  50  50  50  50] named(Gfx12, "ds_min_num_rtn_f32");
        ds_max_rtn_f32                 [ 51  51  51  51  51  51  51  51] named(Gfx12, "ds_max_num_rtn_f32");
        ds_add_rtn_f32                 [ __  __  53  53  53  85 121 121];
        ds_cond_sub_rtn_u32            [ __  __  __  __  __  __  __ 168];
        ds_sub_clamp_rtn_u32           [ __  __  __  __  __  __  __ 169];
        ds_pk_add_rtn_f16              [ __  __  __  __ 183  __  __ 170] needs_on(Gfx9, Gfx940Insts);
        ds_pk_add_rtn_bf16             [ __  __  __  __ 184  __  __ 171] needs_on(Gfx9, Gfx940Insts);
    }
    lds(Atomic, 1, [1, 1]) => {
        ds_mskor_rtn_b32               [ 44  44  44  44  44  44  44  44];
        ds_cmpst_rtn_b32               [ 48  48  48  48  48  48  __  __];
        ds_cmpstore_rtn_b32            [ __  __  __  __  __  __  48  48];
        ds_cmpst_rtn_f32               [ 49  49  49  49  49  49  __  __];
        ds_cmpstore_rtn_f32            [ __  __  __  __  __  __  49  __];
        ds_wrap_rtn_b32                [ __  52  52  52  52  52  52  __];
    }
    lds(Atomic, 1, [1, 4]).with(NO_GDS) => {
        ds_bvh_stack_rtn_b32           [ __  __  __  __  __  __ 173 224] named(Gfx12, "ds_bvh_stack_push4_pop1_rtn_b32");
    }
    lds(Atomic, 1, [1, 8]).with(NO_GDS) => {
        ds_bvh_stack_push8_pop1_rtn_b32[ __  __  __  __  __  __  __ 225];
    }
    lds(Atomic, 2, [1, 0]).with(NO_ADDRESS | GDS_ONLY) => {
        ds_add_gs_reg_rtn              [ __  __  __  __  __  __ 122  __];
        ds_sub_gs_reg_rtn              [ __  __  __  __  __  __ 123  __];
    }
    lds(Atomic, 2, [1, 1]).with(TWO_OFFSETS) => {
        ds_wrxchg2_rtn_b32             [ 46  46  46  46  46  46  46  46] named(Gfx11, "ds_storexchg_2addr_rtn_b32");
        ds_wrxchg2st64_rtn_b32         [ 47  47  47  47  47  47  47  47] named(Gfx11, "ds_storexchg_2addr_stride64_rtn_b32");
    }
    lds(Atomic, 2, [1, 8]).with(NO_GDS) => {
        ds_bvh_stack_push8_pop2_rtn_b64[ __  __  __  __  __  __  __ 226];
    }
    lds(Atomic, 2, [2, 0]) => {
        ds_add_rtn_u64                 [ 96  96  96  96  96  96  96  96];
        ds_sub_rtn_u64                 [ 97  97  97  97  97  97  97  97];
        ds_rsub_rtn_u64                [ 98  98  98  98  98  98  98  98];
        ds_inc_rtn_u64                 [ 99  99  99  99  99  99  99  99];
        ds_dec_rtn_u64                 [100 100 100 100 100 100 100 100];
        ds_min_rtn_i64                 [101 101 101 101 101 101 101 101];
        ds_max_rtn_i64                 [102 102 102 102 102 102 102 102];
        ds_min_rtn_u64                 [103 103 103 103 103 103 103 103];
        ds_max_rtn_u64                 [104 104 104 104 104 104 104 104];
        ds_and_rtn_b64                 [105 105 105 105 105 105 105 105];
        ds_or_rtn_b64                  [106 106 106 106 106 106 106 106];
        ds_xor_rtn_b64                 [107 107 107 107 107 107 107 107];
        ds_wrxchg_rtn_b64              [109 109 109 109 109 109 109 109] named(Gfx11, "ds_storexchg_rtn_b64");
        ds_min_rtn_f64                 [114 114 114 114 114 114 114 114] named(Gfx12, "ds_min_num_rtn_f64");
        ds_max_rtn_f64                 [115 115 115 115 115 115 115 115] named(Gfx12, "ds_max_num_rtn_f64");
        ds_add_rtn_f64                 [ __  __  __  __ 124  __  __  __];
        ds_condxchg32_rtn_b64          [ __ 126 126 126 126 126 126 126];
    }
    lds(Atomic, 2, [2, 2]) => {
        ds_mskor_rtn_b64               [108 108 108 108 108 108 108 108];
        ds_cmpst_rtn_b64               [112 112 112 112 112 112  __  __];
        ds_cmpstore_rtn_b64            [ __  __  __  __  __  __ 112 112];
        ds_cmpst_rtn_f64               [113 113 113 113 113 113  __  __];
        ds_cmpstore_rtn_f64            [ __  __  __  __  __  __ 113  __];
    }
    lds(Atomic, 4, [2, 2]).with(TWO_OFFSETS) => {
        ds_wrxchg2_rtn_b64             [110 110 110 110 110 110 110 110] named(Gfx11, "ds_storexchg_2addr_rtn_b64");
        ds_wrxchg2st64_rtn_b64         [111 111 111 111 111 111 111 111] named(Gfx11, "ds_storexchg_2addr_stride64_rtn_b64");
    }
    lds(Load, 1, [0, 0]) => {
        ds_read_b32                    [ 54  54  54  54  54  54  54  54] named(Gfx11, "ds_load_b32");
        ds_read_i8                     [ 57  57  57  57  57  57  57  57] named(Gfx11, "ds_load_i8");
        ds_read_u8                     [ 58  58  58  58  58  58  58  58] named(Gfx11, "ds_load_u8");
        ds_read_i16                    [ 59  59  59  59  59  59  59  59] named(Gfx11, "ds_load_i16");
        ds_read_u16                    [ 60  60  60  60  60  60  60  60] named(Gfx11, "ds_load_u16");
    }
    lds(Load, 1, [0, 0]).with(NO_ADDRESS | READS_M0) => {
        ds_read_addtid_b32             [ __  __  __ 182 182 177 177 177] named(Gfx11, "ds_load_addtid_b32");
    }
    lds(Load, 1, [0, 0]).with(TIED) => {
        ds_read_u8_d16                 [ __  __  __  86  86 162 162 162] named(Gfx11, "ds_load_u8_d16");
        ds_read_u8_d16_hi              [ __  __  __  87  87 163 163 163] named(Gfx11, "ds_load_u8_d16_hi");
        ds_read_i8_d16                 [ __  __  __  88  88 164 164 164] named(Gfx11, "ds_load_i8_d16");
        ds_read_i8_d16_hi              [ __  __  __  89  89 165 165 165] named(Gfx11, "ds_load_i8_d16_hi");
        ds_read_u16_d16                [ __  __  __  90  90 166 166 166] named(Gfx11, "ds_load_u16_d16");
        ds_read_u16_d16_hi             [ __  __  __  91  91 167 167 167] named(Gfx11, "ds_load_u16_d16_hi");
    }
    lds(Load, 2, [0, 0]) => {
        ds_read_b64                    [118 118 118 118 118 118 118 118] named(Gfx11, "ds_load_b64");
        ds_read_b64_tr_b4              [ __  __  __  __ 224  __  __  __] needs_on(Gfx9, Gfx950Insts);
        ds_read_b64_tr_b8              [ __  __  __  __ 226  __  __  __] needs_on(Gfx9, Gfx950Insts);
        ds_read_b64_tr_b16             [ __  __  __  __ 227  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    lds(Load, 2, [0, 0]).with(TWO_OFFSETS) => {
        ds_read2_b32                   [ 55  55  55  55  55  55  55  55] named(Gfx11, "ds_load_2addr_b32");
        ds_read2st64_b32               [ 56  56  56  56  56  56  56  56] named(Gfx11, "ds_load_2addr_stride64_b32");
    }
    lds(Load, 3, [0, 0]) => {
        ds_read_b96_tr_b6              [ __  __  __  __ 225  __  __  __] needs_on(Gfx9, Gfx950Insts);
        ds_read_b96                    [ __ 254 254 254 254 254 254 254] named(Gfx11, "ds_load_b96");
    }
    lds(Load, 4, [0, 0]) => {
        ds_read_b128                   [ __ 255 255 255 255 255 255 255] named(Gfx11, "ds_load_b128");
    }
    lds(Load, 4, [0, 0]).with(TWO_OFFSETS) => {
        ds_read2_b64                   [119 119 119 119 119 119 119 119] named(Gfx11, "ds_load_2addr_b64");
        ds_read2st64_b64               [120 120 120 120 120 120 120 120] named(Gfx11, "ds_load_2addr_stride64_b64");
    }
    lds(Other, 0, [0, 0]).with(NO_ADDRESS | GDS_ONLY | READS_M0) => {
        ds_gws_sema_release_all        [ __  24 152 152 152  24  24  __];
        ds_gws_sema_v                  [ 26  26 154 154 154  26  26  __];
        ds_gws_sema_p                  [ 28  28 156 156 156  28  28  __];
    }
    lds(Other, 0, [0, 0]).with(NO_ADDRESS | NO_GDS) => {
        ds_nop                         [ __  20  20  20  20  20  20  20];
    }
    lds(Other, 0, [1, 0]).with(NO_ADDRESS | GDS_ONLY | READS_M0) => {
        ds_gws_init                    [ 25  25 153 153 153  25  25  __];
        ds_gws_sema_br                 [ 27  27 155 155 155  27  27  __];
        ds_gws_barrier                 [ 29  29 157 157 157  29  29  __];
    }
    lds(Other, 1, [0, 0]) => {
        ds_swizzle_b32                 [ 53  53  61  61  61  53  53  53];
    }
    lds(Other, 1, [1, 0]).with(NO_GDS) => {
        ds_permute_b32                 [ __  __  62  62  62 178 178 178];
        ds_bpermute_b32                [ __  __  63  63  63 179 179 179];
        ds_bpermute_fi_b32             [ __  __  __  __  __  __  __ 205];
    }
    lds(Store, 0, [1, 0]) => {
        ds_write_b32                   [ 13  13  13  13  13  13  13  13] named(Gfx11, "ds_store_b32");
        ds_write_b8                    [ 30  30  30  30  30  30  30  30] named(Gfx11, "ds_store_b8");
        ds_write_b16                   [ 31  31  31  31  31  31  31  31] named(Gfx11, "ds_store_b16");
        ds_write_b8_d16_hi             [ __  __  __  84  84 160 160 160] named(Gfx11, "ds_store_b8_d16_hi");
        ds_write_b16_d16_hi            [ __  __  __  85  85 161 161 161] named(Gfx11, "ds_store_b16_d16_hi");
    }
    lds(Store, 0, [1, 0]).with(NO_ADDRESS | READS_M0) => {
        ds_write_addtid_b32            [ __  __  __  29  29 176 176 176] named(Gfx11, "ds_store_addtid_b32");
    }
    lds(Store, 0, [1, 1]).with(TWO_OFFSETS) => {
        ds_write2_b32                  [ 14  14  14  14  14  14  14  14] named(Gfx11, "ds_store_2addr_b32");
        ds_write2st64_b32              [ 15  15  15  15  15  15  15  15] named(Gfx11, "ds_store_2addr_stride64_b32");
    }
    lds(Store, 0, [2, 0]) => {
        ds_write_b64                   [ 77  77  77  77  77  77  77  77] named(Gfx11, "ds_store_b64");
    }
    lds(Store, 0, [2, 2]).with(TWO_OFFSETS) => {
        ds_write2_b64                  [ 78  78  78  78  78  78  78  78] named(Gfx11, "ds_store_2addr_b64");
        ds_write2st64_b64              [ 79  79  79  79  79  79  79  79] named(Gfx11, "ds_store_2addr_stride64_b64");
    }
    lds(Store, 0, [3, 0]) => {
        ds_write_b96                   [ __ 222 222 222 222 222 222 222] named(Gfx11, "ds_store_b96");
    }
    lds(Store, 0, [4, 0]) => {
        ds_write_b128                  [ __ 223 223 223 223 223 223 223] named(Gfx11, "ds_store_b128");
    }

    // Flat memory.
    memory(Class::Flat, Atomic, 1, 1) => {
        flat_atomic_swap               [ __  48  64  64  64  48  51  51] named(Gfx11, "flat_atomic_swap_b32");
        flat_atomic_add                [ __  50  66  66  66  50  53  53] named(Gfx11, "flat_atomic_add_u32");
        flat_atomic_sub                [ __  51  67  67  67  51  54  54] named(Gfx11, "flat_atomic_sub_u32");
        flat_atomic_smin               [ __  53  68  68  68  53  56  56] named(Gfx11, "flat_atomic_min_i32");
        flat_atomic_umin               [ __  54  69  69  69  54  57  57] named(Gfx11, "flat_atomic_min_u32");
        flat_atomic_smax               [ __  55  70  70  70  55  58  58] named(Gfx11, "flat_atomic_max_i32");
        flat_atomic_sub_clamp_u32      [ __  __  __  __  __  __  __  55];
        flat_atomic_umax               [ __  56  71  71  71  56  59  59] named(Gfx11, "flat_atomic_max_u32");
        flat_atomic_and                [ __  57  72  72  72  57  60  60] named(Gfx11, "flat_atomic_and_b32");
        flat_atomic_or                 [ __  58  73  73  73  58  61  61] named(Gfx11, "flat_atomic_or_b32");
        flat_atomic_xor                [ __  59  74  74  74  59  62  62] named(Gfx11, "flat_atomic_xor_b32");
        flat_atomic_inc                [ __  60  75  75  75  60  63  63] named(Gfx11, "flat_atomic_inc_u32");
        flat_atomic_dec                [ __  61  76  76  76  61  64  64] named(Gfx11, "flat_atomic_dec_u32");
        flat_atomic_fmin               [ __  63  __  __  __  63  81  81] named(Gfx11, "flat_atomic_min_f32") named(Gfx12, "flat_atomic_min_num_f32");
        flat_atomic_fmax               [ __  64  __  __  __  64  82  82] named(Gfx11, "flat_atomic_max_f32") named(Gfx12, "flat_atomic_max_num_f32");
        flat_atomic_cond_sub_u32       [ __  __  __  __  __  __  __  80];
        flat_atomic_add_f32            [ __  __  __  __  77  __  86  86] needs_on(Gfx9, Gfx940Insts);
        flat_atomic_pk_add_f16         [ __  __  __  __  78  __  __  89] needs_on(Gfx9, Gfx940Insts);
        flat_atomic_pk_add_bf16        [ __  __  __  __  82  __  __  90] needs_on(Gfx9, Gfx940Insts);
    }
    memory(Class::Flat, Atomic, 1, 2) => {
        flat_atomic_cmpswap            [ __  49  65  65  65  49  52  52] named(Gfx11, "flat_atomic_cmpswap_b32");
        flat_atomic_fcmpswap           [ __  62  __  __  __  62  80  __] named(Gfx11, "flat_atomic_cmpswap_f32");
    }
    memory(Class::Flat, Atomic, 2, 2) => {
        flat_atomic_add_f64            [ __  __  __  __  79  __  __  __];
        flat_atomic_swap_x2            [ __  80  96  96  96  80  65  65] named(Gfx11, "flat_atomic_swap_b64");
        flat_atomic_add_x2             [ __  82  98  98  98  82  67  67] named(Gfx11, "flat_atomic_add_u64");
        flat_atomic_sub_x2             [ __  83  99  99  99  83  68  68] named(Gfx11, "flat_atomic_sub_u64");
        flat_atomic_smin_x2            [ __  85 100 100 100  85  69  69] named(Gfx11, "flat_atomic_min_i64");
        flat_atomic_umin_x2            [ __  86 101 101 101  86  70  70] named(Gfx11, "flat_atomic_min_u64");
        flat_atomic_smax_x2            [ __  87 102 102 102  87  71  71] named(Gfx11, "flat_atomic_max_i64");
        flat_atomic_umax_x2            [ __  88 103 103 103  88  72  72] named(Gfx11, "flat_atomic_max_u64");
        flat_atomic_and_x2             [ __  89 104 104 104  89  73  73] named(Gfx11, "flat_atomic_and_b64");
        flat_atomic_or_x2              [ __  90 105 105 105  90  74  74] named(Gfx11, "flat_atomic_or_b64");
        flat_atomic_xor_x2             [ __  91 106 106 106  91  75  75] named(Gfx11, "flat_atomic_xor_b64");
        flat_atomic_inc_x2             [ __  92 107 107 107  92  76  76] named(Gfx11, "flat_atomic_inc_u64");
        flat_atomic_dec_x2             [ __  93 108 108 108  93  77  77] named(Gfx11, "flat_atomic_dec_u64");
        flat_atomic_fmin_x2            [ __  95  __  __  80  95  __  __] named(Gfx9, "flat_atomic_min_f64") named(Gfx10, "flat_atomic_fmin_x2");
        flat_atomic_fmax_x2            [ __  96  __  __  81  96  __  __] named(Gfx9, "flat_atomic_max_f64") named(Gfx10, "flat_atomic_fmax_x2");
    }
    memory(Class::Flat, Atomic, 2, 4) => {
        flat_atomic_cmpswap_x2         [ __  81  97  97  97  81  66  66] named(Gfx11, "flat_atomic_cmpswap_b64");
        flat_atomic_fcmpswap_x2        [ __  94  __  __  __  94  __  __];
    }
    memory(Class::Flat, Load, 1, 0) => {
        flat_load_ubyte                [ __   8  16  16  16   8  16  16] named(Gfx11, "flat_load_u8");
        flat_load_sbyte                [ __   9  17  17  17   9  17  17] named(Gfx11, "flat_load_i8");
        flat_load_ushort               [ __  10  18  18  18  10  18  18] named(Gfx11, "flat_load_u16");
        flat_load_sshort               [ __  11  19  19  19  11  19  19] named(Gfx11, "flat_load_i16");
        flat_load_dword                [ __  12  20  20  20  12  20  20] named(Gfx11, "flat_load_b32");
    }
    memory(Class::Flat, Load, 1, 0).with(TIED) => {
        flat_load_ubyte_d16            [ __  __  __  32  32  32  30  30] named(Gfx11, "flat_load_d16_u8");
        flat_load_ubyte_d16_hi         [ __  __  __  33  33  33  33  33] named(Gfx11, "flat_load_d16_hi_u8");
        flat_load_sbyte_d16            [ __  __  __  34  34  34  31  31] named(Gfx11, "flat_load_d16_i8");
        flat_load_sbyte_d16_hi         [ __  __  __  35  35  35  34  34] named(Gfx11, "flat_load_d16_hi_i8");
        flat_load_short_d16            [ __  __  __  36  36  36  32  32] named(Gfx11, "flat_load_d16_b16");
        flat_load_short_d16_hi         [ __  __  __  37  37  37  35  35] named(Gfx11, "flat_load_d16_hi_b16");
    }
    memory(Class::Flat, Load, 2, 0) => {
        flat_load_dwordx2              [ __  13  21  21  21  13  21  21] named(Gfx11, "flat_load_b64");
    }
    memory(Class::Flat, Load, 3, 0) => {
        flat_load_dwordx3              [ __  15  22  22  22  15  22  22] named(Gfx11, "flat_load_b96");
    }
    memory(Class::Flat, Load, 4, 0) => {
        flat_load_dwordx4              [ __  14  23  23  23  14  23  23] named(Gfx11, "flat_load_b128");
    }
    memory(Class::Flat, Store, 0, 1) => {
        flat_store_byte                [ __  24  24  24  24  24  24  24] named(Gfx11, "flat_store_b8");
        flat_store_byte_d16_hi         [ __  __  __  25  25  25  36  36] named(Gfx11, "flat_store_d16_hi_b8");
        flat_store_short               [ __  26  26  26  26  26  25  25] named(Gfx11, "flat_store_b16");
        flat_store_short_d16_hi        [ __  __  __  27  27  27  37  37] named(Gfx11, "flat_store_d16_hi_b16");
        flat_store_dword               [ __  28  28  28  28  28  26  26] named(Gfx11, "flat_store_b32");
    }
    memory(Class::Flat, Store, 0, 2) => {
        flat_store_dwordx2             [ __  29  29  29  29  29  27  27] named(Gfx11, "flat_store_b64");
    }
    memory(Class::Flat, Store, 0, 3) => {
        flat_store_dwordx3             [ __  31  30  30  30  31  28  28] named(Gfx11, "flat_store_b96");
    }
    memory(Class::Flat, Store, 0, 4) => {
        flat_store_dwordx4             [ __  30  31  31  31  30  29  29] named(Gfx11, "flat_store_b128");
    }

    // Global memory.
    memory(Global, Atomic, 1, 1) => {
        global_atomic_swap             [ __  __  __  64  64  48  51  51] named(Gfx11, "global_atomic_swap_b32");
        global_atomic_add              [ __  __  __  66  66  50  53  53] named(Gfx11, "global_atomic_add_u32");
        global_atomic_sub              [ __  __  __  67  67  51  54  54] named(Gfx11, "global_atomic_sub_u32");
        global_atomic_csub             [ __  __  __  __  __  52  55  55] needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "global_atomic_csub_u32") named(Gfx12, "global_atomic_sub_clamp_u32");
        global_atomic_smin             [ __  __  __  68  68  53  56  56] named(Gfx11, "global_atomic_min_i32");
        global_atomic_umin             [ __  __  __  69  69  54  57  57] named(Gfx11, "global_atomic_min_u32");
        global_atomic_smax             [ __  __  __  70  70  55  58  58] named(Gfx11, "global_atomic_max_i32");
        global_atomic_umax             [ __  __  __  71  71  56  59  59] named(Gfx11, "global_atomic_max_u32");
        global_atomic_and              [ __  __  __  72  72  57  60  60] named(Gfx11, "global_atomic_and_b32");
        global_atomic_or               [ __  __  __  73  73  58  61  61] named(Gfx11, "global_atomic_or_b32");
        global_atomic_xor              [ __  __  __  74  74  59  62  62] named(Gfx11, "global_atomic_xor_b32");
        global_atomic_inc              [ __  __  __  75  75  60  63  63] named(Gfx11, "global_atomic_inc_u32");
        global_atomic_dec              [ __  __  __  76  76  61  64  64] named(Gfx11, "global_atomic_dec_u32");
        global_atomic_fmin             [ __  __  __  __  __  63  81  81] named(Gfx11, "global_atomic_min_f32") named(Gfx12, "global_atomic_min_num_f32");
        global_atomic_fmax             [ __  __  __  __  __  64  82  82] named(Gfx11, "global_atomic_max_f32") named(Gfx12, "global_atomic_max_num_f32");
        global_atomic_cond_sub_u32     [ __  __  __  __  __  __  __  80];
        global_atomic_add_f32          [ __  __  __  77  77  __  86  86] needs(AtomicFaddNoReturn);
        global_atomic_pk_add_f16       [ __  __  __  78  78  __  __  89] needs(AtomicFaddNoReturn);
        global_atomic_pk_add_bf16      [ __  __  __  __  82  __  __  90] needs_on(Gfx9, Gfx940Insts);
    }
    memory(Global, Atomic, 1, 2) => {
        global_atomic_cmpswap          [ __  __  __  65  65  49  52  52] named(Gfx11, "global_atomic_cmpswap_b32");
        global_atomic_fcmpswap         [ __  __  __  __  __  62  80  __] named(Gfx11, "global_atomic_cmpswap_f32");
    }
    memory(Global, Atomic, 2, 2) => {
        global_atomic_add_f64          [ __  __  __  __  79  __  __  __];
        global_atomic_swap_x2          [ __  __  __  96  96  80  65  65] named(Gfx11, "global_atomic_swap_b64");
        global_atomic_add_x2           [ __  __  __  98  98  82  67  67] named(Gfx11, "global_atomic_add_u64");
        global_atomic_sub_x2           [ __  __  __  99  99  83  68  68] named(Gfx11, "global_atomic_sub_u64");
        global_atomic_smin_x2          [ __  __  __ 100 100  85  69  69] named(Gfx11, "global_atomic_min_i64");
        global_atomic_umin_x2          [ __  __  __ 101 101  86  70  70] named(Gfx11, "global_atomic_min_u64");
        global_atomic_smax_x2          [ __  __  __ 102 102  87  71  71] named(Gfx11, "global_atomic_max_i64");
        global_atomic_umax_x2          [ __  __  __ 103 103  88  72  72] named(Gfx11, "global_atomic_max_u64");
        global_atomic_and_x2           [ __  __  __ 104 104  89  73  73] named(Gfx11, "global_atomic_and_b64");
        global_atomic_or_x2            [ __  __  __ 105 105  90  74  74] named(Gfx11, "global_atomic_or_b64");
        global_atomic_xor_x2           [ __  __  __ 106 106  91  75  75] named(Gfx11, "global_atomic_xor_b64");
        global_atomic_inc_x2           [ __  __  __ 107 107  92  76  76] named(Gfx11, "global_atomic_inc_u64");
        global_atomic_dec_x2           [ __  __  __ 108 108  93  77  77] named(Gfx11, "global_atomic_dec_u64");
        global_atomic_fmin_x2          [ __  __  __  __  80  95  __  __] named(Gfx9, "global_atomic_min_f64") named(Gfx10, "global_atomic_fmin_x2");
        global_atomic_fmax_x2          [ __  __  __  __  81  96  __  __] named(Gfx9, "global_atomic_max_f64") named(Gfx10, "global_atomic_fmax_x2");
        global_atomic_ordered_add_b64  [ __  __  __  __  __  __  __ 115];
    }
    memory(Global, Atomic, 2, 4) => {
        global_atomic_cmpswap_x2       [ __  __  __  97  97  81  66  66] named(Gfx11, "global_atomic_cmpswap_b64");
        global_atomic_fcmpswap_x2      [ __  __  __  __  __  94  __  __];
    }
    memory(Global, Load, 0, 0).with(READS_M0) => {
        global_load_lds_ubyte          [ __  __  __  __  38  __  __  __] needs_on(Gfx9, Gfx940Insts);
        global_load_lds_sbyte          [ __  __  __  __  39  __  __  __] needs_on(Gfx9, Gfx940Insts);
        global_load_lds_ushort         [ __  __  __  __  40  __  __  __] needs_on(Gfx9, Gfx940Insts);
        global_load_lds_sshort         [ __  __  __  __  41  __  __  __] needs_on(Gfx9, Gfx940Insts);
        global_load_lds_dword          [ __  __  __  __  42  __  __  __] needs_on(Gfx9, Gfx940Insts);
        global_load_lds_dwordx4        [ __  __  __  __ 125  __  __  __] needs_on(Gfx9, Gfx950Insts);
        global_load_lds_dwordx3        [ __  __  __  __ 126  __  __  __] needs_on(Gfx9, Gfx950Insts);
    }
    memory(Global, Load, 1, 0) => {
        global_load_ubyte              [ __  __  __  16  16   8  16  16] named(Gfx11, "global_load_u8");
        global_load_sbyte              [ __  __  __  17  17   9  17  17] named(Gfx11, "global_load_i8");
        global_load_ushort             [ __  __  __  18  18  10  18  18] named(Gfx11, "global_load_u16");
        global_load_sshort             [ __  __  __  19  19  11  19  19] named(Gfx11, "global_load_i16");
        global_load_dword              [ __  __  __  20  20  12  20  20] named(Gfx11, "global_load_b32");
    }
    memory(Global, Load, 1, 0).with(NO_ADDRESS) => {
        global_load_dword_addtid       [ __  __  __  __  __  22  40  40] needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "global_load_addtid_b32");
    }
    memory(Global, Load, 1, 0).with(TIED) => {
        global_load_ubyte_d16          [ __  __  __  32  32  32  30  30] named(Gfx11, "global_load_d16_u8");
        global_load_ubyte_d16_hi       [ __  __  __  33  33  33  33  33] named(Gfx11, "global_load_d16_hi_u8");
        global_load_sbyte_d16          [ __  __  __  34  34  34  31  31] named(Gfx11, "global_load_d16_i8");
        global_load_sbyte_d16_hi       [ __  __  __  35  35  35  34  34] named(Gfx11, "global_load_d16_hi_i8");
        global_load_short_d16          [ __  __  __  36  36  36  32  32] named(Gfx11, "global_load_d16_b16");
        global_load_short_d16_hi       [ __  __  __  37  37  37  35  35] named(Gfx11, "global_load_d16_hi_b16");
    }
    memory(Global, Load, 2, 0) => {
        global_load_dwordx2            [ __  __  __  21  21  13  21  21] named(Gfx11, "global_load_b64");
        global_load_tr_b64             [ __  __  __  __  __  __  __  88];
    }
    memory(Global, Load, 3, 0) => {
        global_load_dwordx3            [ __  __  __  22  22  15  22  22] named(Gfx11, "global_load_b96");
    }
    memory(Global, Load, 32, 0).with(READS_M0) => {
        global_load_block              [ __  __  __  __  __  __  __  83];
    }
    memory(Global, Load, 4, 0) => {
        global_load_dwordx4            [ __  __  __  23  23  14  23  23] named(Gfx11, "global_load_b128");
        global_load_tr_b128            [ __  __  __  __  __  __  __  87];
    }
    memory(Global, Other, 0, 0).with(NO_ADDRESS) => {
        global_inv                     [ __  __  __  __  __  __  __  43];
        global_wb                      [ __  __  __  __  __  __  __  44];
        global_wbinv                   [ __  __  __  __  __  __  __  79];
    }
    memory(Global, Store, 0, 1) => {
        global_store_byte              [ __  __  __  24  24  24  24  24] named(Gfx11, "global_store_b8");
        global_store_byte_d16_hi       [ __  __  __  25  25  25  36  36] named(Gfx11, "global_store_d16_hi_b8");
        global_store_short             [ __  __  __  26  26  26  25  25] named(Gfx11, "global_store_b16");
        global_store_short_d16_hi      [ __  __  __  27  27  27  37  37] named(Gfx11, "global_store_d16_hi_b16");
        global_store_dword             [ __  __  __  28  28  28  26  26] named(Gfx11, "global_store_b32");
    }
    memory(Global, Store, 0, 1).with(NO_ADDRESS) => {
        global_store_dword_addtid      [ __  __  __  __  __  23  41  41] needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "global_store_addtid_b32");
    }
    memory(Global, Store, 0, 2) => {
        global_store_dwordx2           [ __  __  __  29  29  29  27  27] named(Gfx11, "global_store_b64");
    }
    memory(Global, Store, 0, 3) => {
        global_store_dwordx3           [ __  __  __  30  30  31  28  28] named(Gfx11, "global_store_b96");
    }
    memory(Global, Store, 0, 32).with(READS_M0) => {
        global_store_block             [ __  __  __  __  __  __  __  84];
    }
    memory(Global, Store, 0, 4) => {
        global_store_dwordx4           [ __  __  __  31  31  30  29  29] named(Gfx11, "global_store_b128");
    }

    // Buffers.
    memory(Buffer, Atomic, 1, 1) => {
        buffer_atomic_swap             [ 48  48  64  64  64  48  51  51] named(Gfx11, "buffer_atomic_swap_b32");
        buffer_atomic_add              [ 50  50  66  66  66  50  53  53] named(Gfx11, "buffer_atomic_add_u32");
        buffer_atomic_sub              [ 51  51  67  67  67  51  54  54] named(Gfx11, "buffer_atomic_sub_u32");
        buffer_atomic_csub             [ __  __  __  __  __  52  55  55] needs_on(Gfx10, Gfx10_3Insts) named(Gfx11, "buffer_atomic_csub_u32") named(Gfx12, "buffer_atomic_sub_clamp_u32");
        buffer_atomic_smin             [ 53  53  68  68  68  53  56  56] named(Gfx11, "buffer_atomic_min_i32");
        buffer_atomic_umin             [ 54  54  69  69  69  54  57  57] named(Gfx11, "buffer_atomic_min_u32");
        buffer_atomic_smax             [ 55  55  70  70  70  55  58  58] named(Gfx11, "buffer_atomic_max_i32");
        buffer_atomic_umax             [ 56  56  71  71  71  56  59  59] named(Gfx11, "buffer_atomic_max_u32");
        buffer_atomic_and              [ 57  57  72  72  72  57  60  60] named(Gfx11, "buffer_atomic_and_b32");
        buffer_atomic_or               [ 58  58  73  73  73  58  61  61] named(Gfx11, "buffer_atomic_or_b32");
        buffer_atomic_xor              [ 59  59  74  74  74  59  62  62] named(Gfx11, "buffer_atomic_xor_b32");
        buffer_atomic_inc              [ 60  60  75  75  75  60  63  63] named(Gfx11, "buffer_atomic_inc_u32");
        buffer_atomic_dec              [ 61  61  76  76  76  61  64  64] named(Gfx11, "buffer_atomic_dec_u32");
        buffer_atomic_fmin             [ 63  63  __  __  __  63  81  81] named(Gfx11, "buffer_atomic_min_f32") named(Gfx12, "buffer_atomic_min_num_f32");
        buffer_atomic_fmax             [ 64  64  __  __  __  64  82  82] named(Gfx11, "buffer_atomic_max_f32") named(Gfx12, "buffer_atomic_max_num_f32");
        buffer_atomic_cond_sub_u32     [ __  __  __  __  __  __  __  80];
        buffer_atomic_add_f32          [ __  __  __  77  77  __  86  86] needs(AtomicFaddNoReturn);
        buffer_atomic_pk_add_f16       [ __  __  __  78  78  __  __  89] needs(AtomicFaddNoReturn);
        buffer_atomic_pk_add_bf16      [ __  __  __  __  82  __  __  90] needs_on(Gfx9, Gfx950Insts);
    }
    memory(Buffer, Atomic, 1, 2) => {
        buffer_atomic_cmpswap          [ 49  49  65  65  65  49  52  52] named(Gfx11, "buffer_atomic_cmpswap_b32");
        buffer_atomic_fcmpswap         [ 62  62  __  __  __  62  80  __] named(Gfx11, "buffer_atomic_cmpswap_f32");
    }
    memory(Buffer, Atomic, 2, 2) => {
        buffer_atomic_add_f64          [ __  __  __  __  79  __  __  __];
        buffer_atomic_swap_x2          [ 80  80  96  96  96  80  65  65] named(Gfx11, "buffer_atomic_swap_b64");
        buffer_atomic_add_x2           [ 82  82  98  98  98  82  67  67] named(Gfx11, "buffer_atomic_add_u64");
        buffer_atomic_sub_x2           [ 83  83  99  99  99  83  68  68] named(Gfx11, "buffer_atomic_sub_u64");
        buffer_atomic_smin_x2          [ 85  85 100 100 100  85  69  69] named(Gfx11, "buffer_atomic_min_i64");
        buffer_atomic_umin_x2          [ 86  86 101 101 101  86  70  70] named(Gfx11, "buffer_atomic_min_u64");
        buffer_atomic_smax_x2          [ 87  87 102 102 102  87  71  71] named(Gfx11, "buffer_atomic_max_i64");
        buffer_atomic_umax_x2          [ 88  88 103 103 103  88  72  72] named(Gfx11, "buffer_atomic_max_u64");
        buffer_atomic_and_x2           [ 89  89 104 104 104  89  73  73] named(Gfx11, "buffer_atomic_and_b64");
        buffer_atomic_or_x2            [ 90  90 105 105 105  90  74  74] named(Gfx11, "buffer_atomic_or_b64");
        buffer_atomic_xor_x2           [ 91  91 106 106 106  91  75  75] named(Gfx11, "buffer_atomic_xor_b64");
        buffer_atomic_inc_x2           [ 92  92 107 107 107  92  76  76] named(Gfx11, "buffer_atomic_inc_u64");
        buffer_atomic_dec_x2           [ 93  93 108 108 108  93  77  77] named(Gfx11, "buffer_atomic_dec_u64");
        buffer_atomic_fmin_x2          [ 95  95  __  __  80  95  __  __] named(Gfx9, "buffer_atomic_min_f64") named(Gfx10, "buffer_atomic_fmin_x2");
        buffer_atomic_fmax_x2          [ 96  96  __  __  81  96  __  __] named(Gfx9, "buffer_atomic_max_f64") named(Gfx10, "buffer_atomic_fmax_x2");
    }
    memory(Buffer, Atomic, 2, 4) => {
        buffer_atomic_cmpswap_x2       [ 81  81  97  97  97  81  66  66] named(Gfx11, "buffer_atomic_cmpswap_b64");
        buffer_atomic_fcmpswap_x2      [ 94  94  __  __  __  94  __  __];
    }
    memory(Buffer, Load, 1, 0).with(HALF_CHANNELS) => {
        buffer_load_format_d16_x       [ __  __   8   8   8 128   8   8] named(Gfx11, "buffer_load_d16_format_x");
    }
    memory(Buffer, Load, 1, 0).with(TIED) => {
        buffer_load_ubyte_d16          [ __  __  __  32  32  32  30  30] named(Gfx11, "buffer_load_d16_u8");
        buffer_load_ubyte_d16_hi       [ __  __  __  33  33  33  33  33] named(Gfx11, "buffer_load_d16_hi_u8");
        buffer_load_sbyte_d16          [ __  __  __  34  34  34  31  31] named(Gfx11, "buffer_load_d16_i8");
        buffer_load_sbyte_d16_hi       [ __  __  __  35  35  35  34  34] named(Gfx11, "buffer_load_d16_hi_i8");
        buffer_load_short_d16          [ __  __  __  36  36  36  32  32] named(Gfx11, "buffer_load_d16_b16");
        buffer_load_short_d16_hi       [ __  __  __  37  37  37  35  35] named(Gfx11, "buffer_load_d16_hi_b16");
        buffer_load_format_d16_hi_x    [ __  __  __  38  38  38  38  38] named(Gfx11, "buffer_load_d16_hi_format_x");
    }
    memory(Buffer, Load, 1, 0).with(TO_LDS) => {
        buffer_load_format_x           [  0   0   0   0   0   0   0   0];
        buffer_load_ubyte              [  8   8  16  16  16   8  16  16] named(Gfx11, "buffer_load_u8");
        buffer_load_sbyte              [  9   9  17  17  17   9  17  17] named(Gfx11, "buffer_load_i8");
        buffer_load_ushort             [ 10  10  18  18  18  10  18  18] named(Gfx11, "buffer_load_u16");
        buffer_load_sshort             [ 11  11  19  19  19  11  19  19] named(Gfx11, "buffer_load_i16");
        buffer_load_dword              [ 12  12  20  20  20  12  20  20] named(Gfx11, "buffer_load_b32");
    }
    memory(Buffer, Load, 2, 0) => {
        buffer_load_format_xy          [  1   1   1   1   1   1   1   1];
    }
    memory(Buffer, Load, 2, 0).with(HALF_CHANNELS) => {
        buffer_load_format_d16_xy      [ __  __   9   9   9 129   9   9] named(Gfx11, "buffer_load_d16_format_xy");
    }
    memory(Buffer, Load, 2, 0).with(TO_LDS) => {
        buffer_load_dwordx2            [ 13  13  21  21  21  13  21  21] named(Gfx11, "buffer_load_b64");
    }
    memory(Buffer, Load, 3, 0) => {
        buffer_load_format_xyz         [  2   2   2   2   2   2   2   2];
    }
    memory(Buffer, Load, 3, 0).with(HALF_CHANNELS) => {
        buffer_load_format_d16_xyz     [ __  __  10  10  10 130  10  10] named(Gfx11, "buffer_load_d16_format_xyz");
    }
    memory(Buffer, Load, 3, 0).with(TO_LDS) => {
        buffer_load_dwordx3            [ 15  15  22  22  22  15  22  22] named(Gfx11, "buffer_load_b96");
    }
    memory(Buffer, Load, 4, 0) => {
        buffer_load_format_xyzw        [  3   3   3   3   3   3   3   3];
    }
    memory(Buffer, Load, 4, 0).with(HALF_CHANNELS) => {
        buffer_load_format_d16_xyzw    [ __  __  11  11  11 131  11  11] named(Gfx11, "buffer_load_d16_format_xyzw");
    }
    memory(Buffer, Load, 4, 0).with(TO_LDS) => {
        buffer_load_dwordx4            [ 14  14  23  23  23  14  23  23] named(Gfx11, "buffer_load_b128");
    }
    memory(Buffer, Other, 0, 0).with(NO_ADDRESS) => {
        buffer_wbl2                    [ __  __  __  __  40  __  __  __];
        buffer_invl2                   [ __  __  __  __  41  __  __  __] lacks_on(Gfx9, Gfx940Insts);
        buffer_inv                     [ __  __  __  __  41  __  __  __] needs_on(Gfx9, Gfx940Insts);
        buffer_wbinvl1                 [113 113  62  62  62  __  __  __] lacks_on(Gfx9, Gfx940Insts);
        buffer_wbinvl1_vol             [ __ 112  63  63  63  __  __  __] lacks_on(Gfx9, Gfx940Insts);
        buffer_wbinvl1_sc              [112  __  __  __  __  __  __  __];
        buffer_gl0_inv                 [ __  __  __  __  __ 113  43  __];
        buffer_gl1_inv                 [ __  __  __  __  __ 114  44  __];
    }
    memory(Buffer, Store, 0, 0).with(READS_M0) => {
        buffer_store_lds_dword         [ __  __  61  61  61  __  __  __] lacks_on(Gfx9, Gfx940Insts);
    }
    memory(Buffer, Store, 0, 1) => {
        buffer_store_format_x          [  4   4   4   4   4   4   4   4];
        buffer_store_byte              [ 24  24  24  24  24  24  24  24] named(Gfx11, "buffer_store_b8");
        buffer_store_byte_d16_hi       [ __  __  __  25  25  25  36  36] named(Gfx11, "buffer_store_d16_hi_b8");
        buffer_store_short             [ 26  26  26  26  26  26  25  25] named(Gfx11, "buffer_store_b16");
        buffer_store_short_d16_hi      [ __  __  __  27  27  27  37  37] named(Gfx11, "buffer_store_d16_hi_b16");
        buffer_store_dword             [ 28  28  28  28  28  28  26  26] named(Gfx11, "buffer_store_b32");
        buffer_store_format_d16_hi_x   [ __  __  __  39  39  39  39  39] named(Gfx11, "buffer_store_d16_hi_format_x");
    }
    memory(Buffer, Store, 0, 1).with(HALF_CHANNELS) => {
        buffer_store_format_d16_x      [ __  __  12  12  12 132  12  12] named(Gfx11, "buffer_store_d16_format_x");
    }
    memory(Buffer, Store, 0, 2) => {
        buffer_store_format_xy         [  5   5   5   5   5   5   5   5];
        buffer_store_dwordx2           [ 29  29  29  29  29  29  27  27] named(Gfx11, "buffer_store_b64");
    }
    memory(Buffer, Store, 0, 2).with(HALF_CHANNELS) => {
        buffer_store_format_d16_xy     [ __  __  13  13  13 133  13  13] named(Gfx11, "buffer_store_d16_format_xy");
    }
    memory(Buffer, Store, 0, 3) => {
        buffer_store_format_xyz        [  6   6   6   6   6   6   6   6];
        buffer_store_dwordx3           [ 31  31  30  30  30  31  28  28] named(Gfx11, "buffer_store_b96");
    }
    memory(Buffer, Store, 0, 3).with(HALF_CHANNELS) => {
        buffer_store_format_d16_xyz    [ __  __  14  14  14 134  14  14] named(Gfx11, "buffer_store_d16_format_xyz");
    }
    memory(Buffer, Store, 0, 4) => {
        buffer_store_format_xyzw       [  7   7   7   7   7   7   7   7];
        buffer_store_dwordx4           [ 30  30  31  31  31  30  29  29] named(Gfx11, "buffer_store_b128");
    }
    memory(Buffer, Store, 0, 4).with(HALF_CHANNELS) => {
        buffer_store_format_d16_xyzw   [ __  __  15  15  15 135  15  15] named(Gfx11, "buffer_store_d16_format_xyzw");
    }

    // Typed buffers.
    memory(TypedBuffer, Load, 1, 0) => {
        tbuffer_load_format_x          [  0   0   0   0   0   0   0   0];
    }
    memory(TypedBuffer, Load, 1, 0).with(HALF_CHANNELS) => {
        tbuffer_load_format_d16_x      [ __  __   8   8   8   8   8   8] named(Gfx11, "tbuffer_load_d16_format_x");
    }
    memory(TypedBuffer, Load, 2, 0) => {
        tbuffer_load_format_xy         [  1   1   1   1   1   1   1   1];
    }
    memory(TypedBuffer, Load, 2, 0).with(HALF_CHANNELS) => {
        tbuffer_load_format_d16_xy     [ __  __   9   9   9   9   9   9] named(Gfx11, "tbuffer_load_d16_format_xy");
    }
    memory(TypedBuffer, Load, 3, 0) => {
        tbuffer_load_format_xyz        [  2   2   2   2   2   2   2   2];
    }
    memory(TypedBuffer, Load, 3, 0).with(HALF_CHANNELS) => {
        tbuffer_load_format_d16_xyz    [ __  __  10  10  10  10  10  10] named(Gfx11, "tbuffer_load_d16_format_xyz");
    }
    memory(TypedBuffer, Load, 4, 0) => {
        tbuffer_load_format_xyzw       [  3   3   3   3   3   3   3   3];
    }
    memory(TypedBuffer, Load, 4, 0).with(HALF_CHANNELS) => {
        tbuffer_load_format_d16_xyzw   [ __  __  11  11  11  11  11  11] named(Gfx11, "tbuffer_load_d16_format_xyzw");
    }
    memory(TypedBuffer, Store, 0, 1) => {
        tbuffer_store_format_x         [  4   4   4   4   4   4   4   4];
    }
    memory(TypedBuffer, Store, 0, 1).with(HALF_CHANNELS) => {
        tbuffer_store_format_d16_x     [ __  __  12  12  12  12  12  12] named(Gfx11, "tbuffer_store_d16_format_x");
    }
    memory(TypedBuffer, Store, 0, 2) => {
        tbuffer_store_format_xy        [  5   5   5   5   5   5   5   5];
    }
    memory(TypedBuffer, Store, 0, 2).with(HALF_CHANNELS) => {
        tbuffer_store_format_d16_xy    [ __  __  13  13  13  13  13  13] named(Gfx11, "tbuffer_store_d16_format_xy");
    }
    memory(TypedBuffer, Store, 0, 3) => {
        tbuffer_store_format_xyz       [  6   6   6   6   6   6   6   6];
    }
    memory(TypedBuffer, Store, 0, 3).with(HALF_CHANNELS) => {
        tbuffer_store_format_d16_xyz   [ __  __  14  14  14  14  14  14] named(Gfx11, "tbuffer_store_d16_format_xyz");
    }
    memory(TypedBuffer, Store, 0, 4) => {
        tbuffer_store_format_xyzw      [  7   7   7   7   7   7   7   7];
    }
    memory(TypedBuffer, Store, 0, 4).with(HALF_CHANNELS) => {
        tbuffer_store_format_d16_xyzw  [ __  __  15  15  15  15  15  15] named(Gfx11, "tbuffer_store_d16_format_xyzw");
    }

    // Scratch memory.
    memory(Scratch, Load, 0, 0).with(READS_M0) => {
        scratch_load_lds_ubyte         [ __  __  __  __  38  __  __  __] needs_on(Gfx9, Gfx940Insts);
        scratch_load_lds_sbyte         [ __  __  __  __  39  __  __  __] needs_on(Gfx9, Gfx940Insts);
        scratch_load_lds_ushort        [ __  __  __  __  40  __  __  __] needs_on(Gfx9, Gfx940Insts);
        scratch_load_lds_sshort        [ __  __  __  __  41  __  __  __] needs_on(Gfx9, Gfx940Insts);
        scratch_load_lds_dword         [ __  __  __  __  42  __  __  __] needs_on(Gfx9, Gfx940Insts);
    }
    memory(Scratch, Load, 1, 0) => {
        scratch_load_ubyte             [ __  __  __  16  16   8  16  16] named(Gfx11, "scratch_load_u8");
        scratch_load_sbyte             [ __  __  __  17  17   9  17  17] named(Gfx11, "scratch_load_i8");
        scratch_load_ushort            [ __  __  __  18  18  10  18  18] named(Gfx11, "scratch_load_u16");
        scratch_load_sshort            [ __  __  __  19  19  11  19  19] named(Gfx11, "scratch_load_i16");
        scratch_load_dword             [ __  __  __  20  20  12  20  20] named(Gfx11, "scratch_load_b32");
    }
    memory(Scratch, Load, 1, 0).with(TIED) => {
        scratch_load_ubyte_d16         [ __  __  __  32  32  32  30  30] named(Gfx11, "scratch_load_d16_u8");
        scratch_load_ubyte_d16_hi      [ __  __  __  33  33  33  33  33] named(Gfx11, "scratch_load_d16_hi_u8");
        scratch_load_sbyte_d16         [ __  __  __  34  34  34  31  31] named(Gfx11, "scratch_load_d16_i8");
        scratch_load_sbyte_d16_hi      [ __  __  __  35  35  35  34  34] named(Gfx11, "scratch_load_d16_hi_i8");
        scratch_load_short_d16         [ __  __  __  36  36  36  32  32] named(Gfx11, "scratch_load_d16_b16");
        scratch_load_short_d16_hi      [ __  __  __  37  37  37  35  35] named(Gfx11, "scratch_load_d16_hi_b16");
    }
    memory(Scratch, Load, 2, 0) => {
        scratch_load_dwordx2           [ __  __  __  21  21  13  21  21] named(Gfx11, "scratch_load_b64");
    }
    memory(Scratch, Load, 3, 0) => {
        scratch_load_dwordx3           [ __  __  __  22  22  15  22  22] named(Gfx11, "scratch_load_b96");
    }
    memory(Scratch, Load, 32, 0).with(READS_M0) => {
        scratch_load_block             [ __  __  __  __  __  __  __  83];
    }
    memory(Scratch, Load, 4, 0) => {
        scratch_load_dwordx4           [ __  __  __  23  23  14  23  23] named(Gfx11, "scratch_load_b128");
    }
    memory(Scratch, Store, 0, 1) => {
        scratch_store_byte             [ __  __  __  24  24  24  24  24] named(Gfx11, "scratch_store_b8");
        scratch_store_byte_d16_hi      [ __  __  __  25  25  25  36  36] named(Gfx11, "scratch_store_d16_hi_b8");
        scratch_store_short            [ __  __  __  26  26  26  25  25] named(Gfx11, "scratch_store_b16");
        scratch_store_short_d16_hi     [ __  __  __  27  27  27  37  37] named(Gfx11, "scratch_store_d16_hi_b16");
        scratch_store_dword            [ __  __  __  28  28  28  26  26] named(Gfx11, "scratch_store_b32");
    }
    memory(Scratch, Store, 0, 2) => {
        scratch_store_dwordx2          [ __  __  __  29  29  29  27  27] named(Gfx11, "scratch_store_b64");
    }
    memory(Scratch, Store, 0, 3) => {
        scratch_store_dwordx3          [ __  __  __  30  30  31  28  28] named(Gfx11, "scratch_store_b96");
    }
    memory(Scratch, Store, 0, 32).with(READS_M0) => {
        scratch_store_block            [ __  __  __  __  __  __  __  84];
    }
    memory(Scratch, Store, 0, 4) => {
        scratch_store_dwordx4          [ __  __  __  31  31  30  29  29] named(Gfx11, "scratch_store_b128");
    }

    // Export.
    bare(Class::Export) => {
        exp                            [  0   0   0   0  __   0   0   0] named(Gfx12, "export");
    }

    // Images have a table of their own.
    bare(Image) => {
        image                          [ __  __  __  __  __  __  __  __];
    }
}
