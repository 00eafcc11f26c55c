//! Cutting an exact frame into slices that are each quick to draw, and together give the same pixels.
//!
//! Passes that shade are cut into bands of rows, each culled again by the plane test. Every pass is also cut
//! after so many triangles, since a far level can put all of its own into one band.
//!
//! Bands go from the bottom up. With MSAA, Mesa's scissor leaks into the row above, which the next band then covers.
//! It cuts lines wrongly in either order, so overlays come last and whole.

use super::plan::{DrawCall, FramePlan, Instance, Instances, MeshId, MeshKind, Pass, PassPlan, TriangleRun};
use super::profile::SliceSize;
use crate::geometry::Frustum;
use crate::visibility::frustum_walk::frustum_walk;
use crate::visibility::{BitSet, DrawList, Simd};
use glam::{Mat4, Vec3};
use std::collections::VecDeque;
use std::ops::Range;

/// A band is culled with this many rows to spare, for lines and for rounding.
const SPARE_ROWS: f32 = 2.0;

/// Hands out the slices of a plan, in the order in which they must be drawn.
pub struct Slicer {
    size: SliceSize,
    /// The first of the plan's passes that is not yet wholly cut, and how many of its bands are.
    pass: usize,
    bands: u32,
    ready: VecDeque<PassPlan>,
}

impl Slicer {
    pub fn new(size: SliceSize) -> Self {
        Self { size, pass: 0, bands: 0, ready: VecDeque::new() }
    }

    /// The passes of which some slice has not been handed out.
    pub fn unfinished<'a>(&self, plan: &'a FramePlan) -> &'a [PassPlan] {
        &plan.passes[self.pass - usize::from(!self.ready.is_empty() && self.bands == 0)..]
    }

    pub fn next(&mut self, plan: &FramePlan) -> Option<PassPlan> {
        if self.ready.is_empty() {
            self.cut_band(plan, plan.passes.get(self.pass)?);
        }
        self.ready.pop_front()
    }

    /// The next slice, and with `joins` those after it until there is a whole slice of work. Shadow maps stay apart.
    pub fn next_few(&mut self, plan: &FramePlan, joins: bool) -> Vec<PassPlan> {
        let (mut slices, mut triangles) = (Vec::new(), 0);
        let is_shadow = |pass: &PassPlan| matches!(pass.pass, Pass::Shadow { .. });
        while let Some(slice) = self.next(plan) {
            triangles += slice.calls.iter().filter_map(DrawCall::run).map(TriangleRun::triangle_count).sum::<usize>();
            let goes_on = joins
                && slice.rows.is_none()
                && triangles < self.size.triangles
                && self.unfinished(plan).first().is_some_and(|next| is_shadow(next) == is_shadow(&slice));
            slices.push(slice);
            if !goes_on {
                break;
            }
        }
        slices
    }

    fn cut_band(&mut self, plan: &FramePlan, whole: &PassPlan) {
        let size = plan.views.drawn.size();
        let per_row = u64::from(size.x * plan.style.effects.samples());
        let height = (self.size.samples / per_row).clamp(1, size.y.into()).next_multiple_of(8) as u32;
        let shades = matches!(whole.pass, Pass::Color | Pass::AmbientGather | Pass::AmbientBlur);
        let top = (size.y.div_ceil(height) - 1 - self.bands) * height;
        let is_banded = shades && height < size.y;
        let rows = is_banded.then(|| top..size.y.min(top + height));
        let calls = rows.as_ref().map_or_else(|| whole.calls.clone(), |rows| calls_in(plan, &whole.calls, rows));

        let slices = cut_by_triangles(calls, self.size.triangles).into_iter();
        self.ready.extend(slices.map(|calls| PassPlan {
            pass: whole.pass,
            calls,
            rows: rows.clone(),
            is_first: false,
            is_last: false,
        }));
        self.ready[0].is_first = self.bands == 0;
        self.bands = if rows.is_some_and(|rows| rows.start > 0) { self.bands + 1 } else { 0 };
        if self.bands == 0 {
            let overlays = Vec::from_iter(whole.calls.iter().filter(|call| is_banded && call.is_overlay()).cloned());
            if !overlays.is_empty() {
                self.ready.push_back(PassPlan { is_first: false, ..PassPlan::whole(whole.pass, overlays) });
            }
            let last = self.ready.len() - 1;
            self.ready[last].is_last = true;
            self.pass += 1;
        }
    }
}

