// The march of a still: a few samples, each lit by itself, with edges as crisp and frayed as a texel allows.

#include "clouds/field.glsl"

const float SPACING = 0.5;
const int MOST_STEPS = 56;
const float MOST_SAMPLES = 3.0;  // Each counts as `SPACING`.

// The radiance and the opacity of the clouds along a span of a ray, and their mean distance.
vec4 march(Ray ray, vec2 span, out float mean_km) {
    // Samples keep to marks along the ray, so that neighbouring rays agree.
    float mark_km = 1.35 * SPACING * (0.055 + blur_on_km(ray, span.x)), growth = 0.7 * SPACING * ray.blur_per_km;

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
            point_km = point_on_km(ray, along_km);
            billows = billow(point_km, BILLOW_TEXELS_PER_KM, 0.0);
            slices = cloud_distances_km(point_km.xy);
            distance_km = cloud_distance_km(point_km, slices, billows);
            // Rising tops are crisp, and the lower edges are frayed.
            soft_km = max(0.075 - 0.08 * point_km.z, 0.03) + blur_on_km(ray, along_km);
            skipped = max(ceil((distance_km - 0.2 * soft_km) / (mark_km * (1.0 + 2.0 * growth * marks))), 1.0);
            steps++;
        } while (distance_km > 0.8 * soft_km && along_km < span.y && steps < MOST_STEPS);

        // A sample that has gone past the surface is lit at the surface, or the marks would show as bands.
        float past_km = clamp(0.5 * soft_km - distance_km, 0.0, 0.7 * mark_km / SPACING);
        point_km -= 1.3 * past_km * ray.direction;
        billows = billow(point_km, BILLOW_TEXELS_PER_KM, 0.0);

        float sharpness = 1.0 / (1.0 + 8.0 * blur_on_km(ray, along_km));
        float fine = billow(point_km, FINE_TEXELS_PER_KM, 0.0) * sharpness * sharpness;
        float inside = (0.8 * soft_km - distance_km - 0.24 * fine - 0.025) / (2.2 * soft_km);
        // Later samples count for more, so that a ray that grazes a base does not run out of them.
        inside += 0.05 * samples * samples * samples * samples;
        // One at the very edge counts only in part.
        float share = span.x < span.y ? clamp(2.0 - 2.5 * distance_km / soft_km, 0.0, 1.0) : 0.0;
        float opacity = 0.66 * share * smoothstep(0.0, 1.0, inside);
        float depth = depth_toward_sun(point_km, distance_km + past_km, billows, 0.0) * (1.0 + 1.1 * fine);
        light += clear * opacity * cloud_radiance(point_km.z, slices, billows + 0.55 * fine, depth, ray.forward);
        mean_km += clear * opacity * along_km;
        clear *= 1.0 - opacity;
        samples += SPACING * share;
    } while (along_km < span.y && clear > LEAST_CLEAR && steps < MOST_STEPS && samples < MOST_SAMPLES);

    float seen = max(1.0 - clear, 1e-6);
    mean_km /= seen;
    // A ray that has used up its samples within a cloud goes no further.
    return vec4(light / seen, min((1.0 - clear) / mix(1.0 - LEAST_CLEAR, 0.5, smoothstep(1.5, MOST_SAMPLES, samples)), 1.0));
}
