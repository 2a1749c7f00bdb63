// A small map of ripples and noise. Its slopes have a standard deviation of 1, and its two noises of an eighth.

#include "materials/hex_maps.glsl"
#include <NoiseBlock>

const MapSlot NOISE_SLOT = MapSlot(vec2(0.0), vec2(NOISE_SIDE), 1.0 / vec2(NOISE_ATLAS_WIDTH, NOISE_ATLAS_HEIGHT));

// Two noises with a standard deviation of about 1, from a few texels of a magnified raster down to a tenth of one.
// They are in z and w. The ripples' slope, in x and y, is roughly that of the first.
vec4 texel_noise_and_slope(vec2 texel, float footprint_texels) {
    const float TILES_PER_TEXEL = 1.0 / 17.3;
    MapFilter map = map_filter(NOISE_SLOT, round_footprint(footprint_texels), TILES_PER_TEXEL);
    return 8.0 * (sample_map(noise_map, map, texel * TILES_PER_TEXEL, mat3x2(1.0)) - ZERO_SLOPE);
}

vec2 texel_noise(vec2 texel, float footprint_texels) {
    return texel_noise_and_slope(texel, footprint_texels).zw;
}
