// The colour scales, rasters and polygons of a scene lie end to end in one texture of 32-bit words, so that
// any number of them take one sampler.

#include <OverlayWordsBlock>
#include "common/srgb.glsl"

uint overlay_word(int offset) {
    return texelFetch(overlay_words, ivec2(offset & (1 << overlay_row_bits) - 1, offset >> overlay_row_bits), 0).r;
}

// The sRGB colour in a word's lower three bytes.
vec3 word_srgb(uint word) {
    return vec3(uvec3(word, word >> 8, word >> 16) & 255u) / 255.0;
}