/// The calls, less the overlays and the leaves and placements that cannot touch these rows.
fn calls_in(plan: &FramePlan, calls: &[DrawCall], rows: &Range<u32>) -> Vec<DrawCall> {
    let (view, height) = (&plan.views.drawn, plan.views.drawn.size().y as f32);
    let (middle, span) = ((rows.start + rows.end) as f32 / 2.0, rows.len() as f32 + 2.0 * SPARE_ROWS);
    let band_from_clip = Mat4::from_scale(Vec3::new(1.0, height / span, 1.0))
        * Mat4::from_translation(Vec3::Y * (2.0 * middle / height - 1.0));
    let frustum = Frustum::from_matrix(band_from_clip * view.clip_from_relative()).translated(view.eye());
    let (mut leaves, mut list) = (BitSet::default(), DrawList::default());
    let merged = MeshId::merged(MeshKind::Exact);
    frustum_walk(&plan.meshes.get(merged).forest, &frustum, Simd::Native.instructions(), &mut leaves);
    list.fill(&plan.meshes.get(merged).scene(&[]), &leaves);

    let mut kept = Vec::new();
    for call in calls.iter().filter(|call| !call.is_overlay()) {
        match call.run() {
            Some(run @ TriangleRun { instances: Some(Instances { range, .. }), .. }) => {
                let is_seen = |instance: &Instance| !frustum.excludes(plan.meshes.trees.bounds(instance.placement));
                let (all, mut start) = (&plan.indices.instances[range.start as usize..range.end as usize], range.start);
                for alike in all.chunk_by(|a, b| is_seen(a) == is_seen(b)) {
                    let part = start..start + alike.len() as u32;
                    start = part.end;
                    let part = run.clone().with_instances(|_| part).filter(|_| is_seen(&alike[0]));
                    kept.extend(part.map(|part| call.with_run(part)));
                }
            }
            Some(run)
                if run.mesh == merged
                    && let Some(span) = plan.indices.span_of(run) =>
            {
                let seen = &list.draws()[list.draws().partition_point(|draw| draw.triangles.end <= span.start)..];
                for seen in seen.iter().map(|draw| &draw.triangles).take_while(|seen| seen.start < span.end) {
                    let part = plan.indices.part_of(run, seen);
                    kept.extend((!part.triangles.is_empty()).then(|| call.with_run(part)));
                }
            }
            _ => kept.push(call.clone()),
        }
    }
    kept
}

/// At least one list of calls, each of at most so many triangles.
fn cut_by_triangles(calls: Vec<DrawCall>, most: usize) -> Vec<Vec<DrawCall>> {
    let (mut slices, mut slice, mut room) = (Vec::new(), Vec::new(), most);
    for call in calls {
        let Some(run) = call.run() else {
            slice.push(call);
            continue;
        };
        let mut left = vec![run.clone()];
        while let Some(run) = left.pop() {
            if run.triangle_count() <= room {
                room -= run.triangle_count();
                slice.push(call.with_run(run));
            } else if let Some([first, rest]) = split(&run, room, most) {
                left.extend([rest, first]);
            } else {
                slices.push(std::mem::take(&mut slice));
                room = most;
                left.push(run);
            }
        }
    }
    slices.push(slice);
    slices
}

/// Two parts of a run that is too large for the `room` in its slice, or `None` if it must start a new one. Instances
/// are parted before triangles are, which keeps the order of drawing.
fn split(run: &TriangleRun, room: usize, most: usize) -> Option<[TriangleRun; 2]> {
    let (each, Range { start, end }) = (run.triangles.len(), run.triangles.clone());
    if run.triangle_count() == each {
        let middle = start + room as u32;
        return (room > 0)
            .then(|| [start..middle, middle..end].map(|triangles| TriangleRun { triangles, ..run.clone() }));
    }
    let fitting = if each > most { 1 } else { (room / each) as u32 };
    let first = run.clone().with_instances(|all| all.start..all.start + fitting)?;
    Some([first, run.clone().with_instances(|all| all.start + fitting..all.end)?])
}
