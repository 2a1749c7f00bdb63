// The output vertex of the last stage that places a model: the vertex stage, or the tessellator's.

#include "models/vertex.glsl"

invariant gl_Position;

out Vertex { MODEL_VERTEX } result;

// `normal_model.w` is how far the surface may stand off the one that its normals describe. Shadows allow for it.
void emit(vec3 point_model, vec4 normal_model, vec2 uv, vec4 color, mat4 instance, float level) {
    vec3 point_eye = to_eye(point_model, instance);
    result.depth_m = point_depth_m(point_eye);
    mat3 axes = mat3(instance) / largest_scale(instance);
#if CURVED
    // The cofactor matrix keeps a normal square to the surface when the scales differ.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    result.normal = vec4(cofactors * normal_model.xyz, normal_model.w * largest_scale(instance));
#else
    // A flat model hands on its position instead, from which surface.frag finds the facet's normal.
    result.normal = vec4(axes * point_model, 0.0);
#endif
    result.uv = uv;
    result.color = color;
    result.kind_number_level = vec3(instance[1].w, instance[2].w, level);
    gl_Position = project(point_eye);
}
