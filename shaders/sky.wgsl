// The evening sky behind everything.

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let clip = screen_corner(index);
    return SkyPoint(clip, frame.forward + clip.x * frame.right + clip.y * frame.up);
}

@fragment
fn fragment(in: SkyPoint) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let sunward = 0.5 + 0.5 * dot(ray, vec3f(0.6, 0.0, -0.8));
    let horizon = mix(vec3f(0.26, 0.25, 0.38), vec3f(0.85, 0.47, 0.26), sunward * sunward * sunward);
    let blue = mix(vec3f(0.13, 0.19, 0.38), vec3f(0.05, 0.075, 0.19), smoothstep(0.05, 0.8, ray.y));
    let sky = mix(blue, horizon, exp(-max(ray.y, 0.0) * 6.0));
    let color = mix(sky, vec3f(0.075, 0.075, 0.1), smoothstep(0.0, 0.12, -ray.y));
    return vec4f(tonemap(color), 1.0);
}
