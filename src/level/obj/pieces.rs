//! Cutting the repaired text into pieces, each of which gets a parser of its own.
//!
//! A piece ends between objects where it can. An object that is too large for that, as a scan is, has its vertices
//! spread over many pieces, and from there on the faces [share](super::shared) them.

use super::faces::Corner;
use super::parsers::{Models, Parsers};
use super::shared::{Pool, SharedFaces};
use super::vertices::Counts;
use std::collections::VecDeque;

const BLOCK_BYTES: usize = 1 << 17;

/// Where pieces end.
#[derive(Clone, Copy)]
pub(super) struct Cutting {
    /// `None` makes the whole file one piece.
    pub piece_bytes: Option<usize>,
    /// Whether an object's faces are trusted to use only its own vertices.
    pub between_objects: bool,
}

pub(super) struct Pieces {
    /// The end of the open piece, which is yet to be sent.
    pub block: Vec<u8>,
    /// The vertices in earlier pieces, which the open one's parser never sees.
    pub before: Counts,
    /// `None` until an object turns out too large for a piece.
    pub shared: Option<SharedFaces>,
    cutting: Cutting,
    parsers: Parsers,
    sent_bytes: usize,
    /// Where the open piece could last have ended.
    object_start: usize,
    /// For each piece that has ended and is still with its parser, the vertices that it lists for the pool.
    listed: VecDeque<Counts>,
    pool: Pool,
    models: Models,
}

impl Pieces {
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

    /// Is told of a position after a face, which starts an object. Returns whether it starts a piece too.
    pub fn start_object(&mut self, counts: Counts) -> bool {
        if !self.cutting.between_objects || self.shared.is_some() {
            return false;
        }
        self.object_start = self.len();
        let is_full = self.cutting.piece_bytes.is_some_and(|bytes| self.len() >= bytes);
        if is_full {
            self.end_piece(counts, [0; 3]);
        }
        is_full
    }

    /// Is told that a statement is whole.
    #[inline]
    pub fn end_statement(&mut self, counts: Counts) {
        let pieces = if self.shared.is_some() { 1 } else { 2 };
        if self.cutting.piece_bytes.is_some_and(|bytes| (self.len() - self.object_start) / pieces >= bytes.max(1)) {
            self.shared.get_or_insert_with(|| SharedFaces::new(self.before));
            self.end_shared_piece(counts);
        } else if self.block.len() > BLOCK_BYTES {
            self.send();
        }
    }

    /// Whether a face uses a vertex that its parser will not see, and that is not shared either.
    #[inline]
    pub fn is_out_of_reach(&self, corners: &[Corner]) -> bool {
        let before = self.shared.as_ref().map_or(self.before, |shared| shared.before);
        corners.iter().any(|corner| corner.iter().zip(before).any(|(&index, before)| index.wrapping_sub(1) < before))
    }

    /// The models of all the faces, in order.
    pub fn finish(mut self, counts: Counts) -> Models {
        if self.shared.is_none() {
            self.end_piece(counts, [0; 3]);
        } else if counts != self.before {
            self.end_shared_piece(counts);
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

    fn end_shared_piece(&mut self, counts: Counts) {
        let own = std::array::from_fn(|slot| counts[slot] - self.before[slot]);
        Pool::write_listing(own, &mut self.block);
        self.end_piece(counts, own);
    }

    fn end_piece(&mut self, counts: Counts, listed: Counts) {
        self.send();
        self.parsers.end_piece();
        (self.before, self.sent_bytes, self.object_start) = (counts, 0, 0);
        self.listed.push_back(listed);
        self.gather();
    }

    /// Listings are taken as they come, so that the next parser has their memory.
    fn gather(&mut self) {
        for piece in self.parsers.take_done() {
            let listed = self.listed.pop_front().expect("only a piece that has ended is waited for");
            match (&mut self.models, piece) {
                (Ok(models), Ok(mut piece)) => {
                    self.pool.take_listing(&mut piece, listed);
                    models.append(&mut piece);
                }
                (Ok(_), Err(error)) => self.models = Err(error),
                (Err(_), _) => {}
            }
        }
    }
}
