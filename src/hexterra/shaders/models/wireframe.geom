// Gives each corner of a model's triangles its barycentric coordinates.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

invariant gl_Position;

#include "models/vertex.glsl"

in Vertex { MODEL_VERTEX } corners[];
out Vertex { MODEL_VERTEX } result;
out vec3 barycentric;

void main() {
    for (int k = 0; k < 3; k++) {
        result.depth_m = corners[k].depth_m;
        result.normal = corners[k].normal;
        result.uv = corners[k].uv;
        result.color = corners[k].color;
        result.kind_number_level = corners[k].kind_number_level;
        gl_Position = gl_in[k].gl_Position;
        barycentric = vec3(k == 0, k == 1, k == 2);
        EmitVertex();
    }
}
