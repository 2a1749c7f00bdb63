// The way out of the last stage that places a model's vertices.

#include "model_vertex.glsl"

invariant gl_Position;

out Vertex { MODEL_VERTEX } result;

// `normal_model.w` is how far the surface may stand off the one that its normals describe. Shadows allow for it.
void emit(vec3 point_model, vec4 normal_model, vec2 uv, vec4 color, vec3 centre_eye, vec4 placing, float level) {
    vec3 point_eye = placed_eye(point_model, centre_eye, placing);
    result.depth_m = dot(point_eye, view_axis);
    // A flat model hands on its position instead, from which model.frag finds the facet's normal.
    result.normal = CURVED == 1 ? vec4(turned(normal_model.xyz, placing), normal_model.w * placing.z)
                                : vec4(turned(point_model, placing), 0.0);
    result.uv = uv;
    result.color = color;
    result.kind_and_level = vec2(placing.w, level);
    gl_Position = project(point_eye);
}
