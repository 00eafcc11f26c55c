// Looking up the light that comes from the sky and from other surfaces. src/bounce/probes.rs says what a probe holds.

@group(2) @binding(7) var probe_table: texture_2d<u32>;
@group(2) @binding(8) var probe_depths: texture_2d<f32>;
@group(2) @binding(9) var probe_sampler: sampler;

override BOUNCE: bool = false;
override PROBE_CULLING: bool = true;

// The probes behind a surface count so little that they are looked up only if those before it weigh less than this.
const ENOUGH_WEIGHT = 0.01;

// What falls on a point, and what it mirrors along `reflected`. Beyond the probes that is `ambient`.
fn bounce_light(point: SurfacePoint, reflected: vec3f, ambient: LightSum) -> LightSum {
    var light = LightSum(vec3f(0.0), vec3f(0.0));
    var left = 1.0;
    var index = 0u;
    loop {
        let grid = frame.grids[index];
        // The way to the eye is always free, so a step along it never ends in a wall. With MSAA, the middle of a pixel
        // may lie beyond the corner at which its triangle ends, so the step is a pixel longer.
        let step = VIEW_BIAS + min(point.footprint * grid.cells_per_unit, 0.5);
        let to_eye = -point.position * min(0.5 * grid.cells_per_unit, step / length(point.position));
        let bias = point.face_normal * NORMAL_BIAS + to_eye;
        let place = (point.position - grid.origin) * grid.cells_per_unit + bias;
        if all(place >= vec3f(0.0)) && all(place < grid.counts - 1.0) {
            let sum = sum_cell(grid, place, dot(point.face_normal, fract(place) - bias), point, reflected);
            let inside = min(place - grid.fade_min, grid.fade_max - place);
            let share = left * saturate(min(inside.x, min(inside.y, inside.z)) / FADE_CELLS) * sign(sum.weight);
            let scale = frame.brightest_probe / max(sum.weight, 1e-30);
            light.diffuse += share * (sum.diffuse * scale + frame.beside_bounce);
            light.specular += share * (sum.specular * scale + frame.beside_bounce);
            left -= share;
        }
        continuing {
            index++;
            break if left <= 0.0 || index == MAX_GRIDS || frame.grids[index].first_probe == 0.0;
        }
    }
    return LightSum(
        mix(ambient.diffuse, light.diffuse + left * ambient.diffuse, frame.bounce_share),
        mix(ambient.specular, light.specular + left * ambient.specular, frame.bounce_share),
    );
}

struct ProbeSum {
    diffuse: vec3f,
    specular: vec3f,
    weight: f32,
}

// The probes at the corners of the cell round `place`. The surface lies `level` above the first, along its normal.
fn sum_cell(grid: ProbeGrid, place: vec3f, level: f32, point: SurfacePoint, reflected: vec3f) -> ProbeSum {
    // A bit for each corner that is before the surface, and above those eight, one for each that is behind.
    var corners = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        corners |= select(256u, 1u, dot(point.face_normal, corner_of(corner)) > level) << corner;
    }
    let strides = vec3f(1.0, grid.counts.x, grid.counts.x * grid.counts.y);
    let first = grid.first_probe + dot(floor(place), strides);
    var sum = ProbeSum(vec3f(0.0), vec3f(0.0), 0.0);
    loop {
        let corner = corner_of(lowest_bit(corners));
        let texel = 2u * u32(first + dot(corner, strides));
        let at = vec2u(texel % PROBE_TABLE_WIDTH, texel / PROBE_TABLE_WIDTH);
        let front = textureLoad(probe_table, at, 0);
        let back = textureLoad(probe_table, at + vec2u(1u, 0u), 0);
        let weight = probe_weight(front.w, back.w > 0u, fract(place) - corner, dot(point.face_normal, corner) - level);
        sum.diffuse += weight * cube_light(front.xyz, back.xyz, point.normal);
        if SPECULAR {
            sum.specular += weight * cube_light(front.xyz, back.xyz, reflected);
        }
        sum.weight += weight;
        continuing {
            corners &= corners - 1u;
            break if corners == 0u || (PROBE_CULLING && (corners & 255u) == 0u && sum.weight > ENOUGH_WEIGHT);
        }
    }
    return sum;
}

fn corner_of(index: u32) -> vec3f {
    return vec3f(vec3u(index, index >> 1u, index >> 2u) & vec3u(1u));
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
    // This is `select`, which WebGL lacks for vectors of integers.
    let faces = front + (back - front) * vec3u(normal < vec3f(0.0));
    // Each face is three numbers of 9 bits, and how often they are to be halved.
    let shares = normal * normal * bitcast<vec3f>((127u - (faces >> vec3u(27u))) << vec3u(23u)) / 511.0;
    let bits = vec3u(511u);
    return shares * mat3x3f(vec3f(faces & bits), vec3f((faces >> vec3u(9u)) & bits), vec3f((faces >> vec3u(18u)) & bits));
}
