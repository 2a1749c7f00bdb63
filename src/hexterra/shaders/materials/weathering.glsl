// The stains that water and weather leave on a material.

#include <LayerBlock>
#include "materials/relief.glsl"

// `mean_albedo` is the albedo without its texture, and `dryness` runs from about -1 for lush to 1 for dry.
vec3 weathered(vec3 albedo, vec3 mean_albedo, float amount, Relief relief, float dryness, float convexity) {
    // Pale patches are also warmer, as dry grass and worn rock are. Hollows are darker.
    float tone = clamp(relief.tone + clamp(weathering_per_convexity * convexity, -1.5, 1.5), -2.5, 2.5);
    vec3 stain = tone * vec3(0.28, 0.25, 0.22);
    // Iron reddens what stands out, and the debris between is greyer.
    stain += clamp(relief.height, -1.5, 1.5) * vec3(0.035, -0.01, -0.06);
    // What is green is lush in the valleys and dry on the tops.
    float green = clamp(2.0 + dot(mean_albedo, vec3(-2.5, 2.5, -3.0)) / max(mean_albedo.g, 1e-4), 0.0, 1.0);
    dryness = clamp(dryness + 0.3 * tone, -1.0, 1.0) + clamp(relief.shade - 1.0, -0.5, 0.5);
    stain += green * dryness * vec3(0.56, 0.2, 0.5);
    // Small cracks and patches show within large ones, however dark or pale those are.
    stain = (1.0 + max(stain, -0.85)) * max(relief.shade, 0.2) - 1.0;
    // Bright ground, such as snow, takes no stains.
    return clamp(albedo * (1.0 + amount * max(1.0 - 1.25 * albedo.b, 0.0) * stain), 0.0, 1.0);
}
