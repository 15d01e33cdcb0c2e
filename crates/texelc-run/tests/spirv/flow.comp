#version 460
#extension GL_GOOGLE_include_directive : require
#include "check.glsl"

struct Item { bool is_set; vec2 place; int numbers[3]; };
int counter = 5;

int first_above(int limit, inout int visits) {
    for (int i = 0; i < 10; i++) {
        visits++;
        if (i * i > limit) return i;
    }
    return -1;
}

bool counted() { return counter++ > 0; }

int classify(int x) {
    int sum = 0;
    switch (x) {
        case 1: sum += 1;
        case 2: sum += 10; break;
        case 7: return 70;
        default: sum = -1;
    }
    return sum;
}

layout(local_size_x = 8) in;

void main() {
    int lane = int(gl_LocalInvocationIndex), visits = 0;
    CHECK(first_above(lane * lane, visits) == lane + 1 && visits == lane + 2 && first_above(v(99), visits) == -1);
    const int classes[8] = {-1, 11, 10, -1, -1, -1, -1, 70};
    CHECK(classify(lane) == classes[lane]);
    CHECK((lane < 4 || counted()) && counter == 5 + lane / 4);

    int a = 1, b = 2, rounds = 0;
    do {
        int kept = a;
        a = b;
        b = kept;
        if (++rounds == 3) continue;
        a += 10;
    } while (rounds <= lane);
    CHECK(a + b == 3 + 10 * (lane + int(lane < 2)) && a % 10 == 2 - lane % 2);

    int sum = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j <= i; j++) {
            if (j == lane) break;
            sum += 1 << (4 * j);
        }
    CHECK(sum == (0x1234 & (1 << 4 * min(lane, 4)) - 1));

    Item items[3];
    for (int i = 0; i < 3; i++) items[i] = Item(i == 1, vec2(i, -i), int[](i, 10 * i, 100 * i));
    items[lane % 3].numbers[lane / 3] += 7;
    Item chosen = items[lane % 3];
    CHECK(chosen.is_set == (lane % 3 == 1) && chosen.place.y == -(lane % 3));
    CHECK(chosen.numbers[0] + chosen.numbers[1] + chosen.numbers[2] == 111 * (lane % 3) + 7);

    // Too large for registers.
    int squares[200];
    for (int i = 0; i < v(200); i++) squares[i] = i * i + lane;
    CHECK(squares[20 * lane] == 400 * lane * lane + lane);
    vec4 four = v(vec4(1, 2, 3, 4));
    four[lane & 3] = 0;
    CHECK(dot(four, vec4(1)) == 9 - (lane & 3) && (four + 1)[lane & 3] == 1);
}
