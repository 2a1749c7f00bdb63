// Tone-maps the HDR image, where the shading passes have not done so themselves.

#include <PictureBlock>
#include "post/tonemap.glsl"

out vec4 result;

void main() {
    vec4 radiance = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    result = vec4(tonemap(radiance.rgb), 1.0) * radiance.a;
}
