// A material's constants, and how its maps are sampled.

struct Material {
    diffuse: vec3f,
    opacity: f32,
    specular: vec3f,
    shininess: f32,
    emissive: vec3f,
    bump_strength: f32,
    // For each map in the order below, the scale and the offset from a vertex's UV to the texture's.
    uv_transforms: array<vec4f, 5>,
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

// For a device whose samplers are not anisotropic.
override SHADER_ANISOTROPY: bool = false;

fn transform_uv(uv: vec2f, transform: vec4f) -> vec2f {
    return uv * transform.xy + transform.zw;
}

fn mask_at(uv: vec2f) -> f32 {
    return textureSample(mask_map, mask_sampler, transform_uv(uv, material.uv_transforms[1])).r;
}

fn color_at(uv: vec2f) -> vec3f {
    if !SHADER_ANISOTROPY {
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

// Bends a normal in the frame that the screen-space derivatives span (Schüler, 2006), so no tangents are stored.
fn mapped_normal(normal: vec3f, position: vec3f, uv: vec2f) -> vec3f {
    let texel = transform_uv(uv, material.uv_transforms[2]);
    let bent = textureSample(normal_map, normal_sampler, texel).xyz * (255.0 / 127.0) - 128.0 / 127.0;
    let pixel = inverseSqrt(dot(position, position));
    let across = cross(dpdy(position) * pixel, normal);
    let down = cross(normal, dpdx(position) * pixel);
    let handedness = sign(dot(dpdx(position), across));
    let tangent = across * dpdx(texel.x) + down * dpdy(texel.x);
    let bitangent = -(across * dpdx(texel.y) + down * dpdy(texel.y));
    let slope = bent.xy * material.bump_strength * handedness;
    let lean = tangent * slope.x * inverseSqrt(max(dot(tangent, tangent), 1e-36))
        + bitangent * slope.y * inverseSqrt(max(dot(bitangent, bitangent), 1e-36));
    return normalize(normal * max(bent.z, 0.1) + lean);
}
