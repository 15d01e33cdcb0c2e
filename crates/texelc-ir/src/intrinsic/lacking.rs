//! The intrinsics that LLVM 22 has and texelc does not, so that a refusal can tell them from a slip.

/// Names after `llvm.amdgcn.`. Each stands for all the names that start with it.
const AMDGCN: &str = "add.max add.min ashr.pk bitop3 call.whole.wave cluster cooperative cs.chain \
    cvt.f16 cvt.f32 cvt.pk.bf8 cvt.pk.f16 cvt.pk.f32 cvt.pk.fp8 cvt.scale cvt.sr \
    ds.atomic ds.bpermute.fi ds.gws ds.load.tr ds.read.tr else end.cf fdot2c flat.load global.load \
    global.store if init.whole.wave lds.kernel.id log.clamp loop mfma perm.pk16 \
    permlane.bcast permlane.down permlane.idx permlane.up permlane.xor permlane16.swap \
    permlane16.var permlane32.swap permlanex16.var pk.add pops.exiting prng rcp.legacy \
    rsq.legacy s.barrier.init s.barrier.join s.barrier.leave s.barrier.signal.isfirst \
    s.barrier.signal.var s.cluster s.get.barrier s.get.named s.get.waveid s.monitor s.sethalt \
    s.setprio.inc s.sleep.var s.wait. s.wakeup sat.pk4 set.inactive.chain smfmac swmmac tanh \
    tensor wave.shuffle wmma";

/// Likewise after `llvm.`: those of no one target, and then other targets' families.
const GENERAL: &str = "acos addressofreturnaddress adjust.trampoline alloc.token allow. \
    arithmetic.fence asan. asin atan call.preallocated callbr clear_cache clmul codeview coro. \
    cosh eh. experimental. fake.use frameaddress gcread gcroot gcwrite get. hwasan. icall. \
    init.trampoline instrprof. load.relative localaddress localescape localrecover loop. masked. \
    matrix. memcpy.element memmove.element memset.element objc. objectsize pcmarker preserve. \
    protected. pseudoprobe ptrauth. public.type readsteadycounter reloc.none reset. sdiv.fix seh. \
    set. sincos sinh smul.fix sponentry stackaddress stackguard stackprotector stackrestore \
    stacksave start.loop stepvector swift. tan test. thread.pointer threadlocal. type. ubsantrap \
    udiv.fix umul.fix va_ vector. vp. vscale write_register xray. aarch64. arm. dx. nvvm. ppc. \
    r600. riscv. spv. wasm. x86.";

/// Whether `name`, which texelc does not know, is one of LLVM's.
pub(crate) fn is_lacking(name: &str) -> bool {
    [("llvm.amdgcn.", AMDGCN), ("llvm.", GENERAL)].into_iter().any(|(family, starts)| {
        name.strip_prefix(family).is_some_and(|rest| {
            starts.split_ascii_whitespace().any(|start| rest.starts_with(start))
        })
    })
}
