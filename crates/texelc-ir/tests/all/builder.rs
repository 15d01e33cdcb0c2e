//! The public builder.

use crate::{OPAQUE, assert_has, printed, read};
use texelc_ir::{
    BinaryOp, BlockId, CallConv, CastOp, FunctionBuilder, ImageCall, IntPredicate, Intrinsic,
    Module, Op, Param, TypeId,
};
use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageOp};

/// The printed function, or the message.
fn built(build: impl FnOnce(&mut FunctionBuilder)) -> String {
    let mut module = Module::default();
    let spares = &mut Default::default();
    let mut b = FunctionBuilder::new(&mut module, spares, "main", CallConv::Ps, TypeId::VOID);
    build(&mut b);
    match b.finish() {
        Ok(function) => module.functions.push(function),
        Err(error) => return format!("{}: {error}", error.offset.unwrap()),
    }
    printed(&read(&printed(&module)))
}

#[test]
fn instructions_parameters_and_phis_come_in_any_order() {
    let text = built(|b| {
        let [dead, exit, body] = ["dead", "exit", "body"].map(|name| b.add_block(name));
        let limit = b.placeholder(TypeId::I32);
        b.branch(body);
        b.block = body;
        let (counter, one) = (b.empty_phi(body, TypeId::I32), b.i32(1));
        let next = b.binary(BinaryOp::Add, counter.into(), limit.into());
        b.switch(next, body, &[(7, exit), (9, body)]);
        b.set_incoming(counter, &[(BlockId::ENTRY, one), (dead, one), (body, next)]);
        b.block = exit;
        b.ret(None);
        b.block = BlockId::ENTRY;
        let param = b.add_param(Param { inreg: true, ..Param::plain(TypeId::I32) });
        let doubled = b.binary(BinaryOp::Shl, param, one);
        b.replace(limit, doubled);
        b.set_attribute("key", "value");
    });
    assert_has(
        &text,
        &[
            "(i32 inreg %0) \"key\"=\"value\" {\n1:\n  %2 = shl i32 %0, 1\n  br label %body",
            "%3 = phi i32 [ 1, %1 ], [ %4, %body ], [ %4, %body ]\n  %4 = add i32 %3, %2",
        ],
    );
    assert!(!text.contains("dead"));
}

#[test]
fn an_image_call_is_made_from_its_parts() {
    let text = built(|b| {
        let [resource, sampler, x] =
            [TypeId::V8I32, TypeId::V4I32, TypeId::FLOAT].map(|ty| b.add_param(Param::plain(ty)));
        let call = ImageCall {
            data: None,
            compare: None,
            dmask: 15,
            address: &[x, x],
            resource,
            sampler: Some(sampler),
            unorm: false,
            tfe: false,
            lwe: false,
            cache_policy: 1,
        };
        let op = ImageOp::find(ImageKind::Sample, ImageMods::LOD).unwrap();
        b.image(op, Dim::D1, TypeId::V4F32, call);
        b.ret(None);
    });
    let args = "(i32 15, float %2, float %2, <8 x i32> %0, <4 x i32> %1, i1 false, i32 0, i32 1)";
    assert_has(&text, &["@llvm.amdgcn.image.sample.l.1d.", args]);
}

#[test]
fn the_first_mistake_is_reported_with_its_place() {
    let with = |build: fn(&mut FunctionBuilder)| {
        built(|b| {
            b.offset = 12;
            build(b);
            b.offset = 20;
            b.ret(None);
        })
    };
    let mixed = with(|b| {
        let (x, y) = (b.i32(1), b.float(TypeId::FLOAT, 1.0));
        b.binary(BinaryOp::Add, x, y);
    });
    assert_eq!(mixed, "12: the operands' types do not fit `add`");
    let variable = with(|b| {
        let count = b.add_param(Param::plain(TypeId::I32));
        b.call(Intrinsic::SSleep, TypeId::VOID, &[count]);
    });
    assert_eq!(variable, "12: `llvm.amdgcn.s.sleep` takes a constant as argument 1");
    let unplaced = with(|b| {
        let never = b.placeholder(TypeId::FLOAT);
        b.fneg(never.into());
    });
    assert!(unplaced.starts_with("12: an operand is not defined"));
}

#[test]
fn checking_a_draft_gives_the_checkers_verdict() {
    let mut accepted = 0;
    for seed in 0..4000 {
        let outcome = |checks_draft: bool| {
            let (mut module, mut spares) = (Module::default(), Default::default());
            let mut b =
                FunctionBuilder::new(&mut module, &mut spares, "f", CallConv::Ps, TypeId::VOID);
            build_at_random(&mut b, &mut fastrand::Rng::with_seed(seed));
            let function = if checks_draft { b.checked()?.finish_trusted() } else { b.finish() }?;
            module.functions.push(function);
            Ok::<_, texelc_ir::Error>(printed(&module))
        };
        let verdict = outcome(true);
        assert_eq!(verdict, outcome(false), "{seed}");
        accepted += usize::from(verdict.is_ok());
    }
    assert!((400..3600).contains(&accepted), "{accepted}");
}

