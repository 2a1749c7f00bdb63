// One triangle that covers the viewport.

uniform float cover_depth;

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 2.0 * cover_depth - 1.0, 1.0);
}
