// The water's top, or with SIDES its cut sides.

#include "water/shade.frag"

vec2 mesh_detail() {
    vec2 post = post_under(mesh_point_eye);
    float bed_m = bed_depth_m(post);
#ifdef SIDES
    if (bed_m < (BLOCK == 1 ? 0.0 : (water_top_eye() - mesh_point_eye.z) / exaggeration)) discard;
    return CUT_SIDE;
#else
    if (bed_m < 0.0) discard;
    return pack_depth(bed_m + read_bathymetry(post).y);
#endif
}
