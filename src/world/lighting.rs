//! The light of a level as its files state it, and as a frame gets it.

use super::World;
use crate::level::{Light, LightBalance, LightFalloff, LightShape};
use crate::lights::{Falloff, FrameLight};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

/// The ambient light of a level that states neither that nor a sky.
const OWN_AMBIENT: Vec3 = Vec3::new(0.1, 0.1, 0.12);

/// With bounce light, the share of that which stays where the viewer's meter has balanced its own light, so that no
/// corner is black.
const AMBIENT_LEFT: f32 = 0.2;
/// Nor does more than this bounce there. Between white walls, light alike from all sides would hide their shape.
const OWN_MAX_ALBEDO: f32 = 0.55;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Lighting {
    /// As the scene file states them.
    pub ambient: Option<Vec3>,
    pub sky: Option<Vec3>,
    /// In the file's coordinates. Suns are among them.
    pub lights: Vec<Light<DVec3>>,
    pub balance: LightBalance,
    /// In stops.
    pub exposure: f32,
    /// Whether the lights are the viewer's or a glTF's, and so are not in the scene file.
    pub is_automatic: bool,
    /// Whether the scene file has set the look without bounce light: by `ambient`, or by a `balance` that knows none.
    pub declines_bounce: bool,
}

/// What decides how lights shine in one frame, beside the lights themselves.
#[derive(Clone, Copy, Debug)]
pub struct ShineOptions {
    pub time: f64,
    pub falloff: Falloff,
    /// In stops, in place of the scene file's.
    pub exposure: Option<f32>,
    pub has_shadows: bool,
    /// How far bounce light has come in, from 0 to 1.
    pub bounce: f32,
}

impl ShineOptions {
    /// At the start, with each light's own falloff and the scene file's exposure.
    pub const PLAIN: Self = Self { time: 0.0, falloff: Falloff::Own, exposure: None, has_shadows: true, bounce: 1.0 };
}

/// The light that comes from all round, with [`LightBalance::exposure`] in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Surroundings {
    /// What reaches a surface where no bounce light has been gathered, and what is added where it has.
    pub ambient: Vec3,
    pub beside_bounce: Vec3,
    /// Whether that is the viewer's own.
    pub is_own_ambient: bool,
    /// `None` is the viewer's own evening sky.
    pub sky: Option<Vec3>,
    /// A factor on that one's light, and the direction towards which it glows, in x and z.
    pub own_sky_strength: f32,
    pub sunset: Vec2,
    /// The most of its light that a surface passes on.
    pub max_albedo: f32,
}

impl Surroundings {
    /// The light that comes from a direction. `evening_sky` in frame.wgsl is the viewer's own.
    pub fn sky_towards(&self, ray: Vec3) -> Vec3 {
        self.sky.unwrap_or_else(|| {
            let smoothstep = |share: f32| share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0));
            let sunward = 0.5 + 0.5 * ray.xz().dot(self.sunset);
            let horizon = Vec3::new(0.26, 0.25, 0.38).lerp(Vec3::new(0.85, 0.47, 0.26), sunward.powi(3));
            let blue =
                Vec3::new(0.13, 0.19, 0.38).lerp(Vec3::new(0.05, 0.075, 0.19), smoothstep((ray.y - 0.05) / 0.75));
            let sky = blue.lerp(horizon, (-6.0 * ray.y.max(0.0)).exp());
            sky.lerp(Vec3::new(0.075, 0.075, 0.1), smoothstep(-ray.y / 0.12)) * self.own_sky_strength
        })
    }
}

impl Lighting {
    /// Whether the lights are the level's own, from either of its files, and so count against its budget.
    pub fn is_authored(&self, world: &World) -> bool {
        !self.is_automatic || !world.authored.lights.is_empty()
    }

