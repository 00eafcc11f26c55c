//! The repair step: statements in, text that tobj reads correctly out, and a table of the rest.

use super::chunks::{Chunks, Cutting};
use super::faces::{
    self, CornerIndices, FaceFault, FaceState, FaceTable, FaceWriter, LibraryUse, MaterialUse, ParsedObj, Spelling,
};
use super::libraries::Libraries;
use super::lines::{POLYPAINT, Statement, parse_number, split_word, starts_with_index, without_comment};
use super::polygon::SMALL_POLYGON;
use super::vertices::{Polypaint, VertexFault, VertexPlan, Vertices};
use crate::level::error::Fault;
use crate::level::import::Smoothing;
use crate::level::text::{decode_name, excerpt};
use crate::level::{LoadError, limits};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

pub(super) enum Interruption {
    Failed(LoadError),
    StartAgain(ReadingPlan),
    /// The file has ZBrush's colours, which are to be read first.
    FoundPolypaint,
}

/// What is known about a file before it is read.
#[derive(Clone)]
pub(super) struct ReadingPlan {
    pub vertices: VertexPlan,
    pub cutting: Cutting,
    pub paint: Option<Rc<Polypaint>>,
}

impl From<LoadError> for Interruption {
    fn from(error: LoadError) -> Self {
        Self::Failed(error)
    }
}

/// A face with an index that does not exist yet. The end of the file shows whether it ever does.
struct EarlyFace {
    line: u64,
    state: FaceState,
    corners: Range<usize>,
}

pub(super) struct Repair<'a> {
    path: &'a Path,
    libraries: &'a mut Libraries,
    plan: ReadingPlan,
    chunks: Chunks,
    follows_face: bool,
    vertices: Vertices,
    faces: FaceWriter,
    corners: Vec<CornerIndices>,
    early_faces: Vec<EarlyFace>,
    early_corners: Vec<CornerIndices>,
    state: FaceState,
    material_uses: HashMap<Vec<u8>, u32>,
    library_texts: HashSet<Vec<u8>>,
    object: String,
    has_statements: bool,
    table: FaceTable,
}

impl<'a> Repair<'a> {
    pub fn new(path: &'a Path, libraries: &'a mut Libraries, plan: ReadingPlan, pass_clean_lines: bool) -> Self {
        Self {
            path,
            libraries,
            chunks: Chunks::new(plan.cutting),
            follows_face: false,
            vertices: Vertices::new(plan.vertices, plan.paint.clone(), pass_clean_lines),
            plan,
            faces: FaceWriter::default(),
            corners: Vec::new(),
            early_faces: Vec::new(),
            early_corners: Vec::new(),
            state: FaceState::default(),
            material_uses: HashMap::new(),
            library_texts: HashSet::new(),
            object: String::new(),
            has_statements: false,
            table: FaceTable {
                objects: vec![String::new()],
                material_uses: vec![MaterialUse::default()],
                ..FaceTable::default()
            },
        }
    }

    #[inline]
    pub fn statement(&mut self, line: Statement) -> Result<(), Interruption> {
        self.has_statements = true;
        let (keyword, text) = split_word(line.text);
        let vertex = match keyword {
            [b'v' | b'V'] => {
                // A position after a face starts another object, which seldom uses the vertices before it.
                if std::mem::take(&mut self.follows_face) {
                    self.cut_between_objects();
                }
                self.vertices.position(text, &mut self.chunks.block)
            }
            [b'v' | b'V', b't' | b'T'] => self.vertices.uv(text, &mut self.chunks.block),
            [b'v' | b'V', b'n' | b'N'] => self.vertices.normal(text, &mut self.chunks.block),
            [b'f' | b'F'] | b"fo" => Ok(self.face(line, text)?),
            POLYPAINT if self.plan.paint.is_none() => return Err(Interruption::FoundPolypaint),
            _ => {
                self.rare_statement(line, &keyword.to_ascii_lowercase(), text);
                Ok(())
            }
        };
        match vertex {
            Ok(()) => {}
            Err(VertexFault::Malformed) => {
                self.warn(Fault::BadNumber, line.number, || {
                    format!("'{}' lacks a usable number; line ignored", excerpt(line.text))
                });
            }
            Err(VertexFault::LateColor) => {
                let vertices = VertexPlan { colors: Some(true), ..self.plan.vertices };
                return Err(Interruption::StartAgain(ReadingPlan { vertices, ..self.plan.clone() }));
            }
        }
        self.chunks.end_statement(self.vertices.counts);
        Ok(())
    }

