//! A program written against the released library, as a user would write it. A struct literal or an
//! exhaustive match here stops compiling if its type grows, so this file is added to and never adapted.

use abtview::camera::{Lens, Pose, View};
use abtview::geometry::{Aabb, Frustum, Plane, PlaneMask, Ray, Side, Sphere, Triangle};
use abtview::glam::{DVec3, Mat4, UVec2, Vec2, Vec3};
use abtview::level::{
    Attributes, Coordinates, Disk, FileSource, Geometry, Level, Light, LoadError, LoadOptions, LoadTimes, Look, Map,
    Material, MemoryFiles, Orbit, Parts, Progress, SavedView, SceneFile, Stage, Stream, Texture, TextureKind,
    Transparency, Up, limits, load, load_from,
};
use abtview::tree::{Batch, BuildError, BuildParams, Forest, Hit, InvalidForest, Mesh, Node, SplitWeights, TreeKind};
use abtview::visibility::{
    BlendOrder, CullMode, CullOptions, CullStats, Culler, Draw, DrawList, Fate, Scene, Simd, Surface,
};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The place of a value among the patterns, which must be all that its type has.
macro_rules! place {
    ($value:expr; $($pattern:pat => $place:literal),+) => { match $value { $($pattern => $place),+ } };
}

fn is_shareable<T: Send + Sync + std::fmt::Debug>(_: &T) -> bool {
    true
}

#[test]
fn geometry() {
    let bounds = Aabb { min: Vec3::ZERO, max: Vec3::ONE };
    assert_eq!(Aabb::EMPTY.union(&Aabb::around(bounds.corners())), bounds);
    assert!(
        bounds.contains(&bounds) && bounds.center() * 2.0 == bounds.size() && bounds.distance_squared(Vec3::X) == 0.0
    );

    let plane = Plane { normal: Vec3::X, offset: -2.0 };
    assert!(plane.excludes(&bounds) && plane.distance(Vec3::ZERO) == -2.0);
    assert_eq!(place!(plane.classify(&bounds); Side::Behind => 0, Side::Across => 1, Side::InFront => 2), 0);
    let frustum = Frustum::from_matrix(Mat4::IDENTITY).translated(Vec3::ZERO);
    let mask: PlaneMask = frustum.all_planes();
    assert!(!mask.is_empty() && mask.len() == frustum.planes().len() && mask.indices().count() == 6);
    assert!(frustum.classify(&bounds, mask, &mut 0_usize).is_some() && !frustum.excludes(&bounds));
    assert_eq!(frustum.distance_outside(Vec3::X * 3.0), 2.0);

    let triangle = Triangle([Vec3::ZERO, Vec3::X, Vec3::Y]);
    assert_eq!(Triangle::indexed(&triangle.0, [0, 1, 2]).area(), 0.5_f64);
    assert!(triangle.scaled_normal() == Vec3::Z && triangle.closest_point(Vec3::Z) == Vec3::ZERO);
    let ray = Ray { origin: triangle.center() + Vec3::Z, direction: Vec3::NEG_Z };
    assert!(ray.hits(&triangle) == Some(1.0) && ray.enters(&triangle.bounds()).is_some() && ray.at(1.0).z == 0.0);
    let sphere = Sphere { center: Vec3::Z, radius: 1.5 };
    assert!(sphere.touches_box(&bounds) && sphere.touches_triangle(&triangle));
}

