// A small map of ripples and noise, from rendering/ripples.py.

#include "material_maps.glsl"

uniform sampler2D ripple_atlas;
uniform vec2 ripple_texel;

// Its slopes have a deviation of 1, and its two noises of an eighth. Crests stay nearly parallel.
Maps ripple_maps(float tiles_per_m, vec4 eye_part, ivec4 eye_whole) {
    return Maps(
        vec4(0.0, 0.0, 256.0, 256.0), vec4(tiles_per_m, 1.0, 8.0, 8.0), vec4(0.12, 7.0, 0.0, 1.0),
        vec4(0.0, 0.0, vec2(128.0 / 255.0)), vec4(0.0), eye_part, eye_whole
    );
}

// Two noises with a deviation of about 1, from a few texels of a magnified raster down to a tenth of one.
vec2 texel_noise(vec2 texel, float pixel_texels) {
    const float TILES = 1.0 / 17.3;
    Levels levels = choose_levels(ripple_maps(TILES, vec4(0.0), ivec4(0)), pixel_texels, ripple_texel);
    return 8.0 * (read_atlas(ripple_atlas, levels, fract(texel * TILES)).zw - 128.0 / 255.0);
}

// 1 within a raster, and 0 past its edges.
float on_raster(vec2 uv) {
    return step(max(abs(uv.x - 0.5), abs(uv.y - 0.5)), 0.50001);
}
