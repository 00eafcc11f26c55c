// Lines in the level, and flat shapes on the screen.

struct Painted {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

// The lines that are behind the level are drawn again, this faint.
override OPACITY: f32 = 1.0;

fn to_linear(color: vec4f) -> vec4f {
    return vec4f(color.rgb * color.rgb, color.a * OPACITY);
}

@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Painted {
    // A box often lies in the very wall that it bounds.
    return Painted(to_clip(position - camera.eye, vec3f(0.0)) * vec4f(1.0, 1.0, 1.003, 1.0), to_linear(color));
}

@vertex
fn flat_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Painted {
    return Painted(vec4f(position, 1.0), to_linear(color));
}

@fragment
fn fragment(in: Painted) -> @location(0) vec4f {
    return in.color;
}