#[test]
fn trees_and_culling() -> Result<(), Box<dyn std::error::Error>> {
    let corners = |size: f32, z| [Vec3::new(-size, -size, z), Vec3::new(size, -size, z), Vec3::new(0.0, size, z)];
    let positions = [corners(50.0, -5.0), corners(1.0, -9.0), corners(1.0, -2.0)].concat();
    let mesh = Mesh { positions: &positions, triangles: &[[0, 1, 2], [3, 4, 5], [6, 7, 8]], materials: &[0, 1, 2] };
    let mut params = BuildParams::with_leaf_size(1);
    params.weights = SplitWeights { axis: 0.1, volume: 0.1, balance: 0.1, straddle: 0.1, area: 1.0, fill: 0.1 };
    (params.growth, params.samples, params.simd) = (0.1_f32, Mesh::MAX_TRIANGLES, false);
    assert_ne!(SplitWeights::FLEISZ, SplitWeights::default());
    assert_eq!(Forest::build(TreeKind::Octree, &mesh, &BuildParams::with_leaf_size(0)), Err(BuildError::ZeroLeafSize));
    let forest = Forest::build(TreeKind::Abt, &mesh, &params)?;
    let checked: Result<(), InvalidForest> = forest.validate(&mesh);
    checked?;
    assert_eq!(place!(forest.kind(); TreeKind::Abt => 0, TreeKind::Octree => 1), 0);
    assert_eq!((forest.leaf_size(), forest.leaf_count(), forest.depth()), (params.leaf_size, 3_usize, 1_usize));
    let (Node { bounds, .. }, Batch { material, triangles, .. }) = (forest.nodes()[0], &forest.batches()[0]);
    assert!(bounds == *forest.leaf_bounds(0) && forest.bounds().contains(&bounds) && *material == 0_u32);
    assert!(forest.triangles_in(triangles) == &forest.triangles()[..1] && forest.sources() == [0, 1, 2]);
    assert!(forest.roots().eq(0..3) && forest.children(0).count() == 0 && forest.leaf_batches(0).count() == 1);
    forest.visit(|node: u32, depth: usize| forest.is_leaf(node) && depth < 2);
    assert_eq!((forest.leaf_node(1), forest.node_after(1), forest.leaves_below(1)), (1, 2, 1..2));

    let pose = Pose { eye: Vec3::ZERO, yaw: 0.0, pitch: 0.0 };
    assert_eq!(
        Pose::looking_at(Vec3::ZERO, pose.forward()).rotation(),
        Pose::looking_along(Vec3::ZERO, Vec3::NEG_Z).rotation()
    );
    let view = View::new(&pose, &Lens { fov: 1.0, near: 0.1, size: UVec2::new(64, 64) });
    let same = View::from_matrices(Mat4::IDENTITY, view.clip_from_relative(), view.size());
    assert!((same.near() - 0.1).abs() < 1e-6 && same.eye() == view.eye() && same.forward() == Vec3::NEG_Z);
    assert!(same.focal_length() > 32.0 && !same.frustum().excludes(&bounds));
    let ray = view.ray_through(Vec2::splat(32.0));
    let Some(Hit { distance, triangle, material, leaf, .. }) = forest.cast_ray(&positions, &ray, 99.0) else {
        panic!()
    };
    assert_eq!((distance, triangle, material, leaf), (2.0_f32, 2_u32, 2_u32, 2_u32));
    assert_eq!(forest.cast_ray_where(&positions, &ray, 99.0, |_| false), None);
    let sphere = Sphere { center: Vec3::ZERO, radius: 3.0 };
    assert!(forest.leaves_in_sphere(sphere).eq([2]) && forest.triangles_in_sphere(&positions, sphere).eq([2]));

    let scene = Scene {
        forest: &forest,
        positions: &positions,
        surfaces: &[Surface::Solid, Surface::CutOut, Surface::Blended],
    };
    assert_eq!(
        place!(scene.surface(1); Surface::Solid => 0, Surface::CutOut => 1, Surface::Blended => 2, Surface::Hidden => 3),
        1
    );
    let mut options = CullOptions::new(CullMode::Occlusion);
    (options.multisampled, options.one_sided, options.occluder_budget, options.smallest_occluder) =
        (true, true, 9_usize, 1.0_f32);
    assert_eq!(place!(options.mode; CullMode::None => 0, CullMode::Frustum => 1, CullMode::Occlusion => 2), 2);
    assert_eq!(place!(options.simd; Simd::Native => 0, Simd::Portable => 1, Simd::Off => 2), 0);
    let mut culler = Culler::default();
    let list: &DrawList = culler.cull(&scene, &view, &options);
    let glass = Draw { material: 2, triangles: 2..3 };
    assert_eq!((list.draws().len(), list.triangles(), list.batches(), glass.indices()), (2, 2_usize, 2_usize, 6..9));
    let CullStats { plane_tests, triangles_in_frustum, occluders, occlusion_tests, .. } = *culler.stats();
    assert!(plane_tests > 0 && triangles_in_frustum == 3_usize && occluders == 1 && occlusion_tests > 0);
    assert_eq!(place!(culler.fate(&forest, 1); Fate::Outside => 0, Fate::Occluded => 1, Fate::Kept => 2), 1);
    let mut order = BlendOrder::new(&scene);
    assert_eq!(order.sort(culler.list(), view.eye()), [glass]);
    assert_eq!(order.is_by_triangle(), order.draws().len() <= BlendOrder::MOST_SORTED_TRIANGLES);
    assert!(culler.kept_leaves().eq([0, 2]) && is_shareable(&culler) && is_shareable(&forest) && is_shareable(&order));
    Ok(())
}

