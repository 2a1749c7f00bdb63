// For each object: the drawn ground's true elevation, and the measured ground's slope east and north.

#include "displacement/point.glsl"

out vec4 ground_out;

void main() {
    DrawnGround ground = ground_at_point();
    ground_out = vec4(ground.elevation_m, -ground.measured.normal.xy / ground.measured.normal.z, 0.0);
}
