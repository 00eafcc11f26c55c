use crate::frame::Settings;
use crate::session::SessionOptions;
use crate::world::OpenRequest;
use glam::UVec2;
use std::path::PathBuf;

/// What the command line asks of the window.
pub struct Launch {
    pub request: OpenRequest,
    pub settings: Settings,
    /// Otherwise the device's profile chooses.
    pub is_quality_chosen: bool,
    pub session: SessionOptions,
    pub size: UVec2,
    /// Otherwise it is in points, and shrinks to fit the monitor.
    pub is_size_chosen: bool,
    pub shaders: Option<PathBuf>,
    pub hud: bool,
    pub json: bool,
}
