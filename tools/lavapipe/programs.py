"""Writes random compute shaders, as GLSL and SPIR-V, for modules.py. Vulkan defines their every result exactly.

They aim at the SPIR-V front end: nested types in every kind of memory and layout, parameters that alias,
variable indices and structured control flow. Floats are made whole and small before any arithmetic.
"""

import argparse
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

LANES = 8
# What spirv-opt does to a module, which brings the phis and composites of other front ends.
PASSES = [[], [], [], ["-O"], ["--ssa-rewrite"], ["--merge-return", "--convert-local-access-chains", "--ssa-rewrite"]]
# For each scalar, the start of its vectors' names.
PREFIXES = {"uint": "u", "int": "i", "float": "", "bool": "b", "double": "d"}
PREFIXES |= {"uint64_t": "u64", "int64_t": "i64", "uint16_t": "u16", "int16_t": "i16", "uint8_t": "u8", "int8_t": "i8"}
COMMON, FLOATS = ["uint", "int", "float", "bool"], ("float", "double")


@dataclass(frozen=True)
class Type:
    name: str
    # That of a scalar, a vector or a matrix.
    scalar: str = ""
    # The types of its components, columns, elements or members.
    parts: tuple["Type", ...] = ()
    is_struct: bool = False

    @property
    def is_matrix(self) -> bool:
        return "mat" in self.name and bool(self.scalar)

    @property
    def is_vector(self) -> bool:
        return bool(self.scalar and self.parts) and not self.is_matrix

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts) or 1

    def part(self, whole: str, index: int) -> str:
        return f"{whole}.m{index}" if self.is_struct else f"{whole}[{index}]"

    def holds(self, other: "Type") -> bool:
        return self == other or any(part.holds(other) for part in set(self.parts))


def vector(scalar: str, count: int) -> Type:
    own = Type(scalar, scalar)
    return own if count == 1 else Type(f"{PREFIXES[scalar]}vec{count}", scalar, (own,) * count)


def matrix(scalar: str, columns: int, rows: int) -> Type:
    return Type(f"{PREFIXES[scalar]}mat{columns}x{rows}", scalar, (vector(scalar, rows),) * columns)


def array(element: Type, count: int) -> Type:
    name, bracket, lengths = element.name.partition("[")
    return Type(f"{name}[{count}]{bracket}{lengths}", parts=(element,) * count)


UINT, BOOL = vector("uint", 1), vector("bool", 1)


@dataclass
class Variable:
    text: str
    type: Type
    is_writable: bool = True


@dataclass
class Function:
    name: str
    result: Type
    # Each with `in`, `out` or `inout`.
    parameters: list[tuple[str, Type]]


