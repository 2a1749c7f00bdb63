// How a shading pass finds its pixel.

#include <GBufferBlock>
#include <KindBlock>
#include <Profile>
#include "common/pixel.glsl"
#include "common/view.glsl"

Pixel read_pixel() {
    vec4 surface = texel_at(gbuffer_surface, gl_FragCoord.xy);
#if !DEPTH_MASKS
    if (round(255.0 * surface.r) != shaded_kind) discard;
#endif
    // Neighbours of another kind may run this code too, unseen. The limit keeps their numbers finite.
    float depth_m = min(texel_at(gbuffer_depth, gl_FragCoord.xy).r, 1e10);
    vec3 ray = pixel_ray(gl_FragCoord.xy);
    float ray_length = length(ray);
    return Pixel(pixel_point_eye(gl_FragCoord.xy, depth_m), ray / ray_length, depth_m * ray_length, pixel_m(depth_m), surface.gb);
}
