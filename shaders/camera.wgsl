// The camera, shared by every pass.
//
// A shader module is several of these files, joined. src/render/shaders.rs lists them, and adds the constants that
// they share with Rust, such as FACE_TEXELS and SHADING_LIT.

struct Camera {
    clip_from_relative: mat4x4f,
    eye: vec3f,
    // How far simplified geometry may be off, one unit away.
    error_per_distance: f32,
    // In pixels. A draft fills one corner of the full-size targets; `scale` is its resolution scale.
    drawn_size: vec2f,
    full_size: vec2f,
    scale: f32,
    // Nothing is drawn further above the eye than this.
    section: f32,
    // Back faces lie this much deeper, so that of two faces back to back the one facing the camera shows.
    back_face_depth: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;

// Subtracting the eye first keeps the picture steady far from the origin. Depth is reversed.
fn to_clip(relative: vec3f, normal: vec3f) -> vec4f {
    let clip = camera.clip_from_relative * vec4f(relative, 1.0);
    return vec4f(clip.xy, clip.z * select(1.0, camera.back_face_depth, dot(normal, relative) > 0.0), clip.w);
}

// One triangle that covers the screen, at infinite depth.
fn screen_corner(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
