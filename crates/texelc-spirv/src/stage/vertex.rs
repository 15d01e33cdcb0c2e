//! Vertex shaders. Up to GFX10.3 they run as the hardware's vertex stage. Later GPUs have only
//! primitive shaders, in which a wave also passes its primitives through, and stores its
//! parameters to the attribute ring.

use super::ports::{Outputs, Port, Route, Written};
use crate::decorations::Name;
use crate::error::{Result, ensure, error};
use crate::memory::buffer_intrinsic;
use crate::translator::Translator;
use crate::{Attribute, Semantic, Stage, UserValue, Varying, limits};
use spirv::BuiltIn;
use texelc_ir::{
    BinaryOp, BlockId, BufferFormat, BufferOp, Flags, IntPredicate, Intrinsic, Ordering, Scope,
    TypeId, Value,
};
use texelc_isa::{Feature, Generation};

const FIRST_POSITION: u32 = 12;
const PRIMITIVE: u32 = 20;
const FIRST_PARAMETER: u32 = 32;

/// A primitive shader's system SGPRs, from `s2` on, and the two that are read.
const SYSTEM_SGPRS: usize = 6;
/// The wave's vertices in bits 0 to 7, its primitives in 8 to 15, and its number in 24 to 27.
const WAVE_INFO: usize = 1;
const RING_OFFSET: usize = 3;

type Words = [Option<Value>; 4];

