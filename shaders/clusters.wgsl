// Finding the lights that may reach a pixel. The CPU has listed them for each cluster of the view: see
// src/lights/clusters.rs.

// The tables are textures, since OpenGL ES 3.0 has no storage buffers, and a uniform would cap their size.
// This one has LIGHT_TEXELS for each light.
@group(2) @binding(1) var light_table: texture_2d<f32>;
// Where each cluster's list starts in this same table, and then the lists. With LIGHT_MASKS, each cluster's mask.
@group(2) @binding(2) var cluster_table: texture_2d<u32>;

// In a level with fewer than 32 lights, a cluster's list is one word with a bit for each.
override LIGHT_MASKS: bool = false;

// The lights that are still to be visited: a range of the cluster table, or else a mask and zero.
struct LightList {
    next: u32,
    end: u32,
}

fn cluster_lights(pixel: vec2f, position: vec3f) -> LightList {
    let slice = log2(max(dot(position, frame.forward), frame.near)) * frame.slice_scale + frame.slice_bias;
    let cell = floor(clamp(vec3f(pixel * frame.tiles_per_pixel, slice), vec3f(0.0), frame.cluster_counts - 1.0));
    let cluster = u32((cell.z * frame.cluster_counts.y + cell.y) * frame.cluster_counts.x + cell.x);
    if LIGHT_MASKS {
        return LightList(cluster_entry(cluster), 0u);
    }
    return LightList(cluster_entry(cluster), cluster_entry(cluster + 1u));
}

fn is_empty(list: LightList) -> bool {
    return list.next == list.end;
}

fn without_first(list: LightList) -> LightList {
    return LightList(select(list.next + 1u, list.next & (list.next - 1u), LIGHT_MASKS), list.end);
}

fn first_light(list: LightList) -> Light {
    return light_at(first_texel(list), SPOTS_OR_PHYSICAL);
}

// A ranged point light needs only half of its texels.
fn light_at(texel: vec2u, is_whole: bool) -> Light {
    let sphere = textureLoad(light_table, texel, 0);
    let shine = textureLoad(light_table, texel + vec2u(1u, 0u), 0);
    var cone = vec4f(0.0);
    var rest = vec4f(0.0, 0.0, 0.0, FACE_NEAR * inverseSqrt(sphere.w));
    if is_whole {
        cone = textureLoad(light_table, texel + vec2u(2u, 0u), 0);
        rest = textureLoad(light_table, texel + vec2u(3u, 0u), 0);
    }
    return Light(sphere.xyz, sphere.w, shine.rgb, shine.w, cone.xyz, cone.w, rest.x, rest.y > 0.0, rest.z, rest.w);
}

fn first_texel(list: LightList) -> vec2u {
    if LIGHT_MASKS {
        return vec2u(LIGHT_TEXELS * lowest_bit(list.next), 0u);
    }
    return table_texel(LIGHT_TEXELS * cluster_entry(list.next));
}

// countTrailingZeros, by the float exponent of the lowest set bit, which is one step on any device.
fn lowest_bit(bits: u32) -> u32 {
    let lowest = bitcast<i32>(bits & (0u - bits));
    return ((bitcast<u32>(f32(lowest)) >> 23u) + 1u) & 31u;
}

fn cluster_entry(index: u32) -> u32 {
    return textureLoad(cluster_table, table_texel(index), 0).r;
}

fn table_texel(index: u32) -> vec2u {
    return vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH);
}
