//! The temple's materials: their MTL entries, and the procedural patterns that paint their textures.

use glam::{Vec2, Vec3, vec2};
use image::{ExtendedColorType, ImageEncoder, codecs::png};
use std::f32::consts::{PI, TAU};

/// How a material responds to light.
#[derive(Clone, Copy)]
enum SurfaceFinish {
    Matte,
    /// With a bump map.
    Rough,
    Polished,
    Metal,
    CutOut,
    Glowing,
    /// Glowing and see-through.
    Luminous,
    Liquid,
}

struct Recipe {
    pattern: Pattern,
    /// Metres from one repeat of the texture to the next.
    tile_size: f32,
    /// The side of the texture.
    texels: u32,
    finish: SurfaceFinish,
}

/// Declares the enum of materials, and the recipe of each, from one table.
macro_rules! materials {
    ($($name:ident: $pattern:expr, $tile_size:literal, $texels:literal, $finish:ident;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum TempleMaterial { $($name),+ }

        impl TempleMaterial {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            fn recipe(self) -> Recipe {
                use Pattern::*;
                match self { $(Self::$name => Recipe { pattern: $pattern, tile_size: $tile_size, texels: $texels, finish: SurfaceFinish::$finish }),+ }
            }
        }
    };
}

materials! {
    Sandstone: Blocks { color: hex(0xc9ad84), across: 3.0, up: 6.0 }, 3.0, 512, Rough;
    Limestone: Blocks { color: hex(0xcfc8b6), across: 2.0, up: 4.0 }, 3.2, 512, Rough;
    Brick: Blocks { color: hex(0xa4624a), across: 4.0, up: 12.0 }, 1.4, 256, Rough;
    Paving: Blocks { color: hex(0xa39c90), across: 3.0, up: 4.0 }, 3.2, 512, Rough;
    Granite: Mottled(hex(0x55535a), hex(0x8a8586)), 1.5, 256, Matte;
    Plaster: Mottled(hex(0xcbb996), hex(0xe2d6bb)), 3.0, 256, Matte;
    Fresco: Mural, 8.0, 512, Matte;
    WhiteMarble: Veined(hex(0xdfdad0), hex(0xaaa6a4)), 2.0, 256, Polished;
    RedMarble: Veined(hex(0x9c4a3c), hex(0xc99a84)), 2.0, 256, Polished;
    GreenMarble: Veined(hex(0x3f6a5c), hex(0x93b5a0)), 2.0, 256, Polished;
    Chequer: Diamonds, 2.6, 512, Polished;
    Mosaic: Tesserae, 2.0, 256, Polished;
    RoofTiles: Pantiles, 2.4, 256, Rough;
    Wood: Planks, 2.0, 256, Matte;
    Bronze: Mottled(hex(0x94663a), hex(0xd9a566)), 1.0, 128, Metal;
    Gold: Mottled(hex(0xe6b450), hex(0xffdc8c)), 1.0, 128, Metal;
    Copper: Mottled(hex(0x3d8274), hex(0x7dbaa2)), 1.5, 128, Polished;
    Terracotta: Banded(hex(0xb8683e), hex(0x3a2620)), 1.5, 128, Matte;
    Glaze: Banded(hex(0x2b58a0), hex(0xe4dfcf)), 1.5, 128, Polished;
    RedCloth: Emblem(hex(0x922e32)), 1.0, 256, Matte;
    BlueCloth: Emblem(hex(0x234a94)), 1.0, 256, Matte;
    Carpet: Runner, 3.0, 256, Matte;
    StarVault: Stars, 4.0, 256, Matte;
    Frieze: Meander, 0.5, 128, Matte;
    Grass: Mottled(hex(0x3c5528), hex(0x6f8040)), 7.0, 256, Matte;
    Sand: Mottled(hex(0x9c8a6c), hex(0xbfae8c)), 4.0, 256, Matte;
    Cypress: Mottled(hex(0x14291a), hex(0x456a38)), 2.0, 128, Rough;
    Frond: Leaflets, 1.0, 256, CutOut;
    Lattice: Fretwork, 0.5, 128, CutOut;
    Water: Ripples, 3.0, 256, Liquid;
    StainedGlass: Rose, 1.0, 512, Luminous;
    Flame: Tongues, 1.0, 128, Luminous;
    Embers: Mottled(hex(0x300a02), hex(0xff7a1c)), 0.8, 128, Glowing;
    Alabaster: Veined(hex(0xffe2a8), hex(0xf0a850)), 1.0, 128, Luminous;
}

impl TempleMaterial {
    /// In snake case, as in `white_marble`.
    pub fn name(self) -> String {
        let start_word = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain([letter]);
        let words: String = format!("{self:?}").chars().flat_map(start_word).collect();
        words[1..].to_lowercase()
    }

    pub fn tile_size(self) -> f32 {
        self.recipe().tile_size
    }

    /// The colour map, and then the height map if there is one.
    pub fn image_names(self) -> Vec<String> {
        let has_relief = matches!(self.recipe().finish, SurfaceFinish::Rough | SurfaceFinish::Liquid);
        ["", "_height"][..1 + usize::from(has_relief)]
            .iter()
            .map(|suffix| format!("temple_textures/{}{suffix}.png", self.name()))
            .collect()
    }

    /// Its entry in the MTL file.
    pub fn definition(self) -> String {
        let names = self.image_names();
        let (color, height) = (&names[0], &names[names.len() - 1]);
        let finish = match self.recipe().finish {
            SurfaceFinish::Matte => "Kd 1 1 1".into(),
            SurfaceFinish::Rough => format!("Kd 1 1 1\nKs 0.25 0.25 0.25\nPr 0.85\nbump {height}"),
            SurfaceFinish::Polished => "Kd 1 1 1\nPr 0.3".into(),
            SurfaceFinish::Metal => "Kd 1 1 1\nPm 1\nPr 0.38".into(),
            SurfaceFinish::CutOut => format!("Kd 1 1 1\nmap_d {color}"),
            SurfaceFinish::Glowing => format!("Kd 0.1 0.1 0.1\nKe 1.6 1.6 1.6\nmap_Ke {color}"),
            SurfaceFinish::Luminous => {
                format!("Kd 0.02 0.02 0.02\nd 0.97\nKe 1.7 1.7 1.7\nmap_Ke {color}\nmap_d {color}")
            }
            SurfaceFinish::Liquid => format!("Kd 1 1 1\nd 0.55\nKs 1 1 1\nPr 0.15\nbump -bm 1.5 {height}"),
        };
        format!("newmtl {}\n{finish}\nmap_Kd {color}\n\n", self.name())
    }

    /// Its PNG files with their names, `reduction` times smaller than usual.
    pub fn images(self, seed: u64, reduction: u32) -> impl Iterator<Item = (String, Vec<u8>)> {
        let (recipe, noise) = (self.recipe(), Noise::new(seed.wrapping_mul(97).wrapping_add(self as u64)));
        let side = (recipe.texels / reduction).max(96);
        let has_alpha = matches!(recipe.finish, SurfaceFinish::CutOut | SurfaceFinish::Luminous);
        let (mut colors, mut heights) = (Vec::new(), Vec::new());
        for index in 0..side * side {
            let at = (Vec2::new((index % side) as f32, (side - 1 - index / side) as f32) + 0.5) / side as f32;
            let texel = recipe.pattern.texel(at, &noise);
            colors.extend(
                &(texel.color.extend(texel.alpha) * 255.0).to_array().map(|channel| channel as u8)
                    [..3 + usize::from(has_alpha)],
            );
            heights.push((texel.height * 255.0) as u8);
        }
        let color_type = if has_alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
        self.image_names().into_iter().zip([(colors, color_type), (heights, ExtendedColorType::L8)]).map(
            move |(name, (bytes, color_type))| {
                let mut file = Vec::new();
                let encoder =
                    png::PngEncoder::new_with_quality(&mut file, png::CompressionType::Fast, png::FilterType::Adaptive);
                encoder.write_image(&bytes, side, side, color_type).expect("the bytes match the size");
                (name, file)
            },
        )
    }
}

/// An sRGB colour, from 0xRRGGBB.
const fn hex(rgb: u32) -> Vec3 {
    Vec3::new((rgb >> 16) as f32 / 255.0, (rgb >> 8 & 0xff) as f32 / 255.0, (rgb & 0xff) as f32 / 255.0)
}

const GOLD: Vec3 = hex(0xe0b458);

/// A texture over the unit square, with v pointing up. Those that repeat have no seam.
#[derive(Clone, Copy)]
enum Pattern {
    Blocks { color: Vec3, across: f32, up: f32 },
    Mottled(Vec3, Vec3),
    Veined(Vec3, Vec3),
    Banded(Vec3, Vec3),
    Emblem(Vec3),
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

struct Texel {
    color: Vec3,
    alpha: f32,
    height: f32,
}

/// Value noise on a lattice that wraps.
struct Noise(Vec<f32>);

impl Noise {
    const SIDE: i32 = 128;

    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self((0..Self::SIDE * Self::SIDE).map(|_| random.f32()).collect())
    }

    /// One random number for each unit cell.
    fn cell(&self, at: Vec2) -> f32 {
        let at = at.floor().as_ivec2() & (Self::SIDE - 1);
        self.0[(at.y * Self::SIDE + at.x) as usize]
    }

    /// Smooth noise with `cells` cells across the unit square, which must be a power of two.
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

    /// Three octaves of noise.
    fn cloud(&self, at: Vec2) -> f32 {
        0.45 * self.smooth(at, 4) + 0.3 * self.smooth(at, 8) + 0.25 * self.smooth(at, 32)
    }

    fn marble(&self, at: Vec2, stone: Vec3, vein: Vec3) -> Vec3 {
        let cloud = self.cloud(at);
        let line = (((at.x + at.y) * 2.0 + cloud * 2.6) * PI).sin().abs();
        stone.lerp(vein, 0.55 * (1.0 - line).powi(6) + 0.5 * (cloud - 0.35))
    }
}

/// Rises from 0 to 1 as `value` passes `edge`, over `width`.
fn ramp(value: f32, edge: f32, width: f32) -> f32 {
    ((value - edge) / width + 0.5).clamp(0.0, 1.0)
}

/// 1 within `half_width` of `middle`.
fn band(value: f32, middle: f32, half_width: f32) -> f32 {
    ramp(half_width, (value - middle).abs(), 0.006)
}

/// The distance from the middle of a unit cell along each axis.
fn folded(at: Vec2) -> Vec2 {
    (at.fract_gl() - 0.5).abs()
}

/// 1 inside a star with eight points.
fn star(offset: Vec2, radius: f32) -> f32 {
    ramp(radius * (1.0 - 0.55 * (offset.to_angle() * 4.0).sin().abs().sqrt()), offset.length(), 0.008)
}

impl Pattern {
    fn texel(self, at: Vec2, noise: &Noise) -> Texel {
        let (cloud, grain) = (noise.cloud(at), noise.smooth(at, 128));
        let worn = 0.84 + 0.22 * cloud + 0.08 * grain;
        let mut texel = Texel { color: Vec3::ZERO, alpha: 1.0, height: 0.5 * cloud + 0.5 * grain };
        texel.color = match self {
            Self::Blocks { color, across, up } => {
                let place = vec2((at.x * across + (at.y * up).floor() * 0.5) % across, at.y * up);
                let from_joint =
                    ((0.5 - folded(place)) / vec2(across, up)).min_element() + 0.003 * (cloud + grain - 1.0);
                texel.height = 0.1 + ramp(from_joint, 0.004, 0.008) * 0.4 + 0.3 * cloud + 0.05 * grain;
                let tint = Vec3::new(1.0, 0.97, 0.92).lerp(Vec3::new(0.96, 0.99, 1.03), noise.cell(place + 40.0));
                color * tint * (0.88 + 0.17 * noise.cell(place)) * worn * (0.62 + 0.38 * ramp(from_joint, 0.003, 0.004))
            }
            Self::Mottled(dark, light) => dark.lerp(light, ramp(0.65 * cloud + 0.35 * grain, 0.5, 0.6)),
            Self::Veined(stone, vein) => noise.marble(at, stone, vein),
            Self::Banded(body, paint) => {
                let zigzag = band(at.y, 0.34 + 0.1 * folded(at * 10.0).x, 0.012);
                body.lerp(paint, zigzag.max(band(at.y, 0.28, 0.012)).max(band(at.y, 0.47, 0.025))) * worn
            }
            Self::Emblem(cloth) => {
                let offset = (at - vec2(0.5, 0.62)) * vec2(1.0, 2.8);
                let hem = band(folded(at).x, 0.42, 0.022).max(band(at.y, 0.05, 0.012)).max(band(at.y, 0.09, 0.004));
                cloth.lerp(GOLD, hem.max(star(offset, 0.25)).max(band(offset.length(), 0.3, 0.014))) * worn
            }
            Self::Mural => {
                let inset = folded(vec2(at.x * 4.0, at.y * 2.0 + 0.2));
                let frame = band((inset.x * 0.25 - 0.1).max(inset.y * 0.5 - 0.14), 0.0, 0.001);
                let field = hex(0x9e4434).lerp(GOLD, frame).lerp(hex(0xd2b27c), ramp(at.y, 0.58, 0.002));
                hex(0x35383c).lerp(field, ramp(at.y, 0.115, 0.002)).lerp(hex(0xdcd2bc), band(at.y, 0.12, 0.004)) * worn
            }
            Self::Diamonds => {
                let place = vec2(at.x + at.y, at.x - at.y + 1.0) * 2.0;
                let is_dark = place.floor().element_sum() % 2.0 == 1.0;
                let stone = if is_dark {
                    noise.marble(at, hex(0x44474e), hex(0x777a80))
                } else {
                    noise.marble(at, hex(0xc9c0ae), hex(0x9a9080))
                };
                stone.lerp(hex(0x5c564c), ramp(folded(place).max_element(), 0.492, 0.01))
            }
            Self::Tesserae => {
                let place = at * 32.0;
                let ring = folded((place.floor() + 0.5) / 16.0).element_sum();
                let color = [0x1f5f9c, 0xe6e0cc, 0x2c9aa8, 0x2c9aa8, 0xd8b060, 0x1f5f9c][(ring * 6.0) as usize % 6];
                hex(color)
                    * (0.8 + 0.25 * noise.cell(place))
                    * (1.0 - 0.4 * ramp(folded(place).max_element(), 0.42, 0.1))
            }
            Self::Pantiles => {
                let place = at * vec2(8.0, 6.0);
                texel.height = 0.7 * (place.x * PI).sin().abs() + 0.3 * (1.0 - place.y.fract());
                hex(0xb86442) * (0.5 + 0.45 * texel.height + 0.18 * noise.cell(place)) * worn
            }
            Self::Planks => {
                let streak = ((at.x * 48.0 + cloud * 2.5) * TAU).sin();
                let gap = ramp(folded(at * 8.0).x, 0.47, 0.03);
                hex(0x7a5232) * (0.8 + 0.07 * streak + 0.3 * noise.cell(vec2(at.x * 8.0, 0.0))) * (1.0 - 0.6 * gap)
            }
            Self::Runner => {
                let fold = folded(at);
                let thread = band(fold.x, 0.46, 0.008)
                    .max(band(fold.x, 0.36, 0.006))
                    .max(band(fold.x * 1.5 + fold.y, 0.46, 0.008))
                    .max(star(at - 0.5, 0.17));
                hex(0x74282c).lerp(hex(0x1e2c52), band(fold.x, 0.41, 0.05)).lerp(GOLD, thread * 0.85) * worn
            }
            Self::Stars => {
                let place = vec2(at.x * 4.0 + (at.y * 4.0).floor() * 0.5, at.y * 4.0);
                (hex(0x2a4a8e) * worn).lerp(hex(0xffdc88), star(place.fract_gl() - 0.5, 0.2))
            }
            Self::Meander => {
                const KEY: [u16; 12] = [0, 0xfff, 0, 0x7fe, 0x402, 0x4f2, 0x492, 0x482, 0x4fe, 0xc00, 0, 0xfff];
                let cell = (at * 12.0).as_uvec2();
                (if KEY[cell.y as usize] >> cell.x & 1 != 0 { GOLD } else { hex(0x23406e) }) * worn
            }
            Self::Leaflets => {
                let out = folded(at).x * 2.0;
                let width = (PI * ((at.y - 0.12) / 0.88).max(0.0).powf(0.7)).sin().max(0.001);
                let leaflet = folded(Vec2::splat((at.y - out * 0.14) * 22.0)).x;
                texel.alpha = ramp(0.42 * (1.0 - (out / width).powi(3)), leaflet, 0.1)
                    .max(ramp(0.04, out, 0.01) * ramp(0.97, at.y, 0.01));
                hex(0x2f6a2c).lerp(hex(0x86a844), 0.5 * out + 0.5 * cloud - leaflet * 0.5)
            }
            Self::Fretwork => {
                let fold = folded(at);
                texel.alpha = band(fold.length(), 0.5, 0.04).max(band((0.5 - fold).length(), 0.5, 0.04));
                hex(0xa87c3c) * worn
            }
            Self::Ripples => {
                texel.height = 0.5 * noise.smooth(at, 8) + 0.5 * noise.smooth(at, 16);
                hex(0x1c6c84).lerp(hex(0x6cc4cc), (1.0 - (texel.height * 2.0 - 1.0).abs()).powi(12) * 0.6)
            }
            Self::Rose => {
                let (offset, rings) = ((at - 0.5) * 2.0, 4.0);
                let ring = offset.length() * rings;
                let petal = (offset.to_angle() / TAU + 1.0) * if ring < 2.0 { 12.0 } else { 24.0 } + ring.floor() * 0.5;
                let pane = vec2(petal, ring);
                let is_heart = folded(pane).length() < 0.33;
                let colors = [[0xffc850, 0xe07820], [0xd83030, 0x2c50c0], [0xffd070, 0x2850b8], [0x38b0a0, 0xa82838]];
                let lead = ramp(folded(pane).max_element(), 0.455, 0.03).max(ramp(
                    0.03,
                    (folded(pane).length() - 0.33).abs(),
                    0.03,
                ));
                texel.alpha = ramp(1.0, offset.length(), 0.01);
                hex(colors[(ring as usize).min(3)][usize::from(!is_heart)]) * (0.55 + 0.4 * cloud) * (1.0 - 0.9 * lead)
            }
            Self::Tongues => {
                let sway = (noise.smooth(at * vec2(1.0, 0.5), 8) - 0.5) * 0.5 * at.y;
                let width = 0.46 * (1.0 - at.y) * (0.6 + at.y * 3.0).min(1.0);
                let heat = (1.0 - (at.x - 0.5 + sway).abs() / width).max(0.0)
                    * (1.0 - 0.5 * at.y)
                    * (0.5 + noise.smooth(at * vec2(1.0, 0.25), 16));
                texel.alpha = ramp(heat, 0.22, 0.4);
                hex(0xd85a00).lerp(hex(0xffd858), (heat * 1.5).min(1.0))
            }
        };
        texel
    }
}
