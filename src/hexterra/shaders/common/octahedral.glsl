// A direction as two numbers from -1 to 1: Meyer et al. 2010, "On Floating-Point Normal Vectors".

vec2 to_octahedral(vec3 direction) {
    direction /= max(dot(abs(direction), vec3(1.0)), 1e-30);
    return direction.xy + (2.0 * step(0.0, direction.xy) - 1.0) * max(-direction.z, 0.0);
}

vec3 from_octahedral(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded - (2.0 * step(0.0, folded) - 1.0) * max(-z, 0.0), z));
}
