// The views that an impostor holds: rings of them, from level with the object to above it.

#include <ImpostorBlock>

const float TURN = 6.2831853, RING_STEP = 1.5 / float(IMPOSTOR_RINGS - 1);

// Right, up, and toward the viewer, in the object's own space.
mat3 view_axes(float azimuth, float elevation) {
    vec2 bearing = vec2(cos(azimuth), sin(azimuth));
    vec3 right = vec3(-bearing.y, bearing.x, 0.0), toward = vec3(bearing * cos(elevation), sin(elevation));
    return mat3(right, cross(toward, right), toward);
}

// Half the width and the height that the object's cylinder covers, seen from an elevation.
vec2 view_half_size(float elevation) {
    return vec2(impostor_radius_m, impostor_half_height_m * cos(elevation) + impostor_radius_m * sin(elevation));
}

float view_half_depth() {
    return length(vec2(impostor_radius_m, impostor_half_height_m));
}
