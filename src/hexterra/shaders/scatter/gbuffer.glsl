// What the G-buffer holds of a scattered object.

#include <Kind>

struct ObjectPixel {
    vec3 albedo;
    vec3 normal;
    float occlusion;
    float height_m;  // Above the ground.
    bool is_foliage;
};

// The normal is octahedral (Meyer et al. 2010, "On Floating-Point Normal Vectors"). The height and the foliage
// flag share a byte.
void pack_object(ObjectPixel object, out vec4 surface, out vec4 color) {
    vec3 normal = object.normal / dot(abs(object.normal), vec3(1.0));
    normal.xy += (2.0 * step(0.0, normal.xy) - 1.0) * max(-normal.z, 0.0);
    surface = vec4(float(KIND_SCATTER) / 255.0, 0.5 + 0.5 * normal.xy, object.occlusion);
    color = vec4(sqrt(object.albedo), (clamp(3.0 * object.height_m, 0.0, 127.0) + (object.is_foliage ? 128.0 : 0.0)) / 255.0);
}

ObjectPixel unpack_object(vec4 surface, vec4 color) {
    vec3 normal = vec3(2.0 * surface.gb - 1.0, 1.0);
    normal.z -= abs(normal.x) + abs(normal.y);
    normal.xy -= (2.0 * step(0.0, normal.xy) - 1.0) * max(-normal.z, 0.0);
    bool is_foliage = color.a > 0.5;
    return ObjectPixel(color.rgb * color.rgb, normalize(normal), surface.a, (255.0 * color.a - (is_foliage ? 128.0 : 0.0)) / 3.0, is_foliage);
}
