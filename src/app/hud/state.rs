//! The latest frames, and the HUD from top to bottom.

use super::{budget, details, figures};
use crate::app::popups::backdrop;
use crate::app::theme::FAINT;
use crate::frame::{DeviceProfile, FrameReport, Quality, Settings};
use crate::session::Session;
use egui::{Align2, RichText, Ui};
use std::collections::VecDeque;
use std::time::Duration;

/// In points. It never changes, so that nothing jumps as the figures do.
const WIDTH: f32 = 256.0;
pub(in crate::app) const KEPT_FRAMES: usize = 180;

#[derive(Default)]
pub(in crate::app) struct Hud {
    /// The latest frames' milliseconds, oldest first.
    pub frame_times: VecDeque<f32>,
    report: FrameReport,
    is_stale: bool,
}

impl Hud {
    pub fn record(&mut self, report: FrameReport) {
        if self.frame_times.len() == KEPT_FRAMES {
            self.frame_times.pop_front();
        }
        self.frame_times.push_back(report.frame_ms.unwrap_or_default() as f32);
        let counts = |report: &FrameReport| {
            [
                report.triangles,
                report.triangles_occluded,
                report.draws,
                report.lights,
                report.light_entries,
                report.cull as usize,
                report.is_draft().into(),
            ]
        };
        self.is_stale = counts(&report) != counts(&self.report);
        self.report = report;
    }

    /// The HUD shows the frame before, so after a change it needs one more.
    pub fn take_is_stale(&mut self) -> bool {
        std::mem::take(&mut self.is_stale)
    }

    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    pub fn frame_time(&self) -> Duration {
        Duration::from_secs_f64(self.report.frame_ms.unwrap_or_default() / 1e3)
    }

    pub fn show(&self, ui: &Ui, session: &Session, settings: &Settings, device: &DeviceProfile) {
        backdrop(ui, "hud", Align2::LEFT_TOP, true, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.spacing_mut().interact_size.y = 0.0;
            figures::show(ui, &self.report);
            details::caveats(ui, session, settings, &self.report);
            budget::show(ui, session, settings, &self.report);
            details::marks(ui, session);
            details::legends(ui, settings);
            let faint = |text: &str| RichText::new(text).size(11.0).color(FAINT);
            if device.is_software {
                let is_low = settings.quality == Quality::Low;
                ui.label(faint(if is_low {
                    "No GPU, so quality is low; Tab offers high"
                } else {
                    "No GPU: the CPU draws this"
                }));
            }
            ui.label(faint("W A S D fly, right drag looks, F1 keys, Tab panel"));
        });
    }
}
