//! What an HSA runtime reads of a kernel: its descriptor, and its entry in the metadata note.

use crate::abi::{Launch, argument_places};
use crate::finish::CompiledFunction;
use crate::{Options, Os, Result};
use rmpv::Value;
use texelc_ir::{Function, KernelNote, Metadata, Module, Type, address_space};
use texelc_isa::elf::document::Document;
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

pub fn metadata(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Value> {
    let mut kernels = Vec::new();
    for (source, function) in module.functions.iter().zip(functions) {
        if let Some(launch) = &function.info.launch {
            kernels.push(kernel(module, source, function, launch)?);
        }
    }
    let mut root = Value::Nil;
    *root.entry("amdhsa.kernels") = Value::Array(kernels);
    if !module.printf_formats.is_empty() {
        *root.entry("amdhsa.printf") = list(&module.printf_formats);
    }
    *root.entry("amdhsa.target") = target_id(common_target(functions, options)).into();
    *root.entry("amdhsa.version") = [1, 2].into_iter().collect();
    Ok(root)
}

fn list(operands: &[Metadata]) -> Value {
    let value = |operand: &Metadata| match operand {
        Metadata::Int(number) => Value::from(*number),
        Metadata::Bytes(text) => String::from_utf8_lossy(text).into(),
    };
    operands.iter().map(value).collect()
}

fn kernel(
    module: &Module,
    source: &Function,
    function: &CompiledFunction,
    launch: &Launch,
) -> Result<Value> {
    let CompiledFunction { info, usage, .. } = function;
    let mut arguments = Vec::new();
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
            arguments.push(argument(kind, launch.hidden_start + offset, size));
        }
    }

    let mut entry = Value::Nil;
    if !arguments.is_empty() {
        *entry.entry(".args") = Value::Array(arguments);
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
        *entry.entry(key) = number.into();
    }
    *entry.entry(".name") = source.name.as_str().into();
    *entry.entry(".symbol") = format!("{}{DESCRIPTOR_SUFFIX}", source.name).into();
    *entry.entry(".uses_dynamic_stack") = false.into();
    if info.target.has(Feature::Mai) {
        *entry.entry(".agpr_count") = 0.into();
    }
    if info.target.generation() >= Generation::Gfx10 {
        *entry.entry(".workgroup_processor_mode") =
            u32::from(!info.target.has(Feature::CuMode)).into();
    }
    if source.attribute("uniform-work-group-size") == Some("true") {
        *entry.entry(".uniform_work_group_size") = 1.into();
    }
    for (key, kind) in [
        (".reqd_workgroup_size", KernelNote::RequiredSize),
        (".workgroup_size_hint", KernelNote::SizeHint),
    ] {
        if let sizes @ [Metadata::Int(_), Metadata::Int(_), Metadata::Int(_)] =
            source.kernel_note(kind)
        {
            *entry.entry(key) = list(sizes);
        }
    }
    // The runtime calls these when it loads and unloads the object.
    for (attribute, kind) in [("device-init", "init"), ("device-fini", "fini")] {
        if source.attribute(attribute).is_some() {
            *entry.entry(".kind") = kind.into();
        }
    }
    Ok(entry)
}

fn argument(kind: &str, offset: u32, size: u32) -> Value {
    let fields = [(".offset", offset.into()), (".size", size.into()), (".value_kind", kind.into())];
    Value::Map(fields.map(|(key, value)| (key.into(), value)).into())
}

fn explicit_argument(
    module: &Module,
    source: &Function,
    index: usize,
    offset: u32,
    size: u32,
) -> Value {
    let note = |kind| match source.kernel_note(kind).get(index) {
        Some(Metadata::Bytes(text)) => String::from_utf8_lossy(text),
        _ => "".into(),
    };
    let (param, qualifiers) = (&source.params[index], note(KernelNote::ArgumentQualifiers));
    let has = |wanted| qualifiers.split(' ').any(|qualifier| qualifier == wanted);
    let pointer = match module.types[param.byref.unwrap_or(param.ty)] {
        Type::Ptr(space) => Some(space),
        _ => None,
    };
    let (kind, space) = match &*note(KernelNote::ArgumentBaseTypes) {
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
        *entry.entry(".address_space") = name.into();
    }
    if space == Some(address_space::LOCAL) {
        *entry.entry(".pointee_align") = param.align.max(1).into();
    }
    for (key, kind) in
        [(".name", KernelNote::ArgumentNames), (".type_name", KernelNote::ArgumentTypes)]
    {
        if !note(kind).is_empty() {
            *entry.entry(key) = note(kind).into();
        }
    }
    if let access @ ("read_only" | "write_only" | "read_write") = &*note(KernelNote::ArgumentAccess)
    {
        *entry.entry(".access") = access.into();
    }
    for qualifier in
        ["const", "restrict", "volatile", "pipe"].into_iter().filter(|&qualifier| has(qualifier))
    {
        *entry.entry(format!(".is_{qualifier}")) = true.into();
    }
    entry
}
