// Which layers cover a point, and what they look like together.

#include "masks.glsl"
#include "material_maps.glsl"
#include "relief.glsl"
#include "shading.glsl"

uniform vec4 layer_limits[LAYERS];  // True elevation from and to; the tangent of half the slope from and to.
uniform vec4 layer_looks[LAYERS];   // Tint, and relief.
uniform vec4 layer_marks[LAYERS];   // The colour that stands for it, and noise.
uniform float layer_middle_m[LAYERS];
uniform vec2 layer_border_m[LAYERS];  // How far its lower and upper borders wander.

uniform vec4 map_slot[LAYERS];  // Indexed
uniform vec4 map_scale[LAYERS];  // Indexed
uniform vec4 map_tiling[LAYERS];  // Indexed
uniform vec4 map_extra[LAYERS];
uniform vec4 map_mean_color[LAYERS];
uniform vec4 map_eye_part[LAYERS];  // Indexed
uniform ivec4 map_eye_whole[LAYERS];  // Indexed
uniform sampler2D color_atlas, detail_atlas;
uniform vec2 map_texel;

struct Cover {
    float weights[LAYERS];
};

struct Ground {
    vec3 albedo;
    vec3 plain;     // The albedo of the materials' means.
    vec3 gradient;  // World space.
    vec2 finish;    // Roughness and occlusion.
    float relief;
    vec3 mark;
    vec3 cells;
    float middle_m;
    vec2 strongest;  // Its weight and number.
};

// `true_rise` is the slope without exaggeration.
Cover find_cover(float elevation_m, vec2 true_rise, float convexity, Relief relief, float footprint_m, float stretch, vec2 post) {
    float rise = length(true_rise);
    float steepness = rise / (1.0 + sqrt(1.0 + rise * rise));  // Within 5% of half the angle, up to 45 degrees.
    // Ledges and gullies count as less steep, and gullies as higher, since snow lies in both. A crest is
    // level along its very top, but counts as steep, or it would wear a cap.
    float crest = clamp(convexity * (0.4 + 4.0 * max(convexity, 0.0)), -0.07, max(0.42 - steepness, 0.04));
    vec2 wander = vec2(
        -relief.height - clamp(6.0 * convexity, -1.5, 1.5),
        0.45 * (0.36 * relief.gradient.z + (0.1 * steepness + 0.15 * max(crest, 0.0)) * relief.height + crest)
    );
    // Once the relief changes from one pixel to the next, a ragged border is softened, or it would sparkle.
    vec2 blur = vec2(0.25, 0.08 * steepness) * min(2.0 * footprint_m, 1.0) * stretch;
    Cover cover;
    float uncovered = 1.0;
    for (int i = LAYERS - 1; i > 0; i--) {
        float noise = layer_marks[i].w;
        vec4 scale = vec4(layer_border_m[i], 1.0, 1.0);
        vec4 place = vec2(elevation_m, steepness).xxyy + noise * scale * wander.xxyy;
        vec4 half_width = scale * (vec2(0.3, 0.016) + noise * blur).xxyy;
        // Without noise, a border by height is only as wide as a few pixels.
        half_width.xy = mix(min(half_width.xy, 2.0 * footprint_m * rise + 1e-9), half_width.xy, min(noise, 1.0));
        vec4 inside = (place - layer_limits[i]) * vec4(0.5, -0.5, 0.5, -0.5) / half_width;
        inside = clamp(inside + 0.5, 0.0, 1.0);
        cover.weights[i] = uncovered * inside.x * inside.y * inside.z * inside.w;
#ifdef MASKS
        if ((MASKS >> i & 1) == 1) cover.weights[i] *= read_mask(i, post, footprint_m, layer_marks[i].w, relief);
#endif
        uncovered -= cover.weights[i];
    }
    cover.weights[0] = uncovered;
#ifdef MASKS
    // blend_layers squares the weights, but a painted quarter should show as a quarter.
    for (int i = 0; i < LAYERS; i++) cover.weights[i] = sqrt(max(cover.weights[i], 0.0));
#endif
    return cover;
}

#if SHOW >= FIRST_WEIGHTS
vec4 four_weights = vec4(0.0);  // Of layers 0 to 3, or 4 to 7.
float all_weights = 0.0;
#endif

void add_layer(inout Ground sum, float weight, Texel texel, vec3 mean, vec4 look, vec3 mark, float number) {
    sum.albedo += weight * texel.color.rgb * look.rgb;
    sum.plain += weight * mean * look.rgb;
    sum.gradient += weight * texel.gradient;
    sum.finish += weight * texel.finish;
    sum.relief += weight * look.w;
    sum.middle_m += weight * layer_middle_m[int(number)];
    sum.mark += weight * mark;
    sum.cells += weight * texel.cells;
    sum.strongest = weight > sum.strongest.x ? vec2(weight, number) : sum.strongest;
#if SHOW >= FIRST_WEIGHTS
    four_weights += weight * vec4(equal(ivec4(number), ivec4(0, 1, 2, 3) + 4 * (SHOW - FIRST_WEIGHTS)));
    all_weights += weight;
#endif
}

Ground blend_layers(Cover cover, vec3 point_eye, vec3 normal, float footprint_m, float stretch) {
    Ground sum = Ground(vec3(0.0), vec3(0.0), vec3(0.0), vec2(0.0), 0.0, vec3(0.0), vec3(0.0), 0.0, vec2(0.0));
    // Squared weights start and end smoothly, and let the faintest layers go unread.
    float total = 0.0;
    for (int i = 0; i < LAYERS; i++) {
        cover.weights[i] = max(cover.weights[i] * cover.weights[i] - 0.004, 0.0);
    }
#if NEAR
    float left;
    do {
        float weight = cover.weights[0], number = 0.0;
        for (int i = 1; i < LAYERS; i++) {
            number = cover.weights[i] > 0.0 ? float(i) : number;
            weight = cover.weights[i] > 0.0 ? cover.weights[i] : weight;
        }
        int n = int(number);
        Maps maps = Maps(map_slot[n], map_scale[n], map_tiling[n], map_extra[n], map_mean_color[n], map_eye_part[n], map_eye_whole[n]);
        left = 0.0;
        for (int i = 0; i < LAYERS; i++) {
            cover.weights[i] = number == float(i) ? 0.0 : cover.weights[i];
            left += cover.weights[i];
        }
        Texel texel = read_material(color_atlas, detail_atlas, map_texel, maps, point_eye, normal, footprint_m);
        // Where layers meet, the one that stands higher shows, so snow fills the rock's cracks first.
        weight *= exp2(20.0 / stretch * (texel.color.a - maps.mean_color.a));
        add_layer(sum, weight, texel, maps.mean_color.rgb, layer_looks[n], layer_marks[n].rgb, number);
        total += weight;
    } while (left > 0.0);
#else
    for (int i = 0; i < LAYERS; i++) {
        Texel mean = Texel(map_mean_color[i], vec3(0.0), map_extra[i].zw, vec3(0.0));
        add_layer(sum, cover.weights[i], mean, mean.color.rgb, layer_looks[i], layer_marks[i].rgb, float(i));
        total += cover.weights[i];
    }
#endif
    float gain = 1.0 / total;
    return Ground(gain * sum.albedo, gain * sum.plain, gain * sum.gradient, gain * sum.finish, gain * sum.relief, gain * sum.mark, gain * sum.cells, gain * sum.middle_m, sum.strongest);
}
