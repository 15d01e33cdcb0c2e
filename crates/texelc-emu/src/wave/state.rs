//! The registers of one wave.

use super::alu::Ty;
use super::journal::Journal;
use super::launch::{FIRST_TTMP, Lanes, Launch};
use super::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use super::program::Program;
use crate::float::{Denormals, FloatMode};
use texelc_isa::{Generation, Operand, OperandKind, Special};

// Scalar registers have the numbers of GFX10's encoding.
pub(super) const FLAT_SCRATCH: usize = 104;
pub(super) const VCC: usize = 106;
pub(super) const M0: usize = 124;
pub(super) const EXEC: usize = 126;
pub(super) const SCALARS: usize = 128;
/// Accumulation registers follow the ordinary vector registers.
pub(super) const FIRST_AGPR: usize = 256;

// Where the fields of the mode register start.
pub(super) const MODE_DENORMALS: u32 = 4;
const MODE_DX10_CLAMP: u32 = 8;
const MODE_IEEE: u32 = 9;

/// Where the first register of a scalar operand is kept.
pub(super) fn scalar_index(operand: Operand) -> Option<usize> {
    let index = match operand.kind {
        OperandKind::Sgpr => operand.value as usize,
        OperandKind::Ttmp => usize::from(FIRST_TTMP) + operand.value as usize,
        _ => match operand.as_special()? {
            Special::VccLo => VCC,
            Special::VccHi => VCC + 1,
            Special::ExecLo => EXEC,
            Special::ExecHi => EXEC + 1,
            Special::FlatScratchLo => FLAT_SCRATCH,
            Special::FlatScratchHi => FLAT_SCRATCH + 1,
            Special::M0 => M0,
            _ => return None,
        },
    };
    Some(index)
}

/// Where the first register of a vector operand is kept.
#[inline]
pub(super) fn vector_index(operand: Operand) -> Option<usize> {
    match operand.kind {
        OperandKind::Vgpr => Some(operand.value as usize),
        OperandKind::Agpr => Some(FIRST_AGPR + operand.value as usize),
        _ => None,
    }
}

/// The numbers of the set bits, lowest first.
#[inline]
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Every lane of each quad that has a lane in `mask`.
pub fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 15
}

/// A repeatable stream of meaningless words.
pub(super) struct Junk(pub u64);

impl Junk {
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        (self.0 >> 32) as u32
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        for chunk in bytes.as_chunks_mut::<4>().0 {
            *chunk = self.word().to_le_bytes();
        }
        bytes
    }
}

/// What a lane mask was made from. It tells whether helper lanes are left out on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// A part of the mask of covered pixels.
    Exact,
    Unknown,
    /// All lanes, whatever they cover.
    WholeWave,
}

pub(super) struct Wave {
    pub index: u32,
    pub size: usize,
    /// The next instruction, as an index into the program's steps.
    pub next: usize,
    pub sgprs: [u32; SCALARS],
    pub reach: [Reach; SCALARS],
    pub scc: bool,
    pub vgprs: Vec<Lanes>,
    /// For each vector register, the lanes whose value no instruction computed.
    pub undefined: Vec<u64>,
    pub mode_register: u32,
    pub mode: FloatMode,
    /// Which operands `s_set_gpr_idx_on` made relative: three sources and the result.
    pub indexed_operands: u32,
    /// The wave has signalled a split barrier and not yet waited at it.
    pub signalled: bool,
    /// The lanes that are not helpers.
    pub covered: u64,
    pub killed: u64,
    /// Exec when it last could hold helper lanes.
    with_helpers: u64,
    /// The scratch memory of each lane in turn.
    pub scratch: Vec<u8>,
    /// What `s_setreg` gave as the scratch base.
    pub flat_scratch: [u32; 2],
    pub journal: Journal,
    generation: Generation,
}

