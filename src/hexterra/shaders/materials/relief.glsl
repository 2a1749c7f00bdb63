// Crags, ledges and hummocks that the heights are too coarse to hold. They bump and mottle the ground,
// and they make the layers' borders wander. Two maps, for faces and for level ground, are hex-tiled at
// up to three scales; a scale drops out once its tile is a few dozen pixels wide.

#include "materials/hex_maps.glsl"
#include <ReliefBlock>
#include <RuggednessBlock>

struct Relief {
    vec3 gradient;     // In the surface.
    float height;      // Both have mean 0 and a standard deviation of about 1.
    float tone;
    float shade;       // The small scales' tones as a product, whose mean is 1. It shows where `tone` saturates.
    float steepening;  // How much steeper the ground counts as. It is negative on ledges.
};

const Relief NO_RELIEF = Relief(vec3(0.0), 0.0, 0.0, 1.0, 0.0);

// What one scale of one map adds to a `Relief`, besides its height and its tone.
struct ReliefGains {
    float bump, shade;
    float ledges, hollows;  // Both go to `steepening`.
};

const MapSlot RELIEF_SLOT = MapSlot(vec2(0.0), vec2(RELIEF_SIDE), 1.0 / vec2(RELIEF_ATLAS_WIDTH, RELIEF_ATLAS_HEIGHT));

// Steep ground takes the faces' map sooner and more sharply than a plain triplanar blend would. The weights
// have unit length, which keeps the variance.
vec3 relief_plane_weights(vec3 normal) {
    vec3 weights = normal * normal * vec3(1.9, 1.9, 1.0);
    weights *= weights;
    weights *= weights;
    return normalize(max(weights / (weights.x + weights.y + weights.z) - 0.2, 0.0));
}

// The height along the normal that the last relief's gradient belongs to. Only displacement reads it.
float relief_rise_m;

// 0 where the measured ground is smooth, and 1 where it is rough enough to have large crags.
float read_ruggedness(vec2 post) {
#if RUGGEDNESS
    return textureLod(ruggedness_map, post * ruggedness_uv_scale, 0.0).r;
#else
    return 1.0;
#endif
}

// Beds of hard and soft rock, which dip gently and run on from one slope to the next. Hard beds stand as dark
// cliffs, and soft ones lie back as pale ledges. Three triangle waves give them uneven thicknesses.
void add_strata(inout Relief relief, Position position, vec3 normal, Footprint footprint, float ruggedness) {
    const vec3 BEDS_PER_TILE = vec3(9.0, 23.7, 61.3), ACROSS_BEDS = vec3(0.07, -0.11, 1.0);
    float tiles = dot(vec3(position.anchor) + position.offset, ACROSS_BEDS) * relief_tiles_per_m + 0.003 * relief.height;
    vec3 waves = clamp(abs(8.0 * fract(tiles * BEDS_PER_TILE) - 4.0) - 2.0, -1.0, 1.0);
    vec3 shown = clamp(1.5 - 5.0 * footprint.width_m * relief_tiles_per_m * BEDS_PER_TILE, 0.0, 1.0);
    float hardness = clamp(dot(waves, shown * vec3(0.6, 0.65, 0.55)), -1.0, 1.0);
    // Debris hides the beds on gentle ground and in hollows.
    hardness *= min(2.5 * ruggedness, 1.0) * clamp(16.0 * (0.99 - normal.z), 0.0, 1.0) * clamp(0.6 + 0.5 * relief.height, 0.0, 1.0);
    relief.gradient.z += 0.36 * hardness;
    relief.steepening += 0.36 * hardness * (1.0 - normal.z * normal.z);
    relief.tone -= 1.0 * hardness;
}

