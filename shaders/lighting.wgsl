// Point lights: how one fades with distance, and the sum of those that reach a point.
// clusters.wgsl finds those lights, and shadows.wgsl says how much of each arrives.

// (1 − d²/R²)². It comes to zero at the range R with no slope, so a light touches only its sphere and has no edge.
fn range_falloff(d_squared: f32, one_over_r_squared: f32) -> f32 {
    return square(max(1.0 - d_squared * one_over_r_squared, 0.0));
}

// 1/d², for comparison. It has to be cut off somewhere, and that shows.
fn inverse_square_falloff(d_squared: f32, one_over_r_squared: f32) -> f32 {
    return select(0.0, 1.0 / d_squared, d_squared * one_over_r_squared < 1.0);
}

fn square(x: f32) -> f32 {
    return x * x;
}

override INVERSE_SQUARE: bool = false;
override SHADOWS: bool = false;
override SPECULAR: bool = false;

// Every position is relative to the eye.
struct Light {
    position: vec3f,
    one_over_r_squared: f32,
    color: vec3f,
    // The slot of its shadow map plus half the shadow's strength; negative if it has none.
    shadow: f32,
}

struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    // The triangle's own normal, on the camera's side.
    face_normal: vec3f,
}

struct LightSum {
    diffuse: vec3f,
    specular: vec3f,
}

// What one light adds to a point: Lambert's diffuse term, and a Blinn-Phong highlight.
fn shade_light(light: Light, point: SurfacePoint, to_eye: vec3f, shininess: f32) -> LightSum {
    let to_light = light.position - point.position;
    let d_squared = dot(to_light, to_light) + 1e-30;
    let one_over_d = inverseSqrt(d_squared);
    let n_dot_l = max(dot(point.normal, to_light), 0.0) * one_over_d;

    var attenuation = range_falloff(d_squared, light.one_over_r_squared);
    if INVERSE_SQUARE {
        attenuation = inverse_square_falloff(d_squared, light.one_over_r_squared);
    }
    if SHADOWS {
        if light.shadow >= 0.0 && attenuation * n_dot_l > 0.0 {
            attenuation *= shadow_visibility(light, -to_light, point);
        }
    }

    var reflected = LightSum(light.color * (attenuation * n_dot_l), vec3f(0.0));
    if SPECULAR {
        let n_dot_h = max(dot(point.normal, normalize(to_light * one_over_d + to_eye)), 1e-6);
        // The highlight fades in as the light rises over the horizon, so that it ends without an edge.
        reflected.specular = light.color * (attenuation * pow(n_dot_h, shininess) * saturate(n_dot_l * 8.0));
    }
    return reflected;
}

fn shade_lights(pixel: vec2f, point: SurfacePoint, shininess: f32) -> LightSum {
    var sum = LightSum(vec3f(0.0), vec3f(0.0));
    let to_eye = -normalize(point.position);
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
        let reflected = shade_light(first_light(list), point, to_eye, shininess);
        sum.diffuse += reflected.diffuse;
        sum.specular += reflected.specular;
        continuing {
            list = without_first(list);
            break if is_empty(list);
        }
    }
    return sum;
}

fn is_in_range(light: Light, position: vec3f) -> bool {
    let to_light = light.position - position;
    return dot(to_light, to_light) * light.one_over_r_squared < 1.0;
}

fn shines_on(light: Light, point: SurfacePoint) -> bool {
    return is_in_range(light, point.position) && dot(light.position - point.position, point.normal) > 0.0;
}

// The default ambient light is a little brighter from above, so that unlit shapes can still be told apart.
fn ambient_light(normal: vec3f) -> vec3f {
    return frame.ambient * (1.0 + frame.ambient_variation * dot(normal, vec3f(0.14, 0.36, 0.08)));
}
