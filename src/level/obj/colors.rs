//! Vertex colours, which every tool that writes them takes to be sRGB.

use crate::level::srgb;

/// Turns a file's channels into linear bytes.
pub(super) struct ColorDecoder {
    /// What turns a channel into an sRGB byte.
    scale: f32,
    linear: [u8; 256],
}

impl ColorDecoder {
    pub fn new(models: &[tobj::Mesh]) -> Self {
        // Some exporters write colours from 0 to 255. Baked light may pass 1 here and there, among fractions.
        let channels = || models.iter().flat_map(|model| &model.vertex_color);
        let is_in_bytes = channels().filter(|&&channel| channel > 2.0 && channel.is_finite()).count()
            > channels().filter(|&&channel| channel < 2.0 && channel.fract() > 0.0).count();
        Self {
            scale: if is_in_bytes { 1.0 } else { 255.0 },
            linear: std::array::from_fn(|byte| (srgb::to_linear(byte as f32 / 255.0) * 255.0).round() as u8),
        }
    }

    /// White for a vertex that has no colour.
    #[inline]
    pub fn color(&self, model: &tobj::Mesh, vertex: usize) -> [u8; 4] {
        let Some(&[red, green, blue]) = model.vertex_color.as_chunks().0.get(vertex) else { return [u8::MAX; 4] };
        let byte = |channel: f32| if channel >= 0.0 { (channel * self.scale + 0.5) as u8 } else { u8::MAX };
        let [red, green, blue] = [red, green, blue].map(|channel| self.linear[usize::from(byte(channel))]);
        [red, green, blue, u8::MAX]
    }
}

/// The repair step gives a negative colour to a vertex that has none.
#[inline]
pub(super) fn has_color(model: &tobj::Mesh, vertex: u32) -> bool {
    model.vertex_color.get(3 * vertex as usize).is_some_and(|&red| red >= 0.0)
}
