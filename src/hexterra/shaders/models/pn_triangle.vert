// Hands each corner of a model's triangle to the control shader.

#include "models/corner.glsl"

out Corner {
    vec3 position, normal, across_start, across_end;
    vec4 uv_and_bend, color;
    mat4 instance;
} corner;

void main() {
    corner.position = position;
    corner.normal = normal;
    corner.across_start = across_start;
    corner.across_end = across_end;
    corner.uv_and_bend = vec4(uv, bend);
    corner.color = color;
    corner.instance = instance;
}
