//! Model files that a scene includes with their nodes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::budget::{Cost, merge_bytes};
use super::builder::{Builder, NamedBy};
use super::copies::assign;
use super::count::Entry;
use super::names::Node;
use crate::draw::Name;
use crate::format::input::{Choice, LoadOptions, Overrides, Warning};
use crate::format::model::{Included, ModelFile};
use crate::format::scene_file::json::{Offset, OrFault, Result, excerpt, unknown};
use crate::format::scene_file::spec::include::{Include, Pose};
use crate::format::scene_file::spec::{model, value::Ref};
use crate::scene::{AutoBatch, Model, ModelId, SceneError, Swap};

/// One use of a model file.
pub struct Inclusion {
    /// Where the scene file asks for it.
    pub at: Offset,
    pub nodes: Included,
    pub file: Rc<ModelFile>,
    pub animation: Option<Choice>,
    pub names_camera: bool,
    pub lights: Option<bool>,
    /// Whether its posed meshes have been charged. A new pose takes the old one's place.
    pub posed: bool,
}

#[derive(Default)]
pub struct Includes {
    /// The entry whose file gives the scene its defaults.
    pub level: Option<Offset>,
    /// In the order in which they were added.
    pub all: Vec<Inclusion>,
    /// Indices into `all`, for including models and for the nodes that they brought.
    pub by_holder: BTreeMap<ModelId, usize>,
    pub by_node: BTreeMap<ModelId, usize>,
    files: BTreeMap<PathBuf, Vec<(LoadOptions, Rc<ModelFile>)>>,
    pub notes: Vec<Warning>,
    /// The bytes of the meshes that have been posed since the last frame.
    pub newly_posed_bytes: u64,
}

