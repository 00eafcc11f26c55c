//! What kind of file the name after `render -o` asks for.

use super::destination;
use super::output::Failure;
use crate::render::PictureFormat;
use image::ImageFormat;
use std::path::Path;

const VIDEO_EXTENSIONS: [&str; 12] =
    ["apng", "avi", "flv", "gif", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "webm", "wmv"];

/// The format of a single picture. A name that is no image's gets PNG, unless it holds something already.
pub(super) fn check_picture(path: &Path) -> Result<PictureFormat, Failure> {
    refuse_video(path)?;
    destination::check_file(path)?;
    let cause = match ImageFormat::from_path(path) {
        Ok(ImageFormat::Png) => return Ok(PictureFormat::Png),
        Ok(ImageFormat::Jpeg) => return Ok(PictureFormat::Jpeg),
        Ok(ImageFormat::Bmp) => return Ok(PictureFormat::Bmp),
        Ok(ImageFormat::Tga) => return Ok(PictureFormat::Tga),
        Ok(_) => "a picture can be written as .png, .jpg, .bmp or .tga",
        Err(_) if path.is_file() && path.metadata().is_ok_and(|file| file.len() > 0) => {
            "this is not a PNG file, so it is left as it is; name another with -o"
        }
        Err(_) => return Ok(PictureFormat::Png),
    };
    Err(format!("{}: {cause}", path.display()).into())
}

/// The folder of a tour's frames.
pub(super) fn check_tour(path: &Path) -> Result<(), Failure> {
    if !path.is_dir() {
        refuse_video(path)?;
        if ImageFormat::from_path(path).is_ok() {
            return Err(format!("{}: a tour is many pictures, so -o names a folder", path.display()).into());
        }
    }
    destination::check_folder(path)
}

fn refuse_video(path: &Path) -> Result<(), Failure> {
    let extension = path.extension().unwrap_or_default();
    if VIDEO_EXTENSIONS.iter().any(|video| extension.eq_ignore_ascii_case(video)) {
        let advice = "write a tour's frames with `--tour S -o frames`, and join them with `ffmpeg -i frames/%05d.png`";
        return Err(format!("{}: abtview writes no video; {advice}", path.display()).into());
    }
    Ok(())
}
