#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#include "check.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

uint first_peer(uint key) {
    for (uint wanted = 0; wanted < v(9u); wanted++)
        if (key == wanted) return subgroupMin(gl_SubgroupInvocationID);
    return 99;
}

void main() {
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize, last = size - 1;
    CHECK(gl_SubgroupID * size + lane == gl_LocalInvocationIndex && gl_NumSubgroups * size == 128);
    CHECK(subgroupBallotBitCount(gl_SubgroupLtMask) == lane && subgroupBallotBitCount(gl_SubgroupGeMask) == size - lane);
    CHECK((gl_SubgroupLeMask ^ gl_SubgroupEqMask) == gl_SubgroupLtMask && (gl_SubgroupGtMask | gl_SubgroupEqMask) == gl_SubgroupGeMask);
    CHECK(subgroupAdd(lane) == size * last / 2);
    CHECK(subgroupInclusiveAdd(float(lane)) == lane * (lane + 1) / 2);
    CHECK(subgroupExclusiveMax(int(lane) - 9) == (lane == 0 ? -0x7fffffff - 1 : int(lane) - 10));
    CHECK(subgroupClusteredOr(1u << (lane & 7), 4) == 15u << (lane & 4));
    CHECK(subgroupAdd(uint64_t(lane) << 30) == uint64_t(size * last / 2) << 30);
    CHECK(int(subgroupMin(int8_t(5 - int(lane)))) == 5 - int(last));
    CHECK(subgroupInclusiveXor(true) == (lane % 2 == 0));
    CHECK(subgroupShuffle(vec2(lane, 7), last - lane) == vec2(last - lane, 7));
    CHECK(subgroupShuffleXor(lane, 2) + subgroupShuffleXor(lane, 21) + subgroupShuffleXor(lane, last) == (lane ^ 2) + (lane ^ 21) + (lane ^ last));
    uint above = subgroupShuffleDown(lane, 3), below = subgroupShuffleUp(lane, 3);
    CHECK((lane + 3 > last || above == lane + 3) && (lane < 3 || below == lane - 3));
    CHECK(uvec4(subgroupQuadSwapHorizontal(lane), subgroupQuadSwapVertical(lane), subgroupQuadSwapDiagonal(lane), subgroupQuadBroadcast(lane, 2)) == uvec4(lane ^ 1, lane ^ 2, lane ^ 3, (lane & ~3) + 2));
    CHECK(subgroupBroadcast(lane * 3, 17) == 51);
    
    // Before a `break` or a `return`, only the lanes of one round run together.
    uint peers;
    for (;;) {
        if (subgroupBroadcastFirst(lane % 4) == lane % 4) {
            peers = subgroupAdd(1);
            break;
        }
    }
    CHECK(peers == size / 4 && first_peer(lane % 5) == lane % 5);
    if (lane % 3 != 1) return;

    uvec4 running = subgroupBallot(true);
    CHECK(subgroupElect() == (lane == 1) && running.x == 0x92492492u);
    CHECK(subgroupBroadcastFirst(lane) == 1);
    CHECK(subgroupBallotFindLSB(running) == 1 && subgroupBallotFindMSB(running) == last - (last - 1) % 3);
    CHECK(subgroupBallotExclusiveBitCount(running) == lane / 3 && subgroupBallotInclusiveBitCount(running) == lane / 3 + 1);
    CHECK(subgroupInverseBallot(running) && subgroupBallotBitExtract(running, 7) && !subgroupBallotBitExtract(running, 8));
    CHECK(bvec4(subgroupAll(lane > 0), subgroupAny(lane == 2), subgroupAllEqual(lane % 3), subgroupAllEqual(float(lane))) == bvec4(true, false, true, false));
    CHECK(subgroupExclusiveAdd(v(2)) == lane / 3 * 2);
    CHECK(subgroupMul(v(2.0)) == float(1 << (size + 1) / 3));
    CHECK(subgroupMin(float(lane)) == 1);
}
