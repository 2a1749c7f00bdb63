// Shades the water: its surface, and its cut sides.

#include "common/read_gbuffer.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/ground_point.glsl"
#include "materials/noise.glsl"
#include "terrain/sampling.glsl"
#include "water/water.glsl"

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
Ripples read_ripples(Position position, Footprint footprint) {
    const vec3 TILES_PER_M = 1.0 / vec3(7.0, 61.0, 530.0), SLOPES = vec3(0.05, 0.028, 0.012);
    const Tiling ALONG_THE_WIND = Tiling(0.12, 7.0, 0.0, true, vec2(0.0));
    Ripples sum = Ripples(vec2(0.0), 0.0, vec2(0.0));
    vec3 fades = 1.0 - smoothstep(0.015, 0.1, footprint.width_m * TILES_PER_M), left = fades;
    do {
        float weight;
        vec3 scale = take_next(left, weight);
        HexMaps maps = HexMaps(NOISE_SLOT, ALONG_THE_WIND, dot(scale, TILES_PER_M), 1.0, 8.0, vec4(0.0), vec2(ZERO_SLOPE));
        MapFilter map = map_filter(NOISE_SLOT, footprint, maps.tiles_per_m);
        MapSample waves = read_plane(noise_map, noise_map, false, maps, map, plane_axes(UP, UP), position);
        sum.slope += weight * dot(scale, SLOPES) * waves.gradient.xy;
        sum.noise += 8.0 * weight * waves.scalars * vec2(dot(scale, vec3(0.8, 0.6, 0.0)), scale.z);
    } while (any_left(left));
    // Gusts leave some stretches smoother than others.
    sum.slope *= clamp(0.8 + 0.25 * sum.noise.y, 0.25, 1.4);
    sum.roughness = 0.16 + dot(1.0 - fades, vec3(0.1, 0.07, 0.05));
    return sum;
}

// The colours are spread over the depths that this water has, so kilometres of sea keep their shape.
vec3 body_color(float depth_m) {
    vec3 color = mix(OPEN, SHALLOW, exp(-depth_m / (3.0 + 0.045 * water_deepest_m)));
    color = mix(color, DEEP, smoothstep(0.05, 0.9, depth_m / water_deepest_m));
    return mix(color, BED, exp(-depth_m * vec3(1.6, 0.9, 0.7)));
}

// How much of a reflected ray the land around stops.
float hidden_by_land(vec2 post, vec3 reflected) {
    vec2 stride = reflected.xy / cell_m;
    float reach_m = 0.012 * length(half_size_m), rise = 0.0;
    for (int i = 0; i < 14; i++) {
        vec2 there = post + stride * reach_m;
        rise = max(rise, read_bathymetry(there).x / reach_m * on_raster(there / vec2(last_post)));
        reach_m *= 1.42;
    }
    return smoothstep(0.0, 0.04 + 0.2 * rise, 1.1 * rise - reflected.z);
}

// The sky or the land that the surface reflects.
vec3 reflection(Pixel pixel, vec2 post, vec3 normal, float roughness) {
    vec3 reflected = reflect(pixel.direction, normal);
    reflected.z = abs(reflected.z);
    vec3 land = evaluate_lighting(Material(FAR_SHORE, normalize(UP - reflected), 1.0, 1.0), 0.0, vec2(0.6, 1.0));
    land = aerial_perspective(land, haze, pixel.point_eye, reflected, 1500.0);
    return mix(sky_radiance(reflected, reflected.z + 0.1 * roughness), land, hidden_by_land(post, reflected));
}

void main() {
    Pixel pixel = read_pixel();
    bool is_side = pixel.detail.x == CUT_SIDE.x;
    vec2 post = post_under(pixel.point_eye);
    float under_m = max(water_top_eye() - pixel.point_eye.z, 0.0) / exaggeration;
    float depth_m = is_side ? 2.0 + 0.02 * water_deepest_m + 0.8 * under_m : unpack_depth(pixel.detail);
    pixel.detail = vec2(0.0);

    vec3 normal = is_side ? side_normal(pixel.point_eye) : UP;
    float on_top = normal.z;
    Footprint footprint = pixel_footprint(pixel.size_m, pixel.direction, UP);
    float foam_band_m = 1.2 + 0.8 * footprint.width_m;
    // At a grazing angle the ripples are filtered for more of the pixel's length than the ground is.
    footprint.width_m *= inversesqrt(sqrt(max(abs(pixel.direction.z), 0.01)));
    Ripples ripples = read_ripples(Position(eye_anchor, eye_from_anchor + pixel.point_eye), footprint);

    // Foam keeps to a band along the shore, however gently the bed falls; from afar it is a faint line.
    vec2 bed_rise = read_slopes(post, pixel.size_m).xy;
    float shore_m = depth_m * exaggeration / max(length(bed_rise), 0.02);
    float foam = on_top * (1.0 - smoothstep(0.0, 1.0, shore_m / foam_band_m * max(1.1 + 0.55 * ripples.noise.x, 0.5)));
    foam *= clamp(0.45 + 0.4 * ripples.noise.x, 0.0, 1.0) * (0.35 + 0.65 * 1.2 / foam_band_m);
    vec3 albedo = mix(body_color(depth_m), vec3(0.8), foam);
    Material water = Material(albedo, normalize(normal - vec3(ripples.slope * on_top, 0.0)), ripples.roughness, 1.0);
    float sun = is_side ? 1.0 : light_visibility(post, pixel.point_eye, depth_m * exaggeration).x;

    // The bed's shape shows faintly, and light spreads under the surface, so shadows there are pale.
    vec3 bed_normal = normalize(normal - on_top * vec3(0.45 * bed_rise / (1.0 + 0.5 * length(bed_rise)) + 1.5 * ripples.slope, 0.0));
    vec3 radiance = evaluate_lighting(Material(albedo, bed_normal, 1.0, 1.0), 0.0, vec2(0.2 + 0.8 * sun, 1.0));
    radiance += (1.0 - on_top) * evaluate_lighting(Material(albedo, UP, 1.0, 0.0), 0.0, vec2(0.35, 1.0));

    // The Fresnel term of Schlick 1994. Unseen ripples lean toward a low eye, which holds it below 1.
    float mirror = (1.0 - foam) * on_top;
    float grazing = 1.0 - clamp(abs(dot(pixel.direction, water.normal)) + 0.2 * water.roughness, 0.0, 1.0);
    radiance = mix(radiance, reflection(pixel, post, water.normal, water.roughness), mirror * (0.02 + 0.98 * pow(grazing, 5.0)));
    float glint = 0.5 * ggx_specular(water.normal, pixel.direction, water.roughness) * max(sun_direction.z, 0.0);
    radiance += sun_light * (glint / (1.0 + 0.4 * glint) * sun * mirror);

    pixel.distance_m *= is_side ? CUT_HAZE : 1.0;
    write_pixel(pixel, Surface(water, normal, sun, LABEL_WATER, vec3(0.0, 0.25, 0.6), vec3(1.0 / 3.0)), radiance);
}
