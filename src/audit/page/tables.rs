//! The tables, which sort.js sorts by the column that is clicked.

use super::markup::{bar, section, text};
use crate::audit::{Audit, Blame, Changes, ObjectChange};
use crate::frame::grouped;
use crate::level::ImageCost;

/// A browser sorts this many at once.
const MOST_ROWS: usize = 3000;

fn table(head: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    if rows.len() == 0 {
        return "<p>There are none.</p>".into();
    }
    let left_out =
        rows.len().checked_sub(MOST_ROWS + 1).map(|more| format!("<p>The JSON has {} more.</p>", grouped(more + 1)));
    let head: String = head.iter().map(|title| format!("<th><button>{title}</button></th>")).collect();
    let rows: String = rows.take(MOST_ROWS).map(|cells| format!("<tr>{}</tr>\n", cells.concat())).collect();
    let table = format!("<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table>");
    format!("<div class=\"scroll\">{table}</div>{}", left_out.unwrap_or_default())
}

fn name(name: &str) -> String {
    format!("<td>{}</td>", text(name))
}

/// It is sorted by `value`.
fn figure(value: f64, shown: &str) -> String {
    format!(r#"<td data-value="{value}">{shown}</td>"#)
}

fn count(count: usize) -> String {
    figure(count as f64, &grouped(count))
}

fn tag(mood: &str, words: &str) -> String {
    format!(r#"<span class="tag {mood}">{words}</span>"#)
}

pub(super) fn objects(audit: &Audit) -> String {
    blames("objects", "Objects", &audit.objects)
}

pub(super) fn materials(audit: &Audit) -> String {
    blames("materials", "Materials", &audit.materials)
}

fn blames(id: &str, title: &str, blames: &[Blame]) -> String {
    let most = blames.first().map_or(0, |first| first.most_drawn).max(1) as f64;
    let row = |blame: &Blame| {
        let note = match blame {
            _ if blame.is_never_drawn() => figure(2.0, &tag("neutral", "never drawn")),
            _ if blame.is_too_fine() => figure(1.0, &tag("warning", "under a pixel")),
            _ => figure(0.0, ""),
        };
        let drawn = blame.most_drawn as f64;
        vec![
            name(&blame.name),
            figure(drawn, &(grouped(blame.most_drawn) + &bar(drawn / most))),
            count(blame.mean_drawn.round() as usize),
            count(blame.triangles),
            count(blame.views),
            figure(blame.subpixel, &format!("{:.0}%", blame.subpixel * 100.0)),
            note,
        ]
    };
    let how_many = |is_so: fn(&Blame) -> bool| grouped(blames.iter().filter(|blame| is_so(blame)).count());
    let lead = format!(
        "{} in all. Never drawn from any spot: {}. With triangles that are nearly always under a pixel: {}.",
        grouped(blames.len()),
        how_many(Blame::is_never_drawn),
        how_many(Blame::is_too_fine),
    );
    let head = ["Name", "Most drawn", "Mean drawn", "Triangles", "Views", "Under a pixel", "Note"];
    section(id, title, &lead, &table(&head, blames.iter().map(row)))
}

pub(super) fn images(audit: &Audit) -> String {
    let most = audit.images.first().map_or(1, |first| first.bytes) as f64;
    let row = |ImageCost { file, width, height, bytes }: &ImageCost| {
        let (texels, bytes) = (f64::from(*width) * f64::from(*height), *bytes as f64);
        let megabytes = format!("{:.2} MB{}", bytes / f64::from(1 << 20), bar(bytes / most));
        vec![name(file), figure(bytes, &megabytes), figure(texels, &format!("{width} × {height}"))]
    };
    let lead = "Uncompressed and with their mipmaps, as abtview uploads them.";
    section("images", "Images", lead, &table(&["File", "On the device", "Size"], audit.images.iter().map(row)))
}

pub(super) fn changes(changes: &Changes) -> String {
    let row = |change: &ObjectChange| {
        let ObjectChange { triangles, most_drawn, .. } = change;
        let kind = tag(if change.is_worse() { "over" } else { "within" }, change.kind());
        let counts = [most_drawn.before, most_drawn.after, triangles.before, triangles.after].map(count);
        let first = [name(&change.name), figure(most_drawn.after as f64 - most_drawn.before as f64, &kind)];
        first.into_iter().chain(counts).collect()
    };
    let head = ["Object", "Change", "Most drawn before", "Most drawn now", "Triangles before", "Triangles now"];
    let lead = "The objects whose cost has changed, the most first.";
    section("changes", "Since the baseline", lead, &table(&head, changes.objects.iter().map(row)))
}
