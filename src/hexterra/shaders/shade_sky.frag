// Shades the pixels that nothing covers.

#include "shading.glsl"

uniform float sky_opacity;
uniform vec2 eye_xy;
uniform vec2 block_half_m;  // 0 without a block.
uniform float block_floor_z;
uniform float block_height_m;

float outside_block_m(vec2 place) {
    vec2 past = abs(place) - block_half_m;
    return length(max(past, 0.0)) + min(max(past.x, past.y), 0.0);
}

// The light that a block leaves on the table under it: dark at its foot, and softly shaded away from the sun.
float table_light(vec3 direction) {
    vec3 origin_eye = pixel_point_eye(gl_FragCoord.xy, 0.0);
    float reach_m = (block_floor_z - eye_z - origin_eye.z) / min(direction.z, -1e-6);
    vec2 place = eye_xy + origin_eye.xy + direction.xy * reach_m;
    float soft_m = 0.22 * block_height_m + 1e-9;
    float foot = 1.0 / (1.0 + max(outside_block_m(place), 0.0) / soft_m);
    float cast_shade = 1.0 - smoothstep(-1.0, 2.0, outside_block_m(place + 2.0 * soft_m * sun_bearing) / soft_m);
    return block_half_m.x > 0.0 && reach_m > 0.0 ? (1.0 - 0.55 * foot * foot) * (1.0 - 0.5 * cast_shade) : 1.0;
}

void main() {
    vec3 direction = read_pixel().direction;
#if SHOW == SHADED
    // The disc has the sun's true radius of 0.27 degrees, and a glow that the table is too coarse to hold.
    vec3 off_sun = direction - sun_direction;
    float squared = dot(off_sun, off_sun);
    float sun = 40.0 * (1.0 - smoothstep(1.8e-5, 2.6e-5, squared)) + 2.5e-4 / (squared + 2e-4);
    vec3 sky = sky_at(direction, direction.z) * table_light(direction);
    vec3 color = developed(sky + sun_light * sun * smoothstep(-0.01, 0.0, direction.z));
#else
    vec3 color = vec3(SHOW == SHADOW ? 0.5 : SHOW == WIRES || SHOW == LEVELS ? 1.0 : 0.0);
#endif
    result = SHOW == DATA ? vec4(color, 255.0) : vec4(color, 1.0) * sky_opacity;
}
