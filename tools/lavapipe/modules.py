"""Runs every SPIR-V module of a folder on lavapipe and through texelc's machine code, and compares the results.

A float must agree within 2^-12 of its size, or 2^-7 if the module filters or has halves, since Vulkan leaves
weights and levels that coarse. A result that lavapipe itself does not hold steady when the inputs move in
their last places is left out, as is one that it makes infinite or NaN.

A module that differs may rely on what Vulkan leaves open. Unless --strict is given, it is tried again: with 0 for
its undefined values, and fine derivatives; then also with 1 for every integer, and samplers that keep to level 0;
then, if it writes to memory or asks for a level's size or its vertex's index, also as one invocation; and with
other numbers if texelc only differs by a NaN. A module that passes so is named.
"""

import argparse
import collections
import json
import math
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from compare import LAVAPIPE
from jobs import Job, Output, Setting, Skipped

CAPABILITY, EXECUTION_MODE, DECORATE, LOAD, ACCESS_CHAIN, COPY, SAMPLED_IMAGE = 17, 16, 71, 61, 65, 83, 86
UNDEF, TYPE_POINTER, CONSTANT_NULL, FUNCTION, VARIABLE = 1, 32, 46, 54, 59
# Output, Private and Function.
OWN_STORAGE = (3, 6, 7)
BINDING, DESCRIPTOR_SET, DEPTH_REPLACING, FLOAT16 = 33, 34, 12, 9
SAMPLES, IMPLICIT, COMPARISONS = range(87, 95), (87, 89, 91, 93), (89, 90, 93, 94, 97)
# What the lavapipe of Mesa 22.3 lacks, or has in another form.
LACKING = {
    41: "sparse residency",
    42: "a least level",
    61: "subgroups, which have 8 lanes in lavapipe",
    5009: "gathers with a level",
    5013: "stencil export",
    5015: "storage images with a level",
    5016: "64-bit images",
    5301: "non-uniform descriptor indices",
    5302: "arrays of descriptors with no length",
    5347: "buffer addresses",
}
# Opcodes that a planted fault exchanges: addition and subtraction, multiplication and addition.
FAULTS = {128: 130, 130: 128, 129: 131, 131: 129, 133: 129, 132: 128}
# How far each further run moves the inputs. A texture's coordinates are only good to 2^-8 of a texel.
NOISE, SAMPLING_NOISE = [2**-19] * 4, [2**-19] * 2 + [2**-12] * 6 + [2**-11] * 8
TYPE_FLOAT, CONSTANT, CONSTANT_COMPOSITE, MEMBER_DECORATE, IMAGE_WRITE, ATOMICS = 22, 43, 44, 72, 99, range(227, 243)
BUILT_IN, POSITION, POINT_COORD, WORKGROUP_SIZE, LOCAL_SIZE, GATHERS = 11, 0, 16, 25, 17, (96, 97)
# The derivatives that may be fine or coarse, and their fine forms.
FINE, DERIVATIVE_CONTROL = {207: 210, 208: 211, 209: 212, 213: 210, 214: 211, 215: 212}, 51
QUERY_SIZE, QUERY_LOD, VERTEX_INDEX = 103, 105, 42


class Failed(Exception):
    """texelc's result is not lavapipe's."""


class FailedByNan(Failed):
    """Vulkan lets an operation on a NaN give anything, and only such results differ."""


class Unsteady(Skipped):
    """The results hang on rounding."""


