//! A card for each metric, and one for each of the worst places.

use super::markup::{bar, capitalized, data_url, section, text};
use crate::audit::{Audit, Changes, CostedView, Culprit, Metric, Place, Shift, Spread, point_text, trend};
use crate::frame::grouped;
use image::RgbImage;

/// The places that get a card and a picture.
pub const PICTURED_PLACES: usize = 12;
const LISTED_OBJECTS: usize = 5;
const LISTED_MATERIALS: usize = 3;

struct Gauge {
    title: String,
    figure: String,
    value: f64,
    budget: Option<f64>,
    notes: Vec<String>,
}

impl Gauge {
    fn html(&self) -> String {
        let Self { title, figure, value, budget, notes } = self;
        let (mood, meter) = budget.map_or(("neutral", String::new()), |budget| {
            let full = value.max(budget).max(f64::MIN_POSITIVE);
            let mark = format!(r#"<b style="left:{:.1}%"></b>"#, 100.0 * budget / full);
            (
                if *value > budget { "over" } else { "within" },
                format!(r#"<div class="meter">{}{mark}</div>"#, bar(value / full)),
            )
        });
        let notes: String = notes.iter().map(|note| format!("<p>{note}</p>")).collect();
        format!("<article class=\"gauge {mood}\"><h3>{title}</h3><strong>{figure}</strong>{meter}{notes}</article>\n")
    }
}

pub(super) fn metrics(audit: &Audit, changes: Option<&Changes>) -> String {
    let gauges =
        Metric::ALL.map(|metric| view_gauge(audit, metric, changes)).into_iter().chain([texture_gauge(audit, changes)]);
    format!("<section class=\"gauges\">\n{}</section>\n", gauges.map(|gauge| gauge.html()).collect::<String>())
}

fn view_gauge(audit: &Audit, metric: Metric, changes: Option<&Changes>) -> Gauge {
    let title = format!("{}, at most", capitalized(metric.name()));
    let Some(&Spread { max, p95, median, budget, over }) = audit.metrics.get(metric) else {
        let notes = vec!["The level has no lights of its own, so none are counted".into()];
        return Gauge { title, figure: "–".into(), value: 0.0, budget: None, notes };
    };
    let against = budget.map(|budget| match over {
        0 => format!("<em>No view</em> is over {}", grouped(budget)),
        _ => format!("<em>{} of {} views</em> are over {}", grouped(over), grouped(audit.views), grouped(budget)),
    });
    let spread = format!("Median {} · 95% within {}", grouped(median), grouped(p95));
    let shift = changes.and_then(|changes| changes.metrics.get(metric));
    let shift = shift.map(|shift| since(&trend(Shift { before: shift.before.max, after: max })));
    let notes = [against, Some(spread), shift].into_iter().flatten().collect();
    Gauge { title, figure: grouped(max), value: max as f64, budget: budget.map(|budget| budget as f64), notes }
}

fn texture_gauge(audit: &Audit, changes: Option<&Changes>) -> Gauge {
    let (value, budget) = (audit.texture_mb, audit.texture_mb_budget);
    let against =
        budget.map(|budget| format!("<em>{}</em> {budget} MB", if value > budget { "Over" } else { "Within" }));
    let count = format!("{} images, with their mipmaps", grouped(audit.images.len()));
    let shift = changes.map(|changes| since(&changes.texture_mb.trend()));
    let notes = [against, Some(count), shift].into_iter().flatten().collect();
    Gauge { title: "Texture memory".into(), figure: format!("{value:.1} <small>MB</small>"), value, budget, notes }
}

fn since(trend: &str) -> String {
    format!("Since the baseline: <b>{trend}</b>")
}

pub(super) fn places(audit: &Audit, pictures: &[RgbImage], command: &dyn Fn(&CostedView) -> String) -> String {
    let card = |(index, place): (usize, &Place)| {
        let (number, view) = (index + 1, &place.view);
        let picture = pictures.get(index).and_then(data_url);
        let picture = picture.map(|url| format!(r#"<img src="{url}" alt="The view from place {number}">"#));
        let costs = view.cost.iter().map(|(metric, &value)| {
            let mood = if view.cost.exceeds(metric, &audit.budget) { "over" } else { "neutral" };
            format!(r#"<div class="{mood}"><dt>{}</dt><dd>{}</dd></div>"#, metric.name(), grouped(value))
        });
        format!(
            "<article class=\"place\" id=\"place-{number}\">{}<div>\n<h3><span class=\"pin\">{number}</span> {}</h3>\n\
             <dl>{}</dl>\n{}{}<code>{}</code>\n</div></article>\n",
            picture.unwrap_or_default(),
            point_text(view.eye),
            costs.collect::<String>(),
            culprits("Objects", &place.objects, LISTED_OBJECTS, view.cost.triangles),
            culprits("Materials", &place.materials, LISTED_MATERIALS, view.cost.triangles),
            text(&command(view)),
        )
    };
    let cards: Vec<String> = audit.worst.iter().enumerate().map(card).collect();
    let (first, rest) = cards.split_at(cards.len().min(PICTURED_PLACES));
    let mut body = format!("<div class=\"places\">\n{}</div>", first.concat());
    if !rest.is_empty() {
        let summary = format!("<summary>{} more over budget</summary>", rest.len());
        body += &format!("<details>{summary}<div class=\"places\">\n{}</div></details>", rest.concat());
    }
    let lead = "The dearest views of distinct places, and then any other place that is over budget. \
                The command under each opens it in the window.";
    section("places", "Worst places", lead, &body)
}

fn culprits(title: &str, culprits: &[Culprit], most: usize, all_triangles: usize) -> String {
    let rows = culprits.iter().take(most).map(|Culprit { name, triangles, .. }| {
        let (name, share) = (text(name), *triangles as f64 / all_triangles as f64);
        format!(r#"<li><span title="{name}">{name}</span>{}<b>{}</b></li>"#, bar(share), grouped(*triangles))
    });
    format!("<h4>{title}</h4><ol>{}</ol>\n", rows.collect::<String>())
}
