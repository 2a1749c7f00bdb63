// Paints the land beyond the terrain's edge over the sky: a plain whose hills are only shading.

#include <FarLandBlock>
#include "common/read_gbuffer.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/relief.glsl"
#include "terrain/past_edge.glsl"

// The map is turned, so that its repeats do not line up along the terrain's edge.
const mat2 TURNED = mat2(0.8, 0.6, -0.6, 0.8);

struct Hills {
    vec2 slope;  // Along the turned axes.
    float height, tone;
    float wooded;  // A noise with a standard deviation of about 1, whose forms are as small as real stands.
};

// Near the eye, smaller forms are added.
Hills read_hills(vec2 place, Footprint footprint) {
    vec4 sum = vec4(0.0), gains = vec4(8.0), wooded_gains = vec4(4.5, 4.5, -4.0, -3.2);
    float tiles_per_m = far_land_tiles_per_m, fade = 1.0, wooded = 0.0;
    do {
        MapFilter map = map_filter(RELIEF_SLOT, footprint, tiles_per_m);
        vec4 texel = fade * (sample_map(relief_maps, map, TURNED * place * tiles_per_m, mat3x2(TURNED)) - ZERO_SLOPE);
        sum += gains * texel;
        wooded += dot(wooded_gains, texel);
        gains = vec4(8.0, 8.0, 3.0, 2.6);
        wooded_gains = vec4(0.0, 0.0, -2.5, -4.5);
        tiles_per_m *= 17.3;
        fade = 1.0 - smoothstep(0.005, 0.012, footprint.width_m * tiles_per_m);
    } while (fade > 0.0 && tiles_per_m < 0.5);
    return Hills(sum.xy, sum.z, sum.w, wooded);
}

void main() {
    vec3 direction = read_pixel().direction;
    // It keeps well under an eye that is down in a valley, or it would be nearer than the ridges that hide it.
    float depth_m = level_depth_m(gl_FragCoord.xy, min(min(far_land_z - eye_z, 0.7 * (far_land_lowest_z - eye_z)), -2.0));
    if (depth_m <= 0.0) discard;
    depth_m = min(depth_m, 1e7);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    float distance_m = depth_m * length(pixel_ray(gl_FragCoord.xy));

    Footprint footprint = pixel_footprint(pixel_m(depth_m), direction, vec3(0.0, 0.0, 1.0));
    Hills hills = read_hills(eye_xy + point_eye.xy, footprint);
    vec3 albedo = mix(far_land_low_albedo, far_land_high_albedo, smoothstep(-0.6, 1.6, hills.height - 0.6 * hills.tone));
    // As on the terrain, open ground is lush beside the stands, and dry further out.
    albedo *= 1.0 + far_land_drying * clamp(-0.2 - 0.5 * hills.wooded + 0.35 * hills.height, -1.0, 1.0);
    float blur = 0.15 + 60.0 * footprint.width_m * far_land_tiles_per_m;
    float canopy = far_land_canopy.a * smoothstep(-blur, blur, hills.wooded - far_land_stand_noise);
    albedo = mix(albedo, far_land_canopy.rgb, canopy) * (1.0 + 0.12 * hills.tone + 0.06 * hills.height);
    // Woods show a slope more than bare ground does.
    vec2 slope = (far_land_slope * hills.slope + 0.25 * canopy * clamp(hills.slope, -0.8, 0.8)) * TURNED;
    Material land = Material(albedo, normalize(vec3(-slope, 1.0)), 1.0, 1.0);
    vec3 radiance = evaluate_lighting(land, 0.0, vec2(cloud_sun_visibility(point_eye), 1.0));
    vec3 extinction = haze * haze_past_edge(point_eye);
    // A veil is grey. With the air's own blue, a dark plain would look like a sea.
    extinction = far_land_haze * mix(extinction, extinction.ggg, 1.0 - 1.0 / (far_land_haze * far_land_haze));
    // It fades into the sky's own horizon.
    write_radiance(mix(sky_radiance(direction, 0.0), radiance, haze_transmittance(extinction, point_eye, direction, distance_m)));
}
