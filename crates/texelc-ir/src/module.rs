//! A module: functions, globals and what they share.

use crate::inst::keywords;
use crate::{ConstId, Constant, Constants, Function, InlineAsm, TypeId, Types, Value, ValueKind};
use cranelift_entity::{EntityRef, entity_impl};
use smallvec::SmallVec;

/// An index into [`Module::globals`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

keywords! {
    /// How a symbol binds.
    Linkage {
        External = "external", Internal = "internal", Private = "private", Weak = "weak",
    }
}

keywords! {
    /// Who sees a symbol.
    Visibility {
        Default = "default", Hidden = "hidden", Protected = "protected",
    }
}

/// A global variable.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name, unescaped and without the `@`.
    pub name: String,
    /// Where its definition starts in the source text.
    pub offset: u32,
    /// The type of its contents.
    pub ty: TypeId,
    /// The memory that it lies in.
    pub address_space: u32,
    /// In bytes: the stated alignment, or else the type's.
    pub align: u32,
    /// It is never written.
    pub is_constant: bool,
    /// Its linkage.
    pub linkage: Linkage,
    /// Its visibility.
    pub visibility: Visibility,
    /// `None` if it is defined elsewhere. See [`Constants::memory_image`].
    pub initializer: Option<ConstId>,
    /// The address that `!absolute_symbol` gives it, if that allows only one.
    pub fixed_address: Option<u32>,
}

impl Global {
    /// Applies `!absolute_symbol`, whose operands are a half-open range of addresses.
    pub(crate) fn confine_to(&mut self, range: &[Metadata]) {
        if let &[Metadata::Int(low), Metadata::Int(high)] = range
            && high.checked_sub(low) == Some(1)
        {
            self.fixed_address = low.try_into().ok();
        }
    }

    /// A stand-in for a global whose definition has yet to be read.
    pub(crate) fn external(name: String, address_space: u32, offset: u32) -> Self {
        Self {
            name,
            offset,
            ty: TypeId::I8,
            address_space,
            align: 1,
            is_constant: false,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            initializer: None,
            fixed_address: None,
        }
    }
}

/// An operand of a metadata node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Metadata {
    /// An integer, zero-extended.
    Int(u64),
    /// A string.
    Bytes(SmallVec<[u8; 16]>),
}

impl Metadata {
    pub(crate) fn string(bytes: &[u8]) -> Self {
        Self::Bytes(SmallVec::from_slice(bytes))
    }
}

/// A checked module. `module[global_id]` gives a [`Global`].
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Empty unless it was read from bitcode with debug information.
    pub debug_lines: crate::DebugLines,
    /// `target triple`, or empty.
    pub triple: String,
    /// `source_filename`, or empty.
    pub source_filename: String,
    /// All types.
    pub types: Types,
    /// All constants.
    pub constants: Constants,
    /// Global variables.
    pub globals: Vec<Global>,
    /// The functions that have a body, in source order.
    pub functions: Vec<Function>,
    /// The targets of [`Op::Asm`](crate::Op::Asm).
    pub inline_asm: Vec<InlineAsm>,
    /// The metadata strings that intrinsics take; see [`Module::text_of`].
    pub texts: Vec<String>,
    /// The operands of `!amdgpu.pal.metadata.msgpack` (one string) or else of
    /// `!amdgpu.pal.metadata` (integers: register, value, register, value...).
    pub pal_metadata: Vec<Metadata>,
    /// The flag `amdhsa_code_object_version`, such as 600 for version 6.
    pub code_object_version: Option<u64>,
    /// The strings of `!llvm.printf.fmts`, by which a runtime reads what a kernel has printed.
    pub printf_formats: Vec<Metadata>,
    /// The type `bfloat` occurs.
    pub names_bfloat: bool,
    /// Some image call is [retired](crate::Retired), so GFX10 and later need
    /// [`read_upgraded`](crate::read_upgraded).
    pub calls_retired_images: bool,
    /// Calls that old compilers took, although they mean little.
    pub warnings: Vec<crate::Error>,
}

impl std::ops::Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl Module {
    /// The type of an operand in `function`.
    #[inline]
    pub fn type_of(&self, function: &Function, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Inst(id) => function[id].ty,
            ValueKind::Const(id) => self.constants.ty(id),
        }
    }

    /// The bits of a constant scalar operand, zero-extended, if they fit.
    #[inline]
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        match self.constants[value.as_const()?] {
            Constant::Bits(bits) => bits.try_into().ok(),
            _ => None,
        }
    }

    /// The value of a constant integer of up to 64 bits, read as signed.
    #[inline]
    pub fn signed_of(&self, value: Value) -> Option<i64> {
        let bits = self.bits_of(value)?;
        let unused = 64u32.checked_sub(self.types.bits(self.constants.ty(value.as_const()?)))?;
        Some((bits as i64) << unused >> unused)
    }

    /// The metadata string that an intrinsic's last argument stands for.
    pub fn text_of(&self, argument: Value) -> &str {
        self.texts.get(self.immediate(argument) as usize).map_or("", String::as_str)
    }

    /// The value of an immediate argument, which the checker has found to be a constant.
    #[inline]
    pub fn immediate(&self, value: Value) -> u32 {
        self.bits_of(value).unwrap_or(0) as u32
    }
}
