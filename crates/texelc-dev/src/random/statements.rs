//! Fills in templates.

use super::generate::Generator;
use super::shader::{Operand, Statement, Type};
use super::templates::{Features, TEMPLATES, TYPES, Template};

impl Generator {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// The type with this mangled name, if the shader may use it.
    fn find_type(&self, mangled: &str) -> Option<Type> {
        TYPES
            .iter()
            .find(|(ty, needs, _)| ty.mangled == mangled && self.features.contains(*needs))
            .map(|row| row.0)
    }

    /// A variable of a type: any, or one of those that are computed from uniform values.
    pub fn variable(&mut self, ty: Type, uniform: bool) -> usize {
        let fits = |&(variable, is_uniform): &(usize, bool)| {
            self.shader.variables[variable] == ty && (is_uniform || !uniform)
        };
        let candidates: Vec<usize> =
            self.pool.iter().filter(|entry| fits(entry)).map(|entry| entry.0).collect();
        // Chains of dependent statements give a compiler something to combine.
        match self.latest.filter(|latest| candidates.contains(latest) && self.rng.u8(..3) == 0) {
            Some(latest) => latest,
            None => self.pick(&candidates),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        const INTEGERS: [i64; 16] = [
            0,
            1,
            -1,
            2,
            3,
            5,
            16,
            64,
            65,
            -16,
            -17,
            255,
            0x7fff,
            0x3f80_0000,
            -0x8000_0000,
            0x1_2345_6789,
        ];
        let element = ty.text.trim_end_matches('>').rsplit(' ').next().unwrap_or(ty.text);
        let at_edge = self.features.contains(Features::EDGES) && self.rng.bool();
        let mut scalar =
            || match element.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()) {
                Some(1) => self.rng.bool().to_string(),
                Some(bits) if at_edge => {
                    let power = 1i64
                        << self.pick(&[
                            bits - 1,
                            bits - 1,
                            bits / 2,
                            bits / 2 - 1,
                            23 % bits,
                            24 % bits,
                        ]);
                    let edge = self.pick(&[power, power.wrapping_sub(1), power.wrapping_neg()]);
                    (edge << (64 - bits) >> (64 - bits)).to_string()
                }
                None if at_edge => self.edge_float(element),
                Some(bits) => (self.pick(&INTEGERS) << (64 - bits) >> (64 - bits)).to_string(),
                None => self
                    .pick(&[
                        "0.0", "1.0", "-1.0", "0.5", "2.0", "-4.0", "0.75", "3.0", "-0.0",
                        "-0.3125",
                    ])
                    .into(),
            };
        match ty.mangled.strip_prefix('v').and_then(|rest| rest[..1].parse::<u32>().ok()) {
            Some(lanes) => format!(
                "<{}>",
                (0..lanes)
                    .map(|_| format!("{element} {}", scalar()))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            None => scalar(),
        }
    }

    /// An infinity, a NaN, or a float at an end of the denormal or the normal range.
    fn edge_float(&mut self, element: &str) -> String {
        let (bits, fraction) = match element {
            "half" => (16, 10),
            "float" => (32, 23),
            _ => (64, 52),
        };
        let (sign, normal) = (1u64 << (bits - 1), 1u64 << fraction);
        let infinity = sign - normal;
        let edges = [1, normal - 1, normal, infinity - 1, infinity, infinity | normal >> 1];
        let raw = self.pick(&edges) | self.pick(&[0, sign]);
        match bits {
            16 => format!("0xH{raw:04X}"),
            32 => format!("0x{:016X}", f64::from(f32::from_bits(raw as u32)).to_bits()),
            _ => format!("0x{raw:016X}"),
        }
    }

    /// Makes the choices in a text, innermost first.
    pub fn choose(&mut self, text: &str) -> String {
        let mut text = text.to_string();
        while let Some(start) = text.rfind('{')
            && let Some(length) = text[start..].find('}')
        {
            let inner = &text[start + 1..start + length];
            let choice = match inner.strip_prefix('#').and_then(|limit| limit.parse::<u32>().ok()) {
                Some(limit) => self.rng.u32(..limit).to_string(),
                None => self.pick(&inner.split('|').collect::<Vec<_>>()).into(),
            };
            text.replace_range(start..=start + length, &choice);
        }
        text.replace("[[", "{ ").replace("]]", " }")
    }

    /// The statement without a result, and its result's type; `None` if the shader lacks a type.
    pub fn instantiate(
        &mut self,
        template: &Template,
        uniform: bool,
    ) -> Option<(Statement, Option<Type>)> {
        let choice = self.pick(&template.types.split(' ').collect::<Vec<_>>());
        let own = self.find_type(choice)?;
        let resolve =
            |this: &Self, name: &str| if name == "T" { Some(own) } else { this.find_type(name) };
        let result =
            if template.result.is_empty() { None } else { Some(resolve(self, template.result)?) };
        let top = own.text[1..].parse().map_or(0, |bits: u32| bits - 1).to_string();
        let mut text = self.choose(
            &template.text.replace("TY", own.text).replace("MG", own.mangled).replace("TOP", &top),
        );
        while text.contains("$[T]") {
            text = text.replacen("$[T]", &self.constant(own), 1);
        }
        let mut parts = text.split("$(");
        let mut statement =
            Statement { text: parts.next()?.into(), operands: Vec::new(), result: None };
        for part in parts {
            let (name, rest) = part.split_once(')')?;
            let (ty, index) = (resolve(self, name)?, statement.operands.len());
            statement.text += &format!("${}{rest}", char::from_digit(index as u32, 36)?);
            let is_constant = self.rng.u8(..if index == 0 { 24 } else { 5 }) == 0;
            statement.operands.push(if is_constant {
                Operand::Constant(self.constant(ty))
            } else {
                Operand::Variable(self.variable(ty, uniform))
            });
        }
        Some((statement, result))
    }

    /// Adds a random statement that may stand in a place with these features.
    pub fn statement(&mut self, place: Features) {
        let allowed: Vec<&Template> = TEMPLATES
            .iter()
            .filter(|template| (self.features | place).contains(template.needs))
            .collect();
        let total: u32 = allowed.iter().map(|template| template.weight).sum();
        loop {
            let mut ticket = self.rng.u32(..total);
            let drawn = allowed.iter().find(|template| {
                ticket.checked_sub(template.weight).map(|rest| ticket = rest).is_none()
            });
            let uniform = self.rng.u8(..100) < self.uniform_percent;
            let Some((mut statement, ty)) =
                drawn.and_then(|template| self.instantiate(template, uniform))
            else {
                continue;
            };
            if let Some(ty) = ty {
                let alike = self.pool.iter().filter(|&&(variable, is_uniform)| {
                    self.shader.variables[variable] == ty && is_uniform == uniform
                });
                let alike: Vec<usize> = alike.map(|entry| entry.0).collect();
                statement.result = Some(self.pick(&alike));
                self.latest = statement.result;
            }
            return self.push(statement);
        }
    }
}
