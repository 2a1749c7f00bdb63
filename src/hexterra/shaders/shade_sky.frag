// Shades the pixels that nothing covers.

#include "shading.glsl"

uniform float sky_opacity;

void main() {
    vec3 direction = read_pixel().direction;
#if SHOW == SHADED
    // The disc has the sun's true radius of 0.27 degrees, and a glow that the table is too coarse to hold.
    vec3 off_sun = direction - sun_direction;
    float squared = dot(off_sun, off_sun);
    float sun = 40.0 * (1.0 - smoothstep(1.8e-5, 2.6e-5, squared)) + 2.5e-4 / (squared + 2e-4);
    vec3 color = developed(sky_at(direction, direction.z) + sun_light * sun * smoothstep(-0.01, 0.0, direction.z));
#else
    vec3 color = vec3(SHOW == SHADOW ? 0.5 : SHOW == WIRES || SHOW == LEVELS ? 1.0 : 0.0);
#endif
    result = SHOW == DATA ? vec4(color, 255.0) : vec4(color, 1.0) * sky_opacity;
}
