//! An audit as text on one screen: 24 lines, in which lists are cut to 80 columns.

use super::output::table;
use crate::audit::{Audit, Blame, Changes, CostChange, Metric, MetricStats, TextureMetric, Unseen, point_text};
use crate::frame::grouped;
use crate::level::printable;
use crate::slim::SlimSort;

const ROWS: usize = 24;
const COLUMNS: usize = 80;
const PLACES: usize = 3;
const LONGEST_NAME: usize = 24;

/// Where there is too much to say, the least important lines go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    Filler,
    Detail,
    Finding,
    Needed,
}

/// `hides` is what the scene file hides, and `command` opens the worst view.
pub(super) fn text(name: &str, audit: &Audit, changes: Option<&Changes>, hides: &[String], command: &str) -> String {
    use Importance::*;
    let caveat = audit.caveat().map(|caveat| format!("; {caveat}")).unwrap_or_default();
    let blocks = [
        (Needed, vec![Some(format!("{name}: {}{caveat}", audit.verdict())), audit.floor_advice(), blame(audit)]),
        (Needed, advice(audit, hides)),
        (Detail, vec![Some(audit.coverage())]),
        (Filler, vec![audit.unreached_floor(), Some(String::new())]),
        (Needed, vec![Some(metrics(audit, changes))]),
        (Filler, vec![Some(String::new())]),
        (Detail, vec![Some(places(audit))]),
        (Finding, wasted(audit).into()),
        (Filler, largest(audit).into()),
        (Needed, changes.map(changed_meshes).unwrap_or_default().into()),
        (Needed, vec![Some("open the worst view:".into()), Some(command.into())]),
    ];
    let mut lines: Vec<(Importance, &str)> = Vec::new();
    for (importance, block) in &blocks {
        lines.extend(block.iter().flatten().flat_map(|text| text.split('\n')).map(|line| (*importance, line)));
    }
    while lines.len() > ROWS {
        lines.remove((0..lines.len()).rev().min_by_key(|&index| lines[index].0).unwrap_or_default());
    }
    lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}

fn blame(audit: &Audit) -> Option<String> {
    let mut meshes = audit.leading_meshes();
    let add = |line: &mut String, next: String| {
        *line = format!("{line}; {next}");
        (line.chars().count() <= COLUMNS).then(|| line.clone())
    };
    let first = format!("{} of the worst view", meshes.next()?);
    meshes.scan(first.clone(), add).last().or(Some(first))
}

fn advice(audit: &Audit, hides: &[String]) -> Vec<Option<String>> {
    let fixes = audit.fixes.iter().map(|fix| {
        let saving = if fix.saves > 0 { format!("saves {}", grouped(fix.saves)) } else { "for other views".into() };
        let fine = if fix.is_too_fine { ", under a pixel" } else { "" };
        format!("{:.0}% of {} ({saving}{fine})", 100.0 * fix.keep, short(&fix.mesh))
    });
    let lights = audit.crowded_lights().iter().flat_map(|place| &place.light_names).map(|name| short(name)).collect();
    vec![
        list("to fix, keep", fixes.collect()),
        (!audit.fixes_suffice)
            .then(|| "that is not enough: no mesh goes below a tenth, and some views stay over".into()),
        list("lights at once", lights),
        audit.hide_line(hides).map(|line| format!("not drawn in the game? for the scene file: {}", printable(&line))),
    ]
}

fn metrics(audit: &Audit, changes: Option<&Changes>) -> String {
    let none = || "-".to_string();
    let row = |metric: Metric| {
        let Some(&MetricStats { max, p95, median, budget, over }) = audit.metrics.get(metric) else {
            return [metric.name().into(), "automatic".into(), none(), none(), none(), none(), String::new()];
        };
        let trend = changes.and_then(|changes| changes.trend(metric)).unwrap_or_default();
        let [budget, over] = [budget, budget.map(|_| over)].map(|count| count.map_or_else(none, grouped));
        [metric.name().into(), grouped(max), grouped(p95), grouped(median), budget, over, trend]
    };
    let textures = TextureMetric::ALL.map(|metric| {
        let limit = metric.limit(&audit.budget);
        [
            metric.name().into(),
            format!("{:.1}", metric.of(&audit.images)),
            none(),
            none(),
            limit.map_or_else(none, |limit| limit.to_string()),
            limit.map_or("-", |_| if audit.are_textures_over(metric) { "all" } else { "0" }).into(),
            changes.map(|changes| changes.texture_trend(metric)).unwrap_or_default(),
        ]
    });
    let head = ["", "max", "p95", "median", "budget", "over", changes.map_or("", |_| "change of max")];
    table([head.map(String::from)].into_iter().chain(Metric::ALL.map(row)).chain(textures))
}

