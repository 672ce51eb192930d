//! A model file that has been read, and can be added to any number of scenes.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use super::{
    context::Context,
    gltf,
    included::{Included, scaled},
    is_model, obj, studio,
};
use crate::{
    draw::Light,
    format::input::{ErrorKind, Exposure, LoadError, LoadOptions, Warning, extension, limits},
    scene::{AutoBatch, Camera, Material, Model, ModelId, Scene, SceneError, TransparentOrder},
};

/// What a reader makes of a file.
#[derive(Clone, Debug)]
pub(super) struct Contents {
    /// Posed, with nothing batched yet.
    pub scene: Scene,
    pub nodes: Included,
    /// The modes that the file gives its models.
    pub auto_batch: BTreeMap<ModelId, AutoBatch>,
    /// Whether it is a Tetra3D level.
    pub is_level: bool,
}

impl Contents {
    pub fn read<'a>(
        path: &Path,
        options: &'a LoadOptions,
    ) -> Result<(Self, Context<'a>), LoadError> {
        if !is_model(path) {
            let cause = "a model file's name ends in .gltf, .glb or .obj";
            return Err(LoadError::new(ErrorKind::Unsupported, path, cause));
        }
        let most = if extension(path) == "glb" { limits::FILE_BYTES } else { limits::TEXT_BYTES };
        let bytes = options.read_at_most(path, most)?;
        let context = Context::new(path, options)?;
        let mut contents = match &*extension(path) {
            "obj" => {
                let mut scene = obj::read(&context, path, bytes)?;
                (scene.camera, scene.lights) = (None, Vec::new());
                scene.transparent_order = TransparentOrder::PartCenter;
                let nodes = Included::of(path, &scene);
                nodes.play_as_asked(&context, &mut scene)?;
                Self { scene, nodes, auto_batch: BTreeMap::new(), is_level: false }
            }
            _ => gltf::read(&context, path, bytes)?,
        };
        contents.nodes.stage(&mut contents.scene);
        if contents.scene.models().all(|(_, model)| model.counts().triangles == 0) {
            context.warn(path, "", "there are no triangles to draw");
        }
        Ok((contents, context))
    }

    /// A camera for a scene of these models, if the usual framing one would see their backs.
    pub fn default_camera(&self, scene: &Scene) -> Option<Camera> {
        (!self.is_level).then(|| studio::camera(scene))?
    }

    /// Each model that is batched, and how. `others` is for those that the file gives no mode.
    fn modes(&self, others: Option<AutoBatch>) -> BTreeMap<ModelId, AutoBatch> {
        let drawn = self.scene.models().filter(|(_, model)| model.counts().triangles > 0);
        let defaults = drawn.filter_map(|(id, _)| Some((id, others?)));
        let mut modes: BTreeMap<_, _> = defaults.collect();
        modes.extend(&self.auto_batch);
        modes
    }

    /// Counts what automatic merging will copy, before it does.
    pub fn spend_on_merging(&self, context: &Context, path: &Path) -> Result<(), LoadError> {
        /// Merging gives every vertex all the attributes that any has.
        const VERTEX_BYTES: u64 = 72;
        let modes = self.modes(context.options.overrides.auto_batch).into_iter();
        let merged = modes.filter(|&(_, mode)| mode == AutoBatch::Static);
        let counts = merged.filter_map(|(id, _)| self.scene.model(id)).map(Model::counts);
        let bytes = counts.map(|counts| counts.vertices * VERTEX_BYTES + counts.triangles * 12);
        context.spend(bytes.fold(0, u64::saturating_add), path, "static merging")
    }

    /// Lets the models' modes take effect, in tree order.
    pub fn batch(&mut self, others: Option<AutoBatch>) -> Result<(), SceneError> {
        let (modes, scene) = (self.modes(others), &mut self.scene);
        if modes.is_empty() {
            return Ok(());
        }
        for (id, mode) in modes {
            scene.edit(id, |model| model.auto_batch = mode)?;
        }
        let all = scene.models().map(|(id, _)| id);
        let tops: Vec<ModelId> = all.filter(|&id| scene.parent(id).is_none()).collect();
        tops.into_iter().try_for_each(|top| scene.reparent(top, None))
    }
}

pub(super) fn default_lights(scene: &Scene, exposure: Option<Exposure>) -> Vec<Light> {
    let factor = match exposure.unwrap_or_default() {
        Exposure::Auto => 1.0,
        Exposure::Factor(factor) => factor,
    };
    studio::lights(scene).into_iter().map(|light| scaled(light, factor)).collect()
}

