// Reads the sky that the clouds' pass has shaded and tone-mapped.

#include "clouds/clouds.glsl"

// Its colour, and the share of it that is clear. A flight's edges are made steeper, as in `read_cloud_image`, but
// by more, since the 0.003 below damps the change.
// A second read, of the clouds alone, would cost an eighth of a frame; so neighbouring pixels tell how the
// colour changes with that share. Edges that are many texels wide stay soft.
vec4 read_cloudy_sky(vec2 pixel) {
    vec4 sky = textureLod(cloudy_sky, cloud_image_uv(pixel), 0.0);
#if !FINE_CLOUDS
    vec4 across = dFdx(sky), down = dFdy(sky);
    vec4 change = across * across.a + down * down.a;
    float steeper = clamp(sky.a + 1.5 * sky.a * (1.0 - sky.a) * (2.0 * sky.a - 1.0), 0.0, 1.0);
    sky += change * ((steeper - sky.a) / (change.a + 0.003));
#endif
    return sky;
}
