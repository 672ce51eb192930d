//! A primitive's vertex attributes by name, whether plain or compressed.

use std::fmt::Display;

use super::{
    accessor::{Accessor, Rows},
    draco::DracoMesh,
    file::File,
    json,
};
use crate::format::input::LoadError;

pub(super) struct Attributes<'a> {
    pub file: &'a File<'a>,
    pub primitive: &'a json::Primitive,
    at: &'a dyn Display,
    draco: Option<DracoMesh<'a>>,
    count: usize,
    /// The vertices to read, if not all.
    kept: Option<Vec<u32>>,
}

impl<'a> Attributes<'a> {
    pub fn new(
        file: &'a File,
        primitive: &'a json::Primitive,
        at: &'a dyn Display,
    ) -> Result<Self, LoadError> {
        let draco = primitive.extensions.draco.as_ref();
        let draco = draco.map(|json| DracoMesh::decode(file, json, at)).transpose()?;
        let mut attributes = Self { file, primitive, at, draco, count: 0, kept: None };
        attributes.count = match (&attributes.draco, primitive.attributes.get("POSITION")) {
            (Some(draco), _) => draco.vertex_count(),
            (None, Some(&index)) => {
                Accessor::new(file, index, format_args!("{at}.attributes.POSITION"))?.count()
            }
            (None, None) => 0,
        };
        Ok(attributes)
    }

    /// How many vertices the file stores.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn compressed_triangles(&self) -> Option<Vec<[u32; 3]>> {
        self.draco.as_ref().map(DracoMesh::triangles)
    }

    pub fn warn(&self, attribute: &str, message: impl Display) {
        self.file.warn(format_args!("{}.attributes.{attribute}", self.at), message);
    }

    pub fn invalid(&self, cause: impl Display) -> LoadError {
        self.file.invalid(self.at, cause)
    }

    /// Limits later reads to the vertices that `triangles` use, and renumbers those.
    pub fn keep_used(&mut self, triangles: &mut [[u32; 3]]) -> Result<(), LoadError> {
        let mut kept = triangles.as_flattened().to_vec();
        kept.sort_unstable();
        kept.dedup();
        if let Some(last) = kept.last().filter(|&&last| last as usize >= self.count) {
            let count = self.count;
            return Err(self.invalid(format_args!(
                "a triangle uses vertex {last}, but there are only {count} vertices"
            )));
        }
        for index in triangles.as_flattened_mut() {
            *index = kept.partition_point(|other| other < index) as u32;
        }
        self.kept = Some(kept);
        Ok(())
    }

    /// The attribute's values, or none if the primitive lacks it.
    pub fn read<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>, LoadError> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let at = format_args!("{}.attributes.{name}", self.at);
        let compressed = self.draco.as_ref().and_then(|d| d.attribute(self.file, name, index, at));
        let accessor = compressed.unwrap_or_else(|| Accessor::new(self.file, index, at))?;
        let rows = self.rows(&accessor, at)?;
        match name {
            "TANGENT" => {
                accessor.exact_floats(rows).map_err(|error| self.file.placed_at(at, &error))
            }
            _ => accessor.floats(rows),
        }
    }

    /// What morph target `target` adds to the attribute, or nothing.
    pub fn read_target<const N: usize>(
        &self,
        target: usize,
        name: &str,
    ) -> Result<Vec<[f32; N]>, LoadError> {
        let index = self.primitive.targets.get(target).and_then(|target| target.get(name));
        let Some(&index) = index else { return Ok(Vec::new()) };
        let at = format_args!("{}.targets[{target}].{name}", self.at);
        let accessor = Accessor::new(self.file, index, at)?.lacking_alpha_is(0.0);
        accessor.floats(self.rows(&accessor, at)?)
    }

    fn rows(&self, accessor: &Accessor, at: impl Display) -> Result<Rows<'_>, LoadError> {
        if accessor.count() != self.count {
            let cause = format!("it has {} values for {} vertices", accessor.count(), self.count);
            return Err(self.file.invalid(at, cause));
        }
        Ok(self.kept.as_deref().map_or(Rows::All, Rows::Only))
    }
}
