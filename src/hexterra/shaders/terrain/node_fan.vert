// Makes the same fans as patch_by_error.tese, as an indexed mesh. Each node has nine vertices.

#include <FanBlock>
#include "terrain/node_vertex.glsl"

void main() {
    int node = gl_VertexID / 9, number = gl_VertexID - 9 * node;
    ivec2 texel = ivec2(3 * (node % FANS_ACROSS), node / FANS_ACROSS), step = ivec2(number % 3, number / 3);
    ivec4 place = ivec4(texelFetch(fan_records, texel, 0));
    uvec4 tile_and_morph = texelFetch(fan_records, texel + ivec2(1, 0), 0);
    vec4 edges = uintBitsToFloat(texelFetch(fan_records, texel + ivec2(2, 0), 0));
    // Beside a coarser node, an edge's middle vertex collapses onto its first.
    float edge = step.x == 0 ? edges.x : step.y == 0 ? edges.y : step.x == 2 ? edges.z : step.y == 2 ? edges.w : 1.0;
    step &= edge == 0.0 ? 2 : 3;
    emit_node_vertex(place, ivec2(tile_and_morph.xy), uintBitsToFloat(tile_and_morph.z), edges, step);
}
