// The walls. With SIDES it draws the water's sides below the bed, so that they go on under a hole.

#include "terrain/sampling.glsl"
#include "terrain/wall.frag"

vec2 mesh_detail() {
#ifdef SIDES
    if (max(bed_depth_m(post_under(mesh_point_eye)), 0.0) > depth_under_water_m(mesh_point_eye)) discard;
#endif
    return vec2(0.0);
}
