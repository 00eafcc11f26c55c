//! Choosing a frame's triangles: the cut through the hierarchy, and then what culling keeps of it.

use super::{Cull, DeviceProfile, FrameInput, FrameReport, Source, Style, Switch, TriangleRun};
use crate::camera::View;
use crate::geometry::{Aabb, Sphere};
use crate::lod::{Cut, Hierarchy, Proxy, Tolerance};
use crate::visibility::{AutoCull, CullLayer, CullMode, CullOptions, Culler, Draw, Scene, Surface};

/// The exact triangles of a frame, or its simplified ones.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub source: Source,
    pub scene: Scene<'a>,
    pub culler: &'a Culler,
    /// What a simplified layer's trees call materials.
    proxies: Option<&'a [Proxy]>,
}

impl<'a> Layer<'a> {
    pub fn run(&self, Draw { material, triangles }: &Draw) -> TriangleRun {
        let group = self.proxies.map_or(*material, |proxies| proxies[*material as usize].group);
        TriangleRun { group, source: self.source, triangles: triangles.clone(), tag: group }
    }

    /// What culling kept of the wanted surfaces.
    pub fn runs(self, is_wanted: impl Fn(Surface) -> bool + 'a) -> impl Iterator<Item = TriangleRun> + 'a {
        let draws = self.culler.list().draws().iter();
        draws.filter(move |draw| is_wanted(self.scene.surface(draw.material))).map(move |draw| self.run(draw))
    }
}

pub(super) struct Culling {
    pub auto: AutoCull,
    exact: Culler,
    simplified: Culler,
    /// The last frame's, if it had a hierarchy.
    pub cut: Cut,
    proxy_surfaces: Vec<Surface>,
}

impl Culling {
    pub fn new(device: &DeviceProfile) -> Self {
        Self {
            auto: AutoCull::new(device.break_even_triangles),
            exact: Culler::default(),
            simplified: Culler::default(),
            cut: Cut::default(),
            proxy_surfaces: Vec::new(),
        }
    }

    /// `input` has a hierarchy only if it is to be used.
    pub fn cull(&mut self, input: &FrameInput, view: &View, style: &Style) -> CullMode {
        let Self { auto, exact, simplified, cut, proxy_surfaces } = self;
        let (scene, settings) = (input.scene(), input.settings);
        if let Some(hierarchy) = input.hierarchy {
            hierarchy.cut(
                &scene,
                Tolerance { eye: view.eye(), per_distance: input.detail.lod / view.focal_length() },
                cut,
            );
            proxy_surfaces.clear();
            proxy_surfaces.extend(hierarchy.proxies.iter().map(|proxy| scene.surface(proxy.group)));
        }
        // Gives the triangles in the frustum, and those that are drawn.
        let mut cull = |mode| {
            let options = CullOptions {
                gives_up: settings.early_out == Switch::On,
                defers_back_faces: settings.early_out == Switch::On,
                second_core: settings.second_core == Switch::On,
                simd: settings.simd,
                section: input.section(),
                ..style.cull_options(input.world, mode)
            };
            let Some(Hierarchy { mesh, .. }) = input.hierarchy else {
                exact.cull(&scene, view, &options);
                return counts(&[exact]);
            };
            let near = CullLayer { culler: exact, scene, leaves: Some(&cut.exact) };
            let far =
                CullLayer { culler: simplified, scene: mesh.scene(proxy_surfaces), leaves: Some(&cut.simplified) };
            Culler::cull_layers([near, far], view, &options, &[]);
            counts(&[exact, simplified])
        };
        auto.weigh(view, style.effects.multisampling, input.hierarchy.is_some());
        let mode = match settings.cull {
            Cull::None => CullMode::None,
            Cull::Frustum => CullMode::Frustum,
            Cull::Occlusion => CullMode::Occlusion,
            Cull::Auto => auto.mode(|| cull(CullMode::Frustum).in_frustum),
        };
        let Counts { in_frustum, drawn } = cull(mode);
        if settings.cull == Cull::Auto {
            auto.observe(in_frustum, drawn);
        }
        mode
    }

    /// Whether the last frame's occluders hide all that a sphere holds.
    pub fn hides(&self, Sphere { center, radius }: Sphere) -> bool {
        let bounds = Aabb { min: center - radius, max: center + radius };
        self.exact.occlusion_buffer().is_some() && !self.exact.is_visible(&bounds)
    }

    /// The exact layer, and then the simplified one if there is one.
    pub fn layers<'a>(&'a self, input: &FrameInput<'a>) -> Vec<Layer<'a>> {
        let exact = Layer { source: Source::Exact, scene: input.scene(), culler: &self.exact, proxies: None };
        let simplified = input.hierarchy.map(|hierarchy| Layer {
            source: Source::Simplified,
            scene: hierarchy.mesh.scene(&self.proxy_surfaces),
            culler: &self.simplified,
            proxies: Some(&hierarchy.proxies),
        });
        [exact].into_iter().chain(simplified).collect()
    }

    /// The figures that culling knows.
    pub fn report(&self, input: &FrameInput) -> FrameReport {
        let cullers: Vec<&Culler> = self.layers(input).iter().map(|layer| layer.culler).collect();
        let Counts { in_frustum, drawn } = counts(&cullers);
        let shown = input.world.groups.iter().zip(input.surfaces).filter(|&(_, &surface)| surface != Surface::Hidden);
        let all = input.hierarchy.map_or_else(|| shown.map(|(group, _)| group.triangles).sum(), |_| self.cut.triangles);
        FrameReport {
            triangles: drawn,
            triangles_outside: all - in_frustum,
            triangles_occluded: in_frustum - drawn,
            batches: cullers.iter().map(|culler| culler.list().batches()).sum(),
            plane_tests: cullers.iter().map(|culler| culler.stats().plane_tests).sum(),
            occluders: self.exact.stats().occluders,
            ..FrameReport::default()
        }
    }
}

struct Counts {
    in_frustum: usize,
    drawn: usize,
}

fn counts(cullers: &[&Culler]) -> Counts {
    Counts {
        in_frustum: cullers.iter().map(|culler| culler.stats().triangles_in_frustum).sum(),
        drawn: cullers.iter().map(|culler| culler.list().triangles()).sum(),
    }
}