#[test]
fn a_games_own_things() {
    use abtview::{camera::ClipDepth, visibility::AutoCull, visibility::Occluder};
    let view = View::with_depth(Mat4::IDENTITY, Mat4::IDENTITY, UVec2::splat(64), ClipDepth::ZeroToOne);
    let corners = [Vec3::new(-9.0, -9.0, 0.5), Vec3::new(9.0, -9.0, 0.5), Vec3::new(0.0, 9.0, 0.5)];
    let door: Occluder = Occluder::new(&corners, &[[0, 1, 2]], Mat4::IDENTITY);
    assert!(is_shareable(&door) && is_shareable(&view) && is_shareable(&AutoCull::new(AutoCull::SOFTWARE)));
    let forest = Forest::build(TreeKind::Abt, &Mesh::from_arrays(&[], &[], &[]), &BuildParams::default()).unwrap();
    let (mut culler, mut options) = (Culler::default(), CullOptions::new(CullMode::Occlusion));
    (options.work_budget, options.second_core, options.defers_back_faces) = (1000_usize, false, false);
    let _: &DrawList = culler.cull_with_occluders(&Scene::from_arrays(&forest, &[], &[]), &view, &options, &[door]);
    let boxes = [0.2, 0.8].map(|z| Aabb::from_arrays([0.0, 0.0, z], [0.1, 0.1, z]));
    assert!(culler.is_visible(&boxes[0]) && culler.visible_among(&boxes).eq([0]) && culler.stats().work > 0_usize);
}

#[test]
fn the_smoothed_camera() {
    use abtview::camera::{Controls, FlyCamera, FlySettings};
    let (mut settings, mut controls) = (FlySettings::new(1.0, 0.1), Controls::default());
    (settings.speed, settings.smoothing, controls.travel, controls.turn) = (2_f32, 0_f32, Vec3::Z, Vec2::ZERO);
    assert_eq!(controls, Controls::new(Vec3::Z, Vec2::ZERO));
    let mut camera: FlyCamera = FlyCamera::new(&Pose::default());
    camera.turn(Vec2::Y * 9.0);
    camera.advance(FlyCamera::STEP * 500, &controls, &settings);
    assert!(camera.pose().eye.abs_diff_eq(Vec3::Y, 1e-6) && !camera.is_at_rest());
    camera.glide_to(&Pose::default());
    camera.advance(std::time::Duration::from_secs(1), &Controls::default(), &settings);
    assert!(camera.is_at_rest() && camera.pose() == FlyCamera::default().pose() && is_shareable(&camera.clone()));
}

/// A game's own archive.
struct Archive(MemoryFiles);

