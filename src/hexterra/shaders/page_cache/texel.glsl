// What a page's texel holds, in three textures of four bytes.
//
// page_colors     The square root of the albedo, and the normal's z.
// page_surfaces   The normal's x and y, ambient occlusion, and roughness.
// page_radiances  The diffuse radiance, and the strength of the sheen. Both are compressed like a picture,
//                 which suits eight bits and makes filtering them much like averaging a picture's samples.
//                 Under clouds, `sun_over_sky` takes the sheen's place.

#include "common/material.glsl"

const float MOST_OCCLUSION = 1.25;  // Crests of the relief get more than a plane's light.

// `noise` is from 0 to 1. Without it, the normal's eight bits would draw contours on smooth ground.
void pack_material(Material material, float noise, out vec4 color, out vec4 surface) {
    vec3 normal = 0.5 + 0.5 * material.normal + (noise - 0.5) / 255.0;
    color = vec4(sqrt(material.albedo), normal.z);
    surface = vec4(normal.xy, material.occlusion / MOST_OCCLUSION, material.roughness);
}

// The normal is left as short as filtering has made it, which dims rough ground as its bumps would.
Material unpack_material(vec4 color, vec4 surface) {
    return Material(color.rgb * color.rgb, 2.0 * vec3(surface.xy, color.a) - 1.0, surface.a, MOST_OCCLUSION * surface.b);
}

vec4 pack_radiance(vec4 radiance) {
    return sqrt(radiance / (1.0 + radiance));
}

vec4 unpack_radiance(vec4 texel) {
    texel *= texel;
    return texel / (1.0001 - texel);
}
