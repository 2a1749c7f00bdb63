// For each vertex of a height page: the displacement's slope, and how far the sun clears what stands near it.

#include <GridBlock>
#include <HeightPageBlock>
#include <HeightPassBlock>
#include "common/texels.glsl"

flat in ivec2 slot;
flat in ivec3 place;

out vec4 vertex_out;  // See `height_pages`.

vec2 bordered_texel() {
    return 1.0 / (height_page_slots * float(HEIGHT_PAGE_BORDERED_SIDE));
}

vec4 read_bordered(ivec2 texel) {
    return read_texel(bordered_heights, texel, bordered_texel());
}

float displacement_at(ivec2 texel, vec2 offset) {
    vec4 four = textureGather(bordered_heights, (vec2(texel) + floor(offset) + 1.0) * bordered_texel(), 1);
    vec2 rows = mix(four.wx, four.zy, fract(offset.x));
    return mix(rows.x, rows.y, fract(offset.y));
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) + slot * (HEIGHT_PAGE_BORDERED_SIDE - HEIGHT_PAGE_CELLS - 1) + ivec2(first_page_texel);
    vec4 own = read_bordered(texel);
    vec2 step_m = cell_m / float(1 << -place.x);
    vec2 slope = vec2(
        read_bordered(texel + ivec2(1, 0)).y - read_bordered(texel - ivec2(1, 0)).y,
        read_bordered(texel + ivec2(0, 1)).y - read_bordered(texel - ivec2(0, 1)).y
    ) / (2.0 * step_m);

    // The steepest rise toward the sun. The farthest steps count for less, so that a long shadow fades out.
    float stride_m = min(step_m.x, -step_m.y), steepest = -1e9;
    for (int i = 1; i < HEIGHT_PAGE_BORDER; i++) {
        float rise = (displacement_at(texel, float(i) * stride_m * detail_sun_bearing / step_m) - own.y) / (float(i) * stride_m);
        steepest = max(steepest, rise * min(float(HEIGHT_PAGE_BORDER - i) / 3.0, 1.0));
    }
    float plane = dot(own.zw, detail_sun_bearing);
    // Where the slope itself hides the sun, the terrain's own shadow rules.
    float clearance = max(detail_sun_elevation - atan(plane), 0.06) - (atan(plane + steepest) - atan(plane));
    vertex_out = vec4(own.x, slope, place.x == 0 ? 0.25 : min(clearance, 0.25));
}
