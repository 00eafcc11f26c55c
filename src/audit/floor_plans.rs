//! The page's plan of each storey, in SVG: the walls, a heat map for each metric, and pins on the worst places.

use super::cost::Metric;
use super::findings::{Audit, MetricStats, PICTURED_PLACES, capitalized, point_text};
use super::heat_map::{HeatScale, Storey, storeys};
use super::spots::SpotPlacement;
use crate::camera::Pose;
use crate::frame::grouped;
use crate::geometry::Aabb;
use crate::slim::SlimSort;
use crate::tree::TreeKind;
use crate::world::World;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeSet;

/// The length of a plan's longer side in SVG units. Lines end on whole units, which merges the many short lines of a
/// fine mesh.
const UNITS: f32 = 2000.0;
/// How far below the eyes the walls are cut, in eye heights. It is not a round number, so that the cut misses the
/// round heights at which levels have their edges.
const CHEST: f32 = 0.237;
/// The least side of a spot's square, in SVG units.
const SMALLEST_SQUARE: f32 = 12.0;

/// A smaller placement would be a speck on the plan.
const SMALLEST_PLACEMENT: f32 = 4.0;
/// The walls of one storey end here, at a megabyte.
const MAX_LINES: usize = 50_000;

struct FloorPlans<'a> {
    audit: &'a Audit,
    world: &'a World,
    /// The camera of each spot's worst view.
    poses: Vec<Pose>,
    /// The part of the level that the plans show.
    bounds: Aabb,
    /// SVG units for each unit of the level.
    scale: f32,
    /// The side of a spot's square, in SVG units.
    square: f32,
}

