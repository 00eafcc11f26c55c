//! The temple's materials.

use super::patterns::{Noise, Pattern, Rgb};
use glam::Vec2;
use image::{ExtendedColorType, ImageEncoder, codecs::png};

/// How a material takes light.
#[derive(Clone, Copy)]
enum Finish {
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

struct Description {
    pattern: Pattern,
    /// Metres from one repeat of the texture to the next.
    tile_size: f32,
    texels: u32,
    finish: Finish,
}

macro_rules! materials {
    ($($name:ident: $pattern:expr, $tile_size:literal, $texels:literal, $finish:ident;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Material { $($name),+ }

        impl Material {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            fn description(self) -> Description {
                use Pattern::*;
                match self { $(Self::$name => Description { pattern: $pattern, tile_size: $tile_size, texels: $texels, finish: Finish::$finish }),+ }
            }
        }
    };
}

materials! {
    Sandstone: Blocks { color: Rgb(0xc9ad84), across: 3.0, up: 6.0 }, 3.0, 512, Rough;
    Limestone: Blocks { color: Rgb(0xcfc8b6), across: 2.0, up: 4.0 }, 3.2, 512, Rough;
    Brick: Blocks { color: Rgb(0xa4624a), across: 4.0, up: 12.0 }, 1.4, 256, Rough;
    Paving: Blocks { color: Rgb(0xa39c90), across: 3.0, up: 4.0 }, 3.2, 512, Rough;
    Granite: Mottled(Rgb(0x55535a), Rgb(0x8a8586)), 1.5, 256, Matte;
    Plaster: Mottled(Rgb(0xcbb996), Rgb(0xe2d6bb)), 3.0, 256, Matte;
    Fresco: Mural, 8.0, 512, Matte;
    WhiteMarble: Veined(Rgb(0xdfdad0), Rgb(0xaaa6a4)), 2.0, 256, Polished;
    RedMarble: Veined(Rgb(0x9c4a3c), Rgb(0xc99a84)), 2.0, 256, Polished;
    GreenMarble: Veined(Rgb(0x3f6a5c), Rgb(0x93b5a0)), 2.0, 256, Polished;
    Chequer: Diamonds, 2.6, 512, Polished;
    Mosaic: Tesserae, 2.0, 256, Polished;
    RoofTiles: Pantiles, 2.4, 256, Rough;
    Wood: Planks, 2.0, 256, Matte;
    Bronze: Mottled(Rgb(0x5c3f22), Rgb(0x9a7038)), 1.0, 128, Metal;
    Gold: Mottled(Rgb(0xb98a32), Rgb(0xe8c266)), 1.0, 128, Metal;
    Copper: Mottled(Rgb(0x3d8274), Rgb(0x7dbaa2)), 1.5, 128, Polished;
    Terracotta: Banded(Rgb(0xb8683e), Rgb(0x3a2620)), 1.5, 128, Matte;
    Glaze: Banded(Rgb(0x2b58a0), Rgb(0xe4dfcf)), 1.5, 128, Polished;
    RedCloth: Emblem(Rgb(0x922e32)), 1.0, 256, Matte;
    BlueCloth: Emblem(Rgb(0x234a94)), 1.0, 256, Matte;
    Carpet: Runner, 3.0, 256, Matte;
    StarVault: Stars, 4.0, 256, Matte;
    Frieze: Meander, 0.5, 128, Matte;
    Grass: Mottled(Rgb(0x3c5528), Rgb(0x6f8040)), 7.0, 256, Matte;
    Sand: Mottled(Rgb(0x9c8a6c), Rgb(0xbfae8c)), 4.0, 256, Matte;
    Cypress: Mottled(Rgb(0x14291a), Rgb(0x456a38)), 2.0, 128, Rough;
    Frond: Leaflets, 1.0, 256, CutOut;
    Lattice: Fretwork, 0.5, 128, CutOut;
    Water: Ripples, 3.0, 256, Liquid;
    StainedGlass: Rose, 1.0, 512, Luminous;
    Flame: Tongues, 1.0, 128, Luminous;
    Embers: Mottled(Rgb(0x300a02), Rgb(0xff7a1c)), 0.8, 128, Glowing;
    Alabaster: Veined(Rgb(0xffe2a8), Rgb(0xf0a850)), 1.0, 128, Luminous;
}

impl Material {
    pub fn name(self) -> String {
        let words = format!("{self:?}")
            .chars()
            .flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter)])
            .flatten()
            .collect::<String>();
        words[1..].to_lowercase()
    }

    pub fn tile_size(self) -> f32 {
        self.description().tile_size
    }

    /// The colour map, and then the height map if there is one.
    pub fn image_names(self) -> Vec<String> {
        let has_relief = matches!(self.description().finish, Finish::Rough | Finish::Liquid);
        ["", "_height"][..1 + usize::from(has_relief)]
            .iter()
            .map(|suffix| format!("temple_textures/{}{suffix}.png", self.name()))
            .collect()
    }

    /// Its entry in the MTL file.
    pub fn definition(self) -> String {
        let names = self.image_names();
        let (color, height) = (&names[0], &names[names.len() - 1]);
        let finish = match self.description().finish {
            Finish::Matte => "Kd 1 1 1".into(),
            Finish::Rough => format!("Kd 1 1 1\nKs 0.03 0.03 0.03\nNs 16\nbump {height}"),
            Finish::Polished => "Kd 1 1 1\nKs 0.3 0.3 0.3\nNs 90".into(),
            Finish::Metal => "Kd 0.85 0.85 0.85\nKs 1 0.72 0.32\nNs 36".into(),
            Finish::CutOut => format!("Kd 1 1 1\nmap_d {color}"),
            Finish::Glowing => format!("Kd 0.1 0.1 0.1\nKe 1.6 1.6 1.6\nmap_Ke {color}"),
            Finish::Luminous => format!("Kd 0.02 0.02 0.02\nd 0.97\nKe 1.7 1.7 1.7\nmap_Ke {color}\nmap_d {color}"),
            Finish::Liquid => format!("Kd 1 1 1\nd 0.55\nKs 1.6 1.6 1.6\nNs 180\nbump -bm 1.5 {height}"),
        };
        format!("newmtl {}\n{finish}\nmap_Kd {color}\n\n", self.name())
    }

    /// Its PNG files with their names, `reduction` times smaller than usual.
    pub fn images(self, seed: u64, reduction: u32) -> impl Iterator<Item = (String, Vec<u8>)> {
        let (description, noise) = (self.description(), Noise::new(seed.wrapping_mul(97).wrapping_add(self as u64)));
        let side = (description.texels / reduction).max(96);
        let has_alpha = matches!(description.finish, Finish::CutOut | Finish::Luminous);
        let (mut colors, mut heights) = (Vec::new(), Vec::new());
        for index in 0..side * side {
            let at = (Vec2::new((index % side) as f32, (side - 1 - index / side) as f32) + 0.5) / side as f32;
            let texel = description.pattern.texel(at, &noise);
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
