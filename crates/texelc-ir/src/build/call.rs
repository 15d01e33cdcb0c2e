//! Calls: each callee's name is resolved once, and its signature is matched once.

use super::retired::RetiredCallee;
use super::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::intrinsic::{lacking, relations, signature, stems};
use crate::{CastOp, Constant, Error, Flags, InstId, Intrinsic, Op, TypeId};
use smallvec::SmallVec;
use std::sync::Arc;
use texelc_isa::image::{ImageKind, RayOp};

/// A resolved callee.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CalleeId {
    /// An index into the builder's intrinsics.
    Intrinsic(u32),
    /// An index into the builder's retired intrinsics.
    Retired(u32),
    /// An index into the names of the called functions, which may be defined later.
    Function(u32),
    /// A hint that returns nothing. Its arguments need not be read.
    Dropped,
    /// A hint that returns its first argument.
    Identity,
    /// The same, in another address space.
    SpaceCast,
    /// A question that may always be answered with 0. Its arguments need not be read.
    Zero,
    /// Likewise for a value that means nothing.
    Undefined,
}

impl CalleeId {
    pub fn ignores_arguments(self) -> bool {
        matches!(self, Self::Dropped | Self::Zero | Self::Undefined)
    }
}

#[derive(Default)]
pub(super) struct Callees {
    current: Vec<Callee>,
    /// The index of each of those.
    by_name: rustc_hash::FxHashMap<Box<str>, u32>,
    /// Those whose last match has a type of this module's own.
    matched_here: Vec<u32>,
    retired: Vec<Arc<RetiredCallee>>,
    functions: Vec<String>,
}

impl Callees {
    /// Keeps what holds in every module.
    pub fn start_module(&mut self) {
        const MOST_KEPT: usize = 4096;
        if self.current.len() > MOST_KEPT {
            *self = Self::default();
        }
        for index in self.matched_here.drain(..) {
            self.current[index as usize].matched.clear();
        }
        self.retired.clear();
        self.functions.clear();
    }
}

struct Callee {
    intrinsic: Intrinsic,
    /// The result and argument types of the last call that matched the signature.
    matched: Vec<TypeId>,
    /// A bit for each argument that must be a constant.
    immediates: u32,
}

impl Builder {
    pub fn callee(&mut self, name: &str) -> Result<CalleeId> {
        if let Some(&index) = self.callees.by_name.get(name) {
            return Ok(CalleeId::Intrinsic(index));
        }
        if let Some(intrinsic) = Intrinsic::resolve(name) {
            self.callees.by_name.insert(name.into(), self.callees.current.len() as u32);
            self.callees.current.push(Callee { intrinsic, matched: Vec::new(), immediates: 0 });
            return Ok(CalleeId::Intrinsic(self.callees.current.len() as u32 - 1));
        }
        if let Some(retired) = RetiredCallee::resolve(name) {
            self.evidence.retired |= retired.is_ancient();
            self.callees.retired.push(Arc::new(retired));
            return Ok(CalleeId::Retired(self.callees.retired.len() as u32 - 1));
        }
        let Some(rest) = name.strip_prefix("llvm.") else {
            self.callees.functions.push(name.into());
            return Ok(CalleeId::Function(self.callees.functions.len() as u32 - 1));
        };
        let hint = stems(rest).find_map(|stem| match stem {
            "lifetime.start"
            | "lifetime.end"
            | "assume"
            | "donothing"
            | "sideeffect"
            | "dbg.value"
            | "dbg.declare"
            | "dbg.label"
            | "dbg.assign"
            | "dbg.addr"
            | "experimental.noalias.scope.decl"
            | "invariant.end"
            | "var.annotation"
            | "prefetch"
            | "amdgcn.s.prefetch.data"
            | "amdgcn.s.buffer.prefetch.data"
            | "amdgcn.flat.prefetch"
            | "amdgcn.global.prefetch"
            | "amdgcn.unreachable"
            | "amdgcn.sched.barrier"
            | "amdgcn.sched.group.barrier"
            | "amdgcn.iglp.opt" => Some(CalleeId::Dropped),
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation"
            | "launder.invariant.group"
            | "strip.invariant.group" => Some(CalleeId::Identity),
            "amdgcn.addrspacecast.nonnull" => Some(CalleeId::SpaceCast),
            "returnaddress" | "is.constant" => Some(CalleeId::Zero),
            "invariant.start" => Some(CalleeId::Undefined),
            _ if stem == "amdgcn.dead" || stem.starts_with("amdgcn.dead.") => {
                Some(CalleeId::Undefined)
            }
            _ => None,
        });
        hint.ok_or_else(|| {
            if lacking::is_lacking(name) {
                return self
                    .error(format!(
                        "texelc does not support the intrinsic `{}`",
                        name.escape_debug()
                    ))
                    .help("write it with other operations, or compile this file with llc");
            }
            let error =
                self.error(format!("unknown or unsupported intrinsic `{}`", name.escape_debug()));
            match Intrinsic::suggest(name) {
                Some(known) => error.help(format!("did you mean `{known}`?")),
                None => error,
            }
        })
    }