/// The tabs that choose a metric, their legends, and a figure for each storey.
pub(super) fn floor_plans(audit: &Audit, world: &World) -> String {
    let poses = audit.poses(world);
    let eyes = Aabb::around(poses.iter().map(|pose| pose.eye));
    let spacing =
        if audit.placement == SpotPlacement::Outside { eyes.size().max_element() / 24.0 } else { audit.spacing as f32 };
    let margin = (1.5 * spacing).max(eyes.size().xz().max_element() / 25.0);
    let bounds = Aabb { min: eyes.min - margin, max: eyes.max + margin };
    let scale = UNITS / bounds.size().xz().max_element().max(f32::MIN_POSITIVE);
    let storeys = storeys(&poses, audit.eye_height as f32);
    let plans = FloorPlans { audit, world, poses, bounds, scale, square: (spacing * scale).max(SMALLEST_SQUARE) };

    let shown = audit.exceeded().next().map_or(Metric::Triangles, |(metric, _)| metric);
    let tabs = audit.metrics.iter().map(|(metric, _)| {
        let (name, checked) = (metric.name(), if metric == shown { " checked" } else { "" });
        format!(r#"<label><input type="radio" name="metric" value="{name}"{checked}>{}</label>"#, capitalized(name))
    });
    let legends = audit.metrics.iter().map(|(metric, stats)| legend(metric, stats));
    let figures = storeys
        .iter()
        .enumerate()
        .map(|(index, storey)| plans.figure(storey, (storeys.len() > 1).then_some(index + 1)));
    format!(
        "<div class=\"controls\"><div class=\"tabs\">{}</div>\n{}</div>\n<div class=\"storeys\">\n{}</div>",
        tabs.collect::<String>(),
        legends.collect::<String>(),
        figures.collect::<String>()
    )
}

fn legend(metric: Metric, stats: &MetricStats) -> String {
    let HeatScale(bands) = HeatScale::new(stats.max, stats.budget);
    let swatches = bands.iter().map(|band| {
        let label = band.end.map_or("more".into(), |end| format!("≤ {}", grouped(end)));
        let class = if band.is_over { r#" class="over""# } else { "" };
        format!(r#"<li{class} style="--heat:{}">{label}</li>"#, color(band.color))
    });
    format!("<ol class=\"legend {}\">{}</ol>\n", metric.name(), swatches.collect::<String>())
}

impl FloorPlans<'_> {
    /// Where a point of the level is on a plan.
    fn place(&self, point: Vec3) -> Vec2 {
        (point - self.bounds.min).xz() * self.scale
    }

    fn figure(&self, storey: &Storey, number: Option<usize>) -> String {
        let mut heights: Vec<f32> = storey.spots.iter().map(|&spot| self.poses[spot].eye.y).collect();
        heights.slim_sort_by(f32::total_cmp);
        let usual = heights[heights.len() / 2];
        let Vec2 { x: width, y: height } = self.place(self.bounds.max);
        let heat: String =
            self.audit.metrics.iter().map(|(metric, stats)| self.squares(storey, metric, stats)).collect();
        format!(
            "<figure><figcaption>{}</figcaption>\n<svg viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\">\n{heat}\
             <path class=\"needles\" d=\"{}\"/>\n<path class=\"walls\" d=\"{}\"/>\n{}</svg></figure>\n",
            self.caption(storey, number, usual),
            self.needles(storey),
            self.walls(storey, usual),
            self.pins(storey),
        )
    }

    fn caption(&self, storey: &Storey, number: Option<usize>, eye: f32) -> String {
        let floor = self.world.coordinates.file_height(Vec3::Y * (eye - self.audit.eye_height as f32));
        let floor = match self.audit.placement {
            SpotPlacement::Outside => String::new(),
            _ => format!(" · floor at about {}", (floor * 10.0).round() / 10.0 + 0.0),
        };
        // The style sheet shows only that of the chosen tab.
        let over = self.audit.exceeded().filter_map(|(metric, _)| {
            let over =
                storey.spots.iter().filter(|&&spot| self.audit.map[spot].cost.exceeds(metric, &self.audit.budget));
            let (name, count) = (metric.name(), over.count());
            (count > 0).then(|| format!(r#"<em class="{name}">· {} over budget in {name}</em>"#, grouped(count)))
        });
        let over: String = over.collect();
        let title = number.map_or("From above".into(), |number| format!("Storey {number}"));
        format!("<b>{title}</b> {} spots{floor} {over}", grouped(storey.spots.len()))
    }

    fn squares(&self, storey: &Storey, metric: Metric, stats: &MetricStats) -> String {
        let (scale, side) = (HeatScale::new(stats.max, stats.budget), self.square * 0.94);
        let value = |spot: usize| self.audit.map[spot].cost.get(metric).copied().unwrap_or_default();
        // Where two spots overlap, as on a staircase, the more expensive is drawn on top.
        let mut spots = storey.spots.clone();
        spots.slim_sort_by_key(|&spot| value(spot));
        let squares = spots.into_iter().map(|spot| {
            let Vec2 { x, y } = self.place(self.poses[spot].eye) - side / 2.0;
            let tip = format!("{} {} at {}", grouped(value(spot)), metric.name(), point_text(self.audit.map[spot].eye));
            let fill = color(scale.color(value(spot)));
            format!(r#"<rect x="{x:.0}" y="{y:.0}" width="{side:.0}" height="{side:.0}" fill="{fill}"><title>{tip}</title></rect>"#)
        });
        format!("<g class=\"heat {}\">{}</g>\n", metric.name(), squares.collect::<String>())
    }

    /// A small arrow on each spot, which points along its worst view.
    fn needles(&self, storey: &Storey) -> String {
        let needle = |&spot: &usize| {
            let pose = self.poses[spot];
            let (center, ahead) = (self.place(pose.eye), pose.forward().xz().normalize_or_zero() * self.square * 0.2);
            let [tip, left, right] =
                [ahead, ahead.perp() * 0.4 - ahead, -ahead.perp() * 0.4 - ahead].map(|step| center + step);
            format!("M{:.0} {:.0} {:.0} {:.0} {:.0} {:.0}z", tip.x, tip.y, left.x, left.y, right.x, right.y)
        };
        storey.spots.iter().map(needle).collect()
    }

    /// The outline of the level where a horizontal plane cuts it at chest height, as an SVG path. The whole plan is cut
    /// for the storey's usual eye height, and the surroundings of any spot that is higher or lower are cut for its own.
    fn walls(&self, storey: &Storey, usual: f32) -> String {
        let (shown, eye_height) = (self.world.shown(TreeKind::Abt), self.audit.eye_height as f32);
        let mut lines = BTreeSet::new();
        let mut cut = |min: Vec3, max: Vec3, height: f32| {
            let plane = Aabb { min: min.with_y(height), max: max.with_y(height) };
            let is_cut = |bounds: &Aabb| plane.overlaps(bounds);
            let is_large = |bounds: &Aabb| bounds.size().xz().max_element() * self.scale > SMALLEST_PLACEMENT;
            let placed = shown.placed_where(|bounds| is_cut(bounds) && is_large(bounds));
            let triangles = placed.flat_map(|placed| shown.triangles_of(placed, is_cut));
            for ends in triangles
                .filter(|triangle| is_cut(&triangle.bounds()))
                .filter_map(|triangle| triangle.section(1, height))
            {
                let [from, to] = ends.map(|end| self.place(end).round().as_ivec2().to_array());
                if from != to && lines.len() < MAX_LINES {
                    lines.insert([from.min(to), from.max(to)]);
                }
            }
        };
        cut(self.bounds.min, self.bounds.max, usual - CHEST * eye_height);
        for eye in storey.spots.iter().map(|&spot| self.poses[spot].eye) {
            let (rises, spacing) = (((eye.y - usual) / eye_height).round(), self.audit.spacing as f32);
            if rises != 0.0 {
                cut(eye - spacing, eye + spacing, usual + (rises - CHEST) * eye_height);
            }
        }
        lines.iter().map(|[[x, y], [to_x, to_y]]| format!("M{x} {y} {to_x} {to_y}")).collect()
    }

    fn pins(&self, storey: &Storey) -> String {
        let places = self.audit.worst.iter().take(PICTURED_PLACES).enumerate().rev();
        let here =
            places.filter(|(_, place)| storey.spots.iter().any(|&spot| self.audit.map[spot].eye == place.view.eye));
        let pins = here.map(|(index, place)| {
            let (number, pose) = (index + 1, self.world.pose_of(&place.view.saved()));
            let (Vec2 { x, y }, turn) = (self.place(pose.eye), -pose.yaw.to_degrees());
            format!(
                "<a href=\"#place-{number}\"><g class=\"pin\" transform=\"translate({x:.0} {y:.0})\">\
                 <path d=\"M0 -62 24 -26H-24z\" transform=\"rotate({turn:.0})\"/><circle r=\"36\"/><text>{number}</text></g></a>\n"
            )
        });
        pins.collect()
    }
}

fn color([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
