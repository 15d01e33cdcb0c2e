//! Fragment shaders.

use super::ports::{Port, Route, Written};
use crate::decorations::Marks;
use crate::error::{Result, ensure, error, invalid, unsupported};
use crate::pointer::Space;
use crate::translator::{Item, Scalars, Translator};
use crate::types::Layout;
use crate::words::Inst;
use crate::{ColorFormat, ColorTarget, Semantic, Stage, UserValue, Varying, limits};
use spirv::{BuiltIn, ExecutionMode, GlslStd450Op, Op, StorageClass};
use texelc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, TypeId, Value};
use texelc_isa::Generation;

/// The system values: an SGPR, then the hardware's inputs in the order of `SPI_PS_INPUT_ENA`.
const PRIMITIVE_MASK: usize = 0;
/// Barycentrics at the sample, the centre and the centroid.
const PERSPECTIVE: usize = 1;
const LINEAR: usize = 5;
const POSITION: usize = 9;
const FRONT_FACE: usize = 13;
const ANCILLARY: usize = 14;
const COVERAGE: usize = 15;

const DEPTH_TARGET: u32 = 8;
const NULL_TARGET: u32 = 9;

/// An export whose last flags are not known yet.
struct Export {
    target: u32,
    words: [Option<Value>; 4],
    /// Channels to enable besides those that have a word.
    enabled: u32,
    is_packed: bool,
}

impl Translator<'_, '_> {
    pub(super) fn begin_fragment(&mut self) -> Result<()> {
        let [pair, triple] = [2, 3].map(|count| self.b.vector_type(TypeId::FLOAT, count));
        self.add_system_values(true, &[TypeId::I32]);
        self.add_system_values(false, &[pair, pair, pair, triple, pair, pair, pair]);
        self.add_system_values(false, &[TypeId::FLOAT; 6]);
        self.add_system_values(false, &[TypeId::I32; 3]);
        // An input that the entry point lists counts even if nothing reads it.
        for &id in self.outline.interface {
            let Item::Global(offset) = self.peek(id) else { continue };
            let (class, ty) = self.pointee(self.ty(Inst::read(self.words, offset)?.at(0)?)?)?;
            let decorated = self.decorations.of(id);
            self.reflection.per_sample |= class == StorageClass::Input
                && ((decorated.marks | self.types[ty].marks).contains(Marks::SAMPLE)
                    || matches!(
                        decorated.built_in,
                        Some(BuiltIn::SampleId | BuiltIn::SamplePosition)
                    ));
        }
        Ok(())
    }

    fn expect_fragment(&self) -> Result<()> {
        ensure!(self.outline.stage == Stage::Fragment, "only a fragment shader can do this");
        Ok(())
    }

    /// `how` is the kill or the demotion.
    pub fn discard(&mut self, how: Intrinsic) -> Result<()> {
        self.expect_fragment()?;
        let keep = self.b.bool(false);
        self.b.call(how, TypeId::VOID, &[keep]);
        self.interface.discards = true;
        Ok(())
    }

    pub fn is_helper(&mut self) -> Result<Value> {
        self.expect_fragment()?;
        let is_live = self.b.call(Intrinsic::LiveMask, TypeId::I1, &[]);
        Ok(self.not(is_live))
    }

    fn layer(&mut self) -> Value {
        let bits = if self.generation() >= Generation::Gfx12 { 14 } else { 13 };
        self.field(self.system_value(ANCILLARY), 16, bits)
    }

    /// Where an input attachment is read: the pixel's x, y and layer.
    pub fn pixel_position(&mut self) -> Result<[Value; 3]> {
        self.expect_fragment()?;
        let [x, y] = [0, 1].map(|axis| {
            self.b.cast(CastOp::FpToSi, self.system_value(POSITION + axis), TypeId::I32)
        });
        Ok([x, y, self.layer()])
    }

