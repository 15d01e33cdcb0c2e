//! The intrinsics that LLVM 22 has and texelc does not, so that a refusal can tell them from a slip.

/// Names after `llvm.amdgcn.`. Each stands for all the names that start with it.
const AMDGCN: &str = "add.max add.min addrspacecast ashr.pk bitop3 buffer.wbinvl1 call.whole.wave \
    cluster cooperative cs.chain cvt.f16 cvt.f32 cvt.off cvt.pk.bf8 cvt.pk.f16 cvt.pk.f32 cvt.pk.fp8 \
    cvt.scale cvt.sr dead div.fixup div.fmas div.scale dot4.f32 ds.add.gs \
    ds.append ds.atomic ds.bpermute.fi ds.bvh ds.consume ds.gws ds.load.tr ds.ordered ds.read.tr \
    ds.sub.gs else end.cf fdot2c flat.atomic flat.load flat.prefetch global.atomic global.load \
    global.prefetch global.store if init.whole.wave \
    lds.direct.load lds.kernel.id load.to.lds log.clamp loop mfma mqsad perm.pk16 \
    permlane.bcast permlane.down permlane.idx permlane.up permlane.xor permlane16.swap permlane16.var \
    permlane32.swap permlanex16.var pk.add pops.exiting prng qsad raw.atomic \
    raw.buffer.load.lds raw.ptr.atomic raw.ptr.buffer.load.lds rcp.legacy reloc.constant rsq.legacy \
    s.barrier.init s.barrier.join s.barrier.leave s.barrier.signal.isfirst s.barrier.signal.var \
    s.bitreplicate s.buffer.prefetch s.cluster s.dcache s.decperflevel s.get.barrier s.get.named \
    s.get.waveid s.incperflevel s.monitor s.prefetch s.quadmask s.sethalt s.setprio.inc s.sleep.var \
    s.ttracedata s.wait. s.wakeup s.wqm sat.pk4 set.inactive.chain smfmac struct.atomic \
    struct.buffer.load.lds struct.ptr.atomic struct.ptr.buffer.load.lds swmmac tanh tensor trig.preop \
    unreachable wave.shuffle wmma";

/// Likewise after `llvm.`: those of no one target, and then other targets' families.
const GENERAL: &str = "acos addressofreturnaddress adjust.trampoline alloc.token allow. annotation \
    arithmetic.fence asan. asin atan call.preallocated callbr clear_cache clmul codeview coro. cosh \
    debugtrap eh. experimental. fake.use fptrunc.round frameaddress gcread gcroot gcwrite get. hwasan. \
    icall. init.trampoline instrprof. invariant. is.constant launder. llrint llround load.relative \
    localaddress localescape localrecover loop. lrint lround masked. matrix. memcpy.element \
    memmove.element memset.element modf objc. objectsize pcmarker prefetch preserve. protected. \
    pseudoprobe ptr.annotation ptrauth. ptrmask public.type read_register read_volatile_register \
    readsteadycounter reloc.none reset. returnaddress scmp sdiv.fix seh. set. sincos sinh smul.fix \
    sponentry sshl.sat stackaddress stackguard stackprotector stackrestore stacksave start.loop \
    stepvector strip. swift. tan test. thread.pointer threadlocal. type. ubsantrap ucmp udiv.fix \
    umul.fix ushl.sat va_ var.annotation vector. vp. vscale write_register xray. \
    aarch64. arm. dx. nvvm. ppc. r600. riscv. spv. wasm. x86.";

/// Whether `name`, which texelc does not know, is one of LLVM's.
pub(crate) fn is_lacking(name: &str) -> bool {
    [("llvm.amdgcn.", AMDGCN), ("llvm.", GENERAL)].into_iter().any(|(family, starts)| {
        name.strip_prefix(family)
            .is_some_and(|rest| starts.split(' ').any(|start| rest.starts_with(start)))
    })
}

/// Whether `name` is one that texelc lacks, but looks like a known one with type suffixes.
pub(crate) fn is_disguised(name: &str) -> bool {
    matches!(name.strip_prefix("llvm.amdgcn.fdot2."), Some("f16.f16" | "bf16.bf16" | "f32.bf16"))
}
