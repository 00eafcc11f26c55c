//! A worker's side of a job: it does the same work as the page is about to, and so fills the cache for it.

use crate::app::jobs::{Errand, Task};
use crate::audit::{AuditProgress, BudgetMap};
use crate::bounce::GatherProgress;
use crate::level::{Disk, FileSource};
use crate::platform::{NewFile, show_progress};
use crate::session::{Session, SessionOptions};
use crate::temple::Temple;
use crate::world::{OpenRequest, RenderData};
use std::cell::RefCell;
use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use wasm_bindgen::prelude::*;

struct WorkersLevel {
    session: Session,
    data: RenderData,
}

thread_local! {
    /// A worker serves one level, and keeps it from one errand to the next.
    static LEVEL: RefCell<Option<WorkersLevel>> = const { RefCell::new(None) };
}

/// Returns what went wrong, if anything did.
#[wasm_bindgen(js_name = runErrand)]
pub fn run_errand(errand: &[u8]) -> Option<String> {
    LEVEL.with_borrow_mut(|level| run(postcard::from_bytes(errand)?, level)).err().map(|error| error.to_string())
}

/// Makes the built-in level's files. A scene file that has been saved stays.
#[wasm_bindgen(js_name = writeTemple)]
pub fn write_temple() {
    show_progress("Making the temple", 0.0);
    let keep = |name: &str, bytes: Vec<u8>| match Disk.identify(Path::new(name)) {
        Some(_) => Ok(()),
        None => NewFile::write(name.into(), "", &|file: &mut dyn Write| file.write_all(&bytes)).map(NewFile::keep),
    };
    Temple::default().write(|_| Ok(Vec::new()), keep).expect("writing to memory cannot fail");
}

fn run(Errand { request, filter, task }: Errand, level: &mut Option<WorkersLevel>) -> Result<(), Box<dyn Error>> {
    let WorkersLevel { session, data } = match level {
        Some(level) => level,
        None => level.insert(open(request)?),
    };
    // A worker is cancelled by being stopped.
    let (world, is_cancelled) = (session.whole.filtered(&filter), &AtomicBool::new(false));
    match task {
        // The page would otherwise survey the floors in the middle of a flight.
        Task::Open => _ = session.eye_height(),
        Task::Simplify => _ = world.lod_job(data).build(is_cancelled),
        Task::Gather(request) => {
            request.gather(&world, GatherProgress { show: &|share| show_progress("", share), is_cancelled })?;
        }
        Task::Audit(options) => {
            let show = |phase, share| show_progress(&format!("{phase}"), share);
            BudgetMap::new(&world, &session.report.images, &options, AuditProgress { show: &show, is_cancelled })?;
        }
    }
    Ok(())
}

fn open(request: OpenRequest) -> Result<WorkersLevel, Box<dyn Error>> {
    let opened = request.open(&|stage, share| show_progress(&stage.to_string(), share))?;
    let (session, data) = Session::new(request, opened, &SessionOptions::default())?;
    Ok(WorkersLevel { session, data: RenderData { textures: Vec::new(), ..data } })
}
