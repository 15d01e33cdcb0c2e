//! The page's two pictures, as SVG.

use std::fmt::Write;

use super::{Function, Instruction};

/// The plot's size, and its margin for the scale.
const WIDTH: usize = 900;
const HEIGHT: u32 = 110;
const MARGIN: usize = 34;
/// The graph's distance from block to block, a block's width, and the room for arcs on each side.
const PITCH: usize = 40;
const BOX: usize = 116;
const SIDE: usize = 48;

/// Live registers over the instructions, with the loops shaded and the findings marked.
pub(super) fn pressure(out: &mut String, function: &Function) {
    let count = function.instructions.len().max(1);
    let top = function.most_live_vgprs().max(function.most_live_sgprs()).max(1).next_multiple_of(8);
    let x = |at: usize| (at * WIDTH) as f32 / count as f32;
    let y = |registers: u32| (HEIGHT * (top - registers)) as f32 / top as f32;
    let view = format!("-{MARGIN} -8 {} {}", WIDTH + MARGIN + 4, HEIGHT + 16);
    _ = write!(
        out,
        r#"<svg class="plot" viewBox="{view}" data-width="{WIDTH}" role="img" aria-label="live registers">"#
    );
    for block in function.blocks.iter().filter(|block| block.in_loop.is_some()) {
        let (start, end) = (x(block.instructions.start), x(block.instructions.end));
        let opacity = 0.12 * function.loop_depth(block).min(4) as f32;
        _ = write!(
            out,
            r#"<rect class="loop" x="{start:.1}" width="{:.1}" height="{HEIGHT}" opacity="{opacity:.2}"/>"#,
            end - start
        );
    }
    for level in [0, top / 2, top] {
        let y = y(level);
        _ = write!(
            out,
            r#"<path class="grid" d="M0 {y}H{WIDTH}"/><text x="-6" y="{}">{level}</text>"#,
            y + 4.0
        );
    }
    let vgprs: fn(&Instruction) -> u32 = |each| each.live.vgprs();
    for (class, registers) in [("vgprs", vgprs), ("sgprs", |each| each.live.sgprs())] {
        _ = write!(out, r#"<path class="{class}" d="M0 {HEIGHT}"#);
        let step = count.div_ceil(WIDTH);
        for (nth, run) in function.instructions.chunks(step).enumerate() {
            let most = run.iter().map(registers).max().unwrap_or(0);
            _ = write!(out, "V{:.1}H{:.1}", y(most), x(nth * step + run.len()));
        }
        _ = write!(out, r#"V{HEIGHT}"/>"#);
    }
    for finding in &function.findings {
        _ = write!(
            out,
            r#"<path class="fault" d="M{:.1} 0V{HEIGHT}"/>"#,
            (x(finding.instruction) + x(finding.instruction + 1)) / 2.0
        );
    }
    out.push_str("</svg>");
}

/// The blocks in the order of the code. Jumps forward arch on the right, and jumps back on the left.
pub(super) fn graph(out: &mut String, number: usize, function: &Function) {
    let (width, height) = (BOX + 2 * SIDE, PITCH * function.blocks.len());
    _ = write!(
        out,
        r#"<svg class="graph" width="{width}" height="{height}" role="img" aria-label="control flow">"#
    );
    for (at, block) in function.blocks.iter().enumerate() {
        let (top, range) = (PITCH * at + 4, &block.instructions);
        for &next in &block.successors {
            let (from, to) = (top + 18, PITCH * next + 10);
            let bulge = (14.0 + 10.0 * (next.abs_diff(at) as f32).sqrt()).min(SIDE as f32 * 1.3);
            let (class, side, turn) = match next {
                _ if next == at + 1 => {
                    _ = write!(out, r#"<path class="edge" d="M{} {}v13"/>"#, width / 2, top + 26);
                    continue;
                }
                _ if next > at => ("edge", SIDE + BOX, (SIDE + BOX) as f32 + bulge),
                _ => ("edge back", SIDE, SIDE as f32 - bulge),
            };
            _ = write!(
                out,
                r#"<path class="{class}" d="M{side} {from}C{turn:.0} {from} {turn:.0} {to} {side} {to}"/>"#
            );
        }
        let is_faulty =
            function.findings.iter().any(|finding| range.contains(&finding.instruction));
        let marks = [
            (block.in_loop.is_some(), "looped"),
            (is_faulty, "faulty"),
            (!block.is_reached, "unreached"),
        ];
        let class: Vec<_> = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        _ = write!(
            out,
            r##"<a href="#f{number}i{}" class="{}"><rect x="{SIDE}" y="{top}" width="{BOX}" height="26" rx="4"/><text x="{}" y="{}">B{at} · {} inst.</text></a>"##,
            range.start,
            class.join(" "),
            width / 2,
            top + 17,
            range.len(),
        );
    }
    out.push_str("</svg>");
}