    /// For an intrinsic that has just been called, itself and a bit for each argument that must be a constant.
    pub fn immediates(&self, callee: CalleeId) -> Option<(Intrinsic, u32)> {
        let CalleeId::Intrinsic(index) = callee else { return None };
        let Callee { intrinsic, immediates, .. } = self.callees.current[index as usize];
        Some((intrinsic, immediates))
    }

    /// For `memcpy`, `memmove` and `memset`, how many pointers they take; otherwise 0.
    #[inline]
    pub fn transfer_pointers(&self, callee: CalleeId) -> usize {
        let CalleeId::Intrinsic(index) = callee else { return 0 };
        self.callees.current[index as usize].intrinsic.transfer_pointers()
    }

    /// Whether the last argument is a metadata string.
    #[inline]
    pub fn takes_text(&self, callee: CalleeId) -> bool {
        matches!(callee, CalleeId::Intrinsic(index) if self.callees.current[index as usize].intrinsic.takes_text())
    }

    /// The argument that stands for a metadata string.
    pub fn text_argument(&mut self, text: &[u8]) -> Result<Operand> {
        self.charge(text.len())?;
        self.module.texts.push(String::from_utf8_lossy(text).into_owned());
        Ok(self.i32(self.module.texts.len() as u32 - 1))
    }

    /// `offsets` holds where each argument starts in the source, if that is known.
    #[inline(always)]
    pub fn call(
        &mut self,
        callee: CalleeId,
        ty: TypeId,
        flags: Flags,
        args: &[Operand],
        offsets: &[u32],
    ) -> Result<Operand> {
        let CalleeId::Intrinsic(index) = callee else {
            return self.call_other(callee, ty, args, offsets);
        };
        let callee = &self.callees.current[index as usize];
        let seen_before = callee.matched.split_first().is_some_and(|(&result, params)| {
            result == ty
                && params.len() == args.len()
                && params.iter().zip(args).all(|(&ty, arg)| ty == arg.ty)
        });
        if !seen_before {
            self.match_anew(index, ty, args)?;
        }
        let Callee { intrinsic, immediates, .. } = self.callees.current[index as usize];
        if let Some(index) = self.first_variable(immediates, args) {
            return Err(self.not_immediate(
                &intrinsic.full_name(),
                &intrinsic.signature(),
                index,
                offsets,
            ));
        }
        Ok(self.push(Op::Call(intrinsic), ty, flags, args))
    }

    #[inline(never)]
    fn match_anew(&mut self, index: u32, ty: TypeId, args: &[Operand]) -> Result<()> {
        let immediates =
            self.match_signature(self.callees.current[index as usize].intrinsic, ty, args)?;
        let callee = &mut self.callees.current[index as usize];
        callee.matched = [ty].into_iter().chain(args.iter().map(|arg| arg.ty)).collect();
        callee.immediates = immediates;
        if !callee.matched.iter().all(|ty| ty.is_universal()) {
            self.callees.matched_here.push(index);
        }
        Ok(())
    }

    #[inline(never)]
    fn call_other(
        &mut self,
        callee: CalleeId,
        ty: TypeId,
        args: &[Operand],
        offsets: &[u32],
    ) -> Result<Operand> {
        match (callee, args.first()) {
            (CalleeId::Retired(index), _) => self.call_retired(
                &Arc::clone(&self.callees.retired[index as usize]),
                ty,
                args,
                offsets,
            ),
            (CalleeId::Function(index), _) => {
                Ok(self.push(Op::CallFunction(index), ty, Flags::empty(), args))
            }
            (CalleeId::Identity, Some(&value)) => {
                self.cast(CastOp::Bitcast, Flags::empty(), value, ty)
            }
            (CalleeId::SpaceCast, Some(&pointer)) => {
                self.cast(CastOp::AddrSpaceCast, Flags::empty(), pointer, ty)
            }
            (CalleeId::Zero, _) => {
                self.expect_value_type(ty).map(|()| self.constant(ty, Constant::Zero))
            }
            (CalleeId::Undefined, _) => self.expect_value_type(ty).map(|()| self.undef(ty)),
            (CalleeId::Dropped, _) if ty == TypeId::VOID => Ok(self.undef(ty)),
            _ => Err(self.error("this call has the wrong signature")),
        }
    }

