// What shading needs of the clouds: their shadows, their image and their reflection.

#include <CloudBlock>
#include <CloudImageBlock>
#include <DaylightBlock>
#include "lighting/atmosphere.glsl"

// The signed distance to the clouds at each of the map's four heights.
vec4 cloud_distances_km(vec2 place_km) {
    return textureLod(cloud_map, place_km * cloud_maps_per_km, 0.0) - cloud_growth_km;
}

// The share of the sun that reaches a point below the layer. A low sun meets the clouds' sides too.
float cloud_sun_visibility(vec3 point_eye) {
#if CLOUD_SHADOWS
    vec3 point_km = cloud_eye_km + point_eye * cloud_km_per_m;
    float rise = max(sun_direction.z, 0.08);
    vec4 distances_km = cloud_distances_km(point_km.xy + sun_direction.xy * ((0.25 - point_km.z) / rise));
    return 0.15 + 0.85 * smoothstep(-0.09, 0.09, min(distances_km.x, distances_km.y) - 0.025 / rise);
#else
    return 1.0;
#endif
}

vec2 cloud_image_uv(vec2 pixel) {
    return (pixel - cloud_image_corner) * cloud_image_uv_per_pixel;
}

// A flight's edges are drawn soft, so that they move smoothly. They are made steeper here, between the texels.
vec4 read_cloud_image(vec2 pixel) {
    vec4 cloud = textureLod(cloud_image, cloud_image_uv(pixel), 0.0);
    return FINE_CLOUDS == 1 ? cloud : cloud * (cloud.a * (3.0 - 2.0 * cloud.a));
}

vec3 behind_cloud(vec3 radiance, vec4 cloud) {
    return radiance * (1.0 - cloud.a) + cloud.rgb;
}

// The sky that this pixel of water mirrors, with its clouds. `reflected` is the way that ripples turn the
// ray, and `spread` how far those too small to see scatter it, in radians.
vec3 reflected_sky(vec3 direction, vec3 reflected, float spread) {
    vec3 sky = sky_radiance(reflected, reflected.z);
#if CLOUDS
    vec4 cloud = cloud_cover * vec4(0.16 * cloud_sun_light + 0.45 * (sky_light_mean + 0.5 * sky_light_slope[2]), 1.0);
#if CLOUDS_MIRRORED
    float down = clamp((reflected.z + direction.z) / pixel_size, -2.0 * cloud_image_step, 2.0 * cloud_image_step);
    cloud = mix(read_cloud_image(gl_FragCoord.xy + vec2(0.0, down)), cloud, smoothstep(0.0, 0.15, spread));
#endif
    sky = behind_cloud(sky, cloud);
#endif
    return sky;
}
