// The level's triangles, from a vertex to a pixel.
//
// Each material gets a pipeline with only the features that it has: see `surface_constants` in src/render/pipelines.rs.

override COLOR_MAP: bool = false;
override MASK: bool = false;
override NORMAL_MAP: bool = false;
override SPECULAR_MAP: bool = false;
override EMISSIVE_MAP: bool = false;
override CUT_OUT: bool = false;
override PIXEL_ART: bool = false;
override UNLIT_MATERIAL: bool = false;
override AMBIENT_OCCLUSION: bool = false;
override MULTISAMPLED: bool = false;
override SECTION: bool = false;
override HIGHLIGHT_BACK_FACES: bool = false;
override SHADING: u32 = SHADING_LIT;

@group(2) @binding(5) var ambient_occlusion_map: texture_2d<f32>;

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

struct Fragment {
    pixel: vec2f,
    // Relative to the eye.
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    uv: vec2f,
    // The UV at which maps are sampled. It differs from `uv` only for pixel art with MSAA.
    map_uv: vec2f,
    is_front: bool,
}

// The material at one pixel.
struct Surface {
    point: SurfacePoint,
    base: vec3f,
    specular: vec3f,
    emissive: vec3f,
    mask: f32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    return transform_vertex(in, in.position - camera.eye, in.normal.xyz, in.tag);
}

// Each vertex shader has a twin for instanced meshes, with `placed_` before its name.
@vertex
fn placed_vertex(in: Vertex, placement: Placement) -> Varyings {
    return place_vertex(in, placement);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(unpack(in, vec2f(in.position_and_u.w, in.normal_and_v.w), is_front));
}

fn place_vertex(in: Vertex, placement: Placement) -> Varyings {
    let normal = placed_normal(placement, in.normal.xyz);
    return transform_vertex(in, placed_position(placement, in.position), normal, placement.tag);
}

fn transform_vertex(in: Vertex, relative: vec3f, normal: vec3f, tag: u32) -> Varyings {
    var color = in.color.rgb * material.diffuse;
    if SHADING == SHADING_TRIANGLE_SIZE {
        color = palette(tag);
    } else if SHADING != SHADING_LIT && SHADING != SHADING_UNLIT {
        color = tag_color(tag);
    }
    let clip = to_clip(relative, normal);
    return Varyings(clip, vec4f(relative, in.uv.x), vec4f(normal, in.uv.y), vec4f(color, in.color.a));
}

fn unpack(in: Varyings, map_uv: vec2f, is_front: bool) -> Fragment {
    let uv = vec2f(in.position_and_u.w, in.normal_and_v.w);
    return Fragment(in.clip.xy, in.position_and_u.xyz, in.normal_and_v.xyz, in.color, uv, map_uv, is_front);
}

// Only a cut-out or a section leaves a `discard` in the pipeline, since that turns early depth tests off.
fn shade(in: Fragment) -> vec4f {
    // All maps are sampled before anything is discarded, while derivatives still hold.
    let surface = sample_material(in);
    var alpha = material.opacity * in.color.a * surface.mask;
    if CUT_OUT {
        alpha = coverage(surface.mask);
        if alpha == 0.0 {
            discard;
        }
    }
    cut_at_section(in.position.y);

    if HIGHLIGHT_BACK_FACES && !in.is_front {
        return vec4f(vec3f(1.0, 0.0, 0.6) * (0.5 + 0.5 * view_cosine(surface.point)), alpha);
    } else if SHADING == SHADING_UNLIT || (SHADING == SHADING_LIT && UNLIT_MATERIAL) {
        return vec4f(surface.base, alpha);
    } else if SHADING == SHADING_LIT {
        return vec4f(lit_color(in.pixel, surface), alpha);
    }
    return vec4f(debug_color(in, surface), alpha);
}

fn sample_material(in: Fragment) -> Surface {
    let uv = in.map_uv;
    let normal = in.normal * (inverseSqrt(max(dot(in.normal, in.normal), 1e-12)) * select(-1.0, 1.0, in.is_front));
    let point = SurfacePoint(in.position, normal, normal);
    var out = Surface(point, in.color.rgb, material.specular, material.emissive, 1.0);
    if SHADOWS {
        let face = normalize(cross(normalize(dpdx(in.position)), normalize(dpdy(in.position))));
        out.point.face_normal = faceForward(face, in.position, face);
    }
    if SHADING == SHADING_TEXEL_DENSITY {
        let density = texel_density(in.position, transform_uv(in.uv, material.uv_transforms[0]));
        out.base = select(palette(0u), density, COLOR_MAP);
    } else if COLOR_MAP {
        out.base *= color_at(transform_uv(uv, material.uv_transforms[0]));
    }
    if MASK {
        out.mask = mask_at(uv);
    }
    if NORMAL_MAP {
        out.point.normal = mapped_normal(normal, in.position, in.uv);
    }
    if SPECULAR_MAP {
        out.specular *= textureSample(specular_map, specular_sampler, transform_uv(uv, material.uv_transforms[3])).rgb;
    }
    if EMISSIVE_MAP {
        out.emissive *= textureSample(emissive_map, emissive_sampler, transform_uv(uv, material.uv_transforms[4])).rgb;
    }
    return out;
}

fn lit_color(pixel: vec2f, surface: Surface) -> vec3f {
    let light = shade_lights(pixel, surface.point, material.shininess);
    var diffuse = ambient_light(surface.point.normal) + light.diffuse;
    if AMBIENT_OCCLUSION {
        // Point lights lose a little too: in a real room, part of their light arrives by bouncing.
        let open = textureLoad(ambient_occlusion_map, vec2u(pixel), 0).r;
        diffuse = ambient_light(surface.point.normal) * open + light.diffuse * (0.5 + 0.5 * open);
    }
    return tonemap(surface.base * diffuse + surface.specular * light.specular + surface.emissive);
}

// How much of a pixel a cut-out covers. With MSAA, alpha to coverage turns that into an edge one pixel wide.
fn coverage(mask: f32) -> f32 {
    if MULTISAMPLED && !PIXEL_ART {
        return saturate((mask - 0.5) / max(fwidth(mask), 1e-4) + 0.5);
    }
    return step(0.5, mask);
}

fn cut_at_section(height: f32) {
    if SECTION && height > camera.section {
        discard;
    }
}

// With MSAA, the middle of a partly covered pixel may lie outside its triangle, and pixel art would show the next tile
// of its atlas there. So it takes its UV at the centroid of the covered samples. Where that depends on the
// order of the draws, render/shaders.rs turns `centroid` into `sample`.
struct CentroidVaryings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
}

@vertex
fn centroid_vertex(in: Vertex) -> CentroidVaryings {
    let out = transform_vertex(in, in.position - camera.eye, in.normal.xyz, in.tag);
    return CentroidVaryings(out.clip, out.position_and_u, out.normal_and_v, out.color, in.uv);
}

@vertex
fn placed_centroid_vertex(in: Vertex, placement: Placement) -> CentroidVaryings {
    let out = place_vertex(in, placement);
    return CentroidVaryings(out.clip, out.position_and_u, out.normal_and_v, out.color, in.uv);
}

@fragment
fn centroid_fragment(in: CentroidVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade(unpack(Varyings(in.clip, in.position_and_u, in.normal_and_v, in.color), in.uv, is_front));
}
