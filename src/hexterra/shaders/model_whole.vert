// A model so far away, or so flat, that its own triangles are fine enough.

#include "model_corner.glsl"
#include "model_emit.glsl"

void main() {
    emit(position, vec4(normal, 0.0), uv, color, centre_eye, placing, 0.0);
}
