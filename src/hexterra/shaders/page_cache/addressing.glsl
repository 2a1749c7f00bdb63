// Addressing in the virtual texture of the ground's material. rendering/page_cache/grid.py describes it.

#include <PageViewBlock>

const float PAGE_BLEND_RANGE = 0.25;

// A point's place in pages of level 0, from a point near the eye that float32 holds exactly.
vec2 page_offset(vec3 point_eye) {
    return clamp(eye_from_page_origin + point_eye.xy * pages_per_m, first_page_offset, last_page_offset);
}

// The same place in pages of another level. Scaling by a power of two is exact, so no precision is lost.
vec2 page_coordinates(vec2 offset, int level) {
    float scale = intBitsToFloat((127 - level) << 23);
    return fract(page_origin * scale) + offset * scale;
}

// The level to read for a footprint, and in `blend` the weight of the next coarser one. A float's exponent
// is the logarithm. Only footprints near the top of a level's range blend, which saves most second reads.
int page_level(float footprint_m, out float blend) {
    int bits = floatBitsToInt(footprint_m * page_texels_per_m);
    blend = clamp((float(bits & 0x7fffff) / 8388608.0 - 1.0) / PAGE_BLEND_RANGE + 1.0, 0.0, 1.0);
    return clamp((bits >> 23) - 127, top_page_level - PAGE_LEVELS + 1, top_page_level);
}
