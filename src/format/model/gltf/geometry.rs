//! Primitives as checked geometry, stored once however many meshes use the same accessors.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    sync::Arc,
};

use glam::Vec3;

use super::{
    attributes::Attributes,
    file::File,
    json::{self, Int},
    pliable,
    topology::Mode,
    uv::UvLayout,
};
use crate::{
    draw::{Color, Geometry, Vertices},
    format::input::{ErrorKind, LoadError, limits},
    scene::animation::Pliable,
};

/// What becomes of vertex colours.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Colors {
    AsStored,
    /// They are converted from linear to sRGB.
    Encoded,
    Dropped,
}

/// What becomes of tangents.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tangents {
    /// A normal map reads them.
    Needed,
    /// Only another material would, in a batch, so a fault in them is no error.
    Spare,
    Dropped,
}

/// How a primitive is to be read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reading {
    pub mode: Mode,
    pub uvs: UvLayout,
    pub colors: Colors,
    pub tangents: Tangents,
}

/// All that a primitive's geometry depends on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    attributes: Vec<Option<Int>>,
    indices: Option<Int>,
    draco_view: Option<Int>,
    reading: Reading,
}

pub(super) struct Geometries {
    known: BTreeMap<Key, Arc<Geometry>>,
    /// For each position accessor, its first indices, and whether others index it too.
    indexed_by: BTreeMap<Int, (Option<Int>, bool)>,
}

impl Geometries {
    pub fn new(file: &File) -> Self {
        let mut indexed_by = BTreeMap::new();
        for primitive in file.json.meshes.iter().flat_map(|mesh| &mesh.primitives) {
            if let Some(&positions) = primitive.attributes.get("POSITION") {
                let (first, several) =
                    indexed_by.entry(positions).or_insert((primitive.indices, false));
                *several |= *first != primitive.indices;
            }
        }
        Self { known: BTreeMap::new(), indexed_by }
    }

    /// Refuses meshes whose positions, normals and indices pass the limit on decoded bytes together,
    /// from their counts alone. Reading them in turn would first spend all that the limit allows.
    pub fn check_room(&self, file: &File, meshes: BTreeSet<Int>) -> Result<(), LoadError> {
        let json = &file.json;
        // An accessor that claims more than it can hold has a better message of its own.
        let count = |index: Option<Int>| {
            let accessor = json.accessors.get(index?.get())?;
            let most = match accessor.buffer_view {
                Some(view) => json.buffer_views.get(view.get())?.byte_length.get(),
                None => limits::UNSTORED_ELEMENTS,
            };
            (accessor.count.get() <= most).then_some(u64::from(accessor.count.0))
        };
        let meshes = meshes.into_iter().filter_map(|mesh| json.meshes.get(mesh.get()));
        let accessors = |primitive: &json::Primitive| {
            let whole = |name| primitive.attributes.get(name).copied();
            let [positions, normals] = ["POSITION", "NORMAL"].map(whole);
            (positions, normals, primitive.indices, self.is_pooled(primitive))
        };
        let distinct: BTreeSet<_> =
            meshes.flat_map(|mesh| &mesh.primitives).map(accessors).collect();
        let bytes = distinct.into_iter().map(|(positions, normals, indices, is_pooled)| {
            let vectors: u64 = [positions, normals].into_iter().filter_map(count).sum();
            let corners = count(indices.or(positions)).unwrap_or(0);
            corners * 4 + if is_pooled { 0 } else { vectors * 12 }
        });
        file.context.check_room(bytes.sum(), &file.path, "meshes")
    }

    /// The geometry of a primitive that has positions.
    pub fn get(
        &mut self,
        file: &File,
        primitive: &json::Primitive,
        mut reading: Reading,
        at: impl Display + Copy,
    ) -> Result<Arc<Geometry>, LoadError> {
        let accessor = |name: &str| primitive.attributes.get(name).copied();
        if accessor("TANGENT").is_none() {
            reading.tangents = Tangents::Dropped;
        }
        let mut attributes = ["POSITION", "NORMAL", "TANGENT", "COLOR_0"].map(accessor).to_vec();
        attributes.extend(reading.uvs.sets().map(|set| accessor(&set.attribute())));
        let draco_view = primitive.extensions.draco.as_ref().map(|draco| draco.buffer_view);
        let shared = Reading { uvs: reading.uvs.as_stored(), ..reading.clone() };
        let key = Key { attributes, indices: primitive.indices, draco_view, reading: shared };
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let geometry = Arc::new(self.read(file, primitive, &reading, &at)?.0);
        self.known.insert(key, geometry.clone());
        Ok(geometry)
    }

