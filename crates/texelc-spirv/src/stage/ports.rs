//! Where each scalar of an input or an output goes.

use crate::decorations::{Decorated, Marks, Name};
use crate::error::{Result, ensure, error, invalid};
use crate::pointer::{Pointer, Space};
use crate::translator::{Translator, emptied};
use crate::types::{Kind, Ty};
use crate::{Stage, limits};
use smallvec::{SmallVec, smallvec};
use spirv::BuiltIn;
use texelc_ir::{BinaryOp, TypeId, Value};

/// The most scalars in one input or output.
const MAX_SCALARS: u32 = 4 * limits::LOCATIONS + 32;

#[derive(Clone, Copy)]
pub enum Route {
    /// The location, and the first of its words. A 64-bit scalar has two.
    Location(u32, u32),
    /// The built-in, and the scalar's index in it.
    BuiltIn(BuiltIn, u32),
}

/// One scalar of an input or an output.
#[derive(Clone, Copy)]
pub struct Port {
    pub route: Route,
    pub ty: TypeId,
    pub is_signed: bool,
    pub marks: Marks,
}

pub type Ports = SmallVec<[Port; 4]>;

pub struct Input {
    pub name: Name,
    pub ports: Ports,
    /// The scalars that have been read.
    values: SmallVec<[Option<Value>; 4]>,
}

pub struct Output {
    name: Name,
    ports: Ports,
    pointer: Pointer,
    /// The `Index` of a colour.
    index: u32,
}

#[derive(Default)]
pub struct Variables {
    pub(super) inputs: Vec<Input>,
    pub(super) outputs: Vec<Output>,
}

impl Variables {
    pub fn take_emptied(&mut self) -> Self {
        Self { inputs: emptied(&mut self.inputs), outputs: emptied(&mut self.outputs) }
    }
}

/// The words that a shader has written to one location or built-in.
pub struct Written {
    pub name: Name,
    pub words: [Option<Value>; 8],
    /// The length of a built-in array.
    pub length: usize,
    pub is_float: bool,
}

impl Written {
    pub fn four(&self, first: usize) -> [Option<Value>; 4] {
        std::array::from_fn(|index| self.words[first + index])
    }
}

#[derive(Default)]
pub struct Outputs {
    /// By location and index.
    pub locations: std::collections::BTreeMap<(u32, u32), Written>,
    built_ins: Vec<(BuiltIn, Written)>,
}

impl Outputs {
    pub fn take(&mut self, built_in: BuiltIn) -> Option<Written> {
        let position = self.built_ins.iter().position(|entry| entry.0 == built_in)?;
        Some(self.built_ins.remove(position).1)
    }

    pub fn take_scalar(&mut self, built_in: BuiltIn) -> Option<Value> {
        self.take(built_in)?.words[0]
    }

    /// Refuses the built-ins that the stage has not taken.
    pub fn expect_no_more(&self, stage: Stage) -> Result<()> {
        self.built_ins.first().map_or(Ok(()), |(built_in, _)| {
            Err(crate::error::unsupported(format_args!(
                "the output {built_in:?} of a {} shader",
                stage.name()
            )))
        })
    }
}

