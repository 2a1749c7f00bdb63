// The beach, and the wet band of ground at the water's edge.

#include <TextureRangeBlock>
#include "materials/noise.glsl"
#include "materials/overlays.glsl"
#include "water/level.glsl"

void add_wet_shore(inout Cover cover, GroundPoint point) {
    float surface_m = water_surface_m(point.post, point.elevation_m), above_m = point.elevation_m - surface_m;
    float ragged = cover.relief.tone + cover.grain.g - 1.0, width_m = point.footprint.width_m;
#if !COLORMAP && !DRAPE
    // Grit covers gentle ground.
#if TEXTURED
    // Its noise repeats within 256 m, which keeps the numbers small.
    const float PATCHES_PER_M = 17.3 * 30.0 / 256.0, GRAINS_PER_M = 17.3 * 700.0 / 256.0;
    vec2 place = vec2(point.position.anchor.xy & 255) + point.position.offset.xy;
    vec2 patches = texel_noise(place * PATCHES_PER_M, width_m * PATCHES_PER_M), grains = texel_noise(place * GRAINS_PER_M, width_m * GRAINS_PER_M);
#else
    const vec2 patches = vec2(0.0), grains = vec2(0.0);
#endif
    // The sea's beaches are higher and paler than a lake's.
    float is_sea = step(abs(surface_m), 2.0), top_m = mix(0.25, 0.8, is_sea);
    float bare = (1.0 - smoothstep(0.6, 1.0, above_m / top_m + 0.25 * ragged + 0.07 * patches.x)) * (1.0 - smoothstep(0.35, 0.7, point.rise));
    bare *= 1.0 - smoothstep(1.0, 5.0, width_m * (above_m < -0.1 ? 0.0 : mix(1.0, 0.25, is_sea)));
    float brightness = mix(mix(0.14, 0.42, is_sea), sqrt(luma(cover.material.albedo / max(cover.grain, 0.01))), 0.5);
    brightness *= 1.0 + 0.04 * patches.y + 0.13 * grains.y + 0.03 * ragged;
    cover.material.albedo = mix(cover.material.albedo, brightness * vec3(0.8, 0.69, 0.49), 0.96 * bare);
    cover.material.normal = normalize(mix(cover.material.normal, point.normal + vec3(0.12 * grains + 0.03 * patches, 0.0), 0.88 * bare));
    cover.material.occlusion = mix(cover.material.occlusion, 1.0, 0.8 * bare);
#endif
    float wet = (1.0 - smoothstep(1.0, 6.0, width_m)) * (1.0 - smoothstep(0.04, 0.2, above_m + 0.05 * ragged));
    cover.material.albedo *= 1.0 - 0.42 * wet;
}