// `ruggedness` scales the largest crags, which are the only ones that show from afar.
Relief read_relief(Position position, vec3 normal, Footprint footprint, float ruggedness) {
    relief_rise_m = 0.0;
    footprint = relief_footprint(footprint);
    // A smooth face takes the map of level ground at the largest scale, since the other has ribs and ledges.
    vec3 plane_weights = relief_plane_weights(normal * vec3(vec2(0.4 + 0.6 * ruggedness), 1.0));
    // Plains have no large crags, and made-up ones would drown the small forms that they really have.
    float sine = sqrt(max(1.0 - normal.z * normal.z, 0.0)), sloping = min(0.18 + 3.5 * sine, 1.0);
    vec3 strength = vec3(sloping, 1.0, 0.3 + 0.7 * sloping);  // Of the gradient, the height and the tone.
    strength = mix(vec3(0.0, 0.35, 0.43), strength, ruggedness);

    Relief sum = NO_RELIEF;
    float scale = 0.0, fade = 1.0, tiles_per_m = relief_tiles_per_m;
    ReliefGains level = ReliefGains(1.0, 0.0, 1.0, 0.0), face = level;
    do {
        MapFilter level_map = map_filter(RELIEF_SLOT, footprint, tiles_per_m);
        vec3 weights = plane_weights;
        do {
            float weight;
            vec3 axis = take_next(weights, weight);
            // On faces the cells hardly rotate, so that ledges stay nearly level.
            Tiling tiling = Tiling(mix(0.05, 1.0, axis.z), 7.0, 0.0, true, vec2(0.0));
            HexMaps maps = HexMaps(RELIEF_SLOT, tiling, tiles_per_m, 1.0, float(RELIEF_SLOPE_SPAN), vec4(0.0), vec2(ZERO_SLOPE));
            MapFilter map = next_maps(level_map, RELIEF_SLOT, 1.0 - axis.z);
            MapSample plane = read_plane(relief_maps, relief_maps, false, maps, map, plane_axes(axis, normal), position);
            vec3 gains = weight * fade * strength;
            bool is_level = axis.z > 0.0;
            sum.gradient += gains.x * (is_level ? level.bump : face.bump) * plane.gradient;
            sum.height += gains.y * plane.scalars.x;
            sum.tone += gains.z * plane.scalars.y;
            sum.shade *= 1.0 + gains.z * (is_level ? level.shade : face.shade) * plane.scalars.y;
            sum.steepening += gains.x * (is_level ? level.ledges : face.ledges) * surface_gradient(plane.gradient, normal).z;
            sum.steepening += gains.x * (is_level ? level.hollows : face.hollows) * plane.scalars.x;
            // A standard deviation of each map's height raises the ground by this many texels.
            relief_rise_m += gains.x * 8.0 * plane.scalars.x * mix(4.7, 1.9, axis.z) / (float(RELIEF_SIDE) * tiles_per_m);
        } while (any_left(weights));

#if RUGGEDNESS
        plane_weights = relief_plane_weights(normal);
#endif
        tiles_per_m *= relief_scale_step;
        strength = scale == 0.0 ? vec3(0.4 + 0.4 * sloping, 0.4, 0.9) : vec3(0.3, 0.16, 0.7);
        // On level ground, dark patches are stony, and pale ones are smooth.
        float stony = clamp(1.1 - 5.0 * sum.tone, 0.45, 1.6);
        level = ReliefGains(stony, 1.6, stony, (scale == 0.0 ? 1.5 : 4.0) * min(2.4 * sine, 1.0));
        // A face keeps its form down to the smallest scale. Snow and grass follow the small scales less than
        // the light does, or they would be specks.
        face = ReliefGains(1.2 + 1.2 * scale, 1.8 + 0.4 * scale, 0.7 + 0.2 * scale, 1.2 + 0.3 * scale);
        fade = 1.0 - smoothstep(0.0068, 0.017, footprint.width_m * tiles_per_m);
        plane_weights *= step(++scale + 0.5, relief_scales.yyx);
    } while (any_left(plane_weights) && fade > 0.0);
    // The maps hold four standard deviations either way.
    sum.height *= 8.0;
    sum.tone *= 7.0;
#if RUGGEDNESS
    add_strata(sum, position, normal, footprint, ruggedness);
#endif
    sum.gradient = surface_gradient(sum.gradient, normal);
    return sum;
}
