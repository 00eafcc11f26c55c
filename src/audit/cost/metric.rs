//! The three costs of a view.

use crate::level::Budget;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Triangles,
    Parts,
    Lights,
}

/// Something for each metric. Automatic lights are not the level's, and have nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerMetric<T> {
    pub triangles: T,
    pub parts: T,
    pub lights: Option<T>,
}

pub type ViewCost = PerMetric<usize>;

impl Metric {
    pub const ALL: [Self; 3] = [Self::Triangles, Self::Parts, Self::Lights];

    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Parts => "parts",
            Self::Lights => "lights",
        }
    }

    pub fn limit(self, budget: &Budget) -> Option<usize> {
        match self {
            Self::Triangles => budget.triangles,
            Self::Parts => budget.parts,
            Self::Lights => budget.lights,
        }
    }
}

impl<T: Default> PerMetric<T> {
    pub fn from_fn(value: impl Fn(Metric) -> Option<T>) -> Self {
        let [triangles, parts, lights] = Metric::ALL.map(value);
        Self { triangles: triangles.unwrap_or_default(), parts: parts.unwrap_or_default(), lights }
    }

    pub fn get(&self, metric: Metric) -> Option<&T> {
        match metric {
            Metric::Triangles => Some(&self.triangles),
            Metric::Parts => Some(&self.parts),
            Metric::Lights => self.lights.as_ref(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, &T)> {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self.get(metric)?)))
    }
}

impl ViewCost {
    pub fn exceeds(&self, metric: Metric, budget: &Budget) -> bool {
        self.get(metric).zip(metric.limit(budget)).is_some_and(|(&value, limit)| value > limit)
    }

    pub fn is_over(&self, budget: &Budget) -> bool {
        Metric::ALL.into_iter().any(|metric| self.exceeds(metric, budget))
    }

    /// The most that it uses of any limit, in percent. It is over 100 just if the view is over budget.
    pub fn load(&self, budget: &Budget) -> Option<usize> {
        let percent = |(metric, &value): (Metric, &usize)| match metric.limit(budget)? {
            0 => Some(value * 1000),
            limit => Some((value * 100).div_ceil(limit)),
        };
        self.iter().filter_map(percent).max()
    }
}
