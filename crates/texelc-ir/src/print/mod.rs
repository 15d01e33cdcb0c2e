//! Prints a module in LLVM 22's syntax.

mod function;
mod value;

pub use value::{escaped, quoted_name};

use crate::{Flags, Global, Linkage, Metadata, Module, Visibility};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

/// What the functions refer to, and what is therefore printed after them.
#[derive(Default)]
struct Appendix {
    declarations: BTreeSet<String>,
    nodes: Vec<String>,
    node_numbers: rustc_hash::FxHashMap<String, usize>,
}

impl Appendix {
    /// The number of the metadata node with these operands.
    fn node(&mut self, operands: String) -> usize {
        *self.node_numbers.entry(operands).or_insert_with_key(|operands| {
            self.nodes.push(operands.clone());
            self.nodes.len() - 1
        })
    }
}

impl Module {
    /// The module as text. Values keep the names that they have in `source`, the text that the
    /// module was read from; pass `""` for bitcode. Retired image calls have no such text, so the
    /// module must come from [`read_upgraded`](crate::read_upgraded) if it has any.
    pub fn display<'a>(&'a self, source: &'a str) -> impl Display + 'a {
        fmt::from_fn(move |f| self.write(f, source))
    }

    fn write(&self, f: &mut Formatter, source: &str) -> fmt::Result {
        for (key, value) in
            [("source_filename", &self.source_filename), ("target triple", &self.triple)]
        {
            if !value.is_empty() {
                writeln!(f, "{key} = \"{}\"\n", escaped(value.as_bytes()))?;
            }
        }
        for global in &self.globals {
            writeln!(f, "{}\n", self.display_global(global))?;
        }
        let mut appendix = Appendix::default();
        for function in &self.functions {
            function::write(f, self, function, source, &mut appendix)?;
        }
        appendix.declarations.iter().try_for_each(|declaration| writeln!(f, "{declaration}"))?;
        if let Some(first) = self.pal_metadata.first() {
            let form = if matches!(first, Metadata::Bytes(_)) { ".msgpack" } else { "" };
            writeln!(
                f,
                "!amdgpu.pal.metadata{form} = !{{!{}}}",
                appendix.node(operand_list(&self.pal_metadata))
            )?;
        }
        if let Some(version) = self.code_object_version {
            let flag = format!("i32 1, !\"amdhsa_code_object_version\", i32 {version}");
            writeln!(f, "!llvm.module.flags = !{{!{}}}", appendix.node(flag))?;
        }
        if !self.printf_formats.is_empty() {
            let formats = self.printf_formats.chunks(1).map(operand_list);
            let nodes: Vec<_> =
                formats.map(|format| format!("!{}", appendix.node(format))).collect();
            writeln!(f, "!llvm.printf.fmts = !{{{}}}", nodes.join(", "))?;
        }
        appendix
            .nodes
            .iter()
            .enumerate()
            .try_for_each(|(number, node)| writeln!(f, "!{number} = !{{{node}}}"))
    }

    /// The line that defines a global, without its end.
    pub fn display_global<'a>(&'a self, global: &'a Global) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            write!(f, "@{} = ", quoted_name(&global.name))?;
            f.write_str(if global.initializer.is_none() { "external " } else { "" })?;
            write_binding(f, global.linkage, global.visibility)?;
            let kind = if global.is_constant { "constant" } else { "global" };
            write!(
                f,
                "addrspace({}) {kind} {}",
                global.address_space,
                self.types.display(global.ty)
            )?;
            if let Some(initializer) = global.initializer {
                write!(f, " {}", self.display_constant(initializer))?;
            }
            write!(f, ", align {}", global.align)?;
            global.fixed_address.map_or(Ok(()), |address| {
                write!(f, ", !absolute_symbol !{{i32 {address}, i32 {}}}", address.wrapping_add(1))
            })
        })
    }
}

/// Writes the keywords that are not the default, each followed by a space.
pub fn write_binding(
    f: &mut impl fmt::Write,
    linkage: Linkage,
    visibility: Visibility,
) -> fmt::Result {
    if linkage != Linkage::External {
        write!(f, "{} ", linkage.name())?;
    }
    if visibility != Visibility::Default {
        write!(f, "{} ", visibility.name())?;
    }
    Ok(())
}

fn operand_list(operands: &[Metadata]) -> String {
    let list = separated(operands, |f, operand| match operand {
        Metadata::Int(value) => write!(f, "i32 {}", *value as i32),
        Metadata::Bytes(bytes) => write!(f, "!\"{}\"", escaped(bytes)),
    });
    list.to_string()
}

/// The keywords for `flags`, each followed by a space.
fn keywords(flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        let mut left = flags;
        for (word, meaning) in Flags::KEYWORDS {
            if left.contains(meaning) {
                left -= meaning;
                write!(f, "{word} ")?;
            }
        }
        Ok(())
    })
}

/// The items, with commas between them.
fn separated<I: IntoIterator + Clone>(
    items: I,
    write: impl Fn(&mut Formatter, I::Item) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { ", " })?;
            write(f, item)
        })
    })
}
