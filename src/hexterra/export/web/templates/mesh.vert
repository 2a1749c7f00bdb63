// Places a mesh of a page. With SKY, it is a box around the eye, behind everything.

uniform mat4 projectionMatrix, viewMatrix;  // Set by three.js.
uniform vec3 eye;

in vec3 position;
centroid out vec3 mesh_point_eye;
invariant gl_Position;

void main() {
#ifdef SKY
    mesh_point_eye = position;
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
#else
    mesh_point_eye = position - eye;
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * mesh_point_eye, 1.0);
#endif
}