@dataclass
class Program:
    rng: random.Random
    head: list[str] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)
    types: list[Type] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    names: int = 0
    # The calls that the current function may still make. Each is inlined.
    calls: int = 0

    def name(self, start: str) -> str:
        self.names += 1
        return f"{start}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def add_type(self) -> None:
        rng, small = self.rng, [each for each in self.types if each.size <= 12]
        kind = rng.choice(["vector", "matrix", "array", "array", "struct", "struct"])
        if kind == "vector":
            new = vector(rng.choice(self.scalars), rng.randint(1, 4))
        elif kind == "matrix":
            new = matrix(rng.choice([it for it in self.scalars if it in FLOATS]), rng.randint(2, 4), rng.randint(2, 4))
        elif kind == "array":
            new = array(rng.choice(small), rng.randint(1, 4))
        else:
            new = Type(self.name("S"), parts=tuple(rng.choices(small, k=rng.randint(1, 4))), is_struct=True)
            members = " ".join(f"{part.name} m{index};" for index, part in enumerate(new.parts))
            self.head.append(f"struct {new.name} {{ {members} }};")
        self.types.append(new)

    def place(self, wanted: Type | None, depth: int, writes: bool = False) -> tuple[str, Type] | None:
        """A variable or a part of one, of any type if none is wanted."""

        def suits(type: Type) -> bool:
            return wanted is None or type.holds(wanted)

        choices = [each for each in self.variables if suits(each.type) and (each.is_writable or not writes)]
        if not choices:
            return None
        variable = self.rng.choice(choices[-self.rng.choice([3, 6, len(choices)]) :])
        text, type = variable.text, variable.type
        while type.parts and type != wanted and (wanted or self.chance(0.7)):
            index = self.rng.choice([index for index, part in enumerate(type.parts) if suits(part)])
            if not type.is_struct and depth > 0 and self.chance(0.3):
                text = f"{text}[{self.value(UINT, depth - 1)} % {len(type.parts)}u]"
            else:
                text = type.part(text, index)
            type = type.parts[index]
        if type.is_vector and self.chance(0.3):
            text += "." + "".join(self.rng.sample("xyzw"[: len(type.parts)], len(type.parts)))
        return text, type

    def constant(self, type: Type) -> str:
        if type.parts:
            return f"{type.name}({', '.join(self.constant(part) for part in type.parts)})"
        edges = [] if type.scalar in FLOATS else [-1, 255, 2**15, 2**31 - 1, self.rng.randrange(2**31)]
        return f"{type.name}({self.rng.choice([0, 0, 1, 1, 2, 3, -2, 7, *edges])})"

    def value(self, type: Type, depth: int) -> str:
        if depth > 0 and self.chance(0.7):
            callees = [each for each in self.functions if each.result == type]
            if callees and self.calls > 0 and self.chance(0.3):
                return self.call(self.rng.choice(callees), depth - 1)
            if self.chance(0.15):
                return (
                    f"({self.value(BOOL, depth - 1)} ? {self.value(type, depth - 1)} : {self.value(type, depth - 1)})"
                )
            if type.scalar and self.chance(0.85):
                return self.operation(type, depth - 1)
            if type.parts and type.size <= 16:
                return f"{type.name}({', '.join(self.value(part, depth - 1) for part in type.parts)})"
        found = self.place(type, depth) if self.chance(0.9) else None
        if found:
            return found[0]
        return f"{type.name}(h % 7u)" if type.scalar and self.chance(0.6) else self.constant(type)

    def whole(self, type: Type, depth: int) -> str:
        """Floats that are whole numbers from -4 to 3."""
        return f"small({self.value(type, depth)})"

    def operation(self, type: Type, depth: int) -> str:
        rng, count = self.rng, len(type.parts) or 1
        if type.is_matrix:
            return self.matrix_operation(type, depth)
        other = vector(rng.choice(self.scalars), count)

        def own() -> str:
            return self.whole(type, depth) if type.scalar in FLOATS else self.value(type, depth)

        def swizzle() -> str:
            length = rng.randint(2, 4)
            return f"{self.value(vector(type.scalar, length), depth)}.{''.join(rng.choices('xyzw'[:length], k=count))}"

        def conversion() -> str:
            if other.scalar in FLOATS:
                return f"{type.name}({self.whole(other, depth)} + 4)"
            narrowed = f"{vector('int', count).name}({self.value(other, depth)}) >> 26"
            return f"{type.name}({narrowed if type.scalar in FLOATS else self.value(other, depth)})"

        forms: list[Callable[[], str]] = [swizzle, conversion]
        forms += [lambda: f"mix({own()}, {own()}, {self.value(vector('bool', count), depth)})"]
        if type.scalar == "bool":
            forms += [lambda: self.comparison(count, depth)] * 4
            forms += [lambda: f"({own()} {rng.choice(['&&', '||', '^^'])} {own()})" if count == 1 else f"not({own()})"]
            return rng.choice(forms)()
        forms += [lambda: f"{type.name}({own()} {rng.choice('+-*')} {own()})"] * 3
        forms += [lambda: f"{rng.choice(['min', 'max'])}({own()}, {own()})", lambda: f"(-({own()}))"]
        if type.scalar in FLOATS:
            inner = rng.randint(2, 4)
            column = vector(type.scalar, inner)
            forms += [lambda: f"({own()} * {own()} {rng.choice('+-')} {own()})"]
            if count == 1:
                forms += [lambda: f"dot({self.whole(column, depth)}, {self.whole(column, depth)})"] * 2
            else:
                left, right = matrix(type.scalar, inner, count), matrix(type.scalar, count, inner)
                forms += [lambda: f"({self.product(left, depth)} * {self.whole(column, depth)})"] * 2
                forms += [lambda: f"({self.whole(column, depth)} * {self.product(right, depth)})"]
        else:
            forms += [lambda: f"({own()} {rng.choice('^^|&')} {own()})"] * 2
            forms += [lambda: f"({own()} {rng.choice(['<<', '>>'])} ({self.value(UINT, depth)} & 7u))"]
            forms += [lambda: f"({own()} / ({own()} & {type.name}(63) | {type.name}(1)))"]
        return rng.choice(forms)()

    def product(self, type: Type, depth: int) -> str:
        if self.chance(0.6):
            return self.whole(type, depth)
        columns, rows, inner = len(type.parts), len(type.parts[0].parts), self.rng.randint(2, 4)
        left, right = matrix(type.scalar, inner, rows), matrix(type.scalar, columns, inner)
        return f"({self.whole(left, depth)} * {self.whole(right, depth)})"

    def matrix_operation(self, type: Type, depth: int) -> str:
        columns, rows = len(type.parts), len(type.parts[0].parts)
        resized = matrix(type.scalar, self.rng.randint(2, 4), self.rng.randint(2, 4))
        row = vector(type.scalar, columns)
        forms: list[Callable[[], str]] = [
            lambda: self.product(type, depth),
            lambda: f"transpose({self.value(matrix(type.scalar, rows, columns), depth)})",
            lambda: f"outerProduct({self.whole(type.parts[0], depth)}, {self.whole(row, depth)})",
            lambda: f"({self.whole(type, depth)} * {self.whole(vector(type.scalar, 1), depth)})",
            lambda: f"{type.name}({self.value(resized, depth)})",
        ]
        return self.rng.choice(forms)()

    def comparison(self, count: int, depth: int) -> str:
        if count == 1 and self.chance(0.15):
            type = self.rng.choice([each for each in self.types if each.size <= 16])
            return f"({self.value(type, depth)} {self.rng.choice(['==', '!='])} {self.value(type, depth)})"
        if count == 1 and self.chance(0.4):
            return f"(({self.value(UINT, depth)} + lane >> {self.rng.randrange(3)} & 1u) == 0u)"
        type = vector(self.rng.choice([each for each in self.scalars if each != "bool"]), count)
        a, b = self.value(type, depth), self.value(type, depth)
        sign, name = self.rng.choice([("<", "lessThan"), (">=", "greaterThanEqual"), ("!=", "notEqual")])
        return f"({a} {sign} {b})" if count == 1 else f"{name}({a}, {b})"

    def call(self, function: Function, depth: int) -> str:
        self.calls -= 1
        arguments = []
        for direction, type in function.parameters:
            place = None if direction == "in" else self.place(type, depth, writes=True)
            arguments.append(place[0] if place else self.value(type, depth))
        return f"{function.name}({', '.join(arguments)})"

    def observed(self, text: str, type: Type) -> str:
        """Mixes a value's scalars into the result."""
        if type.parts:
            return " ".join(self.observed(type.part(text, index), part) for index, part in enumerate(type.parts))
        word = f"int({text} * 64)" if type.scalar in FLOATS else f"{text} ^ {text} >> 32" if "64" in type.name else text
        return f"h = h * 31u + uint({word});"

    def declaration(self, type: Type) -> str:
        name, value = self.name("v"), self.value(type, 2)
        self.variables.append(Variable(name, type))
        return f"{type.name} {name} = {value};"

    def block(self, depth: int, result: Type, jumps: list[str], length: int = 3) -> str:
        """`jumps` are the statements that may leave it."""
        outer = len(self.variables)
        lines = [self.statement(depth, result, jumps) for _ in range(self.rng.randint(1, length))]
        lines += [self.observed(each.text, each.type) for each in self.variables[outer:] if self.chance(0.6)]
        del self.variables[outer:]
        return "\n".join(lines)

    def loop(self, depth: int, result: Type) -> str:
        counter, rounds = (
            self.name("i"),
            self.rng.choice([f"{self.rng.randrange(5)}u", "(h + lane) % 4u", "given % 4u"]),
        )
        self.variables.append(Variable(counter, UINT, is_writable=False))
        body = self.block(depth, result, ["break;", "continue;"])
        self.variables.pop()
        start = f"uint {counter} = 0u, {counter}_end = {rounds};"
        return self.rng.choice(
            [
                f"for (uint {counter} = 0u; {counter} < {self.rng.randrange(5)}u; {counter}++) {{\n{body}\n}}",
                f"for ({start} {counter} < {counter}_end; {counter}++) {{\n{body}\n}}",
                f"{start} while (true) {{ if ({counter}++ >= {counter}_end) break;\n{body}\n}}",
                # Lavapipe 22.3 loses what a lane has loaded, if others go round such a loop again.
                f"uint {counter} = 0u; do {{\n{body}\n}} while (++{counter} < given % 4u);",
            ]
        )

    def switch(self, depth: int, result: Type, jumps: list[str]) -> str:
        labels = [f"case {number}u" for number in self.rng.sample(range(5), self.rng.randint(1, 3))]
        labels += ["default"] * self.chance(0.7)
        cases = [
            f"{label}: {{\n{self.block(depth, result, [*jumps, 'break;'], 2)}\n}} {'break;' * self.chance(0.6)}"
            for label in labels
        ]
        return f"switch (({self.value(UINT, 1)} + lane) % 5u) {{\n" + "\n".join(cases) + "\n}"

    def statement(self, depth: int, result: Type, jumps: list[str]) -> str:
        simple = ["declare"] * 2 + ["assign"] * 6 + ["observe"] * 2 + ["call"] * 2 + ["jump"]
        kind = self.rng.choice(simple + ["if", "if", "if", "loop", "loop", "loop", "switch"] * (depth > 0))
        place = self.place(None, 2, writes=kind == "assign") if kind in ("assign", "observe") else None
        if place and kind == "assign":
            return f"{place[0]} = {self.value(place[1], 2)};"
        if place and place[1].size <= 4:
            return self.observed(*place)
        if kind == "call" and self.functions and self.calls > 0:
            return self.call(self.rng.choice(self.functions), 1) + ";"
        if kind == "jump":
            return f"if ({self.value(BOOL, 2)}) {self.rng.choice([*jumps, *jumps, f'return {self.value(result, 1)};'])}"
        if kind == "if":
            condition, first = self.value(BOOL, 2), self.block(depth - 1, result, jumps)
            second = f" else {{\n{self.block(depth - 1, result, jumps)}\n}}" if self.chance(0.5) else ""
            return f"if ({condition}) {{\n{first}\n}}{second}"
        if kind == "loop":
            return self.loop(depth - 1, result)
        if kind == "switch":
            return self.switch(depth - 1, result, jumps)
        return self.declaration(self.rng.choice(self.types))

    def add_function(self, depth: int, length: int, is_last: bool) -> None:
        # An argument that is written needs a variable to go to.
        writable = [type for type in self.types if any(it.is_writable and it.type.holds(type) for it in self.variables)]
        directions = [] if is_last else self.rng.choices(["in", "out", "inout"], k=self.rng.randrange(4))
        parameters = [(each, self.rng.choice(self.types if each == "in" else writable)) for each in directions]
        function = Function(self.name("f"), UINT if is_last else self.rng.choice(self.types), parameters)
        outer, declared, start, self.calls = len(self.variables), [], "", 4 if is_last else 1
        for direction, type in parameters:
            name = self.name("p")
            start += f"{name} = {self.value(type, 1)};\n" if direction == "out" else ""
            declared.append(f"{direction} {type.name} {name}")
            self.variables.append(Variable(name, type))
        start += "\n".join(self.declaration(self.rng.choice(self.types)) for _ in range(1 + 2 * is_last))
        body = "\n".join(self.statement(depth, function.result, []) for _ in range(length))
        body += "".join(f"\n{self.observed(each.text, each.type)}" for each in self.variables[outer:] if is_last)
        end = f"return {self.value(function.result, 2)};"
        self.head.append(
            f"{function.result.name} {function.name}({', '.join(declared)}) {{\n{start}\n{body}\n{end}\n}}"
        )
        del self.variables[outer:]
        self.functions.append(function)

    def add_memory(self) -> list[Variable]:
        """Gives the variables that `main` must fill."""
        rng, own = self.rng, []
        for binding in range(1, 4):
            type, name = rng.choice(self.types), self.name("b")
            layout = f"binding = {binding}, {rng.choice(['row_major', 'column_major'])}"
            if binding == 1:
                self.head.append(f"layout({layout}) uniform {name}_block {{ uint given; {type.name} {name}; }};")
                self.variables += [Variable(name, type, is_writable=False), Variable("given", UINT, is_writable=False)]
                continue
            layout += ", " + rng.choice(["std140", "std430", "scalar"])
            before = rng.choice(self.types).name
            self.head.append(
                f"layout({layout}) buffer {name}_block {{ {before} {name}_first; {type.name} {name}[{LANES}]; }};"
            )
            self.variables.append(Variable(f"{name}[lane]", type))
        for qualifier in rng.sample(["shared", "const", "", ""], 3):
            type, name = rng.choice(self.types), self.name("g")
            ending = {"shared": f"[{LANES}]", "const": f" = {self.constant(type)}", "": ""}[qualifier]
            self.head.append(f"{qualifier} {type.name} {name}{ending};")
            self.variables.append(Variable(name + "[lane]" * (qualifier == "shared"), type, qualifier != "const"))
            own += self.variables[-1:] * (qualifier != "const")
        return own

    def add_helpers(self) -> None:
        for scalar in (each for each in self.scalars if each in FLOATS):
            for rows in range(1, 5):
                name, words = vector(scalar, rows).name, vector("int", rows).name
                self.head.append(f"{name} small({name} x) {{ return {name}(({words}(x * 4) / 3 & 7) - 4); }}")
            for type in (matrix(scalar, columns, rows) for columns in range(2, 5) for rows in range(2, 5)):
                columns = ", ".join(f"small(x[{index}])" for index in range(len(type.parts)))
                self.head.append(f"{type.name} small({type.name} x) {{ return {type.name}({columns}); }}")

    def text(self) -> str:
        self.scalars = COMMON + self.rng.sample([it for it in PREFIXES if it not in COMMON], self.rng.choice([0, 0, 2]))
        self.types = [UINT, vector(self.rng.choice(self.scalars), self.rng.randint(1, 4))]
        self.head += [
            "#version 460",
            "#extension GL_EXT_shader_explicit_arithmetic_types : require",
            "#extension GL_EXT_scalar_block_layout : require",
            f"layout(local_size_x = {LANES}) in;",
            f"layout(binding = 0) buffer Results {{ uint results[{LANES}]; }};",
            "#define lane gl_LocalInvocationID.x",
            "uint h;",
        ]
        self.add_helpers()
        for _ in range(self.rng.randint(3, 7)):
            self.add_type()
        self.variables.append(Variable("h", UINT))
        own = self.add_memory()
        for _ in range(self.rng.randrange(4)):
            self.add_function(1, self.rng.randint(1, 3), is_last=False)
        self.add_function(3, self.rng.randint(3, 8), is_last=True)
        main = ["if (gl_WorkGroupID != uvec3(0)) return;", "h = lane * 2654435761u;"]
        main += [f"{each.text} = {self.constant(each.type)};" for each in own]
        main += [f"uint last = {self.functions[-1].name}();", *(self.observed(each.text, each.type) for each in own)]
        return "\n".join([*self.head, "void main() {", *main, "results[lane] = h ^ last;", "}", ""])


def write(seed: int, folder: Path) -> None:
    """Leaves out the module if it is invalid, as about a fifth of glslang 12's are."""
    rng, source, module = random.Random(seed), folder / f"{seed}.glsl", folder / f"{seed}.spv"
    source.write_text(Program(rng).text())
    version, passes = f"vulkan1.{rng.randint(1, 3)}", rng.choice(PASSES)
    translate = ["glslangValidator", "--quiet", "-S", "comp", "--target-env", version, str(source), "-o", str(module)]
    subprocess.run(translate, check=True)
    common = ["--scalar-block-layout", f"--target-env={version}", str(module)]
    validate = ["spirv-val", "--scalar-block-layout", "--target-env", version, str(module)]
    steps = [["spirv-opt", *passes, *common, "-o", str(module)]] * bool(passes) + [validate]
    if any(subprocess.run(step, capture_output=True, check=False).returncode for step in steps):
        module.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", default=0, type=int, help="the first shader's")
    parser.add_argument("--count", default=100, type=int)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(options.seed, options.seed + options.count):
        write(seed, options.folder)


if __name__ == "__main__":
    main()
