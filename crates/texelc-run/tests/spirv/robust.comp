#version 460
// An index whose offset wraps round to 4.
layout(binding = 0) buffer Words { uint at[]; } words;

void main() {
    words.at[0] = words.at[words.at[2] + 0x3fffffffu] + 100;
}
