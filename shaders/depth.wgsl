// Depth alone: the pre-pass, shadow maps, and the input of ambient occlusion.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) normal: vec4f,
    @location(3) color: vec4f,
}

struct Masked {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv_height_and_alpha: vec4f,
}

@vertex
fn solid_vertex(@location(0) position: vec3f, @location(2) normal: vec4f) -> @builtin(position) @invariant vec4f {
    return to_clip(position - camera.eye, normal.xyz);
}

@vertex
fn masked_vertex(in: Vertex) -> Masked {
    let relative = in.position - camera.eye;
    return Masked(to_clip(relative, in.normal.xyz), vec4f(in.uv, relative.y, in.color.a));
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
fn placed_masked_vertex(in: Vertex, placement: Placement) -> Masked {
    let relative = placed_position(placement, in.position);
    return Masked(to_clip(relative, placed_normal(placement, in.normal.xyz)), vec4f(in.uv, relative.y, in.color.a));
}

// A cut-out, or the opaque texels of a blended material.
@fragment
fn masked_fragment(in: Masked) {
    let uv = in.uv_height_and_alpha.xy;
    let mask = mask_at(uv);
    var alpha = step(0.5, cut_value(mask, in.uv_height_and_alpha.w));
    if material.cutoff < 0.0 {
        alpha = mask * in.uv_height_and_alpha.w;
    }
    var transmission = 0.0;
    if GLASS {
        let texel = textureSample(transmission_map, transmission_sampler, transform_uv(uv, MAP_TRANSMISSION));
        transmission = material.transmission * texel.r;
    }
    if !is_opaque(alpha, transmission) || in.uv_height_and_alpha.z > camera.section {
        discard;
    }
}

@fragment
fn section_fragment(in: Masked) {
    if in.uv_height_and_alpha.z > camera.section {
        discard;
    }
}
