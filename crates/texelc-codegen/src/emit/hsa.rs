//! What an HSA runtime reads of a kernel: its descriptor, and its entry in the metadata note.

use super::message_pack::Item::{Absent, Bytes, False, List, Number, Text, True};
use super::message_pack::{Map, Maps, text, write_map};
use crate::abi::{ArgumentPlace, Launch, argument_places};
use crate::finish::CompiledFunction;
use crate::{Options, Os, Result};
use rmp::encode::ByteBuf;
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
    let mut set = |field, value: u32| descriptor.set(field, value);
    set(LdsBytes, usage.lds_bytes);
    set(ScratchBytes, usage.scratch_bytes);
    set(KernargBytes, launch.kernarg_bytes);
    set(UserSgprs, launch.user_sgprs.into());
    set(Wave32, target.is_wave32().into());
    set(WaveOffset, has_scratch);
    set(HasScratch, has_scratch);
    set(WorkgroupIdX, launch.workgroup_ids[0].into());
    set(WorkgroupIdY, launch.workgroup_ids[1].into());
    set(WorkgroupIdZ, launch.workgroup_ids[2].into());
    set(LastWorkitemAxis, launch.last_axis.into());
    set(Vgprs, usage.vgprs);
    set(Sgprs, usage.numbered_sgprs);
    set(AccumulatorStart, usage.vgprs.max(1).next_multiple_of(4));
    set(ReservesVcc, usage.uses_vcc.into());
    set(ReservesFlatScratch, usage.uses_flat_base.into());
    set(Denormals32, mode.bits() >> 4 & 3);
    set(Denormals16And64, mode.bits() >> 6);
    set(Dx10Clamp, mode.dx10_clamp.into());
    set(IeeeMode, mode.ieee.into());
    set(WholeProcessor, (!target.has(Feature::CuMode)).into());
    set(MemoryOrdered, 1);
    set(ForwardProgress, 1);
    set(PrefetchLines, (binary.code.len().div_ceil(128) as u32).min(PrefetchLines.most(target)));
    Some(descriptor)
}

/// The note's content, as MessagePack.
pub fn metadata(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
) -> Result<Vec<u8>> {
    let mut out = ByteBuf::with_capacity(2048 * functions.len());
    write_map(&mut out, |root| {
        root.put_maps("amdhsa.kernels", |kernels| {
            module.functions.iter().zip(functions).try_for_each(
                |(source, function)| match &function.info.launch {
                    Some(launch) => kernels
                        .push(|kernel| describe_kernel(kernel, module, source, function, launch)),
                    None => Ok(()),
                },
            )
        })?;
        let formats = &module.printf_formats;
        root.put("amdhsa.printf", List(formats).only_if(!formats.is_empty()));
        root.put("amdhsa.target", Text(&target_id(common_target(functions, options))));
        root.put("amdhsa.version", List(&[Metadata::Int(1), Metadata::Int(2)]));
        Ok(())
    })?;
    Ok(out.into_vec())
}

fn describe_kernel(
    kernel: &mut Map,
    module: &Module,
    source: &Function,
    function: &CompiledFunction,
    launch: &Launch,
) -> Result<()> {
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
    kernel.put(".agpr_count", Number(0).only_if(info.target.has(Feature::Mai)));
    let mut hidden = hidden_arguments(module, source, info.target, launch).peekable();
    if !source.params.is_empty() || hidden.peek().is_some() {
        let places = argument_places(&module.types, source)?;
        kernel.put_maps(".args", |arguments| {
            list_arguments(arguments, module, source, &places, hidden)
        });
    }
    kernel.put(".group_segment_fixed_size", Number(usage.lds_bytes));
    kernel.put(".kernarg_segment_align", Number(launch.kernarg_align));
    kernel.put(".kernarg_segment_size", Number(launch.kernarg_bytes));
    kernel.put(".kind", kind.map_or(Absent, |kind| Text(kind.1)));
    kernel.put(".max_flat_workgroup_size", Number(info.workgroup_size.1));
    kernel.put(".name", Text(&source.name));
    kernel.put(".private_segment_fixed_size", Number(usage.scratch_bytes));
    kernel.put(".reqd_workgroup_size", sizes(KernelNote::RequiredSize));
    kernel.put(".sgpr_count", Number(usage.sgprs));
    kernel.put(".sgpr_spill_count", Number(usage.spilled_sgprs));
    kernel.put(".symbol", Text(&[&source.name, DESCRIPTOR_SUFFIX].concat()));
    kernel.put(".uniform_work_group_size", Number(1).only_if(is_uniform));
    kernel.put(".uses_dynamic_stack", False);
    kernel.put(".vgpr_count", Number(usage.vgprs));
    kernel.put(".vgpr_spill_count", Number(usage.spilled_vgprs));
    kernel.put(".wavefront_size", Number(info.target.wave_size()));
    kernel.put(".workgroup_processor_mode", Number(has_whole_processor.into()).only_if(is_rdna));
    kernel.put(".workgroup_size_hint", sizes(KernelNote::SizeHint));
    Ok(())
}

