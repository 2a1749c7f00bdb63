// What a shading pass knows of its pixel.

struct Pixel {
    vec3 point_eye;
    vec3 direction;  // From the eye.
    float distance_m;
    float size_m;
    vec2 detail;     // See write_gbuffer.
};
