// The layers' masks.

#include <MaskBlock>
#include "materials/ground_point.glsl"
#include "materials/noise.glsl"
#include "materials/relief.glsl"

// `layer` must be a constant once loops are unrolled.
float read_mask(int layer, GroundPoint point, float noise, Relief relief) {
    vec2 texel = mask_texel[layer], uv = point.post * mask_uv_scale[layer] + mask_uv_offset[layer];
    float footprint_texels = point.footprint.width_m / mask_texel_m[layer];
    float magnified = 1.0 - smoothstep(0.25, 1.0, footprint_texels);

    // Reading a little aside hides the raster's grid, and moves all parts of one map together.
    vec2 jittered = uv + 0.3 * noise * magnified * texel_noise(uv / texel, footprint_texels) * texel;
    float lod = log2(footprint_texels * mask_side * sqrt(texel.x * texel.y));
    float weight = (layer < 4 ? textureLod(first_masks, jittered, lod) : textureLod(last_masks, jittered, lod))[layer & 3];

    weight += noise * magnified * min(weight, 1.0 - weight) * clamp(-0.3 * relief.height, -0.9, 0.9);
    float sharpness = mix(1.0, clamp(0.6 / footprint_texels, 1.0, 14.0), mask_is_crisp[layer]);
    return clamp(0.5 + (weight - 0.5) * sharpness, 0.0, 1.0) * on_raster(uv);
}
