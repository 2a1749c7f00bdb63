// Stands in for terrain_slopes.glsl: whole maps in place of the tiles.

#include "terrain_tiles.glsl"

uniform sampler2D slope_map;
uniform sampler2D bed_map;  // The water's true depth; negative on land.
uniform float map_step;     // Cells from one texel to the next.

vec2 map_uv(vec2 post) {
    return (post / map_step + 0.5) / vec2(textureSize(slope_map, 0));
}

float bed_depth_m(vec2 post) {
    return textureLod(bed_map, map_uv(post), 0.0).r;
}

vec2 read_elevation(vec2 post, float size_m, bool cubic) {
    return vec2((eye_z + mesh_point_eye.z) / exaggeration, 1.0);
}

vec4 read_slopes(vec2 post, float size_m) {
    return textureLod(slope_map, map_uv(post), log2(size_m / (map_step * min(cell_m.x, -cell_m.y))));
}
