// From a model's own space to the eye's, and what the stages hand to surface.frag.

#include <ModelPassBlock>
#include "common/view.glsl"

#define MODEL_VERTEX float depth_m; vec4 normal; vec2 uv; vec4 color; flat vec2 kind_and_level;

vec3 rotated(vec3 vector, vec4 transform) {
    precise vec3 result = vec3(transform.x * vector.xy + transform.y * vec2(-vector.y, vector.x), vector.z);
    return result;
}

vec3 to_eye(vec3 point_model, vec3 centre_eye, vec4 transform) {
    precise vec3 point_eye = rotated(point_model, transform) * transform.z + centre_eye;
    return point_eye;
}
