//! Sorting spots into storeys, so that on each one's plan no spot covers another.

use glam::Vec3;

const MOST_STOREYS: usize = 8;
/// A storey with less than one in this many of the spots is a landing, and joins its neighbour.
const LANDING: usize = 40;

pub(super) struct Storey {
    /// The height that its eyes are below; infinite for the highest.
    pub top: f32,
    /// Indices into the eyes.
    pub spots: Vec<usize>,
}

/// From the lowest up. Hills and steps with nothing under them need no plan of their own.
pub(super) fn storeys(eyes: &[Vec3], eye_height: f32) -> Vec<Storey> {
    let mut columns = eyes.to_vec();
    columns.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)).then(a.y.total_cmp(&b.y)));
    let mut stacked: Vec<&[Vec3]> =
        columns.windows(2).filter(|pair| pair[0].with_y(0.0) == pair[1].with_y(0.0)).collect();
    // The fewest cuts that part every such pair: each as high as it can be.
    stacked.sort_by(|a, b| a[1].y.total_cmp(&b[1].y));
    let mut tops: Vec<f32> = Vec::new();
    for pair in stacked {
        if tops.last().is_none_or(|&top| top <= pair[0].y) {
            tops.push(pair[1].y - 0.4 * eye_height);
        }
    }
    tops.push(f32::INFINITY);

    let mut storeys: Vec<Storey> = tops.iter().map(|&top| Storey { top, spots: Vec::new() }).collect();
    for (spot, eye) in eyes.iter().enumerate() {
        storeys[tops.partition_point(|&top| top <= eye.y)].spots.push(spot);
    }
    while let Some(smallest) = (0..storeys.len()).min_by_key(|&storey| storeys[storey].spots.len())
        && storeys.len() > 1
        && (storeys.len() > MOST_STOREYS || storeys[smallest].spots.len() * LANDING < eyes.len())
    {
        let upper = smallest.max(1);
        let Storey { top, spots } = storeys.remove(upper);
        storeys[upper - 1].top = top;
        storeys[upper - 1].spots.extend(spots);
    }
    storeys
}
