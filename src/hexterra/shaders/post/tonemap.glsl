// From linear light to the picture's sRGB.

#include <ExposureBlock>
#include "common/view.glsl"

// A filmic curve with a toe, a long straight part, and a shoulder that keeps the shape of sunlit snow. It
// includes the sRGB encoding. One level of dither hides the steps in the sky.
vec3 tonemap(vec3 radiance) {
    vec3 x = max(radiance * exposure_gain, 0.0);
    vec3 root = sqrt(1.0 - 1.0 / (1.0 + x * (1.15 + x * (0.8 + 1.1 * x))));
    return root * (1.13 - 0.13 * root) + (pixel_noise(gl_FragCoord.xy) - 0.5) / 255.0;
}
