// Makes the running maximum along each ray reach SCAN_ROWS times as far. See sweep.glsl.

#include <ScanBlock>
#include "lighting/sweep.glsl"

out vec2 top_m;

void main() {
    top_m = vec2(NO_GROUND_M);
    for (int i = 0; i < SCAN_ROWS; i++) {
        top_m = max(top_m, read_along_ray(scan_tops, ivec2(gl_FragCoord.xy), i * scan_stride));
    }
}
