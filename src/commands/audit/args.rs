//! The options of `audit`. Those that a baseline can supply have no default here.

use crate::audit::AuditCamera;
use crate::commands::args::{BudgetArgs, FilterArgs, LevelArgs};
use crate::commands::values::{length, size, within};
use crate::frame::{Backfaces, Cull, Quality};
use crate::lights::Falloff;
use crate::tree::TreeKind;
use clap::Args;
use glam::UVec2;
use std::path::PathBuf;

#[derive(Args)]
pub(in crate::commands) struct AuditArgs {
    #[command(flatten)]
    pub budget: BudgetArgs,
    /// Between standing spots [default: the eye height, or a multiple of it on a vast level]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    pub spacing: Option<f32>,
    /// Every floor with headroom, whether it can be walked to or not
    #[arg(long)]
    pub everywhere: bool,
    /// An earlier --json: take its spacing, eye height and camera, and report what changed
    #[arg(long, value_name = "OLD.json")]
    pub baseline: Option<PathBuf>,
    /// Write a report: one page that needs no other file
    #[arg(short, long, value_name = "REPORT.html")]
    pub output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub view: ViewArgs,
    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Each view")]
pub(in crate::commands) struct ViewArgs {
    /// What to cull [default: occlusion]
    #[arg(long)]
    cull: Option<Cull>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = within(0.1..=179.0))]
    fov: Option<f64>,
    /// The near plane's distance [default: chosen for each view]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    near: Option<f32>,
    /// The kind of tree to cull with [default: abt]
    #[arg(long, hide_possible_values = true, value_name = "abt|octree")]
    tree: Option<TreeKind>,
    /// high culls for 4× MSAA; low is quicker [default: high]
    #[arg(long)]
    quality: Option<Quality>,
    /// With cull, back faces hide nothing [default: draw]
    #[arg(long)]
    backfaces: Option<Backfaces>,
    /// How lights fade, and so how far they reach
    #[arg(long, default_value = "range", hide_possible_values = true, value_name = "range|inverse-square")]
    pub falloff: Falloff,
    /// The moment at which moving lights are counted
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-1e12..=1e12))]
    pub time: f64,
}

impl ViewArgs {
    /// `usual`, with whatever was given.
    pub fn camera(&self, usual: AuditCamera) -> AuditCamera {
        AuditCamera {
            size: self.size.map_or(usual.size, Into::into),
            fov: self.fov.map_or(usual.fov, |fov| fov as f32),
            near: self.near.or(usual.near),
            cull: self.cull.unwrap_or(usual.cull),
            tree: self.tree.unwrap_or(usual.tree),
            quality: self.quality.unwrap_or(usual.quality),
            backfaces: self.backfaces.unwrap_or(usual.backfaces),
        }
    }
}
