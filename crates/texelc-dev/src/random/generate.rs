//! Draws a shader: its interface, its variables, its control flow and its outputs.

use super::helpers::HELPERS;
use super::interface::{Argument, interface};
use super::shader::{Block, Exit, Operand, Shader, Statement, Type};
use super::templates::{BOOL, CONDITION, Features, INT, TYPES};
use texelc_isa::{Feature, Generation, Target};

const MAX_DEPTH: u32 = 5;

pub struct Generator {
    pub rng: fastrand::Rng,
    pub features: Features,
    pub shader: Shader,
    /// The variables that statements use, each with whether it is computed from uniform values.
    pub pool: Vec<(usize, bool)>,
    /// The variable that was assigned last.
    pub latest: Option<usize>,
    pub uniform_percent: u8,
    current: usize,
    /// How many more statements to draw.
    budget: u32,
    /// For each loop around the current block: where `break` and `continue` go.
    loops: Vec<(usize, Option<usize>)>,
    /// The block that writes the outputs.
    last: usize,
}

/// A shader for `target`, with some of the `allowed` features; and those that it has.
pub fn generate(seed: u64, target: Target, allowed: Features) -> (Shader, Features) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let features = draw_features(&mut rng, target, allowed);
    let (budget, uniform_percent) = (8 << rng.u32(..5), [10, 30, 30, 70][rng.usize(..4)]);
    let (shader, arguments) = interface(&mut rng, features);
    let shader = Shader { blocks: vec![Block::default(); 2], ..shader };
    let mut generator = Generator {
        rng,
        features,
        shader,
        pool: Vec::new(),
        latest: None,
        uniform_percent,
        current: 0,
        budget,
        loops: Vec::new(),
        last: 1,
    };
    generator.inputs(arguments);
    while generator.budget > 0 {
        let top =
            if features.contains(Features::RETURNS) { Features::empty() } else { Features::TOP };
        generator.sequence(0, Features::CONVERGED | top);
    }
    generator.end(Exit::Jump(generator.last), generator.last);
    generator.outputs();
    (generator.shader, features)
}

fn draw_features(rng: &mut fastrand::Rng, target: Target, allowed: Features) -> Features {
    let likely = Features::BRANCHES | Features::LOOPS;
    let mut features = Features::OPTIONAL
        .iter()
        .filter(|&feature| rng.u8(..10) < if likely.contains(feature) { 8 } else { 4 })
        .collect::<Features>()
        & allowed;
    features.set(Features::PIXEL, rng.bool() && target.has(Feature::Export));
    if !target.has(Feature::ExtendedImages) {
        features -= Features::IMAGES;
    }
    if features.contains(Features::PIXEL) {
        features -= Features::LDS | Features::BARRIER | Features::KERNEL;
    }
    features.set(Features::BARRIER, features.contains(Features::BARRIER | Features::LDS));
    features.set(
        Features::RETURNS,
        features.contains(Features::RETURNS) && !features.contains(Features::BARRIER),
    );
    let is_kernel = features.contains(Features::KERNEL);
    features.set(Features::SHADER, !is_kernel);
    features.set(
        Features::ALONE,
        is_kernel && !features.contains(Features::BARRIER) && rng.u8(..3) == 0,
    );
    let generation = target.generation();
    features.set(Features::GFX7, generation >= Generation::Gfx7);
    features.set(Features::GFX8, generation >= Generation::Gfx8);
    features.set(Features::GFX9, generation >= Generation::Gfx9);
    features.set(Features::GFX10, generation >= Generation::Gfx10);
    features.set(Features::BEFORE_GFX11, generation < Generation::Gfx11);
    features | if target.is_wave32() { Features::WAVE32 } else { Features::WAVE64 }
}

impl Generator {
    pub fn push(&mut self, statement: Statement) {
        self.shader.blocks[self.current].statements.push(statement);
    }

    fn add(&mut self, text: &str, operands: &[usize], result: Option<usize>) {
        let text = self.choose(text);
        self.push(Statement {
            text,
            operands: operands.iter().map(|&variable| Operand::Variable(variable)).collect(),
            result,
        });
    }

    fn new_variable(&mut self, ty: Type) -> usize {
        self.shader.variables.push(ty);
        self.shader.variables.len() - 1
    }

