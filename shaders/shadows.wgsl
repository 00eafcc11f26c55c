// Looking a point up in a light's shadow maps: six layers, one for each face of a cube. src/lights/shadows.rs
// chooses the lights that have them.

@group(2) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(4) var shadow_sampler: sampler_comparison;

// The share of a light that a point sees, from 0 in full shadow to 1.
fn shadow_visibility(light: Light, from_light: vec3f, point: SurfacePoint) -> f32 {
    // A normal offset bias: the point is lifted off its face by the filter's radius there, so it holds at any scale.
    let texel = 2.0 * FACE_SPREAD / FACE_TEXELS * max(max(abs(from_light.x), abs(from_light.y)), abs(from_light.z));
    // A simplified face may lie under the surface that the map holds, so it is lifted by its error too.
    let ray = from_light + point.face_normal * (3.0 * texel + camera.error_per_distance * length(point.position));

    // The ray's longest axis picks the face. `local` is across and up on that face, and along its axis.
    let size = abs(ray);
    var local = vec3f(-ray.x * sign(ray.z), ray.y, ray.z);
    var face = 4.0;
    if size.x >= max(size.y, size.z) {
        local = vec3f(ray.z * sign(ray.x), ray.y, ray.x);
        face = 0.0;
    } else if size.y >= size.z {
        local = vec3f(ray.x * sign(ray.y), ray.z, ray.y);
        face = 2.0;
    }
    let layer = i32(floor(light.shadow) * 6.0 + face + select(0.0, 1.0, local.z < 0.0));
    let uv = local.xy / (abs(local.z) * FACE_SPREAD) * vec2f(0.5, -0.5) + 0.5;
    let depth = inverseSqrt(light.one_over_r_squared) * FACE_NEAR / abs(local.z) * 1.0003;

    // Percentage-closer filtering: four bilinear taps on a turned square make a soft tent about four texels wide.
    let tap = vec2f(1.3, 0.55) / vec2f(textureDimensions(shadow_maps));
    let turned = vec2f(-tap.y, tap.x);
    let seen = textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + tap, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - tap, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + turned, layer, depth)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, uv - turned, layer, depth);
    // In the corner of a room, up to half of the taps reach through the wall, so those count for nothing.
    return mix(1.0, smoothstep(0.5, 1.0, seen * 0.25), fract(light.shadow) * 2.0);
}
