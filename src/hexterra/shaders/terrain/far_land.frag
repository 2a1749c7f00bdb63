// Paints the land beyond the terrain's edge over the sky: a plain whose hills are only shading.

#include <FarLandBlock>
#include "common/read_gbuffer.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/relief.glsl"
#include "terrain/past_edge.glsl"

void main() {
    vec3 direction = read_pixel().direction;
    float depth_m = level_depth_m(gl_FragCoord.xy, min(far_land_z - eye_z, -2.0));
    if (depth_m <= 0.0) discard;
    depth_m = min(depth_m, 1e7);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    float distance_m = depth_m * length(pixel_ray(gl_FragCoord.xy));

    // The hills' slope east and north, their height and their tone. The map is turned, so that its
    // repeats do not line up along the terrain's edge.
    const mat2 TURNED = mat2(0.8, 0.6, -0.6, 0.8);
    Footprint footprint = pixel_footprint(pixel_m(depth_m), direction, vec3(0.0, 0.0, 1.0));
    MapFilter map = map_filter(RELIEF_SLOT, footprint, far_land_tiles_per_m);
    vec2 tiles = TURNED * (eye_xy + point_eye.xy) * far_land_tiles_per_m;
    vec4 hills = 8.0 * (sample_map(relief_maps, map, tiles, mat3x2(TURNED)) - ZERO_SLOPE);
    vec3 albedo = mix(far_land_low_albedo, far_land_high_albedo, smoothstep(-0.6, 1.6, hills.z - 0.6 * hills.w));
    float blur = 0.25 + 60.0 * footprint.width_m * far_land_tiles_per_m;
    albedo = mix(albedo, far_land_canopy.rgb, far_land_canopy.a * smoothstep(-blur, blur, -hills.w - far_land_stand_noise));
    Material land = Material(albedo * (1.0 + 0.12 * hills.w + 0.06 * hills.z), normalize(vec3(-far_land_slope * (hills.xy * TURNED), 1.0)), 1.0, 1.0);
    vec3 radiance = evaluate_lighting(land, 0.0, vec2(cloud_sun_visibility(point_eye), 1.0));
    vec3 extinction = haze * haze_past_edge(point_eye);
    // A veil is grey. With the air's own blue, a dark plain would look like a sea.
    extinction = far_land_haze * mix(extinction, extinction.ggg, 1.0 - 1.0 / (far_land_haze * far_land_haze));
    // It fades into the sky's own horizon.
    write_radiance(mix(sky_radiance(direction, 0.0), radiance, haze_transmittance(extinction, point_eye, direction, distance_m)));
}
