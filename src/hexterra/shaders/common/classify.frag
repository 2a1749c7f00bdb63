// Puts each pixel's kind in the depth buffer, so that the depth test keeps each kind's shader to its own pixels.

#include <GBufferBlock>
#include "common/view.glsl"

void main() {
    gl_FragDepth = round(255.0 * texel_at(gbuffer_surface, gl_FragCoord.xy).r) / 256.0;
}
