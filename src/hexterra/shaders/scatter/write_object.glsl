// What a pixel of a scattered object writes: into the G-buffer or, with SHADOW_PASS, into a shadow map.

#include <Kind>
#include <ScatterPassBlock>
#include "common/log_depth.glsl"
#include "common/view.glsl"
#include "scatter/gbuffer.glsl"

#if !SHADOW_PASS
layout(location = 0) out float depth_out;
layout(location = 1) out vec4 surface_out;
layout(location = 2) out vec4 color_out;
#if WITH_NUMBERS
layout(location = 3) out uint number_out;
#endif
#endif

// Between a mesh and its impostor, each pixel takes one or the other.
bool takes_mesh(float mesh_share) {
    return pixel_noise(gl_FragCoord.xy) < mesh_share;
}

void write_object(float depth_m, ObjectPixel object, uint number) {
#if SHADOW_PASS
    gl_FragDepth = clamp(0.5 + depth_m * shadow_depth_per_m, 0.0, 1.0);
#else
    depth_out = depth_m;
    pack_object(object, surface_out, color_out);
#if WITH_NUMBERS
    number_out = number;
#endif
#if EXACT_DEPTH
    gl_FragDepth = log_depth(depth_m);
#endif
#endif
}
