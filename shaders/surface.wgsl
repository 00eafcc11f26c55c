// The level's triangles, from a vertex to a pixel.
//
// Each material gets a pipeline with only the features that it has: see `surface_constants` in src/render/pipelines.rs.
// No constant can remove an input, so a line that ends in `// if NAME` is left out where NAME does not hold.

// A bit for each slot that has a map, and for each of those that takes the second UV.
override MAPS: u32 = 0u;
override SECOND_UV_MAPS: u32 = 0u;
override LIGHT_MAP: bool = false;
override CUT_OUT: bool = false;
override BLENDED: bool = false;
// A blended material that is opaque in places is drawn twice: first those texels, unblended, and then the rest.
override HAS_OPAQUE_TEXELS: bool = false;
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
    // Its red, green and blue are square roots, so that a byte can tell dark colours apart.
    @location(3) color: vec4f,
    @location(9) second_uv: vec2f, // if EXTRAS
    @location(10) tangent: vec4f, // if EXTRAS
    // The leaf or the material, for the shadings that colour by them.
    @builtin(instance_index) tag: u32,
}

// Packed, because a software adapter pays for each location in each triangle.
struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position_and_u: vec4f,
    @location(1) normal_and_v: vec4f,
    @location(2) color: vec4f,
    // With MSAA, the middle of a partly covered pixel may lie outside its triangle, and pixel art would show the next
    // tile of its atlas there. So it takes its UV from the covered samples.
    @location(3) @interpolate(perspective, centroid) covered_uv: vec2f, // if CENTROID
    @location(3) @interpolate(perspective, sample) covered_uv: vec2f, // if SAMPLE
    @location(4) second_uv: vec2f, // if EXTRAS
    @location(5) tangent: vec4f, // if EXTRAS
}

struct Fragment {
    pixel: vec2f,
    // Relative to the eye.
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    uv: vec2f,
    covered_uv: vec2f,
    second_uv: vec2f,
    tangent: vec4f,
    is_front: bool,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    return transform_vertex(in, in.position - camera.eye, in.normal.xyz, in.tag);
}

// Each vertex shader has a twin for instanced meshes, with `placed_` before its name.
@vertex
fn placed_vertex(in: Vertex, placement: Placement) -> Varyings {
    let normal = placed_normal(placement, in.normal.xyz);
    var out = transform_vertex(in, placed_position(placement, in.position), normal, placement.tag);
    out.tangent = placed_tangent(placement, in.tangent); // if EXTRAS
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let uv = vec2f(in.position_and_u.w, in.normal_and_v.w);
    var all = Fragment(in.clip.xy, in.position_and_u.xyz, in.normal_and_v.xyz, in.color, uv, uv, uv, vec4f(), is_front);
    all.covered_uv = in.covered_uv; // if PIXEL_ART
    all.second_uv = in.second_uv; // if EXTRAS
    all.tangent = in.tangent; // if EXTRAS
    return shade(all);
}

fn transform_vertex(in: Vertex, relative: vec3f, normal: vec3f, tag: u32) -> Varyings {
    var out: Varyings;
    out.clip = to_clip(relative, normal);
    out.position_and_u = vec4f(relative, in.uv.x);
    out.normal_and_v = vec4f(normal, in.uv.y);
    out.color = vec4f(in.color.rgb * in.color.rgb * material.base, in.color.a);
    if SHADING == SHADING_TRIANGLE_SIZE {
        out.color = vec4f(palette(tag), in.color.a);
    } else if SHADING != SHADING_LIT && SHADING != SHADING_UNLIT {
        out.color = vec4f(tag_color(tag), in.color.a);
    }
    out.covered_uv = in.uv; // if PIXEL_ART
    out.second_uv = in.second_uv; // if EXTRAS
    out.tangent = in.tangent; // if EXTRAS
    return out;
}

// Most pipelines are left with no `discard`, since that turns early depth tests off.
fn shade(in: Fragment) -> vec4f {
    // All maps are sampled before anything is discarded, while derivatives still hold.
    let surface = sample_material(in);
    var alpha = material.alpha * in.color.a * surface.mask;
    if CUT_OUT {
        alpha = coverage(cut_value(surface.mask, in.color.a));
    }
    let is_other_pass = HAS_OPAQUE_TEXELS && is_opaque(alpha, surface.transmission) == BLENDED;
    if (CUT_OUT && alpha == 0.0) || is_other_pass {
        discard;
    }
    cut_at_section(in.position.y);

    let brdf = brdf_of(surface);
    var color: vec3f;
    if HIGHLIGHT_BACK_FACES && !in.is_front {
        color = vec3f(1.0, 0.0, 0.6) * (0.5 + 0.5 * view_cosine(surface.point));
    } else if SHADING == SHADING_UNLIT || (SHADING == SHADING_LIT && UNLIT_MATERIAL) {
        color = brdf.diffuse * surface.baked;
    } else if SHADING == SHADING_LIT {
        color = tonemap(reflected_light(in.pixel, surface, brdf) + surface.emissive * frame.emission);
    } else if SHADING == SHADING_BOUNCE {
        color = tonemap(indirect_light(surface, brdf).diffuse);
    } else {
        color = debug_color(in, surface);
    }
    // Alpha is premultiplied, so that glass keeps its highlights however clear it is.
    return vec4f(color * select(1.0, alpha, BLENDED), alpha * (1.0 - brdf.see_through));
}

