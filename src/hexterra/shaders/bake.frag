// One part of a sheet that tiles: the ground's own blend, on a lattice that wraps round at the sheet's edges.

#define HEX_SHEET
#include "display.glsl"
#include "material_maps.glsl"

uniform sampler2D colors, details;
uniform vec4 tile_in_texture;  // The scale and offset from uv to those textures, which have a border.
uniform float tile_aspect;
uniform vec4 map_tiling, map_extra, map_mean_color;
uniform vec2 mean_slope;
uniform vec2 part_corner;      // Pixels right of and above the sheet's bottom left, at the part's top left.
uniform vec2 tiles_per_px;

// In the order of MAP_CHANNELS.
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out float roughness;
layout(location = 3) out float occlusion;
layout(location = 4) out float height;

void main() {
    vec3 point = vec3((part_corner + gl_FragCoord.xy * vec2(1.0, -1.0)) * tiles_per_px, 0.0);
    Maps maps = Maps(vec4(0.0), vec4(1.0, tile_aspect, 0.0, 1.0), map_tiling, map_extra, map_mean_color, vec4(0.0), ivec4(0));
    Levels level = Levels(tile_in_texture, tile_in_texture, 0.0);
    vec3 up = vec3(0.0, 0.0, 1.0);
    Texel texel = read_plane(colors, details, true, maps, level, plane_axes(up, up), point);

    color = vec4(srgb_from_linear(map_mean_color.rgb + texel.color.rgb), 1.0);
    normal = vec4(0.5 + 0.5 * normalize(vec3(-texel.gradient.xy - mean_slope, 1.0)), 1.0);
    roughness = map_extra.z + texel.finish.x;
    occlusion = map_extra.w + texel.finish.y;
    height = map_mean_color.a + texel.color.a;
}
