//! What an HSA runtime reads of a kernel: its descriptor, and its entry in the metadata note.

use super::message_pack::Item::{Absent, False, List, Number, Text, True};
use super::message_pack::{Item, Maps, text};
use crate::abi::{Launch, argument_places};
use crate::finish::CompiledFunction;
use crate::{Options, Os, Result};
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

/// The note's content, as MessagePack.
pub fn metadata(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    let mut kernels = Maps::with_capacity(2048 * functions.len());
    for (source, function) in module.functions.iter().zip(functions) {
        if let Some(launch) = &function.info.launch {
            let arguments = arguments(module, source, function.info.target, launch)?;
            add_kernel(&mut kernels, source, function, launch, &arguments);
        }
    }
    let mut root = Maps::with_capacity(2048 * functions.len());
    let formats = &module.printf_formats;
    root.push(&[
        ("amdhsa.kernels", Item::Maps(&kernels)),
        ("amdhsa.printf", List(formats).only_if(!formats.is_empty())),
        ("amdhsa.target", Text(&target_id(common_target(functions, options)))),
        ("amdhsa.version", List(&[Metadata::Int(1), Metadata::Int(2)])),
    ]);
    Ok(root.into_bytes())
}

fn add_kernel(
    kernels: &mut Maps,
    source: &Function,
    function: &CompiledFunction,
    launch: &Launch,
    arguments: &Maps,
) {
    let CompiledFunction { info, usage, .. } = function;
    let sizes = |kind| match source.kernel_note(kind) {
        sizes @ [Metadata::Int(_), Metadata::Int(_), Metadata::Int(_)] => List(sizes),
        _ => Absent,
    };
    // The runtime calls these when it loads and unloads the object.
    let kinds = [("device-fini", "fini"), ("device-init", "init")];
    let kind = kinds.into_iter().find(|kind| source.attribute(kind.0).is_some());
    let is_uniform = source.attribute("uniform-work-group-size") == Some("true");
    let is_rdna = info.target.generation() >= Generation::Gfx10;
    let has_whole_processor = !info.target.has(Feature::CuMode);
    kernels.push(&[
        (".agpr_count", Number(0).only_if(info.target.has(Feature::Mai))),
        (".args", Item::Maps(arguments).only_if(!arguments.is_empty())),
        (".group_segment_fixed_size", Number(usage.lds_bytes)),
        (".kernarg_segment_align", Number(launch.kernarg_align)),
        (".kernarg_segment_size", Number(launch.kernarg_bytes)),
        (".kind", kind.map_or(Absent, |kind| Text(kind.1))),
        (".max_flat_workgroup_size", Number(info.workgroup_size.1)),
        (".name", Text(&source.name)),
        (".private_segment_fixed_size", Number(usage.scratch_bytes)),
        (".reqd_workgroup_size", sizes(KernelNote::RequiredSize)),
        (".sgpr_count", Number(usage.sgprs)),
        (".sgpr_spill_count", Number(usage.spilled_sgprs)),
        (".symbol", Text(&[&source.name, DESCRIPTOR_SUFFIX].concat())),
        (".uniform_work_group_size", Number(1).only_if(is_uniform)),
        (".uses_dynamic_stack", False),
        (".vgpr_count", Number(usage.vgprs)),
        (".vgpr_spill_count", Number(usage.spilled_vgprs)),
        (".wavefront_size", Number(info.target.wave_size())),
        (".workgroup_processor_mode", Number(has_whole_processor.into()).only_if(is_rdna)),
        (".workgroup_size_hint", sizes(KernelNote::SizeHint)),
    ]);
}

fn arguments(module: &Module, source: &Function, target: Target, launch: &Launch) -> Result<Maps> {
    let mut arguments = Maps::with_capacity(2048);
    for (index, place) in argument_places(&module.types, source)?.into_iter().enumerate() {
        add_explicit_argument(&mut arguments, module, source, index, place.offset, place.size);
    }
    for &(kind, offset, size, listed) in HIDDEN.iter().filter(|_| launch.reads_hidden_arguments()) {
        let is_listed = match listed {
            Listed::Always => true,
            Listed::Unless(attribute) => source.attribute(attribute).is_none(),
            Listed::WithPrintf => !module.printf_formats.is_empty(),
            Listed::WithDynamicLds => launch.has_dynamic_lds,
            Listed::BeforeGfx9 => target.generation() < Generation::Gfx9,
        };
        let offset = launch.hidden_start + offset;
        if is_listed && offset + size <= launch.kernarg_bytes {
            arguments.push(&[
                (".offset", Number(offset)),
                (".size", Number(size)),
                (".value_kind", Text(kind)),
            ]);
        }
    }
    Ok(arguments)
}

fn add_explicit_argument(
    arguments: &mut Maps,
    module: &Module,
    source: &Function,
    index: usize,
    offset: u32,
    size: u32,
) {
    let note = |kind| source.kernel_note(kind).get(index).map_or("", text);
    let (param, qualifiers) = (&source.params[index], note(KernelNote::ArgumentQualifiers));
    let has = |wanted: &str| {
        !qualifiers.is_empty() && qualifiers.split_ascii_whitespace().any(|word| word == wanted)
    };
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
    let spaces = ["generic", "global", "region", "local", "constant", "private"];
    let space_name = space.and_then(|space| spaces.get(space as usize).copied());
    let (name, type_name) = (note(KernelNote::ArgumentNames), note(KernelNote::ArgumentTypes));
    let access = note(KernelNote::ArgumentAccess);
    let has_access = matches!(access, "read_only" | "write_only" | "read_write");
    arguments.push(&[
        (".access", Text(access).only_if(has_access)),
        (".address_space", space_name.map_or(Absent, Text)),
        (".is_const", True.only_if(has("const"))),
        (".is_pipe", True.only_if(has("pipe"))),
        (".is_restrict", True.only_if(has("restrict"))),
        (".is_volatile", True.only_if(has("volatile"))),
        (".name", Text(name).only_if(!name.is_empty())),
        (".offset", Number(offset)),
        (".pointee_align", Number(param.align.max(1)).only_if(space == Some(address_space::LOCAL))),
        (".size", Number(size)),
        (".type_name", Text(type_name).only_if(!type_name.is_empty())),
        (".value_kind", Text(kind)),
    ]);
}
