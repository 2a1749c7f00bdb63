// Puts each pixel's kind in the depth buffer, so that the depth test keeps each kind's shader to its own pixels.

#include <GBufferBlock>

void main() {
    gl_FragDepth = round(255.0 * texelFetch(gbuffer_surface, ivec2(gl_FragCoord.xy), 0).r) / 256.0;
}
