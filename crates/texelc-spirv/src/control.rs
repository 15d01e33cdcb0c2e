//! Functions, blocks and branches, and the way from each instruction to its translation.

use crate::convergence::Loops;
use crate::decorations::Marks;
use crate::error::{Result, at, ensure, error, invalid};
use crate::limits;
use crate::translator::{Item, Scalars, Translator};
use crate::types::Ty;
use crate::words::{Inst, Instructions, instructions};
use smallvec::SmallVec;
use spirv::Op;
use texelc_ir::{BlockId, Intrinsic, TypeId};

/// A block of one call of a function. Calls inside it make it span several blocks of the IR.
#[derive(Clone, Copy)]
struct Label {
    /// The number of the call.
    call: u32,
    first: BlockId,
    /// Known once its terminator has been met.
    last: Option<BlockId>,
}

#[derive(Default)]
pub struct Calls {
    labels: SmallVec<[Label; 16]>,
    count: u32,
    depth: u32,
    pub loops: Loops,
}

/// One call that is being translated.
struct Frame<'a> {
    call: u32,
    /// The label whose instructions are being read.
    open: Option<usize>,
    /// Its first block has ended.
    has_branched: bool,
    phis: Vec<Inst<'a>>,
    /// The blocks that return, still without a terminator, and the ids that they return.
    returns: SmallVec<[(BlockId, Option<u32>); 2]>,
}

