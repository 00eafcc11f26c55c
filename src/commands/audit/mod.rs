//! `abtview audit`.

mod args;
mod pictures;
mod reopen;
mod run;
mod summary;

pub(super) use args::AuditArgs;
pub(super) use run::run;
