// Finds the top polygon at a point. rendering/materials/fills.py describes the words.

#include <FillsBlock>
#include <FillFlag>
#include "materials/overlay_words.glsl"

#if FILLS
// From the middle of the cell, in cells.
vec2 edge_end(int offset) {
    uint word = overlay_word(offset);
    return vec2(uvec2(word & 0xFFFFu, word >> 16)) / float(CELL_UNITS) - 1.5;
}

// Where an edge meets the line y = `level`, if it does.
bool edge_crosses(vec2 start, vec2 end, float level, out float x) {
    x = start.x + (end.x - start.x) * (level - start.y) / (end.y == start.y ? 1.0 : end.y - start.y);
    return start.y > level != end.y > level;
}

// The colour's word, or 0. The crossings are counted along the cell's middle line from the west, and then
// north or south to the point. `grid` holds the offset of the words, the columns and the rows.
uint polygon_at(ivec3 grid, vec2 place) {
    ivec2 cell = clamp(ivec2(place), ivec2(0), grid.yz - 1);
    vec2 point = place - vec2(cell) - 0.5;
    int header = grid.x + 2 * (cell.y * grid.y + cell.x);
    uint top = overlay_word(header + 1);
    bool is_odd = false;
    int stop = grid.x + int(overlay_word(header + 2));
    for (int edge = grid.x + int(overlay_word(header)); edge < stop; edge += 3) {
        vec2 start = edge_end(edge), end = edge_end(edge + 1);
        uint color = overlay_word(edge + 2);
        float x, y;
        bool crosses_row = edge_crosses(start, end, 0.0, x), crosses_column = edge_crosses(start.yx, end.yx, point.x, y);
        is_odd = is_odd != (crosses_row && x < point.x) != (crosses_column && y < 0.0 != y < point.y);
        bool is_last = (color & uint(FILLFLAG_LAST_EDGE)) != 0u;
        top = is_last && is_odd != ((color & uint(FILLFLAG_ODD_TO_THE_WEST)) != 0u) ? color : top;
        is_odd = is_odd && !is_last;
    }
    return max(abs(point.x), abs(point.y)) <= 0.5 ? top : 0u;
}

// The linear colour and the coverage, from four points on a rotated grid. The axes span the footprint.
vec4 fill_color(ivec3 grid, vec2 place, vec2 first_axis, vec2 second_axis) {
    vec4 sum = vec4(0.0);
    vec2 offset = vec2(0.375, 0.125);
    int count = 0;
    do {
        uint word = polygon_at(grid, place + offset.x * first_axis + offset.y * second_axis);
        sum += word == 0u ? vec4(0.0) : vec4(word_srgb(word), 1.0);
        offset = vec2(-offset.y, offset.x);
    } while (++count < 4);
    return vec4(linear_from_srgb(sum.rgb / max(sum.a, 1.0)), sum.a / 4.0);
}
#endif
