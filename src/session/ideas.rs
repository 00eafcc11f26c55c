//! Where a session is on the tour of the four ideas. `idea_stops` has what each stop does.

use crate::camera::Pose;
use crate::frame::{Marks, Settings};
use crate::platform::Instant;
use crate::world::{Filter, Lighting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Abt,
    Octree,
    PlaneTest,
    Frustum,
    Occlusion,
    Range,
    InverseSquare,
    NoSmoothing,
    Smoothing,
}

impl Stop {
    pub const ALL: [Self; 9] = {
        use Stop::*;
        [Abt, Octree, PlaneTest, Frustum, Occlusion, Range, InverseSquare, NoSmoothing, Smoothing]
    };
}

pub struct IdeaTour {
    pub stop: Stop,
    /// The one light of the stops about lights.
    pub(super) lighting: Option<Lighting>,
    /// Those that it may reach.
    pub(super) lit_triangles: usize,
    /// When the tree next gets deeper, and its depth until then.
    pub(super) deepening: Option<(Instant, usize)>,
    pub(super) before: BeforeTour,
}

/// All that leaving restores.
#[derive(Clone)]
pub(super) struct BeforeTour {
    pub(super) settings: Settings,
    pub(super) pose: Pose,
    pub(super) frozen: Option<Pose>,
    pub(super) filter: Filter,
    pub(super) marks: Marks,
    pub(super) smoothing: f32,
    pub(super) was_walking: bool,
}

pub struct Caption {
    pub title: String,
    pub lines: [String; 2],
}
