//! Names and decorations.

use crate::error::{Result, ensure, unsupported};
use crate::words::{Inst, known};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, FPRoundingMode, Op};
use texelc_ir::refill;

bitflags::bitflags! {
    /// The decorations that take no operand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u16 {
        const BUFFER_BLOCK = 1;
        const ROW_MAJOR = 1 << 1;
        const FLAT = 1 << 2;
        const NO_PERSPECTIVE = 1 << 3;
        const CENTROID = 1 << 4;
        const SAMPLE = 1 << 5;
        const COHERENT = 1 << 6;
        const VOLATILE = 1 << 7;
        const NON_WRITABLE = 1 << 8;
        const ALIASED = 1 << 9;
        const NO_CONTRACTION = 1 << 10;
        const ROUND_TO_ZERO = 1 << 11;
        /// Not a decoration: the variable part of an offset may be negative.
        const MAY_GO_BACK = 1 << 12;
        /// Other invocations may change the memory while this one runs.
        const SHARED = Self::COHERENT.bits() | Self::VOLATILE.bits();
    }
}

impl Marks {
    /// Whether nothing writes the memory while the shader runs.
    pub fn is_read_only(self) -> bool {
        self & (Self::NON_WRITABLE | Self::SHARED | Self::ALIASED) == Self::NON_WRITABLE
    }
}

/// What decorates an id or a member of a structure.
#[derive(Clone, Copy, Default)]
pub struct Decorated {
    pub marks: Marks,
    pub built_in: Option<BuiltIn>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub index: Option<u32>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub spec_id: Option<u32>,
    pub offset: Option<u32>,
    /// `ArrayStride` or `MatrixStride`.
    pub stride: Option<u32>,
}

impl Decorated {
    fn or(self, other: Self) -> Self {
        Self {
            marks: self.marks | other.marks,
            built_in: self.built_in.or(other.built_in),
            location: self.location.or(other.location),
            component: self.component.or(other.component),
            index: self.index.or(other.index),
            set: self.set.or(other.set),
            binding: self.binding.or(other.binding),
            spec_id: self.spec_id.or(other.spec_id),
            offset: self.offset.or(other.offset),
            stride: self.stride.or(other.stride),
        }
    }
}

/// Whether fast-math flags allow all that is done to an instruction that has none.
pub fn allows_everything(flags: u32) -> bool {
    use spirv::FPFastMathMode as Mode;
    let values = Mode::NOT_NAN | Mode::NOT_INF | Mode::NSZ;
    Mode::from_bits_retain(flags).contains(values | Mode::ALLOW_CONTRACT | Mode::ALLOW_REASSOC)
}

const WHOLE: u32 = u32::MAX;

/// Where the `OpName` of something stands; 0 if it has no name.
#[derive(Clone, Copy, Default)]
pub struct Name(pub u32);

#[derive(Default)]
pub struct Decorations {
    /// The first is for all that is not decorated.
    all: Vec<Decorated>,
    /// For each id, its place among those, and its name.
    by_id: Vec<(u32, Name)>,
    /// The places of the others, by id and member.
    by_member: FxHashMap<(u32, u32), u32>,
    /// The union of every decoration's marks.
    pub seen: Marks,
    /// Some output must come out the same in every shader that computes it alike.
    pub has_invariant: bool,
}

impl Decorations {
    /// Starts a module with this bound on ids.
    pub fn start(&mut self, bound: usize) {
        refill(&mut self.all, 1, Decorated::default());
        refill(&mut self.by_id, bound, Default::default());
        self.by_member.clear();
        (self.seen, self.has_invariant) = Default::default();
    }

    #[inline]
    pub fn of(&self, id: u32) -> &Decorated {
        match self.by_id.get(id as usize) {
            Some(&(place, _)) => &self.all[place as usize],
            None => self.of_member(id, WHOLE),
        }
    }

    pub fn of_member(&self, id: u32, member: u32) -> &Decorated {
        &self.all[self.by_member.get(&(id, member)).map_or(0, |&place| place as usize)]
    }

    fn entry(&mut self, to: (u32, u32)) -> &mut Decorated {
        let place = match self.by_id.get_mut(to.0 as usize) {
            Some((place, _)) if to.1 == WHOLE => place,
            _ => self.by_member.entry(to).or_default(),
        };
        if *place == 0 {
            *place = self.all.len() as u32;
            self.all.push(Decorated::default());
        }
        &mut self.all[*place as usize]
    }

