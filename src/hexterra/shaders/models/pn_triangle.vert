// Hands each corner of a model's triangle to the control shader.

#include "models/corner.glsl"

out Corner {
    vec3 position, normal, across_start, across_end;
    vec4 uv_and_bend, color;
    vec3 centre_eye;
    vec4 transform;
} corner;

void main() {
    corner.position = position;
    corner.normal = normal;
    corner.across_start = across_start;
    corner.across_end = across_end;
    corner.uv_and_bend = vec4(uv, bend);
    corner.color = color;
    corner.centre_eye = centre_eye;
    corner.transform = transform;
}
