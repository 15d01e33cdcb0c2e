//! Loads, stores and atomics on the local and the global data share.

use super::launch::FindingKind;
use super::machine::Machine;
use super::memory::Location;
use super::memory_op::{Width, atomic_named};
use super::state::{M0, lanes_of};
use crate::world::{Atomic, AtomicOp, GDS_BASE, Place};
use texelc_isa::{Access, Feature, Flags, Generation, Inst};

#[derive(Clone, Copy)]
enum Kind {
    Load,
    Store,
    Atomic(AtomicOp),
    /// A compare-and-swap whose first data operand is the expected value.
    CompareFirst(AtomicOp),
    MaskOr,
    /// `ds_append` and `ds_consume`: one atomic for the whole wave, by its number of lanes.
    Count(AtomicOp),
}

#[derive(Clone, Copy)]
enum Addressing {
    One,
    /// Two addresses, whose offsets count this many elements each.
    Two(u32),
    /// From m0 and the lane's number.
    ByLane,
}

#[derive(Clone, Copy)]
pub(super) struct LdsOp {
    kind: Kind,
    width: Width,
    addressing: Addressing,
}

impl LdsOp {
    pub fn find(name: &str) -> Option<LdsOp> {
        let name = match name.strip_prefix("ds_")? {
            "append" => "append_b32".to_owned(),
            "consume" => "consume_b32".to_owned(),
            name => name.replace("_rtn", ""),
        };
        let (verb, rest) = name.split_once('_')?;
        let (verb, rest, addressing) = match (verb.split_once('2'), rest.strip_prefix("addtid_")) {
            (Some((verb, stride)), _) => {
                (verb, rest, Addressing::Two(if stride.is_empty() { 1 } else { 64 }))
            }
            (_, Some(rest)) => (verb, rest, Addressing::ByLane),
            _ => (verb, rest, Addressing::One),
        };
        let kind = match verb {
            "read" => {
                return Some(LdsOp { kind: Kind::Load, width: Width::find(rest)?, addressing });
            }
            "write" => {
                return Some(LdsOp { kind: Kind::Store, width: Width::find(rest)?, addressing });
            }
            "append" => Kind::Count(AtomicOp::Add),
            "consume" => Kind::Count(AtomicOp::Sub),
            "mskor" => Kind::MaskOr,
            "wrxchg" => Kind::Atomic(AtomicOp::Swap),
            "cmpst" | "cmpstore" => {
                let op = if rest.starts_with('f') {
                    AtomicOp::FCompareSwap
                } else {
                    AtomicOp::CompareSwap
                };
                if verb == "cmpst" { Kind::CompareFirst(op) } else { Kind::Atomic(op) }
            }
            _ => {
                let (stem, ty) = name.rsplit_once('_')?;
                let prefix = match (stem, &ty[..1]) {
                    ("min" | "max", "i") => "s",
                    ("min" | "max", "u") => "u",
                    (_, "f") => "f",
                    _ => "",
                };
                Kind::Atomic(
                    atomic_named(&name).or_else(|| atomic_named(&format!("{prefix}{stem}")))?,
                )
            }
        };
        Some(LdsOp {
            kind,
            width: Width::find(if name.ends_with("64") { "b64" } else { "b32" })?,
            addressing,
        })
    }
}

/// M0 has the start of the wave's share in its upper half, and the size in its lower.
fn gds_location(m0: u32, address: u32) -> Location {
    match address < m0 & 0xffff {
        true => Location::World(Place::Global(GDS_BASE + u64::from(m0 >> 16) + u64::from(address))),
        false => Location::Lds(u32::MAX),
    }
}

