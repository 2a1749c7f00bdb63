// Textures projected along the three world axes, with bumps as surface gradients.
// Mikkelsen 2020, "Surface Gradient-Based Bump Mapping Framework".

// The share of each axis. Two planes that show at once blur each other, so they blend only where they
// face the surface about equally. The cut spares the reads of a plane that would hardly show.
vec3 triplanar_weights(vec3 normal) {
    vec3 weights = max(abs(normal) - 0.2, 0.0);
    weights *= weights * weights;
    weights *= weights;
    return max(weights / (weights.x + weights.y + weights.z) - 0.03, 0.0);
}

// Removes the first weight that is above 0, and marks its place with a 1.
//
// Lists of reads are walked with this in do-while loops. On llvmpipe 22 the body of an `if` always runs,
// and a `for` or `while` loop runs its body once more than it needs to.
vec3 take_next(inout vec3 weights, out float weight) {
    vec3 place = weights.x > 0.0 ? vec3(1.0, 0.0, 0.0) : weights.y > 0.0 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0);
    weight = dot(place, weights);
    weights = mix(weights, vec3(0.0), greaterThan(place, vec3(0.0)));
    return place;
}

bool any_left(vec3 weights) {
    return weights.x + weights.y + weights.z > 0.0;
}

// The world directions of a projected texture's right and up, chosen so that it never appears mirrored.
mat2x3 plane_axes(vec3 axis, vec3 normal) {
    float facing = dot(axis, normal) < 0.0 ? -1.0 : 1.0;
    return mat2x3(facing * vec3(axis.z - axis.y, axis.x, 0.0), vec3(0.0, axis.z, 1.0 - axis.z));
}

// The part of a gradient that lies in the surface.
vec3 surface_gradient(vec3 gradient, vec3 normal) {
    return gradient - dot(gradient, normal) * normal;
}