    /// The barycentrics for an input with these marks.
    fn barycentrics(&mut self, marks: Marks) -> [Value; 2] {
        let first = if marks.contains(Marks::NO_PERSPECTIVE) { LINEAR } else { PERSPECTIVE };
        let mut pair = self.system_value(first + usize::from(!marks.contains(Marks::SAMPLE)));
        if marks & (Marks::CENTROID | Marks::SAMPLE) == Marks::CENTROID {
            // The hardware leaves the centroid out where the primitives cover whole quads.
            let is_covered = self.compare(IntPredicate::Slt, self.system_value(PRIMITIVE_MASK), 0);
            pair = self.b.select(is_covered, pair, self.system_value(first + 2));
        }
        [0, 1].map(|index| self.b.extract(pair, index))
    }

    /// The parameter and the channel of a port that a vertex shader feeds.
    fn parameter(&mut self, input: usize, port: Port, flat: bool) -> Result<Option<(u32, u32)>> {
        let (semantic, channel) = match port.route {
            Route::Location(location, word) => (Semantic::Location(location), word),
            Route::BuiltIn(BuiltIn::ClipDistance, index) => {
                (Semantic::ClipDistances(index / 4), index % 4)
            }
            Route::BuiltIn(BuiltIn::CullDistance, index) => {
                (Semantic::CullDistances(index / 4), index % 4)
            }
            Route::BuiltIn(BuiltIn::PointCoord, index @ ..2) => (Semantic::PointCoord, index),
            Route::BuiltIn(BuiltIn::ViewportIndex, 0) => (Semantic::ViewportIndex, 0),
            Route::BuiltIn(BuiltIn::PrimitiveId, 0) => (Semantic::PrimitiveId, 0),
            Route::BuiltIn(..) => return Ok(None),
        };
        let varyings = &self.reflection.varyings;
        if let Some(known) =
            varyings.iter().find(|known| (known.semantic, known.flat) == (semantic, flat))
        {
            return Ok(Some((known.parameter, channel)));
        }
        let (parameter, name) =
            (varyings.len() as u32, self.spell(self.interface.variables.inputs[input].name));
        if parameter == limits::LOCATIONS {
            let message =
                format!("a fragment shader reads at most {} parameters", limits::LOCATIONS);
            return Err(error(message, "built-ins that come from the vertex shader count too"));
        }
        self.reflection.varyings.push(Varying { name, semantic, parameter, flat });
        Ok(Some((parameter, channel)))
    }

    /// The value at `position`, or else the provoking vertex's.
    fn interpolate(&mut self, parameter: u32, channel: u32, position: Option<[Value; 2]>) -> Value {
        let ([parameter, channel], mask) =
            ([parameter, channel].map(|n| self.b.i32(n)), self.system_value(PRIMITIVE_MASK));
        if self.generation() < Generation::Gfx11 {
            let Some([i, j]) = position else {
                let first_vertex = self.b.i32(2);
                return self.b.call(
                    Intrinsic::InterpMov,
                    TypeId::FLOAT,
                    &[first_vertex, channel, parameter, mask],
                );
            };
            let partial = self.apply(Intrinsic::InterpP1, [i, channel, parameter, mask]);
            return self.apply(Intrinsic::InterpP2, [partial, j, channel, parameter, mask]);
        }
        // Three lanes of each quad get the first vertex's value and the two slopes.
        let load = |t: &mut Self| {
            t.b.call(Intrinsic::LdsParamLoad, TypeId::FLOAT, &[channel, parameter, mask])
        };
        let plane = self.in_block(self.prologue, load);
        let Some([i, j]) = position else {
            return self.in_block(self.prologue, |this| {
                let first = this.in_quad(plane, [0; 4]);
                this.in_whole_quads(first)
            });
        };
        let partial = self.apply(Intrinsic::InterpInregP10, [plane, i, plane]);
        self.apply(Intrinsic::InterpInregP2, [plane, j, partial])
    }

