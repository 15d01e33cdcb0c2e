//! `s_clause` (GFX10 and later), which keeps other waves from breaking up a run of loads.

use super::code::{Code, NodeId};
use super::node::{Node, Unit, immediate};
use texelc_isa::{Class, Feature, Generation, Opcode, Operand, Target};

/// What the loads of one clause have in common.
#[derive(PartialEq)]
enum Kind {
    /// From one base: others are unlikely to share a cache line.
    Scalar(Operand),
    Memory,
    Flat,
    Image,
    Sample,
    Ray,
}

fn kind(node: &Node, target: Target) -> Option<Kind> {
    if node.unit < Unit::ScalarMemory || node.inst.defs[0].is_none() || node.stored_data().is_some()
    {
        return None;
    }
    Some(match node.unit {
        Unit::ScalarMemory => Kind::Scalar(node.inst.srcs[0]),
        Unit::Flat if node.inst.opcode.class() == Class::Flat => Kind::Flat,
        Unit::Buffer | Unit::Flat => Kind::Memory,
        // *nsa-clause*
        Unit::Image if target.has(Feature::NsaClauseBug) && node.inst.addresses.len() > 1 => {
            return None;
        }
        Unit::Image => match node.image_op()? {
            op if op.is_ray() => Kind::Ray,
            op if op.uses_sampler_unit() => Kind::Sample,
            _ => Kind::Image,
        },
        _ => return None,
    })
}

pub fn insert(code: &mut Code, target: Target) {
    let longest = if target.generation() >= Generation::Gfx11 { 32 } else { 63 };
    code.rewrite(|code, _, mut ids| {
        while let Some(start) = ids.iter().position(|&id| code[id].unit >= Unit::ScalarMemory) {
            let own = kind(&code[ids[start]], target);
            let is_alike = |&&id: &&NodeId| own.is_some() && kind(&code[id], target) == own;
            let more = ids[start + 1..].iter().take(longest - 1).take_while(is_alike).count();
            code.order.extend_from_slice(&ids[..start]);
            if more > 0 {
                code.push_control(immediate(Opcode::s_clause, more as u16), target);
            }
            code.order.extend_from_slice(&ids[start..=start + more]);
            ids = &ids[start + more + 1..];
        }
        code.order.extend_from_slice(ids);
    });
}