/// A few blocks, with a use and a phi that may break any rule.
fn build_at_random(b: &mut FunctionBuilder, random: &mut fastrand::Rng) {
    let blocks: Vec<_> = [b.block].into_iter().chain((0..4).map(|_| b.add_block(""))).collect();
    let (one, yes, early) = (b.i32(1), b.bool(true), b.placeholder(TypeId::I32));
    let (mut values, mut edges) = (vec![one, one, one], Vec::new());
    for &block in &blocks {
        b.block = block;
        let operand = if random.u8(..12) == 0 { early.into() } else { one };
        values.push(b.binary(BinaryOp::Add, operand, one));
        let targets = [(); 2].map(|()| {
            let first = usize::from(random.u8(..40) > 0);
            blocks[random.usize(first..blocks.len())]
        });
        edges.extend(targets.map(|target| (block, target)));
        if random.u8(..40) > 0 {
            b.branch_if(yes, targets[0], targets[1]);
        }
    }
    b.replace(early, *random.choice(&values).unwrap());
    b.block = *random.choice(&blocks).unwrap();
    edges.dedup();
    edges.retain(|edge| (edge.1 == b.block) != (random.u8(..30) == 0));
    let entries: Vec<_> =
        edges.iter().map(|edge| (edge.0, *random.choice(&values).unwrap())).collect();
    b.phi(TypeId::I32, &entries);
}

/// The first type that a module adds has the same id in each.
#[test]
fn a_signature_is_remembered_only_where_its_types_mean_the_same_in_every_module() {
    let mut spares = Default::default();
    let mut takes_root_of = |element| {
        let mut module = Module::default();
        let mut b =
            FunctionBuilder::new(&mut module, &mut spares, "main", CallConv::Ps, TypeId::VOID);
        let ty = b.vector_type(element, 7);
        let vector = b.add_param(Param::plain(ty));
        b.call(Intrinsic::Sqrt, ty, &[vector]);
        b.ret(None);
        b.finish().is_ok()
    };
    assert_eq!([TypeId::FLOAT, TypeId::I32].map(&mut takes_root_of), [true, false]);
}

#[test]
fn editing_keeps_what_it_does_not_touch() {
    let mut module = read(OPAQUE);
    let reopen = |module: &mut Module| {
        for function in std::mem::take(&mut module.functions) {
            let same =
                FunctionBuilder::edit(module, &mut Default::default(), function).finish().unwrap();
            module.functions.push(same);
        }
        printed(module)
    };
    let ranges = printed(&module).matches("!range").count();
    let once = reopen(&mut module);
    assert_eq!(once.matches("!range").count(), ranges);
    assert_eq!(reopen(&mut module), once);
    assert_eq!(printed(&read(&once)).lines().count(), once.lines().count());
}

#[test]
fn constants_are_evaluated_where_every_gpu_agrees() {
    use {BinaryOp::*, TypeId as T};
    let mut module = Module::default();
    let spares = &mut Default::default();
    let mut b = FunctionBuilder::new(&mut module, spares, "main", CallConv::Ps, T::VOID);
    let mut value = |op, ty, from, args: &[u64]| {
        let args: Vec<_> = args.iter().map(|&bits| b.bits(from, bits)).collect();
        b.evaluate(op, ty, &args).and_then(|result| b.bits_of(result))
    };
    assert_eq!(value(Op::Binary(SDiv), T::I8, T::I8, &[0xf9, 2]), Some(0xfd));
    assert_eq!(value(Op::Binary(AShr), T::I16, T::I16, &[0x8000, 3]), Some(0xf000));
    assert_eq!(value(Op::Binary(UDiv), T::I32, T::I32, &[1, 0]), None);
    assert_eq!(value(Op::Binary(Shl), T::I32, T::I32, &[1, 32]), None);
    assert_eq!(value(Op::ICmp(IntPredicate::Slt), T::I1, T::I32, &[!0, 0]), Some(1));
    assert_eq!(value(Op::Cast(CastOp::SiToFp), T::HALF, T::I8, &[0xfe]), Some(0xc000));
    assert_eq!(value(Op::Cast(CastOp::FpToUi), T::I8, T::HALF, &[0x5c00]), None);
    assert_eq!(value(Op::Binary(FMul), T::HALF, T::HALF, &[0x4000, 0x4200]), Some(0x4600));
    assert_eq!(value(Op::Binary(FMul), T::HALF, T::HALF, &[0x0400, 0x3800]), None);
}
