//! What an HSA runtime reads of a kernel: its descriptor, and its entry in the metadata note.

use crate::abi::{Launch, argument_places};
use crate::finish::CompiledFunction;
use crate::{Error, Options, Os, Result};
use rmpv::ValueRef;
use texelc_ir::{Function, KernelNote, Metadata, Module, Type, address_space};
use texelc_isa::hsa::{DESCRIPTOR_SUFFIX, Descriptor, Field, target_id};
use texelc_isa::{Feature, Generation, Target};

/// When a hidden argument is listed, and so filled in.
#[derive(Clone, Copy)]
enum Listed {
    Always,
    /// Unless the function has this attribute. Some cost the runtime a buffer.
    Unless(&'static str),
    WithPrintf,
    WithDynamicLds,
    BeforeGfx9,
}

/// The kind, offset and size of each hidden argument.
#[rustfmt::skip]
const HIDDEN: &[(&str, u32, u32, Listed)] = {
    use Listed::*;
    &[
        ("hidden_block_count_x", 0, 4, Always), ("hidden_block_count_y", 4, 4, Always), ("hidden_block_count_z", 8, 4, Always),
        ("hidden_group_size_x", 12, 2, Always), ("hidden_group_size_y", 14, 2, Always), ("hidden_group_size_z", 16, 2, Always),
        ("hidden_remainder_x", 18, 2, Always), ("hidden_remainder_y", 20, 2, Always), ("hidden_remainder_z", 22, 2, Always),
        ("hidden_global_offset_x", 40, 8, Always), ("hidden_global_offset_y", 48, 8, Always), ("hidden_global_offset_z", 56, 8, Always),
        ("hidden_grid_dims", 64, 2, Always),
        ("hidden_printf_buffer", 72, 8, WithPrintf),
        ("hidden_hostcall_buffer", 80, 8, Unless("amdgpu-no-hostcall-ptr")),
        ("hidden_multigrid_sync_arg", 88, 8, Unless("amdgpu-no-multigrid-sync-arg")),
        ("hidden_heap_v1", 96, 8, Unless("amdgpu-no-heap-ptr")),
        ("hidden_default_queue", 104, 8, Unless("amdgpu-no-default-queue")),
        ("hidden_completion_action", 112, 8, Unless("amdgpu-no-completion-action")),
        ("hidden_dynamic_lds_size", 120, 4, WithDynamicLds),
        ("hidden_private_base", 192, 4, BeforeGfx9), ("hidden_shared_base", 196, 4, BeforeGfx9),
        ("hidden_queue_ptr", 200, 8, Unless("amdgpu-no-queue-ptr")),
    ]
};

/// The object's target. For HSA, a mode that one kernel does not allow for is off.
pub fn common_target(functions: &[CompiledFunction], options: &Options) -> Target {
    let is_off = |&mode: &Feature| {
        options.os == Os::AmdHsa && functions.iter().any(|function| !function.info.target.has(mode))
    };
    let modes = [Feature::Xnack, Feature::Sramecc].into_iter().filter(is_off);
    modes.fold(options.target, |target, mode| target.with_feature(mode, false))
}

/// `None` for a shader.
pub fn descriptor(function: &CompiledFunction) -> Option<Descriptor> {
    use Field::*;
    let CompiledFunction { info, usage, binary, .. } = function;
    let (launch, target, mode) = (info.launch?, info.target, info.float_mode);
    let has_scratch = u32::from(usage.scratch_bytes > 0);
    let mut descriptor = Descriptor::new(target);
    for (input, _) in Field::USER_SGPRS {
        descriptor.set(input, launch.user_sgpr(input).is_some());
    }
    for (field, value) in [
        (LdsBytes, usage.lds_bytes),
        (ScratchBytes, usage.scratch_bytes),
        (KernargBytes, launch.kernarg_bytes),
        (UserSgprs, launch.user_sgprs.into()),
        (Wave32, target.is_wave32().into()),
        (WaveOffset, has_scratch),
        (HasScratch, has_scratch),
        (WorkgroupIdX, launch.workgroup_ids[0].into()),
        (WorkgroupIdY, launch.workgroup_ids[1].into()),
        (WorkgroupIdZ, launch.workgroup_ids[2].into()),
        (LastWorkitemAxis, launch.last_axis.into()),
        (Vgprs, usage.vgprs),
        (Sgprs, usage.numbered_sgprs),
        (AccumulatorStart, usage.vgprs.max(1).next_multiple_of(4)),
        (ReservesVcc, usage.uses_vcc.into()),
        (ReservesFlatScratch, usage.uses_flat_base.into()),
        (Denormals32, mode.bits() >> 4 & 3),
        (Denormals16And64, mode.bits() >> 6),
        (Dx10Clamp, mode.dx10_clamp.into()),
        (IeeeMode, mode.ieee.into()),
        (WholeProcessor, (!target.has(Feature::CuMode)).into()),
        (MemoryOrdered, 1),
        (ForwardProgress, 1),
        (PrefetchLines, (binary.code.len().div_ceil(128) as u32).min(PrefetchLines.most(target))),
    ] {
        descriptor.set(field, value);
    }
    Some(descriptor)
}

/// A map of the note. It borrows its texts, since a kernel has hundreds.
struct Entries<'a>(Vec<(&'static str, ValueRef<'a>)>);

impl<'a> Entries<'a> {
    fn with_capacity(count: usize) -> Self {
        Entries(Vec::with_capacity(count))
    }

