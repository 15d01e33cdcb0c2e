//! The forms that a function takes between passes, each with its printer and its checker.

use crate::flow::{lanes::LaneFlow, layout::Layout, masks::Mask, masks::Masks};
use crate::pass::{Form, Pass};
use crate::scalar::{self, BlockId, Graph, Known, Op, Value};
use crate::{Result, machine};
use std::fmt::{self, Write};

/// A function in scalar SSA, with what the passes have found out about its control flow.
#[derive(Default)]
pub struct Scalar {
    pub graph: Graph,
    pub layout: Layout,
    pub flow: LaneFlow,
    pub masks: Masks,
    /// See [`crate::flow::whole_quads::plan`].
    pub whole_quad_end: Option<Value>,
}

fn known_after(pass: Pass) -> Known {
    match pass {
        _ if pass < Pass::Prune => Known::Nothing,
        _ if pass < Pass::Divergence => Known::Uses,
        _ => Known::Classes,
    }
}

impl Scalar {
    fn block_notes(&self, id: BlockId, after: Pass) -> Vec<String> {
        let mut notes = Vec::new();
        if after >= Pass::Shape && self.layout.places[id].is_header() {
            let is_divergent = after >= Pass::Divergence && self.flow.blocks[id].divergent_loop;
            let kind = if is_divergent { "divergent loop" } else { "loop" };
            notes.push(format!("{kind} to {}", self.layout.places[id].latch));
        }
        if after >= Pass::Masks {
            notes.extend(match self.masks.blocks[id].mask {
                Mask::Unchanged => None,
                Mask::FirstSide => Some("lanes: first side".into()),
                Mask::RestOf(other) => Some(format!("lanes: rest of {other}")),
                Mask::SecondSide(other) => Some(format!("lanes: second side of {other}")),
                Mask::SameAs(other) => Some(format!("lanes: as {other}")),
                Mask::Collected => Some("lanes: collected".into()),
                Mask::Addressed => Some("lanes: addressed".into()),
            });
            let end = self.whole_quad_end.map(|end| &self.graph[end]).filter(|end| end.block == id);
            notes.extend(end.map(|end| match end.op {
                Op::Start => "whole quads end before it".into(),
                _ => "whole quads end within it".into(),
            }));
        } else if after >= Pass::Divergence && self.flow.blocks[id].masked {
            notes.push("masked".into());
        }
        notes
    }
}

impl Form for Scalar {
    fn print(&self, after: Pass, out: &mut String) -> fmt::Result {
        scalar::print(&self.graph, known_after(after), |id| self.block_notes(id, after), out)
    }

    fn check(&self, after: Pass) -> Result<()> {
        scalar::check(&self.graph, known_after(after))
    }
}

impl Form for machine::Function {
    fn print(&self, _: Pass, out: &mut String) -> fmt::Result {
        write!(out, "{}", self.listing(machine::Stage::Temporaries))
    }

    fn check(&self, _: Pass) -> Result<()> {
        crate::registers::check::contract(self)
    }
}
