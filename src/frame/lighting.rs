//! The step that chooses a frame's lights, and what is drawn into their shadow maps.

use super::culling::{Culled, CulledMesh, LeafMerger};
use super::input::FrameInput;
use super::instancing::Instancer;
use super::passes::{PassList, calls};
use super::plan::{DrawCall, FrameIndices, LightPlan, Pass, TriangleRun};
use super::settings::Switch;
use super::style::Style;
use crate::camera::View;
use crate::lights::{
    CASCADES, Cascade, CascadeCache, Clusters, FrameLight, SHADOWED_SUNS, Shadow, ShadowCache, ShadowCube, ShadowLayer,
    ShadowMap, ShadowOptions,
};
use crate::lod::{LevelCut, Tolerance};
use crate::slim::SlimSort;
use crate::visibility::frustum_walk::leaves_in_frustum;
use crate::visibility::{BitSet, CullMode, CullOptions};
use std::mem::take;

/// The most error of a simplified shadow caster, in texels of the map: less than the lookup's bias.
const MAX_ERROR_TEXELS: f32 = 2.0;
/// A map with more placed triangles than this is left empty. A sun's shadows then end with the next smaller cascade.
const MAX_PLACED_CASTERS: usize = 64_000_000;

#[derive(Default)]
pub(super) struct LightChooser {
    cubes: ShadowCache,
    cascades: CascadeCache,
    clusters: Clusters,
    /// For a draft: the level as one map sees it.
    cut: LevelCut,
    leaves: BitSet,
    merger: LeafMerger,
    placed: Instancer,
    casters: Vec<TriangleRun>,
    /// An earlier frame's, for its lists.
    spent: LightPlan,
}

impl LightChooser {
    /// The lights that reach the view, each with its shadow and in its clusters.
    pub fn choose(&mut self, input: &FrameInput, culled: &Culled, view: &View, style: &Style) -> LightPlan {
        let FrameInput { world, lighting, settings, .. } = *input;
        let culls_lights = settings.light_culling == Switch::On;
        let shine = input.shine(style.effects.shadows);
        let LightPlan { mut shining, mut clusters, mut suns, mut cascades, mut shadow_maps, .. } =
            take(&mut self.spent);
        let all = lighting.shining(world, shine).chain(lighting.headlamp(world, view.eye(), settings.falloff));
        for light in all.filter(|light| light.brightness > 0.0) {
            if light.is_sun() { &mut suns } else { &mut shining }.push(light);
        }
        // A frozen culling camera says nothing of what this one sees.
        if culls_lights && input.viewpoint.cull_from.is_none() {
            shining.iter_mut().for_each(|light| light.is_hidden = culled.hides(&light.volume.bounds()));
        }

        if style.effects.shadows {
            let mut options =
                ShadowOptions { is_simplified: input.detail.lod > 0.0, most_new_cubes: input.most_new_shadows };
            if settings.shadow_cache == Switch::Off {
                self.invalidate();
                options.most_new_cubes = usize::MAX;
            }
            list_cascades(input, &mut suns, view, &mut cascades);
            self.cascades.update(&cascades, options.is_simplified, &mut shadow_maps);
            self.cubes.update(&mut shining, view, options);
            shadow_maps.extend(self.cubes.cubes.iter().flat_map(ShadowCube::maps));
        }

        if culls_lights {
            let frustum = view.frustum();
            shining.retain(|light| !light.is_hidden && !light.volume.is_outside(&frustum));
            self.clusters.assign(&shining, view, &mut clusters);
        } else {
            clusters.assign_all(&shining);
        }
        LightPlan {
            shining,
            clusters,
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
    pub fn add_shadow_passes(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        maps: &[ShadowMap],
        indices: &mut FrameIndices,
        list: &mut PassList,
    ) {
        for (view, map) in maps.iter().enumerate() {
            self.find_casters(input, culled, map, indices);
            let casters = self.casters.iter().filter(|run| input.has_opaque_texels(run.group));
            list.add(Pass::Shadow { view, layer: map.layer }).extend(calls(casters, DrawCall::Depth));
        }
    }

    /// What a map sees within its light's range, by the same trees and plane test as the camera's.
    fn find_casters(&mut self, input: &FrameInput, culled: &Culled, map: &ShadowMap, indices: &mut FrameIndices) {
        let Self { cut, leaves, merger, placed, casters, .. } = self;
        casters.clear();
        let per_distance = input.detail.lod.min(MAX_ERROR_TEXELS) * map.texel_per_distance;
        let (tolerance, frustum) =
            (Tolerance { eye: map.range.center, per_distance, frustum: None }, map.culling_view.frustum());
        input.choose_cut(Tolerance { frustum: Some(frustum), ..tolerance }, cut);
        let cut = input.hierarchies.map(|_| &*cut);
        placed.culler.cull_among(
            [None, None, None],
            input.trees(),
            cut.and_then(|cut| cut.far.near_placements()),
            &input.world.surfaces,
            &map.culling_view,
            &CullOptions::new(CullMode::Frustum),
        );
        placed.list_runs(input, tolerance);
        if placed.triangles() > MAX_PLACED_CASTERS {
            return;
        }
        for mesh @ CulledMesh { kind, scene, .. } in culled.meshes() {
            let cut = cut.map(|cut| kind.leaves_in(cut));
            leaves_in_frustum(scene.forest, cut, &frustum, input.settings.simd.instructions(), leaves);
            let casts = |&leaf: &u32| map.range.touches_box(scene.forest.leaf_bounds(leaf));
            merger.merge(mesh, leaves.iter().filter(casts), |_| true, casters);
        }
        casters.extend(placed.drain_into(indices));
    }

    pub fn recycle(&mut self, mut spent: LightPlan) {
        spent.shining.clear();
        spent.suns.clear();
        spent.cascades.clear();
        spent.shadow_maps.clear();
        self.spent = spent;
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

/// Gives the brightest suns a shadow, and lists what each layer of their maps is to hold.
fn list_cascades(input: &FrameInput, suns: &mut [FrameLight], view: &View, layers: &mut Vec<Option<Cascade>>) {
    suns.slim_sort_by(|a, b| b.brightness.total_cmp(&a.brightness));
    let level = input.world.extent.lit();
    for (slot, sun) in (0..).zip(suns.iter_mut().filter(|sun| sun.casts_shadow).take(SHADOWED_SUNS)) {
        let clearance = input.world.clearance(view.eye(), 0.0, level.size().length());
        let mut own = Cascade::all(sun.volume.axis, &level, view.eye(), clearance).peekable();
        sun.shadow = own.peek().map(|whole| Shadow { slot, strength: 1.0, near: whole.half_depth });
        layers.extend((0..CASCADES).map(|_| own.next()));
    }
}
