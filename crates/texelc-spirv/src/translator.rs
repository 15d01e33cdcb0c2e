//! The state of a translation, and what each id stands for.

use crate::composite::Factors;
use crate::decorations::Decorations;
use crate::error::{Result, at, ensure, error, invalid};
use crate::image::TexelPointer;
use crate::math::FloatRules;
use crate::memory::{Slot, Variable};
use crate::outline::Outline;
use crate::pointer::Pointer;
use crate::stage::Interface;
use crate::types::{Kind, Ty, Types};
use crate::{Options, Reflection, Stage, Unloaded, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::{
    BlockId, CallConv, Function, FunctionBuilder, Module, Spares, Type, TypeId, Value,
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

pub struct Translator<'a, 'm> {
    pub b: FunctionBuilder<'m>,
    pub words: &'a [u32],
    pub outline: &'a Outline<'a>,
    pub options: &'a Options,
    pub target: Target,
    pub decorations: Decorations<'a>,
    pub types: Types,
    items: Vec<Item>,
    pool: Vec<Value>,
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

impl<'a, 'm> Translator<'a, 'm> {
    pub fn new(
        module: &'m mut Module,
        spares: &'m mut Spares,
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
        Self {
            b,
            words,
            outline,
            options,
            target,
            decorations: Decorations::new(),
            types: Types::new(),
            items: vec![Item::Unknown; words[3] as usize],
            pool: Vec::with_capacity(words.len()),
            pointers: Vec::with_capacity(words.len() / 32),
            texels: Vec::new(),
            variables: Vec::with_capacity(16),
            slots: Vec::with_capacity(64),
            stack_stores: Vec::with_capacity(words.len() / 16),
            calls: Default::default(),
            descriptors: Default::default(),
            products: FxHashMap::default(),
            float: FloatRules::default(),
            interface: Interface::default(),
            reflection,
            address_type,
            prologue,
            exit: None,
            steps: 0,
        }
    }

    pub fn run(mut self, unloaded: Unloaded) -> Result<(Function, Reflection)> {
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
        let mut function = self
            .b
            .finish()
            .map_err(|cause| at(cause.offset.unwrap_or(entry))(invalid(cause.message)))?;
        function.offset = entry;
        Ok((function, self.reflection))
    }

    /// Ends the translation at the first wrong type, or when it has grown too large.
    #[inline]
    pub fn check_progress(&self) -> Result<()> {
        if let Some(mistake) = self.b.mistake() {
            return Err(invalid(&mistake.message));
        }
        if self.steps + 4 * self.b.inst_count() <= limits::STEPS {
            return Ok(());
        }
        Err(error(
            format!("with its calls inlined, the shader takes more than {} steps", limits::STEPS),
            "call large functions from fewer places, for example in a loop",
        ))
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
            None | Some(Item::Unknown) => Err(invalid(format!("%{id} is not defined here"))),
            Some(&item) => Ok(item),
        }
    }

    /// What `id` stands for so far.
    pub fn peek(&self, id: u32) -> Item {
        self.items.get(id as usize).copied().unwrap_or(Item::Unknown)
    }

    #[inline]
    pub fn set(&mut self, id: u32, item: Item) -> Result<()> {
        let bound = self.items.len();
        ensure!(id != 0 && (id as usize) < bound, "%{id} is outside the module's bound of {bound}");
        self.items[id as usize] = item;
        Ok(())
    }

    #[inline]
    pub fn ty(&self, id: u32) -> Result<Ty> {
        match self.item(id)? {
            Item::Type(ty) => Ok(ty),
            _ => Err(invalid(format!("%{id} is not a type"))),
        }
    }

    /// The type and the scalars of a value.
    #[inline]
    pub fn typed(&mut self, id: u32) -> Result<(Ty, Scalars)> {
        let Item::Data(ty, start) = self.item(id)? else { return self.pointer_value(id) };
        let count = self.types[ty].scalars as usize;
        self.steps += count;
        Ok((ty, Scalars::from_slice(&self.pool[start as usize..][..count])))
    }

    #[inline]
    pub fn get(&mut self, id: u32) -> Result<Scalars> {
        Ok(self.typed(id)?.1)
    }

    /// A value that must have `count` scalars.
    #[inline]
    pub fn sized(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let scalars = self.get(id)?;
        ensure!(scalars.len() == count, "%{id} has {} components, not {count}", scalars.len());
        Ok(scalars)
    }

    pub fn fixed<const N: usize>(&mut self, id: u32) -> Result<[Value; N]> {
        let scalars = self.sized(id, N)?;
        Ok(std::array::from_fn(|index| scalars[index]))
    }

    pub fn scalar(&mut self, id: u32) -> Result<Value> {
        Ok(self.sized(id, 1)?[0])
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

    /// Fails unless `scalars` are those of a value of type `ty`.
    #[inline]
    pub fn check_type(&mut self, ty: Ty, scalars: &[Value]) -> Result<()> {
        let fits = self.scalar_count(ty)? == scalars.len()
            && match self.types[ty].element {
                TypeId::VOID => {
                    let leaves = self.leaves(ty)?;
                    scalars.iter().map(|&scalar| self.b.ty(scalar)).eq(leaves)
                }
                element => scalars.iter().all(|&scalar| self.b.ty(scalar) == element),
            };
        ensure!(fits, "the operands do not give a value of the type %{}", self.types[ty].id);
        Ok(())
    }

    #[inline]
    pub fn define(&mut self, id: u32, ty: Ty, scalars: &[Value]) -> Result<()> {
        if let (Kind::Pointer(..), []) = (self.types[ty].kind, scalars) {
            return Err(crate::variable_pointer::refusal());
        }
        self.check_type(ty, scalars)?;
        // For so few, this is quicker than a call of `memcpy`.
        scalars.iter().for_each(|&scalar| self.pool.push(scalar));
        self.set(id, Item::Data(ty, (self.pool.len() - scalars.len()) as u32))
    }

    /// `undef`, or zeros.
    pub fn filled(&mut self, ty: Ty, is_zero: bool) -> Result<Scalars> {
        let leaves = self.leaves(ty)?;
        Ok(leaves
            .iter()
            .map(|&ty| if is_zero { self.b.bits(ty, 0) } else { self.b.undef(ty) })
            .collect())
    }

    /// Applies `compute` to the matching components of `N` operands.
    #[inline]
    pub fn each<const N: usize>(
        &mut self,
        operands: &[u32],
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Scalars> {
        ensure!(operands.len() >= N, "the instruction has too few operands");
        let mut values: [Scalars; N] = std::array::from_fn(|_| Scalars::new());
        values[0] = self.get(operands[0])?;
        let count = values[0].len();
        ensure!((1..=16).contains(&count), "%{} is no scalar, vector or matrix", operands[0]);
        for index in 1..N {
            values[index] = self.sized(operands[index], count)?;
        }
        Ok((0..count).map(|lane| compute(self, std::array::from_fn(|n| values[n][lane]))).collect())
    }
}
