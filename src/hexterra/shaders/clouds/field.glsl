// The clouds' shape and light, for the rays that march through them.

#include <GridBlock>
#include "clouds/clouds.glsl"

const float FARTHEST_KM = 110.0;
const float LEAST_CLEAR = 0.15;  // With this much of it left, a ray counts as wholly stopped.
// The billows repeat a whole number of times across the map, at both scales.
const float BILLOW_TEXELS_PER_KM = 40.0, FINE_TEXELS_PER_KM = 130.0, BILLOW_KM = 0.42, MEAN_BILLOW = 0.36;

// A ray in the layer's space, where it curves up as the planet falls away.
struct Ray {
    vec3 origin_km, direction;
    float bend;
    float blur_km, blur_per_km;  // What a texel of the image blurs at the origin, and for each kilometre beyond.
    float forward;  // The phase function's peak toward the sun.
};

Ray cloud_ray(vec3 origin_eye, vec3 direction) {
    float bend = max(curvature_drop_m(direction.xy) / cloud_km_per_m, 1e-9);
    vec2 blur = 0.6 * cloud_image_step * vec2(pixel_m(0.0) * cloud_km_per_m, pixel_m(1.0) - pixel_m(0.0));
    float spread = inversesqrt(1.42 - 1.3 * dot(direction, sun_direction));
    return Ray(cloud_eye_km + origin_eye * cloud_km_per_m, direction, bend, blur.x, blur.y, 0.085 * spread * spread * spread);
}

vec3 point_on_km(Ray ray, float along_km) {
    return ray.origin_km + ray.direction * along_km + vec3(0.0, 0.0, ray.bend * along_km * along_km);
}

float blur_on_km(Ray ray, float along_km) {
    return ray.blur_km + ray.blur_per_km * along_km;
}

// From about -0.4 on a billow to 0.5 in a crease. As `blur_km` grows, the smallest billows fade out and then the rest.
float billow(vec3 point_km, float texels_per_km, float blur_km) {
    vec3 texel = vec3(point_km.xy, point_km.z - cloud_rise_km) * texels_per_km;
    float layer = floor(texel.z);
    vec4 pairs = textureLod(cloud_billows, (texel.xy + layer * vec2(CLOUD_LAYER_X, CLOUD_LAYER_Y)) / float(CLOUD_SIDE), 0.0);
    float blur = blur_km * texels_per_km;
    vec2 pair = mix(pairs.rg, pairs.ba, min(1.5 * blur, 1.0));
    // Billows hide the creases between them, so from afar a cloud is larger and brighter than its mean.
    return mix(mix(pair.x, pair.y, texel.z - layer) - MEAN_BILLOW, -0.1, clamp(0.1 * blur - 0.1, 0.0, 1.0));
}

// The distance to the heaps of spheres, from the map's `slices`. A block has clouds only over itself.
float heap_distance_km(vec3 point_km, vec4 slices) {
    vec3 shares = (point_km.z - cloud_slices_km.xyz) * cloud_slices_per_km;
    float distance_km = slices.x + dot(slices.yzw - slices.xyz, clamp(shares, 0.0, 1.0));
#if BLOCK
    vec2 past_km = abs(point_km.xy - cloud_eye_km.xy + eye_xy * cloud_km_per_m) - half_size_m * cloud_km_per_m;
    distance_km += (0.75 + cloud_growth_km.x) * smoothstep(-1.0, 0.5, max(past_km.x, past_km.y));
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
vec2 span_km(Ray ray) {
    vec3 origin_km = ray.origin_km, direction = ray.direction;
    vec2 base = crossings_km(-origin_km.z, direction.z, ray.bend), top = crossings_km(cloud_slices_km.w - origin_km.z, direction.z, ray.bend);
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
float depth_toward_sun(vec3 point_km, float distance_km, float billows, float blur_km) {
    vec3 middle_km = point_km + 0.3 * sun_direction, far_km = point_km + 0.9 * sun_direction;
    float middle = cloud_distance_km(middle_km, cloud_distances_km(middle_km.xy), 0.0);
    float far = cloud_distance_km(far_km, cloud_distances_km(far_km.xy), 0.0);
    float near = 0.2 * (middle - distance_km) + 0.36 * (billow(point_km + 0.07 * sun_direction, BILLOW_TEXELS_PER_KM, blur_km) - 0.8 * billows);
    return dot(max(vec3(1.05, 0.45, 0.3) - vec3(near, middle, far) / vec3(0.07, 0.25, 0.5), 0.0), vec3(1.1, 2.2, 2.2));
}

// The light that a point of a cloud sends along a ray.
vec3 cloud_radiance(float height_km, vec4 slices, float billows, float depth, float forward) {
    // Light that has scattered many times reaches far deeper than the direct beam.
    float sun = (0.26 + forward) / (1.0 + depth * depth * (1.0 + depth)) + 0.24 / (1.0 + 0.65 * depth);
    // Creases are dark, and so is the base under the tallest part of a cloud.
    float high = smoothstep(0.0, 0.65, height_km);
    float thin = smoothstep(-0.45, 0.5, dot(slices.yz + cloud_growth_km.yz - cloud_growth_km.w, vec2(0.5)));
    float open = mix(0.34 + 0.5 * thin, 1.0, high) * (0.95 - 0.8 * billows);
    return open * (cloud_sun_light * sun + vec3(0.66, 0.68, 0.62) * (sky_light_mean + sky_light_slope[2] * (0.3 + 0.7 * high)));
}
