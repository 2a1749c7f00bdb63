// Reads a material's maps, hex-tiled and triplanar. materials/packing.py has the channels.

#include "materials/hex_tiling.glsl"
#include "materials/sample_map.glsl"
#include "materials/triplanar.glsl"

const float ZERO_SLOPE = 128.0 / 255.0;

struct Tiling {
    float rotation;
    float exponent;  // 0 tiles plainly.
    float contrast;
    bool keep_variance;
    vec2 period;
};

struct HexMaps {
    MapSlot slot;
    Tiling tiling;
    float tiles_per_m;
    float aspect;      // Width over height.
    float slope_span;  // The slope that the stored range of 0 to 1 stands for.
    vec4 mean_color;
    vec2 mean_scalars;
};

struct MapSample {
    vec4 color;     // Linear colour, and height.
    vec3 gradient;  // Of the bumps, in world space.
    vec2 scalars;   // The detail map's last two channels. Those of a material are roughness and occlusion.
    vec3 hex_weights;
};

const MapSample NO_SAMPLE = MapSample(vec4(0.0), vec3(0.0), vec2(0.0), vec3(0.0));

// Adds a weighted sample to a sum.
void accumulate(inout MapSample sum, float weight, MapSample part) {
    sum.color += weight * part.color;
    sum.gradient += weight * part.gradient;
    sum.scalars += weight * part.scalars;
    sum.hex_weights += weight * part.hex_weights;
}

// The lattice's triangle around a position, projected onto a plane. The anchor's place in the lattice is
// split into whole repeats and a fraction. An integer product that overflows gives the fraction exactly.
HexTriangle hex_triangle_at(Position position, mat2x3 axes, float tiles_per_m) {
    const float FIXED_ONE = 2147483648.0;
    vec2 anchor = vec3(position.anchor) * axes, repeats_per_m = tiles_per_m * HEX_REPEATS;
    vec2 fraction = vec2(ivec2(anchor) * ivec2(fract(repeats_per_m) * FIXED_ONE) & 0x7fffffff) / FIXED_ONE;
    ivec2 whole = ivec2(round(anchor * repeats_per_m - fraction));
    return hex_triangle(position.offset * axes * tiles_per_m + fraction / HEX_REPEATS, whole);
}

// One projection, as differences from the maps' means. `with_color` must be a constant.
MapSample read_plane(
    MAP_SAMPLER colors, MAP_SAMPLER details, bool with_color, HexMaps maps, MapFilter map, mat2x3 axes, Position position
) {
    Tiling tiling = maps.tiling;
    HexTriangle triangle = hex_triangle_at(position, axes, maps.tiles_per_m);
    bool is_plain = tiling.exponent == 0.0;
    vec3 weights = hex_weights(triangle.barycentric, tiling.exponent, tiling.keep_variance ? 0.02 : 0.0);
    weights = is_plain ? vec3(1.0, 0.0, 0.0) : weights;

    MapSample sum = NO_SAMPLE;
    vec2 slope_sum = vec2(0.0), color_totals = vec2(0.0), slope_totals = vec2(0.0);
    do {
        float weight;
        vec3 corner = take_next(weights, weight);
        ivec2 cell = hex_cell(triangle, corner);
        HexRead read = hex_read(
            hex_from_centre(triangle, corner),
            hex_centre_uv(cell, maps.aspect),
            is_plain ? vec3(0.0) : hex_random(cell),
            tiling.rotation,
            tiling.period,
            maps.aspect
        );
        mat2 uv_from_plane = mat2(hex_unrotate(vec2(1.0, 0.0), read.rotation), hex_unrotate(vec2(0.0, 1.0), read.rotation));
        mat3x2 uv_from_tiles = mat2(1.0, 0.0, 0.0, maps.aspect) * uv_from_plane * transpose(axes);
        vec4 color = with_color ? sample_map(colors, map, read.uv, uv_from_tiles) : maps.mean_color;
        vec4 detail = sample_map(details, map, read.uv, uv_from_tiles);
        vec2 slope = hex_rotate((detail.xy - ZERO_SLOPE) * maps.slope_span, read.rotation);

        float color_weight = with_color ? weight * hex_color_bias(color.rgb, tiling.contrast) : weight;
        float slope_weight = with_color ? weight * hex_slope_bias(slope, tiling.contrast) : weight;
        accumulate(sum, color_weight, MapSample(color - maps.mean_color, vec3(0.0), detail.zw - maps.mean_scalars, hex_debug_color(cell)));
        slope_sum += slope_weight * slope;
        color_totals += vec2(color_weight, color_weight * color_weight);
        slope_totals += vec2(slope_weight, slope_weight * slope_weight);
    } while (any_left(weights));

    float gain = hex_gain(color_totals, tiling.keep_variance);
    vec3 gradient = axes * slope_sum * hex_gain(slope_totals, tiling.keep_variance);
    return MapSample(sum.color * gain, gradient, sum.scalars * gain, is_plain ? vec3(1.0 / 3.0) : sum.hex_weights / color_totals.x);
}

// All three projections. The maps fade to their means as a tile shrinks to a few pixels.
MapSample read_triplanar(MAP_SAMPLER colors, MAP_SAMPLER details, HexMaps maps, Position position, vec3 normal, Footprint footprint) {
    MapFilter map = map_filter(maps.slot, footprint, maps.tiles_per_m);
    vec3 weights = triplanar_weights(normal);
    MapSample sum = NO_SAMPLE;
    vec2 totals = vec2(0.0);
    do {
        float weight;
        mat2x3 axes = plane_axes(take_next(weights, weight), normal);
        accumulate(sum, weight, read_plane(colors, details, true, maps, map, axes, position));
        totals += vec2(weight, weight * weight);
    } while (any_left(weights));

    float footprint_tiles = footprint.width_m * maps.tiles_per_m;
    float fade = 1.0 - smoothstep(0.16, 0.4, footprint_tiles), gain = fade * hex_gain(totals, maps.tiling.keep_variance);
    return MapSample(
        clamp(maps.mean_color + gain * sum.color, 0.0, 1.0),
        sum.gradient * (fade / totals.x),
        clamp(maps.mean_scalars + gain * sum.scalars, 0.0, 1.0),
        mix(sum.hex_weights / totals.x, vec3(1.0 / 3.0), smoothstep(0.04, 0.14, footprint_tiles))
    );
}
