//! The state of a translation, and what each id stands for.

use crate::composite::Factors;
use crate::decorations::{Decorations, Name};
use crate::error::{Result, at, ensure, error, invalid};
use crate::image::TexelPointer;
use crate::math::FloatRules;
use crate::memory::{Slot, Variable};
use crate::outline::Outline;
use crate::pointer::Pointer;
use crate::stage::Interface;
use crate::types::{Kind, Ty, Types};
use crate::words::Inst;
use crate::{Options, Reflection, Stage, Unloaded, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::mem::take;
use std::ops::Range;
use texelc_ir::{
    BlockId, CallConv, Error, FunctionBuilder, Module, Spares, Type, TypeId, Value, refill,
};
use texelc_isa::{Generation, Target};

/// The scalars of a value: a matrix's go column by column.
pub type Scalars = SmallVec<[Value; 16]>;

/// What an id stands for. Those inside a function are set anew each time that it is called.
#[derive(Clone, Copy)]
pub enum Item {
    Unknown,
    Type(Ty),
    /// A value, and the first of its scalars in the pool.
    Data(Ty, u32),
    /// An index into the pointers.
    Pointer(u32),
    /// An index into the texel pointers.
    Texel(u32),
    /// A global variable that nothing has used yet, and where it is declared.
    Global(u32),
    /// Where a function starts, and whether it is being translated.
    Function(u32, bool),
    /// An index into the labels.
    Label(u32),
    /// The GLSL.std.450 instructions.
    Glsl,
    /// A set of instructions that only describe the program.
    NonSemantic,
}

/// The buffers that one translation leaves to the next. They change no result.
#[derive(Default)]
pub struct Memory {
    pub(crate) words: Vec<u32>,
    decorations: Decorations,
    types: Types,
    items: Vec<Item>,
    pool: Vec<Value>,
    pointers: Vec<Pointer>,
    variables: Vec<Variable>,
    slots: Vec<Slot>,
    stack_stores: Vec<(u32, Value)>,
    descriptors: crate::pointer::Descriptors,
    ports: crate::stage::Variables,
}

impl Memory {
    pub(crate) fn keep_words(&mut self, words: Vec<u32>) {
        const MOST_KEPT: usize = 1 << 16;
        let sizes =
            [words.len(), self.items.len(), self.pool.len(), self.slots.len(), self.pointers.len()];
        if sizes.into_iter().chain([self.stack_stores.len()]).all(|size| size <= MOST_KEPT) {
            self.words = words;
        } else {
            *self = Self::default();
        }
    }
}

/// Takes a buffer out, empty.
pub fn emptied<T>(buffer: &mut Vec<T>) -> Vec<T> {
    buffer.clear();
    take(buffer)
}

pub struct Translator<'a, 'm> {
    pub b: FunctionBuilder<'m>,
    pub words: &'a [u32],
    pub outline: &'a Outline<'a>,
    pub options: &'a Options,
    pub target: Target,
    pub decorations: Decorations,
    pub types: Types,
    items: Vec<Item>,
    /// The scalars of all values.
    pub pool: Vec<Value>,
    pub pointers: Vec<Pointer>,
    pub texels: Vec<TexelPointer>,
    pub variables: Vec<Variable>,
    pub slots: Vec<Slot>,
    /// Each store to a variable, after that variable's index.
    pub stack_stores: Vec<(u32, Value)>,
    pub calls: crate::control::Calls,
    pub descriptors: crate::pointer::Descriptors,
    /// For each id that is a product of matrices, its block and its factors.
    pub products: FxHashMap<u32, (BlockId, Factors)>,
    pub float: FloatRules,
    pub interface: Interface,
    pub reflection: Reflection,
    /// `ptr addrspace(4)`
    pub address_type: TypeId,
    /// The block before the shader's body, where inputs are read and variables initialized.
    pub prologue: BlockId,
    /// Where outputs are exported, if a kill leads there too. Otherwise the body just goes on.
    pub exit: Option<BlockId>,
    /// Words read and scalars handled.
    pub steps: usize,
}

#[cold]
fn undefined(id: u32) -> Box<Error> {
    invalid(format!("%{id} is not defined here"))
}

impl<'a, 'm> Translator<'a, 'm> {
    #[inline]
    pub fn new(
        module: &'m mut Module,
        (spares, memory): (&'m mut Spares, &mut Memory),
        words: &'a [u32],
        outline: &'a Outline<'a>,
        target: Target,
        options: &'a Options,
    ) -> Self {
        let call_conv = match outline.stage {
            Stage::Vertex if target.generation() >= Generation::Gfx11 => CallConv::Gs,
            Stage::Vertex => CallConv::Vs,
            Stage::Fragment => CallConv::Ps,
            Stage::Compute => CallConv::Cs,
        };
        let address_type = module.types.intern(Type::Ptr(texelc_ir::address_space::CONSTANT));
        let mut b = FunctionBuilder::new(module, spares, &outline.name, call_conv, TypeId::VOID);
        b.reserve(words.len() / 3);
        let prologue = b.add_block("inputs");
        b.offset = outline.offset;
        let reflection = Reflection {
            entry_point: outline.name.clone(),
            stage: outline.stage,
            wave_size: target.wave_size(),
            workgroup_size: None,
            per_sample: false,
            scratch_bytes: 0,
            user_data: Vec::new(),
            bindings: Vec::new(),
            push_constant_bytes: 0,
            spec_constants: Vec::new(),
            attributes: Vec::new(),
            varyings: Vec::new(),
            color_targets: Vec::new(),
            registers: Vec::with_capacity(16),
        };
        memory.decorations.start(words[3] as usize);
        memory.types.clear();
        memory.descriptors.clear();
        refill(&mut memory.items, words[3] as usize, Item::Unknown);
        Self {
            b,
            words,
            outline,
            options,
            target,
            decorations: take(&mut memory.decorations),
            types: take(&mut memory.types),
            items: take(&mut memory.items),
            pool: emptied(&mut memory.pool),
            pointers: emptied(&mut memory.pointers),
            texels: Vec::new(),
            variables: emptied(&mut memory.variables),
            slots: emptied(&mut memory.slots),
            stack_stores: emptied(&mut memory.stack_stores),
            calls: Default::default(),
            descriptors: take(&mut memory.descriptors),
            products: FxHashMap::default(),
            float: FloatRules::default(),
            interface: Interface::new(&mut memory.ports),
            reflection,
            address_type,
            prologue,
            exit: None,
            steps: 0,
        }
    }

    pub fn run(&mut self, unloaded: Unloaded) -> Result<()> {
        let entry = self.outline.offset;
        self.declarations().map_err(at(entry))?;
        self.b.block = self.prologue;
        let body = self.b.add_block("body");
        self.b.branch(body);
        self.b.block = body;
        self.inline(self.outline.function, &[]).map_err(at(entry))?;
        if let Some(exit) = self.exit {
            self.b.branch(exit);
            self.b.block = exit;
        }
        self.b.offset = entry;
        self.finish_stage().map_err(at(entry))?;
        if unloaded == Unloaded::Drop {
            self.drop_unloaded_variables();
        }
        Ok(())
    }

    /// Gives the buffers back, and checks the function.
    #[inline]
    pub fn leave(self, memory: &mut Memory) -> Result<(FunctionBuilder<'m>, Reflection)> {
        let Self {
            decorations,
            types,
            items,
            pool,
            pointers,
            variables,
            slots,
            stack_stores,
            descriptors,
            ..
        } = self;
        let (words, ports) = (Vec::new(), self.interface.variables);
        *memory = Memory {
            words,
            decorations,
            types,
            items,
            pool,
            pointers,
            variables,
            slots,
            stack_stores,
            descriptors,
            ports,
        };
        let refusal =
            |cause: Error| at(cause.offset.unwrap_or(self.outline.offset))(invalid(cause.message));
        Ok((self.b.checked().map_err(refusal)?, self.reflection))
    }

    /// Ends the translation at the first wrong type, or when it has grown too large.
    #[inline(always)]
    pub fn check_progress(&self) -> Result<()> {
        let is_small = self.steps + 4 * self.b.inst_count() <= limits::STEPS;
        if is_small && self.b.mistake().is_none() { Ok(()) } else { Err(self.obstacle()) }
    }

    #[cold]
    fn obstacle(&self) -> Box<Error> {
        match self.b.mistake() {
            Some(mistake) => invalid(&mistake.message),
            None => error(
                format!(
                    "with its calls inlined, the shader takes more than {} steps",
                    limits::STEPS
                ),
                "call large functions from fewer places, for example in a loop",
            ),
        }
    }

    pub fn spell(&mut self, name: Name) -> String {
        let inst = (name.0 != 0).then(|| Inst::read(self.words, name.0).ok()).flatten();
        let text = inst.map(|inst| inst.string(1).0).unwrap_or_default();
        self.steps += text.len();
        text
    }

    pub fn generation(&self) -> Generation {
        self.target.generation()
    }

    /// Runs `emit` at the end of another block.
    pub fn in_block<T>(&mut self, block: BlockId, emit: impl FnOnce(&mut Self) -> T) -> T {
        let current = std::mem::replace(&mut self.b.block, block);
        let result = emit(self);
        self.b.block = current;
        result
    }

    #[inline]
    pub fn item(&self, id: u32) -> Result<Item> {
        match self.items.get(id as usize) {
            None | Some(Item::Unknown) => Err(undefined(id)),
            Some(&item) => Ok(item),
        }
    }

    /// What `id` stands for so far.
    pub fn peek(&self, id: u32) -> Item {
        self.items.get(id as usize).copied().unwrap_or(Item::Unknown)
    }

    #[inline(always)]
    pub fn set(&mut self, id: u32, item: Item) -> Result<()> {
        match self.items.get_mut(id as usize) {
            Some(place) if id != 0 => *place = item,
            _ => return Err(self.out_of_bounds(id)),
        }
        Ok(())
    }

    #[cold]
    fn out_of_bounds(&self, id: u32) -> Box<Error> {
        invalid(format!("%{id} is outside the module's bound of {}", self.items.len()))
    }

    #[inline(always)]
    pub fn ty(&self, id: u32) -> Result<Ty> {
        if let Item::Type(ty) = self.peek(id) { Ok(ty) } else { Err(self.no_type(id)) }
    }

    #[cold]
    fn no_type(&self, id: u32) -> Box<Error> {
        self.item(id).err().unwrap_or_else(|| invalid(format!("%{id} is not a type")))
    }

    /// The type of a value, and where the pool has its scalars.
    #[inline(always)]
    pub fn pooled(&mut self, id: u32) -> Result<(Ty, Range<usize>)> {
        let Item::Data(ty, start) = self.peek(id) else { return self.pool_pointer(id) };
        let count = self.types[ty].scalars as usize;
        self.steps += count;
        Ok((ty, start as usize..start as usize + count))
    }

    #[cold]
    fn pool_pointer(&mut self, id: u32) -> Result<(Ty, Range<usize>)> {
        let (ty, scalars) = self.pointer_value(id)?;
        Ok((ty, self.add_to_pool(&scalars)))
    }

    /// The same for a value that must have `count` scalars. Gives the first's place.
    #[inline(always)]
    fn pooled_with(&mut self, id: u32, count: usize) -> Result<usize> {
        #[cold]
        fn wrong(id: u32, own: usize, count: usize) -> Box<Error> {
            invalid(format!("%{id} has {own} components, not {count}"))
        }
        let own = self.pooled(id)?.1;
        if own.end - own.start == count { Ok(own.start) } else { Err(wrong(id, own.len(), count)) }
    }

    #[inline(always)]
    pub fn add_to_pool(&mut self, scalars: &[Value]) -> Range<usize> {
        // For so few, this is quicker than a call of `memcpy`.
        scalars.iter().for_each(|&scalar| self.pool.push(scalar));
        self.pool.len() - scalars.len()..self.pool.len()
    }

    /// The type and the scalars of a value.
    pub fn typed(&mut self, id: u32) -> Result<(Ty, Scalars)> {
        let (ty, range) = self.pooled(id)?;
        Ok((ty, Scalars::from_slice(&self.pool[range])))
    }

    pub fn get(&mut self, id: u32) -> Result<Scalars> {
        let range = self.pooled(id)?.1;
        Ok(Scalars::from_slice(&self.pool[range]))
    }

    /// A value that must have `count` scalars.
    pub fn sized(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let start = self.pooled_with(id, count)?;
        Ok(Scalars::from_slice(&self.pool[start..][..count]))
    }

    pub fn fixed<const N: usize>(&mut self, id: u32) -> Result<[Value; N]> {
        let start = self.pooled_with(id, N)?;
        Ok(std::array::from_fn(|index| self.pool[start + index]))
    }

    #[inline]
    pub fn scalar(&mut self, id: u32) -> Result<Value> {
        self.pooled_with(id, 1).map(|start| self.pool[start])
    }

    /// A scalar integer, widened without its sign or narrowed to 32 bits.
    pub fn word(&mut self, id: u32) -> Result<Value> {
        let value = self.scalar(id)?;
        Ok(self.resize(value, TypeId::I32, false))
    }

    pub fn constant(&mut self, id: u32) -> Result<u32> {
        let value = self.scalar(id)?;
        let number = self.b.bits_of(value).and_then(|bits| bits.try_into().ok());
        number.ok_or_else(|| invalid(format!("%{id} is not a constant of up to 32 bits")))
    }

    /// Fails unless these scalars of the pool are those of a value of type `ty`.
    #[inline(always)]
    pub fn check_type(&mut self, ty: Ty, range: Range<usize>) -> Result<()> {
        let (info, scalars) = (&self.types[ty], &self.pool[range.clone()]);
        let is_uniform = scalars.len() == info.scalars as usize
            && (1..=limits::SCALARS).contains(&info.scalars)
            && info.element != TypeId::VOID
            && scalars.iter().all(|&scalar| self.b.ty(scalar) == info.element);
        if is_uniform { Ok(()) } else { self.check_mixed_type(ty, range) }
    }

    #[inline(never)]
    fn check_mixed_type(&mut self, ty: Ty, range: Range<usize>) -> Result<()> {
        let fits = self.scalar_count(ty)? == range.len()
            && match self.types[ty].element {
                TypeId::VOID => {
                    let leaves = self.leaves(ty)?;
                    self.pool[range].iter().map(|&scalar| self.b.ty(scalar)).eq(leaves)
                }
                _ => range.is_empty(),
            };
        ensure!(fits, "the operands do not give a value of the type %{}", self.types[ty].id);
        Ok(())
    }

    pub fn define(&mut self, id: u32, ty: Ty, scalars: &[Value]) -> Result<()> {
        let range = self.add_to_pool(scalars);
        self.define_pooled(id, ty, range)
    }

    #[inline(always)]
    pub fn define_pooled(&mut self, id: u32, ty: Ty, range: Range<usize>) -> Result<()> {
        if range.is_empty() && matches!(self.types[ty].kind, Kind::Pointer(..)) {
            return Err(crate::variable_pointer::refusal());
        }
        self.check_type(ty, range.clone())?;
        self.set(id, Item::Data(ty, range.start as u32))
    }

    /// `undef`, or zeros.
    pub fn filled(&mut self, ty: Ty, is_zero: bool) -> Result<Scalars> {
        let fill = |t: &mut Self, ty| if is_zero { t.b.bits(ty, 0) } else { t.b.undef(ty) };
        let (count, element) = (self.scalar_count(ty)?, self.types[ty].element);
        if element == TypeId::VOID {
            return Ok(self.leaves(ty)?.iter().map(|&ty| fill(self, ty)).collect());
        }
        self.steps += count;
        Ok(Scalars::from_elem(fill(self, element), count))
    }

    /// Applies `compute` to the matching components of `N` operands.
    #[inline]
    pub fn each<const N: usize>(
        &mut self,
        operands: &[u32],
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Scalars> {
        let (starts, count) = self.matching::<N>(operands)?;
        let mut results = [self.pool[starts[0]]; 16];
        for (lane, result) in results.iter_mut().take(count).enumerate() {
            *result = compute(self, starts.map(|start| self.pool[start + lane]));
        }
        Ok(Scalars::from_buf_and_len(results, count))
    }

    /// Where the pool has `N` operands of one size, and that size.
    #[inline(never)]
    fn matching<const N: usize>(&mut self, operands: &[u32]) -> Result<([usize; N], usize)> {
        ensure!(operands.len() >= N, "the instruction has too few operands");
        let first = self.pooled(operands[0])?.1;
        let (mut starts, count) = ([first.start; N], first.len());
        ensure!((1..=16).contains(&count), "%{} is no scalar, vector or matrix", operands[0]);
        for index in 1..N {
            starts[index] = self.pooled_with(operands[index], count)?;
        }
        Ok((starts, count))
    }
}
