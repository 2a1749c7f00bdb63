// Shades the water: its surface, and its cut sides.

#include "ripples.glsl"
#include "shading.glsl"
#include "shadow.glsl"
#include "terrain_slopes.glsl"
#include "water.glsl"

uniform float water_deep_m;
uniform vec3 ripple_tiles_per_m;
uniform vec4 ripple_eye_part[3];
uniform ivec4 ripple_eye_whole[3];

const vec3 UP = vec3(0.0, 0.0, 1.0);
const vec3 BED = vec3(0.13, 0.125, 0.085), SHALLOW = vec3(0.03, 0.25, 0.25);
const vec3 OPEN = vec3(0.008, 0.085, 0.19), DEEP = vec3(0.003, 0.018, 0.07);
const vec3 FAR_SHORE = vec3(0.1, 0.115, 0.06);

struct Ripples {
    vec2 slope;
    float roughness;  // Stands for the slopes that are too small to see.
    vec2 noise;       // Fine, and broad.
};

// Three scales, hex-tiled. Each fades out before its crests shrink to a pixel, so none sparkles.
Ripples read_ripples(vec3 point_eye, float footprint_m) {
    const vec3 SLOPES = vec3(0.05, 0.028, 0.012);
    Ripples sum = Ripples(vec2(0.0), 0.0, vec2(0.0));
    vec3 shown = 1.0 - smoothstep(0.015, 0.1, footprint_m * ripple_tiles_per_m), left = shown;
    do {
        float weight;
        vec3 scale = take_next(left, weight);
        Maps maps = ripple_maps(
            dot(scale, ripple_tiles_per_m),
            scale.x > 0.0 ? ripple_eye_part[0] : scale.y > 0.0 ? ripple_eye_part[1] : ripple_eye_part[2],
            scale.x > 0.0 ? ripple_eye_whole[0] : scale.y > 0.0 ? ripple_eye_whole[1] : ripple_eye_whole[2]
        );
        Levels levels = choose_levels(maps, footprint_m, ripple_texel);
        Texel texel = read_plane(ripple_atlas, ripple_atlas, false, maps, levels, plane_axes(UP, UP), point_eye);
        sum.slope += weight * dot(scale, SLOPES) * texel.gradient.xy;
        sum.noise += 8.0 * weight * texel.finish * vec2(dot(scale, vec3(0.8, 0.6, 0.0)), scale.z);
    } while (any_left(left));
    // Gusts leave some stretches smoother than others.
    sum.slope *= clamp(0.8 + 0.25 * sum.noise.y, 0.25, 1.4);
    sum.roughness = 0.16 + dot(1.0 - shown, vec3(0.1, 0.07, 0.05));
    return sum;
}

// The colours are spread over the depths that this water has, so kilometres of sea keep their shape.
vec3 body_color(float depth_m) {
    vec3 color = mix(OPEN, SHALLOW, exp(-depth_m / (3.0 + 0.045 * water_deep_m)));
    color = mix(color, DEEP, smoothstep(0.05, 0.9, depth_m / water_deep_m));
    return mix(color, BED, exp(-depth_m * vec3(1.6, 0.9, 0.7)));
}

// How much of a mirrored ray the land around stops.
float hidden_by_land(vec2 post, vec3 mirrored) {
    vec2 stride = mirrored.xy / cell_m;
    float reach_m = 0.006 * length(vec2(last_post) * cell_m), rise = 0.0;
    for (int i = 0; i < 14; i++) {
        vec2 there = post + stride * reach_m;
        rise = max(rise, read_chart(there).x / reach_m * on_raster(there / vec2(last_post)));
        reach_m *= 1.42;
    }
    return smoothstep(0.0, 0.04 + 0.2 * rise, 1.1 * rise - mirrored.z);
}

