//! Parses image instructions, and words a refusal so that it says what would be right.

use std::ops::Range;

use super::inst::{ImageInst, RESOURCE, SAMPLER, set_data};
use super::print::{DIM_PREFIX, LATE_FLAGS, access};
use super::rules::{self, Fault, address_range};
use super::{Dim, ImageKind, ImageOp, ImageUse, Part};
use crate::suggest::closest;
use crate::syntax::Cursor;
use crate::{
    Addresses, Feature, Flags, Form, Generation, Inst, Opcode, Operand, ParseError, Target, cache,
};

type Result<T> = std::result::Result<T, ParseError>;

/// Where each part stands in the text.
#[derive(Default)]
struct Spans {
    data: Range<usize>,
    address: Range<usize>,
    resource: Range<usize>,
    sampler: Range<usize>,
    dmask: Option<Range<usize>>,
    dim: Option<Range<usize>>,
}

fn fail<T>(span: &Range<usize>, message: impl Into<String>) -> Result<T> {
    Err(ParseError { span: span.clone(), message: message.into() })
}

/// Parses what follows `mnemonic`, which the cursor has just passed.
pub(crate) fn parse(mnemonic: &str, cursor: &mut Cursor) -> Result<Inst> {
    let target = cursor.target;
    let name = cursor.at - mnemonic.len()..cursor.at;
    let mut op = operation(mnemonic, target).or_else(|message| fail(&name, message))?;
    let mut inst = Inst::bare(Opcode::image, Form::E32);
    let mut spans = Spans::default();

    let data = operand(cursor, &mut spans.data, Cursor::register_or_off)?;
    if data.is_none() {
        let without = op.without_result().filter(|op| op.exists_on(&target));
        op = without.map_or_else(
            || fail(&spans.data, "only a sample can go without data, and only from GFX10 on"),
            Ok,
        )?;
    }
    inst.addresses = operand(cursor, &mut spans.address, addresses)?;
    inst.srcs[RESOURCE] = operand(cursor, &mut spans.resource, Cursor::register_or_off)?;
    if op.has_sampler() {
        let sampler = |cursor: &mut Cursor| {
            cursor
                .register_or_off()
                .or_else(|_| cursor.expected("the sampler's 4 scalar registers"))
        };
        inst.srcs[SAMPLER] = operand(cursor, &mut spans.sampler, sampler)?;
    }
    inst.mods = inst.mods.with_image_op(op.id().into());
    modifiers(cursor, op, &mut inst, &mut spans)?;
    if spans.dim.is_none() && target.generation() >= Generation::Gfx10 && !op.is_ray() {
        return fail(
            &name,
            "from GFX10 on an image instruction needs its dimension; add one such as dim:2D after dmask",
        );
    }

    let image = ImageInst { inst: &inst, op };
    let (written, whole) = (image.written_width(&target), image.true_width(data.value, &target));
    set_data(&mut inst, op, Operand { dwords: whole, ..data });
    let image = ImageInst { inst: &inst, op };
    let fault = match rules::check(image, &target) {
        Err(Fault::Dmask) => Fault::Dmask,
        _ if data.dwords != written => Fault::DataWidth,
        Err(fault) => fault,
        Ok(()) => return Ok(inst),
    };
    match fault {
        Fault::Dmask => fail(&spans.dmask.unwrap_or(name), right_dmask(op)),
        Fault::Dim => fail(
            &spans.dim.unwrap_or(name),
            format!("{mnemonic} needs dim:2D_MSAA or dim:2D_MSAA_ARRAY"),
        ),
        Fault::DataWidth => fail(&spans.data, right_data(image, &target, data.dwords)),
        Fault::AddressWidth => fail(&spans.address, right_address(image, &target)),
        Fault::Data => fail(&spans.data, fault.reason()),
        Fault::Address => fail(&spans.address, fault.reason()),
        Fault::Resource => fail(&spans.resource, fault.reason()),
        Fault::Sampler => fail(&spans.sampler, fault.reason()),
        Fault::Operation | Fault::Flag(_) | Fault::Cache => fail(&name, fault.reason()),
    }
}

fn operation(mnemonic: &str, target: Target) -> std::result::Result<ImageOp, String> {
    let generation = target.generation();
    let found = match mnemonic.strip_prefix("bvh") {
        Some(rest) if generation >= Generation::Gfx11 => {
            ImageOp::from_mnemonic(&format!("image_bvh{rest}"), generation)
        }
        _ => ImageOp::from_mnemonic(mnemonic, generation),
    };
    let Some(op) = found else {
        let known =
            ImageOp::all().filter(|op| op.exists_on(&target)).map(|op| op.mnemonic(generation));
        let renamed =
            ImageOp::from_mnemonic(mnemonic, Generation::Gfx12).map(|op| op.mnemonic(generation));
        return Err(match renamed.or_else(|| closest(mnemonic, known)) {
            Some(near) => format!("unknown instruction `{mnemonic}`; did you mean `{near}`?"),
            None => format!("unknown instruction `{mnemonic}`"),
        });
    };
    op.check(ImageUse::default(), &target).map(|()| op).map_err(|illegal| illegal.to_string())
}

