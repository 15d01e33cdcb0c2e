//! The report as one page, which loads nothing else.

use std::fmt::Write;

use super::{Function, Subject, figures, plots, side_by_side, text};

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn page(subjects: &[Subject]) -> String {
    let title = escaped(subjects.first().map_or("", |first| first.file));
    let mut out = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}: texelc analyze</title>\n\
         <style>\n{}</style>\n<svg class=\"defs\"><marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"6\" refY=\"3\" \
         markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\"><path d=\"M0 0L6 3L0 6z\"/></marker></svg>\n",
        include_str!("page.css")
    );
    for group in side_by_side(subjects) {
        _ = write!(
            out,
            "<h1>{}</h1>\n<div class=\"wide\"><table class=\"figures\"><tr><td>",
            escaped(&group[0].1.name())
        );
        for (heading, _) in figures::column(group[0].1.function) {
            _ = write!(out, "<th>{}", heading.replace('_', " "));
        }
        for (_, Subject { function, .. }) in &group {
            _ = write!(out, "\n<tr><th>{}", function.target.gpu());
            figures::column(function)
                .iter()
                .for_each(|row| _ = write!(out, "<td>{}", escaped(&row.1)));
        }
        out.push_str("</table></div>\n<main>");
        group.iter().for_each(|(number, subject)| section(&mut out, *number, subject.function));
        out.push_str("</main>\n");
    }
    out + "<script>\n" + include_str!("page.js") + "</script></html>\n"
}

fn section(out: &mut String, number: usize, function: &Function) {
    _ = writeln!(
        out,
        "<section id=\"f{number}\"><h2>{}</h2><p class=\"key\">Live <b class=\"vgprs\">VGPRs</b> and \
         <b class=\"sgprs\">SGPRs</b>; loops are shaded. <output></output></p>",
        function.target.gpu()
    );
    plots::pressure(out, function);
    if !function.is_checked_whole {
        out.push_str(
            "<p class=\"finding\">The check left out unknown instructions, or some paths.</p>",
        );
    }
    for finding in &function.findings {
        _ = write!(
            out,
            "\n<p class=\"finding\"><b>{}</b>: {}",
            finding.rule,
            escaped(&finding.message)
        );
        for at in finding.cause.into_iter().chain([finding.instruction]) {
            let each = &function.instructions[at];
            _ = write!(
                out,
                "<a href=\"#f{number}i{at}\">{:06x} {}</a>",
                each.offset,
                escaped(&each.text)
            );
        }
        out.push_str("</p>");
    }
    out.push_str("\n<div class=\"panes\"><nav>");
    plots::graph(out, number, function);
    out.push_str(
        "</nav><div class=\"listing\"><table><thead><tr><th>offset<th>SGPRs<th>VGPRs<th><tbody>",
    );
    for (index, block) in function.blocks.iter().enumerate() {
        let description = text::describe_block(function, index);
        _ = write!(out, "\n<tr class=\"block\"><td colspan=\"4\"><b>B{index}</b> {description}");
        block.instructions.clone().for_each(|at| row(out, number, function, at));
    }
    out.push_str("</table></div></div></section>\n");
}

fn row(out: &mut String, number: usize, function: &Function, at: usize) {
    let each = &function.instructions[at];
    if let Some(line) = &each.line {
        _ = write!(out, "\n<tr class=\"line\"><td colspan=\"3\"><td>{}", escaped(line));
    }
    let is_faulty =
        function.findings.binary_search_by_key(&at, |finding| finding.instruction).is_ok();
    let class = if is_faulty { " class=\"faulty\"" } else { "" };
    let (live, text) = (each.live, escaped(&each.text));
    _ = write!(
        out,
        "\n<tr id=\"f{number}i{at}\"{class} title=\"{live}\"><td>{:06x}<td>{}<td>{}<td>",
        each.offset,
        live.sgprs(),
        live.vgprs()
    );
    match &each.layout {
        Some(layout) => {
            _ = write!(
                out,
                "<details><summary>{text}</summary><pre>{}</pre></details>",
                escaped(layout)
            )
        }
        None => out.push_str(&text),
    }
}
