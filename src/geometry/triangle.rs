use super::Aabb;
use glam::Vec3;

/// Three corners, anticlockwise seen from the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The triangle whose corners are at `indices` in `positions`.
    #[inline]
    pub fn indexed(positions: &[Vec3], [a, b, c]: [u32; 3]) -> Self {
        Self([positions[a as usize], positions[b as usize], positions[c as usize]])
    }

    /// The smallest box that holds it.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.0)
    }

    /// The mean of the corners.
    pub fn center(&self) -> Vec3 {
        let [a, b, c] = self.0;
        (a + b + c) / 3.0
    }

    /// The front's normal, twice as long as the area.
    pub fn scaled_normal(&self) -> Vec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    /// The area, in double precision so that no finite triangle overflows.
    pub fn area(&self) -> f64 {
        let [a, b, c] = self.0.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).length() / 2.0
    }

    /// The ends of the line in which the plane where coordinate `axis` equals `at` cuts it.
    pub fn section(&self, axis: usize, at: f32) -> Option<[Vec3; 2]> {
        let [a, b, c] = self.0;
        let crossing = |[from, to]: [Vec3; 2]| {
            ((from[axis] < at) != (to[axis] < at))
                .then(|| from + (to - from) * ((at - from[axis]) / (to[axis] - from[axis])))
        };
        let mut ends = [[a, b], [b, c], [c, a]].map(crossing).into_iter().flatten();
        Some([ends.next()?, ends.next()?])
    }

    /// The point of the triangle that is nearest to `point`.
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        let [a, b, c] = self.0;
        let edges = [[a, b], [b, c], [c, a]];
        if let Some(normal) = self.scaled_normal().try_normalize()
            && edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0)
        {
            return point - normal * normal.dot(point - a);
        }
        let on_edge = |[from, to]: [Vec3; 2]| {
            let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
            from + (to - from) * along.clamp(0.0, 1.0)
        };
        let nearer = |p: Vec3, q: Vec3| if p.distance_squared(point) <= q.distance_squared(point) { p } else { q };
        edges.into_iter().map(on_edge).fold(a, nearer)
    }
}
