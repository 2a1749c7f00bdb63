// The colours that water and weather leave on a material, in step with its `relief`.

#include "relief.glsl"

uniform vec3 weathering;  // The middle elevation, 1 / its spread, and a gain on convexity that suits the terrain.

// `plain` is the albedo without its texture.
vec3 weathered(vec3 albedo, vec3 plain, float amount, Relief relief, float above_middle_m, float convexity) {
    // Pale patches are also warmer, as dry grass and worn rock are. Hollows are darker.
    float tone = clamp(relief.tone + clamp(weathering.z * convexity, -1.5, 1.5), -2.5, 2.5);
    vec3 stain = tone * vec3(0.28, 0.25, 0.22);
    // What is green is lush in the valleys and dry on the tops.
    float green = clamp(2.0 + (2.5 * plain.g - 2.5 * plain.r - 3.0 * plain.b) / max(plain.g, 1e-4), 0.0, 1.0);
    float dryness = clamp(above_middle_m * weathering.y + 0.3 * tone, -1.0, 1.0);
    stain += green * dryness * vec3(0.55, 0.06, 0.7);
    // Bright ground, such as snow, takes the bumps but no stains.
    return clamp(albedo * (1.0 + amount * max(1.0 - 1.25 * albedo.b, 0.0) * max(stain, -0.85)), 0.0, 1.0);
}
