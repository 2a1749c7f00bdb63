// The camera. A name that ends in _eye is in metres from the eye, along the world's axes.

uniform mat4 clip_from_eye;
uniform vec3 view_axis;
uniform mat3 origin_from_pixel;
uniform mat3 ray_from_pixel;
uniform vec2 pixel_size;  // Metres that a pixel spans: at depth 0, and more for each metre of depth.
uniform vec2 picture_corner;
uniform float eye_z;

// The way that a pixel looks, scaled to one metre of depth.
vec3 pixel_ray(vec2 pixel) {
    return ray_from_pixel * vec3(pixel, 1.0);
}

vec3 pixel_point_eye(vec2 pixel, float depth_m) {
    return origin_from_pixel * vec3(pixel, 1.0) + pixel_ray(pixel) * depth_m;
}

float pixel_m(float depth_m) {
    return pixel_size.x + pixel_size.y * depth_m;
}

// In a fixed order, so that equal points give equal bits in every program.
vec4 project(vec3 point_eye) {
    precise vec4 clip = (clip_from_eye[0] * point_eye.x + clip_from_eye[1] * point_eye.y)
                      + (clip_from_eye[2] * point_eye.z + clip_from_eye[3]);
    return clip;
}
