#version 460
// Each atomic, on memory of each kind, in ways whose outcome does not depend on the lanes' order.
layout(local_size_x = 8, local_size_y = 4, local_size_z = 3) in;
layout(binding = 0) coherent buffer Counts { int numbers[4]; uint bits[4]; uint own[192]; uint totals[2][4]; };
layout(binding = 1, r32i) uniform iimage3D volume;
layout(binding = 2, r32ui) uniform uimageBuffer line;
layout(binding = 3, r32ui) uniform uimageCubeArray cubes;
shared uint cells[4];

void main() {
    uint local = gl_LocalInvocationIndex, n = local + 96 * gl_WorkGroupID.x, hash = n * 2654435761u;
    if (local < 4) cells[local] = 1000;
    barrier();
    atomicAdd(numbers[0], int(n) - 7); atomicMin(numbers[1], int(hash)); atomicMax(numbers[2], int(hash));
    atomicOr(bits[0], 1 << n % 23); atomicAnd(bits[1], ~(n & 1)); atomicXor(bits[2], hash); atomicMax(bits[3], hash);
    uint old = atomicExchange(own[n], n);
    atomicCompSwap(own[n], n & ~2, old + 500);
    atomicAdd(cells[0], n); atomicMin(cells[1], hash >> 20); atomicXor(cells[2], hash); atomicMax(cells[3], hash);
    imageAtomicMin(volume, ivec3(gl_LocalInvocationID) / 2, int(hash));
    imageAtomicAdd(line, int(n % 50), n);
    imageAtomicXor(cubes, ivec3(gl_GlobalInvocationID.xy, n % 12), hash);
    barrier();
    if (local < 4) totals[gl_WorkGroupID.x][local] = cells[local];
}
