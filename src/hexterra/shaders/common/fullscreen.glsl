// One triangle that covers the viewport.

#include <FullscreenBlock>

vec4 fullscreen_corner() {
    return vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 2.0 * fullscreen_depth - 1.0, 1.0);
}
