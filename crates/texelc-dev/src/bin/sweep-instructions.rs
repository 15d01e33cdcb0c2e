//! Holds every operation of the instruction table, on every GPU, against llvm-mc: what texelc
//! encodes, llvm-mc must assemble to the same bytes, and what texelc refuses, llvm-mc must refuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, ExitCode};

use anstream::println;
use clap::Parser;
use texelc_isa::image::ImageOp;
use texelc_isa::{
    Access, Class, Feature, Form, Generation, Gpu, Inst, Opcode, Target, decode, encode, parse,
    print,
};

/// Compare which instructions each GPU has with llvm-mc
#[derive(Parser)]
struct Args {
    /// The GPUs [default: all]
    gpus: Vec<Gpu>,
    /// The assembler to compare with
    #[arg(long, default_value = "llvm-mc-22")]
    mc: String,
}

/// An operation in one form. An atomic counts twice: with its result and without.
type Key = (Opcode, u16, u8, bool);

fn key(inst: &Inst) -> Key {
    let second = match inst.form {
        Form::Dual => inst.mods.dual_opcode(),
        _ if inst.opcode == Opcode::image => inst.mods.image_op(),
        _ => 0,
    };
    let returns = inst.opcode.access() == Some(Access::Atomic) && inst.defs[0].is_some();
    (inst.opcode, second, inst.form as u8, returns)
}

/// The plainest example is the likeliest to be refused for its operation alone.
fn oddity(inst: &Inst) -> u32 {
    let is_memory = inst.opcode.is_vmem() || inst.opcode.access().is_some();
    let cache = if is_memory { inst.mods.cache() } else { 0 };
    let scalars = inst.sources().filter(|source| !source.is_vgpr()).count() as u32;
    let is_partial = inst.form == Form::Sdwa && inst.mods.dst_sel() != 6;
    let is_unmasked = inst.opcode == Opcode::image && inst.mods.dmask() == 0;
    4 * (inst.mods.flags.bits().count_ones()
        + cache.count_ones()
        + u32::from(is_unmasked || is_partial))
        + scalars
}

/// Words that reach every opcode field, with operands that are mostly valid.
fn candidates() -> impl Iterator<Item = [u32; 3]> {
    // A scalar register, a constant, a vector register, the marks of DPP8, SDWA and DPP, a literal.
    const FIRST_SOURCES: [u32; 7] = [0, 0x80, 0x100, 0xe9, 0xf9, 0xfa, 0xff];
    // Vector sources; a DPP mark; the spellings of `off`; cache bits; an export's or a pair's.
    #[rustfmt::skip]
    const SECOND_WORDS: [u32; 14] = [
        0, 0x100, 0x2_0500, 0x412_0500, 0x412_04fa, 0x412_04e9, 0x2_04e9, 0x7c_0000, 0x7d_0000, 0x7f_0000,
        0x10_0000, 0x80_0000, 0x90_0000, 0x2_0301,
    ];
    // `off`; a channel mask, a dimension and `unorm`; the opcode bits that lie down here.
    const LOW_BITS: [u32; 12] =
        [0, 0x7c, 0x6, 0x100, 0x101, 0x118, 0x131, 0x300, 0xf80, 0x1f00, 0x1f01, 0x2000];
    let unary = (0..1 << 8).flat_map(|op| [0x7e00_0000 | op << 9, 0xbe80_0000 | op << 8]);
    let short = (0..0xc000).map(|high| high << 16).chain(unary).flat_map(|word| {
        FIRST_SOURCES.into_iter().flat_map(move |source| {
            [0, 0x6_0600, 0x606_0600].map(|extra| [word | source, extra, 0])
        })
    });
    let long = (0xc000_0000 >> 14..1 << 18).flat_map(|high: u32| {
        LOW_BITS
            .into_iter()
            .flat_map(move |low| SECOND_WORDS.map(|second| [high << 14 | low, second, 0]))
    });
    short.chain(long)
}

/// llvm-mc takes GFX12's instructions on register halves only in the mode that names halves.
const FEATURES: &str = "+real-true16";

fn target_of(gpu: Gpu) -> Target {
    Target::new(gpu).with_feature(Feature::RealTrue16, true)
}

