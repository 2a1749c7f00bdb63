// Reads one of a set of materials: those of the ground's layers, or a model's.

#include "materials/hex_maps.glsl"
#include <MaterialMapsBlock>
#include <MaterialMeansBlock>

HexMaps material_maps(int n) {
    return HexMaps(
        MapSlot(map_corner[n], map_size[n], map_atlas_texel),
        Tiling(map_rotation[n], map_exponent[n], map_contrast[n], map_keeps_variance[n] > 0.0, map_period[n]),
        map_tiles_per_m[n],
        map_aspect[n],
        map_slope_span[n],
        map_mean_color[n],
        map_mean_scalars[n]
    );
}

MapSample read_material(int n, Position position, vec3 normal, Footprint footprint) {
    return read_triplanar(color_maps, detail_maps, material_maps(n), position, normal, footprint);
}
