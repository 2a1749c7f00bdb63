// A model so far away, or so flat, that its own triangles are fine enough.

#include "models/corner.glsl"
#include "models/emit.glsl"

void main() {
    emit(position, vec4(normal, 0.0), uv, color, instance, 0.0);
}
