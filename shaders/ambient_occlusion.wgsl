// Ambient occlusion from the depth buffer, after McGuire, Mara and Luebke's "Scalable Ambient
// Obscurance" (2012). Its radius is a share of the picture, so the level's unit does not matter.

// Bound as floats, because OpenGL cannot load from a depth texture.
@group(1) @binding(0) var depth_map: texture_2d<f32>;
@group(1) @binding(1) var noisy_map: texture_2d<f32>;

const TAPS = 10;
// In picture heights.
const RADIUS = 0.06;
const STRENGTH = 2.6;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

fn inside(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(camera.drawn_size) - 1);
}

fn depth_at(pixel: vec2i) -> f32 {
    return max(textureLoad(depth_map, inside(pixel), 0).r, 1e-12);
}

// In the camera's axes, in units of the distance at `unit_depth`.
fn position_at(pixel: vec2i, unit_depth: f32) -> vec3f {
    let clip = (vec2f(inside(pixel)) + 0.5) / camera.drawn_size * 2.0 - 1.0;
    return vec3f(clip * vec2f(length(frame.right), length(frame.up)), 1.0) * (unit_depth / depth_at(pixel));
}

// The step to the next pixel along the surface, taken on the side that is not across an edge.
fn along_surface(pixel: vec2i, step: vec2i, center: vec3f, depth: f32) -> vec3f {
    let after = position_at(pixel + step, depth) - center;
    let before = center - position_at(pixel - step, depth);
    let is_after = (abs(after.z) < abs(before.z) && any(after != vec3f(0.0))) || all(before == vec3f(0.0));
    return select(before, after, is_after);
}

@fragment
fn gather(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(place.xy);
    let depth = depth_at(pixel);
    let center = position_at(pixel, depth);
    let across = along_surface(pixel, vec2i(1, 0), center, depth);
    let normal = normalize(cross(along_surface(pixel, vec2i(0, 1), center, depth), across));

    // Each pixel of a 4 × 4 block has its own turn of the spiral, which the blur then averages.
    let turn = f32(((pixel.x & 3) * 4 + (pixel.y & 3)) * 7 % 16) / 16.0;
    let radius = RADIUS * 2.0 * length(frame.up);
    var blocked = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let angle = f32(tap) * 2.399963 + turn * 6.283185;
        let pixels = (f32(tap) + 0.3 + fract(turn * 5.0)) / f32(TAPS) * RADIUS * camera.drawn_size.y;
        let offset = position_at(pixel + vec2i(vec2f(cos(angle), sin(angle)) * (pixels + 1.5)), depth) - center;
        let distance_squared = max(dot(offset, offset), 1e-12);
        let rise = max(dot(offset, normal) * inverseSqrt(distance_squared) - 0.15, 0.0);
        blocked += rise * saturate(1.0 - distance_squared / (4.0 * radius * radius));
    }
    return vec4f(saturate(1.0 - STRENGTH * blocked / f32(TAPS)));
}

@fragment
fn blur(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(place.xy);
    let depth = depth_at(pixel);
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let other = inside(pixel + vec2i(tap & 3, tap >> 2u) - 1);
        let weight = saturate(1.0 - 20.0 * abs(depth_at(other) / depth - 1.0));
        sum += vec2f(textureLoad(noisy_map, other, 0).r, 1.0) * weight;
    }
    return vec4f(sum.x / sum.y);
}
