//! One file's nodes as models, with each mesh, material and image converted once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    animation::Animations,
    file::File,
    geometry::{Colors, Geometries, Reading, Tangents},
    hierarchy::{Hierarchy, node_names},
    json::Int,
    material::Materials,
    pliable,
    tetra3d::{self, Dialect},
    topology::Mode,
};
use crate::{
    draw::{MapRole, Name, Topology},
    format::input::LoadError,
    scene::{
        Mesh, Model, Part,
        animation::{Deformer, Moment, Pliable, Rig, Skin},
    },
};

/// A mesh at rest, and what changes its shape if anything can.
type RestingMesh = (Arc<Mesh>, Option<Deformer>);

/// About what a part costs besides its vertices and triangles.
type PartOverhead = [u8; 512];

/// Whether a mesh is read with what lets it change its shape.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Freedom {
    Rigid,
    Morphed,
    Skinned,
}

#[derive(Clone)]
struct Converted {
    mesh: Arc<Mesh>,
    /// One for each part, unless it is rigid.
    pliable: Arc<[Pliable]>,
    /// The highest joint with any weight, and the primitive that has it.
    last_joint: Option<(u32, usize)>,
}

pub(super) struct Library<'a> {
    pub file: File<'a>,
    pub hierarchy: Hierarchy,
    pub names: Vec<Name>,
    /// Set for a Tetra3D level, and for the files that it links.
    pub dialect: Option<Dialect>,
    pub animations: Animations,
    pub rig: Rig,
    pub geometries: Geometries,
    /// The meshes that a level subdivides, among those converted so far.
    pub subdivided: BTreeSet<Int>,
    rest: Moment,
    pub materials: Materials,
    /// `None` has nothing to draw.
    meshes: BTreeMap<(Int, Freedom), Option<Converted>>,
    /// Meshes at their own weights.
    morphed: BTreeMap<Int, Arc<Mesh>>,
    skins: BTreeMap<Int, Skin>,
}

impl<'a> Library<'a> {
    pub fn new(
        file: File<'a>,
        dialect: Option<Dialect>,
        animations: Animations,
    ) -> Result<Self, LoadError> {
        let hierarchy = Hierarchy::new(&file)?;
        let rig = animations.rig(&file, &hierarchy)?;
        Ok(Self {
            hierarchy,
            names: node_names(&file),
            dialect,
            animations,
            rest: Moment::at_rest(rig.clone()),
            rig,
            materials: Materials::new(&file, dialect)?,
            geometries: Geometries::new(&file),
            subdivided: BTreeSet::new(),
            meshes: BTreeMap::new(),
            morphed: BTreeMap::new(),
            skins: BTreeMap::new(),
            file,
        })
    }

    /// Node `index` with its transform, but not its mesh, instances or children.
    pub fn model(&self, index: Int, name: Name) -> Result<Model, LoadError> {
        let mut model = Model::new(name);
        model.transform = self.animations.rest(&self.file, index);
        let matrix = model.transform.matrix().to_cols_array();
        self.file.finite(matrix, format_args!("nodes[{index}]"))?;
        model.visible = self.file.json.nodes[index.get()].is_visible();
        Ok(model)
    }

    /// A node's mesh at rest and, if an animation can change its shape, how. `under_node` is as in
    /// [`Deformer`].
    pub fn mesh(&mut self, node: Int, under_node: bool) -> Result<Option<RestingMesh>, LoadError> {
        let (file, json) = (&self.file, &self.file.json.nodes[node.get()]);
        let (Some(index), skin) = (json.mesh, json.skin) else { return Ok(None) };
        let mesh =
            file.item(&file.json.meshes, "mesh", index, format_args!("nodes[{node}].mesh"))?;
        let is_shared = skin.is_none() && json.weights.is_none();
        let weights = json.weights.as_ref().unwrap_or(&mesh.weights).clone();
        let at = format_args!("nodes[{node}]");
        file.spend::<u8>(weights.len(), at)?;
        let is_keyed = self.animations.driven(node).weights;
        let freedom = match skin {
            Some(_) => Freedom::Skinned,
            None if is_keyed || weights.iter().any(|&weight| weight != 0.0) => Freedom::Morphed,
            None => Freedom::Rigid,
        };
        let Some(converted) = self.converted(index, freedom)? else { return Ok(None) };
        if freedom == Freedom::Rigid {
            return Ok(Some((converted.mesh, None)));
        }
        let skin = skin.map(|skin| self.skin(skin, node, index, &converted)).transpose()?;
        let is_animated = is_keyed || (skin.is_some() && !self.animations.clips.is_empty());
        let (rest, parts) = (converted.mesh, converted.pliable);
        let deformer = Deformer { rest, parts, weights, skin, under_node };
        if is_animated {
            self.file.context.spend(cost(&deformer), &self.file.path, at)?;
        }
        let mesh = match self.morphed.get(&index).filter(|_| is_shared) {
            Some(known) => known.clone(),
            None => {
                self.file.context.spend(cost(&deformer), &self.file.path, at)?;
                let mesh = deformer.mesh(node.0, &mut self.rest);
                Arc::new(mesh.map_err(|e| self.file.invalid(at, format_args!("once posed, {e}")))?)
            }
        };
        if is_shared {
            self.morphed.insert(index, mesh.clone());
        }
        Ok(Some((mesh, is_animated.then_some(deformer))))
    }

