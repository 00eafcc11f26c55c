//! The copies that `EXT_mesh_gpu_instancing` makes of a node's mesh.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, Json};
use super::nodes::transform;
use glam::DAffine3;

/// Without the extension, there is one copy, where the node is.
pub(super) struct Instances<'a> {
    pub count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    pub fn open(node: Json, buffers: &'a Buffers) -> Result<Self, Flaw> {
        let attributes = node.child("extensions").child("EXT_mesh_gpu_instancing").child("attributes");
        let open = |name, width| {
            attributes.follow(name, "accessors")?.map(|json| Accessor::open(json, width..=width, buffers)).transpose()
        };
        let (translations, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let counts = [&translations, &rotations, &scales].map(|accessor| Some(accessor.as_ref()?.count));
        let count = counts.into_iter().flatten().next().unwrap_or(1);
        if counts.into_iter().flatten().any(|other| other != count) {
            return Err(Flaw("the attributes of its instances differ in count".into()));
        }
        if count > 1 && ![&translations, &rotations, &scales].into_iter().flatten().any(Accessor::has_data) {
            return Err(Flaw(format!("its {count} instances have no data")));
        }
        Ok(Self { count, translations, rotations, scales })
    }

    /// From each copy's space to the node's.
    pub fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        fn read<const N: usize>(accessor: &Option<Accessor>, index: usize, default: [f64; N]) -> [f64; N] {
            accessor.as_ref().map_or(default, |accessor| accessor.floats(index).map(f64::from))
        }
        (0..self.count).map(|index| {
            transform(
                read(&self.translations, index, [0.0; 3]),
                read(&self.rotations, index, [0.0, 0.0, 0.0, 1.0]),
                read(&self.scales, index, [1.0; 3]),
            )
        })
    }
}
