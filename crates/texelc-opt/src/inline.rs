//! Inlines every call between functions.

use crate::branches::rename_predecessor;
use smallvec::SmallVec;
use texelc_ir::{
    BlockId, CallConv, EntityRef, Error, Flags, Function, FunctionBuilder, InstId, Linkage, Module,
    Op, TypeId, Value, address_space,
};

/// The instructions that inlining may add to a module.
const GROWTH: usize = 1 << 21;

/// Starts the name of the callable copy that clang makes of each OpenCL kernel.
const KERNEL_TWIN: &str = "__clang_ocl_kern_imp_";

/// Who calls whom, once that has been found to be possible to inline.
pub struct CallGraph {
    /// The callee and the place of each function's calls.
    calls: Vec<Vec<(usize, u32)>>,
    is_kept: Vec<bool>,
}

fn refusal(offset: u32, message: String, help: &str) -> Error {
    Error { offset: Some(offset), message, help: Some(help.into()) }
}

fn is_entry_point(function: &Function) -> bool {
    function.call_conv.is_shader() || function.call_conv == CallConv::Kernel
}

/// Takes a function out, or copies it if another may still have to inline it.
pub fn take_or_copy(function: &mut Function) -> Function {
    match is_entry_point(function) {
        true => std::mem::replace(function, Function::empty()),
        false => function.clone(),
    }
}

fn check_callee(module: &Module, callee: &Function, offset: u32) -> Result<(), Error> {
    let name = &callee.name;
    if is_entry_point(callee) {
        let message = format!("{name:?} is an entry point, and cannot be called");
        return Err(refusal(offset, message, "move the shared code into a plain function"));
    }
    // The readers give `byval` as `inreg`, which it meant in old shaders.
    let copies = |param: &texelc_ir::Param| {
        param.inreg && module.types.address_space(param.ty) == Some(address_space::PRIVATE)
    };
    if callee.params.iter().any(copies) {
        let message =
            format!("{name:?} takes scratch memory as `byval` or `inreg`, which is not supported");
        return Err(refusal(
            offset,
            message,
            "make the copy in the caller, and pass a plain pointer",
        ));
    }
    Ok(())
}

impl CallGraph {
    /// With `keeps_only_kernels`, the module gets a warning for each function that is left out uncalled.
    /// Calls are looked for only in the functions that `may_call`.
    pub fn new(
        module: &mut Module,
        may_call: &[bool],
        keeps_only_kernels: bool,
    ) -> Result<Self, Error> {
        let functions = &module.functions;
        let calls_of = |(function, &may_call): (&Function, &bool)| {
            let call = |inst: &texelc_ir::Inst| match inst.op {
                Op::CallFunction(callee) => Some((callee as usize, inst.offset)),
                _ => None,
            };
            if may_call && function.may_have_rare_ops {
                function.insts.iter().filter_map(call).collect()
            } else {
                Vec::new()
            }
        };
        let mut graph = Self {
            calls: functions.iter().zip(may_call).map(calls_of).collect(),
            is_kept: vec![true; functions.len()],
        };
        for &(callee, offset) in graph.calls.iter().flatten() {
            if std::mem::take(&mut graph.is_kept[callee]) {
                check_callee(module, &functions[callee], offset)?;
            }
        }
        for (function, is_kept) in functions.iter().zip(&mut graph.is_kept) {
            let is_left_out = keeps_only_kernels && !is_entry_point(function);
            if is_left_out && *is_kept && !function.name.starts_with(KERNEL_TWIN) {
                let message = format!(
                    "{:?} is no kernel and nothing calls it, so it is left out",
                    function.name
                );
                module.warnings.push(refusal(
                    function.offset,
                    message,
                    "calls are inlined, so link its callers in first",
                ));
            }
            *is_kept &= is_entry_point(function)
                || !is_left_out
                    && !matches!(function.linkage, Linkage::Internal | Linkage::Private);
        }
        if graph.calls.iter().all(Vec::is_empty) {
            return Ok(graph);
        }
        let (sizes, mut growth) = (graph.inlined_sizes(functions)?, 0usize);
        for (index, function) in functions.iter().enumerate().filter(|entry| graph.is_kept[entry.0])
        {
            growth = growth.saturating_add(sizes[index] - size(function));
            if growth > GROWTH {
                let message = format!(
                    "inlining the calls of {:?} passes the limit of {GROWTH} instructions",
                    function.name
                );
                return Err(refusal(
                    function.offset,
                    message,
                    "call large functions from fewer places, for example in a loop",
                ));
            }
        }
        Ok(graph)
    }