    pub fn finish(mut self) -> Result<ParsedObj, Interruption> {
        if let Some(vertices) = self.vertices.better_plan().filter(|_| self.plan.vertices.origin.is_none()) {
            return Err(Interruption::StartAgain(ReadingPlan { vertices, ..self.plan.clone() }));
        }
        for face in std::mem::take(&mut self.early_faces) {
            self.corners.clear();
            self.corners.extend_from_slice(&self.early_corners[face.corners]);
            self.forget_missing_attributes(face.line);
            self.write_face(face.line, face.state, None)?;
            self.chunks.end_statement(self.vertices.counts);
        }
        if self.table.runs.is_empty() {
            let cause = match (self.has_statements, self.vertices.counts[0], self.table.warnings.into_lines().next()) {
                (false, ..) => "the file is empty, or has only comments".into(),
                (_, 0, None) => "no vertices and no faces; is this a Wavefront OBJ file, or glTF?".into(),
                (_, vertices, None) => format!("{vertices} vertices but no faces; point clouds are not drawn"),
                (.., Some(warning)) => format!("no faces to draw ({warning})"),
            };
            return Err(LoadError::new(self.path, None, cause).into());
        }
        let models =
            self.chunks.finish(self.vertices.counts).map_err(|error| LoadError::new(self.path, None, error))?;
        let origin = self.vertices.plan.origin.unwrap_or_default();
        Ok(ParsedObj { models, table: FaceTable { origin, ..self.table } })
    }

    fn cut_between_objects(&mut self) {
        if self.chunks.start_object(self.vertices.counts) {
            self.faces = FaceWriter::after(self.chunks.before);
        } else if self.plan.cutting.between_objects && self.chunks.shared.is_none() {
            self.faces.start_object(&mut self.chunks.block);
        }
    }

    fn warn(&mut self, fault: Fault, line: u64, cause: impl FnOnce() -> String) {
        self.table.warnings.add(fault, self.path, Some(line), cause);
    }

    fn rare_statement(&mut self, line: Statement, keyword: &[u8], text: &[u8]) {
        match keyword {
            b"usemtl" => self.use_material(line.number, text),
            b"mtllib" => {
                let library = LibraryUse { text: text.into(), line: line.number };
                self.libraries.read_statement(&library);
                if self.library_texts.insert(text.into()) {
                    self.table.library_uses.push(library);
                }
            }
            b"o" | b"g" => self.start_object(keyword == b"o", decode_name(text)),
            b"s" => {
                self.state.smoothing = match &split_word(without_comment(text)).0.to_ascii_lowercase()[..] {
                    b"off" | b"0" | b"" => Smoothing::Off,
                    group => Smoothing::Group(parse_number(group).map_or(1, |group| group as u32)),
                }
            }
            b"l" if starts_with_index(text) => {
                self.warn(Fault::Polyline, line.number, || "a polyline was skipped; only faces are drawn".into());
            }
            b"p" if starts_with_index(text) => {
                self.warn(Fault::Point, line.number, || "a point element was skipped; only faces are drawn".into());
            }
            b"curv" | b"curv2" | b"surf" => {
                self.warn(Fault::Curve, line.number, || {
                    "a free-form curve or surface was skipped; export it as a mesh".into()
                });
            }
            _ => {}
        }
    }

    fn use_material(&mut self, line: u64, name: &[u8]) {
        self.state.material = self.material_uses.get(name).copied().unwrap_or_else(|| {
            let index = self.table.material_uses.len() as u32;
            let material = MaterialUse { name: decode_name(name), line, ..MaterialUse::default() };
            self.libraries.prefetch(&material);
            self.table.material_uses.push(material);
            self.material_uses.insert(name.into(), index);
            index
        });
    }

