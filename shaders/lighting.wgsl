// Point lights, found through the pixel's cluster, with their shadows.

// Tables are textures: OpenGL ES 3.0 has no storage buffers, and they have no size cap.
// Two texels a lamp: its place relative to the eye and 1/reach², then its colour and its shadow.
@group(2) @binding(1) var lamp_table: texture_2d<f32>;
// Where each cluster's list starts in this same table, and then the lists; or else each one's mask.
@group(2) @binding(2) var cluster_table: texture_2d<u32>;
@group(2) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(4) var shadow_sampler: sampler_comparison;
@group(2) @binding(5) var ambient_occlusion_map: texture_2d<f32>;

override LAMP_MASKS: bool = false;
override INVERSE_SQUARE: bool = false;
override SHADOWS: bool = false;
override SPECULAR: bool = false;
override FACE_TEXELS: f32 = 512.0;
override FACE_SPREAD: f32 = 1.0;
override FACE_NEAR: f32 = 0.001;

const TABLE_WIDTH_BITS = 11u;

struct Point {
    // Relative to the eye.
    position: vec3f,
    normal: vec3f,
    // The triangle's own normal, on the camera's side.
    face_normal: vec3f,
}

// A range of the cluster table; or, with masks, a bit for each lamp that is left, and zero.
struct List {
    next: u32,
    end: u32,
}

struct Received {
    diffuse: vec3f,
    specular: vec3f,
}

fn table_place(index: u32) -> vec2u {
    return vec2u(index & ((1u << TABLE_WIDTH_BITS) - 1u), index >> TABLE_WIDTH_BITS);
}

fn cluster_entry(index: u32) -> u32 {
    return textureLoad(cluster_table, table_place(index), 0).r;
}

// The lamps that may reach a pixel.
fn cluster_list(pixel: vec2f, position: vec3f) -> List {
    let slice = log2(max(dot(position, frame.forward), frame.near)) * frame.slice_scale + frame.slice_bias;
    let cell = floor(clamp(vec3f(pixel * frame.tiles_per_pixel, slice), vec3f(0.0), frame.cluster_counts - 1.0));
    let cluster = u32((cell.z * frame.cluster_counts.y + cell.y) * frame.cluster_counts.x + cell.x);
    if LAMP_MASKS {
        return List(cluster_entry(cluster), 0u);
    }
    return List(cluster_entry(cluster), cluster_entry(cluster + 1u));
}

fn is_empty(list: List) -> bool {
    return list.next == list.end;
}

fn without_first(list: List) -> List {
    return List(select(list.next + 1u, list.next & (list.next - 1u), LAMP_MASKS), list.end);
}

fn first_texel(list: List) -> vec2u {
    if LAMP_MASKS {
        // The lowest bit's place is its exponent as a float, which any device finds in one step.
        let lowest = bitcast<i32>(list.next & (0u - list.next));
        return vec2u(2u * (((bitcast<u32>(f32(lowest)) >> 23u) + 1u) & 31u), 0u);
    }
    return table_place(2u * cluster_entry(list.next));
}

fn first_reaches(list: List, point: Point) -> bool {
    let place = textureLoad(lamp_table, first_texel(list), 0);
    let to_lamp = place.xyz - point.position;
    return dot(to_lamp, to_lamp) * place.w < 1.0 && dot(to_lamp, point.normal) > 0.0;
}

// How many lamps have a point within their reach, whichever way it faces.
fn lamps_reaching(pixel: vec2f, position: vec3f) -> u32 {
    var count = 0u;
    for (var list = cluster_list(pixel, position); !is_empty(list); list = without_first(list)) {
        let place = textureLoad(lamp_table, first_texel(list), 0);
        let to_lamp = place.xyz - position;
        count += u32(dot(to_lamp, to_lamp) * place.w < 1.0);
    }
    return count;
}

fn attenuation(distance_squared: f32, inverse_reach_squared: f32) -> f32 {
    let left = max(1.0 - distance_squared * inverse_reach_squared, 0.0);
    if INVERSE_SQUARE {
        return select(0.0, 1.0 / distance_squared, left > 0.0);
    }
    return left * left;
}

