#include "lighting/sky.frag"

vec2 mesh_detail() {
    return vec2(0.0);
}
