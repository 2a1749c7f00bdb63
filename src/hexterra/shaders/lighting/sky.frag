// Shades the pixels that nothing covers.

#include "clouds/cloudy_sky.glsl"
#include "common/read_gbuffer.glsl"
#include "lighting/background.glsl"
#include "lighting/write_pixel.glsl"

void main() {
    vec3 direction = read_pixel().direction, disc = sun_light * sun_glow_and_disc(direction).y;
#if SHOW == SHOW_SHADED && NEUTRAL_LIGHT
    write_radiance(vec3(1.0));
#elif SHOW == SHOW_SHADED && CLOUDY_SKY
    // The clouds' pass has done the rest, once for each of its texels. The disc takes the colour toward white.
    vec4 sky = read_cloudy_sky(gl_FragCoord.xy);
    color_out = vec4(dithered(mix(sky.rgb, vec3(1.0), min(disc * (0.5 * exposure_gain * sky.a), 1.0))), 1.0);
#elif SHOW == SHOW_SHADED
    vec3 sky = background_radiance(gl_FragCoord.xy, direction) + disc;
#if CLOUDS_BEHIND
    sky = behind_cloud(sky, read_cloud_image(gl_FragCoord.xy));
#endif
    write_radiance(sky);
#else
    color_out = vec4(debug_background(), 1.0);
#endif
    color_out *= sky_opacity;
    write_data(vec3(0.0), LABEL_SKY);
}
