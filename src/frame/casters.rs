//! What is drawn into a shadow map. A sphere query finds the casters, and the plane test shares them among the faces.

use super::culling::Layer;
use super::draws::{LeafRuns, is_opaque};
use super::{DrawCall, FrameInput, Pass, PassPlan};
use crate::camera::View;
use crate::lights::ShadowCube;
use crate::lod::{Cut, Tolerance};

/// The most error of a simplified caster, in texels: less than the lookup's bias.
const MOST_ERROR_TEXELS: f32 = 2.0;

#[derive(Default)]
pub(super) struct Casters {
    cut: Cut,
    runs: LeafRuns,
}

impl Casters {
    /// A pass for each face, whose camera is added to `views`. A draft's casters are a cut as the lamp sees the level.
    pub fn passes(
        &mut self,
        input: &FrameInput,
        layers: &[Layer],
        cube: &ShadowCube,
        views: &mut Vec<View>,
    ) -> [PassPlan; 6] {
        let faces = cube.views();
        if let Some(hierarchy) = input.hierarchy {
            let per_distance = input.detail.lod.min(MOST_ERROR_TEXELS) / faces[0].focal_length();
            hierarchy.cut(&input.scene(), Tolerance { eye: cube.sphere.center, per_distance }, &mut self.cut);
        }
        let in_reach = layers.iter().zip([&self.cut.exact, &self.cut.simplified]).map(|(layer, cut)| {
            let leaves = layer.scene.forest.leaves_in_sphere(cube.sphere);
            leaves.filter(|&leaf| input.hierarchy.is_none() || cut.contains(leaf)).collect()
        });
        let in_reach: Vec<Vec<u32>> = in_reach.collect();
        std::array::from_fn(|face| {
            let frustum = faces[face].frustum();
            let runs = layers.iter().zip(&in_reach).flat_map(|(layer, leaves)| {
                let seen =
                    leaves.iter().copied().filter(|&leaf| !frustum.excludes(layer.scene.forest.leaf_bounds(leaf)));
                self.runs.of(layer, seen, is_opaque)
            });
            let pass = Pass::Shadow { view: views.len(), layer: cube.slot * 6 + face as u32 };
            views.push(faces[face]);
            PassPlan::whole(pass, runs.map(DrawCall::Depth))
        })
    }
}
