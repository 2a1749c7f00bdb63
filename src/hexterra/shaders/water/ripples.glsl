// The wind's ripples, and the direction in which they reflect a ray.

#include <SeaBlock>
#include "common/pixel.glsl"
#include "materials/noise.glsl"
#include "terrain/grid.glsl"

const vec3 UP = vec3(0.0, 0.0, 1.0);

struct Ripples {
    vec2 slope;
    float unseen_slope;  // The standard deviation of those that are too small to see.
    float noise;         // Of about a metre, with a standard deviation of 1.
};

// 1 on an open sea, and 0 on sheltered water.
float exposure_to_wind(vec3 point_eye) {
    return abs(eye_z + point_eye.z - sea_level_m * exaggeration) < 0.5 + 1e-5 * length(point_eye) ? sea_openness : 0.0;
}

// The surface's normal without ripples, as it is drawn round the planet.
vec3 level_normal(vec3 point_eye) {
    return CURVATURE == 1 ? normalize(vec3(2.0 * planet_bend * point_eye.xy, 1.0)) : UP;
}

// Three scales, hex-tiled. Each fades out before its crests shrink to a pixel, so none sparkles.
Ripples read_ripples(Pixel pixel, float wind) {
    const vec3 TILES_PER_M = 1.0 / vec3(7.0, 61.0, 1300.0);
    const Tiling ALONG_THE_WIND = Tiling(0.12, 7.0, 0.0, true, vec2(0.0));
    Position position = Position(eye_anchor, eye_from_anchor + pixel.point_eye);
    Footprint footprint = pixel_footprint(pixel.size_m, pixel.direction, UP);
    // At a grazing angle the ripples are filtered for more of the pixel's length than the ground is.
    footprint.width_m *= inversesqrt(sqrt(max(abs(pixel.direction.z), 0.01)));

    vec3 slopes = mix(vec3(0.008, 0.002, 0.0), vec3(0.075, 0.055, 0.012), wind);
    vec3 fades = 1.0 - smoothstep(0.015, 0.1, footprint.width_m * TILES_PER_M), left = fades;
    vec2 slope = vec2(0.0), noise = vec2(0.0);
    do {
        float weight;
        vec3 scale = take_next(left, weight);
        HexMaps maps = HexMaps(NOISE_SLOT, ALONG_THE_WIND, dot(scale, TILES_PER_M), 1.0, 8.0, vec4(0.0), vec2(ZERO_SLOPE));
        MapFilter map = map_filter(NOISE_SLOT, footprint, maps.tiles_per_m);
        MapSample waves = read_plane(noise_map, noise_map, false, maps, map, plane_axes(UP, UP), position);
        slope += weight * dot(scale, slopes) * waves.gradient.xy;
        noise += 8.0 * weight * waves.scalars * vec2(dot(scale, vec3(0.8, 0.6, 0.0)), scale.z);
    } while (any_left(left));
    // Gusts ruffle some stretches of a lake, and leave the rest as a mirror.
    float gust = mix(0.6 + 2.4 * smoothstep(0.3, 1.8, noise.y), clamp(1.0 + 0.16 * noise.y, 0.5, 1.4), wind);
    vec3 unseen = slopes * (1.0 - 0.7 * fades);
    return Ripples(gust * slope, gust * sqrt(dot(unseen, unseen) + 0.004 * wind * wind * (1.0 - fades.x)), noise.x);
}
