//! Prints a function and its instructions.

use super::value::{escaped, quoted_name};
use super::{Appendix, keywords, operand_list, separated, write_binding};
use crate::intrinsic::signature;
use crate::{
    BlockId, EntityRef, Flags, Function, InstId, Intrinsic, Module, Op, Ordering, Param, Scope,
    Type, TypeId, Types, Value, ValueKind, text,
};
use std::fmt::{self, Display, Formatter};

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    value_names: Vec<String>,
    block_names: Vec<String>,
}

pub(super) fn write(
    f: &mut Formatter,
    module: &Module,
    function: &Function,
    source: &str,
    appendix: &mut Appendix,
) -> fmt::Result {
    let printer = Printer::new(module, function, source);
    printer.header(f, appendix)?;
    for block in function.block_ids() {
        writeln!(
            f,
            "{}{}:",
            if block == BlockId::ENTRY { "" } else { "\n" },
            printer.block_names[block.index()]
        )?;
        for id in function.block_insts(block) {
            f.write_str("  ")?;
            if function[id].ty != TypeId::VOID {
                write!(f, "{} = ", printer.value(id.into()))?;
            }
            printer.instruction(f, id, block, appendix)?;
            printer.attachments(f, id, appendix)?;
            f.write_str("\n")?;
        }
    }
    f.write_str("}\n\n")
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, function: &'a Function, source: &str) -> Self {
        let mut block_names: Vec<String> =
            function.block_ids().map(|block| function.block_name(block).to_owned()).collect();
        let mut value_names = vec![String::new(); function.insts.len()];
        // Of the instructions that one line became, the last has its result.
        for (inst, name) in function.insts.iter().zip(&mut value_names).rev() {
            *name = text::value_name_at(source, inst.offset).unwrap_or_default();
        }
        let mut taken = rustc_hash::FxHashSet::default();
        for name in block_names
            .iter_mut()
            .chain(value_names.iter_mut().rev())
            .filter(|name| !name.is_empty())
        {
            *name = if taken.insert(name.clone()) {
                quoted_name(name).to_string()
            } else {
                String::new()
            };
        }
        let mut numbers = 0u32..;
        let mut number = |name: &mut String| {
            if name.is_empty() {
                *name = numbers.next().unwrap_or_default().to_string();
            }
        };
        value_names[..function.params.len()].iter_mut().for_each(&mut number);
        for block in function.block_ids() {
            number(&mut block_names[block.index()]);
            function
                .block_insts(block)
                .filter(|&id| function[id].ty != TypeId::VOID)
                .for_each(|id| number(&mut value_names[id.index()]));
        }
        Self { module, function, value_names, block_names }
    }

    fn header(&self, f: &mut Formatter, appendix: &mut Appendix) -> fmt::Result {
        let function = self.function;
        f.write_str("define ")?;
        write_binding(f, function.linkage, function.visibility)?;
        let params =
            separated(function.params.iter().zip(&self.value_names), |f, (param, name)| {
                write!(f, "{} ", self.ty(param.ty))?;
                write_parameter_attributes(f, param)?;
                if let Some(ty) = param.byref {
                    write!(f, "byref({}) ", self.ty(ty))?;
                }
                write!(f, "%{name}")
            });
        let inreg = if function.return_inreg { "inreg " } else { "" };
        let extension = match function.return_extension {
            Some(crate::CastOp::SExt) => "signext ",
            Some(_) => "zeroext ",
            None => "",
        };
        write!(
            f,
            "{} {inreg}{extension}{} @{}({params}) ",
            function.call_conv.name(),
            self.ty(function.return_type),
            quoted_name(&function.name)
        )?;
        for (key, value) in &function.attributes {
            write!(f, "\"{}\"=\"{}\" ", escaped(key.as_bytes()), escaped(value.as_bytes()))?;
        }
        for (kind, operands) in &function.kernel_notes {
            write!(f, "!{} !{} ", kind.name(), appendix.node(operand_list(operands)))?;
        }
        f.write_str("{\n")
    }

    fn ty(&self, ty: TypeId) -> impl Display + 'a {
        self.module.types.display(ty)
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    fn value(&self, value: Value) -> impl Display + '_ {
        fmt::from_fn(move |f| match value.kind() {
            ValueKind::Inst(id) => write!(f, "%{}", self.value_names[id.index()]),
            ValueKind::Const(id) => self.module.display_constant(id).fmt(f),
        })
    }

    fn typed<'s>(&'s self, values: &'s [Value]) -> impl Display + 's {
        separated(values, move |f, &value| {
            write!(f, "{} {}", self.ty(self.type_of(value)), self.value(value))
        })
    }

    fn instruction(
        &self,
        f: &mut Formatter,
        id: InstId,
        block: BlockId,
        appendix: &mut Appendix,
    ) -> fmt::Result {
        let (inst, args) = (&self.function[id], self.function.args(id));
        let (ty, flags, all) = (self.ty(inst.ty), keywords(inst.flags), self.typed(args));
        let pair =
            fmt::from_fn(|f| write!(f, "{}, {}", self.typed(&args[..1]), self.value(args[1])));
        let target =
            |index: usize| &self.block_names[self.function.successors(block)[index].index()];
        let atomic = |ordering| if ordering == Ordering::NotAtomic { "" } else { "atomic " };
        let order = |scope, ordering| synchronization(scope, ordering, inst.flags);
        match inst.op {
            Op::Param => Ok(()),
            Op::Binary(op) => write!(f, "{} {flags}{pair}", op.name()),
            Op::FNeg => write!(f, "fneg {flags}{all}"),
            Op::Cast(op) => write!(f, "{} {flags}{all} to {ty}", op.name()),
            Op::Freeze => write!(f, "freeze {all}"),
            Op::ICmp(predicate) => write!(f, "icmp {flags}{} {pair}", predicate.name()),
            Op::FCmp(predicate) => write!(f, "fcmp {flags}{} {pair}", predicate.name()),
            Op::Select => write!(f, "select {flags}{all}"),
            Op::ExtractElement => write!(f, "extractelement {all}"),
            Op::InsertElement => write!(f, "insertelement {all}"),
            Op::Shuffle(_) => {
                let mask = self.function.shuffle_mask(id);
                let lanes = separated(mask, |f, &lane| {
                    if lane == Function::UNDEFINED_LANE {
                        f.write_str("i32 poison")
                    } else {
                        write!(f, "i32 {lane}")
                    }
                });
                write!(f, "shufflevector {all}, <{} x i32> <{lanes}>", mask.len())
            }
            Op::ExtractValue(index) => write!(f, "extractvalue {all}, {index}"),
            Op::InsertValue(index) => write!(f, "insertvalue {all}, {index}"),
            Op::PtrAdd { stride } => {
                write!(f, "getelementptr {}", flags.to_string().replace("nsw", "nusw"))?;
                if stride == 1 {
                    write!(f, "i8, {all}")
                } else {
                    write!(f, "[{stride} x i8], {all}")
                }
            }
            Op::Alloca { size, align_log2 } => {
                write!(f, "alloca [{size} x i8], align {}, addrspace(5)", 1u32 << align_log2)
            }
            Op::Load(access) => write!(
                f,
                "load {}{flags}{ty}, {all}{}, align {}",
                atomic(access.ordering),
                order(access.scope, access.ordering),
                access.align()
            ),
            Op::Store(access) => write!(
                f,
                "store {}{flags}{all}{}, align {}",
                atomic(access.ordering),
                order(access.scope, access.ordering),
                access.align()
            ),
            Op::AtomicRmw(op, access) => write!(
                f,
                "atomicrmw {flags}{} {all}{}, align {}",
                op.name(),
                order(access.scope, access.ordering),
                access.align()
            ),
            Op::CmpXchg(access, failure) => write!(
                f,
                "cmpxchg {flags}{all}{} {}, align {}",
                order(access.scope, access.ordering),
                failure.name(),
                access.align()
            ),
            Op::Fence(ordering, scope) => write!(f, "fence{}", order(scope, ordering)),
            Op::Call(intrinsic) if inst.flags.transfer_align() > 1 => {
                let (pointers, align) =
                    (intrinsic.transfer_pointers(), inst.flags.transfer_align());
                let all = separated(args.iter().enumerate(), |f, (index, &arg)| {
                    write!(f, "{} ", self.ty(self.module.type_of(self.function, arg)))?;
                    if index < pointers {
                        write!(f, "align {align} ")?;
                    }
                    write!(f, "{}", self.value(arg))
                });
                write!(f, "call void @{}({all})", self.declare(intrinsic, id, appendix))
            }
            Op::Call(intrinsic) if intrinsic.takes_text() => {
                let (values, text) = args.split_at(args.len() - 1);
                let mut text = format!("!\"{}\"", escaped(self.module.text_of(text[0]).as_bytes()));
                if intrinsic != Intrinsic::FpTruncRound {
                    text = format!("!{}", appendix.node(text));
                }
                let (name, comma) = (
                    self.declare(intrinsic, id, appendix),
                    if values.is_empty() { "" } else { ", " },
                );
                write!(f, "call {flags}{ty} @{name}({}{comma}metadata {text})", self.typed(values))
            }
            Op::Call(intrinsic) => {
                write!(f, "call {flags}{ty} @{}({all})", self.declare(intrinsic, id, appendix))
            }
            Op::CallFunction(index) => {
                let callee = &self.module.functions[index as usize];
                let (convention, name) = (callee.call_conv.name(), quoted_name(&callee.name));
                write!(f, "call {flags}{convention} {ty} @{name}({all})")
            }
            Op::Asm(index) => {
                let asm = &self.module.inline_asm[index as usize];
                let effects = if asm.side_effects { "sideeffect " } else { "" };
                write!(
                    f,
                    "call {ty} asm {effects}\"{}\", \"{}\"({all})",
                    escaped(asm.text.as_bytes()),
                    escaped(asm.constraints.as_bytes())
                )
            }
            Op::Phi(_) => {
                let entries =
                    separated(args.iter().zip(self.function.incoming(id)), |f, (&value, from)| {
                        write!(f, "[ {}, %{} ]", self.value(value), self.block_names[from.index()])
                    });
                write!(f, "phi {flags}{ty} {entries}")
            }
            Op::Br => write!(f, "br label %{}", target(0)),
            Op::CondBr => write!(f, "br {all}, label %{}, label %{}", target(0), target(1)),
            Op::Switch => {
                writeln!(f, "switch {}, label %{} [", self.typed(&args[..1]), target(0))?;
                (1..args.len()).try_for_each(|case| {
                    writeln!(f, "    {}, label %{}", self.typed(&args[case..=case]), target(case))
                })?;
                f.write_str("  ]")
            }
            Op::Ret if args.is_empty() => f.write_str("ret void"),
            Op::Ret => write!(f, "ret {all}"),
            Op::Unreachable => f.write_str("unreachable"),
        }
    }

    /// Gives the callee's name, with a suffix for each type that its signature leaves open.
    fn declare(&self, intrinsic: Intrinsic, id: InstId, appendix: &mut Appendix) -> String {
        let (types, result) = (&self.module.types, self.function[id].ty);
        let args: Vec<TypeId> =
            self.function.args(id).iter().map(|&arg| self.type_of(arg)).collect();
        let mut name = intrinsic.full_name();
        for ty in signature::open_types(types, &intrinsic.signature(), result, &args) {
            name += ".";
            mangle(types, ty, &mut name);
        }
        let params = separated(args.iter().zip(1..), |f, (&ty, number)| {
            match intrinsic.takes_text() && number == args.len() {
                true => f.write_str("metadata"),
                false => self.ty(ty).fmt(f),
            }
        });
        appendix.declarations.insert(format!("declare {} @{name}({params})", self.ty(result)));
        name
    }

    fn attachments(&self, f: &mut Formatter, id: InstId, appendix: &mut Appendix) -> fmt::Result {
        let inst = &self.function[id];
        let ulps = if inst.flags.contains(Flags::ULP_2_5) { "float 2.5" } else { "float 1.0" };
        let plain = [
            (Flags::INVARIANT, "invariant.load", ""),
            (Flags::UNIFORM, "amdgpu.uniform", ""),
            (Flags::NOCLOBBER, "amdgpu.noclobber", ""),
            (Flags::NONTEMPORAL, "nontemporal", "i32 1"),
            (Flags::ULP_1, "fpmath", ulps),
            (Flags::NO_FINE_GRAINED, "amdgpu.no.fine.grained.memory", ""),
            (Flags::NO_REMOTE, "amdgpu.no.remote.memory", ""),
            (Flags::IGNORES_DENORMALS, "amdgpu.ignore.denormal.mode", ""),
            (Flags::ORDERS_ONLY_LDS, "mmra", r#"!"amdgpu-synchronize-as", !"local""#),
        ];
        for (_, kind, operands) in plain.into_iter().filter(|row| inst.flags.contains(row.0)) {
            write!(f, ", !{kind} !{}", appendix.node(operands.into()))?;
        }
        let Some((low, high)) = self.function.range(id) else { return Ok(()) };
        let ty = self.module.types.scalar(inst.ty);
        let bounds = separated([low, high], |f, bound| {
            write!(f, "{} ", self.ty(ty)).and_then(|()| self.module.write_bits(f, ty, bound.into()))
        });
        write!(f, ", !range !{}", appendix.node(bounds.to_string()))
    }
}

