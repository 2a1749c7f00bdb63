// The true elevation under a point of a page's mesh.

#include <PageElevationBlock>
#include <PageMapsBlock>
#include "terrain/grid.glsl"

float stored_elevation(ivec2 post) {
    return texelFetch(elevation_map, post, 0).r;
}

// Without a map, it is the mesh's own.
float page_elevation_m(vec3 point_eye) {
#if ELEVATION_MAP
    vec2 place = post_under(point_eye) / map_step;
    ivec2 cell = min(ivec2(place), textureSize(elevation_map, 0) - 2);
    // The last cell of a coarse level may be short.
    vec2 across = (place - vec2(cell)) / min(vec2(last_post) / map_step - vec2(cell), 1.0);
    float first = stored_elevation(cell);
    vec2 west = vec2(0.0, stored_elevation(cell + ivec2(0, 1)) - first);
    vec2 east = vec2(stored_elevation(cell + ivec2(1, 0)), stored_elevation(cell + 1)) - first;
    vec2 rows = mix(west, east, across.x);
    return elevation_base_m + (first + mix(rows.x, rows.y, across.y));
#else
    return (eye_z + point_eye.z) / exaggeration;
#endif
}
