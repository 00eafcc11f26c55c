// Looking up the light that comes from the sky and from other surfaces. src/bounce/probes.rs says what a probe holds.

@group(2) @binding(7) var probe_table: texture_2d<u32>;
@group(2) @binding(8) var probe_depths: texture_2d<f32>;
@group(2) @binding(9) var probe_sampler: sampler;

override BOUNCE: bool = false;

// What falls on a point, and what it mirrors along `reflected`. Beyond the probes that is `ambient`.
fn bounce_light(point: SurfacePoint, reflected: vec3f, ambient: LightSum) -> LightSum {
    var light = LightSum(vec3f(0.0), vec3f(0.0));
    var left = 1.0;
    for (var index = 0u; index < MAX_GRIDS && left > 0.0 && frame.grids[index].first_probe >= f32(index); index++) {
        let grid = frame.grids[index];
        // The way to the eye is always free, so a step along it never ends in a wall. With MSAA, the middle of a pixel
        // may lie beyond the corner at which its triangle ends, so the step is a pixel longer.
        let step = VIEW_BIAS + min(point.footprint * grid.cells_per_unit, 0.5);
        let to_eye = -point.position * min(0.5 * grid.cells_per_unit, step / length(point.position));
        let bias = point.face_normal * NORMAL_BIAS + to_eye;
        let place = (point.position - grid.origin) * grid.cells_per_unit + bias;
        if any(place < vec3f(0.0)) || any(place >= grid.counts - 1.0) {
            continue;
        }

        var sum = LightSum(vec3f(0.0), vec3f(0.0));
        var total = 0.0;
        for (var corner = 0u; corner < 8u; corner++) {
            let cell = floor(place) + vec3f(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u));
            let texel = 2u * u32(grid.first_probe + (cell.z * grid.counts.y + cell.y) * grid.counts.x + cell.x);
            let at = vec2u(texel % PROBE_TABLE_WIDTH, texel / PROBE_TABLE_WIDTH);
            let front = textureLoad(probe_table, at, 0);
            let back = textureLoad(probe_table, at + vec2u(1u, 0u), 0);
            let weight = probe_weight(front.w, back.w > 0u, place - cell, dot(point.face_normal, cell - place + bias));
            sum.diffuse += weight * cube_light(front.xyz, back.xyz, point.normal);
            if SPECULAR {
                sum.specular += weight * cube_light(front.xyz, back.xyz, reflected);
            }
            total += weight;
        }

        let inside = min(place - grid.fade_min, grid.fade_max - place);
        let share = left * saturate(min(inside.x, min(inside.y, inside.z)) / FADE_CELLS) * sign(total);
        let scale = frame.brightest_probe / max(total, 1e-30);
        light.diffuse += share * (sum.diffuse * scale + frame.beside_bounce);
        light.specular += share * (sum.specular * scale + frame.beside_bounce);
        left -= share;
    }
    return LightSum(
        mix(ambient.diffuse, light.diffuse + left * ambient.diffuse, frame.bounce_share),
        mix(ambient.specular, light.specular + left * ambient.specular, frame.bounce_share),
    );
}

// The trilinear weight of a probe, unless it is behind the surface or cannot see the point. `offset` leads from it to
// the point and `height` is its own above the surface, both in cells.
fn probe_weight(number: u32, is_buried: bool, offset: vec3f, height: f32) -> f32 {
    let distance = dot(abs(offset), vec3f(1.0)) + 1e-9;
    var flat = offset.xz / distance;
    if offset.y < 0.0 {
        flat = (1.0 - abs(flat.yx)) * select(vec2f(1.0), vec2f(-1.0), flat < vec2f(0.0));
    }
    let first = number * DEPTH_SIDE;
    let corner = vec2f(vec2u(first % PROBE_TABLE_WIDTH, first / PROBE_TABLE_WIDTH * DEPTH_SIDE));
    let texel = corner + 0.5 + (flat + 1.0) * (0.5 * f32(DEPTH_SIDE - 1u));
    let uv = texel / vec2f(textureDimensions(probe_depths));
    let inverse_depth = textureSampleLevel(probe_depths, probe_sampler, uv, 0.0);
    let excess = max(distance * inverse_depth.r * MAX_INVERSE_DEPTH - 1.0, 0.0);

    // Where no probe sees a point, as in a slot that is narrower than a cell, those that come nearest to it serve.
    // One that is buried in a wall is black, and serves last.
    let otherwise = select(1e-7, 1e-13, is_buried) / square(square(1.0 + excess));
    let seen = square(saturate(1.0 - excess / TOLERANCE)) + otherwise;
    let near = 1.0 - abs(offset);
    return near.x * near.y * near.z * (saturate(height * 20.0) + 1e-4) * seen * f32(number > 0u);
}

// An ambient cube's light on a surface that faces `normal`.
fn cube_light(front: vec3u, back: vec3u, normal: vec3f) -> vec3f {
    let faces = select(front, back, normal < vec3f(0.0));
    // Each face is three numbers of 9 bits, and how often they are to be halved.
    let shares = normal * normal * bitcast<vec3f>((127u - (faces >> vec3u(27u))) << vec3u(23u)) / 511.0;
    let bits = vec3u(511u);
    return shares * mat3x3f(vec3f(faces & bits), vec3f((faces >> vec3u(9u)) & bits), vec3f((faces >> vec3u(18u)) & bits));
}
