//! The step that chooses a frame's lights, and what is drawn into their shadow maps.

use super::culling::{Culled, CulledMesh, LeafMerger, is_opaque};
use super::input::FrameInput;
use super::instancing::Instancer;
use super::plan::{DrawCall, FrameIndices, LightPlan, MeshKind, Pass, PassPlan};
use super::settings::Switch;
use super::style::Style;
use crate::camera::View;
use crate::lights::{Clusters, FrameLight, ShadowCache, ShadowCube, ShadowOptions};
use crate::lod::{Cut, Tolerance};
use crate::visibility::{CullMode, CullOptions};

/// The most error of a simplified shadow caster, in texels of the map: less than the lookup's bias.
const MAX_ERROR_TEXELS: f32 = 2.0;

#[derive(Default)]
pub(super) struct LightChooser {
    pub shadows: ShadowCache,
    clusters: Clusters,
    /// For a draft: the level as one light sees it.
    cut: Cut,
    merger: LeafMerger,
    placed: Instancer,
}

impl LightChooser {
    /// The lights that reach the view, each with its shadow and in its clusters.
    pub fn choose(&mut self, input: &FrameInput, culled: &Culled, view: &View, style: &Style) -> LightPlan {
        let culls_lights = input.settings.light_culling == Switch::On;
        let all = input.lighting.shining(input.world, view.eye(), style.effects.shadows);
        let all = all.map(|light| FrameLight::new(&light, input.viewpoint.time, style.falloff));
        let mut shining: Vec<FrameLight> = all.filter(|light| light.brightness > 0.0).collect();
        // A frozen culling camera says nothing of what this one sees.
        if culls_lights && input.viewpoint.cull_from.is_none() {
            shining.iter_mut().for_each(|light| light.is_hidden = culled.hides(light.sphere));
        }

        self.shadows.cubes.clear();
        if style.effects.shadows {
            self.assign_shadows(input, &mut shining, view);
        }

        if culls_lights {
            let frustum = view.frustum();
            let is_in_view = |light: &FrameLight| frustum.distance_outside(light.sphere.center) < light.sphere.radius;
            shining.retain(|light| !light.is_hidden && is_in_view(light));
            self.clusters.assign(&shining, view);
        } else {
            self.clusters.assign_all(&shining);
        }
        LightPlan {
            shining,
            clusters: self.clusters.lists.clone(),
            ambient: input.lighting.ambient(),
            exposure: input.settings.exposure.unwrap_or(input.lighting.exposure).exp2(),
            budget: input.light_budget(),
            shadow_slots: self.shadows.slot_count(),
            shadow_views: self.shadows.cubes.iter().flat_map(ShadowCube::views).collect(),
            lacks_shadows: style.effects.shadows && self.shadows.is_behind,
        }
    }

    fn assign_shadows(&mut self, input: &FrameInput, lights: &mut [FrameLight], view: &View) {
        let mut options = ShadowOptions { is_draft: input.detail.lod > 0.0, most_new_cubes: input.most_new_shadows };
        if input.settings.shadow_cache == Switch::Off {
            self.shadows.invalidate();
            options.most_new_cubes = usize::MAX;
        }
        self.shadows.update(lights, view, options);
    }

    /// A pass for each face of each cube map that is out of date. A sphere query finds the casters, and the plane test
    /// shares them among the faces.
    pub fn shadow_passes(&mut self, input: &FrameInput, culled: &Culled, indices: &mut FrameIndices) -> Vec<PassPlan> {
        let Self { shadows, cut, merger, placed, .. } = self;
        let mut passes = Vec::new();
        for cube in &shadows.cubes {
            let faces = cube.views();
            let per_distance = input.detail.lod.min(MAX_ERROR_TEXELS) / faces[0].focal_length();
            let tolerance = Tolerance { eye: cube.sphere.center, per_distance };
            if let Some(hierarchy) = input.hierarchy() {
                hierarchy.cut(&input.scene(), tolerance, cut);
            }
            let leaves_in_range = |mesh: &CulledMesh| {
                let cut = if mesh.kind == MeshKind::Exact { &cut.exact } else { &cut.simplified };
                let leaves = mesh.scene.forest.leaves_in_sphere(cube.sphere);
                leaves.filter(|&leaf| input.hierarchies.is_none() || cut.contains(leaf)).collect()
            };
            let casters: Vec<Vec<u32>> = culled.meshes.iter().map(leaves_in_range).collect();
            for ((face, frustum), within_range) in (0..).zip(faces.map(|view| view.frustum())).zip(cube.culling_views())
            {
                placed.culler.cull(input.trees(), input.surfaces, &within_range, &CullOptions::new(CullMode::Frustum));
                placed.list_runs(input, tolerance);
                let placed = placed.drain_into(indices).filter(|run| is_opaque(input.surfaces[run.group as usize]));
                let runs = culled.meshes.iter().zip(&casters).flat_map(|(mesh, leaves)| {
                    let is_seen = |&leaf: &u32| !frustum.excludes(mesh.scene.forest.leaf_bounds(leaf));
                    merger.runs(mesh, leaves.iter().copied().filter(is_seen), is_opaque)
                });
                let pass = Pass::Shadow { view: passes.len(), layer: cube.slot * 6 + face };
                passes.push(PassPlan::whole(pass, runs.chain(placed).map(DrawCall::Depth)));
            }
        }
        passes
    }
}
