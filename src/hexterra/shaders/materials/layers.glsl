// Which layers cover a point, and what their materials look like together.

#include <LayerBlock>
#include <TextureRangeBlock>
#include "materials/climate.glsl"
#include "materials/masks.glsl"
#include "materials/material_set.glsl"
#include "materials/relief.glsl"

// Each layer's weight, from its limits, its climate and its mask. Later layers paint over earlier ones.
void layer_weights(GroundPoint point, Relief relief, out float weights[LAYERS]) {
    // The tangent of half the slope, which is within 5% of half the angle up to 45 degrees.
    float steepness = point.rise / (1.0 + sqrt(1.0 + point.rise * point.rise));
    // Ledges and gullies count as less steep, and gullies as higher, since snow lies in both. A crest is
    // level along its very top, but counts as steep, so that it does not get a line of snow or grass.
    float crest = clamp(point.convexity * (0.4 + 4.0 * max(point.convexity, 0.0)), -0.07, max(0.42 - steepness, 0.04));
    vec2 wander = vec2(
        -relief.height - clamp(6.0 * point.convexity, -1.5, 1.5),
        0.45 * (0.3 * relief.steepening + (0.1 * steepness + 0.15 * max(crest, 0.0)) * relief.height + crest)
    );
    // Once the relief changes from one pixel to the next, a ragged border is softened, or it would sparkle.
    vec2 blur = vec2(0.25, 0.08 * steepness) * min(2.0 * point.footprint.width_m, 1.0) * point.footprint.stretch;
    // Up close, the smallest scale does that too.
    blur.y = max(blur.y, 0.015 * steepness * min(point.footprint.width_m * relief_finest_texels_per_m, 2.5));

    mat2x4 climate = read_climate(point.post);
    float uncovered = 1.0;
    for (int i = LAYERS - 1; i > 0; i--) {
        // Each vec4 is for the four limits: the lowest and highest elevation, the least and greatest slope.
        float noise = layer_noise[i];
        vec4 scale = vec4(layer_wander_m[i], 1.0, 1.0);
        vec4 value = vec2(point.elevation_m, steepness).xxyy + noise * scale * wander.xxyy;
        vec4 half_width = scale * (vec2(0.3, 0.016) + noise * blur).xxyy;
        // Without noise, a border by height is only as wide as a few pixels.
        half_width.xy = mix(min(half_width.xy, 2.0 * point.footprint.width_m * point.rise + 1e-9), half_width.xy, min(noise, 1.0));
        vec4 limits = vec4(layer_elevations_m[i], layer_steepnesses[i]);
#if SHIFTED_LAYERS
        if ((SHIFTED_LAYERS >> i & 1) == 1) limits.xy += climate[i / 4][i & 3];
#endif
        vec4 inside = clamp(0.5 + (value - limits) * vec4(0.5, -0.5, 0.5, -0.5) / half_width, 0.0, 1.0);
        weights[i] = uncovered * inside.x * inside.y * inside.z * inside.w;
#if ZONED_LAYERS
        if ((ZONED_LAYERS >> i & 1) == 1) weights[i] *= zone_weight(climate[i / 4][i & 3], relief, point.convexity);
#endif
#if MASKED_LAYERS
        if ((MASKED_LAYERS >> i & 1) == 1) weights[i] *= read_mask(i, point, noise, relief);
#endif
        uncovered -= weights[i];
    }
    weights[0] = uncovered;
    // Squared weights start and end smoothly; but a mask's quarter should show as a quarter. The faintest
    // layers then go unread.
    for (int i = 0; i < LAYERS; i++) {
        weights[i] = max((MASKED_LAYERS == 0 ? weights[i] * weights[i] : weights[i]) - 0.004, 0.0);
    }
}

// From a few metres off, a rock's texture is an even mottle, which would hide the joints of a face. So on
// the layers that show nearly all of the relief, this share of the texture gives way to it.
float texture_fade(int n, GroundPoint point) {
    // It stays on gentle ground, while its own cracks show, and while the relief is too coarse to take its place.
    vec2 small = point.footprint.width_m * vec2(130.0 * map_tiles_per_m[n], 0.5 * relief_finest_texels_per_m) - vec2(0.4, 0.2);
    float far = clamp(min(small.x, small.y), 0.0, 0.7);
    return far * clamp(8.0 * layer_relief[n] - 7.0, 0.0, 1.0) * clamp(9.0 * (0.81 - point.normal.z), 0.0, 1.0);
}

// The layers' materials, tinted and blended. `weights` become the shares that show, which sum to 1.
MapSample blend_layers(GroundPoint point, inout float weights[LAYERS]) {
    MapSample sum = NO_SAMPLE;
    float total = 0.0;
#if TEXTURED
    int unread = 0;
    for (int i = 0; i < LAYERS; i++) unread |= weights[i] > 0.0 ? 1 << i : 0;
    do {
        int n = 0;
        for (int i = 1; i < LAYERS; i++) n = unread >> i == 1 ? i : n;
        unread &= ~(1 << n);
        MapSample layer = read_material(n, point.position, point.normal, point.footprint);
        // Where layers meet, the one that stands higher shows, so snow fills the rock's cracks first.
        float gain = exp2(20.0 / point.footprint.stretch * (layer.color.a - map_mean_color[n].a)), weight = 0.0;
        for (int i = 0; i < LAYERS; i++) {
            weights[i] *= i == n ? gain : 1.0;
            weight = i == n ? weights[i] : weight;
        }
        float faded = texture_fade(n, point);
        layer.color.rgb = mix(layer.color.rgb, map_mean_color[n].rgb, faded) * layer_tint[n];
        layer.gradient *= 1.0 - faded;
        accumulate(sum, weight, layer);
        total += weight;
    } while (unread != 0);
#else
    for (int i = 0; i < LAYERS; i++) {
        accumulate(sum, weights[i], MapSample(map_mean_color[i] * vec4(layer_tint[i], 1.0), vec3(0.0), map_mean_scalars[i], vec3(0.0)));
        total += weights[i];
    }
#endif
    for (int i = 0; i < LAYERS; i++) weights[i] /= total;
    MapSample blend = NO_SAMPLE;
    accumulate(blend, 1.0 / total, sum);
    return blend;
}
