//! An audit as text on one screen, and the command line that opens one of its views in the window.
//!
//! The text has 24 lines at most, and only that command may be wider than 80 columns.

use super::output::table;
use crate::audit::{
    Audit, AuditCamera, BeforeAfter, Blame, Changes, CostedView, Metric, MetricStats, ObjectChange, point_text,
};
use crate::frame::{Settings, grouped, name_of};
use crate::level::{Up, printable};
use crate::session::Session;
use crate::tree::BuildParams;
use crate::world::Name;
use std::path::Path;

const COLUMNS: usize = 80;
const PLACES: usize = 3;
const LONGEST_NAME: usize = 24;

pub(super) fn text(name: &str, audit: &Audit, changes: Option<&Changes>, command: &str) -> String {
    let head = [Some(format!("{name}: {}", audit.verdict())), Some(audit.coverage()), audit.unreached_floor()];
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
        let Some(&MetricStats { max, p95, median, budget, over }) = audit.metrics.get(metric) else {
            return [metric.name().into(), "automatic".into(), none(), none(), none(), none(), String::new()];
        };
        let trend = changes.and_then(|changes| changes.trend(metric)).unwrap_or_default();
        let [budget, over] = [budget, budget.map(|_| over)].map(|count| count.map_or_else(none, grouped));
        [metric.name().into(), grouped(max), grouped(p95), grouped(median), budget, over, trend]
    };
    let textures = [
        "texture-mb".into(),
        format!("{:.1}", audit.texture_mb),
        none(),
        none(),
        audit.texture_mb_budget.map_or_else(none, |budget| budget.to_string()),
        audit.texture_mb_budget.map_or("-", |_| if audit.are_textures_over() { "all" } else { "0" }).into(),
        changes.map(Changes::texture_trend).unwrap_or_default(),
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
    table([["worst places", "triangles", "parts", "lights", "worst object"].map(String::from)].into_iter().chain(rows))
}

fn lists(audit: &Audit) -> [Option<String>; 5] {
    let most_drawn = |blames: &[Blame]| {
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
        list("objects", most_drawn(&audit.objects)),
        list("materials", most_drawn(&audit.materials)),
        list("never drawn", objects_that(Blame::is_never_drawn)),
        list("under a pixel", objects_that(Blame::is_too_fine)),
        list("images", images.collect()),
    ]
}

fn changed_objects(changes: &Changes) -> [Option<String>; 2] {
    let describe = |change: &ObjectChange| {
        let BeforeAfter { before, after } = change.most_drawn;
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

/// The command that opens a view in the window. It names only what differs from the window's defaults.
pub(super) fn open_command(session: &Session, camera: &AuditCamera, view: &CostedView) -> String {
    let (request, usual) = (&session.request, AuditCamera { cull: Settings::default().cull, ..AuditCamera::default() });
    let point = |point: [f64; 3]| point.map(|value| (value + 0.0).to_string()).join(",");
    let named = |is_unusual: bool, value: String| is_unusual.then_some(value);
    // The up axis is named if it was given or guessed: `--eye` turns the guess off, and the scene file may differ.
    let up = session.world.coordinates.up;
    let options = [
        ("scene", request.load.scene.as_deref().map(quoted)),
        ("up", named(up != Up::Y || request.load.up.is_some(), name_of(&up))),
        ("hide", names(&session.filter().hide)),
        ("only", names(&session.filter().only)),
        ("eye", Some(point(view.eye))),
        ("target", Some(point(view.target))),
        ("cull", named(camera.cull != usual.cull, name_of(&camera.cull))),
        ("size", named(camera.size != usual.size, camera.size.map(|side| side.to_string()).join("x"))),
        ("fov", named(camera.fov != usual.fov, camera.fov.to_string())),
        ("near", camera.near.map(|near| near.to_string())),
        ("tree", named(camera.tree != usual.tree, name_of(&camera.tree))),
        ("quality", named(camera.quality != usual.quality, name_of(&camera.quality))),
        ("backfaces", named(camera.backfaces != usual.backfaces, name_of(&camera.backfaces))),
        (
            "leaf-size",
            named(request.params.leaf_size != BuildParams::default().leaf_size, request.params.leaf_size.to_string()),
        ),
    ];
    // A name that starts with a hyphen would be read as an option. `--eye` and `--target` expect minus signs.
    let option = |(name, value): (&str, Option<String>)| {
        let is_hyphenated = value.as_ref()?.trim_start_matches(['\'', '"']).starts_with('-');
        let joint = if is_hyphenated && !matches!(name, "eye" | "target") { '=' } else { ' ' };
        Some(format!("--{name}{joint}{}", value?))
    };
    let level = request.level.as_deref().map(|level| {
        let is_hyphenated = level.to_string_lossy().starts_with('-');
        quoted(&Path::new(if is_hyphenated { "." } else { "" }).join(level))
    });
    let words = ["abtview".into()].into_iter().chain(level).chain(options.into_iter().filter_map(option));
    words.collect::<Vec<String>>().join(" ")
}

fn names(names: &[Name]) -> Option<String> {
    let names: Vec<&str> = names.iter().map(|(Name::Pattern(name) | Name::Object(name))| &**name).collect();
    (!names.is_empty()).then(|| quoted(Path::new(&names.join(","))))
}

fn quoted(path: &Path) -> String {
    let path = printable(&path.to_string_lossy());
    shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
}
