//! The parts of the interface, which of them gets an event, and one frame of them all.

use super::gui::{Gui, Tessellated};
use super::hud::Hud;
use super::panel::Panel;
use super::popups::{self, Answer, Help, Notices};
use super::widgets;
use crate::app::jobs::JobProgress;
use crate::app::keys::{Action, Exit};
use crate::app::pointer::Pointer;
use crate::app::presenter::OpenLevel;
use crate::app::screen::Screen;
use crate::frame::Settings;
use winit::event::WindowEvent;
use winit::window::Window;

pub(in crate::app) struct Interface {
    pub gui: Gui,
    /// Whether the HUD and the messages are shown.
    pub has_hud: bool,
    pub hud: Hud,
    pub panel: Panel,
    pub help: Help,
    pub notices: Notices,
    /// What the user is being asked about, because edits are unsaved.
    pub question: Option<Exit>,
}

/// What one frame of the interface shows, and may change.
pub(in crate::app) struct InterfaceInput<'a> {
    pub level: Option<&'a mut OpenLevel>,
    pub settings: &'a mut Settings,
    /// The name of a level that is being loaded, and how far that has come.
    pub loading: Option<(String, JobProgress)>,
    pub show_jobs: &'a dyn Fn(&egui::Ui),
}

/// One frame of the interface, and what the user asked for in it.
pub(in crate::app) struct InterfaceOutput {
    pub shapes: Tessellated,
    pub actions: Vec<Action>,
    pub answer: Option<Answer>,
}

impl Interface {
    pub fn new(screen: &Screen, has_hud: bool) -> Self {
        let (hud, help, notices) = Default::default();
        let (gui, panel) = (Gui::new(screen), Panel::new(&screen.gpu));
        Self { gui, has_hud, hud, panel, help, notices, question: None }
    }

    /// Gives an event to the panel, the help or the question, if one is open. Returns whether it was meant for them.
    pub fn offer(&mut self, window: &Window, pointer: &Pointer, event: &WindowEvent) -> bool {
        let is_open = self.panel.is_open || self.help.is_open || self.question.is_some();
        let is_typing = self.panel.is_open && self.gui.is_typing();
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        let is_mouse = matches!(
            event,
            WindowEvent::CursorMoved { .. }
                | WindowEvent::MouseInput { .. }
                | WindowEvent::MouseWheel { .. }
                | WindowEvent::Touch(_)
        );
        // egui would take Tab and the arrows to move its focus, and keep clicks for a panel that opens later.
        if (is_key && !is_typing) || (is_mouse && (!is_open || pointer.is_captured())) {
            return false;
        }
        self.gui.offer(window, event, is_open);
        is_key
            || self.question.is_some()
            || self.panel.covers(pointer.aim(window))
            || self.help.covers(pointer.aim(window))
            || self.gui.is_under_pointer()
    }

    pub fn run(&mut self, screen: &Screen, mut input: InterfaceInput) -> InterfaceOutput {
        let (mut actions, mut answer) = (Vec::new(), None);
        let shapes = self.gui.run(screen, |ui| {
            if let Some(level) = &mut input.level {
                self.panel.show(ui, level, &self.hud, input.settings, &screen.window, &mut actions);
                if self.has_hud {
                    self.hud.show(ui, &level.session, input.settings, &screen.gpu.profile);
                }
            }
            self.help.show(ui);
            (input.show_jobs)(ui);
            if let Some((name, progress)) = &input.loading {
                widgets::progress(
                    ui,
                    egui::Align2::CENTER_CENTER,
                    format!("{name}: {}", progress.step),
                    progress.share,
                    320.0,
                );
            }
            if self.has_hud {
                self.notices.show(ui);
            }
            answer = answer.or(self.question.as_ref().and_then(|_| popups::ask_about_edits(ui)));
        });
        InterfaceOutput { shapes, actions, answer }
    }
}
