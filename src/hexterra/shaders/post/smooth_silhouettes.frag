// Averages the picture along a silhouette: further where it runs nearly level or upright, since its steps
// are longer there. After Lottes 2009, "FXAA", but led by depth, so that textures stay sharp.

#include <PictureBlock>
#include <Profile>
#include "post/silhouette.glsl"

out vec4 result;

float nearness(vec2 offset) {
    return dot(inverse_depths(offset), vec4(1.0));
}

vec4 either_side(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) / picture_px, 0.0)
         + textureLod(picture, (gl_FragCoord.xy - offset) / picture_px, 0.0);
}

void main() {
#if !DEPTH_MASKS
    if (!is_silhouette()) discard;
#endif
    // The differences along the two diagonals give the edge's direction.
    float falling = nearness(vec2(0.5)) - nearness(vec2(-0.5));
    float rising = nearness(vec2(0.5, -0.5)) - nearness(vec2(-0.5, 0.5));
    vec2 along = vec2(rising - falling, rising + falling);
    along /= max(max(abs(along.x), abs(along.y)), 1e-30);
    along /= min(abs(along.x), abs(along.y)) + 0.22;
    vec4 mean = 0.25 * (either_side(0.17 * along) + either_side(0.55 * along));
    result = vec4(mean.rgb / max(mean.a, 1e-6), mean.a);
}
