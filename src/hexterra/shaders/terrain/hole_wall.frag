// Writes a wall around a hole, or the block's floor, with the level part of its normal for wall.frag.

#include "common/write_gbuffer.glsl"

in float depth_m;
flat in vec2 normal;

void main() {
    write_gbuffer(depth_m, KIND_WALL, vec3((128.0 + 127.0 * normal) / 255.0, 0.0));
}
