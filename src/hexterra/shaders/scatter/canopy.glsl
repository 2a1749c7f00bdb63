// Scattered plants as a part of the ground's material, for when they are too small to draw one by one.
// After Bruneton and Neyret 2012, "Real-time Realistic Rendering and Lighting of Forests".

#include <CanopyBlock>
#include <CanopyRangeBlock>
#include "materials/overlays.glsl"
#include "scatter/rules.glsl"

#if CANOPY

const MapSlot CANOPY_SLOT = MapSlot(vec2(0.0), vec2(CANOPY_SIDE), 1.0 / vec2(CANOPY_ATLAS_WIDTH, CANOPY_ATLAS_HEIGHT));

// Open ground is lush beside the stands, and dry in patches further out. The result is from -1 to 1.
float clearing_dryness(StandNoise noise, Relief relief, float convexity) {
    float drained = 1.5 * weathering_per_convexity * convexity;
    return clamp(0.5 * noise.fine.y - 0.3 * noise.values.x - 0.5 * noise.values.y + 0.8 * relief.tone + drained - 0.2, -1.0, 1.0);
}

struct Crowns {
    vec2 slope;
    float rank;  // From -0.5 to 0.5. A crown shows once the cover passes it.
    float tone;
    float width_m;  // Of the filter.
    vec3 sight;  // The way that they are seen.
    float run;  // How far the line of sight goes over the ground for each metre that it drops toward it.
};

// The map of crowns, hex-tiled. Upright crowns must not be flattened as the ground is, so around each hexagon's
// centre the map is drawn out along the line of sight, as if it were a card that faces the eye.
Crowns read_crowns(GroundPoint point) {
    const float HEXAGON_TILES = 3.0;
    vec3 sight = CANOPY_UPRIGHT == 1 ? point.footprint.sight : FROM_ABOVE;
    float level = length(sight.xy), run = level / max(abs(dot(sight, point.normal)), 0.01);
    vec2 away = sight.xy / max(level, 1e-6);
    // How far up the card a step away from the eye goes, less the step itself; and how far a step upward does.
    vec2 drawn_out = vec2(-sight.z, level) / length(vec2(sight.z, canopy_tallness * level)) - vec2(1.0, 0.0);
    float height_tiles = (float(point.position.anchor.z) + point.position.offset.z) * canopy_tiles_per_m;
#if CANOPY_UPRIGHT
    // Where a pixel's strip of ground is nearly as long as a hexagon, the crowns are blurred away.
    float width_m = length(point.footprint.minor_axis) * max(0.08 * run, 1.1);
#else
    // Lone crowns contrast more with the ground, so they would sparkle sooner.
    float width_m = point.footprint.relief_width_m * (CANOPY_IS_LONE == 1 ? 1.9 : 1.25);
#endif
    MapFilter map = map_filter(CANOPY_SLOT, round_footprint(width_m), canopy_tiles_per_m);

    HexTriangle triangle = hex_triangle_at(point.position, mat2x3(1.0), canopy_tiles_per_m / HEXAGON_TILES);
    vec3 weights = hex_weights(triangle.barycentric, 7.0, 0.02);
    vec4 sum = vec4(0.0);
    float squares = 0.0;
    do {
        float weight;
        vec3 corner = take_next(weights, weight);
        vec2 tiles = HEXAGON_TILES * hex_from_centre(triangle, corner);
        vec3 random = hex_random(hex_cell(triangle, corner));
        // Heights count from a level nearby, or the card would be warped as the line of sight turns across it.
        vec2 from_centre = vec2(dot(tiles, away), fract(height_tiles + random.z) - 0.5);
        vec2 uv = tiles + away * dot(from_centre, drawn_out) + random.xy;
        sum += weight * (sample_map(canopy_map, map, uv, mat3x2(1.0)) - ZERO_SLOPE);
        squares += weight * weight;
    } while (any_left(weights));
    sum *= inversesqrt(squares);
    return Crowns(5.0 * sum.xy, sum.z, sum.w, width_m, sight, run);
}

// The share of scatter `n`'s plants that are left to the canopy, and not drawn as objects.
float painted_share(int n, Footprint footprint) {
#if CANOPY_IN_RANGE
    float width_m = CANOPY_UPRIGHT == 1 ? length(footprint.minor_axis) : footprint.width_m;
    return smoothstep(0.3, 0.65, width_m * canopy_range_scale / canopy_last_pixel_m[n]);
#else
    return 1.0;
#endif
}

// The stands at the foot of the crown that is seen, which is nearer than the ground that the crown hides.
// So a stand's outline is made of treetops.
StandNoise stands_under(Crowns crowns, GroundPoint point, Relief relief) {
    vec2 sight = crowns.sight.xy;
    float painted = painted_share(0, point.footprint);
    float height_m = canopy_height_m * painted * (0.3 - 0.3 * dot(crowns.slope, sight) - 0.4 * crowns.rank);
    point.post -= sight * (height_m * min(crowns.run, 25.0)) / cell_m;
    StandNoise noise = stand_noise(point, relief);
    noise.values.x -= 0.55 * painted * crowns.rank;
    return noise;
}

