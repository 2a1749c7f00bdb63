// Lights each texel of a page.

#include <LitPagesBlock>
#include <PagePoolBlock>
#include "common/texels.glsl"
#include "lighting/lighting.glsl"
#include "lighting/shadows.glsl"
#include "page_cache/page.glsl"

out vec4 radiance_out;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    Material material = unpack_material(read_texel(page_colors, texel, page_pool_texel), read_texel(page_surfaces, texel, page_pool_texel));
    vec2 place = vec2(anchor) + corner_m + texel_in_page() * texel_step_m();
    float sun = terrain_sun_visibility(texel_post(), distance(place, shadow_centre_xy), 0.0);
    float sheen = sun * max(dot(material.normal, sun_direction), 0.0) * sheen_strength(material.roughness);
#if CLOUD_SHADOWS
    sheen = sun_over_sky(material, sun);
#endif
    radiance_out = pack_radiance(vec4(evaluate_lighting(material, 0.0, vec2(sun, 1.0)), sheen));
}
