// Averages each pixel's samples in linear light. Colour is weighted by coverage, so a clear sky leaves no fringe.

#include <PictureBlock>
#include "common/srgb.glsl"

out vec4 result;

void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        vec4 texel = texelFetch(picture, ivec2(gl_FragCoord.xy) * SAMPLES + ivec2(i % SAMPLES, i / SAMPLES), 0);
        sum += vec4(linear_from_srgb(texel.rgb), texel.a);
    }
    result = vec4(srgb_from_linear(sum.rgb / max(sum.a, 1e-6)), sum.a / float(SAMPLES * SAMPLES));
}
