//! Lists scalar SSA. Values are numbered as they appear, `%3.1` is a tuple's part, `%v0` is
//! what a register holds at entry, and constants stand where they are used.
//! Dead nodes are left out once the uses are known.

use super::{Access, Action, BlockId, Class, End, Graph, Image, Kind, Known, MachineOp, Marks};
use super::{Op, Space, Value};
use crate::machine;
use crate::table::Table;
use std::fmt::{self, Display, Write};
use texelc_isa::{Opcode, OperandType};

struct Printer<'a> {
    graph: &'a Graph,
    known: Known,
    numbers: Table<Value, u32>,
}

/// `note` gives what other passes know of a block.
pub fn print(
    graph: &Graph,
    known: Known,
    note: impl Fn(BlockId) -> Vec<String>,
    out: &mut String,
) -> fmt::Result {
    let mut printer = Printer { graph, known, numbers: Table::filled(graph.nodes.len(), 0) };
    let is_reached = |id: &BlockId| *id == BlockId::ENTRY || !graph.blocks[*id].preds.is_empty();
    let values = graph.blocks.keys().filter(is_reached).flat_map(|id| printer.lines(id));
    let named: Vec<Value> = values.filter(|&value| printer.has_name(value)).collect();
    (0..).zip(named).for_each(|(number, value)| printer.numbers[value] = number);
    for id in graph.blocks.keys().filter(is_reached) {
        let block = &graph.blocks[id];
        let preds = (!block.preds.is_empty()).then(|| format!("from {}", list(&block.preds, " ")));
        write_line(out, format!("{id}:"), preds.into_iter().chain(note(id)).collect())?;
        for value in printer.lines(id) {
            write_line(out, printer.node(value), printer.facts(value))?;
        }
        match block.end {
            End::Return => writeln!(out, "  end")?,
            End::Jump(target) => writeln!(out, "  jump {target}")?,
            End::Branch { condition, targets: [taken, otherwise] } => {
                writeln!(out, "  branch {}, {taken}, {otherwise}", printer.value(condition, None))?
            }
        }
    }
    Ok(())
}

fn write_line(out: &mut String, text: String, facts: Vec<String>) -> fmt::Result {
    match facts.is_empty() {
        true => writeln!(out, "{text}"),
        false => writeln!(out, "{text:47} ; {}", facts.join(", ")),
    }
}

fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn flag_names<F: bitflags::Flags>(flags: F) -> impl Iterator<Item = String> {
    flags.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-"))
}

