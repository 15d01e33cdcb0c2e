// Each shader checks known values, and notes the lines that fail. `zero` is 0, but only when the
// shader runs, so what passes through `v` is computed by the machine code and not by the compiler.
layout(binding = 0) buffer Report { uint failures; uint checks; uint lines[14]; } report;
layout(binding = 1) readonly buffer Unknown { uint unknown; };

#define zero (unknown & 0x40000000u)

void note(bool holds, int line) {
    atomicAdd(report.checks, 1);
    if (!holds) report.lines[min(atomicAdd(report.failures, 1), 13)] = line;
}

float v(float x) { return uintBitsToFloat(floatBitsToUint(x) + zero); }
int v(int x) { return x + int(zero); }
uint v(uint x) { return x + zero; }
vec2 v(vec2 x) { return uintBitsToFloat(floatBitsToUint(x) + zero); }
vec3 v(vec3 x) { return uintBitsToFloat(floatBitsToUint(x) + zero); }
vec4 v(vec4 x) { return uintBitsToFloat(floatBitsToUint(x) + zero); }

#define CHECK(holds) note(holds, __LINE__)
#define WITHIN(value, wanted, error) CHECK(length((value) - (wanted)) <= (error) * max(length(wanted), 1e-3))
#define NEAR(value, wanted) WITHIN(value, wanted, 1e-4)