/// Reads an operand and any comma after it.
fn operand<'a, T>(
    cursor: &mut Cursor<'a>,
    span: &mut Range<usize>,
    read: impl FnOnce(&mut Cursor<'a>) -> Result<T>,
) -> Result<T> {
    let start = cursor.start();
    let value = read(cursor)?;
    *span = start..cursor.at;
    cursor.eat(b',');
    Ok(value)
}

fn addresses(cursor: &mut Cursor) -> Result<Addresses> {
    // Before GFX10 a list in brackets is just another way to write one tuple.
    let scattered = cursor.target.generation() >= Generation::Gfx10 && cursor.eat(b'[');
    let mut addresses = Addresses::NONE;
    loop {
        let start = cursor.start();
        let registers = cursor.register_or_off()?;
        let Some(first) = u8::try_from(registers.value).ok().filter(|_| registers.is_vgpr()) else {
            return cursor.fail(start, "an address must be in vector registers, v0 to v255");
        };
        if !addresses.push(first, registers.dwords) {
            return cursor.fail(start, "no image instruction has this many address operands");
        }
        if !scattered || cursor.eat(b']') {
            return Ok(addresses);
        }
        cursor.expect(b',')?;
    }
}

/// The modifiers in the order that assembly requires. All of the cache policy shares a place.
const DMASK: usize = 0;
const DIM: usize = 1;
const UNORM: usize = 2;
const CACHE: usize = 3;

fn modifiers(cursor: &mut Cursor, op: ImageOp, inst: &mut Inst, spans: &mut Spans) -> Result<()> {
    let target = cursor.target;
    let (flags, cache_bits) = rules::allowed_modifiers(op, &target);
    let mut previous = None;
    let mut cache_words = smallvec::SmallVec::<[&str; 4]>::new();
    let mut bypass = None;
    while !cursor.is_done() {
        let (start, word) = (cursor.start(), cursor.word());
        let (word, flags) = match rules::is_query(op) {
            true if word == rules::QUERY_D16 => ("d16", flags),
            true => (word, flags - Flags::D16),
            false => (word, flags),
        };
        let (name, on) = word.strip_prefix("no").map_or((word, true), |name| (name, false));
        let flag = match LATE_FLAGS.iter().position(|&(known, _)| known == name) {
            Some(at) => Some((CACHE + 1 + at, LATE_FLAGS[at].1)),
            None if name == "nv" => Some((CACHE, Flags::NV)),
            None => (name == "unorm").then_some((UNORM, Flags::UNORM)),
        };
        let place = if word == "dmask" && !op.is_ray() {
            cursor.expect(b':')?;
            inst.mods = inst.mods.with_dmask(cursor.unsigned(15, "dmask")? as u8);
            spans.dmask = Some(start..cursor.at);
            DMASK
        } else if word == "dim" && !op.is_ray() && target.generation() >= Generation::Gfx10 {
            inst.mods = inst.mods.with_dim(dimension(cursor)? as u8);
            spans.dim = Some(start..cursor.at);
            DIM
        } else if let Some((place, flag)) = flag.filter(|&(_, flag)| flags.contains(flag)) {
            inst.mods.flags.set(flag, on);
            place
        } else if cache_bits != 0
            && let Some(bits) = cursor.cache_bits(word, access(op), false)?
        {
            if bits & !cache_bits != 0 || cache_words.contains(&name) {
                return cursor.fail(
                    start,
                    if cache_words.contains(&name) {
                        format!("{name} is given twice")
                    } else {
                        format!("{} has no {name}", target.gpu())
                    },
                );
            }
            if name == "th" && bits == 3 && !op.is_atomic() {
                bypass = Some((start..cursor.at, cursor.text[..cursor.at].ends_with("BYPASS")));
            }
            cache_words.push(name);
            inst.mods = inst.mods.with_cache(inst.mods.cache() | bits);
            CACHE
        } else if word.is_empty() {
            return cursor.expected("a modifier such as dmask:0xf");
        } else {
            return cursor
                .fail(start, refused_modifier(name, flag.map(|(_, flag)| flag), op, &target));
        };
        match previous.replace((place, name)) {
            Some((before, other)) if before > place => {
                return cursor.fail(start, format!("{name} must come before {other}"));
            }
            Some((before, _)) if before == place && place != CACHE => {
                return cursor.fail(start, format!("{name} is given twice"));
            }
            _ => cursor.eat(b','),
        };
    }
    match bypass {
        Some((span, named)) if named != (inst.mods.cache() & cache::SCOPE == cache::SCOPE) => fail(
            &span,
            "this hint is called BYPASS at scope:SCOPE_SYS, and LU or WB at every other scope",
        ),
        _ => Ok(()),
    }
}

fn dimension(cursor: &mut Cursor) -> Result<Dim> {
    cursor.expect(b':')?;
    let (start, word) = (cursor.start(), cursor.word());
    let name = word.strip_prefix(DIM_PREFIX).unwrap_or(word);
    match Dim::ALL.into_iter().find(|dim| dim.assembly_name() == name) {
        Some(dim) => Ok(dim),
        None => cursor.fail(
            start,
            format!("dim must be one of {}", Dim::ALL.map(Dim::assembly_name).join(", ")),
        ),
    }
}

