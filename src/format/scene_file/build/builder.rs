//! All that is kept while a file becomes frames.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::automatic::Automatic;
use super::budget::{Budget, Cost};
use super::includes::Includes;
use super::names::{Names, Node};
use super::table::Table;
use super::textures::NamedTexture;
use crate::draw::{ColorSpace, Image, Map};
use crate::format::input::{LoadError, LoadOptions, Overrides, Root, Warning, folder_of};
use crate::format::scene_file::json::{Offset, Result};
use crate::format::scene_file::source::Source;
use crate::format::scene_file::spec::file::SceneFile;
use crate::format::scene_file::spec::jet::Terms;
use crate::format::scene_file::spec::setting::{Camera, Fog};
use crate::format::scene_file::spec::value::{Auto, Either, Ref};
use crate::format::sprite_assets::SpriteAssets;
use crate::scene::sprite::{BitmapFont, Content, SpriteSheet, SpriteTexture, StateId, Typeface};
use crate::scene::{Instances, Lod, Material, Mesh, ModelId, Scene, Swap};

/// The most warnings that are given a place each, which takes a pass over the text.
const MAX_WARNINGS: usize = 50;
const MAX_OTHER_WARNINGS: usize = 1000;

/// Turns a parsed file, which lives for `'a`, into calls of the scene's API.
pub struct Builder<'a> {
    pub text: &'a str,
    pub spec: &'a SceneFile,
    pub terms: Terms,
    pub folder: &'a Path,
    root: Root,
    pub options: &'a LoadOptions,
    pub scene: Scene,
    /// These two depend on the models and the background as each frame finds them.
    pub camera: Option<&'a Either<Auto, Camera>>,
    /// `None` until the file gives the key.
    pub fog: Option<Option<&'a Fog>>,
    pub depth_buckets: Option<u32>,
    pub has_own_lights: bool,
    pub includes: Includes,
    pub automatic: Automatic<'a>,
    pub names: Names,
    pub budget: Budget,
    pub library: Library<'a>,
    pub shared: Shared,
    /// The owners whose placements a step has changed.
    pub edited_owners: BTreeSet<ModelId>,
    pub warnings: Warnings,
}

/// What the file defines by name, and the files that it has read.
pub struct Library<'a> {
    pub textures: Table<NamedTexture<'a>>,
    pub materials: Table<Arc<Material>>,
    /// The base textures that have coordinates of their own, by their materials' identity.
    pub moved_bases: BTreeMap<usize, Map>,
    pub meshes: Table<Arc<Mesh>>,
    pub sheets: Table<SpriteSheet>,
    pub fonts: Table<Font>,
    pub states: Table<StateId>,
    pub images: BTreeMap<PathBuf, Arc<Image>>,
    /// Flattened, in each pose that has been asked for.
    pub model_files: BTreeMap<PathBuf, Vec<(Overrides, Arc<Mesh>)>>,
    /// Made on first use, once for each name, since sprites batch by identity.
    pub sprite_textures: BTreeMap<String, SpriteTexture>,
    pub sprite_assets: SpriteAssets,
    /// How much of what those hold has been charged.
    pub sprite_asset_bytes: u64,
}

pub enum Font {
    Bitmap(BitmapFont),
    TrueType(Typeface),
}

/// What a generator's copies share, by where the file says it.
#[derive(Default)]
pub struct Shared {
    pub instances: BTreeMap<Offset, Instances>,
    pub lods: BTreeMap<Offset, Arc<Lod>>,
    pub contents: BTreeMap<Offset, Content>,
    pub swaps: BTreeMap<Offset, Swap>,
}

#[derive(Default)]
pub struct Warnings {
    /// About this file, each once.
    pub own: Vec<(Offset, String)>,
    pub left_out: usize,
    /// About the files that it names.
    pub other: Vec<Warning>,
}

impl Warnings {
    /// Takes those about another file, each once.
    pub fn pass_on(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if self.other.len() == MAX_OTHER_WARNINGS {
                self.left_out += 1;
            } else if !self.other.contains(&warning) {
                self.other.push(warning);
            }
        }
    }

    pub fn add(&mut self, at: Offset, message: impl Display) {
        if self.own.len() == MAX_WARNINGS {
            self.left_out += 1;
            return;
        }
        let warning = (at, message.to_string());
        if !self.own.contains(&warning) {
            self.own.push(warning);
        }
    }
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source, automatic: Automatic<'a>) -> Self {
        let Source { text, spec, options, .. } = source;
        let scene = Scene::default();
        let folder = folder_of(&source.path);
        let library = Library {
            textures: Table::new("texture"),
            materials: Table::new("material"),
            moved_bases: BTreeMap::new(),
            meshes: Table::new("mesh"),
            sheets: Table::new("sheet"),
            fonts: Table::new("font"),
            states: Table::new("state"),
            images: BTreeMap::new(),
            model_files: BTreeMap::new(),
            sprite_textures: BTreeMap::new(),
            sprite_assets: SpriteAssets::new(options, scene.color_space),
            sprite_asset_bytes: 0,
        };
        let (camera, fog, depth_buckets) = Default::default();
        let (names, budget, shared, warnings) = Default::default();
        Self {
            text,
            spec,
            terms: Terms::of(spec.jet.as_ref()),
            folder,
            root: Root::unconfined(folder),
            options,
            scene,
            camera,
            fog,
            depth_buckets,
            has_own_lights: false,
            includes: Includes::default(),
            automatic,
            names,
            budget,
            library,
            shared,
            edited_owners: BTreeSet::new(),
            warnings,
        }
    }

    pub fn space(&self) -> ColorSpace {
        self.scene.color_space
    }

    /// The nodes that a step names, which count against the budget.
    pub fn nodes(&mut self, name: &Ref) -> Result<Vec<Node>> {
        self.budget.spend(Cost::Edits, self.names.effort(&self.scene, name), name.at)?;
        self.names.all(&self.scene, name)
    }

    pub fn models(&mut self, names: &[Ref]) -> Result<Vec<ModelId>> {
        let mut models = Vec::new();
        for name in names {
            for node in self.nodes(name)? {
                models.push(node.model(name)?);
            }
        }
        Ok(models)
    }

    pub fn model(&self, name: &Ref) -> Result<ModelId> {
        self.names.one(&self.scene, name)?.model(name)
    }

    /// The file that a path in the scene file means.
    pub fn path(&self, file: &Ref) -> Result<PathBuf> {
        // "art\tiles.png" is valid JSON, with a tab in it.
        if file.contains(char::is_control) {
            return file.at.fail("the path has a control character: write `/` or `\\\\` for `\\`");
        }
        self.root.find(&*self.options.files, self.folder, file).named_by(file)
    }
}

/// Gives an error in another file the place that names it.
pub trait NamedBy<T> {
    fn named_by(self, file: &Ref) -> Result<T>;
}

impl<T> NamedBy<T> for std::result::Result<T, LoadError> {
    fn named_by(self, file: &Ref) -> Result<T> {
        self.map_err(|error| file.at.names_bad_file(&error))
    }
}