    /// Walks the calls depth first, with a stack of its own.
    fn inlined_sizes(&self, functions: &[Function]) -> Result<Vec<usize>, Error> {
        let (mut sizes, mut is_open) =
            (vec![0usize; functions.len()], vec![false; functions.len()]);
        let mut stack = Vec::new();
        for root in 0..functions.len() {
            stack.extend((sizes[root] == 0).then(|| (root, self.calls[root].iter())));
            while let Some((caller, calls)) = stack.last_mut() {
                let caller = *caller;
                is_open[caller] = true;
                match calls.find(|call| sizes[call.0] == 0) {
                    Some(&(callee, offset)) if is_open[callee] => {
                        let message = format!(
                            "{:?} is recursive, and every call must be inlined",
                            functions[callee].name
                        );
                        return Err(refusal(offset, message, "write the recursion as a loop"));
                    }
                    Some(&(callee, _)) => stack.push((callee, self.calls[callee].iter())),
                    None => {
                        let callees = self.calls[caller].iter().map(|call| sizes[call.0]);
                        sizes[caller] =
                            callees.fold(size(&functions[caller]), usize::saturating_add);
                        stack.pop();
                    }
                }
            }
        }
        Ok(sizes)
    }

    pub fn is_kept(&self, function: usize) -> bool {
        self.is_kept[function]
    }

    pub fn has_calls(&self, function: usize) -> bool {
        !self.calls[function].is_empty()
    }
}

/// A switch or a phi counts for its operands.
fn size(function: &Function) -> usize {
    function.insts.len() + function.all_args().len() / 4
}

pub fn inline(b: &mut FunctionBuilder, functions: &[Function]) {
    // The callees' blocks are added at the end, and so get their turn.
    let (mut index, mut allocas) = (0, Vec::new());
    while index < b.block_count() {
        let block = BlockId::new(index);
        index += 1;
        if !b[block].body.iter().any(|&id| matches!(b[id].op, Op::CallFunction(_))) {
            continue;
        }
        let (terminator, successors) =
            (b[block].terminator, std::mem::take(&mut b[block].successors));
        b.block = block;
        for id in std::mem::take(&mut b[block].body) {
            match (b[id].op, b.block) {
                (Op::CallFunction(callee), _) => {
                    expand(b, id, &functions[callee as usize], &mut allocas)
                }
                (_, current) => b[current].body.push(id),
            }
        }
        let last = b.block;
        (b[last].terminator, b[last].successors) = (terminator, successors);
        rename_predecessor(b, block, last);
    }
    b[BlockId::ENTRY].body.splice(..0, allocas);
}

/// Ends the current block with a copy of `callee`, and makes the block after that current.
fn expand(b: &mut FunctionBuilder, call: InstId, callee: &Function, allocas: &mut Vec<InstId>) {
    let blocks: Vec<BlockId> =
        callee.block_ids().map(|block| b.add_block(callee.block_name(block))).collect();
    let after = b.add_block("");
    b.offset = b[call].offset;
    b.branch(blocks[0]);
    let order = callee.reverse_post_order();
    // The operands that are still undefined at the end come from blocks that cannot be reached.
    let mut values: Vec<Option<Value>> = b.args(call).iter().copied().map(Some).collect();
    values.resize(callee.insts.len(), None);
    let mapped = |values: &[Option<Value>], value: Value| {
        value.as_inst().map_or(Some(value), |id| values[id.index()])
    };
    let (mut phis, mut returns) = (Vec::new(), Vec::new());
    for &block in &order {
        b.block = blocks[block.index()];
        for id in callee.block_insts(block) {
            let (inst, args) =
                (callee[id], callee.args(id).iter().filter_map(|&arg| mapped(&values, arg)));
            let (args, flags): (SmallVec<[Value; 8]>, _) =
                (args.collect(), inst.flags - Flags::RANGE);
            b.offset = inst.offset;
            values[id.index()] = Some(match inst.op {
                Op::Phi(_) => {
                    let phi = b.empty_phi(b.block, inst.ty);
                    phis.push((id, phi));
                    phi.into()
                }
                Op::Alloca { .. } => {
                    let alloca = b.create(inst.op, inst.ty, flags, &[]);
                    allocas.push(alloca);
                    alloca.into()
                }
                Op::Shuffle(_) => {
                    let op = b.shuffle_op(callee.shuffle_mask(id));
                    b.push(op, inst.ty, flags, &args)
                }
                Op::Ret => {
                    returns.extend(args.first().map(|&value| (b.block, value)));
                    b.branch(after);
                    continue;
                }
                op if op.is_terminator() => {
                    let successors =
                        callee.successors(block).iter().map(|next| blocks[next.index()]);
                    b.terminate(op, &args, &successors.collect::<SmallVec<[_; 2]>>());
                    continue;
                }
                op => b.push(op, inst.ty, flags, &args),
            });
        }
    }
    for (id, phi) in phis {
        let entries = callee.incoming(id).iter().zip(callee.args(id));
        let entries = entries
            .filter_map(|(from, &value)| Some((blocks[from.index()], mapped(&values, value)?)));
        b.set_incoming(phi, &entries.collect::<Vec<_>>());
    }
    (b.block, b.offset) = (after, b[call].offset);
    if b[call].ty != TypeId::VOID {
        let result = b.phi(b[call].ty, &returns);
        b.replace(call, result);
    }
}