    /// Points each call between functions at its callee, now that all have been read.
    pub(super) fn link_calls(&mut self) -> Result<()> {
        if self.callees.functions.is_empty() {
            return Ok(());
        }
        let module = &self.module;
        let defined: rustc_hash::FxHashMap<&str, u32> =
            module.functions.iter().map(|function| function.name.as_str()).zip(0..).collect();
        let index_of = |name: &String| Ok(defined.get(self.behind_aliases(name)?.0).copied());
        let indices: Vec<Option<u32>> =
            self.callees.functions.iter().map(index_of).collect::<Result<_>>()?;
        let mut links = Vec::new();
        for (caller, function) in module.functions.iter().enumerate() {
            for (id, inst) in (0..).map(InstId).zip(&function.insts) {
                let Op::CallFunction(callee) = inst.op else { continue };
                let name = &self.callees.functions[callee as usize];
                let index = indices[callee as usize].ok_or_else(|| {
                    Error::at(inst.offset, format!("{name:?} has no body, and is not an intrinsic"))
                        .help("calls are inlined, so link the callee in first, as `llvm-link` does")
                })?;
                let callee = &module.functions[index as usize];
                let types = function.args(id).iter().map(|&arg| module.type_of(function, arg));
                ensure!(
                    inst.ty == callee.return_type
                        && types.eq(callee.params.iter().map(|param| param.ty)),
                    inst.offset,
                    "the types in this call are not those that {name:?} is defined with"
                );
                links.push((caller, id.0 as usize, index));
            }
        }
        for (caller, inst, index) in links {
            self.module.functions[caller].insts[inst].op = Op::CallFunction(index);
        }
        Ok(())
    }

    fn match_signature(&self, intrinsic: Intrinsic, ty: TypeId, args: &[Operand]) -> Result<u32> {
        let types: SmallVec<[TypeId; 24]> = args.iter().map(|arg| arg.ty).collect();
        let text = intrinsic.signature();
        let immediates = signature::check(&self.module.types, &text, ty, &types)
            .map_err(|cause| self.wrong_signature(&intrinsic.full_name(), &text, &cause))?;
        if let Some(cause) = relations::objection(&self.module.types, intrinsic, ty, &types) {
            return Err(self.wrong_signature(&intrinsic.full_name(), &text, cause));
        }
        if let Intrinsic::Image(image) = intrinsic
            && let ImageKind::Ray(ray) = image.op.kind()
        {
            let node = if ray == RayOp::Bvh { TypeId::I32 } else { TypeId::I64 };
            ensure!(
                types[0] == node,
                self.offset,
                "the name of this intrinsic must end in the type of its node pointer, {}",
                self.show(types[0])
            );
        }
        Ok(immediates)
    }

    pub(super) fn wrong_signature(&self, name: &str, text: &str, cause: &str) -> Box<Error> {
        let names: Vec<_> = signature::split(text).1.map(|parameter| parameter.name).collect();
        self.error(format!("`{name}` {cause}"))
            .help(format!("its arguments are ({})", names.join(", ")))
    }

    /// The first of the arguments with a bit in `immediates` that is not a number.
    #[inline]
    pub(super) fn first_variable(&self, mut immediates: u32, args: &[Operand]) -> Option<usize> {
        while immediates != 0 {
            let index = immediates.trailing_zeros() as usize;
            immediates &= immediates - 1;
            if !args[index]
                .value
                .as_const()
                .is_some_and(|id| matches!(self.module.constants[id], Constant::Bits(_)))
            {
                return Some(index);
            }
        }
        None
    }

    #[cold]
    pub(super) fn not_immediate(
        &self,
        name: &str,
        text: &str,
        index: usize,
        offsets: &[u32],
    ) -> Box<Error> {
        let parameter = signature::split(text).1.nth(index).map_or("", |parameter| parameter.name);
        let message =
            format!("argument {} (`{parameter}`) of `{name}` must be a constant", index + 1);
        Error::at(offsets.get(index).copied().unwrap_or(self.offset), message)
            .help("it becomes a field of the instruction, so write a number here")
    }
}
