// How far the drawn ground stands above the measured surface. The crags are those of the relief that bumps
// the ground, and the stones are the layers' height maps, so each rises exactly where its colour lies.

#include <DisplacementBlock>
#include <StoneBlock>
#include "materials/layers.glsl"
#include "water/level.glsl"

struct Heights {
    float crags_m, stones_m;  // Along the normal.
    float hardness;           // How much of the crags the layers here take.
};

Heights filtered_heights(GroundPoint point, float width_m) {
    point.footprint = round_footprint(max(width_m, finest_detail_m));
    Relief relief = NO_RELIEF;
    float crags_m = 0.0, weights[LAYERS];
#if RELIEF
    relief = read_relief(point.position, point.normal, point.footprint, read_ruggedness(point.post));
    crags_m = relief_rise_m;
#endif
    layer_weights(point, relief, weights);
    // Colours meet along a sharp border. Heights that did so would leave a comb of spikes.
    point.footprint.stretch = 8.0;
    float height = blend_layers(point, weights).color.a, span_m = 0.0, hardness = 0.0;
    for (int i = 0; i < LAYERS; i++) {
#if TEXTURED
        height -= weights[i] * map_mean_color[i].a;
        vec4 range = layer_stone_range[i];
        vec2 inside = vec2((point.rise - range.x) / 0.08, min(point.elevation_m - range.y, range.z - point.elevation_m) / range.w);
        span_m += weights[i] * layer_height_span_m[i] * clamp(min(inside.x, inside.y), 0.0, 1.0);
#endif
        hardness += weights[i] * layer_hardness[i];
    }
    return Heights(crags_m, height * span_m, hardness);
}

// In world metres, filtered over `width_m`. `least_rise` is the lesser of the point's slope and the cubic's own.
float displacement_m(GroundPoint point, float least_rise, float width_m) {
    float steep = smoothstep(crag_rises.x, crag_rises.y, least_rise);
    float limit_m = mix(displacement_limits_m.x, displacement_limits_m.y, steep);
    // Subtracting a wide filter leaves a mean of zero, and only the forms that are small enough to fit the limit.
    float widest_m = mix(widest_detail_m.x, widest_detail_m.y, steep);
    Heights wide = Heights(0.0, 0.0, 0.0), middle = wide, fine = wide;
    // Three filters, from the widest down. On a coarse page the last one or two would repeat the one before.
    int number = 0;
    float filter_m;
    do {
        filter_m = number == 0 ? widest_m : max(width_m, number == 1 ? widest_m * small_crag_width : 0.0);
        fine = filtered_heights(point, filter_m);
        wide = number == 0 ? fine : wide;
        middle = number <= 1 ? fine : middle;
    } while (++number < 3 && filter_m > width_m);
    // Small crags take many triangles and change the outline little, so more of them is left to the bump map.
    float crags_m = wide.hardness * (middle.crags_m - wide.crags_m + small_crag_share * (fine.crags_m - middle.crags_m));
    // The steeper a face, the further apart its vertices lie. Its stones are that much flatter, to keep the error.
    float height_m = crags_m / max(point.normal.z, 0.3) + (fine.stones_m - wide.stones_m) / max(point.normal.z, 0.9);
    // The shore stays where it is, and a lake that is stored as flat ground stays under its water.
    limit_m = min(limit_m, 1e-4 + 0.8 * exaggeration * abs(point.elevation_m - water_surface_m(point.post, point.elevation_m)));
    return limit_m * tanh(clamp(height_m / limit_m, -9.0, 9.0));
}
