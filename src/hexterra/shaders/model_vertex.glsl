// From a model's own space to the eye's, and what the stages hand to model.frag.

#include "view.glsl"

#define MODEL_VERTEX float depth_m; vec4 normal; vec2 uv; vec4 color; flat vec2 kind_and_level;

vec3 turned(vec3 vector, vec4 placing) {
    precise vec3 result = vec3(placing.x * vector.xy + placing.y * vec2(-vector.y, vector.x), vector.z);
    return result;
}

vec3 placed_eye(vec3 point_model, vec3 centre_eye, vec4 placing) {
    precise vec3 point_eye = turned(point_model, placing) * placing.z + centre_eye;
    return point_eye;
}
