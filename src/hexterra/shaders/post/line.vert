// A box on the screen around one segment of a line.

#include <LineBlock>
#include "common/view.glsl"

in vec4 segment_start;  // From the eye, and then half the width in pixels.
in vec4 segment_end;    // From the eye, and then the `Rim`.
in vec4 segment_color;

// Pixels, then how far the depth test looks above them, and then 1 / depth, or -depth if orthographic.
flat out vec4 start, end;
flat out vec4 color;
flat out vec2 radius_and_rim;

const float GUARD = 4.0;  // Segments are cut this many pictures' widths away, where floats are still precise.

vec2 pixel_of(vec4 clip) {
    return (0.5 * clip.xy / clip.w + 0.5) * picture_px;
}

// The drawn ground deviates from the true one, so the depth test is made a little higher and nearer.
vec4 on_screen(vec4 clip, float depth_m) {
    float nearer_m = depth_m - 2.0 * (ground_error_px + 1.0) * pixel_m(depth_m) - line_bias_m;
    float lift_px = pixel_of(clip + clip_from_eye[2] * pixel_m(depth_m)).y - pixel_of(clip).y;
    return vec4(pixel_of(clip), ground_error_px * lift_px, ORTHOGRAPHIC == 1 ? -nearer_m : 1.0 / max(nearer_m, 0.5 * depth_m));
}

void main() {
    vec4 first = project(segment_start.xyz), second = project(segment_end.xyz);
    // The shares of the segment at which it enters and leaves the four sides. These meet at the eye.
    vec4 inside_first = GUARD * first.w + vec4(first.xy, -first.xy), inside_second = GUARD * second.w + vec4(second.xy, -second.xy);
    vec4 crossing = inside_first / (inside_first - inside_second + 1e-30);
    vec4 enters = mix(vec4(0.0), crossing, lessThan(inside_first, vec4(0.0))), leaves = mix(vec4(1.0), crossing, lessThan(inside_second, vec4(0.0)));
    vec2 shares = vec2(max(max(enters.x, enters.y), max(enters.z, enters.w)), min(min(leaves.x, leaves.y), min(leaves.z, leaves.w)));
    vec2 depths_m = mix(vec2(point_depth_m(segment_start.xyz)), vec2(point_depth_m(segment_end.xyz)), shares);
    start = on_screen(mix(first, second, shares.x), depths_m.x);
    end = on_screen(mix(first, second, shares.y), depths_m.y);
    color = segment_color;
    radius_and_rim = vec2(segment_start.w, segment_end.w);

    vec2 span = end.xy - start.xy;
    vec2 along = dot(span, span) > 1e-8 ? normalize(span) : vec2(1.0, 0.0);
    vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    float radius = segment_start.w + (segment_end.w > 0.0 ? 1.7 + 0.1 * segment_start.w : 0.5);
    vec2 pixel = (corner.x < 0.0 ? start.xy : end.xy) + radius * (corner.x * along + corner.y * vec2(-along.y, along.x));
    bool is_seen = shares.x <= shares.y && min(depths_m.x, depths_m.y) > 0.0;
    gl_Position = is_seen ? vec4(2.0 * pixel / picture_px - 1.0, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
