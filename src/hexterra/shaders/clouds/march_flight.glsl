// The march of a flight. What a ray finds must change smoothly as it moves, or its texel would pop. So no step
// passes over an edge, no sample counts all at once, and nothing is sharper than a texel of the image.

#include "clouds/field.glsl"

const int MOST_STEPS = 56;
const float RUN_MARKS = 12.0;
const float MOST_STOPPED = 0.9;  // The share of a ray that one sample can stop.

// The radiance at a place on a ray, where the distance field is `distance_km` and the fine billows are `fine`.
vec3 radiance_on(Ray ray, float along_km, float distance_km, float fine) {
    vec3 point_km = point_on_km(ray, along_km);
    // Light changes faster across a billow than its shape does, so it is blurred more.
    float blur_km = 1.5 * blur_on_km(ray, along_km), billows = billow(point_km, BILLOW_TEXELS_PER_KM, blur_km);
    float depth = depth_toward_sun(point_km, distance_km, billows, blur_km) * (1.0 + 1.6 * fine);
    return cloud_radiance(point_km.z, cloud_distances_km(point_km.xy), billows + 0.8 * fine, depth, ray.forward);
}

// The radiance and the opacity of the clouds along a span of a ray, and their mean distance.
vec4 march(Ray ray, vec2 span, out float mean_km) {
    // Samples keep to marks along the ray, so they do not jump about as the clouds drift. The marks spread out.
    float mark_km = 0.06 + 1.6 * blur_on_km(ray, span.x), growth = 0.85 * ray.blur_per_km;
    float even_marks = max(span.y - span.x, 0.0) / mark_km, last_mark = even_marks / (0.5 + sqrt(0.25 + growth * even_marks));
    // The field is steeper than a true distance: upward, as the heaps are flattened, and near a billow.
    float stride = 1.0 - 0.3 * abs(ray.direction.z);

    vec3 light = vec3(0.0);
    float mark = 0.0, skipped = 0.0, left = 1.0 - LEAST_CLEAR;
    int steps = 0;
    mean_km = 0.0;
    do {
        // Cross the clear air, and then a run of samples. They are lit as one, at their mean place. Runs end at
        // fixed marks: if they ended where the cloud does, the light would jump as two of them joined.
        float run_opacity = 0.0;
        vec3 sums = vec3(0.0);
        bool is_open;
        do {
            mark += skipped;  // At the end of the body, llvmpipe 22 would move rays that have left the loops.
            float along_km = span.x + mark * mark_km * (1.0 + growth * mark), blur_km = blur_on_km(ray, along_km);
            vec3 point_km = point_on_km(ray, along_km);
            float distance_km = cloud_distance_km(point_km, cloud_distances_km(point_km.xy), billow(point_km, BILLOW_TEXELS_PER_KM, blur_km));
            // The marks are too far apart for the smallest of the fine billows.
            float sharpness = max(1.0 - 15.0 * blur_km, 0.0);
            float fine = sharpness * sharpness * billow(point_km, FINE_TEXELS_PER_KM, 1.0 / FINE_TEXELS_PER_KM);
            // Rising tops are crisp, and the lower edges are frayed.
            float soft_km = max(0.04 - 0.06 * point_km.z, 0.012) + 2.2 * blur_km;
            float gap_km = distance_km + 0.18 * sharpness * fine - 0.7 * soft_km;
            skipped = max(ceil(max(0.6 * gap_km, stride * gap_km - 0.12) / (mark_km * (1.0 + 2.0 * growth * mark))), 1.0);

            float density = MOST_STOPPED * smoothstep(0.0, 1.8, -gap_km / soft_km) * clamp(last_mark - mark, 0.0, 1.0);
            float stopped = min((left + LEAST_CLEAR) * density, left);
            // A sample that has gone past the surface is lit at the surface, or the marks would show as bands.
            float past_km = clamp(0.2 * soft_km - distance_km, 0.0, mark_km);
            sums += stopped * vec3(along_km - 1.3 * past_km, distance_km + past_km, fine);
            run_opacity += stopped;
            left -= stopped;
            steps++;
            is_open = left > 0.0 && mark + skipped < last_mark && steps < MOST_STEPS;
        } while (is_open && (run_opacity == 0.0 || floor(mark / RUN_MARKS) == floor((mark + skipped) / RUN_MARKS)));

        vec3 means = sums / max(run_opacity, 1e-6);
        light += run_opacity * radiance_on(ray, means.x, means.y, means.z);
        mean_km += sums.x;
    } while (left > 0.0 && mark + skipped < last_mark && steps < MOST_STEPS);

    float seen = max(1.0 - LEAST_CLEAR - left, 1e-6);
    mean_km /= seen;
    return vec4(light / seen, 1.0 - left / (1.0 - LEAST_CLEAR));
}
