// Shades a pixel of water, for the renderer and for web pages. The shader that includes this supplies `surroundings`.

#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "terrain/sampling.glsl"
#include "water/optics.glsl"
#include "terrain/past_edge.glsl"
#include "water/ripples.glsl"

// Each is a radiance times a share, and that share.
struct Surroundings {
    vec4 far_shore;  // Reflected, as it arrives at the water.
    vec4 mirrored;   // Reflected from the picture, so the haze on the way to the eye is in it already.
    vec4 bed;        // Likewise from the picture.
};

// `spread` is how far unseen ripples turn the reflected ray up and down, in radians.
Surroundings surroundings(Pixel pixel, vec3 reflected, float spread);

const vec3 SHELTERED_TINT = vec3(0.75, 0.68, 0.5);  // A lake is darker and greener than the sea.
const vec3 BED_ALBEDO = vec3(0.1, 0.09, 0.065);  // For where the picture has no bed.

// The share that foam covers. It keeps to a band along a windward shore, and from afar is a faint line.
float foam_share(Pixel pixel, float shore_m, float noise, float wind) {
    float band_m = 2.5 + 0.8 * pixel.size_m, across = shore_m / band_m * max(1.1 + 0.45 * noise, 0.5);
    float lace = smoothstep(0.9, 0.0, abs(noise) + across) + 0.7 * smoothstep(0.25, 0.05, across);
    return wind * min(lace, 1.0) * (0.06 + 0.7 * (2.5 * 2.5) / (band_m * band_m));
}

void shade_side(Pixel pixel, float under_m) {
    vec3 normal = side_normal(pixel.point_eye);
    Material water = Material(1.6 * body_color(2.0 + 0.02 * water_deepest_m + 0.8 * under_m), normal, 0.2, 1.0);
    vec3 radiance = evaluate_lighting(water, 0.0, vec2(1.0)) + evaluate_lighting(Material(water.albedo, UP, 1.0, 0.0), 0.0, vec2(0.35, 1.0));
    pixel.distance_m *= CUT_HAZE;
    write_pixel(pixel, Surface(water, normal, 1.0, LABEL_WATER, vec3(0.0, 0.25, 0.6), vec3(1.0 / 3.0)), radiance);
}

// `above_ground_m` is less than `depth_m` where the terrain holds the surface, and not the bed.
void shade_top(Pixel pixel, float depth_m, float above_ground_m) {
    vec2 post = post_under(pixel.point_eye);
    float wind = exposure_to_wind(pixel.point_eye);
    Ripples ripples = read_ripples(pixel, wind);
    bool is_inside = all(lessThanEqual(abs(eye_xy + pixel.point_eye.xy), half_size_m));
    vec2 bed_rise = is_inside ? read_slopes(post, pixel.size_m).xy : vec2(0.0);
    float sun = is_inside ? light_visibility(post, pixel.point_eye, above_ground_m * exaggeration).x : cloud_sun_visibility(pixel.point_eye);

    // The water thins out to nothing at the shore, along a line that the ripples make wander.
    float thickness = smoothstep(0.0, 1.0, (depth_m - 0.012 * (1.5 + ripples.noise)) / 0.05);
    float foam = thickness * foam_share(pixel, depth_m * exaggeration / max(length(bed_rise), 0.04), ripples.noise, wind);
    vec3 through = bed_transmittance(depth_m, pixel.size_m) * (1.0 - foam);
    vec3 albedo = mix(mix(SHELTERED_TINT, vec3(1.0), wind) * body_color(depth_m) * (1.0 - bed_visibility(depth_m, pixel.size_m)), vec3(0.75), foam);

    // Of the ripples that are too small to see, a low eye sees those that face it.
    vec3 level = level_normal(pixel.point_eye), normal = normalize(level - vec3(ripples.slope, 0.0));
    float facing = max(-dot(pixel.direction, normal), 0.0), unseen = ripples.unseen_slope;
    vec3 seen_normal = normalize(normal - pixel.direction * (1.2 * unseen * unseen / (unseen + facing + 1e-6)));
    vec3 reflected = reflect(pixel.direction, seen_normal);
    reflected.z = max(abs(reflected.z), 0.3 * abs(pixel.direction.z));
    Surroundings around = surroundings(pixel, reflected, min(2.0 * unseen, 0.8 * reflected.z));

    // The Fresnel term of Schlick 1994.
    float grazing = 1.0 - clamp(-dot(pixel.direction, seen_normal), 0.0, 1.0), grazing2 = grazing * grazing;
    float fresnel = thickness * (1.0 - foam) * (0.035 + 0.965 * grazing2 * grazing2 * grazing);
    // Crests focus the sun into a net of lines on the bed.
    through *= (1.0 - fresnel) * (1.0 + sun * min(depth_m, 0.6) * (0.5 - smoothstep(0.0, 0.6, abs(ripples.noise))) * step(pixel.size_m, 0.1) * 0.5);

    // The bed's shape shows faintly, and light spreads under the surface, so shadows there are pale.
    vec3 bed_normal = normalize(UP - vec3(0.45 * bed_rise / (1.0 + 0.5 * length(bed_rise)) + 1.5 * ripples.slope, 0.0));
    vec3 scattered = albedo * (1.0 - fresnel) + BED_ALBEDO * through * (1.0 - around.bed.a);
    vec3 radiance = evaluate_lighting(Material(scattered, bed_normal, 1.0, 1.0), 0.0, vec2(0.2 + 0.8 * sun, 1.0));
    float sky_share = max(1.0 - around.mirrored.a - around.far_shore.a, 0.0);
    radiance += fresnel * (sky_share * reflected_sky(pixel.direction, reflected, unseen) + around.far_shore.rgb);
    float roughness = sqrt(1.4 * unseen + 0.012);
    float glint = 0.5 * ggx_specular(normal, pixel.direction, roughness) * max(sun_direction.z, 0.02);
    radiance += sun_light * (glint / (1.0 + 0.4 * glint) * sun * sky_share * thickness * (1.0 - foam));

    Material water = Material(albedo + BED_ALBEDO * through, normal, roughness, 1.0);
    write_pixel(pixel, Surface(water, UP, sun, LABEL_WATER, vec3(0.0, 0.25, 0.6), vec3(1.0 / 3.0)), radiance);
#if SHOW == SHOW_SHADED
    // What comes from the picture has its haze already, so the water's own share of the haze is less.
    vec3 from_picture = fresnel * around.mirrored.a + through * around.bed.a;
    vec3 clear = haze_transmittance(OPEN_SEA == 1 ? haze * haze_past_edge(pixel.point_eye) : haze, pixel.point_eye, pixel.direction, pixel.distance_m);
    radiance = radiance * clear + haze_radiance(pixel.direction) * (1.0 - clear) * (1.0 - from_picture);
    write_radiance(radiance + fresnel * around.mirrored.rgb + through * around.bed.rgb);
#endif
}