impl Translator<'_, '_> {
    fn is_primitive_shader(&self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// The system values that hold the ids of the vertex and of the instance.
    fn id_positions(&self) -> [usize; 2] {
        match self.generation() {
            Generation::Gfx12 => [SYSTEM_SGPRS + 3, SYSTEM_SGPRS + 4],
            Generation::Gfx11 => [SYSTEM_SGPRS + 5, SYSTEM_SGPRS + 8],
            Generation::Gfx10 => [0, 3],
            _ => [0, 1],
        }
    }

    pub(super) fn begin_vertex(&mut self) {
        let scalars = if self.is_primitive_shader() { SYSTEM_SGPRS } else { 0 };
        self.add_system_values(true, &[TypeId::I32; SYSTEM_SGPRS][..scalars]);
        self.add_system_values(false, &[TypeId::I32; 9][..=self.id_positions()[1] - scalars]);
    }

    fn vertex_index(&mut self, of_instance: bool) -> Value {
        let base = self.user_value(if of_instance {
            UserValue::BaseInstance
        } else {
            UserValue::BaseVertex
        });
        self.b.binary(
            BinaryOp::Add,
            self.system_value(self.id_positions()[usize::from(of_instance)]),
            base,
        )
    }

    pub(super) fn vertex_input(&mut self, input: usize, port: Port) -> Result<Value> {
        let (location, first) = match port.route {
            Route::Location(location, word) => (location, word),
            Route::BuiltIn(BuiltIn::VertexIndex, _) => return Ok(self.vertex_index(false)),
            Route::BuiltIn(BuiltIn::InstanceIndex, _) => return Ok(self.vertex_index(true)),
            Route::BuiltIn(BuiltIn::BaseVertex, _) => {
                return Ok(self.user_value(UserValue::BaseVertex));
            }
            Route::BuiltIn(BuiltIn::BaseInstance, _) => {
                return Ok(self.user_value(UserValue::BaseInstance));
            }
            Route::BuiltIn(BuiltIn::DrawIndex, _) => {
                return Ok(self.user_value(UserValue::DrawIndex));
            }
            Route::BuiltIn(built_in, index) => return self.common_built_in(built_in, index),
        };
        let channels = self.fetch_attribute(input, location);
        let count = self.width(port.ty).div_ceil(32);
        let words: smallvec::SmallVec<[Value; 2]> =
            (first..first + count).map(|word| self.b.extract(channels, word)).collect();
        Ok(self.of_port_words(&words, port.ty))
    }

    /// Loads the channels of an attribute that the variable covers, or more.
    fn fetch_attribute(&mut self, input: usize, location: u32) -> Value {
        let per_instance = self.options.instance_attributes.contains(&location);
        if self.reflection.attributes.iter().all(|known| known.location != location) {
            let name = self.spell(self.interface.variables.inputs[input].name);
            self.reflection.attributes.push(Attribute { name, location, per_instance });
        }
        let end = |port: &Port| match port.route {
            Route::Location(own, word) if own == location => {
                word + self.width(port.ty).div_ceil(32)
            }
            _ => 2,
        };
        let count = self.interface.variables.inputs[input].ports.iter().map(end).fold(2, u32::max);
        let (table, ty) = (
            self.user_value(UserValue::VertexAttributes),
            self.b.vector_type(TypeId::FLOAT, count),
        );
        let descriptor = self.descriptor(table, 16 * location, TypeId::V4I32);
        let (index, zero) = (self.vertex_index(per_instance), self.b.i32(0));
        let load = buffer_intrinsic(BufferOp::Load, BufferFormat::Descriptor, true);
        let channels = self.b.call(load, ty, &[descriptor, index, zero, zero, zero]);
        self.b.flagged(channels, Flags::INVARIANT)
    }

    /// The position exports, their bits of `PA_CL_VS_OUT_CNTL`, and the built-ins that a fragment
    /// shader may read as parameters.
    fn positions(
        &mut self,
        outputs: &mut Outputs,
        extra: &mut Vec<(Semantic, Name, Words)>,
    ) -> Result<(Vec<Words>, u32)> {
        let position = outputs.take(BuiltIn::Position).map_or([None; 4], |written| written.four(0));
        let defaults = [0.0, 0.0, 0.0, 1.0].map(|number| self.b.float(TypeId::FLOAT, number));
        let mut exports =
            vec![std::array::from_fn(|index| position[index].or(Some(defaults[index])))];
        let [size, layer, viewport] = [BuiltIn::PointSize, BuiltIn::Layer, BuiltIn::ViewportIndex]
            .map(|which| outputs.take_scalar(which));
        let bit = |value: Option<Value>, bit: u32| u32::from(value.is_some()) << bit;
        let mut control = bit(size, 16) | bit(layer, 18) | bit(viewport, 19);
        if control != 0 {
            let mut words = [size, None, layer, viewport];
            if let Some(viewport) = viewport.filter(|_| self.generation() >= Generation::Gfx9) {
                let (high, zero) = (self.with(BinaryOp::Shl, viewport, 16), self.b.i32(0));
                words = [
                    size,
                    None,
                    Some(self.b.binary(BinaryOp::Or, high, layer.unwrap_or(zero))),
                    None,
                ];
            }
            exports.push(words);
            control |= 1 << 21 | 1 << 24;
        }
        extra.extend(viewport.map(|index| {
            (Semantic::ViewportIndex, Name::default(), [Some(index), None, None, None])
        }));

        let mut distances = Vec::new();
        for (built_in, shift) in [(BuiltIn::ClipDistance, 0), (BuiltIn::CullDistance, 8)] {
            let Some(written): Option<Written> = outputs.take(built_in) else { continue };
            ensure!(
                distances.len() + written.length <= 8,
                "there are at most 8 clip and cull distances"
            );
            control |= ((1 << written.length) - 1) << distances.len() << shift;
            distances.extend(
                written.words[..written.length].iter().map(|word| word.or(Some(defaults[0]))),
            );
            let semantic =
                if shift == 0 { Semantic::ClipDistances } else { Semantic::CullDistances };
            let halves = 0..written.length.div_ceil(4);
            extra.extend(
                halves.map(|half| (semantic(half as u32), Name::default(), written.four(4 * half))),
            );
        }
        for (half, four) in distances.chunks(4).enumerate() {
            exports.push(std::array::from_fn(|index| four.get(index).copied().flatten()));
            control |= 1 << (22 + half);
        }
        if exports.len() > 1 && self.target.has(Feature::Gfx10_3Insts) {
            control |= 1 << 24;
        }
        Ok((exports, control))
    }

    pub(super) fn finish_vertex(&mut self) -> Result<()> {
        let (mut outputs, mut extra) = (self.collect_outputs()?, Vec::new());
        let (positions, control) = self.positions(&mut outputs, &mut extra)?;
        outputs.expect_no_more(Stage::Vertex)?;
        let own = outputs.locations.into_iter();
        let own = own.map(|((location, _), written)| {
            (Semantic::Location(location), written.name, written.four(0))
        });
        let mut parameters = smallvec::SmallVec::<[Words; 8]>::new();
        for (parameter, (semantic, name, words)) in (0..).zip(own.chain(extra)) {
            if parameter == limits::LOCATIONS {
                let message =
                    format!("a vertex shader exports at most {} parameters", limits::LOCATIONS);
                return Err(error(message, "clip and cull distances and the viewport count too"));
            }
            let name = self.spell(name);
            self.reflection.varyings.push(Varying { name, semantic, parameter, flat: false });
            parameters.push(words);
        }
        if self.is_primitive_shader() {
            self.store_parameters(&parameters);
        }
        // With no parameters to wait for, pixel shaders start at the last position.
        if self.generation() >= Generation::Gfx10
            && parameters.is_empty()
            && self.interface.writes_memory
        {
            self.b.fence(Ordering::Release, Scope::Agent);
        }
        // GFX10.1 skips a first position that no lane takes part in, and hangs, unless it is marked.
        let marks_first =
            self.generation() == Generation::Gfx10 && !self.target.has(Feature::Gfx10_3Insts);
        for (index, &words) in positions.iter().enumerate() {
            let flags = [index + 1 == positions.len(), index == 0 && marks_first];
            self.export(FIRST_POSITION + index as u32, words, 0, flags);
        }
        if self.is_primitive_shader() {
            self.pass_primitives();
        } else {
            for (target, &words) in (FIRST_PARAMETER..).zip(&parameters) {
                self.export(target, words, 0, [false; 2]);
            }
        }
        self.vertex_registers();
        self.reflection.set("SPI_SHADER_POS_FORMAT", 0x4444 >> (16 - 4 * positions.len()));
        self.reflection.set("PA_CL_VS_OUT_CNTL", control);
        Ok(())
    }

    fn vertex_registers(&mut self) {
        let [vertex, instance] = self.id_positions();
        let further_vgprs = (instance - vertex) as u32;
        if self.is_primitive_shader() {
            let user_sgprs = self.add_params(SYSTEM_SGPRS);
            self.reflection.set("SPI_SHADER_PGM_RSRC1_GS", 0);
            self.reflection.set("SPI_SHADER_PGM_RSRC2_GS", user_sgprs << 1 | further_vgprs << 16);
        } else {
            let user_sgprs = self.add_params(0);
            self.reflection.set("SPI_SHADER_PGM_RSRC1_VS", further_vgprs << 24);
            self.reflection.set("SPI_SHADER_PGM_RSRC2_VS", user_sgprs << 1);
        }
    }

    fn store_parameters(&mut self, parameters: &[Words]) {
        if parameters.is_empty() {
            return;
        }
        let (ring, lane) = (self.user_value(UserValue::AttributeRing), self.lane());
        let (descriptor, wave) = (
            self.descriptor(ring, 0, TypeId::V4I32),
            self.field(self.system_value(WAVE_INFO), 24, 4),
        );
        let first = self.with(BinaryOp::Mul, wave, self.target.wave_size().into());
        let (vertex, start) = (
            self.b.binary(BinaryOp::Add, first, lane),
            self.field(self.system_value(RING_OFFSET), 0, 15),
        );
        let start = self.with(BinaryOp::Shl, start, 9);
        // The swizzle bit, and coherence with the device.
        let is_gfx12 = self.generation() >= Generation::Gfx12;
        let (policy, undefined) =
            (self.b.i32(if is_gfx12 { 64 | 16 } else { 8 | 1 }), self.b.undef(TypeId::FLOAT));
        for (offset, words) in (0..).step_by(16).zip(parameters) {
            let words = words.map(|word| self.bitcast(word.unwrap_or(undefined), TypeId::FLOAT));
            let (data, offset) = (self.b.vector(&words), self.b.i32(offset));
            let store = buffer_intrinsic(BufferOp::Store, BufferFormat::Plain, true);
            self.b.call(store, TypeId::VOID, &[data, descriptor, vertex, offset, start, policy]);
        }
        // GFX11 may start the fragments as soon as it has the last position.
        if !is_gfx12 {
            self.b.fence(Ordering::Release, Scope::Agent);
        }
    }

    /// Exports the wave's primitives first, and runs the shader only in lanes that have a vertex.
    fn pass_primitives(&mut self) {
        let [primitives, vertices, end] =
            ["primitives", "vertices", "end"].map(|name| self.b.add_block(name));
        self.b.branch(end);
        self.b.block = BlockId::ENTRY;
        let (all, rest) =
            (self.b.bits(TypeId::I64, u64::MAX), std::mem::take(&mut self.b[BlockId::ENTRY].body));
        self.b.call(Intrinsic::InitExec, TypeId::VOID, &[all]);
        self.b[BlockId::ENTRY].body.extend(rest);
        let lane = self.lane();
        let has_one = |this: &mut Self, first_bit| {
            let count = this.field(this.system_value(WAVE_INFO), first_bit, 8);
            this.b.icmp(IntPredicate::Ult, lane, count)
        };
        let has_primitive = has_one(self, 8);
        self.b.branch_if(has_primitive, primitives, vertices);
        self.b.block = primitives;
        self.export(
            PRIMITIVE,
            [Some(self.system_value(SYSTEM_SGPRS)), None, None, None],
            0,
            [true, false],
        );
        self.b.branch(vertices);
        self.b.block = vertices;
        let has_vertex = has_one(self, 0);
        self.b.branch_if(has_vertex, self.prologue, end);
        self.b.block = end;
    }
}