    /// Whether `id` has a mark that few modules use.
    #[inline]
    pub fn has(&self, id: u32, mark: Marks) -> bool {
        self.seen.contains(mark) && self.of(id).marks.contains(mark)
    }

    pub fn name(&self, id: u32) -> Name {
        self.by_id.get(id as usize).map(|known| known.1).unwrap_or_default()
    }

    #[inline]
    pub fn read(&mut self, inst: Inst) -> Result<()> {
        let id = inst.at(0)?;
        match inst.op {
            Op::Name => {
                let is_empty = inst.from(1).first().is_none_or(|word| word & 0xff == 0);
                if let Some((_, name)) = self.by_id.get_mut(id as usize) {
                    *name = Name(if is_empty { 0 } else { inst.offset });
                }
            }
            Op::MemberDecorate => self.add((id, inst.at(1)?), inst.at(2)?, inst.from(3))?,
            Op::GroupDecorate => inst.from(1).iter().for_each(|&to| self.copy(id, (to, WHOLE))),
            Op::GroupMemberDecorate => {
                let pairs = inst.from(1).as_chunks().0;
                pairs.iter().for_each(|&[to, member]| self.copy(id, (to, member)));
            }
            _ => self.add((id, WHOLE), inst.at(1)?, inst.from(2))?,
        }
        Ok(())
    }

    fn copy(&mut self, group: u32, to: (u32, u32)) {
        let added = *self.of(group);
        let entry = self.entry(to);
        *entry = entry.or(added);
    }

    fn add(&mut self, to: (u32, u32), number: u32, operands: &[u32]) -> Result<()> {
        use Decoration::*;
        let decoration = known(Decoration::from_u32, number, "decoration")?;
        let operand = || {
            ensure!(!operands.is_empty(), "the decoration {decoration:?} needs an operand");
            Ok(operands[0])
        };
        let mut marks = Marks::empty();
        match decoration {
            BufferBlock => marks = Marks::BUFFER_BLOCK,
            RowMajor => marks = Marks::ROW_MAJOR,
            Flat => marks = Marks::FLAT,
            NoPerspective => marks = Marks::NO_PERSPECTIVE,
            Centroid => marks = Marks::CENTROID,
            Sample => marks = Marks::SAMPLE,
            Coherent => marks = Marks::COHERENT,
            Volatile => marks = Marks::VOLATILE,
            NonWritable => marks = Marks::NON_WRITABLE,
            Aliased => marks = Marks::ALIASED,
            NoContraction => marks = Marks::NO_CONTRACTION,
            FPFastMathMode if allows_everything(operand()?) => return Ok(()),
            FPFastMathMode => marks = Marks::NO_CONTRACTION,
            FPRoundingMode => {
                match known(self::FPRoundingMode::from_u32, operand()?, "rounding")? {
                    self::FPRoundingMode::RTE => {}
                    self::FPRoundingMode::RTZ => marks = Marks::ROUND_TO_ZERO,
                    other => return Err(unsupported(format_args!("the rounding mode {other:?}"))),
                }
            }
            BuiltIn => {
                self.entry(to).built_in =
                    Some(known(self::BuiltIn::from_u32, operand()?, "built-in")?)
            }
            Location => self.entry(to).location = Some(operand()?),
            Component => self.entry(to).component = Some(operand()?),
            Index => self.entry(to).index = Some(operand()?),
            DescriptorSet => self.entry(to).set = Some(operand()?),
            Binding => self.entry(to).binding = Some(operand()?),
            SpecId => self.entry(to).spec_id = Some(operand()?),
            Offset => self.entry(to).offset = Some(operand()?),
            ArrayStride | MatrixStride => self.entry(to).stride = Some(operand()?),
            Invariant => self.has_invariant = true,
            // Defaults, promises and hints. The capability for NonUniform makes every index of a
            // descriptor count as such, since front ends disagree on what to decorate.
            RelaxedPrecision | Block | ColMajor | GLSLShared | GLSLPacked | Patch | Restrict
            | NonReadable | Uniform | UniformId | InputAttachmentIndex | Alignment
            | AlignmentId | NoSignedWrap | NoUnsignedWrap | NonUniform | RestrictPointer
            | AliasedPointer | CounterBuffer | UserSemantic | UserTypeGOOGLE => return Ok(()),
            other => return Err(unsupported(format_args!("the decoration {other:?}"))),
        }
        if !marks.is_empty() {
            self.seen |= marks;
            self.entry(to).marks |= marks;
        }
        Ok(())
    }
}
