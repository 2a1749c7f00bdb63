// Scattered plants as a part of the ground's material, for when they are too small to draw one by one.
// After Bruneton and Neyret 2012, "Real-time Realistic Rendering and Lighting of Forests".

#include <CanopyBlock>
#include <CanopyRangeBlock>
#include "materials/overlays.glsl"
#include "scatter/rules.glsl"

#if CANOPY

const MapSlot CANOPY_SLOT = MapSlot(vec2(0.0), vec2(CANOPY_SIDE), 1.0 / vec2(CANOPY_ATLAS_WIDTH, CANOPY_ATLAS_HEIGHT));

// Open ground is lush beside the stands, and dry in patches further out. The result is from -1 to 1.
float clearing_dryness(StandNoise noise, Relief relief) {
    return clamp(0.8 * noise.fine.y - 0.5 * (noise.values.x + noise.values.y) + 0.8 * relief.tone - 0.5, -1.0, 1.0);
}

// Returns the label of the plants that hide most of the ground, or -1.
int add_canopy(inout Cover cover, GroundPoint point, float weights[LAYERS], StandNoise noise) {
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
#if CANOPY_IN_RANGE
        own *= smoothstep(0.3, 0.7, point.footprint.width_m * canopy_range_scale / canopy_last_pixel_m[n]);
#endif
        painted += own;
        edge = max(edge, own * (1.0 - share.x));
        color += own * canopy_colors[n].rgb;
        label = own > most ? canopy_labels[n] : label;
        most = max(most, own);
    }

    // Under trees the ground is dim, and brown with litter in patches.
    float shade = 1.0 - exp(-0.6 * depth), litter = smoothstep(0.15, 0.8, shade + 0.4 * shade * cover.relief.tone);
    cover.material.albedo = mix(cover.material.albedo, luma(cover.material.albedo) * vec3(1.15, 0.8, 0.34), 0.72 * litter * exp(-painted));
    cover.cavity *= 1.0 - 0.12 * shade;

    HexMaps maps = HexMaps(CANOPY_SLOT, Tiling(1.0, 7.0, 0.0, true, vec2(0.0)), canopy_tiles_per_m, 1.0, 5.0, vec4(0.0), vec2(ZERO_SLOPE));
    Footprint footprint = relief_footprint(point.footprint);
    MapFilter map = map_filter(CANOPY_SLOT, footprint, canopy_tiles_per_m);
    MapSample crowns = read_plane(canopy_map, canopy_map, false, maps, map, plane_axes(vec3(0.0, 0.0, 1.0), vec3(1.0)), point.position);
    // Each crown has a rank from -0.5 to 0.5, and shows once the cover passes it. Filtering blurs that to the mean.
    float covered = 1.0 - exp(-painted), blur = clamp(footprint.width_m * canopy_tiles_per_m * 14.0, 0.1, 0.5);
    float shown = clamp(covered + (covered - 0.5 - crowns.scalars.x) * (0.5 / blur - 0.7) * min(5.0 * covered, 1.0), 0.0, 1.0);
    // Brighter crowns are yellower too.
    float tone = 3.2 * crowns.scalars.y + 0.1 * cover.relief.tone + 0.1 * noise.values.y + 0.09 * noise.fine.y;
    color *= max(1.0 + tone * vec3(1.25, 1.0, 0.6), 0.15) / max(painted, 1e-6);

    // A stand rises from its edge, so one side is lit and the other is in shade. On a plain its top undulates too.
    edge = min(4.0 * edge, 1.0) * (1.0 - covered);
    vec3 rise = vec3(noise.slope * (max(0.19 - 0.4 * point.rise, 0.05) + 1.0 * edge), 0.0);
    vec3 normal = normalize(mix(point.normal, vec3(0.0, 0.0, 1.0), 0.3) - 0.36 * crowns.gradient - rise);
    // The ground between crowns lies in their shadows.
    cover.material = Material(
        mix(cover.material.albedo * (1.0 - 0.5 * covered), color, shown),
        normalize(mix(cover.material.normal - edge * rise, normal, shown)),
        mix(cover.material.roughness, 1.0, shown),
        mix(cover.material.occlusion, 1.0, shown)
    );
    return shown > 0.5 ? int(label) : -1;
}

#endif