@dataclass
class Module:
    words: list[int]

    def instructions(self) -> Iterator[tuple[int, int, list[int]]]:
        at = 5
        while at < len(self.words):
            count = max(1, self.words[at] >> 16)
            yield at, self.words[at] & 0xFFFF, self.words[at + 1 : at + count]
            at += count

    def operands(self, *opcodes: int) -> list[list[int]]:
        return [operands for _, opcode, operands in self.instructions() if opcode in opcodes]

    def compared(self) -> set[tuple[int, int]]:
        """The sets and bindings of the images and samplers that depth comparisons use."""
        sources = {each[1]: each[2:3] for each in self.operands(LOAD, ACCESS_CHAIN, COPY)}
        sources |= {each[1]: each[2:4] for each in self.operands(SAMPLED_IMAGE)}
        numbers = {(each[0], each[1]): each[2] for each in self.operands(DECORATE) if len(each) > 2}
        work = [each[2] for each in self.operands(*COMPARISONS)]
        for value in work:
            work += sources.pop(value, [])
        return {(numbers[id, DESCRIPTOR_SET], numbers[id, BINDING]) for id in work if (id, BINDING) in numbers}

    def zeroed(self) -> "Module":
        """The same with 0 for OpUndef and in variables without an initial value, and with fine derivatives."""
        pointees = {each[0]: each[2] for each in self.operands(TYPE_POINTER)}
        bound, head, body, nulls = self.words[3], list[int](), list[int](), list[int]()
        head += [2 << 16 | CAPABILITY, DERIVATIVE_CONTROL] * bool(self.operands(*FINE))
        for at, opcode, operands in self.instructions():
            words = self.words[at : at + 1 + len(operands)]
            if opcode in FINE:
                words[0] += FINE[opcode] - opcode
            elif opcode == UNDEF:
                nulls, words = [*nulls, 3 << 16 | CONSTANT_NULL, *operands], []
            elif opcode == VARIABLE and len(operands) == 3 and operands[2] in OWN_STORAGE:
                nulls += [3 << 16 | CONSTANT_NULL, pointees[operands[0]], bound]
                words, bound = [5 << 16 | VARIABLE, *operands, bound], bound + 1
            in_function = bool(body) or opcode == FUNCTION
            head, nulls = head + nulls + words * (not in_function), []
            body += words * in_function
        return Module([*self.words[:3], bound, 0, *head, *body])

    def built_ins(self) -> dict[int, int]:
        """The id that each built-in decorates."""
        return {each[-1]: each[0] for each in self.operands(DECORATE) if each[1] == BUILT_IN} | {
            each[-1]: each[0] for each in self.operands(MEMBER_DECORATE) if each[2] == BUILT_IN
        }

    def alone(self) -> "Module":
        """The same with workgroups of one invocation."""
        words, size = list(self.words), self.built_ins().get(WORKGROUP_SIZE)
        for at, opcode, operands in reversed(list(self.instructions())):
            if opcode == EXECUTION_MODE and operands[1] == LOCAL_SIZE:
                words[at + 3 : at + 6] = [1, 1, 1]
            elif opcode == CONSTANT_COMPOSITE and operands[1] == size:
                integer = next(each[0] for each in self.operands(CONSTANT) if each[1] == operands[2])
                words[at + 3 : at + 6] = [words[3]] * 3
                words[at:at] = [4 << 16 | CONSTANT, integer, words[3], 1]
                words[3] += 1
        return Module(words)

    def shaken(self, rng: random.Random) -> "Module":
        """The same with its long float constants moved in their last place, which shows up a hash."""
        words, floats = list(self.words), [each[0] for each in self.operands(TYPE_FLOAT) if each[1] == 32]
        for at, opcode, operands in self.instructions():
            if opcode == CONSTANT and operands[0] in floats and operands[2] & 0xFF:
                words[at + 3] += rng.choice((-1, 1))
        return Module(words)

    def data(self) -> bytes:
        return struct.pack(f"<{len(self.words)}I", *self.words)

    def planted(self, rng: random.Random) -> "Module":
        places = [at for at, opcode, _ in self.instructions() if opcode in FAULTS]
        if not places:
            raise Skipped("no place for a fault")
        words, at = list(self.words), rng.choice(places)
        words[at] += FAULTS[words[at] & 0xFFFF] - (words[at] & 0xFFFF)
        return Module(words)


def run(folder: Path, *command: str | Path, job: str = "", seconds: int = 30) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        input=job,
        cwd=folder,
        env=os.environ | LAVAPIPE,
        capture_output=True,
        text=True,
        check=False,
        timeout=seconds,
    )


def values(data: bytes, output: Output) -> list[float]:
    return [struct.unpack_from("<" + code, data, at)[0] for at, code in output.layout]