    /// Adds a statement that defines a variable of its own.
    fn define(&mut self, ty: Type, text: &str, operands: &[usize]) -> usize {
        let variable = self.new_variable(ty);
        self.add(text, operands, Some(variable));
        variable
    }

    fn new_block(&mut self) -> usize {
        self.shader.blocks.push(Block::default());
        self.shader.blocks.len() - 1
    }

    /// Ends the current block and goes on in `next`.
    fn end(&mut self, exit: Exit, next: usize) {
        self.shader.blocks[self.current].exit = exit;
        self.current = next;
    }

    fn inputs(&mut self, arguments: Vec<Argument>) {
        for Argument { ty, uniform, text } in arguments {
            let variable = self.define(ty, &text, &[]);
            self.pool.push((variable, uniform));
        }
        if self.features.intersects(Features::UNOPTIMIZED | Features::KERNEL) {
            self.shader.helpers = HELPERS.map(|text| self.choose(text)).into();
        }
        if self.features.contains(Features::UNOPTIMIZED) {
            self.add("store i32 {#99}, ptr addrspace(5) %variable", &[], None);
        }
        let crowded = self.features.contains(Features::PRESSURE);
        for (ty, needs, text) in TYPES {
            let common = needs.is_empty() && !ty.mangled.starts_with('v');
            for uniform in [false, true]
                .into_iter()
                .filter(|_| self.features.contains(needs))
                .collect::<Vec<_>>()
            {
                let most = (if common { 3 } else { 1 }) * if crowded { 4 } else { 1 };
                for _ in 0..self.rng.u32(1..=most) {
                    let offset = 4 * self.pool.len();
                    let load = match uniform {
                        true => format!(
                            "%a = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 {}, i32 0)",
                            (1 << 19) + offset
                        ),
                        false => format!(
                            "%a = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 {offset}, i32 0)"
                        ),
                    };
                    let variable = self.define(ty, &format!("{load}; {text}"), &[]);
                    self.pool.push((variable, uniform));
                }
            }
        }
        for (feature, space, pointer) in
            [(Features::ALLOCA, 5, "%stack"), (Features::LDS, 3, "%local")]
        {
            for offset in
                (0..64).step_by(16).filter(|_| self.features.contains(feature)).collect::<Vec<_>>()
            {
                let address = format!(
                    "%a = getelementptr i8, ptr addrspace({space}) {pointer}, i32 {offset}"
                );
                self.add(&format!("{address}; store <4 x i32> <i32 {offset}, i32 {{#9}}, i32 -{{#999}}, i32 7>, ptr addrspace({space}) %a"), &[], None);
            }
        }
    }

    fn outputs(&mut self) {
        let is_pixel = self.features.contains(Features::PIXEL);
        let stores = !is_pixel || self.rng.bool();
        let mut words = Vec::new();
        if self.features.contains(Features::CONVENTIONS | Features::SHADER) && self.rng.bool() {
            // Integers come back in scalar registers, and floats in vector registers.
            let fits = |&&(variable, uniform): &&(usize, bool)| match self.shader.variables
                [variable]
                .mangled
            {
                "i32" | "i64" | "v4i32" => uniform,
                mangled => matches!(mangled, "f32" | "f16" | "v2f16" | "v4f32"),
            };
            let mut returned: Vec<usize> =
                self.pool.iter().filter(fits).map(|entry| entry.0).collect();
            self.rng.shuffle(&mut returned);
            returned.truncate(4);
            self.shader.returned = returned;
        }
        for (index, (variable, _)) in self.pool.clone().into_iter().enumerate() {
            let (ty, offset) = (self.shader.variables[variable], 16 * index);
            let (text, stored) = match ty.mangled {
                "i1" | "i8" | "i16" => (format!("%r = {{zext|sext}} {} $0 to i32", ty.text), "i32"),
                "f16" => ("%a = bitcast half $0 to i16; %r = zext i16 %a to i32".into(), "i32"),
                "i64" | "f64" => (format!("%r = bitcast {} $0 to <2 x i32>", ty.text), "<2 x i32>"),
                "v4i32" | "v4f32" => {
                    (format!("%r = bitcast {} $0 to <4 x i32>", ty.text), "<4 x i32>")
                }
                _ => (format!("%r = bitcast {} $0 to i32", ty.text), "i32"),
            };
            if self.rng.u8(..8) == 0 {
                continue;
            } else if stores {
                let store = format!(
                    "call void @llvm.amdgcn.raw.buffer.store({stored} %r, <4 x i32> %output, i32 %row, i32 {offset}, i32 0)"
                );
                self.add(&format!("{text}; {store}"), &[variable], None);
            } else if stored == "i32" {
                words.push(self.define(INT, &text, &[variable]));
            } else {
                words.push(self.define(
                    INT,
                    &format!(
                        "{}; %r = extractelement {stored} %h, i32 {{0|1}}",
                        text.replace("%r", "%h")
                    ),
                    &[variable],
                ));
            }
        }
        if is_pixel && (self.shader.returned.is_empty() || !words.is_empty()) {
            self.rng.shuffle(&mut words);
            let exports = words.len().div_ceil(4).clamp(1, 8);
            words.resize_with(4 * exports, || self.variable(INT, false));
            for (target, four) in words.chunks(4).enumerate() {
                let done = target + 1 == exports;
                self.add(&format!("call void @llvm.amdgcn.exp.i32(i32 {target}, i32 15, i32 $0, i32 $1, i32 $2, i32 $3, i1 {done}, i1 {done})"), four, None);
            }
        }
    }