fn places(audit: &Audit) -> String {
    let rows = audit.worst.iter().take(PLACES).map(|place| {
        let cost = place.view.cost;
        let culprit = place.culprits.meshes.first().map(|mesh| short(&mesh.label())).unwrap_or_default();
        let lights = cost.lights.map_or("-".into(), grouped);
        [point_text(place.view.eye), grouped(cost.triangles), grouped(cost.parts), lights, culprit]
    });
    table([["worst places", "triangles", "parts", "lights", "worst mesh"].map(String::from)].into_iter().chain(rows))
}

/// What is never drawn, or too fine to be seen.
fn wasted(audit: &Audit) -> [Option<String>; 3] {
    let those = |blames: &[Blame], is_so: fn(&Blame) -> bool| {
        let mut blames: Vec<&Blame> = blames.iter().filter(|blame| is_so(blame)).collect();
        blames.slim_sort_by_key(|blame| std::cmp::Reverse(blame.all_triangles()));
        blames.iter().map(|blame| entry(&blame.label(), &grouped(blame.all_triangles()))).collect()
    };
    [
        list("under a pixel", those(&audit.meshes, Blame::is_too_fine)),
        list(Unseen::Hidden.words(), those(&audit.objects, |object| object.unseen == Some(Unseen::Hidden))),
        list(Unseen::NotReached.words(), those(&audit.objects, |object| object.unseen == Some(Unseen::NotReached))),
    ]
}

fn largest(audit: &Audit) -> [Option<String>; 2] {
    let materials = audit.materials.iter().filter(|material| material.views > 0);
    let images = audit.images.iter().map(|image| {
        let file = image.file.rsplit(['/', '\\']).next().unwrap_or_default();
        entry(file, &format!("{:.1} MB", image.bytes as f64 / f64::from(1 << 20)))
    });
    [
        list("materials", materials.map(|material| entry(&material.name, &grouped(material.most_drawn))).collect()),
        list("images", images.collect()),
    ]
}

/// With the change in their triangles.
fn changed_meshes(changes: &Changes) -> [Option<String>; 2] {
    let describe = |change: &CostChange| match (change.kind(), change.all_triangles().signed()) {
        ("worse" | "better", amount) => entry(&change.label(), &amount),
        ("moved", _) => entry(&change.label(), "moved"),
        (kind, amount) => entry(&change.label(), &format!("{amount}, {kind}")),
    };
    let those =
        |is_worse: bool| changes.meshes.iter().filter(|change| change.is_worse() == is_worse).map(describe).collect();
    [list("worse", those(true)), list("better", those(false))]
}

fn entry(name: &str, figure: &str) -> String {
    format!("{} ({figure})", short(name))
}

/// Shortens a long name. It keeps the end, because exporters' names often differ only there.
fn short(name: &str) -> String {
    let name = printable(name);
    match name.chars().count().checked_sub(LONGEST_NAME + 1) {
        Some(excess) => ['…'].into_iter().chain(name.chars().skip(excess + 2)).collect(),
        None => name,
    }
}

/// As many entries as fit on a line, and how many more there are.
fn list(title: &str, entries: Vec<String>) -> Option<String> {
    let line = |shown: usize| {
        let more =
            if shown < entries.len() { format!(", {} more", grouped(entries.len() - shown)) } else { String::new() };
        format!("{title:<15}{}{more}", entries[..shown].join(", "))
    };
    let fitting = (2..=entries.len()).take_while(|&shown| line(shown).chars().count() <= COLUMNS).last();
    (!entries.is_empty()).then(|| line(fitting.unwrap_or(1)))
}
