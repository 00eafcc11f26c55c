//! `abtview info`: what is in a level, what is wrong with it, and what its trees look like.

use super::args::LevelArgs;
use super::opening;
use super::output::{Failure, report, table};
use crate::audit::TextureMetric;
use crate::frame::{milliseconds, name_of};
use crate::geometry::Aabb;
use crate::level::scene::transparency_name;
use crate::level::{ImageCost, printable, widen};
use crate::survey::{Survey, SurveyOptions};
use crate::tree::{Forest, PlacementTree, TreeKind};
use crate::world::{Filter, Inventory};
use clap::Args;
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
    stored_triangles: usize,
    placements: usize,
    vertices: usize,
    area: f64,
    bounds: [[f64; 3]; 2],
    up: String,
    eye_height: f64,
    textures: usize,
    materials: Vec<MaterialInfo<'a>>,
    meshes: Vec<MeshInfo<'a>>,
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
struct MeshInfo<'a> {
    name: &'a str,
    triangles: usize,
    placements: usize,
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
    let whole = Arc::new(opened.world);
    let world = whole.filtered(&Filter { hide: opened.scene.hide.clone(), only: Vec::new() });
    let (trees, build_time) = match args.tree {
        TreeKind::Abt => (PlacementTree::clone(world.trees(TreeKind::Abt)), world.build_time),
        TreeKind::Octree => world.rebuild(TreeKind::Octree),
    };
    let forests = || trees.meshes().iter().map(|mesh| &*mesh.forest).chain([&**trees.forest()]);
    let total = started.elapsed();

    let in_file = |bounds: Aabb| {
        let [a, b] = [bounds.min, bounds.max].map(|corner| world.coordinates.to_file(corner));
        [a.min(b).to_array(), a.max(b).to_array()]
    };
    let inventory = Inventory::new(&world, TreeKind::Abt);
    let meshes = world.outline.meshes.iter().zip(&inventory.meshes).filter(|(_, shown)| shown.placements > 0);
    let meshes = meshes.map(|(mesh, shown)| MeshInfo {
        name: &mesh.name,
        triangles: shown.triangles,
        placements: shown.placements,
    });
    // Only the JSON has the objects' boxes, which take seconds where there are very many.
    let bounds = if args.json { inventory.object_bounds(&trees) } else { vec![Aabb::EMPTY; inventory.objects.len()] };
    let objects =
        inventory.objects.iter().zip(bounds).filter(|(object, _)| object.triangles > 0).map(|(object, bounds)| {
            ObjectInfo { name: &object.name, triangles: object.triangles, bounds: in_file(bounds) }
        });
    let materials =
        world.materials.iter().zip(inventory.material_triangles(&world)).filter(|&(_, triangles)| triangles > 0);
    let materials = materials.map(|(material, triangles)| MaterialInfo {
        name: &material.name,
        triangles,
        diffuse: material.look.diffuse.to_array(),
        opacity: material.look.opacity,
        transparency: transparency_name(material.look.transparency),
        texture: material.color_file.as_deref(),
    });
    let eye_height = request.eye_height.or(opened.scene.eye_height);
    let survey = Survey::new(whole.clone(), SurveyOptions { eye_height, aspect: 1.0 });
    let views = if opened.scene.bookmarks.is_empty() { &world.authored.cameras } else { &opened.scene.bookmarks };
    let own_lights = Some(world.authored.lights.len()).filter(|&count| count > 0);
    let eye_height = widen(survey.eye_height());
    let info = Info {
        cached: world.cache.has_served_all(),
        format: world.format.name(),
        triangles: world.triangle_count(),
        stored_triangles: meshes.clone().map(|mesh| mesh.triangles).sum(),
        placements: meshes.clone().map(|mesh| mesh.placements).sum(),
        vertices: world.vertex_count(),
        area: world.shown(TreeKind::Abt).sum(&world.extent.bounds, |triangle| triangle.area()),
        bounds: in_file(world.extent.bounds),
        up: name_of(&world.coordinates.up),
        eye_height,
        textures: opened.report.image_count,
        materials: materials.collect(),
        meshes: meshes.collect(),
        objects: objects.collect(),
        images: &opened.report.images,
        views: views.iter().map(|view| &*view.name).collect(),
        lights: opened.scene.lights.as_ref().map(Vec::len).or(own_lights),
        warnings: &opened.report.warnings,
        tree: TreeInfo {
            kind: args.tree,
            trees: forests().map(|forest| forest.roots().count()).sum(),
            nodes: forests().map(|forest| forest.nodes().len()).sum(),
            leaves: forests().map(Forest::leaf_count).sum(),
            depth: forests().map(Forest::depth).max().unwrap_or_default(),
            leaf_size: request.params.leaf_size,
        },
        ms: InfoTimes {
            parse: milliseconds(opened.report.times.parse),
            textures: milliseconds(opened.report.times.textures),
            build: milliseconds(build_time),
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
        (
            "meshes",
            format!("{} of {} triangles, in {} placements", info.meshes.len(), info.stored_triangles, info.placements),
        ),
        ("objects", info.objects.len().to_string()),
        (
            "textures",
            format!(
                "{}, {:.1} MB with those that are not drawn",
                info.textures,
                TextureMetric::Uncompressed.of(info.images)
            ),
        ),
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
