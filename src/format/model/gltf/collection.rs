//! Tetra3D's collections: the nodes that an instance copies, in this file or a linked one.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    path::{Path, PathBuf},
};

use glam::Vec3;
use serde::Deserialize;

use super::{animation::Animations, file::File, json::Int, library::Library, tetra3d};
use crate::format::input::{ErrorKind, LoadError, limits};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Definition {
    /// Node names, each after a scene's name and a colon in newer files.
    objects: Vec<String>,
    /// The collection's origin, in Blender's axes.
    offset: [f32; 3],
    /// The Blender file that holds it, if another does.
    path: String,
}

/// What an instance of a collection copies.
#[derive(Default)]
pub(super) struct Members {
    pub library: usize,
    pub nodes: Vec<Int>,
    /// Moves the nodes so that the collection's origin is the instance's.
    pub offset: Vec3,
}

/// Everything is by library, and is worked out when first needed.
#[derive(Default)]
pub(super) struct Collections {
    definitions: BTreeMap<usize, BTreeMap<String, Definition>>,
    nodes_by_name: BTreeMap<usize, BTreeMap<String, Int>>,
    members: BTreeMap<(usize, String), Members>,
    /// By the path of the export. `None` if there is none to read.
    linked: BTreeMap<PathBuf, Option<usize>>,
}

impl Collections {
    /// Counts the nodes that `roots` of the first library expand to, before any is copied.
    pub fn check_expansion(
        &mut self,
        libraries: &mut Vec<Library>,
        roots: &[Int],
    ) -> Result<(), LoadError> {
        let mut pending: Vec<_> = roots.iter().map(|&node| (0, node, 0)).collect();
        let (mut visited, mut collection_names) = (0, BTreeMap::new());
        while let Some((library, node, nesting)) = pending.pop() {
            visited += 1;
            let file = &libraries[library].file;
            let refuse = |limit: usize, what: &str| {
                let cause = format!("the model has more than the limit of {limit} {what}");
                Err(file.over_limit(format_args!("nodes[{node}]"), cause))
            };
            if visited + pending.len() > limits::MODEL_OBJECTS {
                return refuse(limits::MODEL_OBJECTS, "nodes");
            }
            if nesting > limits::COLLECTION_DEPTH {
                let what = "collections inside each other; one may contain itself";
                return refuse(limits::COLLECTION_DEPTH, what);
            }
            let json = &file.json.nodes[node.get()];
            pending.extend(json.children.iter().map(|&child| (library, child, nesting)));
            let name = collection_names.entry((library, node));
            if let Some(name) = name.or_insert_with(|| tetra3d::collection_of(json)).clone() {
                let members = self.members(libraries, library, node, name)?;
                pending.extend(members.nodes.iter().map(|&n| (members.library, n, nesting + 1)));
            }
        }
        Ok(())
    }

    /// The collection that node `instance` of library `from` names. What is missing warns.
    pub fn members(
        &mut self,
        libraries: &mut Vec<Library>,
        from: usize,
        instance: Int,
        name: String,
    ) -> Result<&Members, LoadError> {
        let key = (from, name);
        if !self.members.contains_key(&key) {
            let members = self.find(libraries, from, &key.1, format_args!("nodes[{instance}]"))?;
            self.members.insert(key.clone(), members);
        }
        Ok(&self.members[&key])
    }

    fn find(
        &mut self,
        libraries: &mut Vec<Library>,
        from: usize,
        name: &str,
        at: impl Display + Copy,
    ) -> Result<Members, LoadError> {
        let file = &libraries[from].file;
        let definitions = self.definitions.entry(from).or_insert_with(|| {
            tetra3d::scene_setting(file, "t3dCollections__").unwrap_or_default()
        });
        let Some(Definition { objects, offset, path }) = definitions.get(name).cloned() else {
            file.warn(
                at,
                format_args!("there is no collection {name:?}, so its instances are empty"),
            );
            return Ok(Members::default());
        };
        let [x, y, z] = file.finite(offset, at)?;
        let source =
            if path.is_empty() { Some(from) } else { self.link(libraries, from, &path, at)? };
        let Some(library) = source else { return Ok(Members::default()) };
        let Library { file, hierarchy, .. } = &libraries[library];
        let by_name = self.nodes_by_name.entry(library).or_insert_with(|| nodes_by_name(file));
        let find = |object: &String| {
            let unqualified = object.split_once(':').map_or(&**object, |(_, name)| name);
            let node = by_name.get(unqualified).or_else(|| by_name.get(object)).copied();
            if node.is_none() {
                file.warn("nodes", format_args!("{object:?} of collection {name:?} is missing"));
            }
            node
        };
        let mut nodes: Vec<Int> = objects.iter().filter_map(find).collect();
        // A child comes with its parent.
        let listed: BTreeSet<Int> = nodes.iter().copied().collect();
        nodes.retain(|&node| hierarchy.parent(node).is_none_or(|above| !listed.contains(&above)));
        Ok(Members { library, nodes, offset: Vec3::new(-x, -z, y) })
    }

    /// The library exported from the Blender file at `path`, which is a `.glb` or `.gltf` beside it.
    fn link(
        &mut self,
        libraries: &mut Vec<Library>,
        from: usize,
        path: &str,
        at: impl Display,
    ) -> Result<Option<usize>, LoadError> {
        let Library { file, dialect, .. } = &libraries[from];
        // Blender starts a relative path with two slashes.
        let blend = Path::new(path.strip_prefix("//").unwrap_or(path));
        let find = |extension: &str| {
            let found =
                file.context.find(&file.path, &blend.with_extension(extension).to_string_lossy());
            found.map_err(|error| error.within(&file.path, at.to_string()))
        };
        let mut export = find("glb")?;
        if !file.context.can_read(&export) {
            export =
                Some(find("gltf")?).filter(|gltf| file.context.can_read(gltf)).unwrap_or(export);
        }
        if let Some(&known) = self.linked.get(&export) {
            return Ok(known);
        }
        let library = match file.context.read_linked(&export) {
            Ok(bytes) => {
                let linked = File::parse(file.context, &export, bytes)?;
                Some(Library::new(linked, *dialect, Animations::default())?)
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::Unreadable | ErrorKind::OutsideRoot) =>
            {
                file.warn(at, format_args!("a linked collection is left out: {error}"));
                None
            }
            Err(error) => return Err(error.within(&file.path, at.to_string())),
        };
        let index = library.is_some().then_some(libraries.len());
        libraries.extend(library);
        self.linked.insert(export, index);
        Ok(index)
    }
}

/// The first node with each name.
fn nodes_by_name(file: &File) -> BTreeMap<String, Int> {
    let nodes = file.json.nodes.iter().enumerate().rev();
    nodes.filter_map(|(index, node)| Some((node.name.clone()?, Int(index as u32)))).collect()
}