/// The kind, offset and size of each hidden argument that is listed.
fn hidden_arguments(
    module: &Module,
    source: &Function,
    target: Target,
    launch: &Launch,
) -> impl Iterator<Item = (&'static str, u32, u32)> {
    let rows = if launch.reads_hidden_arguments() { HIDDEN } else { &[] };
    rows.iter().filter_map(move |&(kind, offset, size, listed)| {
        let is_listed = match listed {
            Listed::Always => true,
            Listed::Unless(attribute) => source.attribute(attribute).is_none(),
            Listed::WithPrintf => !module.printf_formats.is_empty(),
            Listed::WithDynamicLds => launch.has_dynamic_lds,
            Listed::BeforeGfx9 => target.generation() < Generation::Gfx9,
        };
        let offset = launch.hidden_start + offset;
        (is_listed && offset + size <= launch.kernarg_bytes).then_some((kind, offset, size))
    })
}

fn list_arguments(
    arguments: &mut Maps,
    module: &Module,
    source: &Function,
    places: &[ArgumentPlace],
    hidden: impl Iterator<Item = (&'static str, u32, u32)>,
) {
    for (index, &place) in places.iter().enumerate() {
        arguments.push(|argument| describe_argument(argument, module, source, index, place));
    }
    for (kind, offset, size) in hidden {
        arguments.push(|argument| {
            argument.put(".offset", Number(offset));
            argument.put(".size", Number(size));
            argument.put(".value_kind", Text(kind));
        });
    }
}

fn describe_argument(
    argument: &mut Map,
    module: &Module,
    source: &Function,
    index: usize,
    ArgumentPlace { offset, size, .. }: ArgumentPlace,
) {
    let note = |kind| source.kernel_note(kind).get(index).map_or(&[][..], text);
    let (param, qualifiers) = (&source.params[index], note(KernelNote::ArgumentQualifiers));
    let has = |wanted: &str| {
        !qualifiers.is_empty()
            && qualifiers.split(u8::is_ascii_whitespace).any(|word| word == wanted.as_bytes())
    };
    let pointer = match module.types[param.byref.unwrap_or(param.ty)] {
        Type::Ptr(space) => Some(space),
        _ => None,
    };
    let (kind, space) = match note(KernelNote::ArgumentBaseTypes) {
        _ if has("pipe") => ("pipe", None),
        name if name.starts_with(b"image") && name.ends_with(b"_t") && pointer.is_some() => {
            ("image", None)
        }
        b"sampler_t" => ("sampler", None),
        b"queue_t" => ("queue", None),
        _ if pointer == Some(address_space::LOCAL) => ("dynamic_shared_pointer", pointer),
        _ if pointer.is_some() => ("global_buffer", pointer),
        _ => ("by_value", None),
    };
    let spaces = ["generic", "global", "region", "local", "constant", "private"];
    let space_name = space.and_then(|space| spaces.get(space as usize).copied());
    let (name, type_name) = (note(KernelNote::ArgumentNames), note(KernelNote::ArgumentTypes));
    let access = note(KernelNote::ArgumentAccess);
    let has_access = matches!(access, b"read_only" | b"write_only" | b"read_write");
    argument.put(".access", Bytes(access).only_if(has_access));
    argument.put(".address_space", space_name.map_or(Absent, Text));
    argument.put(".is_const", True.only_if(has("const")));
    argument.put(".is_pipe", True.only_if(has("pipe")));
    argument.put(".is_restrict", True.only_if(has("restrict")));
    argument.put(".is_volatile", True.only_if(has("volatile")));
    argument.put(".name", Bytes(name).only_if(!name.is_empty()));
    argument.put(".offset", Number(offset));
    argument.put(
        ".pointee_align",
        Number(param.align.max(1)).only_if(space == Some(address_space::LOCAL)),
    );
    argument.put(".size", Number(size));
    argument.put(".type_name", Bytes(type_name).only_if(!type_name.is_empty()));
    argument.put(".value_kind", Text(kind));
}