impl Translator<'_, '_> {
    /// Appends the ports of a value. `location` is the next free one, if any has been named.
    fn route(
        &mut self,
        ty: Ty,
        decorated: Decorated,
        location: &mut Option<u32>,
        ports: &mut Ports,
    ) -> Result<()> {
        let info = self.types[ty];
        ensure!(
            (1..=MAX_SCALARS).contains(&info.scalars),
            "an input or an output cannot have {} scalars",
            info.scalars
        );
        let port = |route| Port {
            route,
            ty: info.element,
            is_signed: info.is_signed,
            marks: decorated.marks,
        };
        if let Some(built_in) = decorated.built_in {
            ensure!(info.element != TypeId::VOID, "a built-in cannot be a structure");
            ports.extend((0..info.scalars).map(|index| port(Route::BuiltIn(built_in, index))));
            return Ok(());
        }
        *location = decorated.location.or(*location);
        match info.kind {
            Kind::Struct(..) => {
                for index in 0..self.types.members(ty).len() {
                    let member = self.types.members(ty)[index];
                    let marks = decorated.marks | member.decorated.marks;
                    self.route(
                        member.ty,
                        Decorated { marks, ..member.decorated },
                        location,
                        ports,
                    )?;
                }
            }
            Kind::Matrix(part, count) | Kind::Array(part, count) => {
                let decorated = Decorated { location: None, ..decorated };
                (0..count).try_for_each(|_| self.route(part, decorated, location, ports))?;
            }
            Kind::Scalar | Kind::Vector(..) if info.element != TypeId::I1 => {
                let first =
                    location.ok_or_else(|| invalid("an input or an output has no Location"))?;
                let (component, size) = (decorated.component.unwrap_or(0), info.unit / 4);
                ensure!(
                    component < 4 && component.is_multiple_of(size),
                    "the Component is out of place"
                );
                let end = first.saturating_add((component + size * info.scalars).div_ceil(4));
                if end > limits::LOCATIONS {
                    return Err(error(
                        format!("locations are below {}", limits::LOCATIONS),
                        "renumber them",
                    ));
                }
                let words = (0..info.scalars).map(|index| component + size * index);
                ports.extend(words.map(|word| port(Route::Location(first + word / 4, word % 4))));
                *location = Some(end);
            }
            _ => return Err(invalid("an input or an output must be made of numbers")),
        }
        Ok(())
    }

    pub fn ports(&mut self, id: u32, ty: Ty) -> Result<Ports> {
        let mut ports = Ports::with_capacity(self.types[ty].scalars.min(MAX_SCALARS) as usize);
        self.route(ty, *self.decorations.of(id), &mut None, &mut ports)?;
        self.steps += ports.len();
        Ok(ports)
    }

    pub fn add_input(&mut self, id: u32, ty: Ty) -> Result<u32> {
        let (ports, name) = (self.ports(id, ty)?, self.name_of(id, ty));
        self.interface.variables.inputs.push(Input {
            name,
            values: smallvec![None; ports.len()],
            ports,
        });
        Ok(self.interface.variables.inputs.len() as u32 - 1)
    }

    pub fn add_output(&mut self, id: u32, pointer: Pointer) -> Result<()> {
        let (ports, name) = (self.ports(id, pointer.place.ty)?, self.name_of(id, pointer.place.ty));
        let index = self.decorations.of(id).index.unwrap_or(0);
        self.interface.variables.outputs.push(Output { name, ports, pointer, index });
        Ok(())
    }

