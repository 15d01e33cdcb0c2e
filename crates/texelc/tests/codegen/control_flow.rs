//! Shapes of control flow that the masks must get right.

use crate::{assembly, assert_verifies};

/// A compute shader whose `body` has `%id` (per lane) and `%n` (uniform), and ends by defining
/// `%result` in a block that it leaves open.
fn compute(body: &str) -> String {
    format!(
        "define amdgpu_cs void @main(<4 x i32> inreg %out, i32 inreg %seed, i32 %id)
             \"amdgpu-flat-work-group-size\"=\"64,64\" {{
         entry:
           %n = and i32 %seed, 3
           %low = and i32 %id, 7
           {body}
           %at = shl i32 %id, 2
           call void @llvm.amdgcn.raw.buffer.store.i32(i32 %result, <4 x i32> %out, i32 %at, i32 0, i32 0)
           ret void
         }}"
    )
}

#[test]
fn uniform_values_and_booleans_leave_a_divergent_loop_per_lane() {
    let body = "br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          %odd = trunc i32 %next to i1
          %large = icmp ugt i32 %id, %next
          %more = icmp ult i32 %i, %low
          br i1 %more, label %loop, label %done
        done:
          %both = xor i1 %odd, %large
          %result = select i1 %both, i32 %next, i32 100";
    assert_verifies(&compute(body), 2);
}

#[test]
fn a_uniform_value_leaves_an_inner_loop_for_the_outer_header() {
    let body = "br label %outer
        outer:
          %result = phi i32 [0, %entry], [%next, %inner]
          %round = phi i32 [0, %entry], [1, %inner]
          %is_first = icmp eq i32 %round, 0
          br i1 %is_first, label %inner, label %done
        inner:
          %i = phi i32 [0, %outer], [%next, %inner]
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %low
          br i1 %more, label %inner, label %outer
        done:";
    assert_verifies(&compute(body), 1);
}

#[test]
fn lanes_leave_two_loops_by_different_exits() {
    let body = "br label %outer
        outer:
          %i = phi i32 [0, %entry], [%i1, %next]
          br label %inner
        inner:
          %j = phi i32 [0, %outer], [%j1, %stay]
          %sum = add i32 %i, %j
          %found = icmp eq i32 %sum, %low
          br i1 %found, label %hit, label %stay
        stay:
          %j1 = add i32 %j, 1
          %again = icmp ule i32 %j1, %n
          br i1 %again, label %inner, label %next
        next:
          %i1 = add i32 %i, 1
          %last = icmp eq i32 %i1, 3
          br i1 %last, label %done, label %outer
        hit:
          %scaled = mul i32 %j, 10
          br label %done
        done:
          %value = phi i32 [%scaled, %hit], [%i1, %next]
          %was_hit = phi i1 [true, %hit], [false, %next]
          %result = select i1 %was_hit, i32 %value, i32 -1";
    assert_verifies(&compute(body), 4);
}

#[test]
fn a_cycle_with_two_entries() {
    let body = "%odd = trunc i32 %id to i1
          br i1 %odd, label %a, label %b
        a:
          %x = phi i32 [%low, %entry], [%y1, %b]
          %x1 = add i32 %x, 3
          %a_ends = icmp ugt i32 %x1, 20
          br i1 %a_ends, label %done, label %b
        b:
          %y = phi i32 [%n, %entry], [%x1, %a]
          %y1 = add i32 %y, 5
          %b_ends = icmp ugt i32 %y1, 17
          br i1 %b_ends, label %done, label %a
        done:
          %result = phi i32 [%x1, %a], [%y1, %b]";
    assert_verifies(&compute(body), 2);
}

#[test]
fn a_switch_falls_through_and_has_a_dead_case() {
    let body = "switch i32 %low, label %done [i32 0, label %a  i32 1, label %b  i32 5, label %a  i32 9, label %never]
        a:
          %uniform = icmp eq i32 %n, 1
          br i1 %uniform, label %done, label %b
        b:
          %x = phi i32 [7, %entry], [%id, %a]
          br label %done
        never:
          unreachable
        done:
          %result = phi i32 [1, %entry], [2, %a], [%x, %b]";
    assert_verifies(&compute(body), 6);
}

