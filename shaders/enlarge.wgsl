// A finished picture onto the whole target: a draft enlarged, or a copy.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    // Only x and z are used. Mesa takes its fast path only for a coordinate that is put together in the shader.
    @location(0) uv: vec4f,
}

// Two triangles and not one, since a software adapter has a fast path for a rectangle.
fn unit_corner(index: u32) -> vec2f {
    return vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
}

fn corner(unit: vec2f, uv: vec2f) -> Corner {
    return Corner(vec4f(unit.x * 2.0 - 1.0, 1.0 - unit.y * 2.0, 0.0, 1.0), vec4f(uv.x, 0.0, uv.y, 1.0));
}

@vertex
fn enlarge_vertex(@builtin(vertex_index) index: u32) -> Corner {
    let unit = unit_corner(index);
    return corner(unit, (unit - 0.5) * camera.scale + 0.5 * camera.drawn_size / camera.full_size);
}

@vertex
fn copy_vertex(@builtin(vertex_index) index: u32) -> Corner {
    return corner(unit_corner(index), unit_corner(index));
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return textureSample(picture, picture_sampler, in.uv.xz);
}