    /// `None` for a built-in that is no parameter.
    fn read_parameter(
        &mut self,
        input: usize,
        port: Port,
        position: [Value; 2],
    ) -> Result<Option<Value>> {
        let flat =
            port.marks.contains(Marks::FLAT) || !matches!(port.ty, TypeId::FLOAT | TypeId::HALF);
        let Some((parameter, first)) = self.parameter(input, port, flat)? else { return Ok(None) };
        let channels = (first..4).take(self.width(port.ty).div_ceil(32) as usize);
        let words: Scalars = channels
            .map(|channel| self.interpolate(parameter, channel, (!flat).then_some(position)))
            .collect();
        Ok(Some(self.of_port_words(&words, port.ty)))
    }

    pub(super) fn fragment_input(&mut self, input: usize, port: Port) -> Result<Value> {
        use BuiltIn::*;
        let is_interpolated = match port.route {
            Route::Location(..) => !port.marks.contains(Marks::FLAT),
            Route::BuiltIn(built_in, _) => {
                matches!(built_in, ClipDistance | CullDistance | PointCoord)
            }
        };
        let position = if is_interpolated {
            self.barycentrics(port.marks)
        } else {
            [self.b.undef(TypeId::FLOAT); 2]
        };
        let parameter = self.read_parameter(input, port, position)?;
        let (None, Route::BuiltIn(built_in, index)) = (parameter, port.route) else {
            return parameter.ok_or_else(|| invalid("an input has no Location"));
        };
        Ok(match (built_in, index as usize) {
            (FragCoord, axis @ ..3) => self.system_value(POSITION + axis),
            (FragCoord, 3) => self.apply(Intrinsic::Rcp, [self.system_value(POSITION + 3)]),
            (SamplePosition, axis @ ..2) => {
                self.apply(Intrinsic::Fract, [self.system_value(POSITION + axis)])
            }
            (FrontFacing, _) => {
                self.compare_float(FloatPredicate::Ogt, self.system_value(FRONT_FACE), 0.0)
            }
            (SampleId, _) => self.field(self.system_value(ANCILLARY), 8, 4),
            (Layer, _) => self.layer(),
            (SampleMask, 0) if self.reflection.per_sample => {
                let (sample, one) = (self.field(self.system_value(ANCILLARY), 8, 4), self.b.i32(1));
                let own = self.b.binary(BinaryOp::Shl, one, sample);
                self.b.binary(BinaryOp::And, self.system_value(COVERAGE), own)
            }
            (SampleMask, 0) => self.system_value(COVERAGE),
            (SampleMask, _) => self.b.i32(0),
            _ => self.common_built_in(built_in, index)?,
        })
    }

    pub fn interpolate_at(&mut self, op: GlslStd450Op, inst: Inst) -> Result<Scalars> {
        self.expect_fragment()?;
        let pointer = self.pointer(inst.at(4)?)?;
        let Space::Input(input) = pointer.space else {
            return Err(invalid("only an input can be interpolated"));
        };
        let offset = match op {
            GlslStd450Op::InterpolateAtCentroid => None,
            GlslStd450Op::InterpolateAtOffset => {
                Some(self.fixed(inst.at(5)?)?.map(|x| self.float_resize(x, TypeId::FLOAT)))
            }
            _ => {
                let (table, sample) =
                    (self.user_value(UserValue::SamplePositions), self.word(inst.at(5)?)?);
                let sample = self.with(BinaryOp::And, sample, 15);
                let entry = self.b.ptr_add(table, sample, 8);
                let position =
                    [0, 4].map(|offset| self.load_constant(entry, offset, TypeId::FLOAT, 4));
                Some(position.map(|axis| self.offset(axis, -0.5)))
            }
        };
        let read = |this: &mut Self, index: usize| {
            let port = this.interface.variables.inputs[input as usize].ports[index];
            let position = this.position_at(port.marks & Marks::NO_PERSPECTIVE, offset);
            this.read_parameter(input as usize, port, position)?
                .ok_or_else(|| invalid("this built-in cannot be interpolated"))
        };
        self.with_leaves(Layout::Flat, pointer.place, |t, leaves| {
            leaves
                .iter()
                .map(|&(ty, at)| t.pick_port((input, pointer.base, at), ty, read))
                .collect()
        })
    }