fn refused_modifier(name: &str, flag: Option<Flags>, op: ImageOp, target: &Target) -> String {
    let (gpu, mnemonic) = (target.gpu(), op.mnemonic(target.generation()));
    let is = |wanted| flag == Some(wanted);
    let usage = ImageUse {
        a16: is(Flags::A16),
        g16: is(Flags::A16),
        d16: is(Flags::D16),
        tfe: is(Flags::TFE),
        lwe: is(Flags::LWE),
    };
    let others = ["dmask", "dim", "unorm", "glc", "slc", "dlc", "scc", "th", "scope", "nv"];
    let mut known = others.into_iter().chain(LATE_FLAGS.map(|(name, _)| name));
    match (name, op.check(usage, target)) {
        (_, Err(illegal)) => illegal.to_string(),
        _ if op.is_ray() => format!("{mnemonic} takes no {name}"),
        ("dim", _) => format!(
            "{gpu} has no dim: the descriptor gives the dimension; write da for arrays and cubes"
        ),
        ("da", _) => format!("{gpu} has no da; use an array or cube dim, such as dim:2D_ARRAY"),
        ("r128", _) => format!("{gpu} has no r128; that bit is a16 there"),
        ("glc" | "slc" | "dlc" | "scc", _) => {
            format!("{gpu} has no {name}; it has th: and scope: instead")
        }
        _ if known.clone().any(|known| known == name) => {
            format!("{mnemonic} takes no {name} on {gpu}")
        }
        _ => match closest(name, &mut known) {
            Some(near) => format!("unknown modifier `{name}`; did you mean `{near}`?"),
            None => format!("expected a modifier of {mnemonic}, not `{name}`"),
        },
    }
}

fn right_dmask(op: ImageOp) -> &'static str {
    match op.kind() {
        ImageKind::Atomic(atomic) if atomic.compares() => {
            "a compare-and-swap needs dmask:0x3 for 32-bit values, or dmask:0xf for 64-bit"
        }
        ImageKind::Atomic(_) => {
            "an atomic needs dmask:0x1 for 32-bit values, or dmask:0x3 for 64-bit"
        }
        _ => "this instruction reads one channel, so dmask must be 0x1, 0x2, 0x4 or 0x8",
    }
}

fn registers(count: u32) -> String {
    format!("{count} register{}", if count == 1 { "" } else { "s" })
}

fn right_data(image: ImageInst, target: &Target, given: u8) -> String {
    let subject = if image.op.gathers() || image.op.is_ray() {
        image.op.mnemonic(target.generation()).to_owned()
    } else {
        format!("dmask {:#x}", image.inst.mods.dmask())
    };
    let with = match (image.has(Flags::D16), image.has(Flags::TFE)) {
        (false, false) => "",
        (false, true) => " with tfe",
        (true, false) => " with d16",
        (true, true) => " with d16 and tfe",
    };
    let why = if image.has(Flags::D16) && target.has(Feature::UnpackedD16) {
        "; this GPU does not pack 16-bit data"
    } else {
        ""
    };
    format!(
        "{subject}{with} needs {}, not {given}{why}",
        registers(image.written_width(target).into())
    )
}

fn right_address(image: ImageInst, target: &Target) -> String {
    let (op, generation) = (image.op, target.generation());
    let given: u32 = image.inst.addresses.iter().map(|address| u32::from(address.dwords)).sum();
    if generation < Generation::Gfx10 {
        let (least, most) = address_range(op).into_inner();
        return format!(
            "the address of {} takes {least} to {most} registers, not {given}",
            op.mnemonic(generation)
        );
    }
    let layout = image.address_layout(target);
    let needed = layout.dwords();
    if !op.is_ray() && !address_range(op).contains(&needed) {
        return format!("{} does not take a multisampled dim", op.mnemonic(generation));
    }
    if given != needed {
        let names: String = layout
            .slots()
            .iter()
            .flat_map(|slot| [if slot.part == Part::High { "|" } else { ", " }, slot.arg.name()])
            .collect();
        return format!("this address needs {} ({}), not {given}", registers(needed), &names[2..]);
    }
    let tuple = if generation < Generation::Gfx12 { "one tuple, or " } else { "" };
    let slots = target.nsa_max_size(op.uses_sampler_unit());
    let list = match op.ray_operand_dwords(image.has(Flags::A16)) {
        _ if slots == 0 => {
            return "the address must be one tuple, because nsa-encoding is off".to_owned();
        }
        widths @ [_, ..] if generation >= Generation::Gfx11 => {
            format!("tuples of {widths:?} registers")
        }
        _ if generation == Generation::Gfx10 || needed <= slots => "single registers".to_owned(),
        _ => format!(
            "{} single registers and a tuple of the other {}",
            slots - 1,
            needed - slots + 1
        ),
    };
    format!("on {} the address must be {tuple}a list in brackets of {list}", target.gpu())
}
