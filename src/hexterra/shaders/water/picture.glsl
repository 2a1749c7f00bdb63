// The picture as it was shaded without the water.

#include <DaylightBlock>
#include <OutputBlock>
#include <ShadedPictureBlock>
#include "post/tonemap.glsl"

vec3 picture_radiance(vec3 color) {
    return HDR == 1 ? color : radiance_from_tonemapped(color);
}
