// A box on the screen around one segment of a line. It is drawn a little nearer than the ground under it.

uniform mat4 projectionMatrix, viewMatrix;  // Set by three.js.
uniform vec2 eye_xy, canvas_px;
uniform float eye_z, pixel_size, line_scale, line_radius, line_bias_m;

in vec3 position;  // Along the segment and across it, -1 or 1.
in vec3 segment_start, segment_end;
in vec4 segment_color;

flat out vec4 ends_px, color;

vec4 projected(vec3 point) {
    vec3 seen = mat3(viewMatrix) * (point - vec3(eye_xy, eye_z));
    float nearer = min(8.0 * pixel_size + line_bias_m / length(seen), 0.5);
    return projectionMatrix * vec4(seen * (1.0 - nearer), 1.0);
}

void main() {
    vec4 first = projected(segment_start), second = projected(segment_end);
    // Cut the segment at the near plane.
    vec2 ahead = vec2(first.z + first.w, second.z + second.w);
    vec4 crossing = mix(first, second, ahead.x / (ahead.x - ahead.y));
    first = ahead.x < 0.0 ? crossing : first;
    second = ahead.y < 0.0 ? crossing : second;
    ends_px = (0.5 * vec4(first.xy / first.w, second.xy / second.w) + 0.5) * canvas_px.xyxy;
    color = segment_color;

    vec2 span = ends_px.zw - ends_px.xy;
    vec2 along = dot(span, span) > 1e-8 ? normalize(span) : vec2(1.0, 0.0);
    vec2 reach = (line_radius * line_scale + 1.0) * (position.x * along + position.y * vec2(-along.y, along.x));
    vec4 corner = position.x < 0.0 ? first : second;
    gl_Position = max(ahead.x, ahead.y) < 0.0 ? vec4(2.0, 2.0, 2.0, 1.0) : corner + vec4(2.0 * reach / canvas_px * corner.w, 0.0, 0.0);
}