    /// The same, with its morph targets and, for a skin, its joints.
    pub fn get_pliable(
        &self,
        file: &File,
        primitive: &json::Primitive,
        reading: &Reading,
        is_skinned: bool,
        at: impl Display,
    ) -> Result<(Geometry, Pliable), LoadError> {
        let (geometry, attributes) = self.read(file, primitive, reading, &at)?;
        Ok((geometry, pliable::read(&attributes, reading, is_skinned)?))
    }

    /// Whether its vertices serve several primitives, so that each takes only those that it uses.
    fn is_pooled(&self, primitive: &json::Primitive) -> bool {
        let users = primitive.attributes.get("POSITION").and_then(|at| self.indexed_by.get(at));
        users.is_some_and(|&(_, several)| several)
    }

    fn read<'a>(
        &self,
        file: &'a File,
        primitive: &'a json::Primitive,
        reading: &Reading,
        at: &'a dyn Display,
    ) -> Result<(Geometry, Attributes<'a>), LoadError> {
        let mut attributes = Attributes::new(file, primitive, at)?;
        let (mode, mut triples) = match attributes.compressed_triangles() {
            Some(triangles) => (Mode::Triangles, triangles),
            None => (reading.mode, reading.mode.triples(file, primitive, attributes.count(), at)?),
        };
        if self.is_pooled(primitive) {
            attributes.keep_used(&mut triples)?;
        }
        let (positions, mut normals) = (attributes.read("POSITION")?, attributes.read("NORMAL")?);
        let (mut repaired, mut uv_sets) = (zero_if_not_finite(&mut normals), Vec::new());
        for set in reading.uvs.sets() {
            let mut uvs = attributes.read(&set.attribute())?;
            repaired |= zero_if_not_finite(&mut uvs);
            set.apply(&mut uvs);
            uv_sets.push(uvs);
        }
        if repaired {
            file.warn(at, "normals or texture coordinates that are not finite are read as zero");
        }
        let tangents = tangents(&attributes, &normals, reading.tangents)?;
        let (uvs, colors) = (uv_sets.remove(0), colors(&attributes, reading.colors)?);
        let geometry = Geometry::new(Vertices { positions, normals, uvs, colors }, triples)
            .and_then(|geometry| geometry.with_tangents(tangents))
            .and_then(|geometry| uv_sets.into_iter().try_fold(geometry, Geometry::with_uv_set))
            .map_err(|error| file.invalid(at, error))?;
        Ok((Geometry { topology: mode.topology(), ..geometry }, attributes))
    }
}

fn colors(attributes: &Attributes, treatment: Colors) -> Result<Vec<[f32; 4]>, LoadError> {
    if treatment == Colors::Dropped {
        return Ok(Vec::new());
    }
    let mut colors = attributes.read("COLOR_0")?;
    if treatment == Colors::Encoded {
        colors.iter_mut().for_each(|c| *c = Color::from(*c).linear_to_srgb().to_array());
    }
    Ok(colors)
}

/// glTF ignores the tangents of a primitive without normals.
fn tangents(
    attributes: &Attributes,
    normals: &[[f32; 3]],
    treatment: Tangents,
) -> Result<Vec<[f32; 4]>, LoadError> {
    if treatment == Tangents::Dropped || normals.is_empty() {
        return Ok(Vec::new());
    }
    let mut tangents = match attributes.read::<4>("TANGENT") {
        Err(error) if treatment == Tangents::Spare && error.kind() == ErrorKind::Invalid => {
            attributes.warn("TANGENT", format_args!("tangents are left out: {}", error.cause()));
            return Ok(Vec::new());
        }
        tangents => tangents?,
    };
    let mut first_bad = None;
    for (vertex, ([x, y, z, side], &normal)) in tangents.iter_mut().zip(normals).enumerate() {
        if Vec3::new(*x, *y, *z).try_normalize().is_none() {
            first_bad.get_or_insert((vertex, "has no direction, so one across its normal is used"));
            [*x, *y, *z] = Vec3::from(normal).normalize_or(Vec3::Z).any_orthonormal_vector().into();
        }
        // Quantizing leaves the sign a little short of 1.
        if !(0.99..1.01).contains(&side.abs()) {
            first_bad.get_or_insert((vertex, "has a w other than 1 or -1, so its sign is used"));
        }
        *side = if *side < 0.0 { -1.0 } else { 1.0 };
    }
    if let Some((vertex, fault)) = first_bad {
        attributes.warn("TANGENT", format_args!("the tangent of vertex {vertex} {fault}"));
    }
    Ok(tangents)
}

/// Exporters write these for degenerate faces, where nothing of them is seen.
fn zero_if_not_finite<const N: usize>(values: &mut [[f32; N]]) -> bool {
    let mut found = false;
    for value in values.iter_mut().filter(|value| !value.iter().all(|x| x.is_finite())) {
        (*value, found) = ([0.0; N], true);
    }
    found
}
