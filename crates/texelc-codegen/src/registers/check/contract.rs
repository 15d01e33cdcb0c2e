//! Checks the rules that [`crate::machine`] states.  A definition that does not dominate a use is
//! left to the checker of the allocation.

use super::refuse;
use crate::Result;
use crate::machine::{
    Bank, Block, BlockId, Condition, Exit, Function, Inst, InstFlags, Operand, OperandFlags,
    OperandKind, Pseudo, Traits, slots,
};
use crate::registers::graph::{Graph, phi_copies};
use crate::registers::traits::{touches_vectors, traits_of};

type Verdict = std::result::Result<(), &'static str>;

fn require(condition: bool, cause: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(cause) }
}

pub fn contract(function: &Function) -> Result<()> {
    let mut start = 0;
    for (id, block) in function.blocks.iter() {
        let in_order = std::mem::replace(&mut start, block.insts.end) == block.insts.start;
        require(in_order, "its instructions do not follow those of the block before")
            .and_then(|()| edges(function, id, block))
            .map_err(|cause| refuse(function, id, None, cause))?;
        for inst in function.block_insts(block) {
            shape(function, block, inst)
                .map_err(|cause| refuse(function, id, Some(inst), cause))?;
        }
    }
    let mut defined = vec![false; function.temps.len()];
    for (id, block) in function.blocks.iter() {
        let (mut scc_is_fresh, mut at_start) = (false, true);
        for inst in function.block_insts(block) {
            let traits = traits_of(inst);
            at_start &= inst.is(Pseudo::Phi);
            require(at_start == inst.is(Pseudo::Phi), "a phi follows another instruction")
                .and(require(
                    scc_is_fresh || !traits.contains(Traits::READS_SCC),
                    "SCC is not read right after it is written",
                ))
                .and_then(|()| define(function, inst, &mut defined))
                .map_err(|cause| refuse(function, id, Some(inst), cause))?;
            scc_is_fresh = traits.intersects(Traits::READS_SCC | Traits::WRITES_SCC)
                && !inst.flags.intersects(InstFlags::EXACT | InstFlags::WATERFALL);
        }
        let on_scc = matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
        let outputs_defined = Graph::BOTH.into_iter().all(|graph| {
            let edges = graph.succs(block).into_iter();
            let mut copies = edges.flat_map(|to| phi_copies(function, graph, (id, to)));
            copies.all(|(_, source)| source.temp().is_none_or(|temp| defined[temp.index()]))
        });
        require(scc_is_fresh || !on_scc, "its last instruction does not set SCC for the branch")
            .and(require(outputs_defined, "a phi takes a value from it that is not yet defined"))
            .map_err(|cause| refuse(function, id, None, cause))?;
    }
    Ok(())
}

fn edges(function: &Function, id: BlockId, block: &Block) -> Verdict {
    for graph in Graph::BOTH {
        let succs = graph.succs(block);
        let neighbour = |other: BlockId| function.blocks.get(other).ok_or("an edge leads nowhere");
        require(succs.len() != 2 || succs[0] != succs[1], "two edges lead to one block")?;
        for &to in &succs {
            let succ = neighbour(to)?;
            require(graph.preds(succ).contains(&id), "a successor does not list it")?;
            let closes_loop = succ.loop_end.is_some_and(|last| id <= last);
            require(to > id || closes_loop, "an edge goes back, but not to its loop's header")?;
            if graph == Graph::Logical {
                require(block.logical && succ.logical, "a logical edge leaves the logical graph")?;
                let critical = succs.len() > 1 && succ.logical_preds.len() > 1;
                require(!critical, "a logical edge is critical")?;
            }
        }
        for &from in graph.preds(block) {
            require(
                graph.succs(neighbour(from)?).contains(&id),
                "a predecessor does not lead to it",
            )?;
        }
    }
    Ok(())
}

fn shape(function: &Function, block: &Block, inst: &Inst) -> Verdict {
    let (defs, sources) = (function.defs(inst), function.sources(inst));
    let bank = |operand: &Operand| operand.temp().map(|temp| function.temp(temp).bank);
    require(block.logical || !touches_vectors(function, inst), "a linear block touches a VGPR")?;
    if inst.is(Pseudo::Phi) {
        require(defs.len() == 1 && defs[0].temp().is_some(), "a phi defines no single temporary")?;
        let graph = Graph::of_phi(function, inst);
        let preds = graph.preds(block);
        require(sources.len() == preds.len(), "a phi lacks a source for each predecessor")?;
        let forks = |&pred: &BlockId| function.blocks[pred].logical_succs.len() > 1;
        require(graph == Graph::Linear || !preds.iter().any(forks), "a vector phi follows a fork")?;
    } else if inst.is(Pseudo::Copy) {
        require(defs.len() == sources.len(), "a copy lacks a source for each definition")?;
    }
    if inst.is(Pseudo::Phi) || inst.is(Pseudo::Copy) {
        for (def, source) in defs.iter().cycle().zip(sources) {
            let (Some(to), Some(from)) = (def.temp(), source.temp()) else { continue };
            let (to, from) = (function.temp(to), function.temp(from));
            require(to.size == from.size, "a value is copied to another size")?;
            require(
                to.bank != Bank::Scalar || from.bank == Bank::Scalar,
                "a VGPR is copied to an SGPR",
            )?;
        }
        return Ok(());
    }
    for slot in slots(defs).chain(slots(sources)).filter(|slot| slot.len() > 1) {
        let placed =
            |operand: &Operand| matches!(operand.kind, OperandKind::Temp | OperandKind::Undefined);
        require(slot.iter().all(placed), "a tuple holds something other than temporaries")?;
    }
    for slot in slots(defs) {
        let mut banks = slot.iter().filter_map(bank);
        let first = banks.next();
        require(banks.all(|other| Some(other) == first), "a tuple of results mixes banks")?;
    }
    let mut tied = sources.iter().filter(|source| source.has(OperandFlags::TIED));
    if let Some(source) = tied.next() {
        let in_register = matches!(source.kind, OperandKind::Temp | OperandKind::Undefined);
        require(in_register && tied.next().is_none(), "not exactly one register source is tied")?;
        require(!defs.is_empty(), "a source is tied to no result")?;
    }
    Ok(())
}

fn define(function: &Function, inst: &Inst, defined: &mut [bool]) -> Verdict {
    let mut sources = function.sources(inst).iter().filter_map(|source| source.temp());
    let ready = inst.is(Pseudo::Phi) || sources.all(|temp| defined[temp.index()]);
    require(ready, "a source is not yet defined")?;
    let mut defs = function.defs(inst).iter().filter_map(|def| def.temp());
    let fresh = defs.all(|temp| !std::mem::replace(&mut defined[temp.index()], true));
    require(fresh, "a temporary is defined twice")
}
