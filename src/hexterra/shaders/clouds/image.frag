// Marches each ray through the cloud layer. Clear air is crossed by sphere tracing (Hart 1996). A cloud is
// so dense that a few lit samples at its surface are all that can be seen of it.

#include <GBufferBlock>
#include <WaterImageBlock>
#include "clouds/field.glsl"
#include "lighting/background.glsl"
#include "post/tonemap.glsl"
#if FINE_CLOUDS
#include "clouds/march_still.glsl"
#else
#include "clouds/march_flight.glsl"
#endif

layout(location = 0) out vec4 result;
layout(location = 1) out vec4 cloudy_sky_out;

// Among the pixels that read the texel here: the greatest depth, and that of any water or else 0.
vec2 depths_around_m(vec2 pixel) {
    vec2 depths_m = vec2(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = floor(clamp(pixel + cloud_image_step * (2.0 * vec2(i & 1, i >> 1) - 1.0), vec2(0.0), picture_px - 1.0)) + 0.5;
        bool is_water = CLOUDS_MIRRORED == 1 && texel_at(water_pixels, corner).r > 0.0;
        depths_m = max(depths_m, texel_at(gbuffer_depth, corner).r * vec2(1.0, is_water));
    }
    return depths_m;
}

void main() {
    vec2 pixel = cloud_image_corner + gl_FragCoord.xy * cloud_image_step;
    vec3 origin_eye = pixel_point_eye(pixel, 0.0), direction = normalize(pixel_ray(pixel));
    bool is_seen = true;
#if CLOUDS_ON_MAP
    origin_eye.z = (cloud_slices_km.w + 0.1 - cloud_eye_km.z) / cloud_km_per_m;
#endif
#if CLOUDS_BEHIND
    // Where the ground hides the clouds, the image is free to hold those that water mirrors.
    vec2 depths_m = depths_around_m(pixel);
    bool is_sky = depths_m.x > 1e20, is_mirrored = !is_sky && depths_m.y > 0.0;
    origin_eye = pixel_point_eye(pixel, is_mirrored ? depths_m.y : 0.0);
    direction.z = is_mirrored ? abs(direction.z) : direction.z;
    is_seen = is_sky || is_mirrored;
#endif
    float distance_km;
    Ray ray = cloud_ray(origin_eye, direction);
    vec4 cloud = march(ray, is_seen ? span_km(ray) : vec2(0.0), distance_km);

    // Far clouds fade into the sky, which is grey under a full cover.
    float distance_m = distance_km / cloud_km_per_m;
    vec3 point_eye = origin_eye + direction * distance_m;
    point_eye.z += curvature_drop_m(direction.xy * distance_m);
    float nearness = BLOCK == 1 ? 1.0 : max(1.0 - length(direction.xy) * distance_km / FARTHEST_KM, 0.0);
    vec3 transmittance = haze_transmittance(haze_for_eye(), point_eye, direction, distance_m) * nearness * sqrt(nearness);
    vec3 sky = sky_radiance(direction, max(direction.z, 0.0) * (1.0 - cloud_cover * cloud_cover * cloud_cover));
    result = vec4(mix(sky, cloud.rgb, transmittance), 1.0) * cloud.a;
#if CLOUDY_SKY
    cloudy_sky_out = vec4(tone_curve(behind_cloud(background_radiance(pixel, direction), result)), 1.0 - result.a);
#endif
}
