// From linear light to the picture's sRGB.

#include <ExposureBlock>
#include <NeutralLightBlock>
#include "common/srgb.glsl"
#include "common/view.glsl"

// One level of noise hides the steps in the sky.
vec3 dithered(vec3 color) {
    return color + (pixel_noise(gl_FragCoord.xy) - 0.5) / 255.0;
}

// A filmic curve with a toe, a long straight part, and a shoulder that keeps the shape of sunlit snow. It
// includes the sRGB encoding.
vec3 tone_curve(vec3 radiance) {
    vec3 x = max(radiance * exposure_gain, 0.0);
    vec3 root = sqrt(1.0 - 1.0 / (1.0 + x * (1.15 + x * (0.8 + 1.1 * x))));
    return root * (1.13 - 0.13 * root);
}

vec3 tonemap(vec3 radiance) {
#if NEUTRAL_LIGHT
    return srgb_from_linear(radiance * exposure_gain);
#endif
    return dithered(tone_curve(radiance));
}

// The curve's inverse, by Cardano's formula for the cubic.
vec3 radiance_from_tonemapped(vec3 color) {
#if NEUTRAL_LIGHT
    return linear_from_srgb(color) / exposure_gain;
#endif
    const float SHIFT = 0.8 / 3.3, P = 1.15 / 3.3 - SHIFT * SHIFT;
    vec3 root = (1.13 - sqrt(1.2769 - 0.52 * min(color, 0.998))) / 0.26;
    vec3 q = (root * root / (1.0 - root * root) + 1.15 * SHIFT) / 2.2 - SHIFT * SHIFT * SHIFT;
    vec3 u = pow(q + sqrt(q * q + P * P * P), vec3(1.0 / 3.0));
    return max(u - P / u - SHIFT, 0.0) / exposure_gain;
}
