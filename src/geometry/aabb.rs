use glam::{Affine3, BVec3, Vec3};

/// An axis-aligned box, faces included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// Holds nothing; its union with any box is that box.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box between two plain corners.
    pub fn from_arrays(min: [f32; 3], max: [f32; 3]) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The smallest box that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length of each side.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// Whether `other` lies wholly inside.
    pub fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// Whether the two share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose the high x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The smallest box that holds this one once it is transformed (Arvo, 1990).
    #[must_use]
    pub fn transformed(&self, transform: &Affine3) -> Self {
        let along = |axis: usize| {
            let column = transform.matrix3.col(axis);
            let (low, high) = (column * self.min[axis], column * self.max[axis]);
            Self { min: low.min(high), max: low.max(high) }
        };
        let (x, y, z) = (along(0), along(1), along(2));
        Self { min: x.min + y.min + z.min + transform.translation, max: x.max + y.max + z.max + transform.translation }
    }

    /// The squared distance from `point` to the box: zero inside it.
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        point.max(self.min).min(self.max).distance_squared(point)
    }
}
