//! Per-triangle culling: a frame's opaque triangles are tested one by one against the occlusion buffer.
//!
//! It is for a device on which a hidden triangle costs far more than that test.

use super::culling::{Culled, CulledMesh, is_opaque};
use super::draws::Draws;
use super::input::FrameInput;
use super::plan::{FrameIndices, IndexSource, MeshId, TriangleRun, merge_neighbours};
use super::settings::Switch;
use super::style::{Shading, Style};
use crate::visibility::Draw;

/// A frame with more is left as it is, since each triangle that survives takes room in its index buffer.
const MAX_TRIANGLES: usize = 2_000_000;

/// Makes the merged mesh's opaque runs ranges of a list of those that may give a pixel.
pub(super) fn cull_triangles(
    input: &FrameInput,
    culled: &Culled,
    style: &Style,
    Draws { opaque, prepass, dropped_triangles, .. }: &mut Draws,
    indices: &mut FrameIndices,
) {
    let fits = culled.meshes().map(|mesh| mesh.culler.list().triangles()).sum::<usize>() <= MAX_TRIANGLES;
    // Debug shadings show what culling by leaves keeps, and a frozen camera's buffer has another camera's pixels.
    let is_wanted = input.settings.triangle_culling == Switch::On
        && style.shading == Shading::Lit
        && input.viewpoint.cull_from.is_none();
    let Some(buffer) = culled.exact.culler.occlusion_buffer().filter(|_| fits && is_wanted) else { return };

    for CulledMesh { kind, scene, culler, .. } in culled.meshes() {
        let mesh = MeshId::merged(*kind);
        let list = indices.of_mut(mesh);
        let (first, mut tested) = (list.len() as u32, 0);
        for Draw { triangles, .. } in
            culler.list().draws().iter().filter(|draw| is_opaque(scene.surface(draw.material)))
        {
            let keep = |index| list.push(triangles.start + index as u32);
            buffer.cull_triangles(scene.positions, scene.forest.triangles_in(triangles), keep);
            tested += triangles.len();
        }
        let survivors = first..list.len() as u32;
        *dropped_triangles += tested - survivors.len();

        for run in opaque.iter_mut().chain(&mut *prepass).filter(|run| run.mesh == mesh && run.instances.is_none()) {
            let all = TriangleRun { indices: IndexSource::PerFrame, triangles: survivors.clone(), ..run.clone() };
            *run = indices.part_of(&all, &run.triangles);
        }
    }
    for runs in [opaque, prepass] {
        runs.retain(|run| !run.triangles.is_empty());
        merge_neighbours(runs);
    }
}
