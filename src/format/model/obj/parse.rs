//! An OBJ file's statements as lists of vertices, and of faces by object and material.

use std::{collections::BTreeMap, ops::Range, path::Path};

use super::statements::{self, Statement};
use crate::format::{
    input::{ErrorKind, LoadError, limits},
    model::context::Context,
};

/// Each corner is kept, is sorted, and may become a vertex.
const CORNER_BYTES: u64 = 64;

/// A face's corner, as indices from 0. They may lie ahead, so they are checked afterwards.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// The statements that draw, in the order in which an object's parts hold them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Element {
    Polygon,
    Polyline,
    Points,
}

/// One `f`, `l` or `p` statement.
pub(super) struct Face {
    pub corners: Range<usize>,
    /// Faces in one group other than 0 are smooth across their edges.
    pub smoothing_group: u32,
    pub line: usize,
}

/// Names, numbered in the order in which they first appear.
#[derive(Default)]
pub(super) struct Names {
    /// Each name, and the line on which it first appears.
    pub list: Vec<(String, usize)>,
    numbers: BTreeMap<String, usize>,
}

impl Names {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// `wish`, or something like it that is not among the names.
    pub fn unused(&self, wish: &str) -> String {
        let numbered = (0..).map(|number| format!("{wish}#{number}"));
        let mut candidates = std::iter::once(wish.to_owned()).chain(numbered);
        candidates.find(|name| self.find(name).is_none()).unwrap_or_default()
    }

    fn number(&mut self, name: &str, line: usize) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.list.push((name.to_owned(), line));
            self.list.len() - 1
        })
    }
}

#[derive(Default)]
pub(super) struct Obj {
    pub positions: Vec<[f32; 3]>,
    /// For as many of the positions as lie before the last coloured one.
    pub colors: Vec<Option<[f32; 3]>>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub corners: Vec<Corner>,
    /// Faces by their object's number, kind and material's number. The empty name stands for none.
    pub parts: BTreeMap<(usize, Element, usize), Vec<Face>>,
    pub objects: Names,
    pub materials: Names,
    /// Each material library, and the line that names it.
    pub libraries: Names,
}

struct Parser<'a> {
    context: &'a Context<'a>,
    obj: Obj,
    object: usize,
    material: usize,
    smoothing_group: u32,
    /// Groups stand in for objects until the file names an object.
    has_objects: bool,
    squared_corners: u64,
}

pub(super) fn parse(context: &Context, file: &Path, bytes: &[u8]) -> Result<Obj, LoadError> {
    let mut obj = Obj::default();
    let (object, material) = (obj.objects.number("", 0), obj.materials.number("", 0));
    let mut parser = Parser {
        context,
        obj,
        object,
        material,
        smoothing_group: 0,
        has_objects: false,
        squared_corners: 0,
    };
    statements::for_each(file, bytes, |statement| parser.statement(&statement))?;
    let mut obj = parser.obj;
    if obj.positions.is_empty() {
        return Err(LoadError::invalid(file, "this is not an OBJ model: it has no vertices"));
    }
    if obj.corners.is_empty() {
        context.warn(file, "", "the file has only vertices, which are drawn as points");
        context.spend(obj.positions.len() as u64 * CORNER_BYTES, file, "")?;
        let point = |position| Corner { position, uv: None, normal: None };
        obj.corners.extend((0..obj.positions.len() as u32).map(point));
        let cloud = Face { corners: 0..obj.corners.len(), smoothing_group: 0, line: 0 };
        obj.parts.insert((parser.object, Element::Points, parser.material), vec![cloud]);
    }
    // Some exporters write `1/1/1` whether or not they write those lists.
    for corner in &mut obj.corners {
        corner.uv = corner.uv.filter(|_| !obj.uvs.is_empty());
        let points_nowhere = |index| obj.normals.get(index as usize) == Some(&[0.0; 3]);
        corner.normal = corner.normal.filter(|&at| !obj.normals.is_empty() && !points_nowhere(at));
    }
    // Scanners write colours from 0 to 255, and everything else from 0 to 1.
    if obj.colors.iter().flatten().flatten().any(|&channel| channel >= 2.0) {
        obj.colors.iter_mut().flatten().flatten().for_each(|channel| *channel /= 255.0);
    }
    Ok(obj)
}

