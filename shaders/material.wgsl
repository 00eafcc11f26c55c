// A material's constants and maps.

struct Material {
    // Kd, and the opacity.
    diffuse: vec4f,
    // Ks, and Ns.
    specular: vec4f,
    // Ke, and the strength of the normal map.
    emissive: vec4f,
    // For each map, the scale and the offset from a UV to a place in the texture.
    placements: array<vec4f, 5>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var mask_map: texture_2d<f32>;
@group(1) @binding(4) var mask_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var specular_map: texture_2d<f32>;
@group(1) @binding(8) var specular_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

fn place(uv: vec2f, placement: vec4f) -> vec2f {
    return uv * placement.xy + placement.zw;
}

fn mask_at(uv: vec2f) -> f32 {
    return textureSample(mask_map, mask_sampler, place(uv, material.placements[1])).r;
}
