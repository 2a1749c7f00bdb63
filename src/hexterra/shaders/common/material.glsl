// All that lighting needs to know of a surface.

struct Material {
    vec3 albedo;      // Linear.
    vec3 normal;      // The shading normal, with bumps.
    float roughness;
    float occlusion;  // Ambient occlusion: the share of the sky's light that arrives.
};