    /// The barycentrics at an offset from the pixel's centre, or else at the centroid.
    fn position_at(&mut self, marks: Marks, offset: Option<[Value; 2]>) -> [Value; 2] {
        let Some([x, y]) = offset else { return self.barycentrics(marks | Marks::CENTROID) };
        // The slopes are taken where every lane of the quad still runs.
        let planes = self.in_block(self.prologue, |this| {
            let centre = this.barycentrics(marks);
            centre.map(|at| {
                [at, this.differentiate(Op::DPdxFine, at), this.differentiate(Op::DPdyFine, at)]
            })
        });
        planes.map(|[centre, across, down]| {
            let moved = self.mad(across, x, centre);
            self.mad(down, y, moved)
        })
    }

    fn color_export(
        &mut self,
        target: u32,
        written: &Written,
        format: ColorFormat,
    ) -> Result<Export> {
        let mut words = written.four(0);
        let (pack, element) = match format {
            ColorFormat::Float16 => (Intrinsic::CvtPkRtz, TypeId::HALF),
            ColorFormat::Unorm16 => (Intrinsic::CvtPkNormU16, TypeId::I16),
            ColorFormat::Snorm16 => (Intrinsic::CvtPkNormI16, TypeId::I16),
            ColorFormat::Uint16 => (Intrinsic::CvtPkU16, TypeId::I16),
            ColorFormat::Sint16 => (Intrinsic::CvtPkI16, TypeId::I16),
            _ => {
                words[channel_count(format)..].fill(None);
                return Ok(Export { target, words, enabled: 1, is_packed: false });
            }
        };
        if written.is_float == matches!(format, ColorFormat::Uint16 | ColorFormat::Sint16) {
            let message = format!(
                "the colour {:?} cannot be exported as {}",
                self.spell(written.name),
                format.name()
            );
            return Err(error(
                message,
                "floats take float16, unorm16 or snorm16, and integers uint16 or sint16",
            ));
        }
        let (pair, from) = (
            self.b.vector_type(element, 2),
            if written.is_float { TypeId::FLOAT } else { TypeId::I32 },
        );
        let zero = self.b.bits(from, 0);
        let [low, high] = [0, 2].map(|first| {
            let halves =
                [first, first + 1].map(|index| self.bitcast(words[index].unwrap_or(zero), from));
            Some(self.b.call(pack, pair, &halves))
        });
        Ok(Export { target, words: [low, high, None, None], enabled: 0, is_packed: true })
    }

    fn emit_export(&mut self, export: &Export, is_last: bool) {
        match export.words {
            [Some(low), Some(high), ..]
                if export.is_packed && self.generation() < Generation::Gfx11 =>
            {
                let ([target, all], last) =
                    ([export.target, 15].map(|n| self.b.i32(n)), self.b.bool(is_last));
                self.b.call(
                    Intrinsic::ExportCompressed,
                    TypeId::VOID,
                    &[target, all, low, high, last, last],
                );
            }
            words => self.export(export.target, words, export.enabled, [is_last; 2]),
        }
    }

