// Evaluates the ground's material at each texel of a page.

#define FILLING_PAGES
#include <ElevationBlock>
#include "materials/material.glsl"
#include "page_cache/page.glsl"
#include "terrain/sampling.glsl"

layout(location = 0) out vec4 color_out;
layout(location = 1) out vec4 surface_out;

// Reading the page filters it once more, so the material is filtered over less than a texel.
// These were fitted to supersampled pictures.
const float FILTER_TEXELS = 0.9, RELIEF_FILTER_SHARE = 0.65, STRETCH = 1.15;

void main() {
    Tile tile = Tile(tile_place.x, tile_place.yz);
    ivec2 cell = min(first_cell + ivec2(texel_cells()), level_last_post(tile.level) - 1);
    vec2 in_cell = min(texel_cells() - vec2(cell - first_cell), 1.0), step_m = texel_step_m();

    vec3 surface = surface_in_cell(tile, cell, in_cell, CUBIC_ELEVATION == 1);
    float base_z = surface.x * exaggeration;
    vec3 offset = vec3(corner_m + texel_in_page() * step_m, fract(base_z) + surface.y * exaggeration);
    vec4 slopes = slopes_in_cell(tile, cell, in_cell);
    vec3 along_x = FILTER_TEXELS * step_m.x * vec3(1.0, 0.0, slopes.x), along_y = FILTER_TEXELS * step_m.y * vec3(0.0, 1.0, slopes.y);
    float width_m = sqrt(length(cross(along_x, along_y)));
    Footprint footprint = Footprint(width_m, RELIEF_FILTER_SHARE * width_m, STRETCH, along_x, along_y, FROM_ABOVE);
    Position position = Position(ivec3(anchor, floor(base_z)), offset);
    Ground ground = material(ground_point(position, texel_post(), surface.x + surface.y, slopes, footprint));

    ground.material.albedo *= ground.reflectance;
    pack_material(ground.material, dither(vec2(ivec2(texel_in_page()) & 63)), color_out, surface_out);
}
