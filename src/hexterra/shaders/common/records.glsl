// Each copy of a small mesh has a record of three texels. See `draw_copies` in gpu/drawing.py.

#include <RecordBlock>

uvec4 read_record(int number, int part) {
    return texelFetch(records, ivec2(3 * (number % RECORDS_ACROSS) + part, number / RECORDS_ACROSS), 0);
}
