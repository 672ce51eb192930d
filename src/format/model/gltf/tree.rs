//! The walk from a scene's top nodes that adds their models, and finds its cameras and lights.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use glam::{Affine3, Vec3};

use super::{
    camera::PlacedCamera,
    collection::{Collections, Members},
    instancing::Instances,
    json::Int,
    library::Library,
    light::Punctual,
    tetra3d::{self, Role, SectorType, Settings},
};
use crate::{
    draw::Name,
    format::input::{LoadError, limits},
    scene::{
        AutoBatch, Model, ModelId, Placement, Scene,
        animation::{Actor, Cast, Driven},
    },
};

/// About what a model takes in a scene, and a placed part in a frame.
type ModelOverhead = [u8; 384];
type PlacedPart = [u8; 128];

/// What the walk finds besides models, in tree order.
#[derive(Default)]
pub(super) struct Found {
    pub cameras: Vec<PlacedCamera>,
    /// Hidden ones too.
    pub lights: Vec<(ModelId, Punctual)>,
    /// The modes are left for later, since a model is merged as it is posed.
    pub auto_batch: BTreeMap<ModelId, AutoBatch>,
    /// Those that are not plain objects.
    pub sector_types: BTreeMap<ModelId, SectorType>,
    /// The models whose meshes are cut up near the camera.
    pub subdivided: Vec<ModelId>,
    pub cast: Cast,
}

/// A node that waits to be added.
#[derive(Clone)]
struct Visit {
    library: usize,
    node: Int,
    parent: Option<ModelId>,
    parent_world: Affine3,
    parent_shown: bool,
    /// Whether an animation flattens any of its ancestors.
    parent_collapses: bool,
    depth: usize,
    /// Moves the top nodes of a collection.
    offset: Vec3,
    /// The name of the collection instance that it is a copy for.
    instance: Option<Name>,
    /// What such an instance makes of all its copies.
    sector_type: Option<SectorType>,
}

pub(super) struct Builder<'a, 's> {
    scene: &'s mut Scene,
    /// The model file, and then the files that it links.
    libraries: Vec<Library<'a>>,
    collections: Collections,
    pending: Vec<Visit>,
    found: Found,
    visited: usize,
    placed_parts: u64,
    placed_triangles: u64,
}

impl<'a, 's> Builder<'a, 's> {
    pub fn new(scene: &'s mut Scene, library: Library<'a>) -> Self {
        Self {
            scene,
            libraries: vec![library],
            collections: Collections::default(),
            pending: Vec::new(),
            found: Found::default(),
            visited: 0,
            placed_parts: 0,
            placed_triangles: 0,
        }
    }

    /// Adds `roots` and all below them, and hands the model file back.
    pub fn build(mut self, roots: &[Int]) -> Result<(Library<'a>, Found), LoadError> {
        self.check_meshes(roots)?;
        if self.libraries[0].dialect.is_some() {
            self.collections.check_expansion(&mut self.libraries, roots)?;
        }
        for &node in roots {
            self.pending.push(Visit {
                library: 0,
                node,
                parent: None,
                parent_world: Affine3::IDENTITY,
                parent_shown: true,
                parent_collapses: false,
                depth: 1,
                offset: Vec3::ZERO,
                instance: None,
                sector_type: None,
            });
            while let Some(visit) = self.pending.pop() {
                self.add(visit)?;
            }
        }
        self.found.cast.rig = self.libraries[0].rig.clone();
        Ok((self.libraries.swap_remove(0), self.found))
    }

    fn check_meshes(&self, roots: &[Int]) -> Result<(), LoadError> {
        let Library { file, geometries, .. } = &self.libraries[0];
        let (mut pending, mut meshes) = (roots.to_vec(), BTreeSet::new());
        while let Some(node) = pending.pop() {
            let node = &file.json.nodes[node.get()];
            pending.extend(&node.children);
            meshes.extend(node.mesh);
        }
        geometries.check_room(file, meshes)
    }