    pub(super) fn finish_fragment(&mut self) -> Result<()> {
        let (mut outputs, mut exports) =
            (self.collect_outputs()?, smallvec::SmallVec::<[_; 2]>::new());
        let [depth, stencil, mask] =
            [BuiltIn::FragDepth, BuiltIn::FragStencilRefEXT, BuiltIn::SampleMask]
                .map(|which| outputs.take_scalar(which));
        outputs.expect_no_more(Stage::Fragment)?;
        let depth_format = match (depth, stencil, mask) {
            (.., Some(_)) => ColorFormat::Rgba32,
            (_, Some(_), _) => ColorFormat::Rg32,
            (Some(_), ..) => ColorFormat::R32,
            _ => ColorFormat::None,
        };
        if depth_format != ColorFormat::None {
            // GFX6 looks only at the first channel's bit.
            exports.push(Export {
                target: DEPTH_TARGET,
                words: [depth, stencil, mask, None],
                enabled: 1,
                is_packed: false,
            });
        }
        let (mut formats, mut channels) = (0, 0);
        for (&(location, index), written) in &outputs.locations {
            ensure!(
                location < limits::COLOR_TARGETS,
                "a colour's location is below {}",
                limits::COLOR_TARGETS
            );
            let has_two_sources =
                outputs.locations.len() == 2 && outputs.locations.contains_key(&(0, 0));
            ensure!(
                index == 0 || (location, index) == (0, 1) && has_two_sources,
                "a second source needs a first, and no other colour"
            );
            if index == 1 && self.generation() >= Generation::Gfx11 {
                return Err(unsupported("blending with two sources, from GFX11 on,"));
            }
            let format = self.options.color_formats.iter().rfind(|given| given.0 == location);
            let (format, target) = (
                format.map(|given| given.1).unwrap_or_default(),
                self.reflection.color_targets.len() as u32,
            );
            if format != ColorFormat::None {
                exports.push(self.color_export(target, written, format)?);
                formats |= format.number() << (4 * target);
                channels |= ((1 << channel_count(format)) - 1) << (4 * (location + index));
                let name = self.spell(written.name);
                self.reflection.color_targets.push(ColorTarget {
                    name,
                    location,
                    index,
                    target,
                    format,
                });
            }
        }
        // A wave ends with an export, and the hardware heeds its mask only if a format is set.
        if exports.is_empty() {
            let target = if self.generation() >= Generation::Gfx11 { 0 } else { NULL_TARGET };
            exports.push(Export { target, words: [None; 4], enabled: 0, is_packed: false });
            formats = ColorFormat::R32.number();
        }
        for (index, export) in exports.iter().enumerate() {
            self.emit_export(export, index + 1 == exports.len());
        }
        let digit = |holds| if holds { "1" } else { "0" };
        self.b.set_attribute("amdgpu-color-export", digit(formats != 0));
        self.b.set_attribute("amdgpu-depth-export", digit(depth_format != ColorFormat::None));
        let user_sgprs = self.add_params(0);
        let control = self.depth_control([depth, stencil, mask].map(|value| value.is_some()));
        let registers = [
            ("SPI_SHADER_PGM_RSRC1_PS", 0),
            ("SPI_SHADER_PGM_RSRC2_PS", user_sgprs << 1),
            ("SPI_BARYC_CNTL", if self.reflection.per_sample { 2 << 16 } else { 0 }),
            ("SPI_SHADER_Z_FORMAT", depth_format.number()),
            ("SPI_SHADER_COL_FORMAT", formats),
            ("CB_SHADER_MASK", channels),
            ("DB_SHADER_CONTROL", control),
        ];
        registers.into_iter().for_each(|(name, value)| self.reflection.set(name, value));
        Ok(())
    }

    /// `DB_SHADER_CONTROL`: what is exported, and whether the depth test may come first.
    fn depth_control(&self, [depth, stencil, mask]: [bool; 3]) -> u32 {
        let has = |mode| self.interface.modes.contains(&mode);
        let (is_early, writes) =
            (has(ExecutionMode::EarlyFragmentTests), self.interface.writes_memory);
        let bits = [
            (depth, 0),
            (stencil, 1),
            (is_early || !writes, 4),
            (self.interface.discards, 6),
            (mask, 8),
            (writes, 9),
            (writes, 10),
            (is_early, 12),
            (has(ExecutionMode::DepthLess), 13),
            (has(ExecutionMode::DepthGreater), 14),
        ];
        bits.into_iter().map(|(is_set, bit)| u32::from(is_set) << bit).sum()
    }
}

fn channel_count(format: ColorFormat) -> usize {
    match format {
        ColorFormat::R32 => 1,
        ColorFormat::Rg32 => 2,
        _ => 4,
    }
}
