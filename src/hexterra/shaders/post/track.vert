// A box on the screen around one segment of a track.

#include <ViewBlock>

// x and y in pixels, 1 / depth (or -depth, if orthographic), and the half width in pixels.
in vec4 segment_start;
in vec4 segment_end;

flat out vec4 start;
flat out vec4 end;

void main() {
    start = segment_start;
    end = segment_end;
    vec2 span = end.xy - start.xy;
    vec2 along = dot(span, span) > 1e-8 ? normalize(span) : vec2(1.0, 0.0);
    vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    vec2 reach = (start.w + 2.0) * (corner.x * along + corner.y * vec2(-along.y, along.x));
    gl_Position = vec4(2.0 * ((corner.x < 0.0 ? start.xy : end.xy) + reach) / picture_px - 1.0, 0.0, 1.0);
}
