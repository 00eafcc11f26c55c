// Where an instanced mesh is drawn. It comes in a vertex buffer, since OpenGL ES 3.0 has no storage buffers.

struct Placement {
    // The columns of its matrix.
    @location(4) x: vec3f,
    @location(5) y: vec3f,
    @location(6) z: vec3f,
    @location(7) translation: vec3f,
    // What a debug shading colours it by.
    @location(8) tag: u32,
}

// Relative to the eye. The two large numbers are subtracted first, so a far placement keeps its mesh's detail.
fn placed_position(placement: Placement, position: vec3f) -> vec3f {
    return mat3x3f(placement.x, placement.y, placement.z) * position + (placement.translation - camera.eye);
}

// By the inverse transpose up to scale: the cofactors, which exist even where a matrix flattens its mesh.
fn placed_normal(placement: Placement, normal: vec3f) -> vec3f {
    let sizes = max(abs(placement.x), max(abs(placement.y), abs(placement.z)));
    let shrink = 1.0 / max(max(sizes.x, sizes.y), max(sizes.z, 1e-30));
    let x = placement.x * shrink;
    let y = placement.y * shrink;
    let z = placement.z * shrink;
    let turned = mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal;
    return turned * (inverseSqrt(max(dot(turned, turned), 1e-36)) * select(1.0, -1.0, dot(x, cross(y, z)) < 0.0));
}

// A mirror turns the bitangent round, by the sign in w.
fn placed_tangent(placement: Placement, tangent: vec4f) -> vec4f {
    let turned = mat3x3f(placement.x, placement.y, placement.z) * tangent.xyz;
    let handedness = sign(dot(normalize(placement.x), cross(normalize(placement.y), placement.z)));
    return vec4f(turned * inverseSqrt(max(dot(turned, turned), 1e-36)), tangent.w * handedness);
}