/// A model file, read once, whose nodes can be added to scenes. The copies share its meshes,
/// materials and animations, and each is posed on its own.
///
/// ```
/// use refrast::format::{input::LoadOptions, model::ModelFile};
/// use refrast::glam::Vec3;
/// use refrast::scene::{AutoBatch, Model, Scene};
///
/// let path = "corpus/import/gltf/assets/worm.gltf";
/// let file = ModelFile::open(path.as_ref(), &LoadOptions::default())?;
/// let mut scene = Scene::default();
/// for (name, x, seconds) in [("ann", -1.0, 0.25), ("bo", 1.0, 1.0)] {
///     let holder = scene.add(Model::new(name).at(Vec3::X * x), None)?;
///     let worm = file.add_to(&mut scene, Some(holder), |node| {
///         node.name = format!("{name}/{}", node.name).into();
///         node.auto_batch = AutoBatch::Dynamic;
///     })?;
///     worm.animate(&mut scene, None, Some(&"bend".parse()?), seconds)?;
/// }
/// assert_eq!(refrast::plan::draw_list(&scene, &Default::default())?.calls().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelFile {
    contents: Arc<Contents>,
    warnings: Vec<Warning>,
    notes: Vec<Warning>,
    decoded_bytes: u64,
    exposure: Option<Exposure>,
}

impl ModelFile {
    /// Reads a file as [`load`](super::load) does, but gives it no default camera or lights.
    ///
    /// If the scene will not look through the file's camera, set
    /// [`auto_camera`](crate::format::input::Overrides::auto_camera), which keeps a level from
    /// hiding the sectors that its camera does not see.
    pub fn open(path: &Path, options: &LoadOptions) -> Result<Self, LoadError> {
        let (contents, context) = Contents::read(path, options)?;
        contents.spend_on_merging(&context, path)?;
        Ok(Self {
            contents: Arc::new(contents),
            decoded_bytes: context.kept_bytes(),
            exposure: options.overrides.exposure,
            notes: context.take_notes(),
            warnings: context.into_warnings(),
        })
    }

    /// Whatever would have changed the picture, and was left out.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// What was decided on the user's behalf, such as a dimmer exposure.
    pub fn notes(&self) -> &[Warning] {
        &self.notes
    }

    /// Whether it has any animation.
    pub fn is_animated(&self) -> bool {
        !self.contents.nodes.clips.is_empty()
    }

    /// The batching mode that the file gives a model of [`scene`](Self::scene).
    pub fn auto_batch(&self, id: ModelId) -> AutoBatch {
        self.contents.auto_batch.get(&id).copied().unwrap_or_default()
    }

    /// The camera that [`load`](super::load) would give `scene` for want of one: from behind or
    /// below, if the models turn their backs on the usual framing camera.
    pub fn default_camera(&self, scene: &Scene) -> Option<Camera> {
        self.contents.default_camera(scene)
    }

    /// The lights that [`load`](super::load) would give `scene` for want of any.
    pub fn default_lights(&self, scene: &Scene) -> Vec<Light> {
        default_lights(scene, self.exposure)
    }

    /// About the most memory that it keeps.
    pub fn decoded_bytes(&self) -> u64 {
        self.decoded_bytes
    }

    /// The file alone, with its own settings, camera and lights, and nothing batched.
    pub fn scene(&self) -> &Scene {
        &self.contents.scene
    }

    /// The materials of its models, each once, in tree order.
    pub fn materials(&self) -> impl Iterator<Item = Arc<Material>> {
        let meshes = self.scene().models().filter_map(|(_, model)| {
            model.mesh.clone().or_else(|| model.instances.get(0).map(|first| first.mesh))
        });
        let mut seen = BTreeSet::new();
        meshes.flat_map(move |mesh| {
            let materials = mesh.parts().iter().filter_map(|part| part.material());
            materials.filter(|one| seen.insert(Arc::as_ptr(one))).cloned().collect::<Vec<_>>()
        })
    }

    /// The first of them with this name.
    pub fn material(&self, name: &str) -> Option<Arc<Material>> {
        self.materials().find(|material| &*material.name == name)
    }

    /// Adds a copy of every node under `parent`. `adapt` sees each first, with the batching mode
    /// that the file gives it, and can rename it or change anything else. Modes act at once, so
    /// place the parent first.
    ///
    /// After an error, the nodes that were added before it stay.
    pub fn add_to(
        &self,
        scene: &mut Scene,
        parent: Option<ModelId>,
        mut adapt: impl FnMut(&mut Model),
    ) -> Result<Included, SceneError> {
        let (source, mut copies) = (self.scene(), BTreeMap::new());
        scene.keeps_alpha |= source.keeps_alpha;
        for (id, model) in source.models() {
            let mut copy = Model { auto_batch: self.auto_batch(id), ..model.clone() };
            adapt(&mut copy);
            let above = source.parent(id).map(|above| copies[&above]).or(parent);
            copies.insert(id, scene.add(copy, above)?);
        }
        Ok(self.contents.nodes.moved_to(|id| copies[&id]))
    }
}
