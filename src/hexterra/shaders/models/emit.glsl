// The output vertex of the last stage that places a model: the vertex stage, or the tessellator's.

#include "models/vertex.glsl"

invariant gl_Position;

out Vertex { MODEL_VERTEX } result;

// `normal_model.w` is how far the surface may stand off the one that its normals describe. Shadows allow for it.
void emit(vec3 point_model, vec4 normal_model, vec2 uv, vec4 color, vec3 centre_eye, vec4 transform, float level) {
    vec3 point_eye = to_eye(point_model, centre_eye, transform);
    result.depth_m = point_depth_m(point_eye);
    // A flat model hands on its position instead, from which surface.frag finds the facet's normal.
    result.normal = CURVED == 1 ? vec4(rotated(normal_model.xyz, transform), normal_model.w * transform.z)
                                : vec4(rotated(point_model, transform), 0.0);
    result.uv = uv;
    result.color = color;
    result.kind_and_level = vec2(transform.w, level);
    gl_Position = project(point_eye);
}
