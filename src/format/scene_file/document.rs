//! What loading a scene gives.

use super::spec::raster::Raster;
use crate::format::input::Warning;
use crate::raster::{Rasterizer, fixed};
use crate::scene::Scene;

/// A loaded scene: its frames, and how it asks to be drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// In the order of the file's `frame` steps. Loading never leaves it empty.
    pub frames: Vec<NamedFrame>,
    /// The rasterizer that the file asks for.
    pub raster: Raster,
    /// The options for [`Raster::Fixed`].
    pub fixed: fixed::Options,
    /// The file's own note.
    pub description: Option<String>,
    /// What may not show as its author meant.
    pub warnings: Vec<Warning>,
    /// What was adjusted on purpose, such as lights that the exposure dimmed.
    pub notes: Vec<Warning>,
}

/// The scene as one `frame` step found it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedFrame {
    /// The step's name, or `main` in a file without such steps.
    pub name: String,
    /// Frames share their meshes and textures.
    pub scene: Scene,
}

impl NamedFrame {
    /// The name of the one frame of a scene without `frame` steps.
    pub(super) const MAIN: &str = "main";
}

impl Document {
    /// The frame with this name, or without a name the last one.
    pub fn frame(&self, name: Option<&str>) -> Option<&NamedFrame> {
        self.frames.iter().rfind(|frame| name.is_none_or(|name| frame.name == name))
    }

    /// [`raster`](Self::raster) together with its options.
    pub fn rasterizer(&self) -> Rasterizer {
        match self.raster {
            Raster::Fast => Rasterizer::Fast,
            Raster::Reference => Rasterizer::Reference,
            Raster::Fixed => Rasterizer::Fixed(self.fixed),
        }
    }
}

/// One frame, `main`, for the default rasterizer.
impl From<Scene> for Document {
    fn from(scene: Scene) -> Self {
        let (raster, fixed, description, warnings, notes) = Default::default();
        let frames = vec![NamedFrame { name: NamedFrame::MAIN.to_owned(), scene }];
        Self { frames, raster, fixed, description, warnings, notes }
    }
}
