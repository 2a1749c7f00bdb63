// What lies behind every surface and cloud: the sky, the land past the terrain's edge, or a block's table.

#include <BaseBlock>
#include <GridBlock>
#include "lighting/atmosphere.glsl"

// The signed distance from the block's outline.
float outside_block_m(vec2 place) {
    vec2 past = abs(place) - half_size_m;
#if RAGGED_BASE
    vec2 texels = vec2(textureSize(base_distance_map, 0));
    vec2 uv = 0.5 + place / half_size_m * vec2(0.5, -0.5) * (1.0 - 1.0 / texels);
    return length(vec3(max(past, 0.0), half_size_m.x * textureLod(base_distance_map, uv, 0.0).r));
#endif
    return length(max(past, 0.0)) + min(max(past.x, past.y), 0.0);
}

// A block stands on an unseen table, which is dark at the block's foot and softly shaded away from the sun.
float table_light(vec2 pixel, vec3 direction) {
    vec3 origin_eye = pixel_point_eye(pixel, 0.0);
    float reach_m = (block_floor_z - eye_z - origin_eye.z) / min(direction.z, -1e-6);
    vec2 place = eye_xy + origin_eye.xy + direction.xy * reach_m;
    float blur_m = 0.22 * block_height_m + 1e-9;
    float contact = 1.0 / (1.0 + max(outside_block_m(place), 0.0) / blur_m);
    float shadow = 1.0 - smoothstep(-1.0, 2.0, outside_block_m(place + 2.0 * blur_m * sun_bearing) / blur_m);
    return BLOCK == 1 && reach_m > 0.0 ? (1.0 - 0.55 * contact * contact) * (1.0 - 0.5 * shadow) : 1.0;
}

// The world goes on past a terrain's edge, as land that is too hazy to make out.
vec3 with_far_land(vec3 sky, vec3 direction) {
    float dip = CURVATURE == 1 ? 2.0 * sqrt(planet_bend * max(eye_z - haze_base_z, 0.0)) : 0.0;
    float below = max(-direction.z - dip, 0.0);
    return BLOCK == 1 || ORTHOGRAPHIC == 1 ? sky : mix(sky, far_land_light, 0.8 * below / (below + 0.05));
}

// The sun's light in the sky is these two times `sun_light`: a glow that the sky's table is too coarse to hold,
// and the disc, with its true radius of 0.27 degrees.
vec2 sun_glow_and_disc(vec3 direction) {
    vec3 off_sun = direction - sun_direction;
    float angle2 = dot(off_sun, off_sun);
    float glow = AIRLESS == 1 ? 0.0 : 2.5e-4 / (angle2 + 2e-4), disc = 40.0 * (1.0 - smoothstep(1.8e-5, 2.6e-5, angle2));
    return vec2(glow, disc) * smoothstep(-0.01, 0.0, direction.z);
}

// All but the sun's disc. It changes slowly across the picture.
vec3 background_radiance(vec2 pixel, vec3 direction) {
    vec3 sky = with_far_land(sky_radiance(direction, direction.z), direction) * table_light(pixel, direction);
    return sky + sun_light * sun_glow_and_disc(direction).x;
}
