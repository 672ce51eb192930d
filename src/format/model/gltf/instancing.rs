//! `EXT_mesh_gpu_instancing`.

use glam::Affine3;

use super::{
    accessor::{Accessor, Rows},
    file::File,
    hierarchy::compose,
    json::{Attributes, Int},
};
use crate::{draw::Color, format::input::LoadError};

/// The instances of one node, counted but not yet read.
#[derive(Default)]
pub(super) struct Instances<'a> {
    pub count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    /// `None` for a node that is not instanced.
    pub fn of(file: &'a File, node: Int) -> Result<Option<Self>, LoadError> {
        let extensions = file.json.nodes[node.get()].extensions.as_ref();
        match extensions.and_then(|extensions| extensions.instancing.as_ref()) {
            Some(json) if !json.attributes.is_empty() => {
                Self::new(file, node, &json.attributes).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn new(file: &'a File, node: Int, attributes: &Attributes) -> Result<Self, LoadError> {
        let at = format_args!("nodes[{node}].extensions.EXT_mesh_gpu_instancing");
        let mut instances = Self::default();
        for (position, (name, &index)) in attributes.iter().enumerate() {
            let accessor = Accessor::new(file, index, at)?;
            if position > 0 && accessor.count() != instances.count {
                let (found, count) = (accessor.count(), instances.count);
                let cause = format!("{name} has {found} values, but other attributes have {count}");
                return Err(file.invalid(at, cause));
            }
            instances.count = accessor.count();
            match &**name {
                "TRANSLATION" => instances.translations = Some(accessor),
                "ROTATION" => instances.rotations = Some(accessor),
                "SCALE" => instances.scales = Some(accessor),
                "_COLOR_0" => instances.colors = Some(accessor),
                _ => {}
            }
        }
        Ok(instances)
    }

    /// For each instance, the transform to its node and its colour.
    pub fn read(&self) -> Result<impl Iterator<Item = (Affine3, Color)>, LoadError> {
        fn read<const N: usize>(accessor: &Option<Accessor>) -> Result<Vec<[f32; N]>, LoadError> {
            accessor.as_ref().map_or(Ok(Vec::new()), |accessor| accessor.floats(Rows::All))
        }
        let (translations, colors) = (read(&self.translations)?, read(&self.colors)?);
        let (rotations, scales) = (read(&self.rotations)?, read(&self.scales)?);
        Ok((0..self.count).map(move |i| {
            let translation = translations.get(i).copied().unwrap_or_default();
            let transform = compose(translation, rotations.get(i).copied(), scales.get(i).copied());
            (transform.matrix(), colors.get(i).map_or(Color::WHITE, |&color| color.into()))
        }))
    }
}
