//! The report of `compile --stats`, as a table or as JSON.

use serde_json::{Map, Value, json};
use texelc::Shader;

/// One shader's figures.
pub struct Row {
    file: String,
    function: String,
    gpu: &'static str,
    figures: [(&'static str, u64); 11],
}

impl Row {
    pub fn new(file: &str, shader: &Shader) -> Self {
        let statistics = shader.statistics();
        let figures = [
            ("wave_size", shader.target().wave_size().into()),
            ("instructions", statistics.instructions.into()),
            ("code_bytes", shader.code().len() as u64),
            ("sgprs", statistics.sgprs.into()),
            ("vgprs", statistics.vgprs.into()),
            ("occupancy", statistics.occupancy.into()),
            ("cycles", statistics.cycles),
            ("spilled_sgprs", statistics.spilled_sgprs.into()),
            ("spilled_vgprs", statistics.spilled_vgprs.into()),
            ("scratch_bytes", statistics.scratch_bytes.into()),
            ("lds_bytes", statistics.lds_bytes.into()),
        ];
        Self {
            file: file.into(),
            function: shader.name().into(),
            gpu: shader.target().gpu().name(),
            figures,
        }
    }
}

pub fn table(rows: &[Row]) -> String {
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

pub fn json(rows: &[Row]) -> String {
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
