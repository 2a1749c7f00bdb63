// Reduces the shaded picture to what the water mirrors.

#include <GBufferBlock>
#include <MirrorBlock>
#include <WaterImageBlock>
#include "common/view.glsl"
#include "water/picture.glsl"

layout(location = 0) out vec4 land_out;  // See `mirror_land` and `mirror_depths`.
layout(location = 1) out float depth_out;

void main() {
    // Two samples on a diagonal stand for the block.
    vec2 first = floor(gl_FragCoord.xy) * float(mirror_samples) + 0.5, last = first + float(mirror_samples - 1);
    vec2 depths_m = vec2(texel_at(gbuffer_depth, first).r, texel_at(gbuffer_depth, last).r);
    vec2 is_water = min(vec2(texel_at(water_pixels, first).r, texel_at(water_pixels, last).r), 1.0);
    vec2 is_solid = step(depths_m, vec2(1e29)), is_land = is_solid * (1.0 - is_water);
    vec3 sum = (is_land.x > 0.0 ? texel_at(shaded_picture, first).rgb : vec3(0.0)) + (is_land.y > 0.0 ? texel_at(shaded_picture, last).rgb : vec3(0.0));
    float land = is_land.x + is_land.y;
    // The water is not shaded yet. A ray that ripples turn down onto it finds it dark.
    vec3 radiance = land > 0.0 ? picture_radiance(sum / land) : 0.08 * sky_light_mean;
    land_out = vec4(radiance, 1.0) * 0.5 * (is_solid.x + is_solid.y);
    depth_out = min(depths_m.x, depths_m.y) * (land > 0.0 ? 1.0 : -1.0);
}