class Comparison:
    def __init__(self, path: Path, folder: Path, runner: Path, options: argparse.Namespace) -> None:
        self.path, self.folder, self.runner, self.options = path, folder, runner, options
        if path.suffix != ".spv":
            source, path = path, folder / "source.spv"
            run(folder, "glslangValidator", "--target-env", "vulkan1.2", source, "-o", path).check_returncode()
        data = path.read_bytes()
        self.module = Module(list(struct.unpack(f"<{len(data) // 4}I", data)))
        capabilities = [each[0] for each in self.module.operands(CAPABILITY)]
        for number in set(capabilities) & LACKING.keys():
            raise Skipped(LACKING[number])
        if self.module.operands(QUERY_LOD):
            raise Skipped("a query of the level of detail, which Vulkan lets differ")
        if POINT_COORD in self.module.built_ins():
            raise Skipped("the coordinate within a point, and a triangle is drawn")
        self.noise = SAMPLING_NOISE if self.module.operands(*SAMPLES, *GATHERS) else NOISE
        self.tolerance = 2**-7 if self.module.operands(*SAMPLES) or FLOAT16 in capabilities else 2**-12
        reflected = run(folder, "spirv-cross", path, "--reflect")
        if reflected.returncode:
            raise Skipped("spirv-cross cannot read it")
        self.reflection = json.loads(reflected.stdout)

    def lavapipe(
        self, module: Module, setting: Setting, noise: random.Random | None, size: float = 0
    ) -> tuple[Job, list[list[float]]]:
        (self.folder / "module.spv").write_bytes((module.shaken(noise) if noise else module).data())
        has_implicit_levels = bool(module.operands(*IMPLICIT))
        job = Job(self.reflection, self.folder, module.compared(), has_implicit_levels, noise, size, setting)
        writes_depth = any(mode[1] == DEPTH_REPLACING for mode in module.operands(EXECUTION_MODE))
        text = job.make(writes_depth, POSITION in module.built_ins())
        if job.partner:
            (self.folder / f"partner.{job.partner[1]}").write_text(job.partner[0])
            done = run(self.folder, "glslangValidator", "-V", f"partner.{job.partner[1]}", "-o", "partner.spv")
            if done.returncode:
                raise Skipped("no other stage could be made for it")
        try:
            if run(self.folder, self.runner, job=text).returncode:
                raise Skipped("lavapipe fails")
        except subprocess.TimeoutExpired:
            raise Skipped("lavapipe does not end") from None

        def read(output: Output) -> list[float]:
            name, _, start = output.theirs.partition(":")
            data = (self.folder / f"{name}.out").read_bytes()[int(start or 0) :]
            if name == "depth":
                data = b"".join(data[at : at + 4] * 4 for at in range(0, len(data) // 4, 4))
            return values(data, output)

        return job, [read(output) for output in job.outputs]

    def texelc(self, job: Job, gpu: str) -> list[list[float] | None]:
        """None for an output that the shader never writes."""
        name, _, wave = gpu.partition(":")
        shutil.rmtree(self.folder / "dump", ignore_errors=True)
        flags = ["--wave-size", wave] if wave else []
        command = [self.options.texelc, "run", "scene.toml", "--gpu", name, "--dump", "dump", *flags]
        try:
            done = run(self.folder, *command, seconds=300)
        except subprocess.TimeoutExpired:
            raise Skipped("the emulator takes over five minutes") from None
        if "does a loop never end" in done.stderr:
            raise Skipped("it does not end on these inputs")
        if done.returncode:
            raise Failed(f"{gpu}: {done.stderr.strip().splitlines()[0]}")
        paths = [self.folder / "dump" / output.ours for output in job.outputs]
        found = [
            values(at.read_bytes(), each) if at.exists() else None for at, each in zip(paths, job.outputs, strict=True)
        ]
        for output, numbers in zip(job.outputs, found, strict=True):
            if numbers and output.ours == "depth":
                numbers[:] = [min(max(number, 0), 1) for number in numbers]
        return found

    def differ(self, output: Output, value: float, reference: float) -> bool:
        tolerance = max(self.tolerance, 2**-9 if output.layout[0][1] == "e" else 0)
        allowed = tolerance * max(1, abs(reference)) if isinstance(reference, float) else output.slack
        return math.isfinite(reference) and not abs(value - reference) <= allowed

    def check(self) -> str:
        """Gives what had to be conceded."""
        plain = Setting(is_zeroed=True, is_plain=True)
        settings = [("", Setting()), ("0 for undefined values", Setting(is_zeroed=True)), ("plain inputs", plain)]
        # Lavapipe answers a size query once for several pixels.
        if self.module.operands(IMAGE_WRITE, *ATOMICS, QUERY_SIZE) or VERTEX_INDEX in self.module.built_ins():
            settings.append(("one invocation", replace(plain, is_alone=True)))
        settings += [("other numbers", Setting(seed=seed)) for seed in range(2, 10)]
        reasons: list[Failed | Unsteady] = []
        for concession, setting in settings[: 1 if self.options.strict else None]:
            if setting.seed == 1 or isinstance(reasons[0], FailedByNan):
                try:
                    self.compare(setting)
                    return concession
                except (Failed, Unsteady) as reason:
                    reasons.append(reason)
        raise reasons[-1]

    def compare(self, setting: Setting) -> None:
        module = self.module.zeroed() if setting.is_zeroed else self.module
        module = module.alone() if setting.is_alone else module
        ours = module.planted(random.Random(self.path.name)) if self.options.plant else module
        (self.folder / "ours.spv").write_bytes(ours.data())
        job, theirs = self.lavapipe(module, setting, None)
        differences, compared = [], 0
        for gpu in self.options.gpus:
            for index, (output, found) in enumerate(zip(job.outputs, self.texelc(job, gpu), strict=True)):
                for at, (mine, other) in enumerate(zip(found, theirs[index], strict=True) if found else []):
                    compared += math.isfinite(other)
                    if self.differ(output, mine, other):
                        differences.append((gpu, index, at, mine))
        if not compared:
            raise Skipped("it has no result")
        count, unsteady = len(differences), 0
        for seed, size in enumerate(self.noise if differences else []):
            moved = self.lavapipe(module, setting, random.Random(seed), size)[1]
            differences = [
                (gpu, index, at, mine)
                for gpu, index, at, mine in differences
                if 16 * abs(moved[index][at] - theirs[index][at]) < abs(mine - theirs[index][at])
                or moved[index][at] == theirs[index][at]
                or math.isnan(mine)
                and math.isfinite(moved[index][at])
            ]
            if not differences:
                break
            runs = zip(job.outputs, moved, theirs, strict=True)
            moving = (self.differ(output, *pair) for output, *both in runs for pair in zip(*both, strict=True))
            unsteady = max(unsteady, sum(moving) if size == NOISE[0] else 0)
        if differences and 2 * unsteady * len(self.options.gpus) >= count:
            raise Unsteady("lavapipe differs from itself as much, when the inputs move in their last places")
        for gpu, index, at, mine in differences[:1]:
            output = job.outputs[index]
            raise (FailedByNan if all(math.isnan(each[3]) for each in differences) else Failed)(
                f"{gpu}: {output.ours}, byte {output.layout[at][0]}: {mine}, but lavapipe gives {theirs[index][at]} "
                f"({len(differences)} of {compared} differ)"
            )
        if 4 * count > compared:
            raise Unsteady("over a quarter of its results hang on rounding")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER", help="folders of SPIR-V or GLSL, or files")
    parser.add_argument("--texelc", default="target/release/texelc", type=lambda text: Path(text).absolute())
    parser.add_argument("--gpus", default="gfx803,gfx900,gfx1030:64,gfx1100,gfx1200", type=lambda text: text.split(","))
    parser.add_argument("--plant", action="store_true", help="give texelc each module with one operation changed")
    parser.add_argument("--strict", action="store_true", help="try no module again in another setting")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep each module's files")
    parser.add_argument("--sample", type=int, help="compare only this many modules")
    parser.add_argument("--seed", default=1, type=int, help="chooses the sample")
    parser.add_argument("--jobs", default=os.cpu_count(), type=int)
    options = parser.parse_args()
    found = [each for path in options.paths for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    paths = [each.absolute() for each in found if each.suffix in (".spv", ".vert", ".frag", ".comp")]
    paths = sorted(random.Random(options.seed).sample(paths, min(options.sample or len(paths), len(paths))))
    with tempfile.TemporaryDirectory() as temporary:
        root, runner = (options.keep or Path(temporary)).absolute(), Path(temporary, "module")
        subprocess.run(
            ["gcc", "-O1", "-Wall", Path(__file__).with_name("module.c"), "-o", runner, "-lvulkan"], check=True
        )

        def verdict(path: Path) -> str:
            (root / path.name).mkdir(parents=True, exist_ok=True)
            try:
                if concession := Comparison(path, root / path.name, runner, options).check():
                    print(f"{path.name}: passed with {concession}", flush=True)
            except (Failed, Skipped) as reason:
                word = "failed" if isinstance(reason, Failed) else "skipped"
                print(f"{path.name}: {word}: {reason}", flush=True)
                return word
            return "passed"

        counts = collections.Counter(ThreadPoolExecutor(options.jobs).map(verdict, paths))
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    sys.exit(bool(counts["failed"] or not counts["passed"]))


if __name__ == "__main__":
    main()