impl Wave {
    pub fn new(program: &Program, launch: &Launch, index: usize) -> Wave {
        let start = &launch.waves[index];
        let size = program.target().wave_size() as usize;
        let mut junk = Junk(launch.seed ^ (index as u64 + 1) << 48);
        let given = start.vgprs.iter().map(|(register, _)| usize::from(*register) + 1);
        let count = given.fold(program.vector_registers, usize::max);
        let mut wave = Wave {
            index: index as u32,
            size,
            next: program.kernel_entry.unwrap_or(0),
            sgprs: std::array::from_fn(|_| junk.word()),
            reach: [Reach::Unknown; SCALARS],
            scc: junk.word() & 1 != 0,
            vgprs: vec![[0; 64]; count],
            undefined: vec![!0; count],
            mode_register: 0,
            mode: launch.float_mode,
            indexed_operands: 0,
            signalled: false,
            covered: if launch.pixel_shader { start.exec } else { !0 },
            killed: 0,
            with_helpers: !0,
            scratch: junk.bytes(program.config().scratch_bytes as usize * size),
            flat_scratch: [0; 2],
            journal: Journal::new(launch.watched_lanes.get(index).copied()),
            generation: program.target().generation(),
        };
        if !launch.unchecked {
            wave.vgprs.as_flattened_mut().fill_with(|| junk.word());
        }
        // With 0 in m0, LDS accesses before GFX9 fail every time that m0 is not set up.
        wave.sgprs[M0] = 0;
        for &(register, value) in &start.sgprs {
            if let Some(slot) = wave.sgprs.get_mut(usize::from(register)) {
                *slot = value;
            }
        }
        for (register, values) in &start.vgprs {
            wave.vgprs[usize::from(*register)] = *values;
            wave.undefined[usize::from(*register)] = 0;
        }
        wave.set_pair(EXEC, start.exec & wave.all_lanes());
        wave.reach[EXEC] = Reach::Exact;
        let field = |d: Denormals| u32::from(!d.flush_inputs) | u32::from(!d.flush_outputs) << 1;
        let mode = program.config().float_mode(launch.float_mode);
        let denormals = field(mode.single) | field(mode.half_and_double) << 2;
        let bits =
            u32::from(mode.dx10_clamp) << MODE_DX10_CLAMP | u32::from(mode.ieee_bit) << MODE_IEEE;
        wave.set_mode(denormals << MODE_DENORMALS | bits);
        wave
    }