fn write_parameter_attributes(f: &mut Formatter, param: &Param) -> fmt::Result {
    let words = [
        (param.inreg, "inreg "),
        (param.noalias, "noalias "),
        (param.signext, "signext "),
        (param.zeroext, "zeroext "),
    ];
    words.into_iter().filter(|word| word.0).try_for_each(|(_, word)| f.write_str(word))?;
    if param.align != 0 {
        write!(f, "align {} ", param.align)?;
    }
    if param.dereferenceable != 0 {
        write!(f, "dereferenceable({}) ", param.dereferenceable)?;
    }
    Ok(())
}

fn synchronization(scope: Scope, ordering: Ordering, flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        match (scope, flags.contains(Flags::ONE_ADDRESS_SPACE)) {
            _ if ordering == Ordering::NotAtomic => return Ok(()),
            (Scope::System, false) => {}
            (Scope::System, true) => f.write_str(" syncscope(\"one-as\")")?,
            (_, one) => {
                write!(f, " syncscope(\"{}{}\")", scope.name(), if one { "-one-as" } else { "" })?
            }
        }
        write!(f, " {}", ordering.name())
    })
}

fn mangle(types: &Types, ty: TypeId, name: &mut String) {
    match types[ty] {
        Type::Int(bits) => *name += &format!("i{bits}"),
        Type::Ptr(space) => *name += &format!("p{space}"),
        Type::BFloat => *name += "bf16",
        Type::Vector(element, len) => {
            *name += &format!("v{len}");
            mangle(types, element, name);
        }
        Type::Struct(_) => {
            *name += "sl_";
            types.fields(ty).iter().for_each(|&field| mangle(types, field, name));
            *name += "s";
        }
        _ => *name += &format!("f{}", types.bits(ty)),
    }
}
