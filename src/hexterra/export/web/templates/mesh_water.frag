// The water's top, or with SIDES its cut sides.

#include "water.glsl"
#include "mesh_pixel.glsl"
#include "slope_map.glsl"

Pixel water_pixel() {
    vec2 post = post_under(mesh_point_eye);
    float bed_m = bed_depth_m(post);
#ifdef SIDES
    if (bed_m < (BLOCK == 1 ? 0.0 : (water_high_eye.z - mesh_point_eye.z) / exaggeration)) discard;
    return mesh_pixel(CUT_SIDE);
#else
    if (bed_m < 0.0) discard;
    return mesh_pixel(packed_depth(bed_m + read_chart(post).y));
#endif
}

#define read_pixel water_pixel
#include "shade_water.frag"
