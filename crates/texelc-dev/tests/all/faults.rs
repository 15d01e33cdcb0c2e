//! Inputs on which the verifier once erred. Each says what is right in lines `; EXPECT GPU CLAIM`.

use texelc::{Target, Verdict, VerifyOptions};

#[test]
fn each_fault_gets_its_verdict() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let mut claims = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")) {
        let source = std::fs::read_to_string(&path).unwrap();
        for line in source.lines().filter_map(|line| line.strip_prefix("; EXPECT ")) {
            let (gpu, claim) = line.split_once(' ').unwrap();
            let target = Target::from_name(gpu).unwrap();
            let wrong_code = (claim == "caught").then(|| {
                let text = std::fs::read(path.with_extension("wrong.s")).unwrap();
                texelc::assemble(text, target).unwrap().to_elf()
            });
            let options = VerifyOptions::new(target.gpu());
            for found in texelc::verify(&source, wrong_code.as_deref(), &options).unwrap() {
                let holds = match claim {
                    "verifies" => matches!(found.verdict, Verdict::Agrees),
                    "not-wrong" => !matches!(found.verdict, Verdict::Wrong { .. }),
                    "caught" => matches!(found.verdict, Verdict::Wrong { .. }),
                    _ => false,
                };
                assert!(holds, "{}: {line}: {:?}", path.display(), found.verdict);
                claims += 1;
            }
        }
    }
    assert!(claims >= 20, "{claims}");
}