impl Builder<'_> {
    /// The options for a model file. The caller's come first, then its own, then the scene's.
    pub fn options_for(&self, pose: &Pose) -> LoadOptions {
        let (given, poses) = (&self.options.overrides, [pose, &self.spec.pose]);
        let time_seconds = given.time_seconds.or(poses.iter().find_map(|pose| Some(*pose.time?)));
        let overrides = Overrides {
            time_seconds,
            // Without a time it only says what steps play.
            animation: self.animation_of(pose).filter(|_| time_seconds.is_some()),
            default_size: given.default_size,
            ..Overrides::default()
        };
        let color_space = Some(self.space());
        LoadOptions { color_space, overrides, scene: None, camera: None, ..self.options.clone() }
    }

    fn animation_of(&self, pose: &Pose) -> Option<Choice> {
        let own = pose.animation.as_ref().or(self.spec.pose.animation.as_ref());
        self.options.overrides.animation.clone().or(own.map(|key| key.0.clone()))
    }

    pub fn include_options(&self, spec: &Include) -> LoadOptions {
        let (mut options, given) = (self.options_for(&spec.pose), self.options);
        let is_level = self.includes.level == Some(spec.at);
        let flag = |flag: &Option<Choice>| flag.clone().filter(|_| is_level);
        options.scene = flag(&given.scene).or(spec.scene.as_ref().map(|key| key.0.clone()));
        options.camera = flag(&given.camera).or(spec.camera.as_ref().map(|key| key.0.clone()));
        let exposure = spec.exposure.map(|key| key.value).or(self.spec.exposure);
        options.overrides.exposure = given.overrides.exposure.or(exposure.map(|key| key.0));
        let has_own = matches!(self.spec.settings.camera.0, Some(Some(_)));
        let looks_through =
            flag(&given.camera).is_some() || (!has_own && (is_level || spec.camera.is_some()));
        options.overrides.auto_camera = given.overrides.auto_camera || !looks_through;
        options
    }

    /// Reads a file once for each way of loading it, so that its uses share meshes and materials.
    pub fn open(&mut self, file: &Ref, options: LoadOptions) -> Result<Rc<ModelFile>> {
        let path = self.path(file)?;
        let opened = self.includes.files.entry(path.clone()).or_default();
        let same = |(old, _): &&(LoadOptions, _)| {
            (&old.scene, &old.camera, &old.overrides)
                == (&options.scene, &options.camera, &options.overrides)
        };
        if let Some((_, found)) = opened.iter().find(same) {
            return Ok(found.clone());
        }
        let read = Rc::new(ModelFile::open(&path, &options).named_by(file)?);
        opened.push((options, read.clone()));
        self.budget.spend(Cost::Bytes, read.decoded_bytes(), file.at)?;
        self.warnings.pass_on(read.warnings().iter().cloned());
        Ok(read)
    }

    /// An entry's file, and the time that its nodes have yet to be posed at. Only the level is read
    /// in its pose, so that entries at different times share one reading.
    fn file_of(&mut self, spec: &Include, file: &Ref) -> Result<(Rc<ModelFile>, Option<f32>)> {
        let mut options = self.include_options(spec);
        if self.includes.level == Some(spec.at) {
            return Ok((self.open(file, options)?, None));
        }
        let time = options.overrides.time_seconds.take();
        options.overrides.animation = None;
        let mut opened = self.includes.files.get(&self.path(file)?).into_iter().flatten();
        let serves = |(old, _): &&(LoadOptions, _)| {
            (&old.scene, old.overrides.exposure) == (&options.scene, options.overrides.exposure)
                && spec.camera.is_none()
                && (time.is_some() || old.overrides.time_seconds.is_none())
        };
        let read = match opened.find(serves) {
            Some((_, read)) => read.clone(),
            None => self.open(file, options)?,
        };
        let time = time.filter(|_| read.is_animated());
        Ok((read, time))
    }

    /// The bytes that automatic batching copies for each use of a file.
    fn merged_on_arrival(&self, spec: &model::Model, file: &ModelFile) -> u64 {
        let modes = spec.cycle.iter().chain([&spec.values]).map(|values| values.auto_batch);
        let modes: Vec<_> = modes.map(|mode| mode.or(spec.values.auto_batch)).collect();
        let merges = |&(id, _): &(ModelId, _)| {
            let mode = |given: &Option<model::AutoBatch>| {
                self.automatic.mode(given.map(|mode| mode.0), file.auto_batch(id))
            };
            modes.iter().map(mode).any(|mode| mode == AutoBatch::Static)
        };
        let merged = file.scene().models().filter(merges);
        merged.map(|(_, node)| merge_bytes(node)).fold(0, u64::saturating_add)
    }

    /// Charges all that the files in an entry and below it will add, before any of it is.
    pub fn spend_on_files(&mut self, spec: &model::Model, parents: u64) -> Result<()> {
        if let Some(at) = spec.include.stray_key() {
            return at.fail("this key goes with a `file`");
        }
        let uses = parents.saturating_mul(spec.copies());
        if let Some(file) = &spec.include.file {
            let (read, _) = self.file_of(&spec.include, file)?;
            let nodes = uses.saturating_mul(read.scene().model_count() as u64);
            self.budget.spend_nodes(nodes, file.at)?;
            let merged = uses.saturating_mul(self.merged_on_arrival(spec, &read));
            self.budget.spend(Cost::Bytes, merged, file.at)?;
        }
        spec.children.iter().try_for_each(|child| self.spend_on_files(child, uses))
    }

    /// Adds the nodes of an entry's file, if it has one, below `holder`.
    pub fn include(
        &mut self,
        spec: &model::Model,
        mode: Option<AutoBatch>,
        suffix: &str,
        holder: ModelId,
    ) -> Result<()> {
        let Include { file: Some(file), prefix, .. } = &spec.include else { return Ok(()) };
        let ((read, time), at) = (self.file_of(&spec.include, file)?, file.at);
        let prefix = prefix.as_ref().map_or("", |prefix| prefix.as_str());
        let name_of = |node: &Model| format!("{prefix}{}{suffix}", node.name);
        let taken = |name: &dyn std::fmt::Display| {
            let name = excerpt(&name.to_string());
            at.fault(format_args!(
                "the file's node `{name}` has a name that is taken: add a `prefix`"
            ))
        };
        let mut names = read.scene().models().map(|(_, node)| name_of(node));
        if let Some(name) = names.find(|name| self.scene.sprites.find(name).is_some()) {
            return Err(taken(&name));
        }
        for material in read.materials() {
            self.library.materials.offer(format!("{prefix}{}", material.name), material);
        }
        let mut swap = self.swap_for(&spec.include, &read)?;
        let mut modes = Vec::new();
        let adapt = |node: &mut Model| {
            let dressed = swap.as_mut().and_then(|swap| swap.model(node));
            assign(node, dressed);
            node.name = name_of(node).into();
            let own = std::mem::take(&mut node.auto_batch);
            modes.push((node.name.clone(), self.automatic.mode_of(&node.name, mode, own)));
        };
        let nodes =
            read.add_to(&mut self.scene, Some(holder), adapt).map_err(|error| match error {
                SceneError::DuplicateName(name) => taken(&name),
                other => at.fault(other),
            })?;
        self.shared.swaps.extend(swap.map(|swap| (spec.include.at, swap)));
        let index = self.includes.all.len();
        self.includes.by_holder.insert(holder, index);
        for id in nodes.models() {
            let name = self.scene.model(id).map(|node| node.name.clone()).unwrap_or_default();
            self.includes.by_node.insert(id, index);
            self.note_added(&name, Node::Model(id), at)?;
        }
        let is_first = self.includes.all.is_empty() && self.includes.level == Some(spec.include.at);
        let by_default = is_first && !self.has_own_lights;
        if spec.include.lights.map_or(by_default, |key| key.value) {
            let new = read.notes().iter().filter(|note| !self.includes.notes.contains(note));
            let new: Vec<_> = new.cloned().collect();
            self.includes.notes.extend(new);
        }
        self.includes.all.push(Inclusion {
            at: spec.include.at,
            nodes,
            file: read.clone(),
            animation: self.animation_of(&spec.include.pose),
            names_camera: spec.include.camera.is_some(),
            lights: spec.include.lights.map(|key| key.value),
            posed: false,
        });
        time.map_or(Ok(()), |time| self.pose(index, None, None, time, at))?;
        self.batch_below(holder, modes).or_fault(at)?;
        self.pass_on_warnings(at);
        Ok(())
    }

    /// What replaces a file's materials. A generator's copies share it, and so their meshes.
    fn swap_for(&mut self, spec: &Include, file: &ModelFile) -> Result<Option<Swap>> {
        let Some(names) = &spec.materials else { return Ok(None) };
        if let Some(swap) = self.shared.swaps.remove(&spec.at) {
            return Ok(Some(swap));
        }
        let mut own = BTreeMap::<_, Vec<_>>::new();
        for material in file.materials() {
            own.entry(material.name.clone()).or_default().push(material);
        }
        let mut pairs = Vec::new();
        for (old, new) in &names.value.0 {
            let Some(all) = own.get(old.as_str()) else {
                return old.at.fail(unknown("material", old, &mut own.keys().map(|name| &**name)));
            };
            let new = self.replacing_material(&Some(new.clone()))?;
            pairs.extend(all.iter().cloned().zip(new.into_iter().cycle()));
        }
        Ok(Some(Swap::new(pairs)))
    }

    /// Gives a file's nodes their modes, which waited for the pose since a merge freezes it.
    fn batch_below(
        &mut self,
        holder: ModelId,
        modes: Vec<(Name, AutoBatch)>,
    ) -> std::result::Result<(), SceneError> {
        let (scene, mut tops) = (&mut self.scene, Vec::new());
        for (name, mode) in modes {
            let id = scene.find(&name).ok_or(SceneError::UnknownModel)?;
            scene.edit(id, |node| node.auto_batch = mode)?;
            tops.extend(Some(id).filter(|&id| scene.parent(id) == Some(holder)));
        }
        tops.into_iter().try_for_each(|top| scene.reparent(top, Some(holder)))
    }
}
