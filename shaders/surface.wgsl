// The level's triangles, lit or in one of the debug shadings.
//
// Each material gets a pipeline with only the features that it has.

override COLOR_MAP: bool = false;
override MASK: bool = false;
override NORMAL_MAP: bool = false;
override SPECULAR_MAP: bool = false;
override EMISSIVE_MAP: bool = false;
override UNLIT_MATERIAL: bool = false;
override AMBIENT_OCCLUSION: bool = false;
override MULTISAMPLED: bool = false;
override CRISP: bool = false;
// For a device whose samplers are not anisotropic.
override OWN_ANISOTROPY: bool = false;
override SECTION: bool = false;
override HIGHLIGHT_BACK_FACES: bool = false;
// In the order of the `Shading` enum.
override SHADING: u32 = 0u;

const LIT = 0u;
const NORMALS = 3u;
const WIREFRAME = 4u;
const OVERDRAW = 5u;
const LIGHT_COUNT = 6u;
const UNLIT = 7u;
const TEXEL_DENSITY = 8u;
const TRIANGLE_SIZE = 9u;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) normal: vec4f,
    @location(3) color: vec4f,
    // The leaf or the material, for the shadings that colour by them.
    @builtin(instance_index) tag: u32,
}

// Packed, because a software adapter pays for each location in each triangle.
struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
}

// With MSAA, pixel art takes its UV within the triangle, or the next tile would show on a partly covered pixel.
struct Centroid {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
}

// For a device whose centroid depends on the order of draws. It shades every sample.
struct PerSample {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
    @location(3) @interpolate(perspective, sample) uv: vec2f,
}

struct Fragment {
    pixel: vec2f,
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    uv: vec2f,
    inner_uv: vec2f,
}

// What the maps say at a pixel. All are sampled before anything is discarded, while derivatives hold.
struct Sampled {
    point: Point,
    base: vec3f,
    specular: vec3f,
    emissive: vec3f,
    mask: f32,
}

fn tag_color(tag: u32) -> vec3f {
    let spread = fract(f32(tag % 4096u) * vec2f(0.618034, 0.414214));
    return (0.52 + 0.45 * cos(6.283185 * (spread.x + vec3f(0.0, 0.33, 0.67)))) * (0.45 + 0.55 * spread.y);
}

// With the same gamma as the legends'.
fn palette(index: u32) -> vec3f {
    let display = frame.count_colors[min(index, 17u)].rgb;
    return display * display;
}

fn transform(in: Vertex) -> Varyings {
    let relative = in.position - camera.eye;
    var color = in.color.rgb * material.diffuse.rgb;
    if SHADING == TRIANGLE_SIZE {
        color = palette(in.tag);
    } else if SHADING != LIT && SHADING != UNLIT {
        color = tag_color(in.tag);
    }
    let clip = to_clip(relative, in.normal.xyz);
    return Varyings(clip, vec4f(relative, in.uv.x), vec4f(in.normal.xyz, in.uv.y), vec4f(color, in.color.a));
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    return transform(in);
}

@vertex
fn centroid_vertex(in: Vertex) -> Centroid {
    let out = transform(in);
    return Centroid(out.clip, out.position_and_u, out.normal_and_v, out.color, in.uv);
}

@vertex
fn per_sample_vertex(in: Vertex) -> PerSample {
    let out = transform(in);
    return PerSample(out.clip, out.position_and_u, out.normal_and_v, out.color, in.uv);
}

fn unpack(in: Varyings) -> Fragment {
    let uv = vec2f(in.position_and_u.w, in.normal_and_v.w);
    return Fragment(in.clip.xy, in.position_and_u.xyz, in.normal_and_v.xyz, in.color, uv, uv);
}

fn unpack_crisp(in: Varyings, inner_uv: vec2f) -> Fragment {
    var out = unpack(in);
    out.inner_uv = inner_uv;
    return out;
}