impl FileSource for Archive {
    fn open(&self, path: &Path) -> std::io::Result<Box<dyn Stream>> {
        self.0.open(path)
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.0.identify(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.0.list(folder)
    }
}

#[test]
fn levels() -> Result<(), LoadError> {
    let mut files = MemoryFiles::default();
    files.insert("a.obj", &b"mtllib a.mtl\no sail\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"[..]);
    files.insert("a.mtl", &b"newmtl m\nmap_Kd a.png"[..]);
    files.insert("a.png", &include_bytes!("fixtures/obj-cases/plain/brick.png")[..]);
    let text = "version = 1\nview = [{name = 'v', eye = [0, 0, 1], target = [0, 0, 0]}]\nlight = [{position = [0, 0, 0], range = 2}]";
    files.insert(SceneFile::path_beside(Path::new("a.obj")), text.as_bytes());
    let mut options = LoadOptions::default();
    (options.scene, options.up, options.texture_memory) = (None::<PathBuf>, Some(Up::Y), 1_u64 << 30);
    (options.detail_maps, options.pass_clean_lines, options.piece_bytes) = (true, true, None::<usize>);
    let progress: Progress = &|stage, share: f32| {
        assert!(matches!(stage, Stage::Parse | Stage::Textures | Stage::Build | Stage::Upload) && share <= 1.0);
    };
    let level = load_from(Arc::new(Archive(files)), Path::new("a.obj"), &options, progress)?;
    assert!(is_shareable(&level) && Mesh::from(&level.geometry).triangles.len() == 1);

    let Level {
        geometry,
        materials,
        textures,
        image_count,
        scene,
        coordinates,
        warnings,
        damage,
        dependencies,
        times,
        ..
    } = level;
    let LoadTimes { parse, textures: decoding, .. } = times;
    assert!(
        image_count == 1
            && warnings == [""; 0]
            && damage == 0_usize
            && dependencies.len() >= 2
            && parse + decoding >= parse
    );
    let Geometry { positions, attributes, triangles, materials: numbers, parts, .. } = geometry;
    assert_eq!((positions[1], triangles, numbers), (Vec3::X, vec![[0_u32, 1, 2]], vec![0_u32]));
    assert_eq!(attributes[0], Attributes { uv: Vec2::ZERO, normal: [0, 0, 127, 0], color: [255; 4] });
    assert_eq!((Parts::object(&parts, 0), parts.material(0)), ("sail", 0));

    let Material { name, triangles, color_file, look, .. } = &materials[0];
    assert_eq!((name.as_str(), *triangles, color_file.as_deref()), ("m", 1_usize, Some("a.png")));
    let Look { diffuse, specular, shininess, emissive, opacity, transparency, bump_strength, .. } = *look;
    assert_eq!(
        ([diffuse, specular, emissive], [shininess, opacity, bump_strength]),
        ([Vec3::ONE, Vec3::ZERO, Vec3::ZERO], [32.0, 1.0, 1.0])
    );
    assert_eq!(
        place!(transparency; Transparency::Solid => 0, Transparency::CutOut => 1, Transparency::Blended => 2),
        0
    );
    assert_eq!(look.maps(), [look.color_map, look.mask, look.normal_map, look.specular_map, look.emissive_map]);
    let Some(Map { texture, scale, offset, clamp, .. }) = look.color_map else { panic!() };
    assert_eq!((scale, offset, clamp), (Vec2::ONE, Vec2::ZERO, false));
    let Texture { kind, size, mips, crisp_mips, .. } = &textures[texture];
    assert_eq!(place!(kind; TextureKind::Color => 0, TextureKind::Mask => 1, TextureKind::Normal => 2), 0);
    assert!(
        mips[0].len() == size.element_product() as usize * kind.bytes_per_texel() && *crisp_mips <= Some(mips.len())
    );
    assert_eq!(textures[texture].mip_size(0), *size);

    assert_eq!(coordinates, Coordinates { origin: DVec3::ZERO, up: Up::Y });
    assert_eq!(place!(coordinates.up; Up::Y => 0, Up::Z => 1), 0);
    assert!(
        coordinates.to_file(coordinates.to_level(DVec3::X)) == DVec3::X
            && Up::Z.to_file(Up::Z.to_level(Vec3::Y)) == Vec3::Y
    );
    let SceneFile { up, ambient, views, lights, .. } = scene;
    assert_eq!(
        (up, ambient, views),
        (None, None, vec![SavedView { name: "v".into(), eye: DVec3::Z, target: DVec3::ZERO }])
    );
    assert_eq!(lights, Some(vec![Light::new(DVec3::ZERO, 2.0)]));
    let mut light: Light = Light::new((), 2.0).moved_to(Vec3::ZERO);
    (light.color, light.intensity, light.shadow, light.orbit) =
        (Vec3::X, light.range, false, Some(Orbit { radius: 1.0, period: 4.0 }));
    assert_eq!(light.position_at(0.0), light.position + Vec3::X);

    let LoadError { path, line, cause, .. } = load("gone.obj", &options).unwrap_err();
    assert!(path == Path::new("gone.obj") && line.is_none() && !cause.is_empty());
    assert!(SceneFile::read(&Disk, Path::new("gone.toml")).is_err());
    let released = [16 << 20, 1 << 16, 200_000_000, 1 << 28, 32 << 20, 1 << 15];
    let now = [
        limits::LINE_BYTES,
        limits::POLYGON_CORNERS,
        limits::TRIANGLES,
        limits::IMAGE_PIXELS as usize,
        limits::SCENE_BYTES,
        limits::LIGHTS,
    ];
    assert!(now.iter().zip(released).all(|(&now, released)| now >= released), "no limit is lowered");
    Ok(())
}
