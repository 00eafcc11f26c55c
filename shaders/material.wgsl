// A material's constants, and how its maps are sampled.

struct Material {
    base: vec3f,
    alpha: f32,
    reflectance: vec4f,
    emissive: vec3f,
    bump_strength: f32,
    metallic: f32,
    roughness: f32,
    transmission: f32,
    // A light map's intensity, or an occlusion map's strength.
    baked_strength: f32,
    // Negative where alpha blends and cuts nothing.
    cutoff: f32,
    // For each map in the order below, the scale and the offset from a vertex's UV to the texture's.
    uv_transforms: array<vec4f, MAP_COUNT>,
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
@group(1) @binding(11) var roughness_map: texture_2d<f32>;
@group(1) @binding(12) var roughness_sampler: sampler;
@group(1) @binding(13) var metallic_map: texture_2d<f32>;
@group(1) @binding(14) var metallic_sampler: sampler;
@group(1) @binding(15) var transmission_map: texture_2d<f32>;
@group(1) @binding(16) var transmission_sampler: sampler;
@group(1) @binding(17) var baked_map: texture_2d<f32>;
@group(1) @binding(18) var baked_sampler: sampler;

// For a device whose samplers are not anisotropic.
override SHADER_ANISOTROPY: bool = false;
// Whether it has transmission.
override GLASS: bool = false;

// `slot` is one of the MAP_ constants, which come from Rust's `MapSlot`.
fn transform_uv(uv: vec2f, slot: u32) -> vec2f {
    return uv * material.uv_transforms[slot].xy + material.uv_transforms[slot].zw;
}

fn mask_at(uv: vec2f) -> f32 {
    return textureSample(mask_map, mask_sampler, transform_uv(uv, MAP_MASK)).r;
}

// Below one half where the mask's alpha times the vertices' is below the cut-off. The mask's texels were stretched to
// have the cut-off at one half, so a vertex's alpha moves that mark on towards 1.
fn cut_value(mask: f32, vertex_alpha: f32) -> f32 {
    let least = material.cutoff / clamp(vertex_alpha + 1e-5, 1e-5, 1.0);
    return mask - 0.5 * (least - material.cutoff) / max(1.0 - material.cutoff, 1e-4);
}

// Whether a texel of a blended material hides what is behind it. Compression blurs alpha a little.
fn is_opaque(alpha: f32, transmission: f32) -> bool {
    return alpha > 0.98 && transmission < 0.02;
}

fn color_at(uv: vec2f) -> vec3f {
    if !SHADER_ANISOTROPY {
        return textureSample(color_map, color_sampler, uv).rgb;
    }
    // Up to four taps along the pixel's footprint, as many as its length needs, from the mipmap that fits its width.
    let size = vec2f(textureDimensions(color_map));
    let across = length(dpdx(uv) * size);
    let down = length(dpdy(uv) * size);
    let long = max(max(across, down), 1e-9);
    let wide = max(min(across, down), long / 4.0);
    let stretch = max(long / max(wide, 1.0), 1.0);
    let taps = clamp(i32(stretch + 0.75), 1, 4);
    let stride = select(dpdy(uv), dpdx(uv), across > down) * ((1.0 - 1.0 / stretch) / f32(max(taps - 1, 1)));
    let first = uv - stride * (0.5 * f32(taps - 1));
    let mipmap = log2(wide);
    var sum = vec3f(0.0);
    var tap = 0;
    loop {
        sum += textureSampleLevel(color_map, color_sampler, first + stride * f32(tap), mipmap).rgb;
        continuing {
            tap++;
            break if tap == taps;
        }
    }
    return sum / f32(taps);
}

// Bends the normal of a front face by a texel of a normal map. Where the file has no tangent, the frame is the one
// that the screen-space derivatives span (Schüler, 2006).
fn mapped_normal(normal: vec3f, stated: vec4f, position: vec3f, uv: vec2f) -> vec3f {
    let bent = textureSample(normal_map, normal_sampler, uv).xyz * (255.0 / 127.0) - 128.0 / 127.0;
    let pixel = inverseSqrt(dot(position, position));
    let across = cross(dpdy(position) * pixel, normal);
    let down = cross(normal, dpdx(position) * pixel);
    let handedness = sign(dot(dpdx(position), across));
    var tangent = (across * dpdx(uv.x) + down * dpdy(uv.x)) * handedness;
    var bitangent = (across * dpdx(uv.y) + down * dpdy(uv.y)) * -handedness;
    if dot(stated.xyz, stated.xyz) > 0.0 {
        tangent = stated.xyz - normal * dot(normal, stated.xyz);
        bitangent = cross(normal, tangent) * sign(stated.w);
    }
    let slope = bent.xy * material.bump_strength;
    let lean = tangent * slope.x * inverseSqrt(max(dot(tangent, tangent), 1e-36))
        + bitangent * slope.y * inverseSqrt(max(dot(bitangent, bitangent), 1e-36));
    return normalize(normal * max(bent.z, 0.1) + lean);
}
