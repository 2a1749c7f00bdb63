// Shades the cut sides of the block.

#include <GridBlock>
#include "common/read_gbuffer.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "terrain/grid.glsl"

void main() {
    Pixel pixel = read_pixel();
    vec3 normal = side_normal(pixel.point_eye);
#if HOLES
    // Inside the terrain's rectangle, the normal is that which hole_wall.frag wrote.
    vec2 level = (255.0 * pixel.detail - 128.0) / 127.0, inset_m = half_size_m - abs(eye_xy + pixel.point_eye.xy);
    normal = min(inset_m.x, inset_m.y) > pixel.size_m ? normalize(vec3(level, step(length(level), 0.5))) : normal;
#endif
    float height = (eye_z + pixel.point_eye.z - block_floor_z) / block_height_m;
    Material soil = Material(vec3(0.075, 0.064, 0.052) * (0.6 + 1.1 * sqrt(max(height, 0.0))), normal, 1.0, 1.0);
#if NEUTRAL_LIGHT
    soil.albedo = vec3(0.62, 0.6, 0.57) * (0.6 + 0.4 * abs(normal.y));
#endif
    pixel.distance_m *= CUT_HAZE;
    pixel.detail = vec2(0.0);
    vec2 visibility = object_visibility();
    Surface surface = Surface(soil, normal, visibility.x, LABEL_WALL, vec3(0.3), vec3(0.3));
    write_pixel(pixel, surface, evaluate_lighting(soil, 0.0, visibility));
}
