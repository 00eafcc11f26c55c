// Looking a point up in a light's shadow maps: a cube of six, one for a narrow spot, or a sun's cascades.
// src/lights/shadows.rs and cascades.rs choose the maps.

@group(2) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(4) var shadow_sampler: sampler_comparison;
@group(2) @binding(6) var cascade_maps: texture_depth_2d_array;

// Percentage-closer filtering: four bilinear taps on a turned square make a soft tent about four texels wide.
const TAP = vec2f(1.3, 0.55);
const TURNED_TAP = vec2f(-TAP.y, TAP.x);

// The share of a light that a point sees, from 0 in full shadow to 1.
fn shadow_visibility(light: Light, from_light: vec3f, point: SurfacePoint) -> f32 {
    let is_one_map = SPOTS_OR_PHYSICAL && light.map_spread > 0.0;
    let spread = select(FACE_SPREAD, light.map_spread, is_one_map);
    let along = select(max_channel(abs(from_light)), dot(from_light, light.axis), is_one_map);
    let ray = from_light + normal_offset(point, 2.0 * spread / FACE_TEXELS * along);

    // The ray's longest axis picks the face. `local` is across and up on that face, and along its axis.
    let size = abs(ray);
    var local = vec3f(-ray.x * sign(ray.z), ray.y, ray.z);
    var face = 4.0;
    if is_one_map {
        local = ray * map_axes(light.axis);
        face = 0.0;
    } else if size.x >= max(size.y, size.z) {
        local = vec3f(ray.z * sign(ray.x), ray.y, ray.x);
        face = 0.0;
    } else if size.y >= size.z {
        local = vec3f(ray.x * sign(ray.y), ray.z, ray.y);
        face = 2.0;
    }
    let layer = i32(floor(light.shadow) * 6.0 + face + select(0.0, 1.0, local.z < 0.0));
    let uv = local.xy / (abs(local.z) * spread) * vec2f(0.5, -0.5) + 0.5;
    let depth = light.map_near / abs(local.z) * 1.0003;

    let seen = textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + TAP / FACE_TEXELS, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - TAP / FACE_TEXELS, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + TURNED_TAP / FACE_TEXELS, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - TURNED_TAP / FACE_TEXELS, layer, depth);
    return mix(1.0, without_leaks(seen), fract(light.shadow) * 2.0);
}

// The same for a sun. The point's distance from the eye picks the cascade, and each fades into the next larger.
fn sun_visibility(sun: Light, point: SurfacePoint) -> f32 {
    let first = u32(sun.shadow) * CASCADES;
    let steps = log2(CASCADE_REACH * frame.cascades[first].w / length(point.position)) / log2(CASCADE_RATIO);
    var layer = first + u32(clamp(steps, 0.0, f32(CASCADES - 1u)));
    var share = select(saturate((steps - f32(layer - first)) * 6.0), 1.0, layer == first);
    var left = 1.0;
    var visibility = 0.0;
    loop {
        // A cascade is left out if nothing is so near. A simplified face can be.
        share *= sign(frame.cascades[layer].w);
        visibility += left * share * cascade_visibility(sun, point, layer);
        left *= 1.0 - share;
        continuing {
            layer -= 1u;
            share = 1.0;
            break if left == 0.0 || layer + 1u == first;
        }
    }
    return visibility;
}

fn cascade_visibility(sun: Light, point: SurfacePoint, layer: u32) -> f32 {
    let cascade = frame.cascades[layer];
    let side = 2.0 * max(cascade.w, 1e-20);
    let local = (point.position + normal_offset(point, side / CASCADE_TEXELS) - cascade.xyz) * map_axes(sun.axis);
    let uv = local.xy / side * vec2f(1.0, -1.0) + 0.5;
    // A sun's `map_near` is how far before the middle its maps begin.
    let depth = saturate(0.5 - 0.5 * local.z / sun.map_near + 2e-7);
    let seen = textureSampleCompareLevel(cascade_maps, shadow_sampler, uv + TAP / CASCADE_TEXELS, layer, depth)
        + textureSampleCompareLevel(cascade_maps, shadow_sampler, uv - TAP / CASCADE_TEXELS, layer, depth)
        + textureSampleCompareLevel(cascade_maps, shadow_sampler, uv + TURNED_TAP / CASCADE_TEXELS, layer, depth)
        + textureSampleCompareLevel(cascade_maps, shadow_sampler, uv - TURNED_TAP / CASCADE_TEXELS, layer, depth);
    return select(without_leaks(seen), 1.0, any(uv != saturate(uv)));
}

// The point is lifted off its face by the filter's radius there, so the bias holds at any scale. A simplified face may
// lie under the surface that the map holds, so it is lifted by its error too.
fn normal_offset(point: SurfacePoint, texel: f32) -> vec3f {
    return point.face_normal * (3.0 * texel + camera.error_per_distance * length(point.position));
}

// In the corner of a room, up to half of the four taps reach through the wall, so those count for nothing.
fn without_leaks(seen: f32) -> f32 {
    return smoothstep(0.5, 1.0, seen * 0.25);
}

// Across and up on a map that looks along `axis`, and that axis: `map_axes` in src/lights/shadows.rs.
fn map_axes(axis: vec3f) -> mat3x3f {
    let across = normalize(cross(axis, select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(axis.y) < 0.875)));
    return mat3x3f(across, cross(across, axis), axis);
}
