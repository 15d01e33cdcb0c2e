//! Draws registers and instruction dwords as boxes of text.

use std::fmt::Write;

use texelc_isa::image::{
    AddressArg, AddressLayout, Dim, ImageInst, ImageKind, ImageMods, Part, RayOp, bit_fields,
};
use texelc_isa::{Feature, Flags, Inst, OperandKind, Target, cache};

const UNUSED: &str = "-";
const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];

/// What one register holds.
enum Content {
    Whole(String),
    Halves { high: String, low: String },
}

/// The address, the data, and remarks on both. `dim` serves where the encoding has none.
pub fn operands(inst: &Inst, image: ImageInst, dim: Option<Dim>, target: Target) -> String {
    let op = image.op();
    let mut notes = Vec::new();
    let layout = match (image.dim(&target), dim) {
        (None, Some(dim)) => op.address_layout(dim, op.packing(inst.mods.has(Flags::A16), &target)),
        (None, None) if !op.is_ray() && op.kind() != ImageKind::GetResInfo => {
            notes.push("Up to GFX9 only the descriptor knows the dimension. This is the smallest possible; --dim draws another.".to_owned());
            image.address_layout(&target)
        }
        _ => image.address_layout(&target),
    };
    let mut text = registers("address", address(inst, &layout));

    let data = image.data();
    let file = if data.kind == OperandKind::Agpr { 'a' } else { 'v' };
    let returns = inst.mods.cache() & cache::GLC != 0;
    let title = if op.writes_memory() { "data" } else { "result" };
    let rows = data_contents(inst, image, target);
    let status = image.has_status();
    let reserved =
        op.reserved_dwords(inst.mods.dmask(), inst.mods.has(Flags::D16), status, &target) as usize;
    if reserved > rows.len() {
        notes.push(format!("This GPU counts the 16-bit data as 32-bit: {reserved} registers from {file}{} must be allocated.", data.value));
    }
    if !rows.is_empty() {
        text += &registers(
            title,
            (data.value..).map(|index| format!("{file}{index}")).zip(rows).collect(),
        );
    }

    let remarks = [
        (
            op.is_atomic() && returns,
            "The texel's old value comes back in the first data registers.",
        ),
        (
            status && !op.writes_memory(),
            "Set the result registers to 0 first: a failed fetch may write only the status.",
        ),
        (
            op.takes_derivatives(),
            "It takes derivatives, so the address must be computed in whole-quad mode.",
        ),
        (
            op.has(ImageMods::NO_RETURN),
            "It is encoded, as LLVM does, like a sample whose result starts at v0.",
        ),
        (
            layout.find(AddressArg::Offset).is_some(),
            "The offset holds x, y and z as 6-bit signed numbers at bits 0, 8 and 16.",
        ),
        (
            matches!(op.kind(), ImageKind::Ray(RayOp::Dual | RayOp::Bvh8)),
            "It also rewrites the origin and dir registers.",
        ),
    ];
    notes.extend(
        remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.to_string()),
    );
    if !notes.is_empty() {
        text = format!("{text}\n  {}\n", notes.join("\n  "));
    }
    text
}

fn address(inst: &Inst, layout: &AddressLayout) -> Vec<(String, Content)> {
    // Up to GFX9 the hardware reads on past the end of a tuple that is written too narrow.
    let mut tuples = inst.addresses.iter().peekable();
    let mut indices = Vec::new();
    while let Some(tuple) = tuples.next() {
        let width = if tuples.peek().is_some() { tuple.dwords.into() } else { layout.dwords() };
        indices.extend(tuple.value..tuple.value + width);
    }
    let dwords = layout.slots().chunk_by(|one, other| one.dword == other.dword);
    let rows = dwords.zip(indices).map(|(slots, index)| {
        let low = slots[0].arg.name().to_owned();
        let content = match slots[0].part {
            Part::Full => Content::Whole(low),
            _ => Content::Halves {
                high: slots.get(1).map_or(UNUSED, |slot| slot.arg.name()).to_owned(),
                low,
            },
        };
        (format!("v{index}"), content)
    });
    rows.collect()
}

