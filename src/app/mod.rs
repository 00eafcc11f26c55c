mod progress;
use crate::world::*;
pub use progress::TerminalProgress;
pub struct Launch {
    pub request: Request,
    pub settings: Settings,
    pub is_quality_chosen: bool,
    pub start: Start,
    pub size: glam::UVec2,
    pub time: f64,
    pub smoothing: f32,
    pub shaders: Option<std::path::PathBuf>,
    pub hud: bool,
    pub json: bool,
}
pub fn run(_: Launch) -> Result<(), String> {
    Ok(())
}
