// The way out of the last stage that places a model's vertices.

#include "model_vertex.glsl"

invariant gl_Position;

out Vertex { MODEL_VERTEX } result;

// A flat model hands on its position in place of a normal, and model.frag finds the facet's from that.
void emit(vec3 point_model, vec3 normal_model, vec2 uv, vec4 color, vec3 centre_eye, vec4 placing, float level) {
    vec3 point_eye = placed_eye(point_model, centre_eye, placing);
    result.depth_m = dot(point_eye, view_axis);
    result.normal = turned(CURVED == 1 ? normal_model : point_model, placing);
    result.uv = uv;
    result.color = color;
    result.kind_and_level = vec2(placing.w, level);
    gl_Position = project(point_eye);
}