impl Machine<'_> {
    pub(super) fn lds(&mut self, inst: &Inst, op: &LdsOp) {
        let (exec, def, m0) = (self.wave.exec(), inst.defs[0], self.wave.sgprs[M0]);
        let (width, offset) = (op.width, inst.mods.offset() as u32);
        let (wide, dwords) = (width.bytes == 8, width.bytes.div_ceil(4));
        let undefined = self.wave.undefined_in(inst.srcs[0]);
        let is_gds = inst.mods.has(Flags::GDS);
        if let Kind::Count(op) = op.kind {
            let atomic = Atomic { op, wide, data: exec.count_ones().into(), compare: 0 };
            let counter = if is_gds {
                gds_location(m0, offset)
            } else {
                Location::Lds((m0 & 0xffff) + offset)
            };
            let old = self.atomic(counter, atomic, 0);
            lanes_of(exec).for_each(|lane| self.wave.set_lane(def, 0, lane, old as u32));
            return self.wave.mark_written(def, exec, 0);
        }
        let (offsets, count) = match op.addressing {
            Addressing::Two(stride) => {
                ([offset, inst.mods.offset1().into()].map(|at| at * stride * width.bytes as u32), 2)
            }
            _ => ([offset, 0], 1),
        };
        for lane in lanes_of(exec) {
            let base = match op.addressing {
                Addressing::ByLane => (m0 & 0xffff) + 4 * lane as u32,
                _ => self.wave.lane(inst.srcs[0], 0, lane),
            };
            let value = |at: usize| self.wave.lane_value(inst.srcs[at], 0, wide, lane);
            let data = if matches!(op.kind, Kind::Load | Kind::Store) {
                [0; 2]
            } else {
                [value(1), value(2)]
            };
            for (at, &offset) in offsets[..count].iter().enumerate() {
                let location = if is_gds {
                    gds_location(m0, base.wrapping_add(offset))
                } else {
                    self.lds_location(base, offset, width.bytes)
                };
                if self.wave.journal.watches(lane) && !is_gds {
                    let access = match op.kind {
                        Kind::Load => Access::Load,
                        Kind::Store => Access::Store,
                        _ => Access::Atomic,
                    };
                    self.record_access(inst, access, location, width.bytes);
                }
                let old = match op.kind {
                    Kind::Load => {
                        let bytes = self.read(location, width.bytes, lane);
                        width.unpack(&bytes, self.wave, def, at * dwords, lane);
                        continue;
                    }
                    Kind::Store => {
                        let bytes = width.pack(self.wave, inst.srcs[1 + at], lane);
                        self.write(location, &bytes[..width.bytes], lane);
                        continue;
                    }
                    Kind::MaskOr => {
                        self.modify(location, wide, lane, |old| old & !data[0] | data[1])
                    }
                    Kind::CompareFirst(op) => self.atomic(
                        location,
                        Atomic { op, wide, data: data[1], compare: data[0] },
                        lane,
                    ),
                    Kind::Atomic(op) | Kind::Count(op) => self.atomic(
                        location,
                        Atomic { op, wide, data: data[at], compare: data[1] },
                        lane,
                    ),
                };
                for part in 0..dwords {
                    self.wave.set_lane(def, at * dwords + part, lane, (old >> (32 * part)) as u32);
                }
            }
        }
        self.wave.mark_written(def, exec, undefined);
        if matches!(op.kind, Kind::Atomic(_) | Kind::CompareFirst(_)) {
            self.wave.excuse_helpers(def);
        }
    }

    pub(super) fn check_lds_alignment(&mut self, address: u32, bytes: usize) {
        let target = self.program.target();
        let splits = target.has(Feature::LdsMisalignedBug) && !target.has(Feature::CuMode);
        if splits && bytes > 4 && !(address as usize).is_multiple_of(bytes.next_power_of_two()) {
            self.report(FindingKind::Hazard("lds-misaligned"), || {
                format!("{bytes} bytes at the misaligned LDS address {address:#x} fail in workgroup-processor mode; split the access")
            });
        }
    }

    fn lds_location(&mut self, base: u32, offset: u32, bytes: usize) -> Location {
        let (generation, address) = (self.generation(), base.wrapping_add(offset));
        self.check_lds_alignment(address, bytes);
        // Before GFX9 m0 holds the size, and GFX6 checks the address before it adds the offset.
        let outside = generation < Generation::Gfx9 && address >= self.wave.sgprs[M0]
            || generation == Generation::Gfx6 && (base as i32) < 0;
        Location::Lds(if outside { u32::MAX } else { address })
    }
}