impl<'a> Translator<'a, '_> {
    /// Translates a function from the current block on, and leaves a block that follows it
    /// current. Gives the result, if there is one. It recurses as deep as calls nest.
    pub fn inline(&mut self, function: u32, arguments: &[Item]) -> Result<Item> {
        let Item::Function(offset, is_active) = self.item(function)? else {
            return Err(invalid(format!("%{function} is not a function")));
        };
        if is_active || self.calls.depth == limits::NESTING {
            let name = self.spell(self.decorations.name(function));
            let name = if name.is_empty() { format!("%{function}") } else { format!("{name:?}") };
            return Err(match is_active {
                true => error(format!("{name} is recursive"), "write the recursion as a loop"),
                false => {
                    error(format!("calls nest at most {} deep", limits::NESTING), "merge some")
                }
            });
        }
        self.set(function, Item::Function(offset, true))?;
        (self.calls.count, self.calls.depth) = (self.calls.count + 1, self.calls.depth + 1);
        let (call, callers) = (self.calls.count, self.calls.loops.enter_call());
        let mut frame = Frame {
            call,
            open: None,
            has_branched: false,
            phis: Vec::new(),
            returns: SmallVec::new(),
        };
        let (header, mut arguments) = (Inst::read(self.words, offset)?, arguments.iter());
        let mut rest = instructions(self.words, header.end());
        loop {
            let inst = self.statements(&mut rest, &mut frame)?;
            let done = match inst.op {
                Op::FunctionEnd => break,
                Op::FunctionParameter => match arguments.next() {
                    Some(&argument) => inst.at(1).and_then(|id| self.set(id, argument)),
                    None => Err(invalid("a call has too few arguments")),
                },
                _ => self.call(inst),
            };
            done.and_then(|()| self.check_progress()).map_err(at(inst.offset))?;
        }
        ensure!(arguments.next().is_none(), "a call has too many arguments");
        ensure!(
            frame.has_branched && frame.open.is_none(),
            "%{function} ends without a terminator"
        );
        for &phi in &frame.phis {
            self.connect_phi(phi, call).map_err(at(phi.offset))?;
        }
        self.calls.depth -= 1;
        self.leave_call(callers);
        self.set(function, Item::Function(offset, false))?;
        self.join_returns(self.ty(header.at(0)?)?, header.at(1)?, &frame.returns)
    }

    fn call(&mut self, inst: Inst) -> Result<()> {
        let [_, id, function] = inst.first()?;
        let argument = |&id: &u32| {
            if let Item::Global(_) = self.item(id)? {
                self.pointer(id)?;
            }
            self.item(id)
        };
        let arguments =
            inst.from(3).iter().map(argument).collect::<Result<SmallVec<[Item; 8]>>>()?;
        let result = self.inline(function, &arguments)?;
        self.set(id, result)
    }

    fn join_returns(
        &mut self,
        ty: Ty,
        function: u32,
        returns: &[(BlockId, Option<u32>)],
    ) -> Result<Item> {
        if let [(block, value)] = *returns {
            self.b.block = block;
            return value.map_or(Ok(Item::Unknown), |id| self.item(id));
        }
        let (join, mut values) = (self.b.add_block(""), Vec::new());
        for &(block, value) in returns {
            self.b.block = block;
            let scalars = value.map_or(Ok(Scalars::new()), |id| self.get(id))?;
            let pooled = self.add_to_pool(&scalars);
            self.check_type(ty, pooled)?;
            values.push((block, scalars));
            self.b.branch(join);
        }
        self.b.block = join;
        let phis = self.empty_phis(ty)?;
        self.fill_phis(&phis, &values)?;
        // The function's own id lends its place to the result for a moment.
        let item = self.item(function)?;
        self.define(function, ty, &phis)?;
        let result = self.item(function);
        self.set(function, item).and(result)
    }

    fn empty_phis(&mut self, ty: Ty) -> Result<Scalars> {
        Ok(self.leaves(ty)?.iter().map(|&ty| self.b.empty_phi(self.b.block, ty).into()).collect())
    }

    fn fill_phis(&mut self, phis: &Scalars, values: &[(BlockId, Scalars)]) -> Result<()> {
        for (index, phi) in phis.iter().filter_map(|phi| phi.as_inst()).enumerate() {
            let entries = values.iter().map(|(block, scalars)| (*block, scalars[index]));
            self.b.set_incoming(phi, &entries.collect::<SmallVec<[_; 4]>>());
        }
        self.check_progress()
    }

    fn connect_phi(&mut self, inst: Inst, call: u32) -> Result<()> {
        let phis = self.get(inst.at(1)?)?;
        let is_phi = |&phi| matches!(self.b.definition(phi), Some((_, texelc_ir::Op::Phi(_))));
        ensure!(phis.iter().all(is_phi), "%{} is defined twice", inst.at(1)?);
        let mut values = Vec::new();
        for &[value, parent] in inst.from(2).as_chunks().0 {
            let label = self.label(parent, call)?;
            let block = self.calls.labels[label].last;
            let block = block.ok_or_else(|| invalid(format!("%{parent} is not a block")))?;
            values.push((block, self.in_block(block, |this| this.sized(value, phis.len()))?));
            self.check_progress()?;
        }
        self.fill_phis(&phis, &values)
    }

    fn label(&mut self, id: u32, call: u32) -> Result<usize> {
        match self.peek(id) {
            Item::Label(index) if self.calls.labels[index as usize].call == call => {
                return Ok(index as usize);
            }
            Item::Label(_) | Item::Unknown => {}
            _ => return Err(invalid(format!("%{id} is not a block"))),
        }
        self.calls.labels.push(Label { call, first: self.b.add_block(""), last: None });
        self.set(id, Item::Label(self.calls.labels.len() as u32 - 1))?;
        Ok(self.calls.labels.len() - 1)
    }

    fn target(&mut self, id: u32, frame: &Frame) -> Result<BlockId> {
        let label = self.label(id, frame.call)?;
        Ok(self.calls.labels[label].first)
    }

    /// Translates up to the next call, parameter or end of the function, which it gives. Apart from
    /// [`Self::inline`], its large frame is not on the stack for each level of calls.
    #[inline(never)]
    fn statements(
        &mut self,
        rest: &mut Instructions<'a>,
        frame: &mut Frame<'a>,
    ) -> Result<Inst<'a>> {
        use Op::*;
        let mut next = *rest;
        loop {
            let inst = next.read()?;
            self.b.offset = inst.offset;
            self.steps += 1 + inst.operands.len();
            let done = match inst.op {
                FunctionEnd | FunctionParameter | FunctionCall
                    if inst.op != FunctionCall || frame.open.is_some() =>
                {
                    *rest = next;
                    return Ok(inst);
                }
                Nop | Line | NoLine => Ok(()),
                ExtInst | ExtInstWithForwardRefsKHR => match inst.at(2).map(|set| self.peek(set)) {
                    Ok(Item::NonSemantic) => Ok(()),
                    Ok(_) if frame.open.is_some() => self.value(inst),
                    known => known.and_then(|_| self.control(inst, frame)),
                },
                Label | Branch | BranchConditional | Switch | Return | ReturnValue | Kill
                | TerminateInvocation | Unreachable | LoopMerge | Phi => self.control(inst, frame),
                _ if frame.open.is_none() => self.control(inst, frame),
                _ => self.operation(inst),
            };
            done.and_then(|()| self.check_progress()).map_err(at(inst.offset))?;
        }
    }

    /// For what has to do with blocks, and for all that stands outside them.
    #[inline(never)]
    fn control(&mut self, inst: Inst<'a>, frame: &mut Frame<'a>) -> Result<()> {
        use Op::*;
        let open = match (inst.op, frame.open) {
            (Label, None) => return self.begin_block(inst.at(0)?, frame),
            (Label, _) | (_, None) => return Err(invalid("a terminator is missing or misplaced")),
            (_, Some(open)) => open,
        };
        match inst.op {
            Branch => {
                let target = self.target(inst.at(0)?, frame)?;
                if self.calls.loops.is_left_by(inst.at(0)?) {
                    self.stay_in_loop();
                }
                self.b.branch(target);
            }
            BranchConditional => {
                let [condition, then, otherwise] = inst.first()?;
                let (then, otherwise) = (self.target(then, frame)?, self.target(otherwise, frame)?);
                let condition = self.scalar(condition)?;
                self.b.branch_if(condition, then, otherwise);
            }
            Switch => self.switch(inst, frame)?,
            Return | ReturnValue => {
                self.stay_in_loop();
                frame.returns.push((self.b.block, inst.operands.first().copied()))
            }
            Kill | TerminateInvocation => {
                self.stay_in_loop();
                self.discard(Intrinsic::Kill)?;
                let exit = *self.exit.get_or_insert_with(|| self.b.add_block("outputs"));
                self.b.branch(exit);
            }
            Unreachable => self.b.unreachable(),
            LoopMerge => {
                ensure!(frame.has_branched, "a function's first block cannot start a loop");
                self.calls.loops.open(inst.at(0)?, self.calls.labels[open].first);
                return Ok(());
            }
            _ => {
                let (ty, is_first) =
                    (self.ty(inst.at(0)?)?, self.calls.labels[open].first == self.b.block);
                ensure!(is_first, "a phi must come first in a block that is branched to");
                frame.phis.push(inst);
                let phis = self.empty_phis(ty)?;
                return self.define(inst.at(1)?, ty, &phis);
            }
        }
        self.calls.labels[open].last = Some(self.b.block);
        (frame.open, frame.has_branched) = (None, true);
        Ok(())
    }

    fn begin_block(&mut self, id: u32, frame: &mut Frame) -> Result<()> {
        let index = self.label(id, frame.call)?;
        let label = self.calls.labels[index];
        ensure!(label.last.is_none(), "%{id} is defined twice");
        // A function's first block goes on in its caller's.
        if frame.has_branched {
            self.b.block = label.first;
        }
        self.calls.loops.reach(id);
        frame.open = Some(index);
        Ok(())
    }

    fn switch(&mut self, inst: Inst, frame: &Frame) -> Result<()> {
        let (value, default) = (self.scalar(inst.at(0)?)?, self.target(inst.at(1)?, frame)?);
        let size = if self.b.ty(value) == TypeId::I64 { 3 } else { 2 };
        ensure!(inst.from(2).len().is_multiple_of(size), "a case has no target");
        let case = |words: &[u32]| {
            let high = if size == 3 { u64::from(words[1]) << 32 } else { 0 };
            Ok((high | u64::from(words[0]), self.target(words[size - 1], frame)?))
        };
        let cases = inst.from(2).chunks(size).map(case).collect::<Result<Vec<_>>>()?;
        self.b.switch(value, default, &cases);
        Ok(())
    }

    #[inline(always)]
    fn operation(&mut self, inst: Inst) -> Result<()> {
        use Op::*;
        match inst.op {
            Store => self.store(inst),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.access_chain(inst)
            }
            Variable => self.local_variable(inst),
            SelectionMerge | LifetimeStart | LifetimeStop | AssumeTrueKHR => Ok(()),

            CopyObject | ExpectKHR => {
                let [_, id, source] = inst.first()?;
                if let Item::Global(_) = self.item(source)? {
                    self.pointer(source)?;
                }
                self.set(id, self.item(source)?)
            }
            CopyMemory => self.copy_memory(inst),
            ImageTexelPointer => self.texel_pointer(inst),
            ImageWrite => self.image_write(inst),
            AtomicStore => self.atomic(inst).map(drop),
            ControlBarrier | MemoryBarrier => self.barrier(inst),
            DemoteToHelperInvocation => self.discard(Intrinsic::WqmDemote),
            _ => self.value(inst),
        }
    }

    /// For an instruction that only gives a value.
    #[inline(never)]
    fn value(&mut self, inst: Inst) -> Result<()> {
        let Some((Item::Type(ty), id)) =
            inst.operands.first_chunk().map(|&[ty, id]| (self.peek(ty), id))
        else {
            return Err(invalid(format!("Op{:?} has no result type", { inst.op })));
        };
        self.float.begin(self.decorations.has(id, Marks::NO_CONTRACTION));
        let scalars = match inst.op {
            Op::Load => self.load(inst)?,
            Op::CompositeExtract => self.extract(inst)?,
            _ => match &self.expression(inst, ty) {
                Ok(scalars) => self.add_to_pool(scalars),
                Err(error) => return Err(error.clone()),
            },
        };
        self.check_progress()?;
        self.define_pooled(id, ty, scalars)
    }

    #[inline(always)]
    fn expression(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        use Op::*;
        let is_within =
            |first: Op, last: Op| (first as u32..=last as u32).contains(&(inst.op as u32));
        match inst.op {
            Undef => self.filled(ty, false),
            ExtInst => self.glsl(inst, ty),
            ArrayLength => self.array_length(inst),
            PtrEqual | PtrNotEqual | PtrDiff => self.compare_pointers(inst, ty),
            IsHelperInvocationEXT => Ok(Scalars::from_elem(self.is_helper()?, 1)),
            CopyLogical | CompositeConstructReplicateEXT => self.composite(inst, ty),
            _ if is_within(VectorExtractDynamic, Transpose) => self.composite(inst, ty),
            _ if is_within(VectorTimesScalar, Dot) => self.product(inst),
            _ if is_within(SampledImage, ImageQuerySamples)
                || is_within(ImageSparseSampleImplicitLod, ImageSparseTexelsResident)
                || inst.op == ImageSparseRead =>
            {
                self.image(inst, ty)
            }
            _ if is_within(DPdx, FwidthCoarse) => self.derivative(inst),
            AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => self.atomic(inst),
            _ if is_within(AtomicLoad, AtomicXor) => self.atomic(inst),
            SubgroupBallotKHR | SubgroupFirstInvocationKHR => self.subgroup(inst),
            _ if is_within(GroupNonUniformElect, GroupNonUniformQuadSwap)
                || is_within(SubgroupAllKHR, SubgroupReadInvocationKHR) =>
            {
                self.subgroup(inst)
            }
            _ => self.arithmetic(inst, ty),
        }
    }
}
