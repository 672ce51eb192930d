//! Takes the place of `draco` in a build without that feature, and refuses compressed primitives.

use std::{convert::Infallible, fmt::Display, marker::PhantomData};

use super::{
    accessor::Accessor,
    file::File,
    json::{self, Int},
};
use crate::format::input::LoadError;

pub(super) struct DracoMesh<'a>(Infallible, PhantomData<&'a json::Draco>);

impl<'a> DracoMesh<'a> {
    pub fn decode(file: &File, _: &'a json::Draco, at: impl Display) -> Result<Self, LoadError> {
        Err(file.needs_feature(at, "draco"))
    }

    pub fn vertex_count(&self) -> usize {
        match self.0 {}
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        match self.0 {}
    }

    pub fn attribute<'f>(
        &self,
        _: &'f File,
        _: &str,
        _: Int,
        _: impl Display,
    ) -> Option<Result<Accessor<'f>, LoadError>> {
        match self.0 {}
    }
}
