// The camera. A name that ends in _eye is in metres from the eye, along the world's axes.
//
// Points are in the flat world. Only the functions here bend them round the planet, and back.

#include <ViewBlock>

// How much lower a point is drawn, because the planet curves away from the eye.
float curvature_drop_m(vec2 point_eye) {
    precise float drop_m = planet_bend * (point_eye.x * point_eye.x + point_eye.y * point_eye.y);
    return CURVATURE == 1 ? drop_m : 0.0;
}

vec3 bent(vec3 point_eye) {
    precise float z = point_eye.z - curvature_drop_m(point_eye.xy);
    return CURVATURE == 1 ? vec3(point_eye.xy, z) : point_eye;
}

// What the G-buffer holds for a point.
float point_depth_m(vec3 point_eye) {
    return dot(bent(point_eye), view_axis);
}

// The way that a pixel looks, scaled to one metre of depth.
vec3 pixel_ray(vec2 pixel) {
    return ORTHOGRAPHIC == 1 ? view_axis : eye_from_pixel * vec3(pixel, 1.0);
}

vec3 pixel_point_eye(vec2 pixel, float depth_m) {
    vec3 through_pixel = eye_from_pixel * vec3(pixel, 1.0);
    vec3 drawn = ORTHOGRAPHIC == 1 ? through_pixel + view_axis * depth_m : through_pixel * depth_m;
    return vec3(drawn.xy, drawn.z + curvature_drop_m(drawn.xy));
}

// The depth at which a pixel's ray comes down to a level, such as the sea's. Negative if it never does.
float level_depth_m(vec2 pixel, float level_eye_z) {
    vec3 origin_eye = pixel_point_eye(pixel, 0.0), ray = pixel_ray(pixel);
    float above_m = origin_eye.z - level_eye_z, fall = -ray.z;
#if CURVATURE
    // The nearer root of a quadratic, in the form that keeps its precision.
    fall -= 2.0 * planet_bend * dot(origin_eye.xy, ray.xy);
    float discriminant = fall * fall - 4.0 * curvature_drop_m(ray.xy) * above_m;
    fall = discriminant < 0.0 ? 0.0 : 0.5 * (fall + sqrt(discriminant));
#endif
    return fall > 1e-12 ? above_m / fall : -1.0;
}

// The texel at a pixel's centre, in an unfiltered image of the picture's size. On llvmpipe, `texelFetch` is slower.
vec4 texel_at(sampler2D image, vec2 pixel) {
    return textureLod(image, pixel / picture_px, 0.0);
}

// How many metres a pixel spans at a depth.
float pixel_m(float depth_m) {
    return ORTHOGRAPHIC == 1 ? pixel_size : pixel_size * depth_m;
}

// The sums are in a fixed order, so that equal points give equal bits in every program.
vec4 project(vec3 point_eye) {
    precise vec4 clip = (clip_from_eye[0] * point_eye.x + clip_from_eye[1] * point_eye.y)
                      + (clip_from_eye[2] * bent(point_eye).z + clip_from_eye[3]);
    return clip;
}

// A value from 0 to 1 that neighbouring pixels do not share: interleaved gradient noise, from Jimenez 2014,
// "Next Generation Post Processing in Call of Duty: Advanced Warfare".
float dither(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// The same, fixed to the whole picture.
float pixel_noise(vec2 pixel) {
    return dither(vec2(ivec2(pixel + picture_corner) & 255));
}
