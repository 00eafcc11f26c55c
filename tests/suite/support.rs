//! Levels and cameras to test with.

use abtview::camera::{Lens, Pose, View};
use abtview::geometry::Aabb;
use abtview::glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec4};
#[cfg(feature = "viewer")]
use abtview::internals::{
    LevelCopies, OpenRequest, Opened, RenderData, Session, SessionOptions, TEMPLE_OBJ, Temple, World,
};
use abtview::level::{Level, LoadError, LoadOptions, MemoryFiles, load_from};
#[cfg(feature = "viewer")]
use abtview::tree::BuildParams;
use abtview::tree::Mesh;
use fastrand::Rng;
use image::{DynamicImage, ImageFormat, RgbaImage};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// `level.obj` and what lies beside it.
#[derive(Clone, Default)]
pub struct Files(pub MemoryFiles);

impl Files {
    pub fn obj(contents: impl AsRef<[u8]>) -> Self {
        Self::default().with("level.obj", contents)
    }

    /// An OBJ file that names the library `mtl`.
    pub fn with_library(obj: &str, mtl: impl AsRef<[u8]>) -> Self {
        Self::obj(format!("mtllib level.mtl\n{obj}")).with("level.mtl", mtl)
    }

    pub fn with(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.0.insert(name, contents.as_ref());
        self
    }

    pub fn scene(self, text: &str) -> Self {
        self.with("level.scene.toml", format!("version = 1\n{text}"))
    }

    /// The content tells a level's format, so `level.obj` may hold glTF too.
    pub fn try_load(&self, options: &LoadOptions) -> Result<Level, LoadError> {
        load_from(Arc::new(self.0.clone()), Path::new("level.obj"), options, &|_, _| {})
    }

    pub fn load(&self) -> Level {
        self.try_load(&LoadOptions::default()).unwrap()
    }

    /// With vertex colours as the viewer has them.
    #[cfg(feature = "viewer")]
    pub fn load_to_draw(&self) -> Level {
        let mut options = LoadOptions::default();
        options.color_gamma = abtview::internals::COLOR_GAMMA;
        self.try_load(&options).unwrap()
    }

    pub fn error(&self) -> String {
        self.try_load(&LoadOptions::default()).map(|level| level.warnings).unwrap_err().to_string()
    }

    #[cfg(feature = "viewer")]
    pub fn session(&self) -> Session {
        session_of(self.load(), BuildParams::with_leaf_size(4)).0
    }

    #[cfg(feature = "viewer")]
    pub fn world(&self) -> World {
        World::new(self.load(), BuildParams::with_leaf_size(4)).unwrap().0
    }
}

