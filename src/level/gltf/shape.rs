//! A primitive once it is read: triangles on the vertices that they use, in the mesh's own space and in its rest pose.
//! Nothing is animated.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, Json};
use super::nodes::SceneGraph;
use super::primitive::{PrimitiveData, reaching};
use super::textures::UvSource;
use crate::geometry::Aabb;
use crate::level::geometry::pack_channel;
use glam::{DAffine3, DVec3, Mat3, Mat4, Vec2, Vec3, Vec4};

#[derive(Clone, Copy)]
pub(super) struct ShapeVertex {
    pub position: Vec3,
    /// Zero if the file has none.
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u8; 4],
}

/// What only some materials need of a vertex.
#[derive(Clone, Copy)]
pub(super) struct ShapeExtra {
    pub uv: Vec2,
    /// Zero if the file has none.
    pub tangent: Vec4,
}

/// What a primitive's material asks of its vertices.
pub(super) struct VertexNeeds {
    pub uv: UvSource,
    pub second_uv: Option<UvSource>,
    pub tangents: bool,
    pub color_gamma: u8,
}

pub(super) struct Shape {
    pub vertices: Vec<ShapeVertex>,
    /// Empty, or one for each vertex.
    pub extras: Vec<ShapeExtra>,
    pub triangles: Vec<[u32; 3]>,
}

/// Which of the accessors' elements a shape's vertices are. Primitives may share accessors that are far longer.
pub(super) struct UsedElements {
    pub elements: Vec<u32>,
    pub last: u32,
}

impl Shape {
    pub fn read(data: &PrimitiveData, needs: &VertexNeeds) -> Result<(Self, UsedElements), Flaw> {
        let mut triangles = data.triangles()?;
        let last = triangles.as_flattened().iter().copied().max().ok_or(Flaw("it has no triangles".into()))?;
        let positions = data.attribute("POSITION", 3..=3, last)?.ok_or(Flaw("it has no positions".into()))?;
        let primitive = data.primitive;
        let optional = |name: &str, widths| {
            let note =
                |flaw| primitive.json.note(format_args!("{} is drawn without its {name}: {flaw}", primitive.place()));
            data.attribute(name, widths, last).map_err(note).ok().flatten()
        };
        let normals = optional("NORMAL", 3..=3);
        let colors = optional("COLOR_0", 3..=4).map(|colors| colors.normalized());
        let tangents = normals.as_ref().filter(|_| needs.tangents).and_then(|_| optional("TANGENT", 4..=4));
        let uv_reader = |UvSource { set, transform }| {
            let uvs = optional(&format!("TEXCOORD_{set}"), 2..=2);
            move |element: usize| {
                let uv = uvs.as_ref().map(|uvs| transform.transform_point2(uvs.floats(element).into()));
                uv.filter(|uv| uv.is_finite()).unwrap_or_default()
            }
        };
        let (uv, second_uv) = (uv_reader(needs.uv), needs.second_uv.map(uv_reader));

        let elements = renumber(triangles.as_flattened_mut(), last);
        let pack = |[red, green, blue, alpha]: [f32; 4]| {
            let [red, green, blue] = [red, green, blue].map(|channel| pack_channel(channel, needs.color_gamma));
            [red, green, blue, pack_channel(alpha, 1)]
        };
        let vertex = |element: usize| ShapeVertex {
            position: positions.floats(element).into(),
            normal: normals.as_ref().map_or(Vec3::ZERO, |normals| normals.floats(element).into()),
            uv: uv(element),
            color: colors.as_ref().map_or([u8::MAX; 4], |colors| pack(colors.floats(element))),
        };
        let extra = |element: usize| ShapeExtra {
            uv: second_uv.as_ref().map_or(Vec2::ZERO, |uv| uv(element)),
            tangent: tangents.as_ref().map_or(Vec4::ZERO, |tangents| tangents.floats(element).into()),
        };
        let all = elements.iter().map(|&element| element as usize);
        let extras =
            if second_uv.is_some() || tangents.is_some() { all.clone().map(extra).collect() } else { Vec::new() };
        Ok((Self { vertices: all.map(vertex).collect(), extras, triangles }, UsedElements { elements, last }))
    }

