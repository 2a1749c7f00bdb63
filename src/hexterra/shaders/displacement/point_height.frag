#include "displacement/point.glsl"

out vec4 ground_out;  // The displacement, the true elevation with it, and the true slope as rise over run.

void main() {
    DrawnGround ground = ground_at_point();
    ground_out = vec4(ground.displacement_m, ground.elevation_m, ground.measured.rise, 0.0);
}
