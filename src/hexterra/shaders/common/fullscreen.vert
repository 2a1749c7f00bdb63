#include "common/fullscreen.glsl"

void main() {
    place_vertex();
}
