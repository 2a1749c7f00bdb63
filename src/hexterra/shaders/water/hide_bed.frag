// Gives opaque water its own kind in the G-buffer, so that the ground under it is not shaded.

#include <Kind>
#include <WaterImageBlock>
#include <WaterPixel>

out vec4 surface_out;

void main() {
    int kind = int(texelFetch(water_pixels, ivec2(gl_FragCoord.xy), 0).r);
    if (kind < WATERPIXEL_OPAQUE) discard;
    surface_out = vec4(float(kind == WATERPIXEL_WALL ? KIND_WALL : KIND_WATER) / 255.0, 0.0, 0.0, 0.0);
}
