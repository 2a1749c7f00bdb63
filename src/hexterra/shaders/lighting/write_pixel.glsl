// What every shading pass ends with.

#include <Label>
#include <OutputBlock>
#include <Show>
#include "lighting/atmosphere.glsl"
#include "clouds/clouds.glsl"
#include "lighting/debug_views.glsl"
#include "lighting/lighting.glsl"
#include "post/tonemap.glsl"

flat in vec3 haze;

layout(location = 0) out vec4 color_out;
#if WITH_DATA
layout(location = 1) out vec4 data_out;
#endif

void write_radiance(vec3 radiance) {
#if CLOUDS_IN_FRONT
    radiance = behind_cloud(radiance, read_cloud_image(gl_FragCoord.xy));
#endif
    color_out = vec4(HDR == 1 ? radiance : tonemap(radiance), 1.0);
}

void write_data(vec3 geometric_normal, int label) {
#if WITH_DATA
    data_out = vec4(geometric_normal, float(label));
#endif
}

// Writes the `radiance` that leaves a surface, seen through the air; or the debug view that was asked for.
void write_pixel(Pixel pixel, Surface surface, vec3 radiance) {
#if SHOW == SHOW_SHADED
    write_radiance(aerial_perspective(radiance, haze, pixel.point_eye, pixel.direction, pixel.distance_m));
#else
    color_out = vec4(debug_color(pixel, surface), 1.0);
#endif
    write_data(surface.geometric_normal, surface.label);
}
