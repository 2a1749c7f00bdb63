// With inner factors of 2, OpenGL makes the fan that a node needs.

layout(quads, equal_spacing, ccw) in;

#include "terrain/patch_vertex.glsl"
#include "terrain/node_vertex.glsl"

void main() {
    emit_node_vertex(place, tile_offset, morphs, edges, ivec2(round(2.0 * patch_uv())));
}
