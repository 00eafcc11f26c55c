//! Culling a draft's triangles one by one.
//!
//! A simplified leaf spans much of the picture, so it is seldom wholly hidden, and many of its triangles fall between
//! a draft's pixels. A software adapter spends twenty times as long on such a triangle as it takes to drop it here.

use super::culling::Layer;
use super::draws::is_opaque;
use super::{Listed, Source, TriangleRun};
use crate::visibility::occlusion::OcclusionBuffer;

/// Lists the opaque triangles of each layer that may give a pixel, in rising order. Returns how many are left out.
pub(super) fn sift(layers: &[Layer], buffer: &OcclusionBuffer, listed: &mut Listed) -> usize {
    let mut tested = 0;
    for (layer, list) in layers.iter().zip([&mut listed.exact, &mut listed.simplified]) {
        for TriangleRun { triangles, .. } in layer.runs(is_opaque) {
            let keep = |index| list.push(triangles.start + index as u32);
            buffer.sift(layer.scene.positions, layer.scene.forest.triangles_in(&triangles), keep);
            tested += triangles.len();
        }
    }
    tested - listed.exact.len() - listed.simplified.len()
}

/// What is left of opaque runs, as places in the lists that [`sift`] made. Neighbours merge.
pub(super) fn sifted(runs: Vec<TriangleRun>, listed: &Listed) -> Vec<TriangleRun> {
    let mut left: Vec<TriangleRun> = Vec::new();
    for run in runs {
        let source = if run.source == Source::Exact { Source::ListedExact } else { Source::ListedSimplified };
        let list = listed.of(source).unwrap_or_default();
        let place = |triangle: u32| list.partition_point(|&listed| listed < triangle) as u32;
        let triangles = place(run.triangles.start)..place(run.triangles.end);
        match left.last_mut() {
            _ if triangles.is_empty() => {}
            Some(last) if (last.group, last.source, last.triangles.end) == (run.group, source, triangles.start) => {
                last.triangles.end = triangles.end;
            }
            _ => left.push(TriangleRun { source, triangles, ..run }),
        }
    }
    left
}
