// Where a point lies in the picture that the water mirrors.

#include <MirrorBlock>
#include "common/view.glsl"

// Takes a point that is already bent round the planet.
vec2 mirror_uv(vec3 drawn_eye) {
    vec4 clip = mirror_clip_from_eye * vec4(drawn_eye, 1.0);
    return 0.5 + 0.5 * clip.xy / max(clip.w, 1e-6);
}

// A point's depth in that picture, or how much a direction adds to it.
float mirror_depth_m(vec3 drawn_eye) {
    return (mirror_clip_from_eye * vec4(drawn_eye, 0.0)).w;
}

// Where a ray ends, at infinity. Its progress runs from 0 at its start to 1 there, and is linear across the picture.
vec2 mirror_end_uv(vec3 direction) {
    vec4 clip = mirror_clip_from_eye * vec4(direction, 0.0);
    return 0.5 + 0.5 * clip.xy / max(clip.w, 0.02);
}

// The depth that the picture has there. It is negative for water and the sky.
float read_mirror_depth_m(vec2 uv) {
    return textureLod(mirror_depths, uv, 0.0).r;
}
