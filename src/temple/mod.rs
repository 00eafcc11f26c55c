//! The built-in level: a temple, generated from a seed as OBJ, MTL, PNG and scene files.

mod building;
mod materials;
mod obj_writer;
mod parts;

use crate::level::MemoryFiles;
use crate::save::{SceneEdits, apply};
use crate::slim::{SlimSort, par_map};
use glam::{Affine3A, IVec2, Vec3};
use materials::TempleMaterial;
use obj_writer::ObjWriter;
use std::io::{self, Write};
use std::path::Path;

pub const TEMPLE_OBJ: &str = "temple.obj";
pub const TEMPLE_SCENE: &str = "temple.scene.toml";
const TEMPLE_MTL: &str = "temple.mtl";

/// What to generate.
#[derive(Clone, Copy, Debug)]
pub struct Temple {
    seed: u64,
    buildings: usize,
    /// From 0 to 1. It scales the number of segments in every curved shape.
    detail: f32,
}

impl Default for Temple {
    fn default() -> Self {
        Self::new(None, 1)
    }
}

impl Temple {
    /// With a number of triangles, the temple gets coarser or gains buildings until it has that many or a few more.
    pub fn new(triangles: Option<usize>, seed: u64) -> Self {
        let whole = Self { seed, buildings: 1, detail: 1.0 };
        let Some(wanted) = triangles else { return whole };
        let buildings = wanted.div_ceil(whole.triangles()).max(1);
        let (mut too_coarse, mut enough) = (0.0, 1.0);
        for _ in 0..10 {
            let detail = (too_coarse + enough) / 2.0;
            if (Self { detail, ..whole }).triangles() * buildings >= wanted {
                enough = detail;
            } else {
                too_coarse = detail;
            }
        }
        Self { seed, buildings, detail: enough }
    }

    /// All the buildings have the same number of triangles, so only the first is counted.
    pub fn triangles(&self) -> usize {
        self.buildings * self.build(0, false).triangles
    }

    /// The names of all the files.
    pub fn file_names() -> Vec<String> {
        let images = TempleMaterial::ALL.iter().flat_map(|material| material.image_names());
        [TEMPLE_OBJ, TEMPLE_MTL, TEMPLE_SCENE].map(String::from).into_iter().chain(images).collect()
    }

    /// Writes each file to the writer that `create` gives for its name, and then hands that writer to `close`.
    pub fn write<W: Write>(
        &self,
        mut create: impl FnMut(&str) -> io::Result<W>,
        mut close: impl FnMut(&str, W) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut obj = create(TEMPLE_OBJ)?;
        writeln!(obj, "# The abtview temple, seed {}. One unit is a metre.\nmtllib {TEMPLE_MTL}", self.seed)?;
        let mut scene =
            SceneEdits { new_views: building::views(), balance: Some(building::BALANCE), ..SceneEdits::default() };
        let texture_scale = if self.detail < 0.3 && self.buildings == 1 { 4 } else { 1 };
        let paint = || par_map(TempleMaterial::ALL, |material| material.images(self.seed, texture_scale));

        // One building a thread at a time bounds the memory. The textures are painted alongside the first batch.
        let indices: Vec<usize> = (0..self.buildings).collect();
        let mut images = None;
        for batch in indices.chunks(rayon::current_num_threads()) {
            let build = || par_map(batch, |&index| self.build(index, true));
            for building in rayon::join(build, || images.get_or_insert_with(paint)).0 {
                obj.write_all(&building.text)?;
                scene.new_lights.extend(building.lights);
            }
        }
        close(TEMPLE_OBJ, obj)?;
        scene.new_lights.push(building::sun());

        let library: String = TempleMaterial::ALL.iter().map(|material| material.definition()).collect();
        let scene = apply(Path::new(TEMPLE_SCENE), "version = 1\n", &scene).map_err(io::Error::other)?;
        let texts = [(TEMPLE_MTL.into(), library.into_bytes()), (TEMPLE_SCENE.into(), scene.into_bytes())];
        texts.into_iter().chain(images.into_iter().flatten().flatten()).try_for_each(
            |(name, bytes): (String, Vec<u8>)| {
                let mut file = create(&name)?;
                file.write_all(&bytes)?;
                close(&name, file)
            },
        )
    }

    pub fn in_memory(&self) -> MemoryFiles {
        let mut files = MemoryFiles::default();
        let keep = |name: &str, bytes: Vec<u8>| {
            files.insert(name, bytes);
            Ok(())
        };
        self.write(|_| Ok(Vec::new()), keep).expect("writing to memory cannot fail");
        files
    }

    /// Makes one building. They stand on a grid, numbered outward from the first. Without `writes` it is only counted.
    fn build(&self, index: usize, writes: bool) -> ObjWriter {
        let radius = self.buildings.isqrt() as i32;
        let mut cells: Vec<IVec2> =
            (-radius..=radius).flat_map(|x| (-radius..=radius).map(move |y| IVec2::new(x, y))).collect();
        cells.slim_sort_by_key(|cell| cell.length_squared());
        let cell = cells[index].as_vec2() * building::FOOTPRINT;
        let place = Affine3A::from_translation(Vec3::new(cell.x, 0.0, cell.y));
        let mut obj =
            ObjWriter::new(place, self.detail, self.seed.wrapping_mul(1009).wrapping_add(index as u64), writes);
        building::build(&mut obj);
        obj
    }
}
