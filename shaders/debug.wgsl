// The shadings that show something other than the lit level. The SHADING_ constants come from Rust's `Shading`.

fn debug_color(in: Fragment, surface: Surface) -> vec3f {
    let n_dot_v = view_cosine(surface.point);
    if SHADING == SHADING_NORMALS {
        return pow(surface.point.normal * 0.4999 + 0.5, vec3f(2.2));
    } else if SHADING == SHADING_METALLIC || SHADING == SHADING_ROUGHNESS {
        // The number is the grey on the screen, as in its map.
        let value = select(surface.roughness, surface.metallic, SHADING == SHADING_METALLIC);
        return vec3f(select(pow((value + 0.055) / 1.055, 2.4), value / 12.92, value < 0.04045));
    } else if SHADING == SHADING_WIREFRAME {
        return vec3f(0.012, 0.014, 0.02) * (1.0 + n_dot_v);
    } else if SHADING == SHADING_OVERDRAW {
        // Added up: red is full at 4 layers, yellow at 16 and white at 64.
        return vec3f(1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0);
    } else if SHADING == SHADING_LIGHT_COUNT {
        return light_count(in.pixel, lights_in_range(in.pixel, in.position), n_dot_v);
    } else if SHADING == SHADING_TEXEL_DENSITY || SHADING == SHADING_TRIANGLE_SIZE {
        return surface.base * (0.7 + 0.3 * n_dot_v);
    }
    return in.color.rgb * (0.35 + 0.65 * n_dot_v);
}

// 1 where a surface faces the eye, and 0 where it is seen edge on. It gives flat colours some shape.
fn view_cosine(point: SurfacePoint) -> f32 {
    return abs(dot(point.normal, normalize(point.position)));
}

// A colour that differs from those of nearby tags.
fn tag_color(tag: u32) -> vec3f {
    let spread = fract(f32(tag % 4096u) * vec2f(0.618034, 0.414214));
    return (0.52 + 0.45 * cos(6.283185 * (spread.x + vec3f(0.0, 0.33, 0.67)))) * (0.45 + 0.55 * spread.y);
}

// With the same gamma as the legends'.
fn palette(index: u32) -> vec3f {
    let display = PALETTE[min(index, PALETTE_LAST)];
    return display * display;
}

// A colour for each power of two of the colour map's texels along one unit, from 1/16.
fn texel_density(position: vec3f, uv: vec2f) -> vec3f {
    let texel = uv * vec2f(textureDimensions(color_map));
    let texels = abs(determinant(mat2x2f(dpdx(texel), dpdy(texel))));
    let area = length(cross(dpdx(position), dpdy(position)));
    return palette(u32(clamp(round(log2(max(texels, 1e-30) / max(area, 1e-30)) / 2.0) + 5.0, 1.0, f32(PALETTE_LAST))));
}

// How many lights have a point within their range and their cone, whichever way it faces.
fn lights_in_range(pixel: vec2f, position: vec3f) -> u32 {
    var count = frame.light_count - frame.first_sun;
    for (var list = cluster_lights(pixel, position); !is_empty(list); list = without_first(list)) {
        count += u32(is_in_range(first_light(list), position));
    }
    return count;
}

// A colour for each count, with the count itself printed all over it, and hatching where it is over the budget.
fn light_count(pixel: vec2f, count: u32, n_dot_v: f32) -> vec3f {
    let color = palette(count) * (0.7 + 0.3 * n_dot_v);
    // Each number has 24 × 24 dots of 2 × 2 pixels, and a label with a margin of one dot near their top left.
    let at = vec2u(pixel) / 2u % 24u;
    let digits = 1u + u32(count >= 10u) + u32(count >= 100u);
    if at.x < 4u || at.x >= 5u + 4u * digits || at.y < 4u || at.y >= 11u || count == 0u {
        let is_hatched = count > frame.light_budget && (u32(pixel.x) + u32(pixel.y)) % 8u < 3u;
        return color * select(1.0, 0.08, is_hatched);
    }
    let after = digits - 1u - min((at.x - 4u) / 4u, digits - 1u);
    let digit = min(count, 999u) / select(select(1u, 10u, after == 1u), 100u, after == 2u) % 10u;
    let in_glyph = vec2u((at.x - 1u) % 4u, at.y - 5u);
    let is_ink = in_glyph.x < 3u && in_glyph.y < 5u
        && ((DIGIT_GLYPHS[digit] >> (14u - 3u * in_glyph.y - in_glyph.x)) & 1u) != 0u;
    let ink = select(color * 0.08, color * 0.3 + 0.7, dot(sqrt(palette(count)), vec3f(0.3, 0.6, 0.1)) < 0.4);
    return select(color, ink, is_ink);
}

// The wireframe draws its edges as lines, over the dark triangles.
struct Edge {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
}

@vertex
fn edge_vertex(@location(0) position: vec3f) -> Edge {
    return edge_at(position - camera.eye);
}

@vertex
fn placed_edge_vertex(@location(0) position: vec3f, placement: Placement) -> Edge {
    return edge_at(placed_position(placement, position));
}

// Lines can have no depth bias, so they are brought nearer here, by less than occlusion allows for.
fn edge_at(relative: vec3f) -> Edge {
    return Edge(to_clip(relative, vec3f(0.0)) * vec4f(1.0, 1.0, 1.0015, 1.0), relative.y);
}

@fragment
fn edge_fragment(in: Edge) -> @location(0) vec4f {
    cut_at_section(in.height);
    return vec4f(0.45, 0.62, 0.75, 1.0);
}