    fn add(&mut self, visit: Visit) -> Result<(), LoadError> {
        self.visited += 1;
        self.check(&visit, visit.depth, limits::MODEL_DEPTH, "levels of nodes")?;
        let name = self.name(&visit)?;
        let (library, node) = (&self.libraries[visit.library], visit.node);
        let at = format_args!("nodes[{node}]");
        library.file.spend::<ModelOverhead>(1, at)?;
        let mut model = library.model(node, name.clone())?;
        model.transform.position += visit.offset;
        let settings = match library.dialect {
            Some(dialect) => tetra3d::apply_node(&library.file, node, dialect, &mut model)?,
            None => Settings::default(),
        };
        if settings.role == Role::LeftOut {
            return Ok(());
        }
        let world = visit.parent_world * model.transform.matrix();
        library.file.finite(world.to_cols_array(), at)?;
        let mut below = Visit {
            parent_world: world,
            parent_shown: visit.parent_shown && model.visible,
            parent_collapses: visit.parent_collapses || library.animations.collapses(node),
            depth: visit.depth + 1,
            offset: Vec3::ZERO,
            ..visit.clone()
        };
        let id = self.add_model(&visit, &below, model, &settings)?;
        self.look_around(&visit, id, world)?;

        below.parent = Some(id);
        let children = self.libraries[visit.library].file.json.nodes[node.get()].children.iter();
        self.pending.extend(children.rev().map(|&node| Visit { node, ..below.clone() }));
        let Role::Instance(collection) = settings.role else { return Ok(()) };
        below.sector_type = below.sector_type.or(settings.sector_type_of_copies);
        self.instantiate(&visit, below, name, collection)
    }

    /// Adds a node's model with its mesh. `below` describes the node as its children see it.
    fn add_model(
        &mut self,
        visit: &Visit,
        below: &Visit,
        mut model: Model,
        settings: &Settings,
    ) -> Result<ModelId, LoadError> {
        let (library, node) = (&mut self.libraries[visit.library], visit.node);
        // Joints alone place a skinned mesh. Where its node's transform cannot be undone, it
        // becomes a model of its own at the top of the tree.
        let is_apart = library.file.json.nodes[node.get()].skin.is_some()
            && visit.instance.is_none()
            && (below.parent_collapses || !is_invertible(&below.parent_world));
        let drawn =
            if settings.role == Role::Undrawn { None } else { library.mesh(node, !is_apart)? };
        let (mesh, deformer) = drawn.unzip();
        let json = &library.file.json.nodes[node.get()];
        let is_subdivided = json.mesh.is_some_and(|mesh| library.subdivided.contains(&mesh))
            && json.skin.is_none()
            && settings.auto_batch != AutoBatch::Static;
        let (driven, has_mesh) = (library.animations.driven(node), mesh.is_some());
        let mut apart = (is_apart && has_mesh).then(|| Model {
            name: self.unused_name(format!("{}/skin", model.name).into()),
            transform: Default::default(),
            visible: below.parent_shown,
            ..model.clone()
        });
        let holder = apart.as_mut().unwrap_or(&mut model);
        holder.mesh = mesh;
        self.place_mesh(visit, holder)?;

        let file = &self.libraries[visit.library].file;
        let refused = |error| file.invalid(format_args!("nodes[{node}]"), error);
        let id = self.scene.add(model, visit.parent).map_err(refused)?;
        let holder = apart.map_or(Ok(id), |model| self.scene.add(model, None)).map_err(refused)?;
        let found = &mut self.found;
        found.subdivided.extend(is_subdivided.then_some(holder));
        if has_mesh && settings.auto_batch != AutoBatch::Off {
            found.auto_batch.insert(holder, settings.auto_batch);
        }
        match visit.sector_type.filter(|_| settings.sector_type != SectorType::Sector) {
            None if settings.sector_type == SectorType::Object => {}
            imposed => {
                _ = found.sector_types.insert(holder, imposed.unwrap_or(settings.sector_type))
            }
        }
        let mesh = deformer.flatten().map(|deformer| (holder, deformer));
        if mesh.is_some() || driven != Driven::default() {
            found
                .cast
                .actors
                .insert(id, Actor { node: node.0, driven, offset: visit.offset, mesh });
            if visit.instance.is_none() {
                found.cast.by_node.insert(node.0, id);
            }
        }
        Ok(id)
    }