// Bends a normal in the frame that the screen-space derivatives span (Schüler, 2006), so no tangents are stored.
fn bend(normal: vec3f, position: vec3f, uv: vec2f) -> vec3f {
    let texel = place(uv, material.placements[2]);
    let bent = textureSample(normal_map, normal_sampler, texel).xyz * (255.0 / 127.0) - 128.0 / 127.0;
    let pixel = inverseSqrt(dot(position, position));
    let across = cross(dpdy(position) * pixel, normal);
    let down = cross(normal, dpdx(position) * pixel);
    let handedness = sign(dot(dpdx(position), across));
    let tangent = across * dpdx(texel.x) + down * dpdy(texel.x);
    let bitangent = -(across * dpdx(texel.y) + down * dpdy(texel.y));
    let slope = bent.xy * material.emissive.w * handedness;
    let lean = tangent * slope.x * inverseSqrt(max(dot(tangent, tangent), 1e-36))
        + bitangent * slope.y * inverseSqrt(max(dot(bitangent, bitangent), 1e-36));
    return normalize(normal * max(bent.z, 0.1) + lean);
}

fn color_at(uv: vec2f) -> vec3f {
    if !OWN_ANISOTROPY {
        return textureSample(color_map, color_sampler, uv).rgb;
    }
    // Four taps along the pixel's footprint, from the mipmap that fits its width.
    let size = vec2f(textureDimensions(color_map));
    let across = length(dpdx(uv) * size);
    let down = length(dpdy(uv) * size);
    let long = max(max(across, down), 1e-9);
    let wide = max(min(across, down), long / 4.0);
    let stride = select(dpdy(uv), dpdx(uv), across > down) * (saturate(1.0 - max(wide, 1.0) / long) / 3.0);
    var sum = vec3f(0.0);
    for (var tap = -1.5; tap < 2.0; tap += 1.0) {
        sum += textureSampleLevel(color_map, color_sampler, uv + stride * tap, log2(wide)).rgb;
    }
    return sum / 4.0;
}

// A colour for each power of two of the colour map's texels along one unit, from 1/16.
fn texel_density(position: vec3f, uv: vec2f) -> vec3f {
    let texel = uv * vec2f(textureDimensions(color_map));
    let texels = abs(determinant(mat2x2f(dpdx(texel), dpdy(texel))));
    let area = length(cross(dpdx(position), dpdy(position)));
    return palette(u32(clamp(round(log2(max(texels, 1e-30) / max(area, 1e-30)) / 2.0) + 5.0, 1.0, 17.0)));
}

fn sample_maps(in: Fragment, is_front: bool) -> Sampled {
    let uv = in.inner_uv;
    let normal = in.normal * (inverseSqrt(max(dot(in.normal, in.normal), 1e-12)) * select(-1.0, 1.0, is_front));
    let point = Point(in.position, normal, normal);
    var out = Sampled(point, in.color.rgb, material.specular.rgb, material.emissive.rgb, 1.0);
    if SHADOWS {
        let face = normalize(cross(normalize(dpdx(in.position)), normalize(dpdy(in.position))));
        out.point.face_normal = faceForward(face, in.position, face);
    }
    if SHADING == TEXEL_DENSITY {
        out.base = select(palette(0u), texel_density(in.position, place(in.uv, material.placements[0])), COLOR_MAP);
    } else if COLOR_MAP {
        out.base *= color_at(place(uv, material.placements[0]));
    }
    if MASK {
        out.mask = mask_at(uv);
    }
    if NORMAL_MAP {
        out.point.normal = bend(normal, in.position, in.uv);
    }
    if SPECULAR_MAP {
        out.specular *= textureSample(specular_map, specular_sampler, place(uv, material.placements[3])).rgb;
    }
    if EMISSIVE_MAP {
        out.emissive *= textureSample(emissive_map, emissive_sampler, place(uv, material.placements[4])).rgb;
    }
    return out;
}

fn lit(pixel: vec2f, surface: Sampled) -> vec3f {
    let light = receive(pixel, surface.point, material.specular.w);
    var diffuse = ambient_light(surface.point.normal) + light.diffuse;
    if AMBIENT_OCCLUSION {
        // Lamps lose a little too: in a real room, part of their light arrives by bouncing.
        let open = textureLoad(ambient_occlusion_map, vec2u(pixel), 0).r;
        diffuse = ambient_light(surface.point.normal) * open + light.diffuse * (0.5 + 0.5 * open);
    }
    return tonemap(surface.base * diffuse + surface.specular * light.specular + surface.emissive);
}

