// The layers' masks. Bit n of MASKS is set if layer n has one.

#include "relief.glsl"
#include "ripples.glsl"

uniform sampler2D first_masks, last_masks;
uniform float mask_side;
uniform vec4 mask_places[LAYERS];  // The scale and the offset from a post to uv.
uniform vec4 mask_texels[LAYERS];  // A texel in uv and in metres, and 1 if borders are crisp.

// `layer` must be a constant once loops are unrolled.
float read_mask(int layer, vec2 post, float footprint_m, float noise, Relief relief) {
    vec4 texel = mask_texels[layer];
    vec2 uv = post * mask_places[layer].xy + mask_places[layer].zw;
    float pixel_texels = footprint_m / texel.z;
    float magnified = 1.0 - smoothstep(0.25, 1.0, pixel_texels);

    // Reading a little aside hides the grid, and moves all parts of one map together.
    vec2 aside = 0.3 * noise * magnified * texel_noise(uv / texel.xy, pixel_texels) * texel.xy;
    float lod = log2(pixel_texels * mask_side * sqrt(texel.x * texel.y));
    float weight = (layer < 4 ? textureLod(first_masks, uv + aside, lod) : textureLod(last_masks, uv + aside, lod))[layer & 3];

    weight += noise * magnified * min(weight, 1.0 - weight) * clamp(-0.3 * relief.height, -0.9, 0.9);
    float steepness = mix(1.0, clamp(0.6 / pixel_texels, 1.0, 14.0), texel.w);
    return clamp(0.5 + (weight - 0.5) * steepness, 0.0, 1.0) * on_raster(uv);
}
