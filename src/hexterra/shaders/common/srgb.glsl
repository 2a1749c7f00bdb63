// The sRGB transfer function, from IEC 61966-2-1.

// A rational fit stands in for the power, which is slow on llvmpipe. It is within 0.005 of a level of 255.
vec3 srgb_from_linear(vec3 color) {
    vec3 x = sqrt(max(color, 0.0));
    vec3 curve = (-0.047145 + x * (1.345056 + x * (10.590629 + 4.351417 * x))) / (1.0 + x * (9.186212 + 6.053456 * x));
    return mix(12.92 * color, curve, greaterThan(color, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}
