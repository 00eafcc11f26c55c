// The shader of demo.rs: a colour map and a mask, under point lights with a range.

struct Light {
    position: vec3f,
    range: f32,
    color: vec3f,
}

struct Frame {
    clip_from_relative: mat4x4f,
    eye: vec3f,
    light_count: u32,
    lights: array<Light, 32>,
}

struct Material {
    diffuse: vec3f,
    emissive: vec3f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> material: Material;
@group(0) @binding(2) var color_map: texture_2d<f32>;
@group(0) @binding(3) var mask: texture_2d<f32>;
@group(0) @binding(4) var map_sampler: sampler;

const AMBIENT = 0.05;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) normal: vec4f) -> Varyings {
    let relative = position - frame.eye;
    // A file's v points up, and a texture's rows run down.
    return Varyings(frame.clip_from_relative * vec4f(relative, 1.0), relative, vec2f(uv.x, 1.0 - uv.y), normal.xyz);
}

// (1 − d²/R²)², which comes to zero at the range R.
fn falloff(d: f32, r: f32) -> f32 {
    let window = saturate(1.0 - (d * d) / (r * r));
    return window * window;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = material.diffuse * textureSample(color_map, map_sampler, in.uv).rgb;
    if textureSample(mask, map_sampler, in.uv).r < 0.5 {
        discard;
    }
    let normal = normalize(select(-in.normal, in.normal, is_front));
    var sum = vec3f(AMBIENT);
    for (var index = 0u; index < frame.light_count; index++) {
        let light = frame.lights[index];
        let to_light = light.position - in.position;
        sum += light.color * falloff(length(to_light), light.range) * max(dot(normal, normalize(to_light)), 0.0);
    }
    return vec4f(base * sum + material.emissive, 1.0);
}
