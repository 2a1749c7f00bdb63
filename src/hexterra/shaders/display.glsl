// From linear light to the picture's bytes.

#include "view.glsl"

vec3 srgb_from_linear(vec3 color) {
    return mix(12.92 * color, 1.055 * pow(max(color, 0.0), vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}

// A filmic curve, straight to sRGB: a toe, a long straight part, and a shoulder that keeps the snow's
// shape. A level of noise hides the steps in the sky (Jimenez 2014, "Next Generation Post Processing in
// Call of Duty: Advanced Warfare": interleaved gradient noise).
vec3 developed(vec3 light) {
    vec3 x = max(light, 0.0);
    vec3 root = sqrt(1.0 - 1.0 / (1.0 + x * (1.15 + x * (0.8 + 1.1 * x))));
    float noise = fract(52.9829189 * fract(dot(mod(gl_FragCoord.xy + picture_corner, 256.0), vec2(0.06711056, 0.00583715))));
    return root * (1.13 - 0.13 * root) + (noise - 0.5) / 255.0;
}
