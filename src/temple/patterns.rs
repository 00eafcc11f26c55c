//! Procedural textures over the unit square, with v pointing up. Those that repeat have no seam.

use glam::{Vec2, Vec3, vec2};
use std::f32::consts::{PI, TAU};

/// An sRGB colour, as 0xRRGGBB.
#[derive(Clone, Copy)]
pub(super) struct Rgb(pub u32);

impl Rgb {
    fn get(self) -> Vec3 {
        Vec3::from_array([16, 8, 0].map(|shift| (self.0 >> shift & 0xff) as f32 / 255.0))
    }
}

const GOLD: Rgb = Rgb(0xe0b458);

#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Blocks { color: Rgb, across: f32, up: f32 },
    Mottled(Rgb, Rgb),
    Veined(Rgb, Rgb),
    Banded(Rgb, Rgb),
    Emblem(Rgb),
    Mural,
    Diamonds,
    Tesserae,
    Pantiles,
    Planks,
    Runner,
    Stars,
    Meander,
    Leaflets,
    Fretwork,
    Ripples,
    Rose,
    Tongues,
}

pub(super) struct Texel {
    pub color: Vec3,
    pub alpha: f32,
    pub height: f32,
}

/// Value noise on a lattice that wraps.
pub(super) struct Noise(Vec<f32>);

impl Noise {
    const SIDE: i32 = 128;

    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self((0..Self::SIDE * Self::SIDE).map(|_| random.f32()).collect())
    }

    /// A random number for each whole point.
    fn cell(&self, at: Vec2) -> f32 {
        let at = at.floor().as_ivec2() & (Self::SIDE - 1);
        self.0[(at.y * Self::SIDE + at.x) as usize]
    }

    /// `cells` is a power of two.
    fn smooth(&self, at: Vec2, cells: i32) -> f32 {
        let at = (at + 1.0) * cells as f32;
        let (corner, t) = (at.as_ivec2(), at - at.as_ivec2().as_vec2());
        let value = |x: i32, y: i32| {
            self.0[(((corner.y + y) & (cells - 1)) * Self::SIDE + ((corner.x + x) & (cells - 1))) as usize]
        };
        let t = t * t * (3.0 - 2.0 * t);
        let rows = vec2(value(0, 0), value(0, 1)).lerp(vec2(value(1, 0), value(1, 1)), t.x);
        rows.x + (rows.y - rows.x) * t.y
    }

    fn cloud(&self, at: Vec2) -> f32 {
        0.45 * self.smooth(at, 4) + 0.3 * self.smooth(at, 8) + 0.25 * self.smooth(at, 32)
    }

    fn marble(&self, at: Vec2, stone: Rgb, vein: Rgb) -> Vec3 {
        let cloud = self.cloud(at);
        let line = (((at.x + at.y) * 2.0 + cloud * 2.6) * PI).sin().abs();
        stone.get().lerp(vein.get(), 0.55 * (1.0 - line).powi(6) + 0.5 * (cloud - 0.35))
    }
}

/// Rises from 0 to 1 as `value` passes `edge`, over `width`.
fn over(value: f32, edge: f32, width: f32) -> f32 {
    ((value - edge) / width + 0.5).clamp(0.0, 1.0)
}

/// 1 within `half_width` of `middle`.
fn band(value: f32, middle: f32, half_width: f32) -> f32 {
    over(half_width, (value - middle).abs(), 0.006)
}

/// The distance from the middle of a unit cell along each axis.
fn folded(at: Vec2) -> Vec2 {
    (at.fract_gl() - 0.5).abs()
}

/// 1 inside a star with eight points.
fn star(offset: Vec2, radius: f32) -> f32 {
    over(radius * (1.0 - 0.55 * (offset.to_angle() * 4.0).sin().abs().sqrt()), offset.length(), 0.008)
}