#[test]
fn a_constant_first_made_in_a_block_that_folds_away() {
    let body = "br i1 true, label %live, label %dead
        live:
          br label %done
        dead:
          br label %deader
        deader:
          br label %deadest
        deadest:
          %half = trunc i32 %seed to i16
          %masked = zext i16 %half to i32
          br label %done
        done:
          %short = trunc i32 %id to i16
          %result = zext i16 %short to i32";
    assert_verifies(&compute(body), 1);
}

#[test]
fn a_loop_that_only_a_kill_ends() {
    let source = "define amdgpu_ps void @main(<4 x i32> inreg %out, i32 %x) {
        entry:
          %count = and i32 %x, 3
          %spins = icmp ne i32 %count, 0
          br i1 %spins, label %loop, label %done
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          %keep = icmp ult i32 %next, %count
          call void @llvm.amdgcn.kill(i1 %keep)
          br label %loop
        done:
          call void @llvm.amdgcn.exp.i32(i32 0, i32 1, i32 %x, i32 0, i32 0, i32 0, i1 true, i1 true)
          ret void
        }";
    assert_verifies(source, 4);
}

#[test]
fn helpers_outlive_a_demote_and_never_store() {
    let source = "define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u, float %v, i32 %x) {
        entry:
          %odd = trunc i32 %x to i1
          br i1 %odd, label %maybe, label %done
        maybe:
          %keep = fcmp olt float %u, %v
          call void @llvm.amdgcn.wqm.demote(i1 %keep)
          call void @llvm.amdgcn.image.store.1d.f32.i32(float 1.0, i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
          br label %done
        done:
          %s = fmul float %u, %v
          %t = call float @llvm.amdgcn.image.getlod.1d.f32.f32(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %t, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
          ret void
        }";
    assert_verifies(source, 4);
}

#[test]
fn a_descriptor_that_differs_between_lanes() {
    let body = "%word = extractelement <4 x i32> %out, i32 0
          %step = shl i32 %low, 16
          %moved = add i32 %word, %step
          %shifted = add i32 %moved, 65536
          %own = insertelement <4 x i32> %out, i32 %shifted, i32 0
          %result = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %own, i32 4, i32 0, i32 0)";
    assert_verifies(&compute(body), 2);
}

#[test]
fn a_uniform_loop_never_touches_exec() {
    let body = "br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %sum = phi i32 [%id, %entry], [%result, %loop]
          %result = mul i32 %sum, %sum
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %done
        done:";
    let code = assembly("gfx1030", &compute(body)).unwrap();
    assert!(code.iter().any(|line| line.starts_with("s_cbranch_scc")), "{code:#?}");
    assert!(!code.iter().any(|line| line.contains("exec")), "{code:#?}");
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let depth = 1500;
    let mut body = String::from("br label %in0\n");
    for level in 0..depth {
        let next = level + 1;
        body += &format!(
            "in{level}:\n %c{level} = icmp ugt i32 %id, {level}\n br i1 %c{level}, label %in{next}, label %out{level}\n"
        );
    }
    body +=
        &format!("in{depth}:\n br label %out{depth}\nout{depth}:\n %v{depth} = add i32 %id, 1\n");
    for level in (0..depth).rev() {
        let inner = level + 1;
        body += &format!(
            "br label %out{level}\nout{level}:\n %v{level} = phi i32 [{level}, %in{level}], [%v{inner}, %out{inner}]\n"
        );
    }
    let source = compute(&(body + "%result = add i32 %v0, 0"));
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let code = small_stack.spawn(move || assembly("gfx1030", &source)).unwrap().join().unwrap();
    assert_eq!(code.unwrap().iter().filter(|line| line.starts_with("v_cmp")).count(), depth);
}
