// Colours a raster's values. rendering/materials/rasters.py describes its words.

#include <ColormapBlock>
#include <RastersBlock>
#include "materials/ground_point.glsl"
#include "materials/overlay_words.glsl"

#if RASTERS || COLORMAP
const uint NO_DATA = 0xFFFFFFFFu;

// `scale` holds the centre's value, and the colours for each unit below it and above it. Its twin is
// ColorScale.indices.
int scale_index(vec3 scale, float value) {
    float offset = value - scale.x;
    return int(clamp(128.0001 + offset * (offset > 0.0 ? scale.z : scale.y), 0.0, offset > 0.0 ? 255.0 : 127.0));
}

vec3 scale_color(int colors_offset, int index) {
    return linear_from_srgb(word_srgb(overlay_word(colors_offset + index)));
}

// Of four texels' classes, the one with the most weight, and that weight.
vec2 strongest_class(vec4 classes, vec4 weights) {
    vec2 strongest = vec2(0.0);
    for (int i = 0; i < 4; i++) {
        float weight = dot(weights, vec4(equal(classes, vec4(classes[i]))));
        strongest = weight > strongest.y ? vec2(classes[i], weight) : strongest;
    }
    return strongest;
}

// The linear colour, and how much of the footprint has data. Values are interpolated before they are
// coloured, so every colour is one of the scale's. Of classes, the one with the most weight wins.
//
// `words` holds the offsets of the values and of the colours, the top level, and 1 for classes. `place` is in
// texels of level 0.
vec4 raster_color(ivec4 words, ivec2 size, vec3 scale, vec2 place, float footprint_texels) {
    int level = clamp(int(log2(max(footprint_texels, 1.0))), 0, words.z);
    ivec2 last = size - 1 >> level;
    vec2 at = place / float(1 << level) - 0.5, across = fract(at);
    ivec2 low = clamp(ivec2(floor(at)), ivec2(0), last), high = clamp(ivec2(floor(at)) + 1, ivec2(0), last);
    ivec4 offsets = words.x + int(overlay_word(words.x + level)) + ivec4(low.y, low.y, high.y, high.y) * (last.x + 1) + ivec4(low.x, high.x, low.x, high.x);
    uvec4 bits = uvec4(overlay_word(offsets.x), overlay_word(offsets.y), overlay_word(offsets.z), overlay_word(offsets.w));

    uvec4 is_known = uvec4(notEqual(bits, uvec4(NO_DATA)));
    vec4 values = uintBitsToFloat(bits * is_known);
    vec4 weights = vec4(1.0 - across.x, across.x, 1.0 - across.x, across.x) * vec4(vec2(1.0 - across.y), vec2(across.y)) * vec4(is_known);
    float known = dot(weights, vec4(1.0)), blur = min(footprint_texels, 1.0);
    vec2 first = strongest_class(values, weights);
    bool has_classes = words.w == 1;
    vec3 color = scale_color(words.y, has_classes ? int(first.x) : scale_index(scale, dot(weights, values) / max(known, 1e-6)));
#ifdef FILLING_PAGES
    // A page is interpolated when it is read. A border that falls within a texel keeps its place only if the
    // texel has its share of both classes.
    vec2 second = strongest_class(values, weights * vec4(notEqual(values, first.xxxx)));
    float share = has_classes && second.y > 0.0 ? max(0.5 - 0.5 * (first.y - second.y) / blur, 0.0) : 0.0;
    color = mix(color, scale_color(words.y, has_classes ? int(second.x) : 0), share);
#else
    blur = has_classes ? 1e-6 : blur;
#endif
    return vec4(color, clamp(0.5 + (known - 0.5) / blur, 0.0, 1.0) * on_raster(place / vec2(size)));
}
#endif
