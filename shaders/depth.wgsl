// Depth alone: the pre-pass, shadow maps, and the input of ambient occlusion.

struct Masked {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn solid_vertex(@location(0) position: vec3f, @location(2) normal: vec4f) -> @builtin(position) @invariant vec4f {
    return to_clip(position - camera.eye, normal.xyz);
}

@vertex
fn masked_vertex(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) normal: vec4f) -> Masked {
    return Masked(to_clip(position - camera.eye, normal.xyz), uv);
}

@fragment
fn masked_fragment(in: Masked) {
    if mask_at(in.uv) < 0.5 {
        discard;
    }
}
