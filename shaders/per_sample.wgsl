// Pixel art with MSAA, on a device whose centroid depends on the order of the draws. It shades every sample.

struct PerSampleVaryings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
    @location(3) @interpolate(perspective, sample) uv: vec2f,
}

@vertex
fn per_sample_vertex(in: Vertex) -> PerSampleVaryings {
    let out = transform_vertex(in);
    return PerSampleVaryings(out.clip, out.position_and_u, out.normal_and_v, out.color, in.uv);
}

@fragment
fn per_sample_fragment(in: PerSampleVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(unpack(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv, is_front));
}
