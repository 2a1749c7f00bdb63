// Places a mesh of a page. With SKY, it is a box around the eye, behind everything.

#include "lighting/atmosphere.glsl"

uniform mat4 projectionMatrix, viewMatrix;  // Set by three.js.

in vec4 position;
in vec2 normal;  // Of walls alone.
centroid out vec4 mesh_point;  // From the eye, and 1.
out vec3 mesh_centre_eye;  // The same point, at the pixel's centre.
out vec2 wall_normal;
flat out vec3 haze;
invariant gl_Position;

void main() {
    haze = haze_for_eye();
    mesh_centre_eye = position.xyz - vec3(eye_xy, eye_z);
    wall_normal = normal;
#ifdef SKY
    mesh_point = position;
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position.xyz, 1.0)).xyww;
#else
    mesh_point = position - vec4(eye_xy, eye_z, 0.0);
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * mesh_point.xyz, 1.0);
#endif
}