    fn check<T: PartialOrd + Display>(
        &self,
        visit: &Visit,
        count: T,
        limit: T,
        what: &str,
    ) -> Result<(), LoadError> {
        if count <= limit {
            return Ok(());
        }
        let cause = format!("the model has more than the limit of {limit} {what}");
        Err(self.libraries[visit.library]
            .file
            .over_limit(format_args!("nodes[{}]", visit.node), cause))
    }

    /// A copy made for a collection instance is named `instance/original`.
    fn name(&self, visit: &Visit) -> Result<Name, LoadError> {
        let library = &self.libraries[visit.library];
        let own = &library.names[visit.node.get()];
        let name = match &visit.instance {
            None => own.clone(),
            Some(instance) => {
                library.file.spend::<u8>(instance.len() + own.len(), "nodes")?;
                format!("{instance}/{own}").into()
            }
        };
        Ok(self.unused_name(name))
    }

    /// A node's own name is taken only where it looks like that of a copy or a skin.
    fn unused_name(&self, mut name: Name) -> Name {
        while self.scene.find(&name).is_some() {
            name = format!("{name}#{}", self.visited).into();
        }
        name
    }

    /// Counts the model's mesh against the limits, and turns it into instances if it has any.
    fn place_mesh(&mut self, visit: &Visit, model: &mut Model) -> Result<(), LoadError> {
        let Some(mesh) = model.mesh.clone() else { return Ok(()) };
        let file = &self.libraries[visit.library].file;
        let instances = Instances::of(file, visit.node)?;
        let copies = instances.as_ref().map_or(1, |instances| instances.count as u64);
        self.placed_parts += copies * mesh.parts().len() as u64;
        self.check(visit, self.placed_parts, limits::MODEL_PARTS, "placed mesh parts")?;
        self.placed_triangles += copies * mesh.counts().triangles;
        self.check(visit, self.placed_triangles, limits::MODEL_TRIANGLES, "placed triangles")?;
        let at = format_args!("nodes[{}]", visit.node);
        file.spend::<PlacedPart>(copies as usize * mesh.parts().len(), at)?;
        let Some(instances) = instances else { return Ok(()) };
        model.mesh = None;
        for (number, (transform, color)) in instances.read()?.enumerate() {
            let placement = Placement { color, ..Placement::new(mesh.clone(), transform) };
            model
                .instances
                .push_scaled(placement)
                .map_err(|error| file.invalid(at, format_args!("instance {number}: {error}")))?;
        }
        Ok(())
    }

    fn look_around(
        &mut self,
        visit: &Visit,
        model: ModelId,
        world: Affine3,
    ) -> Result<(), LoadError> {
        let (file, index) = (&self.libraries[visit.library].file, visit.node);
        let node = &file.json.nodes[index.get()];
        if let Some(camera) = node.camera.filter(|_| visit.instance.is_none()) {
            file.item(&file.json.cameras, "camera", camera, format_args!("nodes[{index}].camera"))?;
            self.found.cameras.push(PlacedCamera { node: index, camera, model, world });
        }
        if let Some(light) = node.extensions.as_ref().and_then(|e| e.light.as_ref()) {
            let light = Punctual::new(file, index, light.light)?;
            self.found.lights.extend(light.map(|light| (model, light)));
        }
        self.check(visit, self.found.lights.len(), limits::MODEL_LIGHTS, "lights")
    }

    /// Queues a copy of a Tetra3D collection as children of the model called `name`.
    fn instantiate(
        &mut self,
        visit: &Visit,
        below: Visit,
        name: Name,
        collection: String,
    ) -> Result<(), LoadError> {
        let members =
            self.collections.members(&mut self.libraries, visit.library, visit.node, collection)?;
        let Members { library, offset, ref nodes } = *members;
        let copy = Visit { library, offset, instance: Some(name), ..below };
        self.pending.extend(nodes.iter().rev().map(|&node| Visit { node, ..copy.clone() }));
        Ok(())
    }
}

/// Whether undoing a transform leaves most of single precision.
fn is_invertible(transform: &Affine3) -> bool {
    let size = |matrix: glam::Mat3| (matrix.abs() * Vec3::ONE).element_sum();
    size(transform.matrix3) * size(transform.matrix3.inverse()) < 1e3
}