    fn add(&mut self, key: &'static str, value: impl Into<ValueRef<'a>>) {
        self.0.push((key, value.into()));
    }

    fn sorted(mut self) -> ValueRef<'a> {
        self.0.sort_unstable_by_key(|entry| entry.0);
        ValueRef::Map(self.0.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

/// The note's content, as MessagePack.
pub fn metadata(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    let symbol = |source: &Function| [&source.name, DESCRIPTOR_SUFFIX].concat();
    let symbols: Vec<String> = module.functions.iter().map(symbol).collect();
    let target = target_id(common_target(functions, options));
    let mut kernels = Vec::new();
    for ((source, function), symbol) in module.functions.iter().zip(functions).zip(&symbols) {
        if let Some(launch) = &function.info.launch {
            let mut entry = kernel(module, source, function, launch)?;
            entry.add(".symbol", symbol.as_str());
            kernels.push(entry.sorted());
        }
    }
    let mut bytes = Vec::with_capacity(2048 * kernels.len());
    let mut root = Entries::with_capacity(4);
    root.add("amdhsa.kernels", kernels);
    if !module.printf_formats.is_empty() {
        root.add("amdhsa.printf", list(&module.printf_formats));
    }
    root.add("amdhsa.target", target.as_str());
    root.add("amdhsa.version", vec![ValueRef::from(1), 2.into()]);
    rmpv::encode::write_value_ref(&mut bytes, &root.sorted()).map_err(Error::internal)?;
    Ok(bytes)
}

/// The readers have made these texts UTF-8.
fn text(operand: &Metadata) -> &str {
    match operand {
        Metadata::Bytes(text) => str::from_utf8(text).unwrap_or_default(),
        Metadata::Int(_) => "",
    }
}

fn list(operands: &[Metadata]) -> Vec<ValueRef<'_>> {
    let value = |operand| match operand {
        &Metadata::Int(number) => ValueRef::from(number),
        _ => text(operand).into(),
    };
    operands.iter().map(value).collect()
}

fn kernel<'a>(
    module: &Module,
    source: &'a Function,
    function: &CompiledFunction,
    launch: &Launch,
) -> Result<Entries<'a>> {
    let CompiledFunction { info, usage, .. } = function;
    let mut arguments = Vec::with_capacity(source.params.len() + HIDDEN.len());
    for (index, place) in argument_places(&module.types, source)?.into_iter().enumerate() {
        arguments.push(explicit_argument(module, source, index, place.offset, place.size));
    }
    for &(kind, offset, size, listed) in HIDDEN.iter().filter(|_| launch.reads_hidden_arguments()) {
        let is_listed = match listed {
            Listed::Always => true,
            Listed::Unless(attribute) => source.attribute(attribute).is_none(),
            Listed::WithPrintf => !module.printf_formats.is_empty(),
            Listed::WithDynamicLds => launch.has_dynamic_lds,
            Listed::BeforeGfx9 => info.target.generation() < Generation::Gfx9,
        };
        if is_listed && launch.hidden_start + offset + size <= launch.kernarg_bytes {
            arguments.push(argument(kind, launch.hidden_start + offset, size).sorted());
        }
    }