impl Parser<'_> {
    fn statement(&mut self, statement: &Statement) -> Result<(), LoadError> {
        let Statement { keyword, rest, line, .. } = *statement;
        match keyword {
            "v" => self.position(statement)?,
            "vt" => {
                let [u, v] = self.optional_numbers(statement, 1)?;
                self.obj.uvs.push([u, 1.0 - v]);
            }
            "vn" => {
                let normal = self.optional_numbers(statement, 3)?;
                self.obj.normals.push(normal);
            }
            "f" | "fo" => self.face(statement, Element::Polygon)?,
            "l" => self.face(statement, Element::Polyline)?,
            "p" => self.face(statement, Element::Points)?,
            "o" => (self.object, self.has_objects) = (self.obj.objects.number(rest, line), true),
            "g" if !self.has_objects => self.object = self.obj.objects.number(rest, line),
            "usemtl" => self.material = self.obj.materials.number(rest, line),
            "mtllib" => {
                library_names(rest).for_each(|name| _ = self.obj.libraries.number(name, line));
            }
            "s" => {
                let group = statement.words().next().unwrap_or("off");
                self.smoothing_group = group.parse().unwrap_or(u32::from(group == "on"));
            }
            "g" | "mg" | "lod" | "bevel" | "c_interp" | "d_interp" | "shadow_obj" | "trace_obj" => {
            }
            "vp" | "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm"
            | "trim" | "hole" | "scrv" | "sp" | "end" | "con" | "ctech" | "stech" => {
                self.warn(statement, "free-form curves and surfaces are not drawn");
            }
            _ => self.warn(statement, "a statement that is not part of OBJ is ignored"),
        }
        let Obj { objects, materials, libraries, parts, .. } = &self.obj;
        let named = objects.list.len().max(materials.list.len()).max(libraries.list.len());
        if named.max(parts.len()) > limits::MODEL_OBJECTS {
            let cause =
                format!("there are more than {} objects or materials", limits::MODEL_OBJECTS);
            return Err(over_limit(statement, cause));
        }
        Ok(())
    }

    fn warn(&self, statement: &Statement, message: &str) {
        self.context.warn(statement.file, statement.place(), message);
    }

    fn position(&mut self, statement: &Statement) -> Result<(), LoadError> {
        let ([x, y, z, r, g, b], count) = statement.numbers(3)?;
        if count == 6 {
            self.obj.colors.resize(self.obj.positions.len(), None);
            self.obj.colors.push(Some([r, g, b]));
        }
        self.obj.positions.push([x, y, z]);
        self.context.spend(size_of::<[f32; 7]>() as u64, statement.file, "")
    }

    /// Exporters write `nan`, in many spellings, for the normals of degenerate faces.
    fn optional_numbers<const N: usize>(
        &self,
        statement: &Statement,
        least: usize,
    ) -> Result<[f32; N], LoadError> {
        self.context.spend(size_of::<[f32; N]>() as u64, statement.file, "")?;
        statement.numbers(least).map(|(numbers, _)| numbers).or_else(|error| {
            let text = statement.rest.to_ascii_lowercase();
            if !["nan", "inf", "#ind"].iter().any(|spelling| text.contains(spelling)) {
                return Err(error);
            }
            if statement.keyword == "vt" {
                self.warn(statement, "texture coordinates that are not finite are read as zero");
            }
            Ok([0.0; N])
        })
    }

    fn face(&mut self, statement: &Statement, element: Element) -> Result<(), LoadError> {
        let start = self.obj.corners.len();
        for (count, word) in statement.words().enumerate() {
            if count == limits::FACE_CORNERS && element == Element::Polygon {
                let cause = format!("the face has more than the limit of {count} corners");
                return Err(over_limit(statement, cause));
            }
            self.context.spend(CORNER_BYTES, statement.file, "")?;
            let corner = self.corner(statement, word)?;
            self.obj.corners.push(corner);
        }
        let corners = start..self.obj.corners.len();
        if corners.len() > limits::SMALL_FACE_CORNERS && element == Element::Polygon {
            self.squared_corners += corners.len().pow(2) as u64;
            if self.squared_corners > limits::SQUARED_CORNERS {
                let cause = "there are too many large faces; cut them into triangles on export";
                return Err(over_limit(statement, cause.to_owned()));
            }
        }
        let (least, too_few) = match element {
            Element::Polygon => (3, "a face with fewer than three corners is not drawn"),
            Element::Polyline => (2, "a line with fewer than two vertices is not drawn"),
            Element::Points => (1, "a `p` without a vertex is not drawn"),
        };
        if corners.len() < least {
            self.warn(statement, too_few);
            return Ok(());
        }
        let smoothing_group = if element == Element::Polygon { self.smoothing_group } else { 0 };
        let face = Face { corners, smoothing_group, line: statement.line };
        self.obj.parts.entry((self.object, element, self.material)).or_default().push(face);
        Ok(())
    }

    fn corner(&self, statement: &Statement, word: &str) -> Result<Corner, LoadError> {
        let malformed = || {
            statement.invalid(format_args!("{word:.40?} is not a corner such as 1, 1/2 or 1/2/3"))
        };
        let mut fields = word.splitn(3, '/');
        let mut index = |so_far: usize, is_optional: bool| {
            let Some(field) = fields.next().filter(|field| !field.is_empty()) else {
                return Ok(None);
            };
            // Whole numbers are sometimes written as `1.0`.
            let digits = field.trim_end_matches('0').strip_suffix('.').unwrap_or(field);
            match digits.parse::<i32>().map_err(|_| malformed())? {
                0 if is_optional => Ok(None),
                0 => Err(statement.invalid("there is no index 0: indices start at 1")),
                index @ 1.. => Ok(Some(index as u32 - 1)),
                back => (so_far as u32).checked_add_signed(back).map(Some).ok_or_else(|| {
                    statement
                        .invalid(format_args!("index {back} goes back past the first of {so_far}"))
                }),
            }
        };
        let position = index(self.obj.positions.len(), false)?.ok_or_else(malformed)?;
        Ok(Corner {
            position,
            uv: index(self.obj.uvs.len(), true)?,
            normal: index(self.obj.normals.len(), true)?,
        })
    }
}

fn over_limit(statement: &Statement, cause: String) -> LoadError {
    LoadError::new(ErrorKind::OverLimit, statement.file, cause).at(statement.place())
}

/// Spaces part one library from the next but also occur in names, so a name ends at `.mtl`.
fn library_names(list: &str) -> impl Iterator<Item = &str> {
    let lower = list.to_ascii_lowercase().replace(['"', '\t'], " ");
    let ends: Vec<usize> = lower.match_indices(".mtl ").map(|(at, _)| at + 5).collect();
    let starts = std::iter::once(0).chain(ends.clone());
    (starts.zip(ends.into_iter().chain([list.len()])))
        .map(|(start, end)| list[start..end].trim_matches([' ', '\t', '"']))
        .filter(|name| !name.is_empty())
}
