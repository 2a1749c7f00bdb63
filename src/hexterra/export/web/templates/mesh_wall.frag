#include "mesh_pixel.glsl"

uniform vec2 eye_xy, block_half_m;

// Sides are numbered west, north, east, south.
Pixel wall_pixel() {
    vec2 outward = (eye_xy + mesh_point_eye.xy) / block_half_m;
    float side = abs(outward.x) > abs(outward.y) ? 1.0 + sign(outward.x) : 2.0 - sign(outward.y);
    return mesh_pixel(vec2(side / 255.0, 0.0));
}

#define read_pixel wall_pixel
#include "shade_wall.frag"
