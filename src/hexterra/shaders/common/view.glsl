// The camera. A name that ends in _eye is in metres from the eye, along the world's axes.

#include <ViewBlock>

// The way that a pixel looks, scaled to one metre of depth.
vec3 pixel_ray(vec2 pixel) {
    return ORTHOGRAPHIC == 1 ? view_axis : eye_from_pixel * vec3(pixel, 1.0);
}

vec3 pixel_point_eye(vec2 pixel, float depth_m) {
    vec3 through_pixel = eye_from_pixel * vec3(pixel, 1.0);
    return ORTHOGRAPHIC == 1 ? through_pixel + view_axis * depth_m : through_pixel * depth_m;
}

// How many metres a pixel spans at a depth.
float pixel_m(float depth_m) {
    return ORTHOGRAPHIC == 1 ? pixel_size : pixel_size * depth_m;
}

// The sums are in a fixed order, so that equal points give equal bits in every program.
vec4 project(vec3 point_eye) {
    precise vec4 clip = (clip_from_eye[0] * point_eye.x + clip_from_eye[1] * point_eye.y)
                      + (clip_from_eye[2] * point_eye.z + clip_from_eye[3]);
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
