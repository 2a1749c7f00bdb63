// Places a mesh of a page. With SKY, it is a box around the eye, behind everything.

#include "lighting/atmosphere.glsl"

uniform mat4 projectionMatrix, viewMatrix;  // Set by three.js.

in vec3 position;
centroid out vec3 mesh_point_eye;
out float mesh_z;
flat out vec3 haze;
invariant gl_Position;

void main() {
    haze = haze_for_eye();
    mesh_z = position.z;
#ifdef SKY
    mesh_point_eye = position;
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
#else
    mesh_point_eye = position - vec3(eye_xy, eye_z);
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * mesh_point_eye, 1.0);
#endif
}
