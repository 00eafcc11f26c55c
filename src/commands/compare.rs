//! `abtview compare`.

use super::args::CompareArgs;
use super::bench::median;
use super::opening;
use super::output::{Failure, report, table};
use crate::camera::View;
use crate::frame::{Settings, milliseconds};
use crate::tree::TreeKind;
use crate::visibility::{CullOptions, Culler};
use crate::world::World;
use serde::Serialize;
use std::time::Instant;

/// A cull takes microseconds, so its time is the median of this many.
const TIMED_CULLS: usize = 51;

#[derive(Serialize)]
struct Comparison {
    abt: Side,
    octree: Side,
}

#[derive(Default, Serialize)]
struct Side {
    build_ms: f64,
    leaves: usize,
    triangles: f64,
    batches: f64,
    draws: f64,
    plane_tests: f64,
    cull_ms: f64,
}

pub(super) fn run(args: &CompareArgs) -> Result<(), Failure> {
    let start = args.camera.session(0.0);
    let (session, _) = opening::session(args.camera.request(&args.level, false), &start)?;
    let world = &session.world;
    let camera = |view| {
        let pose = session.frozen.unwrap_or(world.pose_of(view));
        world.camera_with_near(&pose, start.fov, args.camera.size(), args.camera.near)
    };
    let views: Vec<View> = opening::views(&session, &start)?.iter().map(camera).collect();
    let section = Settings { section: args.camera.section, ..Settings::default() }.section_in(world.coordinates);
    let options = CullOptions { simd: args.level.simd(), section, ..CullOptions::default() };
    let [abt, octree] = [TreeKind::Abt, TreeKind::Octree].map(|kind| measure(world, kind, &views, &options));
    report(&Comparison { abt, octree }, args.json, text)
}

fn measure(world: &World, kind: TreeKind, views: &[View], options: &CullOptions) -> Side {
    let mesh = world.rebuild(kind);
    let scene = mesh.scene(&world.surfaces);
    let mut sums =
        Side { build_ms: milliseconds(mesh.build_time), leaves: mesh.forest.leaf_count(), ..Side::default() };
    let mut culler = Culler::default();
    for view in views {
        let timed = |_| {
            let started = Instant::now();
            culler.cull(&scene, view, options);
            milliseconds(started.elapsed())
        };
        sums.cull_ms += median((0..TIMED_CULLS).map(timed).collect()).unwrap_or_default();
        sums.triangles += culler.list().triangles() as f64;
        sums.batches += culler.list().batches() as f64;
        sums.draws += culler.list().draws().len() as f64;
        sums.plane_tests += culler.stats().plane_tests as f64;
    }
    let [triangles, batches, draws, plane_tests, cull_ms] =
        [sums.triangles, sums.batches, sums.draws, sums.plane_tests, sums.cull_ms].map(|sum| sum / views.len() as f64);
    Side { triangles, batches, draws, plane_tests, cull_ms, ..sums }
}

fn text(Comparison { abt, octree }: &Comparison) -> String {
    let row = |name: &str, decimals: usize, figure: fn(&Side) -> f64| {
        let (ours, theirs) = (figure(abt), figure(octree));
        let ratio = if ours > 0.0 { format!("{:.2}", theirs / ours) } else { "-".into() };
        [name.into(), format!("{ours:.decimals$}"), format!("{theirs:.decimals$}"), ratio]
    };
    table([
        ["", "abt", "octree", "octree / abt"].map(String::from),
        row("build_ms", 1, |side| side.build_ms),
        row("leaves", 0, |side| side.leaves as f64),
        row("triangles", 0, |side| side.triangles),
        row("batches", 0, |side| side.batches),
        row("draws", 0, |side| side.draws),
        row("plane_tests", 0, |side| side.plane_tests),
        row("cull_ms", 4, |side| side.cull_ms),
    ])
}
