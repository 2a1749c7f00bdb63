// Marches each ray through the cloud layer. Clear air is crossed by sphere tracing (Hart 1996). A cloud is
// so dense that a few lit samples at its surface are all that can be seen of it.

#include <GBufferBlock>
#include <GridBlock>
#include <WaterImageBlock>
#include "clouds/clouds.glsl"
#include "lighting/background.glsl"
#include "post/tonemap.glsl"

layout(location = 0) out vec4 result;
layout(location = 1) out vec4 cloudy_sky_out;

const float FARTHEST_KM = 110.0;
// The billows repeat a whole number of times across the map, at this scale and at 3.25 times it.
const float BILLOW_TEXELS_PER_KM = 40.0, BILLOW_KM = 0.42, MEAN_BILLOW = 0.36;
const float SPACING = FINE_CLOUDS == 1 ? 0.45 : 1.0;
const int MOST_STEPS = FINE_CLOUDS == 1 ? 56 : 36;
const float MOST_SAMPLES = 3.0;  // Each counts as `SPACING`.

// From about -0.4 on a billow to 0.5 in a crease.
float billow(vec3 point_km, float texels_per_km) {
    vec3 texel = vec3(point_km.xy, point_km.z - cloud_rise_km) * texels_per_km;
    float layer = floor(texel.z);
    vec2 pair = textureLod(cloud_billows, (texel.xy + layer * vec2(CLOUD_LAYER_X, CLOUD_LAYER_Y)) / float(CLOUD_SIDE), 0.0).rg;
    return mix(pair.x, pair.y, texel.z - layer) - MEAN_BILLOW;
}

// The distance to the heaps of spheres, from the map's `slices`. A block has clouds only over itself.
float heap_distance_km(vec3 point_km, vec4 slices) {
    vec3 shares = (point_km.z - cloud_slices_km.xyz) / (cloud_slices_km.yzw - cloud_slices_km.xyz);
    float distance_km = slices.x + dot(slices.yzw - slices.xyz, clamp(shares, 0.0, 1.0));
#if BLOCK
    vec2 past_km = abs(point_km.xy - cloud_eye_km.xy + eye_xy * cloud_km_per_m) - half_size_m * cloud_km_per_m;
    distance_km += (0.3 - cloud_distance_offsets_km.x) * smoothstep(-1.0, 0.5, max(past_km.x, past_km.y));
#endif
    return max(distance_km, point_km.z - cloud_slices_km.w + 0.2);
}

// The heaps are cut off at a flat base. Billows are strong on top, and weak there.
float cloud_distance_km(vec3 point_km, vec4 slices, float billows) {
    float side_km = heap_distance_km(point_km, slices) + BILLOW_KM * billows, base_km = 0.07 - point_km.z + 0.1 * billows;
    float blend_km = max(0.08 - abs(side_km - base_km), 0.0);
    return max(side_km, base_km) + 3.0 * blend_km * blend_km;
}

// The two distances at which a ray crosses a height, as the planet curves away under it. Equal if it does not.
vec2 crossings_km(float height_km, float rise, float bend) {
    float discriminant = rise * rise + 4.0 * bend * height_km;
    float q = -0.5 * (rise + (rise < 0.0 ? -1.0 : 1.0) * sqrt(max(discriminant, 1e-12)));
    vec2 roots = vec2(q / bend, -height_km / q);
    return discriminant < 0.0 ? vec2(-1.0) : vec2(min(roots.x, roots.y), max(roots.x, roots.y));
}

// Where a ray enters the layer, and where it leaves.
vec2 span_km(vec3 origin_km, vec3 direction, float bend) {
    vec2 base = crossings_km(-origin_km.z, direction.z, bend), top = crossings_km(cloud_slices_km.w - origin_km.z, direction.z, bend);
    vec2 span = origin_km.z < 0.0 ? vec2(base.y, top.y) : vec2(max(top.x, 0.0), base.x > 0.0 ? base.x : top.y);
#if BLOCK
    vec2 along = direction.xy + 1e-9, to_middle = (cloud_eye_km.xy - origin_km.xy - eye_xy * cloud_km_per_m) / along;
    vec2 half_km = (half_size_m * cloud_km_per_m + 0.5) / abs(along), enter = to_middle - half_km, leave = to_middle + half_km;
    return vec2(max(span.x, max(enter.x, enter.y)), min(span.y, min(leave.x, leave.y)));
#else
    return vec2(span.x, min(span.y, FARTHEST_KM / length(direction.xy + 1e-9)));
#endif
}

// About how much cloud lies between a point and the sun, from the distance field at three points on the way.
float depth_toward_sun(vec3 point_km, float distance_km, float billows) {
    vec3 middle_km = point_km + 0.3 * sun_direction, far_km = point_km + 0.9 * sun_direction;
    float middle = cloud_distance_km(middle_km, cloud_distances_km(middle_km.xy), 0.0);
    float far = cloud_distance_km(far_km, cloud_distances_km(far_km.xy), 0.0);
    float near = 0.2 * (middle - distance_km) + 0.36 * (billow(point_km + 0.07 * sun_direction, BILLOW_TEXELS_PER_KM) - 0.8 * billows);
    return dot(max(vec3(1.05, 0.45, 0.3) - vec3(near, middle, far) / vec3(0.07, 0.25, 0.5), 0.0), vec3(1.1, 2.2, 2.2));
}

