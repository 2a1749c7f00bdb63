// The walls. With SIDES it draws the water's sides below the bed, so that they go on under a hole.

#include "terrain/sampling.glsl"
#include "terrain/wall.frag"
#include "water/water.glsl"

vec2 mesh_detail() {
#ifdef SIDES
    if (bed_depth_m(post_under(mesh_point_eye)) * exaggeration > water_top_eye() - mesh_point_eye.z) discard;
#endif
    return vec2(0.0);
}
