// What the G-buffer holds of the displacement, in three bytes: its slope east and north, and the angle by
// which the sun clears it.

const vec3 NO_DISPLACEMENT = vec3(0.0, 0.0, 0.25);

vec3 pack_displacement(vec3 detail) {
    return vec3((128.0 + 127.0 * detail.xy / (1.0 + abs(detail.xy))) / 255.0, 0.5 + 2.0 * detail.z);
}

vec2 displacement_slope(vec3 bytes) {
    vec2 bounded = (255.0 * bytes.xy - 128.0) / 127.0;
    return bounded / max(1.0 - abs(bounded), 0.01);
}

float displacement_clearance(vec3 bytes) {
    return 0.5 * bytes.z - 0.25;
}
