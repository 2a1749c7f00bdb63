// Finishes the study's three.js material with the renderer's hills, haze and tone curve.

#include "display.glsl"
#include "light.glsl"

uniform vec3 eye;
uniform vec4 hill_place;         // The scale and the offset from world x and y to uv.
uniform sampler2D hill_colors;   // Albedo, and the share that the material does not cover.
uniform sampler2D hill_normals;  // World normal, and the share of the sun.

vec3 finished(vec3 light, vec3 point_eye) {
    vec2 uv = (eye.xy + point_eye.xy) * hill_place.xy + hill_place.zw;
    vec4 color = texture(hill_colors, uv), normal = texture(hill_normals, uv);
    light = mix(light, lit(color.rgb, normalize(2.0 * normal.xyz - 1.0), 0.0, normal.w, 1.0), color.a);
    return developed(through_air(light, point_eye, normalize(point_eye), length(point_eye)));
}
