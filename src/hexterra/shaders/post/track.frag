// Paints a round-ended segment of a track, with a dark rim. The depth test gives each pixel to its nearest
// segment, so joints are painted once.

#include <GBufferBlock>
#include <PictureBlock>
#include <TrackBlock>
#include <ViewBlock>

flat in vec4 start;
flat in vec4 end;

out vec4 result;

void main() {
    vec2 span = end.xy - start.xy;
    vec4 nearest = mix(start, end, clamp(dot(gl_FragCoord.xy - start.xy, span) / max(dot(span, span), 1e-8), 0.0, 1.0));

    // The line's middle decides what is hidden, or the ground just before it would eat its lower half.
    float ground_m = texelFetch(gbuffer_depth, ivec2(clamp(nearest.xy, vec2(0.0), picture_px - 1.0)), 0).r;
    if (nearest.z < (ORTHOGRAPHIC == 1 ? -ground_m : 1.0 / ground_m)) discard;

    float from_middle = distance(gl_FragCoord.xy, nearest.xy), outside = from_middle - nearest.w;
    float is_marker = step(track_half_width + 0.5, nearest.w);
    vec3 color = mix(track_color, vec3(1.0), is_marker * clamp(outside + 0.35 * nearest.w + 0.5, 0.0, 1.0));
    vec4 under = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    under.rgb *= 1.0 - 0.5 * clamp(1.7 - outside, 0.0, 1.0);
    result = mix(under, vec4(color, 1.0), clamp(0.5 - outside, 0.0, 1.0));
    gl_FragDepth = 0.5 + outside / 512.0;
}
