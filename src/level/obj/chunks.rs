//! Cutting the repaired text into chunks, and running tobj on each in a thread of its own.
//!
//! A chunk ends between objects where it can. An object that is too large for that, as a scan is, has its vertices
//! spread over many chunks, and from there on the faces [share](super::shared) them.

use super::faces::CornerIndices;
use super::shared::{Pool, SharedFaces};
use super::vertices::VertexCounts;
use crate::platform::Thread;
use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, Sender, channel};

const BLOCK_BYTES: usize = 1 << 17;

/// Where chunks end.
#[derive(Clone, Copy)]
pub(super) struct Cutting {
    /// `None` makes the whole file one chunk.
    pub chunk_bytes: Option<usize>,
    /// Whether an object's faces are trusted to use only its own vertices.
    pub between_objects: bool,
}

pub(super) struct Chunks {
    /// The end of the open chunk, which is yet to be sent.
    pub block: Vec<u8>,
    /// The vertices in earlier chunks, which the open one's parser never sees.
    pub before: VertexCounts,
    /// `None` until an object turns out too large for a chunk.
    pub shared: Option<SharedFaces>,
    cutting: Cutting,
    parsers: Parsers,
    sent_bytes: usize,
    /// Where the open chunk could last have ended.
    object_start: usize,
    /// For each chunk that has ended and is still with its parser, the vertices that it lists for the pool.
    listed: VecDeque<VertexCounts>,
    pool: Pool,
    models: Models,
}

impl Chunks {
    pub fn new(cutting: Cutting) -> Self {
        Self {
            block: Vec::new(),
            before: [0; 3],
            shared: None,
            cutting,
            parsers: Parsers::default(),
            sent_bytes: 0,
            object_start: 0,
            listed: VecDeque::new(),
            pool: Pool::default(),
            models: Ok(Vec::new()),
        }
    }

    /// Call it for a position that follows a face, which starts an object. Returns whether it starts a chunk too.
    pub fn start_object(&mut self, counts: VertexCounts) -> bool {
        if !self.cutting.between_objects || self.shared.is_some() {
            return false;
        }
        self.object_start = self.len();
        let is_full = self.cutting.chunk_bytes.is_some_and(|bytes| self.len() >= bytes);
        if is_full {
            self.end_chunk(counts, [0; 3]);
        }
        is_full
    }

    /// Call it after each statement.
    #[inline]
    pub fn end_statement(&mut self, counts: VertexCounts) {
        let chunks = if self.shared.is_some() { 1 } else { 2 };
        if self.cutting.chunk_bytes.is_some_and(|bytes| (self.len() - self.object_start) / chunks >= bytes.max(1)) {
            self.shared.get_or_insert_with(|| SharedFaces::new(self.before));
            self.end_shared_chunk(counts);
        } else if self.block.len() > BLOCK_BYTES {
            self.send();
        }
    }

    /// Whether a face uses a vertex that its parser will not see, and that is not shared either.
    #[inline]
    pub fn uses_earlier_chunk(&self, corners: &[CornerIndices]) -> bool {
        let before = self.shared.as_ref().map_or(self.before, |shared| shared.before);
        corners.iter().any(|corner| corner.iter().zip(before).any(|(&index, before)| index.wrapping_sub(1) < before))
    }

    /// The models of all the faces, in order.
    pub fn finish(mut self, counts: VertexCounts) -> Models {
        if self.shared.is_none() {
            self.end_chunk(counts, [0; 3]);
        } else if counts != self.before {
            self.end_shared_chunk(counts);
        }
        self.parsers.wait_until_running(0);
        self.gather();
        let shared = self.shared.map(|shared| shared.into_model(&self.pool));
        self.models.map(|models| models.into_iter().chain(shared).collect())
    }

    fn len(&self) -> usize {
        self.sent_bytes + self.block.len()
    }

    fn send(&mut self) {
        if !self.block.is_empty() {
            self.sent_bytes += self.block.len();
            self.parsers.send(std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK_BYTES + 256)));
        }
    }

    fn end_shared_chunk(&mut self, counts: VertexCounts) {
        let own = std::array::from_fn(|slot| counts[slot] - self.before[slot]);
        Pool::write_listing(own, &mut self.block);
        self.end_chunk(counts, own);
    }

    fn end_chunk(&mut self, counts: VertexCounts, listed: VertexCounts) {
        self.send();
        self.parsers.end_chunk();
        (self.before, self.sent_bytes, self.object_start) = (counts, 0, 0);
        self.listed.push_back(listed);
        self.gather();
    }

    /// Listings are taken as they come, so that the next parser has their memory.
    fn gather(&mut self) {
        for chunk in self.parsers.take_done() {
            let listed = self.listed.pop_front().expect("only a chunk that has ended is waited for");
            match (&mut self.models, chunk) {
                (Ok(models), Ok(mut chunk)) => {
                    self.pool.take_listing(&mut chunk, listed);
                    models.append(&mut chunk);
                }
                (Ok(_), Err(error)) => self.models = Err(error),
                (Err(_), _) => {}
            }
        }
    }
}

pub(super) type Models = Result<Vec<tobj::Mesh>, tobj::LoadError>;

#[derive(Default)]
pub(super) struct Parsers {
    open_chunk: Option<Sender<Vec<u8>>>,
    running: Vec<Thread<Models>>,
    done: Vec<Models>,
}

impl Parsers {
    /// Adds text to the open chunk, or starts one.
    pub fn send(&mut self, block: Vec<u8>) {
        if self.open_chunk.is_none() {
            self.wait_until_running(rayon::current_num_threads());
        }
        let chunk = self.open_chunk.get_or_insert_with(|| {
            let (sender, blocks) = channel();
            self.running.push(Thread::spawn(|| parse(BlockReader { blocks, current: Cursor::default() })));
            sender
        });
        // If the parser has stopped, it has its own error to give.
        let _ = chunk.send(block);
    }

    pub fn end_chunk(&mut self) {
        self.open_chunk = None;
    }

    /// The models of the next chunks, as far as those have been waited for.
    pub fn take_done(&mut self) -> Vec<Models> {
        std::mem::take(&mut self.done)
    }

    pub fn wait_until_running(&mut self, most: usize) {
        let oldest = self.running.drain(..self.running.len().saturating_sub(most));
        self.done.extend(oldest.map(Thread::join));
    }
}

fn parse(mut text: BlockReader) -> Models {
    let options = tobj::LoadOptions { single_index: true, triangulate: false, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut text, &options, |_| Err(tobj::LoadError::OpenFileFailed))?;
    Ok(models.into_iter().map(|model| model.mesh).collect())
}

/// A chunk, as a file for tobj.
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
