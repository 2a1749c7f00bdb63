// The walls. With SIDES it draws the water's sides below the bed, so that they go on under a hole.

#include "mesh_pixel.glsl"
#include "slope_map.glsl"

uniform vec2 eye_xy, block_half_m;
uniform vec3 water_high_eye;

// Sides are numbered west, north, east, south.
Pixel wall_pixel() {
#ifdef SIDES
    if (bed_depth_m(post_under(mesh_point_eye)) * exaggeration > water_high_eye.z - mesh_point_eye.z) discard;
#endif
    vec2 outward = (eye_xy + mesh_point_eye.xy) / block_half_m;
    float side = abs(outward.x) > abs(outward.y) ? 1.0 + sign(outward.x) : 2.0 - sign(outward.y);
    return mesh_pixel(vec2(side / 255.0, 0.0));
}

#define read_pixel wall_pixel
#include "shade_wall.frag"
