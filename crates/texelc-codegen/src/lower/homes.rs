//! Where the words of each IR value are.

use super::values::Lanes;
use crate::scalar::Value;
use crate::types::Type;
use cranelift_entity::EntityRef;
use texelc_ir::{self as ir, TypeId, ValueKind};

/// For [`Home::start`].
const ONE_WORD: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Home {
    pub ty: Type,
    pub first: Value,
    /// Where the words start in [`Homes::words`], or [`ONE_WORD`].
    start: u32,
}

const NOWHERE: Home = Home { ty: Type::S32, first: Value::ABSENT, start: ONE_WORD };

impl Home {
    #[inline(always)]
    pub fn of_word(ty: Type, word: Value) -> Home {
        Home { ty, first: word, start: ONE_WORD }
    }
}

#[derive(Default)]
pub(super) struct Homes {
    /// Those of the module's constants, then those of the instructions. An instruction's is written
    /// before it is read, so it needs no reset.
    homes: Vec<Home>,
    constant_count: usize,
    /// The only constants that need a reset, of what may be many more.
    used_constants: Vec<ir::ConstId>,
    words: Vec<Value>,
    /// What the types that all modules share come to, unless they need more care.
    usual_types: Vec<Option<Type>>,
    /// The lanes from which vectors of bytes were joined, since they are dear to take apart.
    pub bytes: rustc_hash::FxHashMap<ir::Value, Lanes>,
    pub indexed: super::indexed::Indexed,
}

impl Homes {
    pub fn reset(&mut self, module: &ir::Module, function: &ir::Function) {
        let count = module.constants.count();
        self.used_constants.drain(..).for_each(|id| self.homes[id.index()] = NOWHERE);
        let clean = std::mem::replace(&mut self.constant_count, count).min(count);
        let stale = clean..count.min(self.homes.len());
        self.homes[stale].fill(NOWHERE);
        self.homes.resize(self.homes.len().max(count + function.insts.len()), NOWHERE);
        self.words.clear();
        self.bytes.clear();
        self.indexed = Default::default();
        if self.usual_types.is_empty() {
            let usual = |ty| match ty {
                TypeId::VOID => Some(Type::S32.with_lanes(0)),
                TypeId::BFLOAT => None,
                _ => Some(Type::of(&module.types, ty)),
            };
            self.usual_types
                .extend((0..).map(TypeId::new).take_while(|ty| ty.is_universal()).map(usual));
        }
    }

    #[inline(always)]
    pub fn usual_type(&self, ty: TypeId) -> Option<Type> {
        *self.usual_types.get(ty.index())?
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    pub fn of(&self, value: ir::Value) -> &Home {
        let index = match value.kind() {
            ValueKind::Inst(id) => self.constant_count + id.index(),
            ValueKind::Const(id) => id.index(),
        };
        &self.homes[index]
    }

    #[inline(always)]
    pub fn words(&self, value: ir::Value) -> &[Value] {
        match self.of(value) {
            Home { first, start: ONE_WORD, .. } => std::slice::from_ref(first),
            Home { ty, start, .. } => &self.words[*start as usize..][..ty.words()],
        }
    }

    /// A value of one word gives that for any index.
    #[inline(always)]
    pub fn word_at(&self, value: ir::Value, index: usize) -> Value {
        let &Home { first, start, .. } = self.of(value);
        if start == ONE_WORD { first } else { self.words[start as usize + index] }
    }

    #[inline(always)]
    fn hold(&mut self, ty: Type, words: impl ExactSizeIterator<Item = Value>) -> Home {
        debug_assert_eq!(ty.words(), words.len());
        let (start, mut words) = (self.words.len(), words);
        if words.len() == 1
            && let Some(only) = words.next()
        {
            return Home::of_word(ty, only);
        }
        self.words.extend(words);
        let first = self.words.get(start).copied().unwrap_or(Value::UNDEFINED);
        Home { ty, first, start: start as u32 }
    }

    #[inline(always)]
    pub fn set(&mut self, id: ir::InstId, home: Home) {
        self.homes[self.constant_count + id.index()] = home;
    }

    #[inline(always)]
    pub fn define(&mut self, id: ir::InstId, ty: Type, words: &[Value]) {
        match *words {
            [only] => self.set(id, Home::of_word(ty, only)),
            [low, high] => self.define_pair(id, ty, low, high),
            _ => self.define_several(id, ty, words),
        }
    }

    #[inline(never)]
    fn define_pair(&mut self, id: ir::InstId, ty: Type, low: Value, high: Value) {
        self.define_from(id, ty, [low, high].into_iter());
    }

    #[inline(never)]
    fn define_several(&mut self, id: ir::InstId, ty: Type, words: &[Value]) {
        self.define_from(id, ty, words.iter().copied());
    }

    #[inline(always)]
    pub fn define_from(
        &mut self,
        id: ir::InstId,
        ty: Type,
        words: impl ExactSizeIterator<Item = Value>,
    ) {
        let home = self.hold(ty, words);
        self.set(id, home);
    }

    /// Gives an instruction the words of `value`, as another type.
    #[inline(always)]
    pub fn share(&mut self, id: ir::InstId, ty: Type, value: ir::Value) {
        debug_assert_eq!(ty.words(), self.of(value).ty.words());
        self.set(id, Home { ty, ..*self.of(value) });
    }

    #[inline(always)]
    pub fn has_constant(&self, id: ir::ConstId) -> bool {
        self.homes[id.index()].first != NOWHERE.first
    }

    pub fn has_all_constants(&self) -> bool {
        self.used_constants.len() == self.constant_count
    }

    #[inline(always)]
    pub fn define_constant(
        &mut self,
        id: ir::ConstId,
        ty: Type,
        words: impl ExactSizeIterator<Item = Value>,
    ) {
        self.homes[id.index()] = self.hold(ty, words);
        self.used_constants.push(id);
    }
}
