//! Progress on the terminal.

use crate::audit::{Audit, AuditOptions, AuditProgress, SpotError, audit};
use crate::session::Session;
use indicatif::{ProgressBar, ProgressStyle};

const STEPS: f32 = 1000.0;

/// A bar on standard error, if that is a terminal. It is cleared when dropped.
pub struct TerminalProgress(ProgressBar);

impl Default for TerminalProgress {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{msg:18} {bar:40} {percent:>3}%").expect("the template is valid");
        Self(ProgressBar::new(STEPS as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear))
    }
}

impl TerminalProgress {
    pub fn show(&self, stage: impl std::fmt::Display, share: f32) {
        self.0.set_message(stage.to_string());
        self.0.set_position((share * STEPS) as u64);
    }

    /// Runs an audit under this bar.
    pub fn audit(self, session: &Session, options: &AuditOptions) -> Result<Audit, SpotError> {
        let progress = AuditProgress { show: &|phase, share| self.show(phase, share), is_cancelled: &false.into() };
        audit(&session.world, &session.report.images, options, progress)
    }
}