#[cfg(feature = "viewer")]
pub fn session_of(level: Level, params: BuildParams) -> (Session, RenderData) {
    Session::new(OpenRequest::default(), Opened::new(level, params).unwrap(), &SessionOptions::default()).unwrap()
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png(side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encode(RgbaImage::from_fn(side, side, |x, y| pixel(x, y).into()), ImageFormat::Png)
}

/// A parallelogram with the whole texture on it, facing along `across × up`.
pub fn quad(corner: [f32; 3], across: [f32; 3], up: [f32; 3]) -> String {
    let [corner, across, up] = [corner, across, up].map(Vec3::from);
    let vertices =
        [corner, corner + across, corner + across + up, corner + up].map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    format!("{}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf -4/-4 -3/-3 -2/-2 -1/-1\n", vertices.concat())
}

/// A rectangle in the plane of `z`, facing +Z.
pub fn wall([left, right]: [f32; 2], [bottom, top]: [f32; 2], z: f32) -> String {
    quad([left, bottom, z], [right - left, 0.0, 0.0], [0.0, top - bottom, 0.0])
}

pub fn floor(half_side: f32) -> String {
    quad([-half_side, 0.0, half_side], [2.0 * half_side, 0.0, 0.0], [0.0, 0.0, -2.0 * half_side])
}

/// A box that faces outward, or inward if `min` and `max` are swapped.
pub fn block(min: [f32; 3], max: [f32; 3]) -> String {
    let size = Vec3::from(max) - Vec3::from(min);
    let edge = |axis: usize| Vec3::AXES[axis % 3] * size;
    let sides = (0..3).flat_map(|axis| {
        [
            quad(min, edge(axis + 2).into(), edge(axis + 1).into()),
            quad(max, (-edge(axis + 1)).into(), (-edge(axis + 2)).into()),
        ]
    });
    sides.collect()
}

/// A sheet of `side`² squares over the unit square. `corner` gives the `v` and `vt` lines of a grid point,
/// and `material` the `usemtl` of a square.
pub fn sheet(side: u32, corner: impl Fn(Vec2) -> (Vec3, Vec2), material: impl Fn(u32, u32) -> u32) -> String {
    let points = (0..=side).flat_map(|y| (0..=side).map(move |x| UVec2::new(x, y).as_vec2() / side as f32));
    let vertices = points.map(corner).map(|(p, uv)| format!("v {} {} {}\nvt {} {}\n", p.x, p.y, p.z, uv.x, uv.y));
    let squares = (0..side).flat_map(|y| (0..side).map(move |x| (x, y))).map(|(x, y)| {
        let first = i64::from(y * (side + 1) + x) - i64::from(side + 1).pow(2);
        let corners = [0, side + 1, side + 2, 1].map(|step| format!(" {0}/{0}", first + i64::from(step)));
        format!("usemtl m{}\nf{}\n", material(x, y), corners.concat())
    });
    vertices.chain(squares).collect()
}

/// Low hills of 2 · `side`² triangles, 100 across.
pub fn terrain_obj(side: u32) -> String {
    let corner = |at: Vec2| (Vec3::new(at.x * 100.0, (at.x * 19.0).sin() * (at.y * 23.0).cos(), at.y * 100.0), at);
    sheet(side, corner, |_, _| 0)
}

pub fn terrain(side: u32) -> Files {
    Files::with_library(&terrain_obj(side), "newmtl m0")
}

/// A closed, bumpy ball of radius about 10, with seams between its six sides. `material` takes a side and a square.
pub fn ball_obj(material: impl Fn(u32, u32, u32) -> u32) -> String {
    let side = |index: usize| {
        let corner = move |at: Vec2| {
            let (axis, sign) = (index / 2, if index.is_multiple_of(2) { 1.0 } else { -1.0 });
            let on_cube = Vec3::AXES[axis] * sign
                + Vec3::AXES[(axis + 1) % 3] * (2.0 * at.y - 1.0)
                + Vec3::AXES[(axis + 2) % 3] * (2.0 * at.x - 1.0) * sign;
            let direction = (on_cube + 0.0).normalize();
            (direction * (10.0 + 0.3 * (direction * 9.0).map(f32::sin).element_product()), at)
        };
        sheet(64, corner, |x, y| material(index as u32, x, y))
    };
    (0..6).map(side).collect()
}

/// The ball in patches of three glowing materials.
pub fn ball() -> Files {
    let library = "newmtl m0\nKe 1 0 0\nnewmtl m1\nKe 1 1 0\nnewmtl m2\nKe 1 0 1\nmap_Kd a.png";
    Files::with_library(&ball_obj(|side, x, y| (x / 40 + y / 24 + side) % 3), library)
        .with("a.png", png(128, |x, y| [x as u8, y as u8, 0, 255]))
}

#[cfg(feature = "viewer")]
pub fn simplified(world: &World, data: &RenderData) -> LevelCopies {
    world.lod_job(data).build(&false.into())
}

#[cfg(feature = "viewer")]
pub fn temple_level(triangles: Option<usize>) -> Level {
    let files = Arc::new(Temple::new(triangles, 1).in_memory());
    load_from(files, Path::new(TEMPLE_OBJ), &LoadOptions::default(), &|_, _| {}).unwrap()
}

#[cfg(feature = "viewer")]
pub fn load_temple(options: &LoadOptions) -> Level {
    load_from(Arc::new(Temple::default().in_memory()), Path::new(TEMPLE_OBJ), options, &|_, _| {}).unwrap()
}

/// The generator is part of the viewer, so without it the coarser temple in assets/ stands in.
#[cfg(not(feature = "viewer"))]
pub fn load_temple(options: &LoadOptions) -> Level {
    abtview::level::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/temple.obj"), options).unwrap()
}

pub static TEMPLE: LazyLock<Level> = LazyLock::new(|| load_temple(&LoadOptions::default()));

pub fn point_in(random: &mut Rng, bounds: &Aabb) -> Vec3 {
    bounds.min + bounds.size() * Vec3::new(random.f32(), random.f32(), random.f32())
}

pub fn point(random: &mut Rng, reach: f32) -> Vec3 {
    point_in(random, &Aabb { min: Vec3::splat(-reach), max: Vec3::splat(reach) })
}

pub fn pose_in(random: &mut Rng, bounds: &Aabb) -> Pose {
    Pose::looking_along(point_in(random, bounds), point(random, 1.0) * Vec3::new(1.0, 0.5, 1.0))
}

pub fn view_in(random: &mut Rng, bounds: &Aabb) -> View {
    let size = UVec2::new(random.u32(40..500), random.u32(40..300));
    View::new(&pose_in(random, bounds), &Lens { fov: 0.3 + 1.8 * random.f32(), near: 0.02, size })
}

/// Triangles that share no vertices.
#[derive(Default)]
pub struct Soup {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub materials: Vec<u32>,
}

impl Soup {
    pub fn new(count: u32, materials: u32, mut corners: impl FnMut(&mut Rng) -> [Vec3; 3]) -> Self {
        let mut random = Rng::with_seed(count.into());
        Self {
            positions: (0..count).flat_map(|_| corners(&mut random)).collect(),
            triangles: (0..count).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
            materials: (0..count).map(|_| random.u32(..materials) * 3).collect(),
        }
    }

    /// Mostly small triangles and a few large ones, within about 50 of the origin.
    pub fn scattered(count: u32) -> Self {
        Self::new(count, 7, |random| {
            let (center, size) = (point(random, 50.0), 0.5 + 20.0 * random.f32().powi(8));
            std::array::from_fn(|_| center + point(random, size))
        })
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { positions: &self.positions, triangles: &self.triangles, materials: &self.materials }
    }
}

/// Runs a test again in a process whose address space is capped. Only there does it return `true`.
#[cfg(target_os = "linux")]
pub fn is_under_memory_cap(test: &str, megabytes: u32) -> bool {
    const MARK: &str = "ABTVIEW_TEST_IS_CAPPED";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let output = std::process::Command::new("sh")
        .args(["-c", &format!("ulimit -v {} && exec \"$0\" --exact {test}", megabytes * 1024)])
        .arg(std::env::current_exe().unwrap())
        // Each thread reserves address space, so their number must not depend on the machine.
        .envs([(MARK, "1"), ("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    false
}

/// A matrix that turns, stretches and moves to within `reach`, and sometimes mirrors or shears too.
pub fn random_matrix(random: &mut Rng, reach: f32) -> Mat4 {
    let mirror = Vec3::new(if random.u8(..3) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    let shear =
        Mat4::from_cols(Vec4::X, Vec4::Y + Vec4::X * if random.bool() { random.f32() } else { 0.0 }, Vec4::Z, Vec4::W);
    let (scale, turn) = ((point(random, 0.5) + 1.1) * mirror, Quat::from_scaled_axis(point(random, 2.0)));
    Mat4::from_scale_rotation_translation(scale, turn, point(random, reach)) * shear
}

/// A closed box of side 4 round the origin, with each face cut into `cuts`² squares.
pub fn diced_box(cuts: u32) -> Vec<[Vec3; 3]> {
    let cells = (0..6).flat_map(|face| (0..cuts * cuts).map(move |cell| (face, UVec2::new(cell % cuts, cell / cuts))));
    let triangles = cells.flat_map(|(face, cell)| {
        let (axis, sign) = (|step: usize| Vec3::AXES[(face / 2 + step) % 3], if face % 2 == 0 { 1.0 } else { -1.0 });
        let [a, b, c, d] = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y].map(|step| {
            let at = (cell + step).as_vec2() / cuts as f32 * 4.0 - 2.0;
            (axis(0) * 2.0 + axis(1) * at.x) * sign + axis(2) * at.y
        });
        [[a, b, c], [a, c, d]]
    });
    triangles.collect()
}

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// On this thread, whether or not they are freed again.
pub fn bytes_allocated_by(work: impl FnOnce()) -> usize {
    let before = ALLOCATED.get();
    work();
    ALLOCATED.get() - before
}
