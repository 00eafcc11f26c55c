//! A world's simplified hierarchy, from the cache or made afresh.

use super::cache::{Cache, Digester};
use super::{MaterialGroup, RenderData, World};
use crate::lod::{Copies, GroupTraits, LodSource, Simplified};
use crate::tree::{Forest, TreeKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub struct LodJob {
    source: LodSource,
    cache: Arc<Cache>,
}

impl World {
    pub fn lod_job(&self, data: &RenderData) -> LodJob {
        let traits = |group: &MaterialGroup| GroupTraits {
            surface: group.surface(),
            is_textured: group.look.maps().iter().any(Option::is_some),
        };
        let (mesh, groups) = (self.mesh(TreeKind::Abt).clone(), self.groups.iter().map(traits).collect());
        LodJob { source: LodSource { mesh, attributes: data.attributes.clone(), groups }, cache: self.cache.clone() }
    }
}

impl LodJob {
    /// The trees that the hierarchy belongs to.
    pub fn forest(&self) -> &Arc<Forest> {
        &self.source.mesh.forest
    }

    /// Once `is_cancelled` is set, it soon returns with what it has.
    pub fn build(self, is_cancelled: &AtomicBool) -> Simplified {
        let (started, Self { source, cache }) = (Instant::now(), self);
        let inputs = || {
            let LodSource { mesh, attributes, groups } = &source;
            Digester::default().array(&mesh.positions).forest(&mesh.forest).array(attributes).value(groups).digest()
        };
        let name = cache.name("hierarchy");
        let copies = cache.recall::<Copies>(name, || Some(inputs())).unwrap_or_else(|| {
            let copies = source.simplify(is_cancelled);
            cache.keep(name, || (!is_cancelled.load(Ordering::Relaxed)).then(inputs), &copies);
            copies
        });
        copies.into_hierarchy(started)
    }
}
