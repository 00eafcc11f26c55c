//! tobj on several threads, each with one piece of the repaired text.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

/// The blocks that may wait for one parser: more than a piece, so that the repair can move on to the next.
const BLOCKS_IN_FLIGHT: usize = 32;

pub(super) type Models = Result<Vec<tobj::Mesh>, tobj::LoadError>;

#[derive(Default)]
pub(super) struct Parsers {
    open_piece: Option<SyncSender<Vec<u8>>>,
    running: Vec<JoinHandle<Models>>,
    done: Vec<Models>,
}

impl Parsers {
    /// Adds text to the open piece, or starts one.
    pub fn send(&mut self, block: Vec<u8>) {
        if self.open_piece.is_none() {
            self.wait_until_running(rayon::current_num_threads());
        }
        let piece = self.open_piece.get_or_insert_with(|| {
            let (sender, blocks) = sync_channel(BLOCKS_IN_FLIGHT);
            self.running.push(std::thread::spawn(|| parse(BlockReader { blocks, current: Cursor::default() })));
            sender
        });
        // If the parser has stopped, it has its own error to give.
        let _ = piece.send(block);
    }

    pub fn end_piece(&mut self) {
        self.open_piece = None;
    }

    /// The models of the next pieces, as far as those have been waited for.
    pub fn take_done(&mut self) -> Vec<Models> {
        std::mem::take(&mut self.done)
    }

    pub fn wait_until_running(&mut self, most: usize) {
        let oldest = self.running.drain(..self.running.len().saturating_sub(most));
        self.done.extend(oldest.map(|parser| parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))));
    }
}

fn parse(mut text: BlockReader) -> Models {
    let options = tobj::LoadOptions { single_index: true, triangulate: false, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut text, &options, |_| Err(tobj::LoadError::OpenFileFailed))?;
    Ok(models.into_iter().map(|model| model.mesh).collect())
}

/// A piece, as a file for tobj.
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