/// `ReadFirstLane` as `read_first_lane`.
fn snake_case(name: impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        if letter.is_ascii_uppercase() && !text.is_empty() {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

impl Printer<'_> {
    fn lines(&self, id: BlockId) -> impl Iterator<Item = Value> {
        let is_shown = |value: &Value| {
            let node = &self.graph[*value];
            !matches!(node.op, Op::Part(_) | Op::Argument(_))
                && (self.known < Known::Uses || node.uses > 0)
        };
        self.graph.blocks[id].phis.iter().copied().chain(self.graph.order(id).filter(is_shown))
    }

    fn has_name(&self, value: Value) -> bool {
        let has_parts =
            self.graph.nodes.get(value.part(0)).is_some_and(|next| matches!(next.op, Op::Part(_)));
        self.graph[value].kind != Kind::Tuple || has_parts
    }

    /// `ty` says how a constant is read.
    fn value(&self, value: Value, ty: Option<OperandType>) -> String {
        match (self.graph[value].op, ty) {
            _ if value == Value::ABSENT => "off".into(),
            _ if value == Value::TRUE || value == Value::FALSE => {
                (value == Value::TRUE).to_string()
            }
            (Op::Argument(register), _) => format!("%{register}"),
            (Op::Undefined, _) => "undefined".into(),
            (Op::Const(bits), Some(OperandType::F32)) if f32::from_bits(bits).is_finite() => {
                format!("{:?}", f32::from_bits(bits))
            }
            (Op::Const(bits), _) if (-64..=64).contains(&bits.cast_signed()) => {
                bits.cast_signed().to_string()
            }
            (Op::Const(bits), _) => format!("{bits:#x}"),
            (Op::LdsSymbol { global, .. }, _) => format!("global{global}"),
            (Op::Part(index), _) => format!("%{}.{index}", self.numbers[self.graph.arg(value, 0)]),
            (Op::Escape, _) => format!("escape({})", self.value(self.graph.arg(value, 0), None)),
            _ => format!("%{}", self.numbers[value]),
        }
    }

    fn values(&self, values: &[Value], separator: &str) -> String {
        list(values.iter().map(|&value| self.value(value, None)), separator)
    }

    /// A descriptor's words would hide the rest, so a run of values is shown by its ends.
    fn tuple(&self, values: &[Value]) -> String {
        let place = |value: Value| match self.graph[value].op {
            Op::Part(index) => Some((self.graph.arg(value, 0), index.into())),
            Op::Argument(register) => Some((Value::ABSENT, register.0)),
            _ => None,
        };
        let follows = |pair: &[Value]| {
            place(pair[0]).is_some_and(|(of, at)| place(pair[1]) == Some((of, at + 1)))
        };
        match *values {
            [first, _, .., last] if values.len() > 2 && values.windows(2).all(follows) => {
                format!("[{}]", self.values(&[first, last], " to "))
            }
            _ => format!("[{}]", self.values(values, " ")),
        }
    }

    fn node(&self, value: Value) -> String {
        let (graph, node, args) = (self.graph, &self.graph[value], self.graph.args(value));
        let text = match node.op {
            Op::Alu(opcode) => self.arithmetic(value, opcode),

            Op::StackSlot(slot) => format!(
                "stack_slot size:{} align:{}",
                graph.slots[slot].size, graph.slots[slot].align
            ),
            Op::Phi => {
                let incoming = args.iter().zip(&graph.blocks[node.block].preds);
                format!(
                    "phi {}",
                    list(
                        incoming.map(|(&arg, pred)| format!("{pred}: {}", self.value(arg, None))),
                        ", "
                    )
                )
            }
            Op::Neg(sign) => format!("neg{} {}", sign.ilog2() + 1, self.values(args, "")),
            Op::Abs(sign) => format!("abs{} {}", sign.ilog2() + 1, self.values(args, "")),
            Op::Machine(record) => self.machine_op(&graph.machine_ops[record], args),
            Op::Memory(access) => self.access(&graph.accesses[access], args),
            Op::Image(image) => self.image(&graph.images[image], args),
            op => format!("{} {}", snake_case(op), self.values(args, ", ")),
        };
        let name = if self.has_name(value) {
            format!("%{} = ", self.numbers[value])
        } else {
            String::new()
        };
        format!("  {name}{}", text.trim_end())
    }

    fn facts(&self, value: Value) -> Vec<String> {
        let node = &self.graph[value];
        let class = match node.class {
            Class::Scalar => "scalar",
            Class::Uniform => "uniform",
            Class::Divergent => "divergent",
        };
        let class = (self.known >= Known::Classes && self.has_name(value)).then(|| class.into());
        class.into_iter().chain(flag_names(node.marks - Marks::ROOT)).collect()
    }

    fn arithmetic(&self, value: Value, opcode: Opcode) -> String {
        let (mods, mut args) = (self.graph[value].mods, self.graph.args(value));
        let mut operands = Vec::new();
        for (index, &ty) in opcode.src_types().iter().enumerate() {
            let is_wide = matches!(ty, OperandType::B64 | OperandType::I64 | OperandType::F64);
            let Some(words) = args.split_off(..1 + usize::from(is_wide)) else { break };
            let text = if is_wide { self.tuple(words) } else { self.value(words[0], Some(ty)) };
            let text = if mods.abs >> index & 1 != 0 { format!("|{text}|") } else { text };
            operands.push(if mods.neg >> index & 1 != 0 { format!("-{text}") } else { text });
        }
        operands.extend(args.iter().map(|&arg| self.value(arg, None)));
        let scale = ["", " mul:2", " mul:4", " div:2"][usize::from(mods.omod & 3)];
        format!(
            "{} {}{}{scale}",
            opcode.name(),
            operands.join(", "),
            if mods.clamp { " clamp" } else { "" }
        )
    }

    fn machine_op(&self, record: &MachineOp, args: &[Value]) -> String {
        let fields = machine::print::modifiers(record.op, record.flags, record.modifiers);
        format!("{} {}", record.op, self.values(args, ", ")).trim_end().to_owned() + &fields
    }

    fn access(&self, access: &Access, args: &[Value]) -> String {
        let (address, data) = args.split_at(access.space.address_args());
        let space = if access.is_gds { "gds".into() } else { snake_case(access.space) };
        let mut text = match access.action {
            Action::Load => format!("load {space} "),
            Action::Store => format!("store {space} "),
            Action::Single { opcode, .. } | Action::Atomic { opcodes: [opcode, _], .. } => {
                format!("{} ", opcode.name())
            }
        };
        text += &match access.space {
            Space::Buffer => {
                format!("{}, {}", self.tuple(&address[..4]), self.values(&address[4..], ", "))
            }
            Space::Global => {
                format!("{}, {}", self.tuple(&address[..2]), self.values(&address[2..], ""))
            }
            Space::Flat => self.tuple(address),
            Space::Lds | Space::Scratch => self.values(address, ""),
        };
        if !data.is_empty() {
            text += &format!(" <- {}", self.tuple(data));
        }
        let fields = [
            ("offset", access.offset),
            ("bytes", access.short_bytes.into()),
            ("format", access.formats[0].into()),
            ("cache", access.cache.into()),
        ];
        text.extend(
            fields
                .iter()
                .filter(|field| field.1 != 0)
                .map(|(name, value)| format!(" {name}:{value}")),
        );
        text.extend(flag_names(access.flags).map(|name| format!(" {name}")));
        text
    }

    fn image(&self, image: &Image, args: &[Value]) -> String {
        let [data, address, resource, sampler] = image.split(args);
        let groups = [address, resource, sampler].into_iter().filter(|group| !group.is_empty());
        let stored =
            if data.is_empty() { String::new() } else { format!(" <- {}", self.tuple(data)) };

        let fields =
            machine::print::modifiers(Opcode::image.into(), Default::default(), image.modifiers);
        format!(
            "{:?} {}{stored}{fields}",
            image.op,
            list(groups.map(|group| self.tuple(group)), ", ")
        )
    }
}
