// The colour and the normal map of a mesh's part.

#include <ModelPartBlock>

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

vec4 untinted_color(vec2 uv) {
#if HAS_TEXTURE
    return texture(model_texture, uv, CUT_OUT == 1 ? -0.6 : 0.0);
#else
    return vec4(1.0);
#endif
}

vec4 look_color(vec2 uv) {
    return model_tint * untinted_color(uv);
}

// The map's axes come from how the UVs run over the surface, so a mesh needs no tangents.
// Schüler 2006, "Normal Mapping without Precomputed Tangents".
vec3 look_normal(vec3 normal, vec3 point, vec2 uv) {
#if HAS_NORMAL_MAP
    vec3 across = unit(dFdx(point)), down = dFdy(point) / max(length(dFdx(point)), 1e-30);
    mat2x3 duals = mat2x3(cross(down, normal), cross(normal, across)) * sign(dot(cross(across, down), normal));
    vec3 along_u = unit(duals * vec2(dFdx(uv.x), dFdy(uv.x))), along_v = unit(duals * vec2(dFdx(uv.y), dFdy(uv.y)));
    return unit(mat3(along_u, along_v, normal) * (2.0 * texture(model_normal_map, uv).xyz - 1.0));
#else
    return normal;
#endif
}
