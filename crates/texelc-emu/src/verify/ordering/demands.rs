//! What each generation of GPU must do for a volatile access, an atomic or a fence.

use crate::interpret::Order;
use crate::wave::{Deed, Entry};
use texelc_ir::{Ordering, Scope};
use texelc_isa::cache::{DLC, GLC, SCC, SCOPE, SCOPE_SHIFT, SLC, TH};
use texelc_isa::{Access, Feature, Generation, Opcode, Target};

/// How far an instruction reaches, as gfx942 and GFX12 count it.
const WORKGROUP: u8 = 1;
const AGENT: u8 = 2;
pub const SYSTEM: u8 = 3;

/// The cache bits that an access needs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bits {
    set: u8,
    /// The least scope.
    pub scope: u8,
}

impl Bits {
    /// What both ask for.
    pub fn common(self, other: Self) -> Self {
        Self { set: self.set & other.set, scope: self.scope.min(other.scope) }
    }
}

/// An invalidation or write-back: any of these instructions, with at least this scope.
#[derive(Clone, Copy)]
pub struct Control(pub &'static [Opcode], u8);

#[derive(Clone, Copy)]
pub struct Demands {
    pub target: Target,
    /// The workgroup has more than one wave.
    pub has_company: bool,
}

impl Demands {
    fn is(self, generation: Generation) -> bool {
        self.target.generation() == generation
    }

    /// The scope that the caches must serve; 0 if those who synchronize share all of them.
    fn reach(self, scope: Scope) -> u8 {
        let is_split =
            self.target.generation() >= Generation::Gfx10 && !self.target.has(Feature::CuMode);
        match scope {
            Scope::System => SYSTEM,
            Scope::Agent => AGENT,
            Scope::Workgroup if is_split && self.has_company => WORKGROUP,
            _ => 0,
        }
    }

    /// Whether other waves see what is ordered at this scope.
    pub fn is_shared(self, scope: Scope) -> bool {
        scope > Scope::Workgroup || scope == Scope::Workgroup && self.has_company
    }

    /// Whether a release must wait for earlier stores to memory.
    pub fn awaits_stores(self, scope: Scope) -> bool {
        self.reach(scope) != 0
    }

    fn scope_of(self, cache: u8) -> u8 {
        match self.target.has(Feature::Gfx940Insts) {
            true => cache & GLC | u8::from(cache & SCC != 0) << 1,
            false if self.is(Generation::Gfx12) => (cache & SCOPE) >> SCOPE_SHIFT,
            false => 0,
        }
    }

    pub fn bits(self, access: Access, order: Order) -> Bits {
        let (generation, is_volatile) =
            (self.target.generation(), order.is_volatile() && access != Access::Atomic);
        let reach = match order.ordering >= Ordering::Monotonic {
            true => self.reach(order.scope),
            false => SYSTEM * u8::from(is_volatile),
        };
        // In an atomic, the lowest bit only says whether the old value is wanted.
        let spelled = order.policy & !u8::from(access == Access::Atomic);
        if generation == Generation::Gfx12 {
            return Bits { set: spelled & TH, scope: reach.max(self.scope_of(spelled)) };
        } else if self.target.has(Feature::Gfx940Insts) {
            let set = spelled & (GLC | SLC | SCC);
            return match access {
                Access::Atomic => {
                    Bits { set: set | if reach == SYSTEM { SCC } else { 0 }, scope: 0 }
                }
                _ => Bits { set, scope: reach },
            };
        }
        let needed = match (generation, access) {
            (Generation::Gfx10, Access::Load) if reach >= AGENT => GLC | DLC,
            (Generation::Gfx11, Access::Load) if is_volatile => GLC | DLC,
            (Generation::Gfx11, Access::Store) if is_volatile => DLC,
            (_, Access::Load) if reach != 0 => GLC,
            _ => 0,
        };
        let existing = if generation >= Generation::Gfx10 { GLC | SLC | DLC } else { GLC | SLC };
        Bits { set: needed | spelled & existing, scope: 0 }
    }

    pub fn are_met(self, bits: Bits, entry: &Entry) -> bool {
        let has = match self.target.generation() {
            _ if !entry.is_scalar => !0,
            Generation::Gfx6 | Generation::Gfx7 => 0,
            Generation::Gfx12 => TH,
            _ => GLC | DLC,
        };
        bits.set & has & !entry.cache == 0 && self.scope_of(entry.cache) >= bits.scope
    }

    /// The bits as assembly spells them.
    pub fn spell(self, bits: Bits) -> String {
        let (names, set): (&[(u8, &str)], u8) = match self.target.has(Feature::Gfx940Insts) {
            true => (
                &[(GLC, "sc0"), (SLC, "nt"), (SCC, "sc1")],
                bits.set | bits.scope & 1 | ((bits.scope >> 1) * SCC),
            ),
            false if self.is(Generation::Gfx12) => {
                let scope = ["CU", "SE", "DEV", "SYS"][usize::from(bits.scope)];
                let hint = if bits.set == 0 { String::new() } else { format!("th:{} ", bits.set) };
                return format!("{hint}scope:SCOPE_{scope}");
            }
            false => (&[(GLC, "glc"), (SLC, "slc"), (DLC, "dlc")], bits.set),
        };
        names
            .iter()
            .filter(|name| set & name.0 != 0)
            .map(|name| name.1)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The invalidations that an acquire needs.
    pub fn invalidations(self, scope: Scope) -> Vec<Control> {
        use Opcode::*;
        const LEVEL_1: Control = Control(&[buffer_wbinvl1, buffer_wbinvl1_vol], 0);
        match (self.target.generation(), self.reach(scope)) {
            (_, 0) => vec![],
            (Generation::Gfx12, reach) => vec![Control(&[global_inv, global_wbinv], reach)],
            (Generation::Gfx10 | Generation::Gfx11, WORKGROUP) => {
                vec![Control(&[buffer_gl0_inv], 0)]
            }
            (Generation::Gfx10 | Generation::Gfx11, _) => {
                vec![Control(&[buffer_gl0_inv], 0), Control(&[buffer_gl1_inv], 0)]
            }
            (_, reach) if self.target.has(Feature::Gfx940Insts) => {
                vec![Control(&[buffer_inv], reach)]
            }
            (_, SYSTEM) if self.target.has(Feature::Gfx90aInsts) => {
                vec![LEVEL_1, Control(&[buffer_invl2], 0)]
            }
            _ => vec![LEVEL_1],
        }
    }

    /// The write-back that a release needs.
    pub fn write_back(self, scope: Scope) -> Option<Control> {
        match self.reach(scope) {
            SYSTEM if self.is(Generation::Gfx12) => {
                Some(Control(&[Opcode::global_wb, Opcode::global_wbinv], SYSTEM))
            }
            reach @ AGENT.. if self.target.has(Feature::Gfx940Insts) => {
                Some(Control(&[Opcode::buffer_wbl2], reach))
            }
            SYSTEM if self.target.has(Feature::Gfx90aInsts) => {
                Some(Control(&[Opcode::buffer_wbl2], 0))
            }
            _ => None,
        }
    }

    pub fn performs(self, Control(opcodes, scope): Control, entry: &Entry) -> bool {
        matches!(entry.deed, Deed::Control(opcode) if opcodes.contains(&opcode))
            && self.scope_of(entry.cache) >= scope
    }
}