// Returns the label of the plants that hide most of the ground, or -1.
int add_canopy(inout Cover cover, GroundPoint point, float weights[LAYERS], StandNoise noise, Crowns crowns) {
#if CANOPY_MASKS
    float lod = log2(point.footprint.width_m * canopy_mask_texels_per_m);
    vec4 masks = textureLod(canopy_masks, point.post * canopy_mask_uv_scale, lod);
#endif
    // The optical depth of the plants, and of those that are not drawn as objects.
    float depth = 0.0, painted = 0.0, edge = 0.0, most = 0.0, label = -1.0;
    vec3 color = vec3(0.0);
    for (int n = 0; n < SCATTERS; n++) {
        vec2 share = scatter_share(n, point, weights, noise);
        float own = share.x * (0.4 + 0.6 * share.y) * canopy_colors[n].a;
#if CANOPY_MASKS
        own *= 1.0 - dot(1.0 - masks, canopy_mask_channels[n]);
#endif
        depth += own;
        own *= painted_share(n, point.footprint);
        painted += own;
        edge = max(edge, own * (1.0 - share.x));
        color += own * canopy_colors[n].rgb;
        label = own > most ? canopy_labels[n] : label;
        most = max(most, own);
    }

    // Under trees the ground is dim, and brown with litter in patches.
    float shade = 1.0 - exp(-0.6 * depth), litter = smoothstep(0.15, 0.8, shade + 0.4 * shade * cover.relief.tone);
    cover.material.albedo = mix(cover.material.albedo, luma(cover.material.albedo) * vec3(0.88, 0.62, 0.28), 0.76 * litter * exp(-painted));
    cover.cavity *= 1.0 - 0.12 * shade;

    // A low line of sight passes through more plants.
    float passed = clamp(0.45 * crowns.run, 1.0, 1.3 + 3.0 * painted);
#if CANOPY_IN_RANGE && !CANOPY_IS_LONE
    float beyond = smoothstep(0.7, 1.6, point.footprint.width_m * canopy_range_scale / canopy_last_pixel_m[0]);
    float covered = 1.0 - exp(-painted * max(passed, mix(1.0, canopy_least_passed, beyond)));
#else
    float covered = 1.0 - exp(-painted * passed);
#endif
#if CANOPY_IS_LONE
    // A lone plant and its shadow hide twice as much as the plant does. They show most in drifts and hollows.
    const float MAP_COVER = 0.01 * float(CANOPY_LONE_PERCENT);
    float drift = clamp(0.8 + 0.3 * noise.fine.x + 0.2 * noise.values.x, 0.2, 1.0);
    float shown = drift * clamp(2.0 * covered / MAP_COVER, 0.0, 1.2) * clamp(MAP_COVER - 2.0 * crowns.rank, 0.0, 0.83);
    // Stones and tufts stand between them.
    cover.material.albedo *= 1.0 + drift * min(110.0 * painted, 1.2) * crowns.tone;
#else
    // Filtering blurs the crowns' ranks to their mean.
    float blur = clamp(crowns.width_m * canopy_tiles_per_m * 14.0, 0.1, 0.5);
    float shown = clamp(covered + (covered - 0.5 - crowns.rank) * (0.5 / blur - 0.7) * min(5.0 * covered, 1.0), 0.0, 1.0);
#endif
    // Brighter crowns are yellower too.
    float tone = 2.4 * crowns.tone - 0.25 * dot(crowns.slope, crowns.sight.xy) + 0.1 * cover.relief.tone + 0.08 * noise.values.y + 0.13 * noise.fine.y;
    color *= max(1.0 + tone * vec3(1.15, 1.0, 0.75), 0.15) / max(painted, 1e-6);

    // A stand rises from its edge, so one side is lit and the other is in shade. Its top undulates a little too.
    edge = min(4.0 * edge, 1.0) * (1.0 - covered);
    vec3 rise = vec3(noise.slope * (0.08 + 1.15 * edge) / passed, 0.0);
    // On a gentle slope the crowns' shadows lengthen or shorten, so woods show it more than bare ground does.
    vec2 lean = point.normal.xy * max(2.6 - 5.0 * point.rise, 0.7);
    // The eye sees the crowns' near sides.
    vec3 normal = normalize(vec3(lean - 0.36 * crowns.slope - 0.22 * crowns.sight.xy, 0.3 + 0.7 * point.normal.z) - rise);
    // The ground between crowns lies in their shadows.
    cover.material = Material(
        mix(cover.material.albedo * (1.0 - 0.5 * covered), color, shown),
        normalize(mix(cover.material.normal - edge * rise, normal, shown)),
        mix(cover.material.roughness, 1.0, shown),
        mix(cover.material.occlusion, 1.0, shown)
    );
    return CANOPY_IS_LONE == 0 && shown > 0.5 ? int(label) : -1;
}

#endif
