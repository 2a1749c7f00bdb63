// Paints a round-ended segment of a line. The depth test gives each pixel to its nearest segment, so joints
// are painted once.

#include <GBufferBlock>
#include <Kind>
#include <LineBlock>
#include <PictureBlock>
#include <Rim>
#include <ViewBlock>

flat in vec4 start, end;  // See line.vert.
flat in vec4 color;
flat in vec2 radius_and_rim;

out vec4 result;

void main() {
    vec2 span = end.xy - start.xy;
    vec4 nearest = mix(start, end, clamp(dot(gl_FragCoord.xy - start.xy, span) / max(dot(span, span), 1e-8), 0.0, 1.0));

    // The line's middle decides what is hidden, or the ground just before it would eat its lower half.
    ivec2 texel = ivec2(clamp(nearest.xy + vec2(0.0, nearest.z), vec2(0.0), picture_px - 1.0));
    float ground_m = texelFetch(gbuffer_depth, texel, 0).r;
#if LINE_AMONG_TREES
    // The trees that stand over it do not hide it, unless they are nearer to the eye than to the line.
    bool is_scattered = int(round(255.0 * texelFetch(gbuffer_surface, texel, 0).r)) == KIND_SCATTER;
    ground_m += is_scattered ? min(abs(ground_m), line_through_trees_m) : 0.0;
#endif
    if (nearest.w < (ORTHOGRAPHIC == 1 ? -ground_m : 1.0 / ground_m)) discard;

    float radius = radius_and_rim.x, outside = distance(gl_FragCoord.xy, nearest.xy) - radius;
    int rim = int(radius_and_rim.y);
    vec3 paint = mix(color.rgb, vec3(1.0), rim == RIM_WHITE ? clamp(outside + 0.3 * radius + 0.5, 0.0, 1.0) : 0.0);
    float covered = color.a * clamp(0.5 - outside, 0.0, min(2.0 * radius, 1.0));
    vec4 under = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    under.rgb *= 1.0 - (rim == RIM_NONE ? 0.0 : 0.5 * color.a * clamp(1.3 + 0.1 * radius - outside, 0.0, 1.0));
    float alpha = mix(under.a, 1.0, covered);
    result = vec4(mix(under.rgb, paint, covered / max(alpha, 1e-6)), alpha);
    // A dot lies over any line.
    gl_FragDepth = (rim == RIM_WHITE && outside < 0.5 ? 0.25 : 0.5) + outside / 4096.0;
}