// A colour for each count, with the count itself printed all over it, and hatching where it is over the budget.
fn light_count(pixel: vec2f, count: u32, facing: f32) -> vec3f {
    let color = palette(count) * (0.7 + 0.3 * facing);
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
        && ((frame.digit_glyphs[digit].x >> (14u - 3u * in_glyph.y - in_glyph.x)) & 1u) != 0u;
    let ink = select(color * 0.08, color * 0.3 + 0.7, dot(sqrt(palette(count)), vec3f(0.3, 0.6, 0.1)) < 0.4);
    return select(color, ink, is_ink);
}

fn shade(in: Fragment, is_front: bool, surface: Sampled) -> vec3f {
    let facing = abs(dot(surface.point.normal, normalize(in.position)));
    if HIGHLIGHT_BACK_FACES && !is_front {
        return vec3f(1.0, 0.0, 0.6) * (0.5 + 0.5 * facing);
    }
    if SHADING == UNLIT || (SHADING == LIT && UNLIT_MATERIAL) {
        return surface.base;
    } else if SHADING == LIT {
        return lit(in.pixel, surface);
    } else if SHADING == NORMALS {
        return pow(surface.point.normal * 0.4999 + 0.5, vec3f(2.2));
    } else if SHADING == WIREFRAME {
        return vec3f(0.012, 0.014, 0.02) * (1.0 + facing);
    } else if SHADING == OVERDRAW {
        // Added up: red is full at 4 layers, yellow at 16 and white at 64.
        return vec3f(1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0);
    } else if SHADING == LIGHT_COUNT {
        return light_count(in.pixel, lamps_reaching(in.pixel, in.position), facing);
    } else if SHADING == TEXEL_DENSITY || SHADING == TRIANGLE_SIZE {
        return surface.base * (0.7 + 0.3 * facing);
    }
    return in.color.rgb * (0.35 + 0.65 * facing);
}

fn cut_at_section(height: f32) {
    if SECTION && height > camera.section {
        discard;
    }
}

// Solid and blended surfaces. Without a section it has no `discard`, which would turn off early depth tests.
fn whole(in: Fragment, is_front: bool) -> vec4f {
    let surface = sample_maps(in, is_front);
    cut_at_section(in.position.y);
    return vec4f(shade(in, is_front, surface), material.diffuse.a * in.color.a * surface.mask);
}

fn cut_out(in: Fragment, is_front: bool) -> vec4f {
    let surface = sample_maps(in, is_front);
    // With MSAA, alpha becomes coverage: an edge one pixel wide.
    var coverage = step(0.5, surface.mask);
    if MULTISAMPLED && !CRISP {
        coverage = saturate((surface.mask - 0.5) / max(fwidth(surface.mask), 1e-4) + 0.5);
    }
    if coverage == 0.0 {
        discard;
    }
    cut_at_section(in.position.y);
    return vec4f(shade(in, is_front, surface), coverage);
}

@fragment
fn whole_fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return whole(unpack(in), is_front);
}

@fragment
fn cut_out_fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return cut_out(unpack(in), is_front);
}

@fragment
fn centroid_whole_fragment(in: Centroid, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return whole(unpack_crisp(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv), is_front);
}

@fragment
fn centroid_cut_out_fragment(in: Centroid, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return cut_out(unpack_crisp(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv), is_front);
}

@fragment
fn per_sample_whole_fragment(in: PerSample, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return whole(unpack_crisp(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv), is_front);
}

@fragment
fn per_sample_cut_out_fragment(in: PerSample, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return cut_out(unpack_crisp(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv), is_front);
}

struct Edge {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
}

@vertex
fn edge_vertex(@location(0) position: vec3f) -> Edge {
    // Lines can have no depth bias, so they are brought nearer here, by less than occlusion allows for.
    return Edge(to_clip(position - camera.eye, vec3f(0.0)) * vec4f(1.0, 1.0, 1.0015, 1.0), position.y - camera.eye.y);
}

@fragment
fn edge_fragment(in: Edge) -> @location(0) vec4f {
    cut_at_section(in.height);
    return vec4f(0.45, 0.62, 0.75, 1.0);
}
