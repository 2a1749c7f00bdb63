// The land and the sea beyond the terrain's edge are invented, so they fade out sooner than the terrain does.

#include <GridBlock>
#include "common/view.glsl"

// What to multiply the haze's extinction by, for a point.
float haze_past_edge(vec3 point_eye) {
    return 1.0 + length(max(abs(eye_xy + point_eye.xy) - half_size_m, 0.0)) / max(30000.0, half_size_m.x);
}
