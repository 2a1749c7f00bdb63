// One part of a sheet that tiles: the ground's own blend, on a lattice that wraps round at the sheet's edges.

#include <BakePartBlock>
#include <SheetBlock>
#define HEX_SHEET
#include "common/srgb.glsl"
#include "materials/material_set.glsl"

// In the order of MAP_CHANNELS.
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out float roughness;
layout(location = 3) out float occlusion;
layout(location = 4) out float height;

void main() {
    const vec3 UP = vec3(0.0, 0.0, 1.0);
    Position position = Position(ivec3(0), vec3((part_corner + gl_FragCoord.xy * vec2(1.0, -1.0)) * tiles_per_px, 0.0));
    HexMaps maps = material_maps(0);
    MapFilter one_level = map_filter(maps.slot, Footprint(1e-20, 1e-20, 1.0, UP, UP, FROM_ABOVE), 1.0);
    MapSample texel = read_plane(color_maps, detail_maps, true, maps, one_level, plane_axes(UP, UP), position);

    color = vec4(srgb_from_linear(maps.mean_color.rgb + texel.color.rgb), 1.0);
    normal = vec4(0.5 + 0.5 * normalize(vec3(-texel.gradient.xy - mean_slope, 1.0)), 1.0);
    roughness = maps.mean_scalars.x + texel.scalars.x;
    occlusion = maps.mean_scalars.y + texel.scalars.y;
    height = maps.mean_color.a + texel.color.a;
}
