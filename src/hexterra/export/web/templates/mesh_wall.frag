// The walls. With SIDES it draws the water's sides below the bed, so that they go on under a hole.

#include "terrain/sampling.glsl"
#include "terrain/wall.frag"

in vec2 wall_normal;

vec2 mesh_detail() {
#ifdef SIDES
    if (max(bed_depth_m(post_under(mesh_point_eye)), 0.0) > depth_under_water_m(mesh_point_eye)) discard;
#endif
    return (128.0 + 127.0 * wall_normal) / 255.0;  // As terrain/hole_wall.frag writes it.
}
