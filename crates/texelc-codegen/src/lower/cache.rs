//! Cache policies: the bits by which an access reaches its scope, or leaves the caches alone.

use super::Lowerer;
use texelc_ir::{self as ir, Flags, Ordering, Scope};
use texelc_isa::cache::{DLC, GLC, SCC, SCOPE, SCOPE_SHIFT, SLC, TH};
use texelc_isa::{Feature, Generation};

/// The bit of an intrinsic's cache policy that makes the access volatile.
pub(super) const VOLATILE: u32 = 1 << 31;

/// GFX12's temporal hint for data that is used once.
const NONTEMPORAL: u8 = 1;

impl Lowerer<'_> {
    /// Whom an atomic must be visible to, as GFX12 numbers it. A workgroup counts only if it may
    /// span two vector caches.
    fn cache_scope(&self, access: ir::Access) -> u8 {
        let spans_two_units = self.target.has(Feature::Gfx940Insts)
            || self.target.generation() >= Generation::Gfx10 && !self.target.has(Feature::CuMode);
        match access.scope {
            _ if access.ordering <= Ordering::Unordered => 0,
            Scope::Workgroup => spans_two_units.into(),
            Scope::Agent => 2,
            Scope::System => 3,
            _ => 0,
        }
    }

    /// The policy of an `atomicrmw` or a `cmpxchg`, which all caches but the last pass on anyway.
    pub(super) fn atomic_policy(&self, access: ir::Access) -> u8 {
        match self.cache_scope(access) {
            scope if self.target.generation() >= Generation::Gfx12 => scope << SCOPE_SHIFT,
            3 if self.target.has(Feature::Gfx940Insts) => SCC,
            _ => 0,
        }
    }

    /// The policy of a `load` or a `store`, with its volatility and its hints.
    pub(super) fn access_policy(&self, access: ir::Access, is_store: bool) -> u8 {
        let scope = self.cache_scope(access);
        let policy = match self.target.generation() {
            Generation::Gfx12 => scope << SCOPE_SHIFT,
            _ if self.target.has(Feature::Gfx940Insts) => {
                [0, GLC, SCC, SCC | GLC][usize::from(scope)]
            }
            _ if is_store || scope == 0 => 0,
            Generation::Gfx10 if scope > 1 => GLC | DLC,
            _ => GLC,
        };
        self.hinted(policy, self.flags.contains(Flags::VOLATILE), is_store)
    }

    /// The bits of an intrinsic's policy operand that the target's instructions have.
    pub(super) fn named_policy(&self, policy: u32) -> u8 {
        policy as u8
            & match self.target.generation() {
                Generation::Gfx12 => TH | SCOPE,
                Generation::Gfx10 | Generation::Gfx11 => GLC | SLC | DLC,
                _ if self.target.has(Feature::Gfx90aInsts) => GLC | SLC | SCC,
                _ => GLC | SLC,
            }
    }

    /// The policy of a buffer or image intrinsic that loads or stores.
    pub(super) fn intrinsic_policy(&self, policy: u32, is_store: bool) -> u8 {
        self.hinted(self.named_policy(policy), policy & VOLATILE != 0, is_store)
    }

    /// `policy`, with the bits for a volatile access and for the instruction's `!nontemporal`.
    pub(super) fn hinted(&self, policy: u8, is_volatile: bool, is_store: bool) -> u8 {
        let streams = self.flags.contains(Flags::NONTEMPORAL);
        if !is_volatile && !streams {
            return policy;
        }
        // For loads and for stores.
        let (volatile, streaming) = match self.target.generation() {
            Generation::Gfx12 => {
                let hint = if streams && policy & TH == 0 { NONTEMPORAL } else { 0 };
                ([SCOPE | hint; 2], [hint; 2])
            }
            Generation::Gfx11 => ([GLC | DLC, DLC], [SLC | DLC, GLC | SLC | DLC]),
            Generation::Gfx10 => ([GLC | DLC, 0], [SLC, GLC | SLC]),
            _ if self.target.has(Feature::Gfx940Insts) => ([GLC | SCC; 2], [SLC; 2]),
            _ => ([GLC, 0], [GLC | SLC; 2]),
        };
        policy | if is_volatile { volatile } else { streaming }[usize::from(is_store)]
    }
}
