//! The lines and shapes of one frame's overlays, and text for a picture that has no HUD.

use crate::camera::View;
use crate::frame::plan::{OverlayGeometry, OverlayVertex};
use crate::geometry::Aabb;
use crate::tree::Placement;
use crate::visibility::Fate;
use glam::{UVec2, Vec2, Vec3};

/// Display red, green and blue, and opacity.
pub(super) type Color = [u8; 4];

/// Each list ends here, at 32 MiB, long after a picture has stopped being readable.
const MAX_VERTICES: usize = 1 << 21;

pub(super) fn opaque([red, green, blue]: [u8; 3]) -> Color {
    [red, green, blue, 255]
}

pub(super) fn fate_color(fate: Fate, opacity: u8) -> Color {
    match fate {
        Fate::Kept => [90, 255, 120, opacity],
        Fate::Occluded => [255, 180, 40, opacity],
        Fate::Outside => [255, 70, 90, opacity],
    }
}

/// Where a view shows a point that is in front of it.
pub(super) fn pixel_of(view: &View, point: Vec3) -> Option<Vec2> {
    let clip = view.clip_from_relative() * (point - view.eye()).extend(1.0);
    (clip.w > view.near()).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * view.size().as_vec2())
}

pub(super) struct Canvas {
    /// In pixels.
    pub size: Vec2,
    pub geometry: OverlayGeometry,
}

impl Canvas {
    pub fn new(size: UVec2) -> Self {
        Self { size: size.as_vec2(), geometry: OverlayGeometry::default() }
    }

    /// A line in the level.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        if self.geometry.lines.len() + 2 <= MAX_VERTICES {
            self.geometry.lines.extend([from, to].map(|position| OverlayVertex { position, color }));
        }
    }

    /// A closed chain of lines.
    pub fn ring(&mut self, points: &[Vec3], color: Color) {
        (0..points.len()).for_each(|index| self.line(points[index], points[(index + 1) % points.len()], color));
    }

    pub fn outline(&mut self, bounds: &Aabb, color: Color) {
        self.edges(bounds.corners(), color);
    }

    /// One of a mesh's own boxes, where that mesh is placed.
    pub fn outline_placed(&mut self, own: &Aabb, placement: &Placement, color: Color) {
        self.edges(own.corners().map(|corner| placement.transform().transform_point3(corner)), color);
    }

    fn edges(&mut self, corners: [Vec3; 8], color: Color) {
        for from in 0..8 {
            for bit in [1, 2, 4].into_iter().filter(|bit| from & bit == 0) {
                self.line(corners[from], corners[from | bit], color);
            }
        }
    }

    /// A triangle on the screen, in pixels from the top left.
    pub fn triangle(&mut self, corners: [Vec2; 3], color: Color) {
        if self.geometry.shapes.len() + 3 <= MAX_VERTICES {
            let to_clip = |pixel: Vec2| ((pixel / self.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0)).extend(0.0);
            let vertices = corners.map(|pixel| OverlayVertex { position: to_clip(pixel), color });
            self.geometry.shapes.extend(vertices);
        }
    }

    pub fn rectangle(&mut self, min: Vec2, max: Vec2, color: Color) {
        self.triangle([min, min.with_x(max.x), max], color);
        self.triangle([min, max, min.with_y(max.y)], color);
    }

    /// A disc with a dark rim.
    pub fn dot(&mut self, view: &View, point: Vec3, radius: f32, color: Color) {
        self.disc(view, point, radius + 1.5, [10, 10, 14, 255]);
        self.disc(view, point, radius, color);
    }

    /// An octagon over a point of the level, and over whatever hides that.
    pub fn disc(&mut self, view: &View, point: Vec3, radius: f32, color: Color) {
        let Some(middle) = pixel_of(view, point) else { return };
        let radius = radius * (self.size.y / 720.0).max(1.0);
        let corner = |index: u8| middle + Vec2::from_angle(f32::from(index) * std::f32::consts::FRAC_PI_4) * radius;
        (1..7).for_each(|index| self.triangle([0, index, index + 1].map(corner), color));
    }

    /// A line on the screen.
    pub fn stroke(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.triangle([from - side, from + side, to + side], color);
        self.triangle([from - side, to + side, to - side], color);
    }

    /// A grid of coloured cells, with one rectangle for each run of a colour in a row.
    pub fn grid(&mut self, origin: Vec2, cell: Vec2, counts: UVec2, color_at: impl Fn(UVec2) -> Color) {
        for y in 0..counts.y {
            let mut x = 0;
            while x < counts.x {
                let color = color_at(UVec2::new(x, y));
                let end = (x + 1..counts.x).find(|&next| color_at(UVec2::new(next, y)) != color).unwrap_or(counts.x);
                if color[3] > 0 {
                    self.rectangle(
                        origin + UVec2::new(x, y).as_vec2() * cell,
                        origin + UVec2::new(end, y + 1).as_vec2() * cell,
                        color,
                    );
                }
                x = end;
            }
        }
    }
}

/// Letters are 3 × 5 dots, and start this many dots apart.
pub(super) const PITCH: f32 = 4.0;
/// Each octal digit is one row of dots.
pub const DIGIT_GLYPHS: [u32; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

#[rustfmt::skip]
const LETTER_GLYPHS: [u32; 26] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o74557, 0o55755, 0o72227, 0o11152, 0o55655, 0o44447, 0o57755,
    0o75555, 0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222, 0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
];

/// Capitals serve for both cases, and what the legends have no use for is blank.
fn glyph(letter: char) -> u32 {
    match letter.to_ascii_uppercase() {
        '0'..='9' => DIGIT_GLYPHS[letter as usize - '0' as usize],
        capital @ 'A'..='Z' => LETTER_GLYPHS[capital as usize - 'A' as usize],
        '+' => 0o02720,
        '.' => 0o00002,
        ',' => 0o00024,
        '%' => 0o51245,
        '-' => 0o00700,
        '<' => 0o12421,
        _ => 0,
    }
}

/// `dot` is the side of a dot, in pixels.
pub(super) fn write(canvas: &mut Canvas, origin: Vec2, dot: f32, text: &str, color: Color) {
    for (index, letter) in text.chars().enumerate() {
        let is_set = |place: UVec2| glyph(letter) >> (14 - 3 * place.y - place.x) & 1 != 0;
        let origin = origin + Vec2::X * PITCH * dot * index as f32;
        canvas.grid(origin, Vec2::splat(dot), UVec2::new(3, 5), |place| if is_set(place) { color } else { [0; 4] });
    }
}