    /// The scalar of type `ty` that lies `base + offset` scalars into an input, as `read` gives it.
    pub fn pick_port(
        &mut self,
        (input, base, offset): (u32, Value, i64),
        ty: TypeId,
        mut read: impl FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<Value> {
        let count = self.interface.variables.inputs[input as usize].ports.len();
        if let Some(base) = self.b.signed_of(base) {
            let index =
                usize::try_from(offset.wrapping_add(base)).ok().filter(|&index| index < count);
            return match index {
                Some(index) => read(self, index),
                None => Ok(self.b.undef(ty)),
            };
        }
        let mut chosen = self.b.undef(ty);
        let position = self.with(BinaryOp::Add, base, offset as u64);
        for index in 0..count {
            if self.interface.variables.inputs[input as usize].ports[index].ty == ty {
                let (value, is_chosen) = (
                    read(self, index)?,
                    self.compare(texelc_ir::IntPredicate::Eq, position, index as u64),
                );
                chosen = if self.b.is_undef(chosen) {
                    value
                } else {
                    self.b.select(is_chosen, value, chosen)
                };
            }
        }
        Ok(chosen)
    }

    pub fn read_input(
        &mut self,
        input: u32,
        base: Value,
        ty: TypeId,
        offset: i64,
    ) -> Result<Value> {
        self.pick_port((input, base, offset), ty, |this, index| {
            let (input, port) =
                (input as usize, this.interface.variables.inputs[input as usize].ports[index]);
            if let Route::BuiltIn(BuiltIn::HelperInvocation, _) = port.route {
                return this.is_helper();
            }
            if let Some(value) = this.interface.variables.inputs[input].values[index] {
                return Ok(value);
            }
            let value =
                this.in_block(this.prologue, |this| match (this.outline.stage, port.route) {
                    (Stage::Fragment, _) => this.fragment_input(input, port),
                    (Stage::Vertex, _) => this.vertex_input(input, port),
                    (Stage::Compute, Route::BuiltIn(built_in, index)) => {
                        this.compute_input(built_in, index)
                    }
                    (Stage::Compute, _) => {
                        Err(invalid("a compute shader has only built-in inputs"))
                    }
                })?;
            this.interface.variables.inputs[input].values[index] = Some(value);
            Ok(value)
        })
    }

    /// A scalar from the words that carry it. Those of fewer bits travel widened to 32.
    pub fn of_port_words(&mut self, words: &[Value], ty: TypeId) -> Value {
        match ty {
            TypeId::HALF => self.float_resize(words[0], ty),
            TypeId::FLOAT => self.bitcast(words[0], ty),
            _ => {
                let words = self.repack(words, TypeId::I32);
                self.of_words(&words, ty)
            }
        }
    }

    fn port_words(&mut self, value: Value, port: Port) -> SmallVec<[Value; 2]> {
        match port.ty {
            TypeId::HALF => SmallVec::from_elem(self.float_resize(value, TypeId::FLOAT), 1),
            TypeId::I8 | TypeId::I16 => {
                SmallVec::from_elem(self.resize(value, TypeId::I32, port.is_signed), 1)
            }
            _ => self.split_into_words(value),
        }
    }

    /// Loads what the shader may have written.
    pub fn collect_outputs(&mut self) -> Result<Outputs> {
        let mut all = Outputs::default();
        let outputs = std::mem::take(&mut self.interface.variables.outputs);
        for output in &outputs {
            let Space::Stack(variable) = output.pointer.space else { continue };
            let variable = self.variables[variable as usize];
            for (index, &port) in output.ports.iter().enumerate() {
                if variable.generation == 0
                    && !self.slots[variable.first_slot as usize + index].is_written
                {
                    continue;
                }
                let is_float = self.b.module.types.is_float(port.ty);
                let new = || Written { name: output.name, words: [None; 8], length: 0, is_float };
                let (written, first) = match port.route {
                    Route::Location(location, word) => {
                        (all.locations.entry((location, output.index)).or_insert_with(new), word)
                    }
                    Route::BuiltIn(built_in, element) => {
                        ensure!(
                            element < 8 && self.width(port.ty) == 32,
                            "{built_in:?} has the wrong type"
                        );
                        let mut written = all.take(built_in).unwrap_or_else(new);
                        let is_same = |port: &&Port| matches!(port.route, Route::BuiltIn(other, _) if other == built_in);
                        written.length = output.ports.iter().filter(is_same).count();
                        all.built_ins.insert(0, (built_in, written));
                        (&mut all.built_ins[0].1, element)
                    }
                };
                let value = self.read_scalar(&output.pointer, port.ty, index as i64)?;
                let slots = &mut written.words[first as usize..];
                match port.ty {
                    TypeId::FLOAT => slots[0] = Some(value),
                    _ => slots
                        .iter_mut()
                        .zip(self.port_words(value, port))
                        .for_each(|(slot, word)| *slot = Some(word)),
                }
                self.check_progress()?;
            }
        }
        self.interface.variables.outputs = outputs;
        Ok(all)
    }
}