// The share of a lamp that a point sees. `shadow` is the slot, plus half the strength.
fn unshadowed(from_lamp: vec3f, point: Point, reach: f32, shadow: f32) -> f32 {
    // The point is lifted off its face by the filter's radius there, so no length is absolute.
    let texel = 2.0 * FACE_SPREAD / FACE_TEXELS * max(max(abs(from_lamp.x), abs(from_lamp.y)), abs(from_lamp.z));
    // A simplified face may lie under the surface that the map holds, so it is lifted by its error too.
    let ray = from_lamp + point.face_normal * (3.0 * texel + camera.error_per_distance * length(point.position));

    let size = abs(ray);
    // Across and up on the face, and along its axis.
    var local = vec3f(-ray.x * sign(ray.z), ray.y, ray.z);
    var face = 4.0;
    if size.x >= max(size.y, size.z) {
        local = vec3f(ray.z * sign(ray.x), ray.y, ray.x);
        face = 0.0;
    } else if size.y >= size.z {
        local = vec3f(ray.x * sign(ray.y), ray.z, ray.y);
        face = 2.0;
    }
    let layer = i32(floor(shadow) * 6.0 + face + select(0.0, 1.0, local.z < 0.0));
    let uv = local.xy / (abs(local.z) * FACE_SPREAD) * vec2f(0.5, -0.5) + 0.5;
    let depth = reach * FACE_NEAR / abs(local.z) * 1.0003;

    // Four bilinear taps on a turned square make a soft tent about four texels wide.
    let tap = vec2f(1.3, 0.55) / vec2f(textureDimensions(shadow_maps));
    let turned = vec2f(-tap.y, tap.x);
    let seen = textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + tap, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - tap, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + turned, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - turned, layer, depth);
    // In the corner of a room, up to half of the taps reach through the wall, so those count for nothing.
    return mix(1.0, smoothstep(0.5, 1.0, seen * 0.25), fract(shadow) * 2.0);
}

fn receive(pixel: vec2f, point: Point, shininess: f32) -> Received {
    var sum = Received(vec3f(0.0), vec3f(0.0));
    let to_eye = -normalize(point.position);
    var list = cluster_list(pixel, point.position);
    if is_empty(list) {
        return sum;
    }
    // The test comes last, because a software adapter runs the rest of a loop's body even after a break.
    loop {
        // Pixels that are shaded together all pay for a shadow if one does, so each first skips
        // ahead to its next lamp that really reaches it.
        if SHADOWS {
            while !is_empty(without_first(list)) && !first_reaches(list, point) {
                list = without_first(list);
            }
        }
        let texel = first_texel(list);
        let place = textureLoad(lamp_table, texel, 0);
        let light = textureLoad(lamp_table, texel + vec2u(1u, 0u), 0);

        let to_lamp = place.xyz - point.position;
        let distance_squared = dot(to_lamp, to_lamp) + 1e-30;
        let nearness = inverseSqrt(distance_squared);
        let facing = max(dot(point.normal, to_lamp), 0.0) * nearness;
        var strength = attenuation(distance_squared, place.w);
        if SHADOWS {
            if light.w >= 0.0 && strength * facing > 0.0 {
                strength *= unshadowed(-to_lamp, point, inverseSqrt(place.w), light.w);
            }
        }
        sum.diffuse += light.rgb * (strength * facing);
        if SPECULAR {
            // Blinn-Phong, faded in as the lamp rises over the horizon so that it ends without an edge.
            let highlight = pow(max(dot(point.normal, normalize(to_lamp * nearness + to_eye)), 1e-6), shininess);
            sum.specular += light.rgb * (strength * highlight * saturate(facing * 8.0));
        }
        continuing {
            list = without_first(list);
            break if is_empty(list);
        }
    }
    return sum;
}

fn ambient_light(normal: vec3f) -> vec3f {
    return frame.ambient.rgb * (1.0 + frame.ambient.w * dot(normal, vec3f(0.14, 0.36, 0.08)));
}
