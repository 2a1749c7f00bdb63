// The share of the sun, or FROM_SKY of the sky, that one model hides from a pixel. Lengths are in texels
// of its map. The sun's blur is that of Fernando 2005, "Percentage-Closer Soft Shadows".

#include <GBufferBlock>
#include <Kind>
#include <ModelGBufferBlock>
#include <ModelLightBlock>
#include "common/view.glsl"
#include "models/normals.glsl"

flat in vec4 caster_eye;
flat in vec4 caster_tile;

out vec4 hidden;

const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

struct Receiver {
    vec3 place;   // From the model's centre.
    vec3 normal;
    float bias;  // How far a blocker must stand clear of the tangent plane to count at all,
    float bias_ramp;  // and how much further to count in full.
    vec2 texel;   // The size of one, in the atlas's coordinates.
};

// The blocked share of the four texels at an offset, and that times their height toward the light.
// Only what stands clear of the receiver's own tangent plane blocks it, so a surface does not shade itself.
vec2 blockers(Receiver receiver, vec2 offset) {
    vec2 at = clamp(receiver.place.xy + offset, -caster_tile.w - 1.0, caster_tile.w + 1.0) - 0.5;
    vec2 first = floor(at), share = at - first, away = first + 0.5 - receiver.place.xy;
    vec4 heights = receiver.place.z + caster_tile.z - textureGather(model_maps, (caster_tile.xy + first + 1.0) * receiver.texel);
    vec4 clear = dot(away, receiver.normal.xy) + receiver.normal.x * vec4(0.0, 1.0, 1.0, 0.0)
               + receiver.normal.y * vec4(1.0, 1.0, 0.0, 0.0) - receiver.normal.z * heights;
    // A shading normal is not quite the surface's, so the bias grows with the offset.
    float bias = receiver.bias + sign(receiver.bias) * 0.2 * length(offset);
    vec4 weights = vec4(1.0 - share.x, share.xx, 1.0 - share.x) * vec4(share.yy, 1.0 - share.yy);
    // Under grazing light a far blocker hardly clears that plane, but it is far too high to be the receiver.
    clear = max(clear - bias, 0.07 * heights - 2.0 * (length(offset) + receiver.bias + 0.5));
    weights *= step(0.0, heights) * smoothstep(0.0, receiver.bias_ramp, clear);
    return vec2(dot(weights, vec4(1.0)), dot(weights, heights));
}

// The mean of that over a spiral of taps (Vogel 1979). Where none is `wanted`, it costs one.
vec2 blockers_within(Receiver receiver, float radius, float taps, vec2 direction, bool wanted) {
    vec2 sum = vec2(0.0);
    float tap = 0.5;
    direction = radius < 4.0 ? vec2(1.0, 0.0) : direction;  // Taps this close together leave no bands.
    do {
        float reach = radius * sqrt(tap / taps);
        vec2 found = blockers(receiver, direction * reach);
#if FROM_SKY
        // What stands low hides little of the sky.
        found.x *= found.y * found.y / (found.y * found.y + reach * reach + 1e-6);
#endif
        sum += found;
        direction = GOLDEN_TURN * direction;
        tap += 1.0;
    } while (wanted && tap < taps);
    return sum / (tap - 0.5);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth_m = min(texelFetch(gbuffer_depth, pixel, 0).r, 1e10), texels_per_m = caster_tile.w / caster_eye.w;
    int kind = int(round(255.0 * texelFetch(gbuffer_surface, pixel, 0).r));
    bool on_model = kind >= KIND_MODEL && kind != KIND_SKY;
    ModelNormals normals = unpack_normals(texelFetch(gbuffer_normal, pixel, 0));
    float error_m = ground_error_px * pixel_m(depth_m);
    Receiver receiver = Receiver(
        light_from_world * (pixel_point_eye(gl_FragCoord.xy, depth_m) - caster_eye.xyz) * texels_per_m,
        on_model ? light_from_world * normals.geometric : vec3(0.0, 0.0, -1.0),
        on_model ? 0.7 + error_m * texels_per_m : 0.0,
        (on_model ? 3.0 * normals.stand_off_m * texels_per_m : 0.0) + 1e-3,
        1.0 / vec2(textureSize(model_maps, 0))
    );
    float widest = light_spread * (receiver.place.z + caster_tile.w);
    float strength = 1.0 - smoothstep(0.4, 1.0, light_spread * receiver.place.z / (caster_tile.w * float(FADED)));
    bool inside = widest > 0.0 && strength > 0.0 && length(receiver.place.xy) < caster_tile.w + widest + 1.0;

    // Each pixel turns the spiral its own way.
    float turn = 6.2831853 * pixel_noise(gl_FragCoord.xy);
    vec2 direction = vec2(cos(turn), sin(turn));
#if FROM_SKY
    hidden = vec4(0.0, inside ? strength * blockers_within(receiver, widest, 24.0, direction, inside).x : 0.0, 0.0, 0.0);
#else
    vec2 found = 0.8 * blockers_within(receiver, widest + 1.0, 7.0, direction, inside) + 0.2 * blockers(receiver, vec2(0.0));
    float radius = max(light_spread * found.y / max(found.x, 1e-6), 1.0);
    bool blurred = inside && found.x > 0.0 && found.x < 0.9999;
    float share = blockers_within(receiver, radius, radius < 2.0 ? 8.0 : 24.0, direction, blurred).x;
    // The gain seals the texel that can lie between the maps of two models that touch.
    hidden = vec4(inside ? 1.3 * strength * (blurred ? share : found.x) : 0.0, 0.0, 0.0, 0.0);
#endif
}