    let mut entry = Entries::with_capacity(20);
    if !arguments.is_empty() {
        entry.add(".args", arguments);
    }
    for (key, number) in [
        (".group_segment_fixed_size", usage.lds_bytes),
        (".kernarg_segment_align", launch.kernarg_align),
        (".kernarg_segment_size", launch.kernarg_bytes),
        (".max_flat_workgroup_size", info.workgroup_size.1),
        (".private_segment_fixed_size", usage.scratch_bytes),
        (".sgpr_count", usage.sgprs),
        (".sgpr_spill_count", usage.spilled_sgprs),
        (".vgpr_count", usage.vgprs),
        (".vgpr_spill_count", usage.spilled_vgprs),
        (".wavefront_size", info.target.wave_size()),
    ] {
        entry.add(key, number);
    }
    entry.add(".name", source.name.as_str());
    entry.add(".uses_dynamic_stack", ValueRef::Boolean(false));
    if info.target.has(Feature::Mai) {
        entry.add(".agpr_count", 0);
    }
    if info.target.generation() >= Generation::Gfx10 {
        entry.add(".workgroup_processor_mode", u32::from(!info.target.has(Feature::CuMode)));
    }
    if source.attribute("uniform-work-group-size") == Some("true") {
        entry.add(".uniform_work_group_size", 1);
    }
    for (key, kind) in [
        (".reqd_workgroup_size", KernelNote::RequiredSize),
        (".workgroup_size_hint", KernelNote::SizeHint),
    ] {
        if let sizes @ [Metadata::Int(_), Metadata::Int(_), Metadata::Int(_)] =
            source.kernel_note(kind)
        {
            entry.add(key, list(sizes));
        }
    }
    // The runtime calls these when it loads and unloads the object.
    let kinds = [("device-fini", "fini"), ("device-init", "init")];
    if let Some((_, kind)) = kinds.into_iter().find(|kind| source.attribute(kind.0).is_some()) {
        entry.add(".kind", kind);
    }
    Ok(entry)
}

fn argument(kind: &str, offset: u32, size: u32) -> Entries<'_> {
    let mut entry = Entries::with_capacity(8);
    entry.add(".offset", offset);
    entry.add(".size", size);
    entry.add(".value_kind", kind);
    entry
}

fn explicit_argument<'a>(
    module: &Module,
    source: &'a Function,
    index: usize,
    offset: u32,
    size: u32,
) -> ValueRef<'a> {
    let note = |kind| source.kernel_note(kind).get(index).map_or("", text);
    let (param, qualifiers) = (&source.params[index], note(KernelNote::ArgumentQualifiers));
    let has = |wanted: &str| qualifiers.split_ascii_whitespace().any(|word| word == wanted);
    let pointer = match module.types[param.byref.unwrap_or(param.ty)] {
        Type::Ptr(space) => Some(space),
        _ => None,
    };
    let (kind, space) = match note(KernelNote::ArgumentBaseTypes) {
        _ if has("pipe") => ("pipe", None),
        name if name.starts_with("image") && name.ends_with("_t") && pointer.is_some() => {
            ("image", None)
        }
        "sampler_t" => ("sampler", None),
        "queue_t" => ("queue", None),
        _ if pointer == Some(address_space::LOCAL) => ("dynamic_shared_pointer", pointer),
        _ if pointer.is_some() => ("global_buffer", pointer),
        _ => ("by_value", None),
    };
    let mut entry = argument(kind, offset, size);
    let spaces = ["generic", "global", "region", "local", "constant", "private"];
    if let Some(&name) = space.and_then(|space| spaces.get(space as usize)) {
        entry.add(".address_space", name);
    }
    if space == Some(address_space::LOCAL) {
        entry.add(".pointee_align", param.align.max(1));
    }
    for (key, kind) in
        [(".name", KernelNote::ArgumentNames), (".type_name", KernelNote::ArgumentTypes)]
    {
        if !note(kind).is_empty() {
            entry.add(key, note(kind));
        }
    }
    if let access @ ("read_only" | "write_only" | "read_write") = note(KernelNote::ArgumentAccess) {
        entry.add(".access", access);
    }
    for key in [".is_const", ".is_restrict", ".is_volatile", ".is_pipe"] {
        if has(&key[".is_".len()..]) {
            entry.add(key, ValueRef::Boolean(true));
        }
    }
    entry.sorted()
}
