// What is constant over a frame, and the last step from light to a pixel.

struct Frame {
    ambient: vec3f,
    // How much the ambient light varies with the normal: 0 or 1.
    ambient_variation: f32,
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
}

@group(2) @binding(0) var<uniform> frame: Frame;

override TONEMAP: bool = true;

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