    /// The skin that `node` puts on `mesh`.
    fn skin(
        &mut self,
        index: Int,
        node: Int,
        mesh: Int,
        converted: &Converted,
    ) -> Result<Skin, LoadError> {
        if !self.skins.contains_key(&index) {
            let skin = pliable::skin(&self.file, index, format_args!("nodes[{node}].skin"))?;
            self.skins.insert(index, skin);
        }
        let skin = &self.skins[&index];
        match converted.last_joint.filter(|&(joint, _)| joint as usize >= skin.len()) {
            None => Ok(skin.clone()),
            Some((joint, primitive)) => Err(self.file.invalid(
                format_args!("meshes[{mesh}].primitives[{primitive}]"),
                format_args!("there is no joint {joint}: the skin has {}", skin.len()),
            )),
        }
    }

    fn converted(&mut self, index: Int, freedom: Freedom) -> Result<Option<Converted>, LoadError> {
        if !self.meshes.contains_key(&(index, freedom)) {
            let converted = self.convert(index, freedom)?;
            self.meshes.insert((index, freedom), converted);
        }
        Ok(self.meshes[&(index, freedom)].clone())
    }

    fn convert(&mut self, index: Int, freedom: Freedom) -> Result<Option<Converted>, LoadError> {
        let (file, json) = (&self.file, &self.file.json.meshes[index.get()]);
        let settings = match self.dialect {
            Some(dialect) => tetra3d::mesh_settings(file, json, index, dialect),
            None => Some((Colors::AsStored, false)),
        };
        let Some((colors, is_subdivided)) = settings else { return Ok(None) };
        self.subdivided.extend(is_subdivided.then_some(index));
        file.spend::<PartOverhead>(json.primitives.len(), format_args!("meshes[{index}]"))?;
        let (mut parts, mut pliable, mut last_joint) = (Vec::new(), Vec::new(), None);
        for (number, primitive) in json.primitives.iter().enumerate() {
            let at = format_args!("meshes[{index}].primitives[{number}]");
            let (mode, has) = (Mode::of(file, primitive, at)?, |name: &str| {
                primitive.attributes.contains_key(name)
            });
            let takes_light = mode.topology() == Topology::Triangles || has("NORMAL");
            let (material, uvs) = self.materials.get(file, primitive.material, takes_light, at)?;
            if !has("POSITION") {
                file.warn(at, "a primitive without positions is not drawn");
                continue;
            }
            for name in uvs.needed().map(|set| set.attribute()).filter(|name| !has(name)) {
                file.warn(at, format_args!("{name} is missing, so the texture is one colour"));
            }
            let tangents = match material.pbr.as_ref().map(|pbr| pbr.map(MapRole::Normal)) {
                Some(Some(_)) => Tangents::Needed,
                Some(None) => Tangents::Spare,
                None => Tangents::Dropped,
            };
            let reading = Reading { mode, uvs, colors, tangents };
            if freedom == Freedom::Rigid {
                parts.push(Part::new(self.geometries.get(file, primitive, reading, at)?, material));
                continue;
            }
            let is_skinned = freedom == Freedom::Skinned;
            let (geometry, free) =
                self.geometries.get_pliable(file, primitive, &reading, is_skinned, at)?;
            last_joint = last_joint.max(pliable::last_joint(&free).map(|joint| (joint, number)));
            parts.push(Part::new(geometry, material));
            pliable.push(free);
        }
        let name = json.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("mesh#{index}"));
        let mesh = (!parts.is_empty()).then(|| Arc::new(Mesh::new(name, parts)));
        Ok(mesh.map(|mesh| Converted { mesh, pliable: pliable.into(), last_joint }))
    }
}

/// The bytes of one posed copy, and something for the time that its targets and joints take.
fn cost(deformer: &Deformer) -> u64 {
    let part = |(part, pliable): (&Part, &Pliable)| {
        let passes = (pliable.targets.len() + pliable.influences.len()) as u64;
        let geometry = part.geometry();
        (size_of::<PartOverhead>() + geometry.bytes()) as u64
            + passes * (1 + geometry.vertices().positions.len() as u64 / 4)
    };
    let joints = deformer.skin.as_deref().map_or(0, size_of_val) as u64;
    joints + deformer.rest.parts().iter().zip(&*deformer.parts).map(part).sum::<u64>()
}