void main() {
    Pixel pixel = read_pixel();
    bool is_side = pixel.detail.x == CUT_SIDE.x;
    vec2 post = post_under(pixel.point_eye);
    float under_m = max(water_high_eye.z - pixel.point_eye.z, 0.0) / exaggeration;
    float depth_m = is_side ? 2.0 + 0.02 * water_deep_m + 0.8 * under_m : unpacked_depth(pixel.detail);
    pixel.detail = vec2(0.0);

    vec2 outward = (2.0 * pixel.point_eye.xy - water_low_eye.xy - water_high_eye.xy) / (water_high_eye.xy - water_low_eye.xy);
    vec3 normal = is_side ? vec3(sign(outward) * step(abs(outward.yx), abs(outward)), 0.0) : UP;
    float on_top = normal.z, footprint = footprint_m(pixel, UP);
    // At a grazing angle the ripples are filtered for more of the pixel's length than the ground is.
    Ripples ripples = read_ripples(pixel.point_eye, footprint * inversesqrt(sqrt(max(abs(pixel.direction.z), 0.01))));
    vec3 bumped = normalize(normal - vec3(ripples.slope * on_top, 0.0));

    // Foam keeps to a band along the shore, however gently the bed falls; from afar it is a faint line.
    vec2 bed_rise = read_slopes(post, pixel.size_m).xy;
    float shore_m = depth_m * exaggeration / max(length(bed_rise), 0.02), band_m = 1.2 + 0.8 * footprint;
    float foam = on_top * (1.0 - smoothstep(0.0, 1.0, shore_m / band_m * max(1.1 + 0.55 * ripples.noise.x, 0.5)));
    foam *= clamp(0.45 + 0.4 * ripples.noise.x, 0.0, 1.0) * (0.35 + 0.65 * 1.2 / band_m);
    vec3 albedo = mix(body_color(depth_m), vec3(0.8), foam);

    float in_sun = is_side ? 1.0 : sunlight(post, pixel.point_eye, depth_m * exaggeration);
#if SHOW == SHADED
#ifdef MODEL_SHADOWS
    in_sun *= 1.0 - texelFetch(model_shade, ivec2(gl_FragCoord.xy), 0).r;
#endif
    in_sun *= step(1e-6, sun_direction.z);
    // The bed's shape shows faintly, and light spreads under the surface, so shadows there are pale.
    vec3 bed_normal = normalize(normal - on_top * vec3(0.45 * bed_rise / (1.0 + 0.5 * length(bed_rise)) + 1.5 * ripples.slope, 0.0));
    vec3 light = lit(albedo, bed_normal, 0.0, 0.2 + 0.8 * in_sun, 1.0);
    light += (1.0 - on_top) * lit(albedo, UP, 0.0, 0.35, 0.0);

    // Fresnel's share by Schlick 1994. Unseen ripples lean toward a low eye, which holds it below 1.
    float grazing = 1.0 - clamp(abs(dot(pixel.direction, bumped)) + 0.2 * ripples.roughness, 0.0, 1.0);
    float fresnel = (0.02 + 0.98 * pow(grazing, 5.0)) * (1.0 - foam) * on_top;
    vec3 mirrored = reflect(pixel.direction, bumped);
    mirrored.z = abs(mirrored.z);
    vec3 land = through_air(lit(FAR_SHORE, normalize(UP - mirrored), 0.0, 0.6, 1.0), pixel.point_eye, mirrored, 1500.0);
    vec3 around = mix(sky_at(mirrored, mirrored.z + 0.1 * ripples.roughness), land, hidden_by_land(post, mirrored));
    float glint = 0.5 * highlight(bumped, pixel.direction, ripples.roughness) * max(sun_direction.z, 0.0);
    glint /= 1.0 + 0.4 * glint;
    light = mix(light, around, fresnel) + sun_light * (glint * in_sun * on_top * (1.0 - foam));

    pixel.distance_m *= is_side ? 0.3 : 1.0;  // As on the block's walls.
    result = vec4(developed(through_air(light, pixel.point_eye, pixel.direction, pixel.distance_m)), 1.0);
#else
    show(pixel, Surface(albedo, normal, bumped, 0.0, in_sun, 1.0, vec3(0.0, 0.25, 0.6), vec3(1.0 / 3.0), 254.0));
#endif
}
