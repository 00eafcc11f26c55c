// The sky behind everything.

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
    return vec4f(tonemap(mix(frame.sky, evening_sky(normalize(in.ray)), frame.own_sky)), 1.0);
}
