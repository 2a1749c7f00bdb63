// Writes the ground that leads down from the edge of a hole to the water in it.

#include "common/write_gbuffer.glsl"
#include "displacement/gbuffer.glsl"

in float quad_depth_m;

void main() {
    write_gbuffer(quad_depth_m, KIND_FAR_GROUND, pack_displacement(NO_DISPLACEMENT));
}
