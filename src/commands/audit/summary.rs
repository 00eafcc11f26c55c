//! An audit on one screen: 24 lines at most, of which only the last command may be over 80 columns.

use crate::audit::{Audit, Blame, Changes, Metric, ObjectChange, Shift, Spread, point_text, trend};
use crate::commands::output::table;
use crate::frame::grouped;
use crate::level::printable;

const COLUMNS: usize = 80;
const PLACES: usize = 3;
const LONGEST_NAME: usize = 24;

pub(super) fn text(name: &str, audit: &Audit, changes: Option<&Changes>, command: &str) -> String {
    let head = [Some(format!("{name}: {}", audit.verdict())), Some(audit.coverage()), audit.omission()];
    let lists = lists(audit).into_iter().chain(changes.into_iter().flat_map(changed_objects));
    let blocks = [
        head.into_iter().flatten().collect::<Vec<_>>().join("\n"),
        metrics(audit, changes),
        places(audit),
        lists.flatten().chain(["open the worst view:".into(), command.into()]).collect::<Vec<_>>().join("\n"),
    ];
    format!("{}\n{}", blocks[0], blocks[1..].join("\n\n"))
}

fn metrics(audit: &Audit, changes: Option<&Changes>) -> String {
    let none = || "-".to_string();
    let row = |metric: Metric| {
        let Some(&Spread { max, p95, median, budget, over }) = audit.metrics.get(metric) else {
            return [metric.name().into(), "automatic".into(), none(), none(), none(), none(), String::new()];
        };
        let shift = changes.and_then(|changes| changes.metrics.get(metric));
        let shift = shift.map(|shift| trend(Shift { before: shift.before.max, after: max })).unwrap_or_default();
        let [budget, over] = [budget, budget.map(|_| over)].map(|count| count.map_or_else(none, grouped));
        [metric.name().into(), grouped(max), grouped(p95), grouped(median), budget, over, shift]
    };
    let textures = [
        "texture-mb".into(),
        format!("{:.1}", audit.texture_mb),
        none(),
        none(),
        audit.texture_mb_budget.map_or_else(none, |budget| budget.to_string()),
        if audit.are_textures_over() {
            "all".into()
        } else {
            audit.texture_mb_budget.map_or_else(none, |_| "0".into())
        },
        changes.map(|changes| changes.texture_mb.trend()).unwrap_or_default(),
    ];
    let head = ["", "max", "p95", "median", "budget", "views over", changes.map_or("", |_| "change of max")];
    table([head.map(String::from)].into_iter().chain(Metric::ALL.map(row)).chain([textures]))
}

fn places(audit: &Audit) -> String {
    let rows = audit.worst.iter().take(PLACES).map(|place| {
        let cost = place.view.cost;
        let culprit = place.objects.first().map(|object| short(&object.name)).unwrap_or_default();
        let lights = cost.lights.map_or("-".into(), grouped);
        [point_text(place.view.eye), grouped(cost.triangles), grouped(cost.parts), lights, culprit]
    });
    table(
        [["worst places", "triangles", "parts", "lights", "dearest object"].map(String::from)].into_iter().chain(rows),
    )
}

fn lists(audit: &Audit) -> [Option<String>; 5] {
    let dearest = |blames: &[Blame]| {
        let drawn = blames.iter().filter(|blame| !blame.is_never_drawn());
        drawn.map(|blame| entry(&blame.name, &grouped(blame.most_drawn))).collect()
    };
    let objects_that = |is_so: fn(&Blame) -> bool| {
        let mut objects: Vec<&Blame> = audit.objects.iter().filter(|object| is_so(object)).collect();
        objects.sort_by_key(|object| std::cmp::Reverse(object.triangles));
        objects.iter().map(|object| entry(&object.name, &grouped(object.triangles))).collect()
    };
    let images = audit.images.iter().map(|image| {
        let file = image.file.rsplit(['/', '\\']).next().unwrap_or_default();
        entry(file, &format!("{:.1} MB", image.bytes as f64 / f64::from(1 << 20)))
    });
    [
        list("objects", dearest(&audit.objects)),
        list("materials", dearest(&audit.materials)),
        list("never drawn", objects_that(Blame::is_never_drawn)),
        list("under a pixel", objects_that(Blame::is_too_fine)),
        list("images", images.collect()),
    ]
}

fn changed_objects(changes: &Changes) -> [Option<String>; 2] {
    let describe = |change: &ObjectChange| {
        let Shift { before, after } = change.most_drawn;
        let amount = format!("{}{}", if change.is_worse() { '+' } else { '-' }, grouped(before.abs_diff(after)));
        let is_there_in_both = change.triangles.before.min(change.triangles.after) > 0;
        entry(&change.name, &if is_there_in_both { amount } else { format!("{amount}, {}", change.kind()) })
    };
    let those =
        |is_worse: bool| changes.objects.iter().filter(|change| change.is_worse() == is_worse).map(describe).collect();
    [list("worse", those(true)), list("better", those(false))]
}

fn entry(name: &str, figure: &str) -> String {
    format!("{} ({figure})", short(name))
}

/// A long name keeps its end, which is where an exporter's paths differ.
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
