// A page has no tiles. This takes the place of the renderer's file, and reads whole maps.

#include <PageMapsBlock>
#include "common/read_gbuffer.glsl"
#include "terrain/grid.glsl"
#include "water/level.glsl"

vec2 map_uv(vec2 post) {
    return (post / map_step + 0.5) / vec2(textureSize(slope_map, 0));
}

vec4 read_slopes(vec2 post, float size_m) {
    return textureLod(slope_map, map_uv(post), log2(size_m / (map_step * min(cell_m.x, -cell_m.y))));
}

vec3 read_surface_under(vec3 point_eye, float size_m, bool cubic) {
    // In two parts, the mesh's own height keeps its precision near the eye.
    return ELEVATION_MAP == 1 ? vec3(page_elevation_m(point_eye), 0.0, 1.0) : vec3(vec2(eye_z, point_eye.z) / exaggeration, 1.0);
}

float depth_under_water_m(vec3 point_eye) {
    return max(flood_level_m, read_sheet(post_under(point_eye)).x) - (eye_z + point_eye.z) / exaggeration;
}

float bed_depth_m(vec2 post) {
    return textureLod(bed_map, map_uv(post), 0.0).r;
}
