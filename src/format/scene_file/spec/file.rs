//! The top level of a scene file.

use super::asset::{Font, Sheet, Texture};
use super::include::Pose;
use super::jet::Jet;
use super::material::Material;
use super::mesh::Mesh;
use super::model::{AutoBatch, Model};
use super::raster::{Fixed, Raster, Rasterizer};
use super::setting::Settings;
use super::sprite::{SpriteNode, State};
use super::step::Step;
use super::value::{Exposure, Size, Version};
use crate::draw;
use crate::format::scene_file::json::{Kind, Named, Offset, Read, Reader, Result, choice, object};
use crate::raster::fixed;

choice! {
    /// `gamma` uses values as they are stored; `linear` decodes sRGB and does linear maths.
    ColorSpace(draw::ColorSpace) {
        "gamma" => draw::ColorSpace::Gamma,
        "linear" => draw::ColorSpace::Linear,
    }
}

object! {
    /// A refrast scene.
    struct SceneFile requires(version) includes(settings: Settings, pose: Pose) {
        /// The format's version, which is 1.
        version: Version,
        /// Where an editor finds this schema. refrast ignores it.
        schema as "$schema": Option<String>,
        /// What should be seen, or any other note.
        description: Option<String>,
        /// The picture's width and height. 640x480 by default.
        size: Option<Size>,
        /// `gamma` by default, or that of the first model file that is included.
        color_space: Option<ColorSpace>,
        /// Scales the lights of included glTF files. `auto`, the default, keeps them from burning out.
        exposure: Option<Exposure>,
        /// The mode of every model that gives none, and that no step merges or batches.
        auto_batch: Option<AutoBatch>,
        /// `fast` by default, or `fixed` beside `jet`.
        raster: Option<Rasterizer>,
        /// Options of the fixed-point rasterizer.
        fixed: Option<Fixed>,
        /// Takes the whole file in the Jet engine's terms.
        jet: Option<Jet>,
        /// Textures, by name.
        textures: Named<Texture>,
        /// Sprite sheets, by name.
        sheets: Named<Sheet>,
        /// Fonts, by name.
        fonts: Named<Font>,
        /// Materials, by name.
        materials: Named<Material>,
        /// Meshes, by name.
        meshes: Named<Mesh>,
        /// The top of the model tree.
        models: Vec<Model>,
        /// Render states that sprite nodes can share, by name.
        states: Named<State>,
        /// The top of the 2D tree, which draws over the models.
        sprites: Vec<SpriteNode>,
        /// Edits and frames, in order. Without a `frame` step, the end state is the frame `main`.
        steps: Vec<Step>,
    }
}

impl SceneFile {
    /// The rasterizer that it asks for, and the fixed-point one's options.
    pub fn rasterizer(&self) -> Result<(Raster, fixed::Options)> {
        let (usual, options) = match (&self.jet, &self.fixed) {
            (Some(_), Some(own)) => return own.at.fail("beside `jet`, its `config` says all this"),
            (Some(jet), None) => (Raster::Fixed, jet.options()),
            (None, own) => (Raster::Fast, own.as_ref().map(Fixed::options).unwrap_or_default()),
        };
        Ok((self.raster.map_or(usual, |raster| raster.0), options))
    }

    /// Reads text that is known to be JSON. Also gives the memory that its lists take.
    pub fn parse(text: &str) -> Result<(Self, usize)> {
        // Another version's keys would be unknown, but its version is the cause.
        let mut reader = Reader::new(text, Offset(0));
        if reader.kind() == Kind::Object && reader.seek_key("version")? {
            Version::read(&mut reader)?;
        }
        let mut reader = Reader::new(text, Offset(0));
        Ok((Self::read(&mut reader)?, reader.list_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    #[test]
    fn the_committed_schema_is_the_grammars() {
        let generator = SchemaSettings::draft2020_12().into_generator();
        let made = format!("{:#}", generator.into_root_schema_for::<super::SceneFile>().as_value());
        if std::env::var_os("REFRAST_WRITE_SCHEMA").is_some() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/format/scene_file/schema.json");
            return std::fs::write(path, made + "\n").unwrap();
        }
        assert!(
            made == crate::format::scene_file::schema(),
            "schema.json is out of date: run `REFRAST_WRITE_SCHEMA=1 cargo test --lib schema`"
        );
    }
}
