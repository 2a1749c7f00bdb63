// A round-ended segment of a line. A `line_color` that is not transparent takes the place of its own.

uniform float line_scale, line_radius, line_least_coverage;
uniform vec4 line_color;

flat in vec4 ends_px, color;

out vec4 result;

void main() {
    vec2 offset = gl_FragCoord.xy - ends_px.xy, span = ends_px.zw - ends_px.xy;
    float from_middle = length(offset - span * clamp(dot(offset, span) / max(dot(span, span), 1e-8), 0.0, 1.0));
    float covered = clamp(line_radius * line_scale + 0.5 - from_middle, 0.0, 1.0);
    if (covered < line_least_coverage) discard;
    result = line_color.a > 0.0 ? line_color * vec4(1.0, 1.0, 1.0, color.a) : color;
    result.a *= line_least_coverage > 0.0 ? 1.0 : covered;
}
