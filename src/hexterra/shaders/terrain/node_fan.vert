// Makes the same fans as patch_by_error.tese, as an indexed mesh. Each node has nine vertices.

#include "common/records.glsl"
#include "terrain/node_vertex.glsl"

void main() {
    int node = gl_VertexID / 9, number = gl_VertexID - 9 * node;
    ivec2 step = ivec2(number % 3, number / 3);
    ivec4 place = ivec4(read_record(node, 0));
    uvec4 tile_and_morph = read_record(node, 1);
    vec4 edges = uintBitsToFloat(read_record(node, 2));
    // Beside a coarser node, an edge's middle vertex collapses onto its first.
    float edge = step.x == 0 ? edges.x : step.y == 0 ? edges.y : step.x == 2 ? edges.z : step.y == 2 ? edges.w : 1.0;
    step &= edge == 0.0 ? 2 : 3;
    emit_node_vertex(place, ivec2(tile_and_morph.xy), uintBitsToFloat(tile_and_morph.zw), edges, step);
}