    fn condition(&mut self) -> usize {
        let uniform = self.rng.u8(..100) < self.uniform_percent;
        match self.instantiate(&CONDITION, uniform).filter(|_| self.rng.bool()) {
            Some((statement, _)) => {
                let result = self.new_variable(BOOL);
                self.push(Statement { result: Some(result), ..statement });
                result
            }
            None => self.variable(BOOL, uniform),
        }
    }

    /// A few statements and constructs, in a place with these features.
    fn sequence(&mut self, depth: u32, place: Features) {
        for _ in 0..self.rng.u32(..6) {
            let Some(budget) = self.budget.checked_sub(1) else { return };
            self.budget = budget;
            let (inner, kind) = (place - Features::TOP, self.rng.u32(..24));
            let has = |feature| depth < MAX_DEPTH && self.features.contains(feature);
            match kind {
                0..3 if has(Features::BRANCHES) => self.branch(depth + 1, inner),
                3..5 if has(Features::LOOPS) && self.loops.len() < 3 => {
                    self.repeat(depth + 1, inner)
                }
                5 if has(Features::SWITCHES) => self.switch(depth + 1),
                6 if has(Features::IRREDUCIBLE) && self.loops.len() < 2 => self.tangle(depth + 1),
                7..10 if !self.loops.is_empty() => {
                    let level = if self.rng.u8(..4) == 0 {
                        self.rng.usize(..self.loops.len())
                    } else {
                        self.loops.len() - 1
                    };
                    let (exit, again) = self.loops[level];
                    let target = again.filter(|_| self.rng.bool()).unwrap_or(exit);
                    self.escape(target);
                }
                10 if has(Features::RETURNS) && depth > 0 => {
                    let target = if self.features.contains(Features::PIXEL) || self.rng.bool() {
                        self.last
                    } else {
                        self.new_block()
                    };
                    self.escape(target);
                }
                _ => self.statement(place),
            }
        }
    }

    /// Ends the block with a branch, with its arms in either order.
    fn fork(&mut self, condition: usize, mut targets: [usize; 2], next: usize) {
        self.rng.shuffle(&mut targets);
        self.end(Exit::Branch(condition, targets), next);
    }

    fn branch(&mut self, depth: u32, place: Features) {
        let (condition, first, join) = (self.condition(), self.new_block(), self.new_block());
        let second = if self.rng.bool() { self.new_block() } else { join };
        self.fork(condition, [first, second], first);
        self.sequence(depth, place);
        self.end(Exit::Jump(join), second);
        if second != join {
            self.sequence(depth, place);
            self.end(Exit::Jump(join), join);
        }
    }

    /// Leaves for `target` in some lanes, perhaps after a few statements.
    fn escape(&mut self, target: usize) {
        let (condition, next) = (self.condition(), self.new_block());
        if self.rng.bool() {
            return self.fork(condition, [target, next], next);
        }
        let way_out = self.new_block();
        self.fork(condition, [way_out, next], way_out);
        (0..self.rng.u32(1..3)).for_each(|_| self.statement(Features::empty()));
        self.end(Exit::Jump(target), next);
    }

