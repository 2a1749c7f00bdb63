// Finds the texel that a viewer will turn into the wanted world normal.

#include <TangentMapBlock>

in vec2 texel;
in vec3 frame_x, frame_y, frame_z;

out vec4 result;

void main() {
    vec3 wanted = 2.0 * texelFetch(world_normals, ivec2(texel), 0).xyz - 1.0;
    // Between vertices the axes are no longer square, so the transpose would not do.
    vec3 local = inverse(mat3(normalize(frame_x), normalize(frame_y), normalize(frame_z))) * wanted;
    local.z = max(local.z, 0.01);  // Engines rebuild z from x and y, as a positive root.
    result = vec4(0.5 + 0.5 * normalize(local), 1.0);
}
