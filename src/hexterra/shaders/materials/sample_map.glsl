// Filtered reads of a set of repeating maps. rendering/materials/mipmaps.py uploads them in either of two
// ways, and each has its own body here.

#include <ExactMapsBlock>
#include <Profile>
#include "materials/footprint.glsl"

// One map of a set. In an array texture, `corner.x` is its layer.
struct MapSlot {
    vec2 corner;
    vec2 size;
    vec2 atlas_texel;
};

#if MIP_ATLAS || EXACT_MAPS

// A slot has level 0 on the left and the smaller levels in a column to its right, each with a border that
// wraps round.
#define MAP_SAMPLER sampler2D

// The two mip levels around a footprint, each as a scale and an offset from uv to the atlas.
struct MapFilter {
    vec4 fine, coarse;
    float blend;
};

// Exact reads count in texels. Asking for the texture's size there would crash Mesa 26's lavapipe.
vec2 texel_size(MapSlot slot) {
    return EXACT_MAPS == 1 ? vec2(1.0) : slot.atlas_texel;
}

vec4 mip_level_place(MapSlot slot, int level) {
    float shrink = intBitsToFloat((127 - level) << 23);
    vec2 corner = level == 0 ? vec2(0.0) : vec2(slot.size.x + 2.0, slot.size.y * (1.0 - 2.0 * shrink) + float(2 * level - 2));
    return vec4(slot.size * shrink, slot.corner + corner + 1.0) * texel_size(slot).xyxy;
}

MapFilter map_filter(MapSlot slot, Footprint footprint, float tiles_per_m) {
    float last_level = float((floatBitsToInt(min(slot.size.x, slot.size.y)) >> 23) - 127);
    float level = clamp(log2(footprint.width_m * tiles_per_m * slot.size.x), 0.0, last_level);
    return MapFilter(mip_level_place(slot, int(level)), mip_level_place(slot, int(min(level + 1.0, last_level))), fract(level));
}

// The same filter on the map that is `count` slots further on, in a set of square maps of one size.
MapFilter next_maps(MapFilter map, MapSlot slot, float count) {
    vec4 step = vec4(0.0, 0.0, count * (1.5 * slot.size.x + 4.0) * texel_size(slot).x, 0.0);
    return MapFilter(map.fine + step, map.coarse + step, map.blend);
}

vec4 bilinear(sampler2D maps, vec2 uv) {
#if EXACT_MAPS
    vec2 place = uv - 0.5, across = fract(place);
    ivec2 texel = ivec2(floor(place));
    vec4 lower = mix(texelFetch(maps, texel, 0), texelFetch(maps, texel + ivec2(1, 0), 0), across.x);
    return mix(lower, mix(texelFetch(maps, texel + ivec2(0, 1), 0), texelFetch(maps, texel + 1, 0), across.x), across.y);
#else
    return textureLod(maps, uv, 0.0);
#endif
}

vec4 sample_map(sampler2D maps, MapFilter map, vec2 uv, mat3x2 uv_from_tiles) {
    uv = fract(uv);
    return mix(bilinear(maps, uv * map.fine.xy + map.fine.zw), bilinear(maps, uv * map.coarse.xy + map.coarse.zw), map.blend);
}

#else

#define MAP_SAMPLER sampler2DArray

// The footprint's axes are in tile widths.
struct MapFilter {
    float layer;
    vec3 minor_axis, major_axis;
};

MapFilter map_filter(MapSlot slot, Footprint footprint, float tiles_per_m) {
    return MapFilter(slot.corner.x, footprint.minor_axis * tiles_per_m, footprint.major_axis * tiles_per_m);
}

MapFilter next_maps(MapFilter map, MapSlot slot, float count) {
    return MapFilter(map.layer + count, map.minor_axis, map.major_axis);
}

// `uv_from_tiles` takes a step in the world, in tile widths, to a step in uv.
vec4 sample_map(sampler2DArray maps, MapFilter map, vec2 uv, mat3x2 uv_from_tiles) {
    return textureGrad(maps, vec3(uv, map.layer), uv_from_tiles * map.minor_axis, uv_from_tiles * map.major_axis);
}

#endif
