//! The audit's report: one HTML file that loads nothing from elsewhere.

use super::baseline::{Changes, CostChange};
use super::blame::{Blame, Culprit};
use super::cost::{Metric, TextureMetric};
use super::coverage::Unseen;
use super::findings::{Audit, CostedView, MetricStats, PICTURED_PLACES, WorstPlace, capitalized, point_text};
use super::floor_plans::floor_plans;
use super::options::AuditCamera;
use crate::frame::{grouped, name_of};
use crate::level::{ImageCost, printable};
use crate::world::World;
use base64::Engine;
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use std::collections::HashMap;

/// How many meshes and materials a place's card names.
const LISTED_MESHES: usize = 5;
const LISTED_MATERIALS: usize = 3;
/// A table is cut off after this many rows, so that a browser can still sort it without a pause.
const MAX_ROWS: usize = 3000;
/// Likewise for the worst places, the fixes, and the objects under one mesh.
const MAX_CARDS: usize = 200;
const MAX_FIXES: usize = 12;
const MAX_PLACEMENTS: usize = 200;
const JPEG_QUALITY: u8 = 84;

pub struct AuditPage<'a> {
    /// The level's name.
    pub name: &'a str,
    pub world: &'a World,
    pub audit: &'a Audit,
    pub changes: Option<&'a Changes>,
    /// What the scene file hides.
    pub hides: &'a [String],
    /// A picture of each of the first worst places. It is empty if there is no graphics adapter.
    pub pictures: &'a [RgbImage],
    /// The command that opens a view in the window.
    pub command: &'a dyn Fn(&CostedView) -> String,
    /// The address that opens it in a browser, if there is a viewer for that.
    pub link: &'a dyn Fn(&CostedView) -> Option<String>,
}

