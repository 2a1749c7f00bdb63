// Marks silhouettes in the depth buffer. On a plane, 1 / depth is linear across the screen at any tilt.

uniform sampler2D depths;
uniform vec2 picture_texel;

void main() {
    vec4 before = 1.0 / textureGather(depths, (gl_FragCoord.xy - 0.5) * picture_texel);
    vec4 after = 1.0 / textureGather(depths, (gl_FragCoord.xy + 0.5) * picture_texel);
    // A gather holds the texels at (0, 1), (1, 1), (1, 0) and (0, 0).
    vec2 bend = before.xz + after.zx - 2.0 * after.w;
    gl_FragDepth = max(abs(bend.x), abs(bend.y)) > 0.02 * after.w ? 0.25 : 0.0;
}
