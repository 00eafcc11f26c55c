// What is constant over a frame, and the last step from light to a pixel.

struct Frame {
    ambient: vec3f,
    // 1 if that is the viewer's own, and 0 if the scene file states it.
    own_ambient: f32,
    sky: vec3f,
    // Likewise.
    own_sky: f32,
    // With these, the ray through (x, y) in clip space is forward + x · right + y · up.
    right: vec3f,
    near: f32,
    up: vec3f,
    tiles_per_pixel: f32,
    forward: vec3f,
    slice_scale: f32,
    cluster_counts: vec3f,
    slice_bias: f32,
    // The `light-count` shading hatches the pixels that more lights reach.
    light_budget: u32,
    exposure: f32,
    // The suns end the table of lights.
    first_sun: u32,
    light_count: u32,
    // The direction towards which the evening sky glows, in x and z.
    sunset: vec2f,
    // A factor on emission, which is in the unit of the level's lights.
    emission: f32,
    // How far bounce light has faded in, the ambient light that is added to it, and what its colours are shares of.
    bounce_share: f32,
    beside_bounce: vec3f,
    brightest_probe: f32,
    // The finest first. One that is not there has no probes.
    grids: array<ProbeGrid, MAX_GRIDS>,
    // The middle of each of a sun's shadow maps, and half its side. One that is not drawn has no size.
    cascades: array<vec4f, CASCADE_LAYERS>,
}

// As in src/bounce/grid.rs.
struct ProbeGrid {
    origin: vec3f,
    cells_per_unit: f32,
    counts: vec3f,
    first_probe: f32,
    fade_min: vec3f,
    fade_max: vec3f,
}

@group(2) @binding(0) var<uniform> frame: Frame;

override TONEMAP: bool = true;

// The viewer's own sky. `sky_towards` in src/world/lighting.rs is the same.
fn evening_sky(ray: vec3f) -> vec3f {
    let sunward = 0.5 + 0.5 * dot(ray.xz, frame.sunset);
    let horizon = mix(vec3f(0.26, 0.25, 0.38), vec3f(0.85, 0.47, 0.26), sunward * sunward * sunward);
    let blue = mix(vec3f(0.13, 0.19, 0.38), vec3f(0.05, 0.075, 0.19), smoothstep(0.05, 0.8, ray.y));
    let sky = mix(blue, horizon, exp(-max(ray.y, 0.0) * 6.0));
    return mix(sky, vec3f(0.075, 0.075, 0.1), smoothstep(0.0, 0.12, -ray.y));
}

// Its green, from all round.
const EVENING_SKY_MEAN = 0.13;

// Khronos PBR Neutral: true colours up to a knee, then a roll-off towards white.
fn tonemap(unexposed: vec3f) -> vec3f {
    let light = unexposed * frame.exposure;
    if !TONEMAP {
        return light;
    }
    let knee = 0.76;
    let darkest = min(min(light.r, light.g), min(light.b, 0.08));
    let color = light - darkest * (1.0 - 6.25 * darkest);
    let peak = max(max(color.r, color.g), max(color.b, knee));
    let rolled = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(rolled), color * (rolled / peak), 1.0 / (0.15 * (peak - rolled) + 1.0));
}
