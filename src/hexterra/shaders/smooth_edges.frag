// Averages the picture along a silhouette: further where it runs nearly level or upright, since its steps
// are longer there. After Lottes 2009, "FXAA", but led by depth, so that textures stay sharp.

uniform sampler2D depths;
uniform sampler2D picture;
uniform vec2 picture_texel;

out vec4 result;

float nearness(vec2 offset) {
    return dot(1.0 / textureGather(depths, (gl_FragCoord.xy + offset) * picture_texel), vec4(1.0));
}

vec4 either_side(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) * picture_texel, 0.0)
         + textureLod(picture, (gl_FragCoord.xy - offset) * picture_texel, 0.0);
}

void main() {
    float falling = nearness(vec2(0.5)) - nearness(vec2(-0.5)), rising = nearness(vec2(0.5, -0.5)) - nearness(vec2(-0.5, 0.5));
    vec2 along = vec2(rising - falling, rising + falling);
    along /= max(max(abs(along.x), abs(along.y)), 1e-30);
    along /= min(abs(along.x), abs(along.y)) + 0.22;
    vec4 mean = 0.25 * (either_side(0.17 * along) + either_side(0.55 * along));
    result = vec4(mean.rgb / max(mean.a, 1e-6), mean.a);
}
