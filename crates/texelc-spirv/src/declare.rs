//! The declarations before the functions, and constants.

use crate::error::{Result, at, ensure, error, invalid, unsupported};
use crate::translator::{Item, Scalars, Translator};
use crate::types::{Kind, Ty};
use crate::words::{HEADER_WORDS, Inst, instructions, known};
use crate::{SpecConstant, SpecValue};
use spirv::{BuiltIn, Op, StorageClass};
use texelc_ir::{BlockId, TypeId, Value};

impl<'a> Translator<'a, '_> {
    pub fn declarations(&mut self) -> Result<()> {
        let mut initialized = Vec::new();
        for inst in instructions(self.words, HEADER_WORDS) {
            let inst = inst?;
            if inst.op == Op::Function {
                break;
            }
            self.b.offset = inst.offset;
            let declared = self.declaration(inst).and_then(|()| self.check_progress());
            declared.map_err(at(inst.offset))?;
            if let (Op::Variable, &[_, id, class, _]) = (inst.op, inst.operands)
                && class == StorageClass::Output as u32
            {
                initialized.push(id);
            }
        }
        for &(id, offset) in &self.outline.functions {
            self.set(id, Item::Function(offset, false)).map_err(at(offset))?;
        }
        self.b.offset = self.outline.offset;
        self.begin_stage()?;
        // These are written even if the shader never names them.
        initialized.sort_unstable();
        for id in self.outline.interface {
            if initialized.binary_search(id).is_ok() {
                self.pointer(*id)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn declaration(&mut self, inst: Inst<'a>) -> Result<()> {
        use Op::*;
        match inst.op {
            Nop | Capability | Extension | MemoryModel | EntryPoint | ExecutionMode
            | ExecutionModeId | Source | SourceContinued | SourceExtension | String
            | MemberName | ModuleProcessed | Line | NoLine | DecorationGroup | DecorateString
            | MemberDecorateString => Ok(()),
            Name | Decorate | DecorateId | MemberDecorate | GroupDecorate | GroupMemberDecorate => {
                self.decorations.read(inst)
            }
            ExtInstImport => match inst.string(1).0.as_str() {
                "GLSL.std.450" => self.set(inst.at(0)?, Item::Glsl),
                name if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => {
                    self.set(inst.at(0)?, Item::NonSemantic)
                }
                name => Err(unsupported(format_args!("the instruction set {name:?}"))),
            },
            ExtInst | ExtInstWithForwardRefsKHR => match self.item(inst.at(2)?)? {
                Item::NonSemantic => Ok(()),
                _ => Err(invalid("this instruction must be in a function")),
            },
            TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeImage
            | TypeSampler | TypeSampledImage | TypeArray | TypeRuntimeArray | TypeStruct
            | TypePointer | TypeForwardPointer | TypeFunction => self.declare_type(inst),
            Variable => self.set(inst.at(1)?, Item::Global(inst.offset)),
            Undef
            | ConstantNull
            | ConstantTrue
            | ConstantFalse
            | Constant
            | ConstantComposite
            | ConstantCompositeReplicateEXT
            | SpecConstantTrue
            | SpecConstantFalse
            | SpecConstant
            | SpecConstantComposite
            | SpecConstantCompositeReplicateEXT
            | SpecConstantOp => self.declare_constant(inst),
            other => Err(unsupported(format_args!("Op{other:?} outside a function"))),
        }
    }

    #[inline(never)]
    fn declare_constant(&mut self, inst: Inst) -> Result<()> {
        use Op::*;
        let [ty, id] = inst.first()?;
        let ty = self.ty(ty)?;
        let scalars = match inst.op {
            Undef | ConstantNull => self.filled(ty, inst.op == ConstantNull)?,
            ConstantComposite | SpecConstantComposite => self.construct(ty, inst.from(2))?,
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.replicate(ty, inst.at(2)?)?
            }
            SpecConstantOp => self.spec_operation(inst)?,
            _ => {
                return self
                    .scalar_constant(inst, ty)
                    .and_then(|value| self.define(id, ty, &[value]));
            }
        };
        self.define(id, ty, &scalars)?;
        if scalars.len() == 3 && self.decorations.of(id).built_in == Some(BuiltIn::WorkgroupSize) {
            self.interface.size_constant = Some(id);
        }
        Ok(())
    }

    fn scalar_constant(&mut self, inst: Inst, ty: Ty) -> Result<Value> {
        let (id, element) = (inst.at(1)?, self.types[ty].element);
        ensure!(matches!(self.types[ty].kind, Kind::Scalar), "Op{:?} needs a scalar type", inst.op);
        let bits = match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            _ if self.types[ty].size == 8 => u64::from(inst.at(3)?) << 32 | u64::from(inst.at(2)?),
            _ => inst.at(2)?.into(),
        };
        let mut value = self.b.bits(element, bits);
        if matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
            && let Some(spec_id) = self.decorations.of(id).spec_id
        {
            if let Some(given) =
                self.options.spec_constants.iter().rfind(|given| given.0 == spec_id)
            {
                value = self.specialized(element, given.1).ok_or_else(|| {
                    let ty = self.b.module.types.display(element);
                    let message =
                        format!("specialisation constant {spec_id} cannot be {:?}", given.1);
                    error(message, format!("its type is {ty}"))
                })?;
            }
            let (name, bits) =
                (self.spell(self.decorations.name(id)), self.b.bits_of(value).unwrap_or(0));
            self.reflection.spec_constants.push(SpecConstant { name, id: spec_id, bits });
        }
        Ok(value)
    }

    fn specialized(&mut self, ty: TypeId, value: SpecValue) -> Option<Value> {
        let (is_float, width) = (self.b.module.types.is_float(ty), self.width(ty));
        let number = match value {
            SpecValue::Float(number) => return is_float.then(|| self.b.float(ty, number)),
            SpecValue::Integer(number) if is_float => return Some(self.b.float(ty, number as f64)),
            SpecValue::Integer(number) => i128::from(number),
            SpecValue::Bits(bits) => bits.into(),
        };
        if ty == TypeId::I1 {
            return Some(self.b.bool(number != 0));
        }
        (-(1 << (width - 1))..1 << width).contains(&number).then(|| self.b.bits(ty, number as u64))
    }

    /// Translates the operation as any other, and then evaluates what that has made.
    fn spec_operation(&mut self, inst: Inst) -> Result<Scalars> {
        let [ty, id, number] = inst.first()?;
        let op = known(Op::from_u32, number, "opcode")?;
        let operands = [&[ty, id], inst.from(3)].concat();
        let (inner, ty) = (Inst { op, operands: &operands, ..inst }, self.ty(ty)?);
        let first = self.b[BlockId::ENTRY].body.len();
        let scalars = match op {
            Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert => {
                self.composite(inner, ty)?
            }
            _ => self.arithmetic(inner, ty)?,
        };
        self.check_progress()?;
        for position in first..self.b[BlockId::ENTRY].body.len() {
            let made = self.b[BlockId::ENTRY].body[position];
            self.b.refresh(made);
            let (what, args) = (self.b[made], Scalars::from_slice(self.b.args(made)));
            if let Some(constant) = self.b.evaluate(what.op, what.ty, &args) {
                self.b.replace(made, constant);
            }
        }
        Ok(scalars.iter().map(|&scalar| self.b.resolve(scalar)).collect())
    }
}