impl AuditPage<'_> {
    pub fn html(&self) -> String {
        let Self { name, world, audit, changes, hides, .. } = *self;
        let (name, verdict) = (text(name), capitalized(&audit.verdict()));
        let class = match audit.ok {
            false => "over",
            true if audit.has_budget() => "within",
            true => "neutral",
        };
        let caveat = audit
            .caveat()
            .map(|caveat| format!(r#" <span class="verdict warning">{caveat}</span>"#))
            .unwrap_or_default();
        let facts = [Some(audit.coverage()), audit.unreached_floor(), audit.floor_advice()].into_iter().flatten();
        let facts: String = facts.map(|fact| format!("{}. ", capitalized(&fact))).collect();
        let plans_lead = "Each square is a spot, coloured by its most expensive view. Its needle points the worst way, \
                          and the numbers are the worst places.";
        let sections = [
            advice(audit, hides),
            metric_cards(audit, changes),
            section("plans", "Plans", plans_lead, &floor_plans(audit, world)),
            place_cards(self),
            changes.map(change_table).unwrap_or_default(),
            blame_table("meshes", &audit.meshes, &audit.objects),
            blame_table("materials", &audit.materials, &[]),
            image_table(audit),
        ];
        let AuditCamera { size: [width, height], fov, cull, .. } = audit.camera;
        format!(
            r##"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{name}: {verdict}</title>
<style>
{style}</style>
</head>
<body>
<header>
<nav><b>abtview audit</b><a href="#plans">Plans</a><a href="#places">Worst places</a><a href="#meshes">Meshes</a><a href="#materials">Materials</a><a href="#images">Images</a></nav>
<h1>{name} <span class="verdict {class}">{verdict}</span>{caveat}</h1>
<p class="lead">{facts}</p>
</header>
<main>
{sections}</main>
<footer>Measured by abtview {version} at {width}×{height} with a field of view of {fov}° and <code>--cull {cull}</code>.
Coordinates are the file's own. A part is one placement's triangles of one material. Mesh triangles are all those of every placement that shows, and mesh draws the pairs of a mesh and a material among them. Lights are the most whose range covers one visible point.</footer>
<script type="module">
{script}</script>
</body>
</html>
"##,
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            sections = sections.concat(),
            version = env!("CARGO_PKG_VERSION"),
            cull = name_of(&cull),
        )
    }
}

/// What is to blame, and what to do about it.
fn advice(audit: &Audit, hides: &[String]) -> String {
    let WorstPlace { view, culprits, .. } = audit.worst_place();
    let blamed = culprits.meshes.iter().take(LISTED_MESHES).map(|mesh| {
        let (label, percent) = (text(&mesh.label()), mesh.percent_of(view.cost.triangles));
        let bar = bar(mesh.triangles as f64 / view.cost.triangles as f64);
        format!("<li><b>{label}</b>: {percent} of the worst view{bar}</li>")
    });
    let fixes = audit.fixes.iter().take(MAX_FIXES).map(|fix| {
        let saving = if fix.saves > 0 {
            format!("saves {} in the worst view", grouped(fix.saves))
        } else {
            "mends other views".into()
        };
        let fine = if fix.is_too_fine { " Its triangles are nearly always under a pixel." } else { "" };
        format!("Keep <b>{:.0}% of {}</b>, which {saving}.{fine}", 100.0 * fix.keep, text(&fix.mesh))
    });
    let lights = audit.crowded_lights().map(|WorstPlace { view, light_names, .. }| {
        let names = text(&light_names.join(", "));
        format!("From {}, <b>{} lights</b> reach one point: {names}.", point_text(view.eye), light_names.len())
    });
    let others = [
        (audit.fixes.len() > MAX_FIXES).then(|| format!("The JSON has {} more meshes to reduce.", audit.fixes.len() - MAX_FIXES)),
        (!audit.fixes_suffice).then(|| "<em>That is not enough:</em> no mesh is taken below a tenth, and some views stay over.".into()),
        lights,
        audit.hide_line(hides).map(|line| format!("Some names are those of what engines do not draw. To leave them out, put this in the scene file: <code>{}</code>", text(&line))),
    ];
    let steps: String = fixes.chain(others.into_iter().flatten()).map(|step| format!("<li>{step}</li>")).collect();
    let card = |title: &str, items: String| {
        if items.is_empty() { items } else { format!("<article><h3>{title}</h3><ol>{items}</ol></article>\n") }
    };
    format!(
        "<section class=\"advice\">\n{}{}</section>\n",
        card("To blame", blamed.collect()),
        card("What to do", steps)
    )
}

/// One metric's worst value, with a bar that holds it against the budget.
struct MetricCard {
    title: String,
    figure: String,
    value: f64,
    budget: Option<f64>,
    notes: Vec<String>,
}

impl MetricCard {
    fn html(&self) -> String {
        let Self { title, figure, value, budget, notes } = self;
        let (class, meter) = budget.map_or(("neutral", String::new()), |budget| {
            let full = value.max(budget).max(f64::MIN_POSITIVE);
            let mark = format!(r#"<b style="left:{:.1}%"></b>"#, 100.0 * budget / full);
            (
                if *value > budget { "over" } else { "within" },
                format!(r#"<div class="meter">{}{mark}</div>"#, bar(value / full)),
            )
        });
        let notes: String = notes.iter().map(|note| format!("<p>{note}</p>")).collect();
        format!("<article class=\"metric {class}\"><h3>{title}</h3><strong>{figure}</strong>{meter}{notes}</article>\n")
    }
}

fn metric_cards(audit: &Audit, changes: Option<&Changes>) -> String {
    let textures = TextureMetric::ALL.map(|metric| texture_card(audit, metric, changes));
    let cards = Metric::ALL.map(|metric| view_card(audit, metric, changes)).into_iter().chain(textures);
    format!("<section class=\"metrics\">\n{}</section>\n", cards.map(|card| card.html()).collect::<String>())
}

fn view_card(audit: &Audit, metric: Metric, changes: Option<&Changes>) -> MetricCard {
    let title = format!("{}, at most", capitalized(metric.name()));
    let Some(&MetricStats { max, p95, median, budget, over }) = audit.metrics.get(metric) else {
        let notes = vec!["The level has no lights of its own, so none are counted".into()];
        return MetricCard { title, figure: "–".into(), value: 0.0, budget: None, notes };
    };
    let against = budget.map(|budget| match over {
        0 => format!("<em>No view</em> is over {}", grouped(budget)),
        _ => format!("<em>{} of {} views</em> are over {}", grouped(over), grouped(audit.views), grouped(budget)),
    });
    let stats = format!("Median {} · 95% within {}", grouped(median), grouped(p95));
    let trend = changes.and_then(|changes| changes.trend(metric)).map(since);
    let notes = [against, Some(stats), trend].into_iter().flatten().collect();
    MetricCard { title, figure: grouped(max), value: max as f64, budget: budget.map(|budget| budget as f64), notes }
}

fn texture_card(audit: &Audit, metric: TextureMetric, changes: Option<&Changes>) -> MetricCard {
    let (value, budget) = (metric.of(&audit.images), metric.limit(&audit.budget));
    let against =
        budget.map(|budget| format!("<em>{}</em> {budget} MB", if value > budget { "Over" } else { "Within" }));
    let count = format!("Images: {}, with their mipmaps", grouped(audit.images.len()));
    let trend = changes.map(|changes| since(changes.texture_trend(metric)));
    let notes = [against, Some(count), trend].into_iter().flatten().collect();
    MetricCard {
        title: capitalized(metric.words()),
        figure: format!("{value:.1} <small>MB</small>"),
        value,
        budget,
        notes,
    }
}

fn since(trend: String) -> String {
    format!("Since the baseline: <b>{trend}</b>")
}

fn place_cards(&AuditPage { audit, pictures, command, link, .. }: &AuditPage) -> String {
    let card = |(index, place): (usize, &WorstPlace)| {
        let (number, view) = (index + 1, &place.view);
        let picture = pictures.get(index).and_then(data_url);
        let picture = picture.map(|url| format!(r#"<img src="{url}" alt="The view from place {number}">"#));
        let costs = view.cost.iter().map(|(metric, &value)| {
            let class = if view.cost.exceeds(metric, &audit.budget) { "over" } else { "neutral" };
            format!(r#"<div class="{class}"><dt>{}</dt><dd>{}</dd></div>"#, metric.name(), grouped(value))
        });
        let lights = view
            .cost
            .exceeds(Metric::Lights, &audit.budget)
            .then(|| format!("<h4>Lights</h4><p>{}</p>", text(&place.light_names.join(", "))));
        let lights = lights.unwrap_or_default();
        let link = link(view).map(|url| html_escape::encode_double_quoted_attribute(&url).into_owned());
        let link = link.map(|url| format!(r#"<a class="fly" href="{url}">Fly here</a>"#)).unwrap_or_default();
        format!(
            "<article class=\"place\" id=\"place-{number}\">{}<div>\n<h3><span class=\"pin\">{number}</span> {}</h3>\n\
             <dl>{}</dl>\n{}{}{lights}{link}<code>{}</code>\n</div></article>\n",
            picture.unwrap_or_default(),
            point_text(view.eye),
            costs.collect::<String>(),
            culprit_list("Meshes", &place.culprits.meshes, LISTED_MESHES, view.cost.triangles),
            culprit_list("Materials", &place.culprits.materials, LISTED_MATERIALS, view.cost.triangles),
            text(&command(view)),
        )
    };
    let cards: Vec<String> = audit.worst.iter().take(MAX_CARDS).enumerate().map(card).collect();
    let (first, rest) = cards.split_at(cards.len().min(PICTURED_PLACES));
    let mut body = format!("<div class=\"places\">\n{}</div>", first.concat());
    if !rest.is_empty() {
        let summary = format!("<summary>{} more over budget</summary>", rest.len());
        body += &format!("<details>{summary}<div class=\"places\">\n{}</div></details>", rest.concat());
    }
    let lead = "The most expensive views of distinct places, and then any other place that is over budget. \
                The command under each opens it in the window.";
    section("places", "Worst places", lead, &body)
}

fn culprit_list(title: &str, culprits: &[Culprit], most: usize, all_triangles: usize) -> String {
    let rows = culprits.iter().take(most).map(|culprit @ Culprit { triangles, .. }| {
        let (name, share) = (text(&culprit.label()), *triangles as f64 / all_triangles as f64);
        format!(r#"<li><span title="{name}">{name}</span>{}<b>{}</b></li>"#, bar(share), grouped(*triangles))
    });
    format!("<h4>{title}</h4><ol>{}</ol>\n", rows.collect::<String>())
}

/// page.js sorts it by the column that is clicked.
fn table(head: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    if rows.len() == 0 {
        return "<p>There are none.</p>".into();
    }
    let left_out =
        rows.len().checked_sub(MAX_ROWS + 1).map(|more| format!("<p>The JSON has {} more.</p>", grouped(more + 1)));
    let head: String = head.iter().map(|title| format!("<th><button>{title}</button></th>")).collect();
    let rows: String = rows.take(MAX_ROWS).map(|cells| format!("<tr>{}</tr>\n", cells.concat())).collect();
    let table = format!("<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table>");
    format!("<div class=\"scroll\">{table}</div>{}", left_out.unwrap_or_default())
}

fn name_cell(name: &str) -> String {
    format!("<td>{}</td>", text(name))
}

/// A cell that shows `shown`, and sorts by `value`.
fn number_cell(value: f64, shown: &str) -> String {
    format!(r#"<td data-value="{value}">{shown}</td>"#)
}

fn count_cell(count: usize) -> String {
    number_cell(count as f64, &grouped(count))
}

fn tag(class: &str, words: &str) -> String {
    format!(r#"<span class="tag {class}">{words}</span>"#)
}

/// A mesh's name, which unfolds to the objects that place it.
fn mesh_cell(mesh: &Blame, objects: &[&Blame], room: &mut usize) -> String {
    let shown = &objects[..objects.len().min(MAX_PLACEMENTS).min(*room)];
    if shown.iter().all(|object| object.name == mesh.name) {
        return name_cell(&mesh.label());
    }
    *room -= shown.len();
    let rows = shown.iter().map(|object| {
        let drawn = object.unseen.map_or_else(|| grouped(object.most_drawn), |unseen| unseen.words().into());
        format!("<li>{} <i>{drawn}</i></li>", text(&object.name))
    });
    let more =
        (objects.len() > shown.len()).then(|| format!("<li>and {} more</li>", grouped(objects.len() - shown.len())));
    let rows: String = rows.chain(more).collect();
    format!("<td><details><summary>{}</summary><ol>{rows}</ol></details></td>", text(&mesh.label()))
}

/// `objects` are listed under their meshes.
fn blame_table(id: &str, blames: &[Blame], objects: &[Blame]) -> String {
    let (mut by_mesh, mut room) = (HashMap::<Option<&str>, Vec<&Blame>>::new(), 4 * MAX_ROWS);
    objects.iter().for_each(|object| by_mesh.entry(object.mesh.as_deref()).or_default().push(object));
    let most = blames.first().map_or(0, |first| first.most_drawn).max(1) as f64;
    let row = |blame: &Blame| {
        let note = match blame.unseen {
            Some(unseen) => number_cell(2.0 + f64::from(unseen as u8), &tag("neutral", unseen.words())),
            _ if blame.is_too_fine() => number_cell(1.0, &tag("warning", "under a pixel")),
            _ => number_cell(0.0, ""),
        };
        let drawn = blame.most_drawn as f64;
        vec![
            mesh_cell(blame, by_mesh.get(&Some(&*blame.name)).map_or(&[], |objects| objects), &mut room),
            number_cell(drawn, &(grouped(blame.most_drawn) + &bar(drawn / most))),
            count_cell(blame.mean_drawn.round() as usize),
            count_cell(blame.triangles),
            count_cell(blame.views),
            number_cell(blame.subpixel, &format!("{:.0}%", blame.subpixel * 100.0)),
            note,
        ]
    };
    let how_many = |is_so: fn(&Blame) -> bool| grouped(blames.iter().filter(|blame| is_so(blame)).count());
    let lead = format!(
        "{} in all. Hidden from the spots beside them: {}. Never drawn because the audit did not reach them, and so perhaps \
         seen in the game: {}. With triangles that are nearly always under a pixel: {}.",
        grouped(blames.len()),
        how_many(|blame| blame.unseen == Some(Unseen::Hidden)),
        how_many(|blame| blame.unseen == Some(Unseen::NotReached)),
        how_many(Blame::is_too_fine),
    );
    let head = ["Name", "Most drawn", "Mean drawn", "Triangles", "Views", "Under a pixel", "Note"];
    section(id, &capitalized(id), &lead, &table(&head, blames.iter().map(row)))
}

fn image_table(audit: &Audit) -> String {
    let most = audit.images.first().map_or(1, |first| first.bytes) as f64;
    let row = |ImageCost { file, width, height, bytes }: &ImageCost| {
        let (texels, bytes) = (f64::from(*width) * f64::from(*height), *bytes as f64);
        let megabytes = format!("{:.2} MB{}", bytes / f64::from(1 << 20), bar(bytes / most));
        vec![name_cell(file), number_cell(bytes, &megabytes), number_cell(texels, &format!("{width} × {height}"))]
    };
    let lead = "Every image that a used material names, uncompressed and with its mipmaps.";
    section("images", "Images", lead, &table(&["File", "On the device", "Size"], audit.images.iter().map(row)))
}

fn change_table(changes: &Changes) -> String {
    let row = |change: &CostChange| {
        let CostChange { triangles, most_drawn, .. } = change;
        let kind = tag(if change.is_worse() { "over" } else { "within" }, change.kind());
        let counts = [most_drawn.before, most_drawn.after, triangles.before, triangles.after].map(count_cell);
        let first =
            [name_cell(&change.label()), number_cell(most_drawn.after as f64 - most_drawn.before as f64, &kind)];
        first.into_iter().chain(counts).collect()
    };
    let head = ["Mesh", "Change", "Most drawn before", "Most drawn now", "Triangles before", "Triangles now"];
    let lead = "The meshes that were added, removed, edited or moved, the largest change first.";
    section("changes", "Since the baseline", lead, &table(&head, changes.meshes.iter().map(row)))
}

/// Escapes text for an element or an attribute. Whatever comes from a file must go through here.
fn text(raw: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(raw)).into_owned()
}

/// A bar that is `share` full.
fn bar(share: f64) -> String {
    format!(r#"<i class="bar" style="--share:{:.1}%"></i>"#, 100.0 * share.clamp(0.0, 1.0))
}

fn section(id: &str, title: &str, lead: &str, body: &str) -> String {
    format!("<section id=\"{id}\">\n<h2>{title}</h2>\n<p class=\"lead\">{lead}</p>\n{body}\n</section>\n")
}

/// `None` for a picture that JPEG cannot hold.
fn data_url(picture: &RgbImage) -> Option<String> {
    let mut jpeg = Vec::new();
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)).ok()?;
    Some(format!("data:image/jpeg;base64,{}", base64::engine::general_purpose::STANDARD.encode(jpeg)))
}
