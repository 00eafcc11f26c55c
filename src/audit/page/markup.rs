//! The small pieces that the page is made of.

use crate::level::printable;
use base64::Engine;
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;

const JPEG_QUALITY: u8 = 84;

/// Whatever comes from a file goes through here, in an element or in an attribute.
pub(super) fn text(raw: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(raw)).into_owned()
}

pub(super) fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn color([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A bar that is `share` full.
pub(super) fn bar(share: f64) -> String {
    format!(r#"<i class="bar" style="--share:{:.1}%"></i>"#, 100.0 * share.clamp(0.0, 1.0))
}

pub(super) fn section(id: &str, title: &str, lead: &str, body: &str) -> String {
    format!("<section id=\"{id}\">\n<h2>{title}</h2>\n<p class=\"lead\">{lead}</p>\n{body}\n</section>\n")
}

/// `None` for a picture that JPEG cannot hold.
pub(super) fn data_url(picture: &RgbImage) -> Option<String> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(picture).ok()?;
    Some(format!("data:image/jpeg;base64,{}", base64::engine::general_purpose::STANDARD.encode(jpeg)))
}
