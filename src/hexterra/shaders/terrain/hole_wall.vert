// A piece of wall that hangs from its two ends, or a piece of floor between its two corners.
//
// Both sides are drawn. So a ray that slips between the ground and a wall's top ends inside the block.

#include <GridBlock>
#include "common/view.glsl"

in vec3 quad_start;
in vec3 quad_end;
in vec3 quad_normal;

out float depth_m;
flat out vec2 normal;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec3 point = mix(quad_start, quad_end, quad_normal.z > 0.0 ? corner.xyx : corner.xxx);
    vec3 point_eye = point - vec3(eye_xy, eye_z);
    // The drawn ground may lie a little below the posts, and a wall must not stand out of it.
    point_eye.z -= pixel_m(max(point_depth_m(point_eye), 0.0));
    point_eye.z = quad_normal.z > 0.0 || corner.y > 0.0 ? block_floor_z - eye_z : point_eye.z;
    depth_m = point_depth_m(point_eye);
    normal = quad_normal.xy;
    gl_Position = project(point_eye);
}
