//! Timing every pass by the device's own clock. Results are collected when they are ready, and never waited for.

use super::gpu::Gpu;
use crate::frame::{Detail, PassKind, PassPlan, PassTimes};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use wgpu::BufferUsages;

/// A start and an end for each kind of pass.
const QUERIES: u32 = 16;
const QUERY_BYTES: u64 = size_of::<u64>() as u64;
/// While this many submissions are unread, further ones go untimed.
const MAX_PENDING: usize = 8;

/// What one submission cost.
pub struct SubmissionTimes {
    pub detail: Detail,
    /// `None` if the driver gave no real timestamps, as Metal may not.
    pub passes: Option<PassTimes>,
}

/// The timestamps of one submission.
pub(super) struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    is_ready: Arc<AtomicBool>,
    kinds: Vec<PassKind>,
    detail: Detail,
}

#[derive(Default)]
pub(super) struct Timer {
    free: Vec<Timestamps>,
    pending: VecDeque<Timestamps>,
}

impl Timestamps {
    fn new(gpu: &Gpu) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let buffer = |usage| gpu.buffer("timestamps", u64::from(QUERIES) * QUERY_BYTES, usage);
        Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ),
            is_ready: Arc::default(),
            kinds: Vec::new(),
            detail: Detail::EXACT,
        }
    }

    /// Passes of one kind are consecutive, and are timed from the start of the first to the end of the last.
    pub fn writes(&self, passes: &[PassPlan], index: usize) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let kind = passes[index].pass.kind();
        let start = 2 * self.kinds.iter().position(|&other| other == kind)? as u32;
        let differs = |other: usize| passes.get(other).is_none_or(|other| other.pass.kind() != kind);
        let (is_first, is_last) = (differs(index.wrapping_sub(1)), differs(index + 1));
        (is_first || is_last).then(|| wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: is_first.then_some(start),
            end_of_pass_write_index: is_last.then_some(start + 1),
        })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let count = 2 * self.kinds.len() as u32;
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, u64::from(count) * QUERY_BYTES);
    }

    fn read(&self, gpu: &Gpu) -> Option<PassTimes> {
        let timestamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&self.readable.get_mapped_range(..).ok()?[..]);
        self.readable.unmap();
        let tick = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        let time = |(&kind, [start, end]): (&PassKind, [u64; 2])| {
            (start > 0 && end >= start).then(|| (kind, (end - start) as f64 * tick))
        };
        self.kinds.iter().zip(timestamps).map(time).collect()
    }
}

impl Timer {
    /// `None` if the device has no timestamps, or is far behind.
    pub fn begin(&mut self, gpu: &Gpu, passes: &[PassPlan], detail: Detail) -> Option<Timestamps> {
        let is_timed =
            gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && self.pending.len() < MAX_PENDING;
        let timestamps = is_timed.then(|| self.free.pop().unwrap_or_else(|| Timestamps::new(gpu)))?;
        let mut kinds: Vec<PassKind> = passes.iter().map(|pass| pass.pass.kind()).collect();
        kinds.dedup();
        Some(Timestamps { kinds, detail, ..timestamps })
    }

    /// Takes back the timestamps of what has just been submitted.
    pub fn end(&mut self, timestamps: Timestamps) {
        let is_ready = timestamps.is_ready.clone();
        timestamps.readable.map_async(wgpu::MapMode::Read, .., move |_| is_ready.store(true, Ordering::Release));
        self.pending.push_back(timestamps);
    }

    /// The submissions that have finished since the last call, oldest first.
    pub fn take(&mut self, gpu: &Gpu) -> Vec<SubmissionTimes> {
        // A lost device is reported by its own callback.
        let _ = gpu.device.poll(wgpu::PollType::Poll);
        let mut timed = Vec::new();
        while let Some(timestamps) =
            self.pending.pop_front_if(|timestamps| timestamps.is_ready.swap(false, Ordering::Acquire))
        {
            timed.push(SubmissionTimes { detail: timestamps.detail, passes: timestamps.read(gpu) });
            self.free.push(timestamps);
        }
        timed
    }
}