    /// A glTF's light has its node's name. Any other is called after its place in the scene file, as in `sun-1`.
    pub fn names(&self, world: &World) -> Vec<String> {
        if self.is_automatic && self.lights.len() == world.authored.lights.len() {
            return world.authored.light_names.clone();
        }
        let (mut lights, mut suns) = (0, 0);
        let name = |light: &Light<DVec3>| {
            let (list, count) = if light.is_sun() { ("sun", &mut suns) } else { ("light", &mut lights) };
            *count += 1;
            format!("{list}-{count}")
        };
        self.lights.iter().map(name).collect()
    }

    pub fn is_moving(&self) -> bool {
        self.lights.iter().any(Light::moves)
    }

    pub fn has_spots_or_physical(&self) -> bool {
        let is_spot = |light: &Light<DVec3>| matches!(light.shape, LightShape::Spot { .. });
        self.lights.iter().any(|light| is_spot(light) || light.falloff == LightFalloff::Physical)
    }

    /// The factor that brings the light which the files state to the viewer's own unit.
    pub fn unit(&self) -> f32 {
        self.balance.exposure.exp2()
    }

    /// The factor on the finished picture.
    pub fn gain(&self, stops: Option<f32>) -> f32 {
        stops.unwrap_or(self.exposure).exp2()
    }

    /// The factor on all light that falls on a surface, while bounce light has come in this far.
    fn factor_for(&self, bounce: f32) -> f32 {
        self.balance.unbounced.unwrap_or(1.0).powf(1.0 - bounce)
    }

    pub fn surroundings(&self, world: &World, bounce: f32) -> Surroundings {
        let (own, factor) = (OWN_AMBIENT * self.balance.ambient, self.factor_for(bounce));
        let is_own_light = world.authored.lights.is_empty() && self.balance.unbounced.is_some() && self.sky.is_none();
        let left = if is_own_light { own * AMBIENT_LEFT } else { Vec3::ZERO };
        let stated = [self.ambient, self.sky].into_iter().flatten().reduce(|a, b| a + b);
        let sunset = self.lights.iter().find_map(|light| match light.shape {
            LightShape::Sun { direction } => (-world.coordinates.up.to_level(direction)).xz().try_normalize(),
            _ => None,
        });
        Surroundings {
            ambient: stated.map_or(own, |stated| stated * self.unit()) * factor,
            beside_bounce: self.ambient.map_or(left, |stated| stated * self.unit()),
            is_own_ambient: stated.is_none(),
            sky: self.sky.map(|sky| sky * self.unit() * factor),
            own_sky_strength: self.balance.ambient,
            max_albedo: if is_own_light { OWN_MAX_ALBEDO } else { 1.0 },
            sunset: sunset.unwrap_or(Vec2::new(0.6, -0.8)),
        }
    }

    /// Each of the lights, in the level's coordinates.
    pub fn shining(&self, world: &World, options: ShineOptions) -> impl Iterator<Item = FrameLight> {
        let unshadowed = if options.has_shadows { 1.0 } else { self.balance.unshadowed };
        let factor = self.unit() * self.factor_for(options.bounce) * unshadowed;
        let (coordinates, gain) = (world.coordinates, self.gain(options.exposure));
        self.lights.iter().map(move |light| {
            let mut light = light.moved_to(coordinates.to_level(light.position));
            light.intensity *= factor;
            if let LightShape::Spot { direction, .. } | LightShape::Sun { direction } = &mut light.shape {
                *direction = coordinates.up.to_level(*direction);
            }
            FrameLight::new(&light, options.time, options.falloff, gain)
        })
    }

    /// The light at the eye that a scene file may ask for. From outside the level its range grows, so that it still
    /// lights it.
    pub fn headlamp(&self, world: &World, eye: Vec3, falloff: Falloff) -> Option<FrameLight> {
        let range = world.extent.size * 0.7 + 2.0 * world.extent.core.distance_squared(eye).sqrt();
        let light = Light { intensity: self.balance.headlamp, shadow: false, ..Light::new(eye, range) };
        (light.intensity > 0.0 && self.sky.is_none()).then(|| FrameLight::new(&light, 0.0, falloff, 1.0))
    }
}
