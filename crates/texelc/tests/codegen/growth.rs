//! Code grows in step with the graph, also where many blocks are waited for at once.

use crate::assert_verifies;
use std::fmt::Write;
use texelc::{Gpu, Options};

const HEAD: &str = "define amdgpu_ps float @main(i32 %input) {\nentry:\n%x = and i32 %input, 63\n";
const TAIL: &str = "%f = uitofp i32 %r to float\nret float %f\n}";

/// A loop of `n` tests, each of which leaves it for a block of its own.
fn loop_with_exits(n: usize) -> String {
    let mut text = format!("{HEAD}br label %b0\nb0:\n%w0 = phi i32 [%x, %entry], [%w{n}, %b{n}]\n");
    for i in 0..n {
        let next = i + 1;
        _ = writeln!(
            text,
            "%w{next} = add i32 %w{i}, 3
             %c{i} = icmp ugt i32 %w{next}, {}
             br i1 %c{i}, label %x{i}, label %b{next}
             x{i}: %y{i} = mul i32 %w{next}, %x
             br label %end
             b{next}:",
            60 + 2 * i
        );
    }
    let sources: Vec<_> = (0..n).map(|i| format!("[%y{i}, %x{i}]")).collect();
    format!("{text}br label %b0\nend: %r = phi i32 {}\n{TAIL}", sources.join(", "))
}

/// `n` tests, each of which jumps into a chain of blocks that carries a number and a boolean.
fn chain_with_entries(n: usize) -> String {
    let mut text = format!("{HEAD}br label %b0\n");
    for i in 0..n {
        _ = writeln!(
            text,
            "b{i}: %c{i} = icmp eq i32 %x, {i}\nbr i1 %c{i}, label %t{i}, label %b{}",
            i + 1
        );
    }
    _ = writeln!(
        text,
        "b{n}: br label %first\nfirst: %v = add i32 %x, 9\n%odd = trunc i32 %x to i1\nbr label %t0"
    );
    let mut earlier = ["%v".to_owned(), "%odd".into(), "%first".into()];
    for i in 0..n {
        let [word, flag, block] = &earlier;
        _ = writeln!(
            text,
            "t{i}: %p{i} = phi i32 [{i}, %b{i}], [{word}, {block}]
             %q{i} = phi i1 [true, %b{i}], [{flag}, {block}]
             %s{i} = select i1 %q{i}, i32 5, i32 %x
             %v{i} = add i32 %p{i}, %s{i}
             %odd{i} = trunc i32 %v{i} to i1
             br label %t{}",
            i + 1
        );
        earlier = [format!("%v{i}"), format!("%odd{i}"), format!("%t{i}")];
    }
    format!("{text}t{n}: %r = add i32 {}, 1\n{TAIL}", earlier[0])
}

/// An irreducible graph: `n` blocks that each count up and go on to one of two `successors`. The
/// entry leads to the first `entries` of them.
fn irreducible(n: usize, entries: usize, successors: impl Fn(usize) -> [usize; 2]) -> String {
    let cases: String = (1..entries).map(|i| format!("i32 {i}, label %b{i} ")).collect();
    let mut text = format!("{HEAD}switch i32 %x, label %b0 [{cases}]\n");
    for i in 0..n {
        let edges = (0..n).flat_map(|from| successors(from).map(|to| (from, to)));
        let sources =
            edges.filter(|&(_, to)| to == i).map(|(from, _)| format!("[%v{from}, %go{from}]"));
        let sources: Vec<_> = sources.chain((i < entries).then(|| "[%x, %entry]".into())).collect();
        let [taken, otherwise] = successors(i);
        _ = writeln!(
            text,
            "b{i}: %p{i} = phi i32 {}
             %v{i} = add i32 %p{i}, {}
             %done{i} = icmp ugt i32 %v{i}, 90
             br i1 %done{i}, label %end, label %go{i}
             go{i}: %odd{i} = trunc i32 %v{i} to i1
             br i1 %odd{i}, label %b{taken}, label %b{otherwise}",
            sources.join(", "),
            1 + i % 7
        );
    }
    let sources: Vec<_> = (0..n).map(|i| format!("[%v{i}, %b{i}]")).collect();
    format!("{text}end: %r = phi i32 {}\n{TAIL}", sources.join(", "))
}

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 5] = [
    ("loop with exits", loop_with_exits),
    ("chain with entries", chain_with_entries),
    ("ring with entries", |n| irreducible(n, n, |i| [(i + 1) % n, (i + 2) % n])),
    ("two-way ring", |n| irreducible(n, 2, |i| [(i + 1) % n, (i + n - 1) % n])),
    ("tangle", |n| irreducible(n, 2, |i| [(i + 1) % n, (i * 7 + 3) % n])),
];

