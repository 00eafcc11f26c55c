//! The page from top to bottom.

use super::markup::{capitalized, text};
use super::{cards, plans, tables};
use crate::audit::{Audit, AuditCamera, Changes, CostedView};
use crate::frame::name_of;
use crate::world::World;
use image::RgbImage;

pub struct Page<'a> {
    /// The level's.
    pub name: &'a str,
    pub world: &'a World,
    pub audit: &'a Audit,
    pub changes: Option<&'a Changes>,
    /// Of the first of the worst places; none without an adapter.
    pub pictures: &'a [RgbImage],
    /// The command that opens a view in the window.
    pub command: &'a dyn Fn(&CostedView) -> String,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let Self { name, world, audit, changes, pictures, command } = *self;
        let (name, verdict) = (text(name), capitalized(&audit.verdict()));
        let mood = match audit.ok {
            false => "over",
            true if audit.has_budget() => "within",
            true => "neutral",
        };
        let facts = [Some(audit.coverage()), audit.omission()].into_iter().flatten();
        let facts: String = facts.map(|fact| format!("{}. ", capitalized(&fact))).collect();
        let sections = [
            cards::metrics(audit, changes),
            plans::section(audit, world),
            cards::places(audit, pictures, command),
            changes.map(tables::changes).unwrap_or_default(),
            tables::objects(audit),
            tables::materials(audit),
            tables::images(audit),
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
<nav><b>abtview audit</b><a href="#plans">Plans</a><a href="#places">Worst places</a><a href="#objects">Objects</a><a href="#materials">Materials</a><a href="#images">Images</a></nav>
<h1>{name} <span class="verdict {mood}">{verdict}</span></h1>
<p class="lead">{facts}</p>
</header>
<main>
{sections}</main>
<footer>Measured by abtview {version} at {width}×{height} with a field of view of {fov}° and <code>--cull {cull}</code>.
Coordinates are the file's own. A part is one object's triangles of one material. Lights are the most whose range reaches one visible point.</footer>
<script type="module">
{script}</script>
</body>
</html>
"##,
            style = include_str!("style.css"),
            script = include_str!("sort.js"),
            sections = sections.concat(),
            version = env!("CARGO_PKG_VERSION"),
            cull = name_of(&cull),
        )
    }
}
