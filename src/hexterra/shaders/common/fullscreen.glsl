// One triangle that covers the viewport or, with SOME_BLOCKS, a point that covers one block of pixels.

#include <FullscreenBlock>

#if SOME_BLOCKS
in vec2 block_centre;  // In clip space.
#endif

void place_vertex() {
#if SOME_BLOCKS
    vec2 place = block_centre;
    gl_PointSize = float(BLOCK_PIXELS);
#else
    vec2 place = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
#endif
    gl_Position = vec4(place, 2.0 * fullscreen_depth - 1.0, 1.0);
}
