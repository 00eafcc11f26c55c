//! `abtview info`: what is in a level, what is wrong with it, and what its trees look like.

use super::args::LevelArgs;
use super::opening;
use super::output::{Failure, report, table};
use crate::audit::texture_mb;
use crate::frame::{milliseconds, name_of};
use crate::geometry::{Aabb, Triangle};
use crate::level::scene::transparency_name;
use crate::level::{ImageCost, printable, widen};
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::world::Inventory;
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;
use std::time::Instant;

#[derive(Args)]
pub(super) struct InfoArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The kind of tree to describe
    #[arg(long, default_value = "abt")]
    tree: TreeKind,
    #[command(flatten)]
    level: LevelArgs,
}

#[derive(Serialize)]
struct Info<'a> {
    format: &'static str,
    cached: bool,
    triangles: usize,
    vertices: usize,
    area: f64,
    bounds: [[f64; 3]; 2],
    up: String,
    eye_height: f64,
    textures: usize,
    materials: Vec<MaterialInfo<'a>>,
    objects: Vec<ObjectInfo<'a>>,
    images: &'a [ImageCost],
    views: Vec<&'a str>,
    /// `None` if the level has none, so that the viewer places its own.
    lights: Option<usize>,
    warnings: &'a [String],
    tree: TreeInfo,
    ms: InfoTimes,
}

#[derive(Serialize)]
struct MaterialInfo<'a> {
    name: &'a str,
    triangles: usize,
    diffuse: [f32; 3],
    opacity: f32,
    transparency: &'static str,
    texture: Option<&'a str>,
}

#[derive(Serialize)]
struct ObjectInfo<'a> {
    name: &'a str,
    triangles: usize,
    bounds: [[f64; 3]; 2],
}

#[derive(Serialize)]
struct TreeInfo {
    kind: TreeKind,
    trees: usize,
    nodes: usize,
    leaves: usize,
    depth: usize,
    leaf_size: u32,
}

#[derive(Serialize)]
struct InfoTimes {
    parse: f64,
    textures: f64,
    build: f64,
    total: f64,
}

pub(super) fn run(args: &InfoArgs) -> Result<(), Failure> {
    let started = Instant::now();
    let request = args.level.request(true);
    let opened = opening::open(&request)?;
    let world = Arc::new(opened.world);
    let mesh = world.mesh(args.tree);
    let forest = &mesh.forest;
    let total = started.elapsed();

    // Summed in chunks of a fixed size, so that the figure does not depend on the threads.
    let area_of = |triangles: &[[u32; 3]]| {
        triangles.iter().map(|&indices| Triangle::indexed(&world.positions, indices).area()).sum::<f64>()
    };
    let areas: Vec<f64> = forest.triangles().par_chunks(1 << 16).map(area_of).collect();
    let in_file = |bounds: Aabb| {
        let [a, b] = [bounds.min, bounds.max].map(|corner| world.coordinates.to_file(corner));
        [a.min(b).to_array(), a.max(b).to_array()]
    };
    let inventory = Inventory::new(&world, args.tree);
    let objects = inventory.objects.iter().map(|object| ObjectInfo {
        name: &object.name,
        triangles: object.triangles,
        bounds: in_file(object.bounds),
    });
    let materials = world.materials.iter().map(|material| MaterialInfo {
        name: &material.name,
        triangles: material.triangles,
        diffuse: material.look.diffuse.to_array(),
        opacity: material.look.opacity,
        transparency: transparency_name(material.look.transparency),
        texture: material.color_file.as_deref(),
    });
    let eye_height = request.eye_height.or(opened.scene.eye_height);
    let survey = Survey::new(world.clone(), SurveyOptions { eye_height, aspect: 1.0 });
    let views = if opened.scene.views.is_empty() { &world.authored.cameras } else { &opened.scene.views };
    let own_lights = Some(world.authored.lights.len()).filter(|&count| count > 0);
    let eye_height = widen(survey.eye_height());
    let info = Info {
        cached: world.cache.has_served_all(),
        format: world.format.name(),
        triangles: world.triangle_count(),
        vertices: world.positions.len(),
        area: areas.iter().sum(),
        bounds: in_file(world.extent.bounds),
        up: name_of(&world.coordinates.up),
        eye_height,
        textures: opened.report.image_count,
        materials: materials.collect(),
        objects: objects.collect(),
        images: &opened.report.images,
        views: views.iter().map(|view| &*view.name).collect(),
        lights: opened.scene.lights.as_ref().map(Vec::len).or(own_lights),
        warnings: &opened.report.warnings,
        tree: TreeInfo {
            kind: forest.kind(),
            trees: forest.roots().count(),
            nodes: forest.nodes().len(),
            leaves: forest.leaf_count(),
            depth: forest.depth(),
            leaf_size: forest.leaf_size(),
        },
        ms: InfoTimes {
            parse: milliseconds(opened.report.times.parse),
            textures: milliseconds(opened.report.times.textures),
            build: milliseconds(mesh.build_time),
            total: milliseconds(total),
        },
    };
    report(&info, args.json, text)
}

fn text(info: &Info) -> String {
    let TreeInfo { kind, trees, nodes, leaves, depth, leaf_size } = info.tree;
    let leaves = format!("{leaves} leaves of at most {leaf_size} triangles");
    let InfoTimes { parse, textures, build, total } = info.ms;
    let times = format!("parse {parse:.1} ms, textures {textures:.1} ms, build {build:.1} ms, total {total:.1} ms");
    let facts = [
        ("format", info.format.into()),
        ("triangles", format!("{} on {} vertices", info.triangles, info.vertices)),
        ("area", format!("{}", info.area as f32)),
        ("bounds", format!("{:?} to {:?}", info.bounds[0], info.bounds[1])),
        ("up", info.up.clone()),
        ("eye height", info.eye_height.to_string()),
        ("objects", info.objects.len().to_string()),
        ("textures", format!("{}, {:.1} MB with those that are not drawn", info.textures, texture_mb(info.images))),
        ("views", if info.views.is_empty() { "none saved".into() } else { printable(&info.views.join(", ")) }),
        ("lights", info.lights.map_or("automatic".into(), |count| count.to_string())),
        ("warnings", info.warnings.len().to_string()),
        ("tree", format!("{}: {trees} trees, {nodes} nodes, {leaves}, depth {depth}", name_of(&kind))),
        ("time", times + if info.cached { ", from the cache" } else { "" }),
    ];
    let rows = info.materials.iter().map(|material| {
        let [red, green, blue] = material.diffuse;
        [
            material.name.into(),
            material.triangles.to_string(),
            format!("{red:.2} {green:.2} {blue:.2}"),
            format!("{:.2}", material.opacity),
            material.transparency.into(),
            material.texture.unwrap_or_default().into(),
        ]
    });
    let head = ["material", "triangles", "diffuse", "opacity", "drawn as", "texture"].map(String::from);
    format!(
        "{}\n{}",
        facts.map(|(name, value)| format!("{name:<10} {value}\n")).concat(),
        table([head].into_iter().chain(rows))
    )
}
