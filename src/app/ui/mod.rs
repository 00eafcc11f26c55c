//! What egui draws over the level: the HUD, the panel, and messages.

mod cost_sections;
mod gui;
mod hud;
mod interface;
mod level_section;
mod panel;
mod popups;
mod scene_sections;
mod settings_sections;
mod widgets;

pub(super) use gui::Tessellated;
pub(super) use interface::{Interface, InterfaceInput, InterfaceOutput};
pub(super) use popups::{Answer, Notices};
pub(super) use widgets::progress;
