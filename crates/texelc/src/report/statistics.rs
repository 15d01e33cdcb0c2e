//! The report of `compile --stats`, as a table or as JSON.

use serde_json::{Map, Value, json};

use crate::{Shader, Statistics, Target};

/// One shader's figures.
pub struct Row {
    file: String,
    function: String,
    gpu: &'static str,
    figures: [(&'static str, u64); 11],
}

impl Row {
    /// `file` is what the report calls the input.
    pub fn new(file: &str, shader: &Shader) -> Self {
        Self {
            file: file.into(),
            function: shader.name().into(),
            gpu: shader.target().gpu().name(),
            figures: figures(shader.target(), shader.code().len(), shader.statistics()),
        }
    }
}

pub(crate) fn figures(
    target: Target,
    code_bytes: usize,
    statistics: Statistics,
) -> [(&'static str, u64); 11] {
    [
        ("wave_size", target.wave_size().into()),
        ("instructions", statistics.instructions.into()),
        ("code_bytes", code_bytes as u64),
        ("sgprs", statistics.sgprs.into()),
        ("vgprs", statistics.vgprs.into()),
        ("occupancy", statistics.occupancy.into()),
        ("cycles", statistics.cycles),
        ("spilled_sgprs", statistics.spilled_sgprs.into()),
        ("spilled_vgprs", statistics.spilled_vgprs.into()),
        ("scratch_bytes", statistics.scratch_bytes.into()),
        ("lds_bytes", statistics.lds_bytes.into()),
    ]
}

/// What `compile --stats` prints.
pub fn statistics_table(rows: &[Row]) -> String {
    let Some(first) = rows.first() else { return String::new() };
    let names: Vec<String> = rows
        .iter()
        .map(|row| format!("{}:{}", row.file, row.function).escape_debug().collect())
        .collect();
    let width = names.iter().map(|name| name.chars().count()).fold("shader".len(), usize::max);
    let mut text =
        format!("{:width$}  {}\n", "shader", first.figures.map(|figure| figure.0).join("  "));
    for (name, row) in names.iter().zip(rows) {
        let cells = row.figures.map(|(heading, figure)| format!("{figure:>0$}", heading.len()));
        text += &format!("{name:width$}  {}\n", cells.join("  "));
    }
    text
}

/// What `compile --stats=json` prints.
pub fn statistics_json(rows: &[Row]) -> String {
    let object = |row: &Row| {
        let names = [("file", &*row.file), ("function", &row.function), ("gpu", row.gpu)];
        let names = names.map(|(key, name)| (key.to_owned(), Value::from(name)));
        let figures = row.figures.map(|(key, figure)| (key.to_owned(), Value::from(figure)));
        names.into_iter().chain(figures).collect::<Map<_, _>>()
    };
    format!(
        "{:#}\n",
        json!({ "version": 1, "shaders": rows.iter().map(object).collect::<Vec<_>>() })
    )
}
