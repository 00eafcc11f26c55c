//! The rest pose: morph targets at their default weights, and joints where their nodes stand. Nothing is animated.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, Json};
use super::nodes::Hierarchy;
use super::primitive::{Streams, reaching};
use super::shape::{Shape, Used, Vertex};
use glam::{DAffine3, DVec3, Mat3, Mat4, Vec3};

/// How one node bends its mesh.
#[derive(Default)]
pub(super) struct Pose {
    pub weights: Vec<f32>,
    pub skin: Option<Skin>,
}

pub(super) struct Skin {
    /// Where in the world the joints' matrices start from, so that they stay small enough for `f32`.
    pub anchor: DVec3,
    joints: Vec<Mat4>,
}

impl Skin {
    pub fn read(json: Json, hierarchy: &Hierarchy, buffers: &Buffers) -> Result<Self, Flaw> {
        let world = |joint: usize| {
            hierarchy.world_of(joint).ok_or_else(|| json.flaw(format_args!("nodes[{joint}] is not in the scene")))
        };
        let worlds: Vec<DAffine3> = json.need::<Vec<_>>("joints")?.into_iter().map(world).collect::<Result<_, _>>()?;
        let anchor = worlds.first().ok_or_else(|| json.flaw("there are no joints"))?.translation;
        let inverse_binds = json.follow("inverseBindMatrices", "accessors")?;
        let inverse_binds = inverse_binds.map(|json| Accessor::open(json, 16..=16, buffers)).transpose()?;
        if inverse_binds.as_ref().is_some_and(|matrices| matrices.count < worlds.len()) {
            return Err(json.flaw("there are fewer inverse bind matrices than joints"));
        }
        let joint = |(index, &world): (usize, &DAffine3)| {
            let inverse_bind = inverse_binds.as_ref().map(|matrices| Mat4::from_cols_array(&matrices.floats(index)));
            (DAffine3::from_translation(-anchor) * world * inverse_bind.unwrap_or_default().as_dmat4()).as_mat4()
        };
        Ok(Self { anchor, joints: worlds.iter().enumerate().map(joint).collect() })
    }

    fn apply(&self, shape: &mut Shape, used: &Used, streams: &Streams) -> Result<(), Flaw> {
        let mut sets = Vec::new();
        while let Some(joints) = streams.attribute(&format!("JOINTS_{}", sets.len()), 4..=4, used.last)?
            && let Some(weights) = streams.attribute(&format!("WEIGHTS_{}", sets.len()), 4..=4, used.last)?
        {
            sets.push((joints, weights));
        }
        let mut mirrored = 0;
        for (vertex, &element) in shape.vertices.iter_mut().zip(&used.elements) {
            let (mut sum, mut total) = (Mat4::ZERO, 0.0);
            for (joints, weights) in &sets {
                let influences = joints.floats::<4>(element as usize).into_iter();
                for (joint, weight) in influences.zip(weights.floats::<4>(element as usize)).filter(|pair| pair.1 > 0.0)
                {
                    let matrix = self.joints.get(joint as usize);
                    sum += *matrix.ok_or_else(|| Flaw(format!("its skin has no joint {joint}")))? * weight;
                    total += weight;
                }
            }
            let matrix = if total > 0.0 { sum / total } else { self.joints[0] };
            let linear = Mat3::from_mat4(matrix);
            vertex.position = linear * vertex.position + matrix.w_axis.truncate();
            vertex.normal = linear.inverse().transpose() * vertex.normal;
            mirrored += usize::from(linear.determinant() < 0.0);
        }
        if 2 * mirrored > shape.vertices.len() {
            shape.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(())
    }
}

impl Pose {
    pub fn apply(&self, shape: &mut Shape, used: &Used, streams: &Streams) -> Result<(), Flaw> {
        let targets = streams.primitive.json.children("targets").zip(&self.weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            let mut morph = |name, field: fn(&mut Vertex) -> &mut Vec3| {
                let Some(json) = target.follow(name, "accessors")? else { return Ok(()) };
                let offsets = reaching(Accessor::open(json, 3..=3, streams.buffers)?, json, used.last)?;
                for (vertex, &element) in shape.vertices.iter_mut().zip(&used.elements) {
                    *field(vertex) += weight * Vec3::from(offsets.floats(element as usize));
                }
                Ok(())
            };
            morph("POSITION", |vertex| &mut vertex.position)?;
            if streams.primitive.has("NORMAL") {
                morph("NORMAL", |vertex| &mut vertex.normal)?;
            }
        }
        self.skin.as_ref().map_or(Ok(()), |skin| skin.apply(shape, used, streams))
    }
}
