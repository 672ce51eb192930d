//! What a scene takes from the model files that it includes: settings, a camera and lights.

use super::builder::Builder;
use super::includes::Inclusion;
use super::settings::MAX_LIGHTS;
use crate::format::scene_file::json::Result;
use crate::format::scene_file::spec::include::Include;
use crate::format::scene_file::spec::model::Model;
use crate::scene::{Camera, Scene};

impl Builder<'_> {
    /// Starts from the settings of the level: the first model file among the scene's `models`.
    pub fn adopt_level(&mut self) -> Result<()> {
        let (spec, options) = (self.spec, self.options);
        let color_space = options.color_space.or(spec.color_space.map(|space| space.0));
        self.scene.color_space = color_space.unwrap_or_default();
        self.scene.size = options.overrides.default_size.unwrap_or_default();
        let size = options.size.or(spec.size.map(|size| size.0));
        if let Some(include @ Include { file: Some(file), .. }) = first_include(&spec.models) {
            self.includes.level = Some(include.at);
            let mut options = self.include_options(include);
            (options.color_space, options.size) = (color_space, size);
            let level = self.open(file, options)?;
            let (scene, level) = (&mut self.scene, level.scene());
            (scene.size, scene.color_space) = (level.size, level.color_space);
            scene.background = level.background;
            (scene.depth, scene.sort_triangles) = (level.depth, level.sort_triangles);
            scene.transparent_order = level.transparent_order;
        }
        self.scene.size = size.unwrap_or(self.scene.size);
        Ok(())
    }

    /// The camera of the first file that is included with one named, or else the level's.
    pub fn included_camera(&self) -> Option<Camera> {
        let named = self.includes.all.iter().find(|file| file.names_camera);
        let named = named.filter(|_| self.options.camera.is_none());
        named.or(self.level())?.nodes.camera(&self.scene)
    }

    /// Adds the lights of included files. A level with no light from anywhere gets the usual ones.
    pub fn light_from_files(&self, scene: &mut Scene) -> Result<()> {
        let level = self.level().filter(|level| !self.has_own_lights && level.lights.is_none());
        let asked = self.includes.all.iter().filter(|file| file.lights == Some(true));
        for file in level.into_iter().chain(asked) {
            scene.lights.extend(file.nodes.lights(&self.scene));
            if scene.lights.len() > MAX_LIGHTS {
                return file.at.over_limit(format_args!("there are at most {MAX_LIGHTS} lights"));
            }
        }
        if let Some(level) =
            self.level().filter(|_| scene.lights.is_empty() && !self.has_own_lights)
        {
            scene.lights = level.file.default_lights(scene);
        }
        Ok(())
    }

    pub fn level(&self) -> Option<&Inclusion> {
        self.includes.all.first().filter(|file| Some(file.at) == self.includes.level)
    }
}

/// The reader's limit on nesting bounds the recursion.
fn first_include(models: &[Model]) -> Option<&Include> {
    models.iter().find_map(|model| match model.include.file {
        Some(_) => Some(&model.include),
        None => first_include(&model.children),
    })
}
