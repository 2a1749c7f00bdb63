// Averages the picture along a silhouette: further where it runs nearly level or upright, since its steps
// are longer there. After Lottes 2009, "FXAA", but led by depth, so that textures stay sharp.

#include <PictureBlock>
#include "post/silhouette.glsl"

out vec4 result;

vec4 either_side(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) / picture_px, 0.0)
         + textureLod(picture, (gl_FragCoord.xy - offset) / picture_px, 0.0);
}

void main() {
    mat3 around = inverse_depths(ivec2(gl_FragCoord.xy), 1), turned = transpose(around);
    const vec3 SECOND_DIFFERENCE = vec3(1.0, -2.0, 1.0), SOBEL = vec3(1.0, 2.0, 1.0);
    float bend = max(abs(dot(around[1], SECOND_DIFFERENCE)), abs(dot(turned[1], SECOND_DIFFERENCE)));
    bool is_silhouette = bend > SILHOUETTE_JUMP * around[1][1] + 1e-20;

    vec2 along = vec2(-dot(turned[2] - turned[0], SOBEL), dot(around[2] - around[0], SOBEL));
    along *= 1.0 / (min(abs(along.x), abs(along.y)) + 0.22 * max(abs(along.x), abs(along.y)) + 1e-30);
    vec4 own = texelFetch(picture, ivec2(gl_FragCoord.xy), 0), mean = 0.38 * own + 0.31 * either_side(0.44 * along);
    result = is_silhouette ? vec4(mean.rgb / max(mean.a, 1e-6), mean.a) : own;
}
