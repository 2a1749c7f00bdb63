// Gives each corner of the tessellator's triangles its barycentric coordinates.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

invariant gl_Position;

in Vertex {
    vec3 point_eye;
    flat int level;
    flat int wall;
} corners[];

out Vertex {
    vec3 point_eye;
    flat int level;
    flat int wall;
} result;

out vec3 barycentric;

void main() {
    for (int i = 0; i < 3; i++) {
        result.point_eye = corners[i].point_eye;
        result.level = corners[i].level;
        result.wall = corners[i].wall;
        barycentric = vec3(equal(ivec3(0, 1, 2), ivec3(i)));
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
