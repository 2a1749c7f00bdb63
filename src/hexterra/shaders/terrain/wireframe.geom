// Gives each corner of the tessellator's triangles its barycentric coordinates.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

#include <PatchBlock>

invariant gl_Position;

in Vertex {
    float depth_m;
    flat int level;
#if DISPLACED
    vec3 displacement;
#endif
} corners[];

out Vertex {
    float depth_m;
    flat int level;
#if DISPLACED
    vec3 displacement;
#endif
} result;

out vec3 barycentric;

void main() {
    for (int i = 0; i < 3; i++) {
        result.depth_m = corners[i].depth_m;
        result.level = corners[i].level;
#if DISPLACED
        result.displacement = corners[i].displacement;
#endif
        barycentric = vec3(equal(ivec3(0, 1, 2), ivec3(i)));
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
