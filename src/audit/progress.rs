//! How far an audit has come, and the way to stop it.

use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Walk,
    Look,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Walk => "Walking the floors",
            Self::Look => "Measuring views",
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the audit was cancelled")]
pub struct Cancelled;

#[derive(Clone, Copy)]
pub struct AuditProgress<'a> {
    /// Is told, from any thread, which phase is running and what share of it is done.
    pub show: &'a (dyn Fn(Phase, f32) + Sync),
    pub is_cancelled: &'a AtomicBool,
}

impl AuditProgress<'_> {
    pub(super) fn tell(&self, phase: Phase, share: f32) -> Result<(), Cancelled> {
        (self.show)(phase, share.min(1.0));
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