    pub fn set_mode(&mut self, register: u32) {
        self.mode_register = register;
        self.mode = FloatMode {
            single: Denormals::from_field(register >> MODE_DENORMALS),
            half_and_double: Denormals::from_field(register >> (MODE_DENORMALS + 2)),
            dx10_clamp: register >> MODE_DX10_CLAMP & 1 != 0,
            ieee_bit: register >> MODE_IEEE & 1 != 0,
        }
        .on(self.generation);
    }

    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.size)
    }

    pub fn thread(&self, lane: usize) -> u32 {
        self.index * self.size as u32 + lane as u32
    }

    #[inline]
    pub fn pair(&self, index: usize) -> u64 {
        u64::from(self.sgprs[index % SCALARS]) | u64::from(self.sgprs[(index + 1) % SCALARS]) << 32
    }

    fn set_pair(&mut self, index: usize, value: u64) {
        self.sgprs[index % SCALARS] = value as u32;
        self.sgprs[(index + 1) % SCALARS] = (value >> 32) as u32;
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.pair(EXEC) & self.all_lanes()
    }

    pub fn vcc(&self) -> u64 {
        self.pair(VCC) & self.all_lanes()
    }

    /// The bits of a scalar operand or a constant; those above the type's width mean nothing.
    pub fn scalar(&self, operand: Operand, ty: Ty) -> u64 {
        if let Some(index) = scalar_index(operand) {
            return self.pair(index);
        }
        let aperture = |base: u32, low: u32| u64::from(base) << 32 | u64::from(low);
        let wide = |value: u64| if ty.bits() == 64 { value } else { value >> 32 };
        match operand.as_special() {
            Some(Special::Scc) => self.scc.into(),
            Some(Special::Vccz) => (self.vcc() == 0).into(),
            Some(Special::Execz) => (self.exec() == 0).into(),
            Some(Special::SharedBase) => wide(aperture(SHARED_APERTURE, 0)),
            Some(Special::SharedLimit) => wide(aperture(SHARED_APERTURE, !0)),
            Some(Special::PrivateBase) => wide(aperture(PRIVATE_APERTURE, 0)),
            Some(Special::PrivateLimit) => wide(aperture(PRIVATE_APERTURE, !0)),
            // Before GFX8 an inline float is 32 bits wide, whatever reads it.
            _ if ty == Ty::F16 && self.generation < Generation::Gfx8 => {
                self.scalar(operand, Ty::F32)
            }
            // `null`, and an operand that is absent, read as 0.
            _ => operand.constant_value(ty.of_constants()).unwrap_or(0),
        }
    }

    /// One dword of a scalar operand; 0 if the operand is absent.
    pub fn word(&self, operand: Operand) -> u32 {
        self.scalar(operand, Ty::U32) as u32
    }

    /// The registers of a descriptor, padded with zeros.
    pub fn descriptor<const N: usize>(&self, operand: Operand) -> [u32; N] {
        let first = scalar_index(operand);
        std::array::from_fn(|at| match first {
            Some(first) if at < usize::from(operand.dwords) => self.sgprs[(first + at) % SCALARS],
            _ => 0,
        })
    }

    /// Writes one or two scalar registers, as the operand's width says.
    pub fn set_scalar(&mut self, operand: Operand, value: u64, reach: Reach) {
        let Some(index) = scalar_index(operand) else { return };
        if operand.dwords >= 2 {
            self.set_pair(index, value);
        } else {
            self.sgprs[index % SCALARS] = value as u32;
        }
        self.reach[index % SCALARS] = reach;
        if index == EXEC && reach != Reach::Exact {
            self.with_helpers = self.exec();
        }
    }

    pub fn set_exec(&mut self, mask: u64, reach: Reach) {
        self.set_scalar(Operand::special(Special::ExecLo, (self.size / 32) as u8), mask, reach);
    }

    /// Dword `part` of an operand in one lane, be it vector, scalar or absent.
    #[inline]
    pub fn lane(&self, operand: Operand, part: usize, lane: usize) -> u32 {
        match vector_index(operand) {
            Some(index) => self.vgprs[index + part][lane],
            None => (self.scalar(operand, Ty::U64) >> (32 * (part & 1))) as u32,
        }
    }

    /// One or two dwords of a vector operand in one lane, from dword `part` on.
    pub fn lane_value(&self, operand: Operand, part: usize, wide: bool, lane: usize) -> u64 {
        let high = if wide { self.lane(operand, part + 1, lane) } else { 0 };
        u64::from(self.lane(operand, part, lane)) | u64::from(high) << 32
    }

    /// The lanes in which some register of the operand is undefined.
    #[inline]
    pub fn undefined_in(&self, operand: Operand) -> u64 {
        let Some(first) = vector_index(operand) else { return 0 };
        self.undefined[first..][..usize::from(operand.dwords)].iter().fold(0, |all, one| all | one)
    }

    /// Writes dword `part` of a vector operand in one lane, if the operand is present.
    #[inline]
    pub fn set_lane(&mut self, operand: Operand, part: usize, lane: usize, value: u32) {
        if let Some(index) = vector_index(operand) {
            self.vgprs[index + part][lane] = value;
        }
    }

    /// No code can give helper lanes an atomic's result, so whatever they hold is as good as any.
    pub fn excuse_helpers(&mut self, result: Operand) {
        let Some(first) = vector_index(result) else { return };
        let helpers = whole_quads(self.exec()) & self.with_helpers & !self.covered;
        let registers = &mut self.undefined[first..][..usize::from(result.dwords)];
        registers.iter_mut().for_each(|lanes| *lanes &= !helpers);
    }

    /// Records that the lanes in `written` of an operand got values, `undefined` ones among them.
    #[inline]
    pub fn mark_written(&mut self, operand: Operand, written: u64, undefined: u64) {
        let Some(first) = vector_index(operand) else { return };
        // Outside whole-quad mode, helper lanes keep a value that belongs to something else. Those
        // that wait on another side of a branch keep their own.
        let exact = self.reach[EXEC] == Reach::Exact;
        let stale =
            if exact { whole_quads(written) & self.with_helpers & !self.covered } else { 0 };
        for lanes in &mut self.undefined[first..][..usize::from(operand.dwords)] {
            *lanes = (*lanes | stale) & !written | undefined & written;
        }
    }
}