fn reflected_light(pixel: vec2f, surface: Surface, brdf: Brdf) -> vec3f {
    // A light map holds all the light already.
    if LIGHT_MAP {
        return (brdf.diffuse + brdf.mirrored) * surface.baked;
    }
    var direct = shade_lights(pixel, surface.point, brdf);
    let ambient = indirect_light(surface, brdf);
    var open = surface.baked.r;
    if AMBIENT_OCCLUSION {
        let unoccluded = textureLoad(ambient_occlusion_map, vec2u(pixel), 0).r;
        // Probes know of the wider corners already. Without them, the lights stand in for their own bounce too.
        open = min(open, mix(unoccluded, 1.0, 0.35 * frame.bounce_share));
        direct.diffuse *= mix(1.0, unoccluded, 0.5 * frame.own_ambient * (1.0 - frame.bounce_share));
    }
    var light = brdf.diffuse * (direct.diffuse + ambient.diffuse * open);
    if SPECULAR {
        light += direct.specular * brdf.multiple_scattering + ambient.specular * brdf.mirrored * open;
    }
    return light;
}

fn indirect_light(surface: Surface, brdf: Brdf) -> LightSum {
    // A rough surface mirrors what lies before it, more than what lies along the reflected ray.
    let normal = surface.point.normal;
    let reflected = normalize(mix(reflect(-brdf.to_eye, normal), normal, brdf.alpha));
    let ambient = ambient_light(normal, reflected, surface.roughness);
    if BOUNCE {
        return bounce_light(surface.point, reflected, ambient);
    }
    return ambient;
}

fn has_map(slot: u32) -> bool {
    return ((MAPS >> slot) & 1u) != 0u;
}

fn uv_of(in: Fragment, slot: u32) -> vec2f {
    // Derivatives of the covered UV would jump at edges, and a normal map's frame is made of them.
    let first = select(in.covered_uv, in.uv, slot == MAP_NORMAL);
    return transform_uv(select(first, in.second_uv, ((SECOND_UV_MAPS >> slot) & 1u) != 0u), slot);
}

fn sample_material(in: Fragment) -> Surface {
    var normal = in.normal * inverseSqrt(max(dot(in.normal, in.normal), 1e-12));
    if has_map(MAP_NORMAL) {
        normal = mapped_normal(normal, in.tangent, in.position, uv_of(in, MAP_NORMAL));
    }
    normal *= select(-1.0, 1.0, in.is_front);
    var out = Surface(
        SurfacePoint(in.position, normal, normal, 0.0), in.color.rgb, material.metallic, material.roughness,
        material.reflectance, select(0.0, material.transmission, GLASS), material.emissive, vec3f(1.0), 1.0,
    );
    if SHADOWS || BOUNCE {
        let face = normalize(cross(normalize(dpdx(in.position)), normalize(dpdy(in.position))));
        out.point.face_normal = faceForward(face, in.position, face);
        out.point.footprint = length(fwidth(in.position));
    }
    if SHADING == SHADING_TEXEL_DENSITY {
        out.base = select(palette(0u), texel_density(in.position, uv_of(in, MAP_COLOR)), has_map(MAP_COLOR));
    } else if has_map(MAP_COLOR) {
        out.base *= color_at(uv_of(in, MAP_COLOR));
    }
    if has_map(MAP_MASK) {
        out.mask = mask_at(in.covered_uv);
    }
    if has_map(MAP_SPECULAR) {
        let texel = textureSample(specular_map, specular_sampler, uv_of(in, MAP_SPECULAR));
        out.reflectance *= vec4f(texel.rgb, 1.0) * texel.a;
    }
    if has_map(MAP_EMISSIVE) {
        out.emissive *= textureSample(emissive_map, emissive_sampler, uv_of(in, MAP_EMISSIVE)).rgb;
    }
    if has_map(MAP_ROUGHNESS) {
        out.roughness *= textureSample(roughness_map, roughness_sampler, uv_of(in, MAP_ROUGHNESS)).r;
    }
    if has_map(MAP_METALLIC) {
        out.metallic *= textureSample(metallic_map, metallic_sampler, uv_of(in, MAP_METALLIC)).r;
    }
    if has_map(MAP_TRANSMISSION) {
        out.transmission *= textureSample(transmission_map, transmission_sampler, uv_of(in, MAP_TRANSMISSION)).r;
    }
    if has_map(MAP_BAKED) {
        let texel = textureSample(baked_map, baked_sampler, uv_of(in, MAP_BAKED)).rgb;
        let unoccluded = vec3f(mix(1.0, texel.r, material.baked_strength));
        out.baked = select(unoccluded, texel * material.baked_strength, LIGHT_MAP);
    }
    return out;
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
