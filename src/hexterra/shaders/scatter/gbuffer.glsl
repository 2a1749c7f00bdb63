// What the G-buffer holds of a scattered object.

#include <Kind>
#include "common/octahedral.glsl"

struct ObjectPixel {
    vec3 albedo;
    vec3 normal;
    float occlusion;
    float height_m;  // Above the ground.
    bool is_foliage;
};

// The height and the foliage flag share a byte.
void pack_object(ObjectPixel object, out vec4 surface, out vec4 color) {
    surface = vec4(float(KIND_SCATTER) / 255.0, 0.5 + 0.5 * to_octahedral(object.normal), object.occlusion);
    color = vec4(sqrt(object.albedo), (clamp(3.0 * object.height_m, 0.0, 127.0) + (object.is_foliage ? 128.0 : 0.0)) / 255.0);
}

ObjectPixel unpack_object(vec4 surface, vec4 color) {
    bool is_foliage = color.a > 0.5;
    return ObjectPixel(color.rgb * color.rgb, from_octahedral(2.0 * surface.gb - 1.0), surface.a, (255.0 * color.a - (is_foliage ? 128.0 : 0.0)) / 3.0, is_foliage);
}
