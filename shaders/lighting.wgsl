// Lights: how one fades with distance, and the sum of those that reach a point.
// clusters.wgsl finds those lights, shadows.wgsl says how much of each arrives, and brdf.wgsl how much is reflected.

// (1 − d²/R²)². It comes to zero at the range R with no slope, so a light touches only its sphere and has no edge.
fn range_falloff(d_squared: f32, one_over_r_squared: f32) -> f32 {
    return square(max(1.0 - d_squared * one_over_r_squared, 0.0));
}

// 1/d², for comparison. It has to be cut off somewhere, and that shows.
fn inverse_square_falloff(d_squared: f32, one_over_r_squared: f32) -> f32 {
    return select(0.0, 1.0 / d_squared, d_squared * one_over_r_squared < 1.0);
}

// (1 − d⁴/R⁴) / d², for the lights of a glTF.
fn physical_falloff(d_squared: f32, one_over_r_squared: f32) -> f32 {
    return max(1.0 - square(d_squared * one_over_r_squared), 0.0) / d_squared;
}

// 1 inside a spot's inner cone, and 0 outside its outer one.
fn cone_falloff(light: Light, to_light: vec3f) -> f32 {
    return square(saturate((dot(light.axis, -to_light) - light.cos_outer) * light.cone_scale));
}

override INVERSE_SQUARE: bool = false;
// Whether the level has any of these. One that has only ranged point lights pays for none.
override SUNS: bool = false;
override SPOTS_OR_PHYSICAL: bool = false;
override SHADOWS: bool = false;

// Every position is relative to the eye.
struct Light {
    position: vec3f,
    one_over_r_squared: f32,
    color: vec3f,
    // The slot of its shadow maps plus half the shadow's strength; negative if it has none.
    shadow: f32,
    // The way that a spot or a sun shines.
    axis: vec3f,
    cos_outer: f32,
    cone_scale: f32,
    is_physical: bool,
    // The tangent of half the field of a narrow spot's one shadow map; zero for a cube of six.
    map_spread: f32,
    map_near: f32,
}

struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    // The triangle's own normal, on the camera's side.
    face_normal: vec3f,
    // The length of the pixel on that triangle.
    footprint: f32,
}

// The light that falls on a point, and the part of it that is mirrored to the eye.
struct LightSum {
    diffuse: vec3f,
    specular: vec3f,
}

fn add_light(sum: ptr<function, LightSum>, color: vec3f, to_light: vec3f, normal: vec3f, brdf: Brdf) {
    let n_dot_l = max(dot(normal, to_light), 0.0);
    (*sum).diffuse += color * n_dot_l;
    if SPECULAR {
        (*sum).specular += color * n_dot_l * specular_lobe(brdf, normal, to_light, n_dot_l);
    }
}

fn shade_light(sum: ptr<function, LightSum>, light: Light, point: SurfacePoint, brdf: Brdf) {
    let offset = light.position - point.position;
    let d_squared = dot(offset, offset) + 1e-30;
    let to_light = offset * inverseSqrt(d_squared);

    var attenuation = range_falloff(d_squared, light.one_over_r_squared);
    if INVERSE_SQUARE {
        attenuation = inverse_square_falloff(d_squared, light.one_over_r_squared);
    }
    if SPOTS_OR_PHYSICAL {
        attenuation = select(attenuation, physical_falloff(d_squared, light.one_over_r_squared), light.is_physical);
        attenuation *= cone_falloff(light, to_light);
    }
    if SHADOWS {
        if light.shadow >= 0.0 && attenuation * dot(point.normal, to_light) > 0.0 {
            attenuation *= shadow_visibility(light, -offset, point);
        }
    }
    add_light(sum, light.color * attenuation, to_light, point.normal, brdf);
}

fn shade_sun(sum: ptr<function, LightSum>, sun: Light, point: SurfacePoint, brdf: Brdf) {
    var visibility = 1.0;
    if SHADOWS {
        if sun.shadow >= 0.0 && dot(point.normal, sun.axis) < 0.0 {
            visibility = sun_visibility(sun, point);
        }
    }
    add_light(sum, sun.color * visibility, -sun.axis, point.normal, brdf);
}

fn shade_lights(pixel: vec2f, point: SurfacePoint, brdf: Brdf) -> LightSum {
    var sum = LightSum(vec3f(0.0), vec3f(0.0));
    if SUNS {
        // A sun has no position, and holds the number of suns after it there. Given a loop that a uniform ends, Mesa's
        // software Vulkan compiles the shader again in every frame, and never frees it.
        var index = frame.first_sun;
        var sun: Light;
        loop {
            sun = light_at(table_texel(LIGHT_TEXELS * index), true);
            shade_sun(&sum, sun, point, brdf);
            continuing {
                index++;
                break if sun.position.x == 0.0;
            }
        }
    }
    var list = cluster_lights(pixel, point.position);
    if is_empty(list) {
        return sum;
    }
    // The test comes last, because a software adapter runs the rest of a loop's body even after a break.
    loop {
        // Pixels that are shaded together all pay for a shadow if one does, so each first skips
        // ahead to its next light that really shines on it.
        if SHADOWS {
            while !is_empty(without_first(list)) && !shines_on(first_light(list), point) {
                list = without_first(list);
            }
        }
        shade_light(&sum, first_light(list), point, brdf);
        continuing {
            list = without_first(list);
            break if is_empty(list);
        }
    }
    return sum;
}

fn is_in_range(light: Light, position: vec3f) -> bool {
    let offset = position - light.position;
    let is_in_cone = !SPOTS_OR_PHYSICAL || dot(offset, light.axis) > light.cos_outer * length(offset);
    return dot(offset, offset) * light.one_over_r_squared < 1.0 && is_in_cone;
}

fn shines_on(light: Light, point: SurfacePoint) -> bool {
    return is_in_range(light, point.position) && dot(light.position - point.position, point.normal) > 0.0;
}

// Light from all round: what falls on a surface, and what it mirrors along `reflected`.
fn ambient_light(normal: vec3f, reflected: vec3f, roughness: f32) -> LightSum {
    // The viewer's own is a little brighter from above, so that unlit shapes can still be told apart.
    let lean = frame.own_ambient * vec3f(0.14, 0.36, 0.08);
    var light = LightSum(frame.ambient * (1.0 + dot(normal, lean)), vec3f(0.0));
    if SPECULAR {
        let sky = evening_sky(reflected) * (frame.ambient.g / EVENING_SKY_MEAN);
        light.specular = mix(frame.ambient * (1.0 + dot(reflected, lean)), sky, frame.own_ambient * (1.0 - roughness));
    }
    return light;
}
