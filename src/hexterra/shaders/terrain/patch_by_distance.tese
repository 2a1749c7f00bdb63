// Displaces a patch of the fixed grid. Fractional spacing grows new vertices out of old ones.

layout(quads, fractional_even_spacing, ccw) in;

#include "terrain/emit_vertex.glsl"
#include "terrain/patch_vertex.glsl"

void main() {
    int level = place.x;
    // On a shared edge one side has index + 1 and the other (index + 1) + 0, which are the same number.
    precise vec2 at = min((vec2(place.yz) + patch_uv()) * patch_posts, vec2(level_last_post(level)));
    ivec2 cell = ivec2(at);
    vec2 in_cell = at - vec2(cell);
    ivec2 post = min(cell << level, last_post);
    Cell posts = read_cell(Tile(level, find_tile(vec2(post), level).offset), cell);
    float rise = cell_rise(posts, in_cell);
    vec2 cell_posts = vec2(min((cell + 1) << level, last_post) - post);
    int coarseness = 6 - int(round(log2(max(max(edges.x, edges.y), max(edges.z, edges.w)))));
    emit(point_from_eye(post, in_cell * cell_posts, posts.base_z, rise), coarseness);
}
