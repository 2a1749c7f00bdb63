// The one place where the ground's layers, hex-tiling and overlays are evaluated. It knows nothing of the
// sun, and of the camera only the footprint.

#include "materials/layers.glsl"
#include "materials/overlays.glsl"
#include "materials/weathering.glsl"
#include "scatter/canopy.glsl"
#include "water/shore.glsl"

struct Ground {
    Material material;
    float reflectance;      // Multiplies the albedo in lighting alone.
    float weights[LAYERS];  // How much of each layer shows.
    vec3 hex_weights;
    Relief relief;
    int canopy_label;       // -1 if no canopy hides the ground.
};

// Hollows get less of the sky's light. So do the sides of crags that face away from this bearing, which
// gives them form in shade, as a hillshade's fixed light does.
const vec2 CAVITY_BEARING = vec2(-0.906, -0.423);
const vec4 BARE_COLOR = vec4(0.25);

Ground material(GroundPoint point) {
    Relief relief = NO_RELIEF;
#if RELIEF
    relief = read_relief(point.position, point.normal, point.footprint, read_ruggedness(point.post));
#endif
    float dryness = 0.0;
#if CANOPY
    Crowns crowns = read_crowns(point);
    StandNoise stands = stands_under(crowns, point, relief);
    dryness = 0.3 + 0.75 * clearing_dryness(stands, relief, point.convexity);
#endif
    Ground ground;
    layer_weights(point, relief, ground.weights);
    MapSample blend = blend_layers(point, ground.weights);
    ground.hex_weights = blend.hex_weights;
#if MASKED_LAYERS & 1
    // Outside the first layer's mask, and under no other layer, the ground is bare.
    float bare = ground.weights[0] * (1.0 - read_mask(0, point, layer_noise[0], relief));
    blend = MapSample(mix(blend.color, BARE_COLOR, bare), (1.0 - bare) * blend.gradient, mix(blend.scalars, vec2(1.0), bare), blend.hex_weights);
#endif

#if COLORMAP
    Cover cover = colormap_cover(point);
#else
    vec3 mean_albedo = vec3(0.0);
    float relief_shown = 0.0, middle_m = 0.0;
    for (int i = 0; i < LAYERS; i++) {
        mean_albedo += ground.weights[i] * map_mean_color[i].rgb * layer_tint[i];
        relief_shown += ground.weights[i] * layer_relief[i];
        middle_m += ground.weights[i] * layer_middle_m[i];
    }
    dryness += (point.elevation_m - middle_m) * dryness_per_m;
    vec3 albedo = weathered(blend.color.rgb, mean_albedo, relief_shown, relief, dryness, point.convexity);
    // Close up, level ground shows that the relief's boulders are only bumps, so they give way to the texture's.
    relief.gradient *= 1.0 - clamp(0.7 - 4.0 * point.footprint.width_m, 0.0, 1.0) * clamp(4.0 * point.normal.z - 2.8, 0.0, 1.0);
    vec3 normal = normalize(point.normal - surface_gradient(blend.gradient, point.normal) - relief_shown * relief.gradient);
    float cavity = min(2.5 * relief_shown, 1.0) * (0.13 * relief.height - 0.4 * dot(relief.gradient.xy, CAVITY_BEARING));
    Material layers = Material(albedo, normal, blend.scalars.x, blend.scalars.y);
    Cover cover = Cover(layers, 1.0 + clamp(cavity, -0.7, 0.25), 1.0, albedo / max(mean_albedo, 1e-3), relief, relief_shown);
#endif
#if DRAPE
    add_drape(cover, point);
#endif
#if WATER
    add_wet_shore(cover, point);
#endif
    ground.relief = relief;
    ground.canopy_label = -1;
#if CANOPY
    ground.canopy_label = add_canopy(cover, point, ground.weights, stands, crowns);
#endif
    add_data(cover, point);
    ground.material = cover.material;
    ground.material.occlusion *= AMBIENT_OCCLUSION == 1 ? point.occlusion * cover.cavity : 1.0;
    ground.reflectance = cover.reflectance;
    return ground;
}