    /// Drops the triangles that have a corner at NaN or infinity, and returns how many there were.
    pub fn drop_unusable(&mut self) -> usize {
        if self.vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return 0;
        }
        let before = self.triangles.len();
        self.triangles.retain(|corners| corners.iter().all(|&at| self.vertices[at as usize].position.is_finite()));
        let kept = renumber(self.triangles.as_flattened_mut(), self.vertices.len() as u32 - 1);
        self.vertices = kept.iter().map(|&vertex| self.vertices[vertex as usize]).collect();
        self.extras = kept.iter().filter_map(|&vertex| self.extras.get(vertex as usize).copied()).collect();
        before - self.triangles.len()
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.vertices.iter().map(|vertex| vertex.position))
    }
}

/// Numbers the vertices in order of first use, and returns their old numbers, of which `last` is the highest.
fn renumber(corners: &mut [u32], last: u32) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let first = corners.iter().copied().min().unwrap_or(last);
    let (mut numbers, mut old) = (vec![UNSEEN; (last - first) as usize + 1], Vec::new());
    for corner in corners {
        let number = &mut numbers[(*corner - first) as usize];
        if *number == UNSEEN {
            *number = old.len() as u32;
            old.push(*corner);
        }
        *corner = *number;
    }
    old
}

/// How one node bends its mesh: morph targets at their default weights, and joints where their nodes stand.
#[derive(Default)]
pub(super) struct RestPose {
    pub weights: Vec<f32>,
    pub skin: Option<Skin>,
}

pub(super) struct Skin {
    /// Where in the world the joints' matrices start from, so that they stay small enough for `f32`.
    pub anchor: DVec3,
    joints: Vec<Mat4>,
}

impl Skin {
    pub fn read(json: Json, graph: &SceneGraph, buffers: &Buffers) -> Result<Self, Flaw> {
        let world = |joint: usize| {
            graph.world_of(joint).ok_or_else(|| json.flaw(format_args!("nodes[{joint}] is not in the scene")))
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

    fn apply(&self, shape: &mut Shape, used: &UsedElements, data: &PrimitiveData) -> Result<(), Flaw> {
        let mut sets = Vec::new();
        while let Some(joints) = data.attribute(&format!("JOINTS_{}", sets.len()), 4..=4, used.last)?
            && let Some(weights) = data.attribute(&format!("WEIGHTS_{}", sets.len()), 4..=4, used.last)?
        {
            sets.push((joints, weights));
        }
        // A flaw must leave the shape as it was.
        let (mut posed, mut extras, mut mirrored) = (shape.vertices.clone(), shape.extras.clone(), 0);
        for (index, (vertex, &element)) in posed.iter_mut().zip(&used.elements).enumerate() {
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
            if let Some(ShapeExtra { tangent, .. }) = extras.get_mut(index) {
                *tangent = (linear * tangent.truncate()).extend(tangent.w * linear.determinant().signum());
            }
            mirrored += usize::from(linear.determinant() < 0.0);
        }
        (shape.vertices, shape.extras) = (posed, extras);
        if 2 * mirrored > shape.vertices.len() {
            shape.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(())
    }
}

impl RestPose {
    pub fn apply(&self, shape: &mut Shape, used: &UsedElements, data: &PrimitiveData) -> Result<(), Flaw> {
        let targets = data.primitive.json.children("targets").zip(&self.weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            let mut morph = |name, field: fn(&mut ShapeVertex) -> &mut Vec3| {
                let Some(json) = target.follow(name, "accessors")? else { return Ok(()) };
                let offsets = reaching(Accessor::open(json, 3..=3, data.buffers)?, json, used.last)?;
                for (vertex, &element) in shape.vertices.iter_mut().zip(&used.elements) {
                    *field(vertex) += weight * Vec3::from(offsets.floats(element as usize));
                }
                Ok(())
            };
            morph("POSITION", |vertex| &mut vertex.position)?;
            if data.primitive.has("NORMAL") {
                morph("NORMAL", |vertex| &mut vertex.normal)?;
            }
        }
        self.skin.as_ref().map_or(Ok(()), |skin| skin.apply(shape, used, data))
    }
}
