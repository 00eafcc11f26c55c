// How a surface reflects light: the metal-roughness model of glTF's appendix B. docs/light.md walks through it.
//
// In our unit a white matt surface shows the light that falls on it, so each term is π times the usual one.

// Without it, a surface is matt and a metal shows its base colour.
override SPECULAR: bool = false;

// Lights are points, so on a perfect mirror they would not show at all.
const MIN_ROUGHNESS = 0.07;

// The material at one pixel, as the file has it.
struct Surface {
    point: SurfacePoint,
    base: vec3f,
    metallic: f32,
    roughness: f32,
    // Of the part that is no metal: F0, and then F90.
    reflectance: vec4f,
    transmission: f32,
    emissive: vec3f,
    // From a light map or an occlusion map.
    baked: vec3f,
    mask: f32,
}

// The same, as the eye sees it: all that is alike for every light.
struct Brdf {
    to_eye: vec3f,
    n_dot_v: f32,
    diffuse: vec3f,
    // Roughness squared.
    alpha: f32,
    f0: vec3f,
    f90: f32,
    // GGX follows light through one bounce among the facets. This factor gives back what it loses after that.
    multiple_scattering: vec3f,
    // The share of an even surrounding light that is mirrored.
    mirrored: vec3f,
    // The share of what lies behind that shows through glass.
    see_through: f32,
}

// The GGX distribution of facets (Walter and others, 2007).
fn D_GGX(n_dot_h: f32, alpha: f32) -> f32 {
    return square(alpha / (square(n_dot_h) * (square(alpha) - 1.0) + 1.0));
}

// How many of them neither hide nor shadow each other, over 4 · N·L · N·V (Heitz, 2014).
fn V_SmithGGXCorrelated(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let masking = n_dot_l * sqrt(mix(square(n_dot_v), 1.0, square(alpha)));
    let shadowing = n_dot_v * sqrt(mix(square(n_dot_l), 1.0, square(alpha)));
    return 0.5 / (masking + shadowing);
}

fn F_Schlick(f0: vec3f, f90: f32, v_dot_h: f32) -> vec3f {
    return mix(f0, vec3f(f90), fifth_power(1.0 - v_dot_h));
}

// The highlight of one light, before its N·L.
fn specular_lobe(brdf: Brdf, normal: vec3f, to_light: vec3f, n_dot_l: f32) -> vec3f {
    let sum = to_light + brdf.to_eye;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let facets = D_GGX(saturate(dot(normal, halfway)), brdf.alpha);
    let visibility = V_SmithGGXCorrelated(brdf.n_dot_v, n_dot_l, brdf.alpha);
    return F_Schlick(brdf.f0, brdf.f90, saturate(dot(brdf.to_eye, halfway))) * (facets * visibility);
}

// D · V · N·L over the hemisphere. The cubics were fitted to that integral, and raised so as to be above it.
fn lobe_albedo(n_dot_v: f32, roughness: f32) -> f32 {
    let fit = mat4x4f(
        0.777, 0.719, -0.060, -0.391,
        1.569, -10.713, 14.293, -6.149,
        -2.727, 22.764, -38.626, 18.768,
        1.304, -11.843, 22.028, -11.416,
    );
    return min(1.035 * dot(powers(roughness) * fit, powers(sqrt(max(n_dot_v, 0.03)))), 1.0);
}

// The mean of Schlick's fifth power over the lobe, fitted likewise.
fn lobe_grazing_share(n_dot_v: f32, alpha: f32) -> f32 {
    return fifth_power(1.0 - n_dot_v / (1.0 + 2.42 * alpha)) / (1.0 + alpha * (5.88 + 35.9 * alpha));
}

fn brdf_of(surface: Surface) -> Brdf {
    var brdf: Brdf;
    brdf.diffuse = surface.base;
    // The share of the light that enters the surface. With no highlights, glass stops a little so that it shows.
    var entering = (1.0 - surface.metallic) * 0.9;
    if SPECULAR {
        let roughness = max(surface.roughness, MIN_ROUGHNESS);
        brdf.to_eye = -normalize(surface.point.position);
        brdf.n_dot_v = clamp(abs(dot(surface.point.normal, brdf.to_eye)), 1e-3, 1.0);
        brdf.alpha = square(roughness);
        brdf.f0 = mix(surface.reflectance.rgb, saturate(surface.base), surface.metallic);
        brdf.f90 = mix(surface.reflectance.a, 1.0, surface.metallic);

        let albedo = lobe_albedo(brdf.n_dot_v, roughness);
        let grazing = lobe_grazing_share(brdf.n_dot_v, brdf.alpha);
        brdf.multiple_scattering = 1.0 + brdf.f0 * (1.0 / albedo - 1.0);
        brdf.mirrored = mix(brdf.f0, vec3f(brdf.f90), grazing) * albedo * brdf.multiple_scattering;

        // The diffuse term gets what the whole lobe leaves. With each light's own Fresnel term, it would gain energy.
        let f0 = max_channel(surface.reflectance.rgb);
        entering = (1.0 - surface.metallic) * (1.0 - mix(f0, surface.reflectance.a, grazing) * mix(albedo, 1.0, f0));
        brdf.diffuse *= entering;
    }
    if GLASS {
        // Blending can neither tint nor blur what is behind, so a share of that is lit like paint.
        let glass = entering * surface.transmission * (1.0 - 0.25 * surface.roughness);
        let grey = min(surface.base.r, min(surface.base.g, surface.base.b));
        brdf.see_through = glass * saturate((grey + max_channel(surface.base)) / 2.0);
        brdf.diffuse -= glass * (grey + surface.base) / 2.0;
    }
    return brdf;
}

fn square(x: f32) -> f32 {
    return x * x;
}

fn fifth_power(x: f32) -> f32 {
    return square(square(x)) * x;
}

fn powers(x: f32) -> vec4f {
    return vec4f(1.0, x, x * x, x * x * x);
}

fn max_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
