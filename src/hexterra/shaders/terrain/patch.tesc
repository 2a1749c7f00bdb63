// Sets each patch's factors. The walk that chose the patches has already made neighbours agree.

layout(vertices = 1) out;

#include <PatchBlock>

in Patch {
    ivec4 place;
    ivec2 tile;
    vec2 morphs;
    vec4 edges;
} vertex[];

patch out ivec4 place;
patch out ivec2 tile_offset;
patch out vec2 morphs;
patch out vec4 edges;

void main() {
    place = vertex[0].place;
    tile_offset = vertex[0].tile;
    morphs = vertex[0].morphs;
    edges = vertex[0].edges;
#if BY_DISTANCE
    vec4 outer = vertex[0].edges;
    vec2 inner = max(outer.yx, outer.wz);
#else
    // Beside a coarser patch, an edge keeps only the vertices that the two share.
    vec4 outer = mix(vec4(2.0), vec4(1.0), equal(vertex[0].edges, vec4(0.0)));
    vec2 inner = vec2(2.0);
#endif
    if (WALLS == 1) {
        float along = outer[vertex[0].place.w];
        outer = vec4(1.0, along, 1.0, along);
        inner = vec2(along, 1.0);
    }
    for (int side = 0; side < 4; side++) {
        gl_TessLevelOuter[side] = outer[side];
    }
    gl_TessLevelInner[0] = inner.x;
    gl_TessLevelInner[1] = inner.y;
}
