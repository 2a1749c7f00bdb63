// The box that holds one model's shadow, as a strip of 14 vertices. It widens as the shadow blurs.

#include <ModelLightBlock>
#include "common/view.glsl"

in vec4 sphere_eye;
in vec4 tile;  // The sphere in its map: the centre's texel and depth, and the radius.
in float length_m;

flat out vec4 caster_eye;
flat out vec4 caster_tile;

void main() {
    ivec3 corner = ivec3(0x287a, 0x02af, 0x31e3) >> gl_VertexID & 1;
    float along_m = corner.z == 1 ? length_m : -sphere_eye.w;
    float half_m = sphere_eye.w * (1.0 + 2.0 / tile.w) + light_spread * (along_m + sphere_eye.w);
    gl_Position = project(sphere_eye.xyz + vec3(vec2(2 * corner.xy - 1) * half_m, along_m) * light_from_world);
    caster_eye = sphere_eye;
    caster_tile = tile;
}
