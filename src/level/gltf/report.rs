//! Warnings about one glTF file.

use super::json::{Flaw, Json};
use crate::level::import::Place;
use crate::level::warnings::{Fault, Warnings};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

pub(super) struct Report {
    file: Arc<Path>,
    pub warnings: Warnings,
    /// Why a mesh was first left out, which is the error if all are.
    pub first_loss: Option<String>,
}

impl Report {
    pub fn new(file: &Path) -> Self {
        Self { file: file.into(), warnings: Warnings::default(), first_loss: None }
    }

    pub fn warn(&mut self, fault: Fault, cause: impl Display) {
        self.warnings.add(fault, &self.file, None, || cause.to_string());
    }

    /// Warns of geometry that is not drawn.
    pub fn lose(&mut self, fault: Fault, place: &str, flaw: &Flaw) {
        self.first_loss.get_or_insert_with(|| format!("{place}: {flaw}"));
        self.warn(fault, format_args!("{place} is left out: {flaw}"));
    }

    /// For the warnings that come once the images are decoded.
    pub fn place(&self, entry: Json) -> Place {
        Place { file: self.file.clone(), line: None, entry: Some(entry.place()) }
    }
}
