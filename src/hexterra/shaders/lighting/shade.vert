// The vertex stage of every shading pass. It works out what is the same for all pixels.

#include "common/fullscreen.glsl"
#include "lighting/atmosphere.glsl"

flat out vec3 haze;

void main() {
    haze = haze_for_eye();
    place_vertex();
}