    /// A variable that says how many more times a cycle may go round.
    fn fuel(&mut self) -> usize {
        let uniform = self.rng.bool();
        let source = self.variable(INT, uniform);
        self.define(INT, "%a = and i32 $0, {0|1|3|3}; %r = add i32 %a, {1|2|3}", &[source])
    }

    /// Uses some fuel, and returns whether any is left.
    fn burn(&mut self, fuel: usize) -> usize {
        self.add("%r = add i32 $0, -1", &[fuel], Some(fuel));
        self.define(BOOL, "%r = icmp sgt i32 $0, 0", &[fuel])
    }

    fn repeat(&mut self, depth: u32, mut place: Features) {
        let (fuel, header, latch, exit) =
            (self.fuel(), self.new_block(), self.new_block(), self.new_block());
        self.end(Exit::Jump(header), header);
        let (tests_first, mut again) = (self.rng.bool(), latch);
        if tests_first {
            let (left, body) = (self.burn(fuel), self.new_block());
            self.end(Exit::Branch(left, [body, exit]), body);
            if self.rng.u8(..3) == 0 {
                // With several back edges, it is open which lanes go round together.
                (again, place) = (header, place - Features::CONVERGED);
            }
        }
        self.loops.push((exit, Some(again)));
        if self.rng.bool() {
            let uniform = self.rng.bool();
            let variable = self.variable(INT, uniform);
            self.add("%r = {add|xor} i32 $0, $1", &[variable, fuel], Some(variable));
        }
        self.sequence(depth, place);
        self.sequence(depth, place);
        self.loops.pop();
        self.end(Exit::Jump(latch), latch);
        let back = if tests_first {
            Exit::Jump(header)
        } else {
            Exit::Branch(self.burn(fuel), [header, exit])
        };
        self.end(back, exit);
    }

    fn switch(&mut self, depth: u32) {
        let uniform = self.rng.u8(..100) < self.uniform_percent;
        let source = self.variable(INT, uniform);
        // Only many cases with few gaps are compiled to a search.
        let is_long = self.rng.u8(..8) == 0;
        let text = if is_long { "%r = and i32 $0, 15" } else { "%r = and i32 $0, {3|7}" };
        let selector = self.define(INT, text, &[source]);
        let count = if is_long { 16 } else { self.rng.u32(2..6) };
        let arms: Vec<usize> = (0..count).map(|_| self.new_block()).collect();
        let join = arms[arms.len() - 1];
        let values: Vec<u32> = match is_long {
            true => (0..15).collect(),
            false => (0..8).filter(|_| self.rng.bool()).collect(),
        };
        let default = self.pick(&arms);
        let case = |value: u32| match is_long && self.rng.u8(..12) != 0 {
            true => (value, arms[value as usize]),
            false => (value, self.pick(&arms)),
        };
        let exit = Exit::Switch(selector, default, values.into_iter().map(case).collect());
        self.end(exit, arms[0]);
        for pair in arms.windows(2) {
            self.sequence(depth, Features::empty());
            let falls_through = self.rng.u8(..4) == 0;
            self.end(Exit::Jump(if falls_through { pair[1] } else { join }), pair[1]);
        }
    }

    /// A few blocks with edges between any of them, and two ways in.
    fn tangle(&mut self, depth: u32) {
        let (fuel, condition, exit) = (self.fuel(), self.condition(), self.new_block());
        let nodes: Vec<usize> = (0..self.rng.u32(2..5)).map(|_| self.new_block()).collect();
        self.fork(condition, [nodes[0], nodes[1]], nodes[0]);
        self.loops.push((exit, None));
        for (index, &node) in nodes.iter().enumerate() {
            self.current = node;
            self.sequence(depth + 1, Features::empty());
            let (left, choice) = (self.burn(fuel), self.new_block());
            self.end(Exit::Branch(left, [choice, exit]), choice);
            let (condition, targets) =
                (self.condition(), [nodes[(index + 1) % nodes.len()], self.pick(&nodes)]);
            self.fork(condition, targets, exit);
        }
        self.loops.pop();
    }
}
