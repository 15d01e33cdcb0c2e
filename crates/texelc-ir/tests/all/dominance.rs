//! The checker's verdicts on random graphs, against the definition of dominance.

/// Whether `goal` can be reached from block 0 without passing `removed`.
fn reaches(edges: &[[usize; 2]], goal: usize, removed: Option<usize>) -> bool {
    let (mut seen, mut stack) = (vec![false; edges.len()], vec![0]);
    while let Some(block) = stack.pop() {
        if Some(block) != removed && !std::mem::replace(&mut seen[block], true) {
            stack.extend(edges[block]);
        }
    }
    seen[goal]
}

#[test]
fn a_use_is_accepted_exactly_where_its_definition_dominates() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut verdicts = [0; 2];
    for _ in 0..3000 {
        let count = random.usize(3..14);
        let edges: Vec<_> =
            (0..count).map(|block| [(block + 1).min(count - 1), random.usize(1..count)]).collect();
        let (home, user) = (random.usize(..count), random.usize(..count));
        let block = |(index, [a, b]): (usize, &[usize; 2])| {
            let definition = if index == home { "%value = add i32 1, 2" } else { "" };
            let usage = if index == user { "%use = add i32 %value, 2" } else { "" };
            let (a, b) = if index % 3 == 0 { (a, b) } else { (b, a) };
            format!("b{index}: {definition} {usage} br i1 true, label %b{a}, label %b{b}\n")
        };
        let source = format!(
            "define void @f() {{ {} }}",
            edges.iter().enumerate().map(block).collect::<String>()
        );
        let dominates = !reaches(&edges, user, Some(home));
        assert_eq!(texelc_ir::read(source.as_bytes()).is_ok(), dominates, "{source}");
        verdicts[usize::from(dominates)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}