/// One instruction for each key that some GPU of the generation has, with that GPU.
fn examples(generation: Generation) -> BTreeMap<Key, (Inst, Target)> {
    let mut found = BTreeMap::<Key, (Inst, Target)>::new();
    for target in Gpu::all().filter(|gpu| gpu.generation() == generation).map(target_of) {
        if unreached(&found, target).is_empty() {
            continue;
        }
        for words in candidates() {
            let Ok((mut inst, _)) = decode(words.map(u32::to_le_bytes).as_flattened(), target)
            else {
                continue;
            };
            if inst.opcode.class() == Class::Vop3p {
                inst.mods = inst.mods.with_op_sel_hi(7);
            }
            let is_plainer =
                found.get(&key(&inst)).is_none_or(|old| oddity(&inst) < oddity(&old.0));
            if is_plainer && encode(&inst, target).is_ok() {
                found.insert(key(&inst), (inst, target));
            }
        }
    }
    found
}

/// The operations of `target` that have no example.
fn unreached(examples: &BTreeMap<Key, (Inst, Target)>, target: Target) -> Vec<String> {
    let opcodes: BTreeSet<Opcode> = examples.keys().map(|key| key.0).collect();
    let images: Vec<ImageOp> =
        examples.values().filter_map(|(inst, _)| Some(inst.image()?.op())).collect();
    let plain = Opcode::ALL.iter().filter(|op| op.is_available(target) && !opcodes.contains(op));
    let image = ImageOp::all().filter(|op| op.exists_on(&target) && !images.contains(op));
    plain.map(|op| format!("{op:?}")).chain(image.map(|op| format!("{op:?}"))).collect()
}

/// The bytes that llvm-mc gives each line.
fn assemble(mc: &str, gpu: Gpu, lines: &[String]) -> std::io::Result<Vec<Option<Vec<u8>>>> {
    let mut source = tempfile::NamedTempFile::new()?;
    let labelled = lines.iter().enumerate().map(|(index, line)| format!("c{index}:\n{line}\n"));
    source.write_all(labelled.collect::<String>().as_bytes())?;
    let flags = ["-triple=amdgcn", &format!("-mcpu={gpu}"), "-show-encoding"];
    let halves = (gpu.generation() >= Generation::Gfx12).then(|| format!("-mattr={FEATURES}"));
    let output = Command::new(mc).args(flags).args(halves).arg(source.path()).output()?;
    let (mut encodings, mut index) = (vec![None; lines.len()], 0);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(label) = line.strip_prefix('c').and_then(|rest| rest.strip_suffix(':')) {
            index = label.parse().map_err(std::io::Error::other)?;
        } else if let Some((_, list)) = line.split_once("encoding: [") {
            let byte = |text: &str| u8::from_str_radix(text.strip_prefix("0x")?, 16).ok();
            encodings[index] = list.trim_end_matches(']').split(',').map(byte).collect();
        }
    }
    Ok(encodings)
}

fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    let gpus = if args.gpus.is_empty() { Gpu::all().collect() } else { args.gpus };
    let (mut pools, mut differences) = (BTreeMap::new(), 0);
    for gpu in gpus {
        let target = target_of(gpu);
        let pool = pools.entry(gpu.generation()).or_insert_with(|| examples(gpu.generation()));
        // An instruction that this GPU lacks is spelled as on one that has it.
        let text = |(inst, origin): &(Inst, Target)| {
            let mut text = String::new();
            print(inst, if encode(inst, target).is_ok() { target } else { *origin }, &mut text);
            text
        };
        let lines: Vec<String> = pool.values().map(text).collect();
        for (line, theirs) in lines.iter().zip(assemble(&args.mc, gpu, &lines)?) {
            let words = parse(line, target).ok().and_then(|inst| encode(&inst, target).ok());
            let ours =
                words.map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect());
            let verdict = match (&ours, &theirs) {
                _ if ours == theirs => continue,
                (Some(_), None) => "only texelc takes",
                (None, _) => "only llvm-mc takes",
                _ => "the bytes differ for",
            };
            println!("{gpu}: {verdict} {line}");
            differences += 1;
        }
        for operation in unreached(pool, target) {
            println!("{gpu}: no example of {operation}");
            differences += 1;
        }
        println!("{gpu}: {} lines compared", lines.len());
    }
    println!("{differences} differences");
    Ok(ExitCode::from(u8::from(differences > 0)))
}
