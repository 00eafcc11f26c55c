// Depth alone: the pre-pass, shadow maps, and the input of ambient occlusion.

struct Masked {
    @builtin(position) clip: vec4f,
    @location(0) uv_and_height: vec3f,
}

@vertex
fn solid_vertex(@location(0) position: vec3f, @location(2) normal: vec4f) -> @builtin(position) @invariant vec4f {
    return to_clip(position - camera.eye, normal.xyz);
}

@vertex
fn masked_vertex(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) normal: vec4f) -> Masked {
    return Masked(to_clip(position - camera.eye, normal.xyz), vec3f(uv, position.y - camera.eye.y));
}

@vertex
fn placed_solid_vertex(
    @location(0) position: vec3f,
    @location(2) normal: vec4f,
    placement: Placement,
) -> @builtin(position) @invariant vec4f {
    return to_clip(placed_position(placement, position), placed_normal(placement, normal.xyz));
}

@vertex
fn placed_masked_vertex(
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) normal: vec4f,
    placement: Placement,
) -> Masked {
    let relative = placed_position(placement, position);
    return Masked(to_clip(relative, placed_normal(placement, normal.xyz)), vec3f(uv, relative.y));
}

@fragment
fn masked_fragment(in: Masked) {
    if mask_at(in.uv_and_height.xy) < 0.5 || in.uv_and_height.z > camera.section {
        discard;
    }
}

@fragment
fn section_fragment(in: Masked) {
    if in.uv_and_height.z > camera.section {
        discard;
    }
}
