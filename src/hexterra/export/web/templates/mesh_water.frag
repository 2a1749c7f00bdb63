// The water's top, or with SIDES its cut sides. A page has no picture to mirror, and no bed in it.

#include "water/bed.glsl"
#include "water/far_shore.glsl"
#include "water/surface.glsl"

Surroundings surroundings(Pixel pixel, vec3 reflected, float spread) {
    return Surroundings(reflected_far_shore(pixel.point_eye, reflected, haze, true), vec4(0.0), vec4(0.0));
}

vec2 mesh_detail() {
    return vec2(0.0);
}

void main() {
    vec2 post = post_under(mesh_point_eye);
    float bed_m = bed_depth_m(post);
#ifdef SIDES
    float under_m = depth_under_water_m(mesh_point_eye);
    if (under_m < 0.0 || bed_m < (BLOCK == 1 ? 0.0 : under_m)) discard;
    shade_side(read_pixel(), under_m);
#else
    if (bed_m < 0.0) discard;
    shade_top(read_pixel(), max(bed_m, estimated_depth_m(post)), bed_m);
#endif
}
