//! Prints a shader as LLVM IR, with only the phis that it needs.
//!
//! Every variable first gets a phi in every block. Those that have one source are replaced by it
//! (Aycock and Horspool, "Simple generation of static single-assignment form", 2000).

use super::shader::{Exit, Operand, Shader, Statement};
use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// A block and a variable.
type Phi = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Definition {
    Default,
    /// A block and a statement in it.
    Statement(usize, usize),
    Phi(Phi),
}

struct Printer<'a> {
    shader: &'a Shader,
    predecessors: Vec<Vec<usize>>,
    /// By block and variable.
    at_start: Vec<Vec<Definition>>,
    /// The phis that have been named, each with its text once that is known.
    phis: BTreeMap<Phi, Option<String>>,
}

impl Printer<'_> {
    /// What a variable holds after the first `statements` of a block.
    fn definition(&self, block: usize, statements: usize, variable: usize) -> Definition {
        let mut earlier = self.shader.blocks[block].statements.iter().take(statements);
        let mut found = match earlier.rposition(|statement| statement.result == Some(variable)) {
            Some(index) => Definition::Statement(block, index),
            None => self.at_start[block][variable],
        };
        while let Definition::Phi((block, _)) = found
            && self.at_start[block][variable] != found
        {
            found = self.at_start[block][variable];
        }
        found
    }

    fn remove_trivial_phis(&mut self) {
        for variable in 0..self.shader.variables.len() {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for block in 1..self.shader.blocks.len() {
                    let own = Definition::Phi((block, variable));
                    if self.at_start[block][variable] != own {
                        continue;
                    }
                    let only = {
                        let sources = self.predecessors[block]
                            .iter()
                            .map(|&from| self.definition(from, usize::MAX, variable));
                        let mut others = sources.filter(|&source| source != own);
                        others.next().filter(|&first| others.all(|source| source == first))
                    };
                    if let Some(only) = only {
                        (self.at_start[block][variable], changed) = (only, true);
                    }
                }
            }
        }
    }

    fn name(&mut self, block: usize, statements: usize, variable: usize) -> String {
        match self.definition(block, statements, variable) {
            Definition::Default => self.shader.variables[variable].default.into(),
            Definition::Statement(block, index) => format!("%r{block}.{index}"),
            Definition::Phi(phi) => {
                self.phis.entry(phi).or_default();
                format!("%p{}.{variable}", phi.0)
            }
        }
    }

    fn statement(&mut self, block: usize, index: usize, statement: &Statement, text: &mut String) {
        let mut characters = statement.text.chars().peekable();
        text.push_str("  ");
        while let Some(character) = characters.next() {
            match character {
                ';' => text.push_str("\n "),
                '$' => match &statement.operands
                    [characters.next().and_then(|digit| digit.to_digit(36)).unwrap_or(0) as usize]
                {
                    Operand::Variable(variable) => {
                        text.push_str(&self.name(block, index, *variable))
                    }
                    Operand::Constant(constant) => text.push_str(constant),
                },
                '%' => {
                    let name: String =
                        std::iter::from_fn(|| characters.next_if(char::is_ascii_alphanumeric))
                            .collect();
                    text.push_str(&if name.len() == 1 {
                        format!("%{name}{block}.{index}")
                    } else {
                        format!("%{name}")
                    });
                }
                _ => text.push(character),
            }
        }
        text.push('\n');
    }

    fn body(&mut self, block: usize) -> String {
        let (mut text, source) = (String::new(), &self.shader.blocks[block]);
        for (index, statement) in source.statements.iter().enumerate() {
            self.statement(block, index, statement, &mut text);
        }
        let exit = match &source.exit {
            Exit::Jump(target) => format!("br label %block{target}"),
            &Exit::Branch(variable, [yes, no]) => {
                format!(
                    "br i1 {}, label %block{yes}, label %block{no}",
                    self.name(block, usize::MAX, variable)
                )
            }
            Exit::Switch(variable, default, cases) => {
                let cases: String = cases
                    .iter()
                    .map(|(value, target)| format!(" i32 {value}, label %block{target}"))
                    .collect();
                format!(
                    "switch i32 {}, label %block{default} [{cases} ]",
                    self.name(block, usize::MAX, *variable)
                )
            }
            Exit::Return if self.shader.returned.is_empty() => "ret void".into(),
            Exit::Return => {
                let (ty, mut whole) = (self.shader.return_type(), String::from("poison"));
                for (index, &variable) in self.shader.returned.iter().enumerate() {
                    let (member, value) = (
                        self.shader.variables[variable].text,
                        self.name(block, usize::MAX, variable),
                    );
                    text += &format!(
                        "  %result{block}.{index} = insertvalue {ty} {whole}, {member} {value}, {index}\n"
                    );
                    whole = format!("%result{block}.{index}");
                }
                format!("ret {ty} {whole}")
            }
        };
        format!("{text}  {exit}\n")
    }

    fn complete_phis(&mut self) {
        loop {
            let open: Vec<Phi> =
                self.phis.iter().filter(|(_, text)| text.is_none()).map(|(&phi, _)| phi).collect();
            if open.is_empty() {
                return;
            }
            for (block, variable) in open {
                let sources = self.predecessors[block].clone();
                let entry = |from: usize| {
                    format!("[ {}, %block{from} ]", self.name(from, usize::MAX, variable))
                };
                let entries: Vec<String> = sources.into_iter().map(entry).collect();
                let ty = self.shader.variables[variable].text;
                self.phis.insert(
                    (block, variable),
                    Some(format!("  %p{block}.{variable} = phi {ty} {}\n", entries.join(", "))),
                );
            }
        }
    }
}

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = |block, variable| {
            if block == 0 { Definition::Default } else { Definition::Phi((block, variable)) }
        };
        let at_start = (0..self.blocks.len())
            .map(|block| (0..self.variables.len()).map(|variable| start(block, variable)).collect())
            .collect();
        let mut printer = Printer {
            shader: self,
            predecessors: self.predecessors(),
            at_start,
            phis: BTreeMap::new(),
        };
        printer.remove_trivial_phis();
        let reachable: Vec<usize> = (0..self.blocks.len())
            .filter(|&block| block == 0 || !printer.predecessors[block].is_empty())
            .collect();
        let bodies: Vec<String> = reachable.iter().map(|&block| printer.body(block)).collect();
        printer.complete_phis();
        let mut text = String::new();
        for (&block, body) in reachable.iter().zip(bodies) {
            if block != 0 {
                writeln!(text, "block{block}:")?;
            }
            text.extend(
                printer
                    .phis
                    .range((block, 0)..(block + 1, 0))
                    .filter_map(|(_, line)| line.as_deref()),
            );
            text += &body;
        }
        for line in self.prelude.iter().rev() {
            if line.split_once(' ').is_some_and(|(name, _)| text.contains(name)) {
                text.insert_str(0, &format!("  {line}\n"));
            }
        }
        text += "}\n";
        for helper in &self.helpers {
            let name =
                helper.find('@').zip(helper.find('(')).map(|(start, end)| &helper[start..=end]);
            if name.is_some_and(|name| text.contains(name)) {
                text += &format!("\n{helper}\n");
            }
        }
        write!(f, "{}\nblock0:\n{text}", self.header.replace("RESULT", &self.return_type()))
    }
}
