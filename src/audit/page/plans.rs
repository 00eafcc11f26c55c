//! A plan of each storey in SVG, with a heat map for each metric.

use super::cards::PICTURED_PLACES;
use super::markup::{self, capitalized, color};
use super::walls::{Sheet, Walls};
use crate::audit::heat::Scale;
use crate::audit::storeys::Storey;
use crate::audit::{Audit, Metric, Placement, Spread, point_text};
use crate::camera::Pose;
use crate::frame::grouped;
use crate::geometry::Aabb;
use crate::tree::TreeKind;
use crate::world::World;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// How far below the eyes the walls are cut, in eye heights. An odd share keeps the cut off round heights.
const CHEST: f32 = 0.237;
/// In the sheet's units.
const SMALLEST_SQUARE: f32 = 12.0;

struct Plans<'a> {
    audit: &'a Audit,
    world: &'a World,
    /// Of the map's spots.
    poses: Vec<Pose>,
    sheet: Sheet,
    /// The side of a spot's square, on the sheet.
    square: f32,
}

pub(super) fn section(audit: &Audit, world: &World) -> String {
    let poses = audit.poses(world);
    let eyes = Aabb::around(poses.iter().map(|pose| pose.eye));
    let spacing =
        if audit.placement == Placement::RoundAbout { eyes.size().max_element() / 24.0 } else { audit.spacing as f32 };
    let margin = (1.5 * spacing).max(eyes.size().xz().max_element() / 25.0);
    let sheet = Sheet::new(Aabb { min: eyes.min - margin, max: eyes.max + margin });
    let storeys = audit.storeys(&poses);
    let plans = Plans { audit, world, poses, square: (spacing * sheet.scale).max(SMALLEST_SQUARE), sheet };

    let shown = audit.exceeded().next().map_or(Metric::Triangles, |(metric, _)| metric);
    let tabs = audit.metrics.iter().map(|(metric, _)| {
        let (name, checked) = (metric.name(), if metric == shown { " checked" } else { "" });
        format!(r#"<label><input type="radio" name="metric" value="{name}"{checked}>{}</label>"#, capitalized(name))
    });
    let legends = audit.metrics.iter().map(|(metric, spread)| legend(metric, spread));
    let figures = storeys
        .iter()
        .enumerate()
        .map(|(index, storey)| plans.figure(storey, (storeys.len() > 1).then_some(index + 1)));
    let body = format!(
        "<div class=\"controls\"><div class=\"tabs\">{}</div>\n{}</div>\n<div class=\"storeys\">\n{}</div>",
        tabs.collect::<String>(),
        legends.collect::<String>(),
        figures.collect::<String>()
    );
    let lead = "Each square is a spot, coloured by its dearest view. Its needle points the worst way, and the numbers are the worst places.";
    markup::section("plans", "Plans", lead, &body)
}

fn legend(metric: Metric, spread: &Spread) -> String {
    let Scale(bands) = Scale::new(spread.max, spread.budget);
    let swatches = bands.iter().map(|band| {
        let label = band.end.map_or("more".into(), |end| format!("≤ {}", grouped(end)));
        let class = if band.is_over { r#" class="over""# } else { "" };
        format!(r#"<li{class} style="--heat:{}">{label}</li>"#, color(band.color))
    });
    format!("<ol class=\"legend {}\">{}</ol>\n", metric.name(), swatches.collect::<String>())
}

impl Plans<'_> {
    fn figure(&self, storey: &Storey, number: Option<usize>) -> String {
        let mut heights: Vec<f32> = storey.spots.iter().map(|&spot| self.poses[spot].eye.y).collect();
        heights.sort_by(f32::total_cmp);
        let usual = heights[heights.len() / 2];
        let Vec2 { x: width, y: height } = self.sheet.size();
        let heat: String =
            self.audit.metrics.iter().map(|(metric, spread)| self.squares(storey, metric, spread)).collect();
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
        let coordinates = self.world.coordinates;
        let floor = coordinates.to_file(Vec3::Y * (eye - self.audit.eye_height as f32));
        let floor = floor.dot(coordinates.up.to_file(Vec3::Y).as_dvec3());
        let floor = match self.audit.placement {
            Placement::RoundAbout => String::new(),
            _ => format!(" · floor at about {}", (floor * 10.0).round() / 10.0 + 0.0),
        };
        let over = storey.spots.iter().filter(|&&spot| self.audit.map[spot].cost.is_over(&self.audit.budget)).count();
        let over = if over > 0 { format!(" · <em>{} over budget</em>", grouped(over)) } else { String::new() };
        let title = number.map_or("From above".into(), |number| format!("Storey {number}"));
        format!("<b>{title}</b> {} spots{floor}{over}", grouped(storey.spots.len()))
    }

    fn squares(&self, storey: &Storey, metric: Metric, spread: &Spread) -> String {
        let (scale, side) = (Scale::new(spread.max, spread.budget), self.square * 0.94);
        let value = |spot: usize| self.audit.map[spot].cost.get(metric).copied().unwrap_or_default();
        // Where a landing covers a floor, the worse shows.
        let mut spots = storey.spots.clone();
        spots.sort_by_key(|&spot| value(spot));
        let squares = spots.into_iter().map(|spot| {
            let Vec2 { x, y } = self.sheet.place(self.poses[spot].eye) - side / 2.0;
            let tip = format!("{} {} at {}", grouped(value(spot)), metric.name(), point_text(self.audit.map[spot].eye));
            let fill = color(scale.color(value(spot)));
            format!(r#"<rect x="{x:.0}" y="{y:.0}" width="{side:.0}" height="{side:.0}" fill="{fill}"><title>{tip}</title></rect>"#)
        });
        format!("<g class=\"heat {}\">{}</g>\n", metric.name(), squares.collect::<String>())
    }

    fn needles(&self, storey: &Storey) -> String {
        let needle = |&spot: &usize| {
            let pose = self.poses[spot];
            let (center, ahead) =
                (self.sheet.place(pose.eye), pose.forward().xz().normalize_or_zero() * self.square * 0.2);
            let [tip, left, right] =
                [ahead, ahead.perp() * 0.4 - ahead, -ahead.perp() * 0.4 - ahead].map(|step| center + step);
            format!("M{:.0} {:.0} {:.0} {:.0} {:.0} {:.0}z", tip.x, tip.y, left.x, left.y, right.x, right.y)
        };
        storey.spots.iter().map(needle).collect()
    }

    /// The whole sheet is cut at the storey's usual height, and round any spot that is far from that, at its own.
    fn walls(&self, storey: &Storey, usual: f32) -> String {
        let (eye_height, spacing) = (self.audit.eye_height as f32, self.audit.spacing as f32);
        let mut walls = Walls::new(self.world.scene(TreeKind::Abt), &self.sheet);
        walls.cut_all(usual - CHEST * eye_height);
        for eye in storey.spots.iter().map(|&spot| self.poses[spot].eye) {
            let rises = ((eye.y - usual) / eye_height).round();
            if rises != 0.0 {
                walls.cut_round(eye.with_y(usual + (rises - CHEST) * eye_height), spacing);
            }
        }
        walls.path()
    }

    fn pins(&self, storey: &Storey) -> String {
        let places = self.audit.worst.iter().take(PICTURED_PLACES).enumerate().rev();
        let here =
            places.filter(|(_, place)| storey.spots.iter().any(|&spot| self.audit.map[spot].eye == place.view.eye));
        let pins = here.map(|(index, place)| {
            let (number, pose) = (index + 1, self.world.pose_of(&place.view.saved()));
            let (Vec2 { x, y }, turn) = (self.sheet.place(pose.eye), -pose.yaw.to_degrees());
            format!(
                "<a href=\"#place-{number}\"><g class=\"pin\" transform=\"translate({x:.0} {y:.0})\">\
                 <path d=\"M0 -62 24 -26H-24z\" transform=\"rotate({turn:.0})\"/><circle r=\"36\"/><text>{number}</text></g></a>\n"
            )
        });
        pins.collect()
    }
}
