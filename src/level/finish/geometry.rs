//! An imported mesh becomes a level's geometry.

use crate::level::geometry::Part;
use crate::level::import::{ImportedMesh, Run};
use crate::level::{Geometry, Parts, Up};
use glam::Vec3;

pub(super) fn finish(mut mesh: ImportedMesh, up: Up) -> Geometry {
    if up != Up::Y {
        turn_upright(&mut mesh, up);
    }

    let ImportedMesh { positions, attributes, triangles, runs, objects, .. } = mesh;
    let part = |&Run { first_triangle, material, object, .. }: &Run| Part { first_triangle, material, object };
    let parts = Parts { runs: runs.iter().map(part).collect(), objects };
    let mut materials = Vec::with_capacity(triangles.len());
    let geometry = Geometry { positions, attributes, triangles, materials: Vec::new(), parts };
    geometry.part_ranges().for_each(|(part, triangles)| materials.resize(triangles.end, part.material));
    Geometry { materials, ..geometry }
}

fn turn_upright(mesh: &mut ImportedMesh, up: Up) {
    for (position, attributes) in mesh.positions.iter_mut().zip(&mut mesh.attributes) {
        *position = up.to_level(*position);
        let normal = up.to_level(Vec3::from_slice(&attributes.normal.map(f32::from)));
        attributes.normal = normal.extend(0.0).to_array().map(|value| value as i8);
    }
}
