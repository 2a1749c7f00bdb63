// One quad over a part of a body of water. terrain/water/meshes.py makes them.

#include "terrain/grid.glsl"

in vec4 quad_posts;         // Its first column and row, and its last.
in vec4 quad_elevations_m;  // North-west, north-east, south-west and south-east.
in float quad_slopes;

out float quad_depth_m;
flat out vec2 quad;  // Its elevation, and 1 if it slopes.

void main() {
    vec2 post = mix(quad_posts.xy, quad_posts.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    vec3 point_eye = point_from_eye(ivec2(floor(post)), fract(post), quad_elevations_m[gl_VertexID], 0.0);
    quad_depth_m = point_depth_m(point_eye);
    quad = vec2(quad_elevations_m.x, quad_slopes);
    gl_Position = project(point_eye);
}