#[test]
fn four_times_the_blocks_give_about_four_times_the_code() {
    let options = Options::new(Gpu::from_name("gfx900").unwrap());
    for (name, shape) in SHAPES {
        let size = |n| texelc::compile(shape(n), &options).unwrap().shaders[0].code().len();
        let (small, large) = (size(101), size(401));
        // Spilling makes the larger one dearer per block; a square would be 16 times.
        assert!(large < 7 * small, "{name}: {small} and {large} bytes");
    }
}

#[test]
fn crowded_graphs_verify() {
    for (_, shape) in SHAPES {
        assert_verifies(&shape(23), 2);
    }
}

/// `n` inserts at variable places into a vector of `lanes` words, of which one is then read.
fn variable_inserts(n: usize, lanes: usize) -> String {
    let (ty, mut text) = (format!("<{lanes} x i32>"), HEAD.to_owned());
    _ = writeln!(text, "%v0 = insertelement {ty} zeroinitializer, i32 %input, i32 9");
    for i in 0..n {
        let next = i + 1;
        _ = writeln!(
            text,
            "%at{i} = xor i32 %x, {}\n%v{next} = insertelement {ty} %v{i}, i32 {next}, i32 %at{i}",
            i * 5 % 64
        );
    }
    format!("{text}%pick = urem i32 %input, 61\n%r = extractelement {ty} %v{n}, i32 %pick\n{TAIL}")
}

#[test]
fn an_insert_into_a_long_vector_costs_a_few_instructions() {
    assert_verifies(&variable_inserts(12, 320), 2);
    let [few, many] =
        [10, 110].map(|n| crate::assembly("gfx1030", &variable_inserts(n, 1024)).unwrap().len());
    assert!(many - few <= 100 * 8, "{few}, then {many}");
}

#[test]
fn a_long_vector_keeps_its_value_where_a_chain_of_inserts_goes_on() {
    let ty = "<320 x i32>";
    let text = format!(
        "{HEAD}%y = xor i32 %x, 1
         %a = insertelement {ty} zeroinitializer, i32 3, i32 %x
         %b = insertelement {ty} %a, i32 5, i32 %y
         %c = insertelement {ty} %b, i32 7, i32 %x
         %other = insertelement {ty} zeroinitializer, i32 11, i32 %y
         %d = insertelement {ty} %c, i32 13, i32 %y
         %b1 = extractelement {ty} %b, i32 1
         %dx = extractelement {ty} %d, i32 %x
         %other2 = extractelement {ty} %other, i32 2
         %sum = add i32 %b1, %other2
         %r = mul i32 %sum, %dx
         {TAIL}"
    );
    assert_verifies(&text, 2);
}

#[test]
fn a_nest_whose_exits_would_take_gigabytes_is_refused() {
    let (depth, mut text) = (6000, format!("{HEAD}%c = icmp eq i32 %x, 0\nbr label %in0\n"));
    for i in 0..depth {
        _ = writeln!(text, "in{i}: br i1 %c, label %end, label %in{}", i + 1);
    }
    _ = writeln!(text, "in{depth}: br label %out{depth}");
    for i in (0..depth).rev() {
        _ = writeln!(text, "out{}: br i1 %c, label %in{i}, label %out{i}", i + 1);
    }
    _ = write!(text, "out0: br label %end\nend: %r = add i32 %x, 1\n{TAIL}");
    let errors = texelc::compile(text, &Options::new(Gpu::from_name("gfx900").unwrap()));
    assert_eq!(errors.unwrap_err()[0].message, "branches leave loops more than 16777216 times");
}