    fn start_object(&mut self, is_object: bool, name: String) {
        if is_object {
            self.object.clone_from(&name);
        }
        let label =
            if self.object.is_empty() || self.object == name { name } else { format!("{:.200} / {name}", self.object) };
        self.state.object = self.table.objects.len() as u32;
        self.table.objects.push(label);
    }

    #[inline]
    fn face(&mut self, line: Statement, text: &[u8]) -> Result<(), Interruption> {
        let counts = self.vertices.counts;
        let spelling = match faces::parse(text, counts, &mut self.corners) {
            Ok(spelling) if self.corners.len() >= 3 => spelling,
            unusable => {
                let (fault, cause) = match unusable {
                    Ok(_) => (Fault::ShortFace, "has fewer than three corners"),
                    Err(FaceFault::Malformed) => (Fault::BadFace, "has an index that is not a whole number"),
                    Err(FaceFault::BeforeFirstVertex) => (Fault::MissingVertex, "has an index before the first vertex"),
                };
                self.warn(fault, line.number, || format!("'{}' {cause}; face dropped", excerpt(line.text)));
                return Ok(());
            }
        };
        self.table.triangles += self.corners.len() - 2;
        let over = |cause: String| Err(LoadError::new(self.path, Some(line.number), cause).into());
        if self.corners.len() > limits::POLYGON_CORNERS {
            return over(format!(
                "the polygon has {} corners; the limit is {}",
                self.corners.len(),
                limits::POLYGON_CORNERS
            ));
        }
        if self.table.triangles > limits::TRIANGLES {
            return over(format!("the level has more triangles than the limit of {}", limits::TRIANGLES));
        }

        if self.corners.iter().all(|corner| corner.iter().zip(counts).all(|(&index, count)| index <= count)) {
            let is_clean = spelling == Spelling::Clean && self.vertices.pass_clean_lines;
            self.write_face(line.number, self.state, is_clean.then_some(text))?;
        } else {
            let start = self.early_corners.len();
            self.early_corners.extend_from_slice(&self.corners);
            self.early_faces.push(EarlyFace {
                line: line.number,
                state: self.state,
                corners: start..self.early_corners.len(),
            });
        }
        Ok(())
    }

    fn forget_missing_attributes(&mut self, line: u64) {
        for (slot, name) in [(1, "texture"), (2, "normal")] {
            let count = self.vertices.counts[slot];
            if self.corners.iter().any(|corner| corner[slot] > count) {
                self.corners.iter_mut().for_each(|corner| corner[slot] = 0);
                // Some exporters write these indices whether or not there is anything to point at.
                if count > 0 {
                    self.warn(Fault::MissingAttribute, line, || {
                        format!("a {name} index is not among the file's {count}; face drawn without")
                    });
                }
            }
        }
    }

    #[inline]
    fn write_face(&mut self, line: u64, state: FaceState, clean_text: Option<&[u8]>) -> Result<(), Interruption> {
        let (count, unusable) = (self.vertices.counts[0], &self.vertices.unusable);
        let mut positions = self.corners.iter().map(|corner| corner[0]);
        if let Some(index) = positions.clone().find(|&index| index == 0 || index > count) {
            self.warn(Fault::MissingVertex, line, || {
                format!("vertex index {index} is not between 1 and {count}; face dropped")
            });
        } else if let Some(index) = positions.find(|index| unusable.binary_search(index).is_ok()) {
            self.warn(Fault::UnusableVertex, line, || {
                format!("vertex {index} is NaN, infinite or unreadable; face dropped")
            });
        } else if self.chunks.uses_earlier_chunk(&self.corners) {
            let cutting = Cutting { between_objects: false, ..self.plan.cutting };
            return Err(Interruption::StartAgain(ReadingPlan { cutting, ..self.plan.clone() }));
        } else {
            self.follows_face = true;
            if self.corners.len() > SMALL_POLYGON {
                self.table.large_polygon_lines.push(line);
            }
            if let Some(shared) = &mut self.chunks.shared {
                shared.add(&self.corners);
                self.table.add_face(state, None);
            } else {
                let form = self.faces.write(&self.corners, clean_text, &mut self.chunks.block);
                self.table.add_face(state, Some(form));
            }
        }
        Ok(())
    }
}
