// What the G-buffer's normal image holds of a model.

#include "common/octahedral.glsl"

struct ModelNormals {
    vec3 geometric;
    vec3 mapped;       // With the mesh's normal map. It only shades.
    float stand_off_m; // How far the surface may stand off the one that its normals describe.
};

// The mapped normal is two whole numbers of 12 bits, which one float holds exactly.
vec4 pack_normals(ModelNormals normals) {
    vec2 levels = round(2047.0 * (to_octahedral(normals.mapped) + 1.0));
    return vec4(to_octahedral(normals.geometric), levels.x + 4096.0 * levels.y, normals.stand_off_m);
}

ModelNormals unpack_normals(vec4 texel) {
    vec2 levels = vec2(int(texel.z) & 4095, int(texel.z) >> 12);
    return ModelNormals(from_octahedral(texel.xy), from_octahedral(levels / 2047.0 - 1.0), texel.w);
}
