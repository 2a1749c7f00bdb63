// Each copy of a small mesh has a record of three texels. See `draw_copies` in gpu/drawing.py.

#include <RecordBlock>
#include "common/texels.glsl"

uvec4 read_record(int number, int part) {
    ivec2 texel = ivec2(3 * (number & RECORDS_ACROSS - 1) + part, uint(number) / uint(RECORDS_ACROSS));
    return read_texel(records, texel, 1.0 / vec2(3 * RECORDS_ACROSS, RECORDS_DOWN));
}
