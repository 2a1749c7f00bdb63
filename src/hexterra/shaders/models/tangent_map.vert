// Lays a mesh out flat by its UVs, with the frame that a glTF viewer builds at each vertex.

in vec2 uv;
in vec3 normal;
in vec3 tangent;
in vec2 map_size;

out vec2 texel;
out vec3 frame_x, frame_y, frame_z;

void main() {
    vec2 place = vec2(uv.x, 1.0 - uv.y);
    texel = place * map_size;
    frame_x = tangent;
    frame_y = cross(normal, tangent);
    frame_z = normal;
    gl_Position = vec4(2.0 * place - 1.0, 0.0, 1.0);
}
