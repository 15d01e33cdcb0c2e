//! The instructions that ask a [`Service`], and the direct load from LDS.

use super::machine::{Machine, Stop};
use super::memory::Location;
use super::state::{M0, lanes_of, whole_quads};
use crate::world::Service;
use texelc_isa::Inst;
use texelc_isa::Opcode::{self, *};

pub(super) fn service_of(opcode: Opcode) -> Option<Service> {
    Some(match opcode {
        ds_ordered_count => Service::OrderedCount,
        ds_add_gs_reg_rtn => Service::StreamoutAdd,
        ds_sub_gs_reg_rtn => Service::StreamoutSub,
        ds_bvh_stack_rtn_b32
        | ds_bvh_stack_push8_pop1_rtn_b32
        | ds_bvh_stack_push8_pop2_rtn_b64 => Service::RayStack,
        _ => return None,
    })
}

/// What a direct load takes from the aligned word at its address. M0 has the address in its lower
/// half, and then the type. `None` for a type that does not exist, or a misaligned one.
pub(crate) fn direct_value(word: u32, m0: u32) -> Option<u32> {
    let part = word >> (8 * (m0 % 4));
    Some(match (m0 >> 16 & 7, m0 % 4) {
        (0, _) => (part as u8).into(),
        (1, 0 | 2) => (part as u16).into(),
        (2, 0) => part,
        (4, _) => part as i8 as u32,
        (5, 0 | 2) => part as i16 as u32,
        _ => return None,
    })
}

impl Machine<'_> {
    pub(super) fn service(&mut self, inst: &Inst, service: Service) -> Result<(), Stop> {
        let (exec, def, offset) = (self.wave.exec(), inst.defs[0], inst.mods.offset() as u32);
        let mut answer = 0;
        for (position, lane) in lanes_of(exec).enumerate() {
            if position == 0 || service == Service::RayStack {
                let mut operands = vec![offset];
                operands.extend((service == Service::OrderedCount).then_some(self.wave.sgprs[M0]));
                for source in inst.sources() {
                    operands.extend(
                        (0..source.dwords.into()).map(|word| self.wave.lane(source, word, lane)),
                    );
                }
                answer = self.world.service(service, &operands).ok_or(Stop::Unsupported)?;
                match service {
                    Service::RayStack => {
                        self.wave.set_lane(inst.srcs[0], 0, lane, (answer >> 16) as u32)
                    }
                    _ => self.world.message(self.wave.index, service as u16, answer as u32),
                }
            }
            (0..def.dwords.into()).for_each(|word| {
                self.wave.set_lane(def, word, lane, (answer >> (32 * word)) as u32)
            });
        }
        self.wave.mark_written(def, exec, 0);
        Ok(())
    }

    pub(super) fn direct_load(&mut self, inst: &Inst) {
        let (lanes, m0) = (whole_quads(self.wave.exec()), self.wave.sgprs[M0]);
        let word = u32::from_le_bytes(self.read(Location::Lds(m0 & 0xfffc), 4, 0).as_chunks().0[0]);
        let value = direct_value(word, m0);
        lanes_of(lanes)
            .for_each(|lane| self.wave.set_lane(inst.defs[0], 0, lane, value.unwrap_or(word)));
        self.wave.mark_written(inst.defs[0], lanes, 0);
    }
}
