// What the water's two passes share.

#include "terrain_tiles.glsl"

uniform float water_level_m;
uniform vec3 water_low_eye;  // Two corners of the box that it fills.
uniform vec3 water_high_eye;
uniform sampler2D water_chart;  // World height of the land above the water, and a guess at unknown depths.
uniform vec4 water_chart_place;

vec2 read_chart(vec2 post) {
    return textureLod(water_chart, post * water_chart_place.xy + water_chart_place.zw, 0.0).rg;
}

// The bed's true depth goes from one pass to the next as a logarithm, in two bytes.
vec2 packed_depth(float depth_m) {
    float code = round(min(log2(1.0 + 8.0 * max(depth_m, 0.0)), 19.9) * 3200.0);
    return vec2(floor(code / 256.0), mod(code, 256.0)) / 255.0;
}

float unpacked_depth(vec2 detail) {
    return (exp2(dot(round(255.0 * detail), vec2(256.0, 1.0)) / 3200.0) - 1.0) / 8.0;
}

// A first byte that no depth has marks a cut side.
const vec2 CUT_SIDE = vec2(1.0, 0.0);
