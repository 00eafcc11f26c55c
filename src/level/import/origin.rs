//! Choosing an origin, so that `f32` keeps the detail of a level that lies far from its own.
//!
//! A reader has to do this itself, before it rounds positions to `f32`.

use glam::DVec3;

/// Beyond this, `f32` steps by a thousandth of a unit or more.
const FAR: f64 = 8192.0;
const MOST_SAMPLES: usize = 2048;

/// The origin that one point suggests. It is whole, so that subtracting it is exact.
pub(in crate::level) fn near(point: DVec3) -> DVec3 {
    point.map(|value| if value.abs() > FAR { value.round() } else { 0.0 })
}

/// An even sample of the vertices, however many there turn out to be.
#[derive(Default)]
pub(in crate::level) struct OriginSurvey {
    samples: Vec<DVec3>,
    stride_log: u32,
}

impl OriginSurvey {
    #[inline]
    pub fn wants(&self, vertex: usize) -> bool {
        vertex.trailing_zeros() >= self.stride_log
    }

    pub fn add(&mut self, position: DVec3) {
        self.samples.push(position);
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.stride_log += 1;
        }
    }

    /// The origin to read the file again with, if `used` lost several bits of most vertices.
    pub fn better_than(&self, used: DVec3) -> Option<DVec3> {
        let median = |value: &dyn Fn(DVec3) -> f64| {
            let mut values: Vec<f64> = self.samples.iter().map(|&sample| value(sample)).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        let middle = DVec3::from_array(std::array::from_fn(|axis| median(&|sample| sample[axis])));
        let spread = median(&|sample| (sample - middle).abs().max_element());
        ((middle - used).abs().max_element() > (2.0 * FAR).max(8.0 * spread)).then(|| near(middle))
    }
}
