#include "displacement/point.glsl"

out vec4 displacement_out;

void main() {
    displacement_out = vec4(ground_at_point().displacement_m);
}
