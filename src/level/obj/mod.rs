//! Reading an OBJ file. tobj parses it, between a repair step on its own thread and an assembly step.

mod assemble;
mod faces;
mod normals;
mod origin;
mod outline;
mod polygon;
mod repair;
mod vertices;

pub(super) use assemble::assemble;

use super::material::Catalog;
use super::text::read_lines;
use super::{FileSource, LoadError, Progress, Stage};
use outline::Outline;
use repair::{Interruption, Repair};
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};
use vertices::VertexPlan;

/// The blocks of repaired text that may wait for the parser.
const BLOCKS_IN_FLIGHT: usize = 8;

pub(super) struct Parsed {
    models: Vec<tobj::Model>,
    pub outline: Outline,
}

pub(super) fn parse(
    source: &dyn FileSource,
    path: &Path,
    catalog: &mut Catalog,
    pass_clean_lines: bool,
    progress: Progress,
) -> Result<Parsed, LoadError> {
    let mut file = source.open(path).map_err(|error| LoadError::io(path, &error))?;
    let length = file.seek(SeekFrom::End(0)).map_err(|error| LoadError::io(path, &error))?;
    let advance = |read: u64| progress(Stage::Parse, read as f32 / length.max(1) as f32);

    // The first vertex decides about colours and the origin. A file that belies it is read again, once for each.
    let mut plan = VertexPlan::default();
    loop {
        file.rewind().map_err(|error| LoadError::io(path, &error))?;
        let (sender, blocks) = sync_channel(BLOCKS_IN_FLIGHT);
        let (repaired, models) = std::thread::scope(|scope| {
            let repair = scope.spawn(|| {
                let mut repair = Repair::new(path, catalog, sender, plan, pass_clean_lines);
                read_lines(path, &mut file, &advance, |line| repair.statement(line))?;
                repair.finish()
            });
            let options = tobj::LoadOptions { single_index: true, triangulate: false, ..Default::default() };
            let mut text = BlockReader { blocks, current: Cursor::default() };
            let models = tobj::load_obj_buf(&mut text, &options, |_| Err(tobj::LoadError::OpenFileFailed));
            drop(text);
            (repair.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), models)
        });
        match repaired {
            Ok(outline) => {
                return Ok(Parsed { models: models.map_err(|error| LoadError::new(path, None, error))?.0, outline });
            }
            Err(Interruption::Failed(error)) => return Err(error),
            Err(Interruption::StartAgain(better)) => plan = better,
        }
    }
}

/// The repair thread's output, as a file for tobj.
struct BlockReader {
    blocks: Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl BufRead for BlockReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.current.fill_buf()?.is_empty() {
            let Ok(block) = self.blocks.recv() else { break };
            self.current = Cursor::new(block);
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.current.consume(amount);
    }
}

impl Read for BlockReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