// The light that a point of a cloud sends along a ray. `forward` is the phase function's peak toward the sun.
vec3 cloud_radiance(float height_km, vec4 slices, float billows, float depth, float forward) {
    // Light that has scattered many times reaches far deeper than the direct beam.
    float sun = (0.26 + forward) / (1.0 + depth * depth * (1.0 + depth)) + 0.24 / (1.0 + 0.65 * depth);
    // Creases are dark, and so is the base under the tallest part of a cloud.
    float high = smoothstep(0.0, 0.65, height_km);
    float thin = smoothstep(-0.45, 0.5, dot(slices.yz - cloud_distance_offsets_km.yz + cloud_distance_offsets_km.w, vec2(0.5)));
    float open = mix(0.34 + 0.5 * thin, 1.0, high) * (0.95 - 0.8 * billows);
    return open * (cloud_sun_light * sun + vec3(0.66, 0.68, 0.62) * (sky_light_mean + sky_light_slope[2] * (0.3 + 0.7 * high)));
}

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

// The radiance and the opacity of the clouds along a ray, and their mean distance.
vec4 march(vec3 origin_eye, vec3 direction, bool is_seen, out float mean_km) {
    vec3 origin_km = cloud_eye_km + origin_eye * cloud_km_per_m;
    float bend = max(curvature_drop_m(direction.xy) / cloud_km_per_m, 1e-9);
    vec2 span = is_seen ? span_km(origin_km, direction, bend) : vec2(0.0);
    float toward_sun = dot(direction, sun_direction);
    float spread = inversesqrt(1.42 - 1.3 * toward_sun), forward = 0.085 * spread * spread * spread;

    // Edges and billows are never sharper than a texel of the image.
    float blur_km = 0.6 * cloud_image_step * pixel_m(0.0) * cloud_km_per_m;
    float blur_per_km = 0.6 * cloud_image_step * (pixel_m(1.0) - pixel_m(0.0));

    // Samples keep to marks along the ray, so they do not jump about as the clouds drift.
    float mark_km = 1.35 * SPACING * (0.055 + blur_km + blur_per_km * span.x), growth = 0.7 * SPACING * blur_per_km;

    vec3 light = vec3(0.0);
    float along_km = span.x, marks = 0.0, skipped = 0.0, clear = 1.0, samples = 0.0;
    int steps = 0;
    mean_km = 0.0;
    do {
        vec3 point_km;
        vec4 slices;
        float distance_km, billows, soft_km;
        do {
            marks += skipped;  // At the end of the body, llvmpipe 22 would move rays that have left the loops.
            along_km = span.x + marks * mark_km * (1.0 + growth * marks);
            point_km = origin_km + direction * along_km + vec3(0.0, 0.0, bend * along_km * along_km);
            billows = billow(point_km, BILLOW_TEXELS_PER_KM);
            slices = cloud_distances_km(point_km.xy);
            distance_km = cloud_distance_km(point_km, slices, billows);
            // Rising tops are crisp, and the lower edges are frayed.
            soft_km = max(0.075 - 0.08 * point_km.z, 0.03) + blur_km + blur_per_km * along_km;
            skipped = max(ceil((distance_km - 0.2 * soft_km) / (mark_km * (1.0 + 2.0 * growth * marks))), 1.0);
            steps++;
        } while (distance_km > 0.8 * soft_km && along_km < span.y && steps < MOST_STEPS);

        // A sample that has gone past the surface is lit at the surface, or the marks would show as bands.
        float past_km = clamp(0.5 * soft_km - distance_km, 0.0, 0.7 * mark_km / SPACING);
        point_km -= 1.3 * past_km * direction;
        billows = billow(point_km, BILLOW_TEXELS_PER_KM);

        float sharpness = 1.0 / (1.0 + 8.0 * (blur_km + blur_per_km * along_km));
        float fine = billow(point_km, 3.25 * BILLOW_TEXELS_PER_KM) * sharpness * sharpness;
        float inside = (0.8 * soft_km - distance_km - 0.24 * fine - 0.025) / (2.2 * soft_km);
        // Later samples count for more, so that a ray that grazes a base does not run out of them.
        inside += 0.05 * samples * samples * samples * samples;
        // One at the very edge counts only in part, or the clouds would flicker as they drift.
        float share = span.x < span.y ? clamp(2.0 - 2.5 * distance_km / soft_km, 0.0, 1.0) : 0.0;
        float opacity = (FINE_CLOUDS == 1 ? 0.66 : 0.95) * share * smoothstep(0.0, 1.0, inside);
        float depth = depth_toward_sun(point_km, distance_km + past_km, billows) * (1.0 + 1.1 * fine);
        light += clear * opacity * cloud_radiance(point_km.z, slices, billows + 0.55 * fine, depth, forward);
        mean_km += clear * opacity * along_km;
        clear *= 1.0 - opacity;
        samples += SPACING * share;
    } while (along_km < span.y && clear > 0.06 && steps < MOST_STEPS && samples < MOST_SAMPLES);

    float seen = max(1.0 - clear, 1e-6);
    mean_km /= seen;
    // A ray that has used up its samples within a cloud goes no further.
    return vec4(light / seen, min((1.0 - clear) / mix(0.94, 0.5, smoothstep(1.5, MOST_SAMPLES, samples)), 1.0));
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
    vec4 cloud = march(origin_eye, direction, is_seen, distance_km);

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
