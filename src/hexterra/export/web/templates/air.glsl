// The renderer's haze and tone curve, for a three.js material.

#include "display.glsl"
#include "light.glsl"

vec3 seen_through_air(vec3 light, vec3 point_eye) {
    return developed(through_air(light, point_eye, normalize(point_eye), length(point_eye)));
}
