//! The step that chooses a frame's lights, and what is drawn into their shadow maps.

use super::culling::{Culled, CulledMesh, LeafMerger};
use super::input::FrameInput;
use super::instancing::Instancer;
use super::plan::{DrawCall, FrameIndices, LightPlan, MeshKind, Pass, PassPlan, TriangleRun};
use super::settings::Switch;
use super::style::Style;
use crate::camera::View;
use crate::lights::{
    CASCADES, Cascade, CascadeCache, Clusters, FrameLight, SHADOWED_SUNS, Shadow, ShadowCache, ShadowCube, ShadowLayer,
    ShadowMap, ShadowOptions,
};
use crate::lod::{LevelCut, Tolerance};
use crate::slim::SlimSort;
use crate::visibility::frustum_walk::frustum_walk;
use crate::visibility::{BitSet, CullMode, CullOptions};

/// The most error of a simplified shadow caster, in texels of the map: less than the lookup's bias.
const MAX_ERROR_TEXELS: f32 = 2.0;
/// A map with more placed triangles than this is left empty. A sun's shadows then end with the next smaller cascade.
const MAX_PLACED_CASTERS: usize = 64_000_000;

#[derive(Default)]
pub(super) struct LightChooser {
    cubes: ShadowCache,
    cascades: CascadeCache,
    clusters: Clusters,
    /// For a draft: the level as one light sees it.
    cut: LevelCut,
    leaves: BitSet,
    merger: LeafMerger,
    placed: Instancer,
}

impl LightChooser {
    /// The lights that reach the view, each with its shadow and in its clusters.
    pub fn choose(&mut self, input: &FrameInput, culled: &Culled, view: &View, style: &Style) -> LightPlan {
        let FrameInput { world, lighting, settings, .. } = *input;
        let culls_lights = settings.light_culling == Switch::On;
        let shine = input.shine(style.effects.shadows);
        let all = lighting.shining(world, shine);
        let all = all.chain(lighting.headlamp(world, view.eye(), settings.falloff));
        let (mut suns, mut shining): (Vec<_>, Vec<_>) =
            all.filter(|light| light.brightness > 0.0).partition(FrameLight::is_sun);
        // A frozen culling camera says nothing of what this one sees.
        if culls_lights && input.viewpoint.cull_from.is_none() {
            shining.iter_mut().for_each(|light| light.is_hidden = culled.hides(&light.volume.bounds()));
        }

        let (mut cascades, mut shadow_maps) = (Vec::new(), Vec::new());
        if style.effects.shadows {
            let mut options =
                ShadowOptions { is_draft: input.detail.lod > 0.0, most_new_cubes: input.most_new_shadows };
            if settings.shadow_cache == Switch::Off {
                self.invalidate();
                options.most_new_cubes = usize::MAX;
            }
            cascades = cascades_for(input, &mut suns, view);
            shadow_maps = self.cascades.update(&cascades, options.is_draft);
            self.cubes.update(&mut shining, view, options);
            shadow_maps.extend(self.cubes.cubes.iter().flat_map(ShadowCube::maps));
        }

        if culls_lights {
            let frustum = view.frustum();
            shining.retain(|light| !light.is_hidden && !light.volume.is_outside(&frustum));
            self.clusters.assign(&shining, view);
        } else {
            self.clusters.assign_all(&shining);
        }
        LightPlan {
            shining,
            clusters: self.clusters.lists.clone(),
            suns,
            cascades,
            surroundings: lighting.surroundings(world, shine.bounce),
            bounce: input.shown_bounce().cloned(),
            emission: lighting.unit(),
            exposure: lighting.gain(settings.exposure),
            budget: input.light_budget(),
            shadow_slots: self.cubes.slot_count(),
            cascade_layers: self.cascades.layer_count(),
            shadow_maps,
            lacks_shadows: style.effects.shadows && self.cubes.is_behind,
        }
    }