impl Pattern {
    pub fn texel(self, at: Vec2, noise: &Noise) -> Texel {
        let (cloud, grain) = (noise.cloud(at), noise.smooth(at, 128));
        let worn = 0.84 + 0.22 * cloud + 0.08 * grain;
        let mut texel = Texel { color: Vec3::ZERO, alpha: 1.0, height: 0.5 * cloud + 0.5 * grain };
        texel.color = match self {
            Self::Blocks { color, across, up } => {
                let place = vec2((at.x * across + (at.y * up).floor() * 0.5) % across, at.y * up);
                let from_joint =
                    ((0.5 - folded(place)) / vec2(across, up)).min_element() + 0.003 * (cloud + grain - 1.0);
                texel.height = 0.1 + over(from_joint, 0.004, 0.008) * 0.4 + 0.3 * cloud + 0.05 * grain;
                let tint = Vec3::new(1.0, 0.97, 0.92).lerp(Vec3::new(0.96, 0.99, 1.03), noise.cell(place + 40.0));
                color.get()
                    * tint
                    * (0.88 + 0.17 * noise.cell(place))
                    * worn
                    * (0.62 + 0.38 * over(from_joint, 0.003, 0.004))
            }
            Self::Mottled(dark, light) => dark.get().lerp(light.get(), over(0.65 * cloud + 0.35 * grain, 0.5, 0.6)),
            Self::Veined(stone, vein) => noise.marble(at, stone, vein),
            Self::Banded(body, paint) => {
                let zigzag = band(at.y, 0.34 + 0.1 * folded(at * 10.0).x, 0.012);
                body.get().lerp(paint.get(), zigzag.max(band(at.y, 0.28, 0.012)).max(band(at.y, 0.47, 0.025))) * worn
            }
            Self::Emblem(cloth) => {
                let offset = (at - vec2(0.5, 0.62)) * vec2(1.0, 2.8);
                let hem = band(folded(at).x, 0.42, 0.022).max(band(at.y, 0.05, 0.012)).max(band(at.y, 0.09, 0.004));
                cloth.get().lerp(GOLD.get(), hem.max(star(offset, 0.25)).max(band(offset.length(), 0.3, 0.014))) * worn
            }
            Self::Mural => {
                let inset = folded(vec2(at.x * 4.0, at.y * 2.0 + 0.2));
                let frame = band((inset.x * 0.25 - 0.1).max(inset.y * 0.5 - 0.14), 0.0, 0.001);
                let field =
                    Rgb(0x9e4434).get().lerp(GOLD.get(), frame).lerp(Rgb(0xd2b27c).get(), over(at.y, 0.58, 0.002));
                Rgb(0x35383c)
                    .get()
                    .lerp(field, over(at.y, 0.115, 0.002))
                    .lerp(Rgb(0xdcd2bc).get(), band(at.y, 0.12, 0.004))
                    * worn
            }
            Self::Diamonds => {
                let place = vec2(at.x + at.y, at.x - at.y + 1.0) * 2.0;
                let is_dark = place.floor().element_sum() % 2.0 == 1.0;
                let stone = if is_dark {
                    noise.marble(at, Rgb(0x44474e), Rgb(0x777a80))
                } else {
                    noise.marble(at, Rgb(0xc9c0ae), Rgb(0x9a9080))
                };
                stone.lerp(Rgb(0x5c564c).get(), over(folded(place).max_element(), 0.492, 0.01))
            }
            Self::Tesserae => {
                let place = at * 32.0;
                let ring = folded((place.floor() + 0.5) / 16.0).element_sum();
                let color = [0x1f5f9c, 0xe6e0cc, 0x2c9aa8, 0x2c9aa8, 0xd8b060, 0x1f5f9c][(ring * 6.0) as usize % 6];
                Rgb(color).get()
                    * (0.8 + 0.25 * noise.cell(place))
                    * (1.0 - 0.4 * over(folded(place).max_element(), 0.42, 0.1))
            }
            Self::Pantiles => {
                let place = at * vec2(8.0, 6.0);
                texel.height = 0.7 * (place.x * PI).sin().abs() + 0.3 * (1.0 - place.y.fract());
                Rgb(0xb86442).get() * (0.5 + 0.45 * texel.height + 0.18 * noise.cell(place)) * worn
            }
            Self::Planks => {
                let streak = ((at.x * 48.0 + cloud * 2.5) * TAU).sin();
                let gap = over(folded(at * 8.0).x, 0.47, 0.03);
                Rgb(0x7a5232).get()
                    * (0.8 + 0.07 * streak + 0.3 * noise.cell(vec2(at.x * 8.0, 0.0)))
                    * (1.0 - 0.6 * gap)
            }
            Self::Runner => {
                let fold = folded(at);
                let thread = band(fold.x, 0.46, 0.008)
                    .max(band(fold.x, 0.36, 0.006))
                    .max(band(fold.x * 1.5 + fold.y, 0.46, 0.008))
                    .max(star(at - 0.5, 0.17));
                Rgb(0x74282c).get().lerp(Rgb(0x1e2c52).get(), band(fold.x, 0.41, 0.05)).lerp(GOLD.get(), thread * 0.85)
                    * worn
            }
            Self::Stars => {
                let place = vec2(at.x * 4.0 + (at.y * 4.0).floor() * 0.5, at.y * 4.0);
                (Rgb(0x2a4a8e).get() * worn).lerp(Rgb(0xffdc88).get(), star(place.fract_gl() - 0.5, 0.2))
            }
            Self::Meander => {
                const KEY: [u16; 12] = [0, 0xfff, 0, 0x7fe, 0x402, 0x4f2, 0x492, 0x482, 0x4fe, 0xc00, 0, 0xfff];
                let cell = (at * 12.0).as_uvec2();
                (if KEY[cell.y as usize] >> cell.x & 1 != 0 { GOLD } else { Rgb(0x23406e) }).get() * worn
            }
            Self::Leaflets => {
                let out = folded(at).x * 2.0;
                let reach = (PI * ((at.y - 0.12) / 0.88).max(0.0).powf(0.7)).sin().max(0.001);
                let leaflet = folded(Vec2::splat((at.y - out * 0.14) * 22.0)).x;
                texel.alpha = over(0.42 * (1.0 - (out / reach).powi(3)), leaflet, 0.1)
                    .max(over(0.04, out, 0.01) * over(0.97, at.y, 0.01));
                Rgb(0x2f6a2c).get().lerp(Rgb(0x86a844).get(), 0.5 * out + 0.5 * cloud - leaflet * 0.5)
            }
            Self::Fretwork => {
                let fold = folded(at);
                texel.alpha = band(fold.length(), 0.5, 0.04).max(band((0.5 - fold).length(), 0.5, 0.04));
                Rgb(0xa87c3c).get() * worn
            }
            Self::Ripples => {
                texel.height = 0.5 * noise.smooth(at, 8) + 0.5 * noise.smooth(at, 16);
                Rgb(0x1c6c84).get().lerp(Rgb(0x6cc4cc).get(), (1.0 - (texel.height * 2.0 - 1.0).abs()).powi(12) * 0.6)
            }
            Self::Rose => {
                let (offset, rings) = ((at - 0.5) * 2.0, 4.0);
                let ring = offset.length() * rings;
                let petal = (offset.to_angle() / TAU + 1.0) * if ring < 2.0 { 12.0 } else { 24.0 } + ring.floor() * 0.5;
                let pane = vec2(petal, ring);
                let is_heart = folded(pane).length() < 0.33;
                let colors = [[0xffc850, 0xe07820], [0xd83030, 0x2c50c0], [0xffd070, 0x2850b8], [0x38b0a0, 0xa82838]];
                let lead = over(folded(pane).max_element(), 0.455, 0.03).max(over(
                    0.03,
                    (folded(pane).length() - 0.33).abs(),
                    0.03,
                ));
                texel.alpha = over(1.0, offset.length(), 0.01);
                Rgb(colors[(ring as usize).min(3)][usize::from(!is_heart)]).get()
                    * (0.55 + 0.4 * cloud)
                    * (1.0 - 0.9 * lead)
            }
            Self::Tongues => {
                let sway = (noise.smooth(at * vec2(1.0, 0.5), 8) - 0.5) * 0.5 * at.y;
                let width = 0.46 * (1.0 - at.y) * (0.6 + at.y * 3.0).min(1.0);
                let heat = (1.0 - (at.x - 0.5 + sway).abs() / width).max(0.0)
                    * (1.0 - 0.5 * at.y)
                    * (0.5 + noise.smooth(at * vec2(1.0, 0.25), 16));
                texel.alpha = over(heat, 0.22, 0.4);
                Rgb(0xd85a00).get().lerp(Rgb(0xffd858).get(), (heat * 1.5).min(1.0))
            }
        };
        texel
    }
}
