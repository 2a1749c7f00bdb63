// Marks silhouettes with 1 in the depth buffer.

#include "post/silhouette.glsl"

void main() {
    gl_FragDepth = is_silhouette() ? 1.0 : 0.0;
}
