//! Frustum culling, from planes to merged draws, beside the other ways to get the same draws.

use crate::{Figure, Outcome, Subject, race};
use abtview::geometry::{Aabb, Frustum, Plane, Side};
use abtview::internals::{flat_sweep, frustum_walk};
use abtview::tree::{Forest, TreeKind};
use abtview::visibility::{BitSet, DrawList};
use std::hint::black_box;

/// A cull takes microseconds, so each timing spans this many rounds of the views.
const ROUNDS: usize = 10;

pub fn run(subject: &Subject) -> Outcome<Vec<Figure>> {
    type Walk<'a> = &'a dyn Fn(&Frustum, &mut BitSet);
    let scene = subject.world.merged(TreeKind::Abt);
    let forest = scene.forest;
    let walks: [(&str, Walk); 5] = [
        ("ours", &|frustum, leaves| _ = frustum_walk(forest, frustum, Some(fearless_simd::Level::new()), leaves)),
        ("ours without SIMD", &|frustum, leaves| _ = frustum_walk(forest, frustum, None, leaves)),
        ("without plane masks", &|frustum, leaves| unmasked_walk(forest, frustum, leaves, Plane::classify)),
        ("eight corners", &|frustum, leaves| unmasked_walk(forest, frustum, leaves, classify_by_corners)),
        ("flat SIMD loop", &|frustum, leaves| _ = flat_sweep(forest, frustum, leaves)),
    ];
    let frusta: Vec<Frustum> = subject.views.iter().map(|view| view.frustum()).collect();
    for frustum in &frusta {
        let mut answers: [BitSet; 5] = Default::default();
        walks.iter().zip(&mut answers).for_each(|((_, walk), leaves)| walk(frustum, leaves));
        assert!(answers.iter().all(|leaves| *leaves == answers[0]), "the walks must agree");
    }

    let mut rivals = walks.map(|(_, walk)| {
        let (mut leaves, mut list, frusta) = (BitSet::default(), DrawList::default(), &frusta);
        move || {
            for frustum in frusta.iter().cycle().take(ROUNDS * frusta.len()) {
                walk(black_box(frustum), &mut leaves);
                list.fill(&scene, &leaves);
                black_box(list.draws());
            }
        }
    });
    let times = race(rivals.each_mut().map(|rival| rival as &mut dyn FnMut()));
    for ((name, _), time) in walks.iter().zip(times) {
        println!(
            "cull       {name:<20} {:8.2} µs a view, {:.2} times ours",
            time * 1e3 / (ROUNDS * frusta.len()) as f64,
            time / times[0]
        );
    }
    Ok(Vec::new())
}

/// The same nodes and the same early exits, with every plane at every node.
fn unmasked_walk(forest: &Forest, frustum: &Frustum, leaves: &mut BitSet, classify: impl Fn(&Plane, &Aabb) -> Side) {
    leaves.reset(forest.leaf_count());
    let mut index = 0;
    while let Some(node) = forest.nodes().get(index as usize) {
        let is_cut = frustum.planes().iter().try_fold(false, |is_cut, plane| match classify(plane, &node.bounds) {
            Side::Behind => None,
            side => Some(is_cut || side == Side::Across),
        });
        match is_cut {
            Some(true) if !forest.is_leaf(index) => {
                index += 1;
                continue;
            }
            Some(_) => leaves.insert_range(forest.leaves_below(index)),
            None => {}
        }
        index = forest.node_after(index);
    }
}

fn classify_by_corners(plane: &Plane, bounds: &Aabb) -> Side {
    match bounds.corners().iter().filter(|&&corner| plane.distance(corner) < 0.0).count() {
        0 => Side::InFront,
        8 => Side::Behind,
        _ => Side::Across,
    }
}
