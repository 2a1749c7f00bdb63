// The depth test is logarithmic, since a float's bits are a piecewise linear logarithm. From 2^-24 to
// 2^32 m, 24 bits tell apart depths that differ by 4 parts in a million.

float log_depth(float depth_m) {
    return float(floatBitsToInt(max(depth_m, exp2(-24.0))) - ((127 - 24) << 23)) * (1.0 / float((24 + 32) << 23));
}