    /// A pass for each map that is out of date.
    pub fn shadow_passes(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        maps: &[ShadowMap],
        indices: &mut FrameIndices,
    ) -> Vec<PassPlan> {
        let mut passes = Vec::new();
        for of_one_light in maps.chunk_by(|a, b| (a.range, a.texel_per_distance) == (b.range, b.texel_per_distance)) {
            let per_distance = input.detail.lod.min(MAX_ERROR_TEXELS) * of_one_light[0].texel_per_distance;
            let tolerance = Tolerance { eye: of_one_light[0].range.center, per_distance, frustum: None };
            input.choose_cut(tolerance, &mut self.cut);
            for map in of_one_light {
                let casters = self.casters(input, culled, map, tolerance, indices);
                let casters = casters.into_iter().filter(|run| input.has_opaque_texels(run.group));
                let pass = Pass::Shadow { view: passes.len(), layer: map.layer };
                passes.push(PassPlan::whole(pass, casters.map(DrawCall::Depth)));
            }
        }
        passes
    }

    /// What a map sees within its light's range, by the same trees and plane test as the camera's.
    fn casters(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        map: &ShadowMap,
        tolerance: Tolerance,
        indices: &mut FrameIndices,
    ) -> Vec<TriangleRun> {
        let Self { cut, leaves, merger, placed, .. } = self;
        let cut = input.hierarchies.map(|_| &*cut);
        placed.culler.cull_among(
            [None, None, None],
            input.trees(),
            cut.and_then(LevelCut::near_placements),
            &input.world.surfaces,
            &map.culling_view,
            &CullOptions::new(CullMode::Frustum),
        );
        placed.list_runs(input, tolerance);
        if placed.triangles() > MAX_PLACED_CASTERS {
            return Vec::new();
        }
        let (frustum, mut runs) = (map.culling_view.frustum(), Vec::new());
        for mesh @ CulledMesh { kind, scene, .. } in &culled.meshes {
            let cut = cut.map(|cut| match kind {
                MeshKind::Exact => &cut.merged.exact,
                MeshKind::Simplified => &cut.merged.simplified,
                MeshKind::Far => &cut.far.leaves,
            });
            frustum_walk(scene.forest, &frustum, input.settings.simd.instructions(), leaves);
            cut.inspect(|cut| leaves.intersect(cut));
            let casts = |&leaf: &u32| map.range.touches_box(scene.forest.leaf_bounds(leaf));
            runs.extend(merger.runs(mesh, leaves.iter().filter(casts), |_| true));
        }
        runs.into_iter().chain(placed.drain_into(indices)).collect()
    }

    /// Forgets every shadow map, as when the casters change.
    pub fn invalidate(&mut self) {
        self.cubes.invalidate();
        self.cascades.invalidate();
    }

    /// Forgets a map that was planned but not drawn.
    pub fn invalidate_layer(&mut self, layer: ShadowLayer) {
        match layer {
            ShadowLayer::Face(layer) => self.cubes.invalidate_slot(layer / 6),
            ShadowLayer::Cascade(layer) => self.cascades.invalidate_layer(layer),
        }
    }
}

/// Gives the brightest suns a shadow, and returns what each layer of their maps is to hold.
fn cascades_for(input: &FrameInput, suns: &mut [FrameLight], view: &View) -> Vec<Option<Cascade>> {
    suns.slim_sort_by(|a, b| b.brightness.total_cmp(&a.brightness));
    let (level, mut layers) = (input.world.extent.lit(), Vec::new());
    for (slot, sun) in (0..).zip(suns.iter_mut().filter(|sun| sun.casts_shadow).take(SHADOWED_SUNS)) {
        let clearance = input.world.clearance(view.eye(), 0.0, level.size().length());
        let own: Vec<Cascade> = Cascade::all(sun.volume.axis, &level, view.eye(), clearance).collect();
        sun.shadow = Some(Shadow { slot, strength: 1.0, near: own[0].half_depth });
        layers.extend((0..CASCADES).map(|index| own.get(index).copied()));
    }
    layers
}
