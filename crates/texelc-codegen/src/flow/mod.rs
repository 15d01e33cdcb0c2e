//! Control flow: how one wave runs a graph that its lanes take different ways through.
//!
//! The graph is not restructured. [`shape`] gives it a regular form, [`layout`] orders its blocks,
//! and the wave then visits them in that order. A block that some lanes may be *waiting* for is
//! *masked*: it sets exec on entry, and no branch may jump over it. [`divergence`] finds those
//! blocks, together with the values that differ between lanes, and [`masks`] picks the cheapest
//! way to each block's mask. The method is partial control-flow linearization (Moll and Hack,
//! PLDI 2018).

pub mod divergence;
pub mod dominators;
mod edit;
mod escapes;
mod irreducible;
pub mod lanes;
pub mod layout;
pub mod masks;
pub mod shape;
mod waiting;
pub mod whole_quads;