/// The values in the data registers, in order.
fn values(image: ImageInst, dmask: u8) -> Vec<String> {
    let op = image.op();
    let picked = |names: [&'static str; 4]| {
        (0..4).filter(move |bit| dmask.max(1) >> bit & 1 != 0).map(move |bit| names[bit].to_owned())
    };
    let channel = CHANNELS[dmask.trailing_zeros() as usize % 4];
    let count = op.channels(dmask);
    match op.kind() {
        _ if count == 0 => Vec::new(),
        ImageKind::Gather4 if op.has(ImageMods::HORIZONTAL) => {
            (0..4).map(|nth| format!("{channel} of texel {nth}")).collect()
        }
        ImageKind::Gather4 => ["(0,1)", "(1,1)", "(1,0)", "(0,0)"]
            .map(|corner| format!("{channel} at {corner}"))
            .into(),
        ImageKind::MsaaLoad => (0..4).map(|nth| format!("{channel} of sample {nth}")).collect(),
        ImageKind::GetResInfo => {
            picked(["width", "height", "depth or layers", "mip levels"]).collect()
        }
        ImageKind::GetLod => picked(["clamped lod", "unclamped lod", "z", "w"]).collect(),
        ImageKind::Ray(_) => (0..count).map(|nth| format!("hit data {nth}")).collect(),
        ImageKind::Atomic(atomic) => {
            let names = &["value", "compare"][..1 + usize::from(atomic.compares())];
            let parts: &[&str] = if count as usize > names.len() { &[".lo", ".hi"] } else { &[""] };
            names
                .iter()
                .flat_map(|name| parts.iter().map(move |part| format!("{name}{part}")))
                .collect()
        }
        _ => picked(CHANNELS).collect(),
    }
}

fn data_contents(inst: &Inst, image: ImageInst, target: Target) -> Vec<Content> {
    let values = values(image, inst.mods.dmask());
    let per_register = if target.has(Feature::UnpackedD16) { 1 } else { 2 };
    let mut rows: Vec<Content> = if inst.mods.has(Flags::D16) {
        let halves = |pair: &[String]| Content::Halves {
            high: pair.get(1).map_or(UNUSED, String::as_str).to_owned(),
            low: pair[0].clone(),
        };
        values.chunks(per_register).map(halves).collect()
    } else {
        values.into_iter().map(Content::Whole).collect()
    };
    if !rows.is_empty() && image.has_status() {
        rows.push(Content::Whole("status (0: no fault)".to_owned()));
    }
    rows
}

fn registers(title: &str, rows: Vec<(String, Content)>) -> String {
    let rule = format!("          +{0}+{0}+\n", "-".repeat(15));
    let mut text = format!("\n  {title:<8} 31           16 15            0\n{rule}");
    for (register, content) in rows {
        let _ = match content {
            Content::Whole(value) => writeln!(text, "    {register:<6}|{value:^31}|"),
            Content::Halves { high, low } => {
                writeln!(text, "    {register:<6}|{high:^15}|{low:^15}|")
            }
        };
    }
    text + &rule
}

/// Each dword with its fields, highest bit first. Bits that belong to no field are 0.
pub fn encoding(words: &[u32], target: Target) -> String {
    let fields = bit_fields(words, target);
    let mut text = String::new();
    for (nth, word) in (0..).zip(words) {
        let (mut bits, mut names, mut values, mut rule) =
            (String::new(), String::new(), String::new(), String::new());
        for field in fields.iter().rev().filter(|field| field.first_bit / 32 == nth) {
            let (low, high) = (field.first_bit % 32, field.first_bit % 32 + field.width - 1);
            let place = if field.width == 1 { low.to_string() } else { format!("{high}-{low}") };
            let value = if matches!(field.name, "encoding" | "dmask") {
                format!("{:#x}", field.value)
            } else {
                field.value.to_string()
            };
            let width = place.len().max(field.name.len()).max(value.len());
            let _ = write!(bits, " {place:^width$}");
            let _ = write!(names, "|{:^width$}", field.name);
            let _ = write!(values, "|{value:^width$}");
            let _ = write!(rule, "+{:-^width$}", "");
        }
        let bits = bits.trim_end();
        let _ = write!(
            text,
            "\n  dword {nth}: {word:08x}\n    {bits}\n    {rule}+\n    {names}|\n    {values}|\n    {rule}+\n"
        );
    }
    text
}
