//! The one set of names that models and sprite nodes share.
//!
//! A name that no node has stands for all the nodes whose names go on from it with `#`, so `tile`
//! is every copy `tile#0`, `tile#1` and so on, whether a generator made them or not. One that
//! ends in `*` stands for all that start as it does.

use std::collections::{BTreeMap, BTreeSet};

use crate::draw::Name;
use crate::format::scene_file::json::{Fault, Offset, Result, excerpt, unknown};
use crate::format::scene_file::spec::value::Ref;
use crate::scene::sprite::NodeId;
use crate::scene::{ModelId, Scene};

/// The longest name, in bytes, with the `#` suffixes of its generators.
const MAX_NAME_BYTES: usize = 256;

/// A node of either tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Model(ModelId),
    Sprite(NodeId),
}

impl Node {
    fn find(scene: &Scene, name: &str) -> Option<Self> {
        scene.find(name).map(Self::Model).or_else(|| scene.sprites.find(name).map(Self::Sprite))
    }

    pub fn exists(self, scene: &Scene) -> bool {
        match self {
            Self::Model(id) => scene.model(id).is_some(),
            Self::Sprite(id) => scene.sprites.get(id).is_some(),
        }
    }

    pub fn model(self, name: &Ref) -> Result<ModelId> {
        match self {
            Self::Model(id) => Ok(id),
            Self::Sprite(_) => Err(wrong_tree(name, "a sprite node", "a model")),
        }
    }

    pub fn sprite(self, name: &Ref) -> Result<NodeId> {
        match self {
            Self::Sprite(id) => Ok(id),
            Self::Model(_) => Err(wrong_tree(name, "a model", "a sprite node")),
        }
    }
}

fn wrong_tree(name: &Ref, found: &str, needed: &str) -> Fault {
    name.at.fault(format_args!("`{}` is {found}, but {needed} is needed", excerpt(name)))
}

#[derive(Default)]
pub struct Names {
    /// In order of creation. Removed nodes stay, and are filtered out.
    copies: BTreeMap<String, Vec<Node>>,
    /// The names of generators' entries, which no node may take while a copy is left.
    generated: BTreeSet<String>,
    unnamed: u64,
}

impl Names {
    /// The name of a new node: `given` and then `suffix`, or else `kind#N`.
    pub fn fresh(
        &mut self,
        scene: &Scene,
        given: Option<&Ref>,
        suffix: &str,
        kind: &str,
    ) -> Result<Name> {
        if let Some(given) = given {
            let name = [given, suffix].concat();
            return self.check_free(scene, &name, given.at).map(|()| name.into());
        }
        loop {
            let name = format!("{kind}#{}", self.unnamed);
            self.unnamed += 1;
            if Node::find(scene, &name).is_none() {
                return Ok(name.into());
            }
        }
    }

    /// Keeps `given` and `suffix` for the copies of a generator's entry.
    pub fn reserve(&mut self, scene: &Scene, given: &Ref, suffix: &str) -> Result<()> {
        let name = [given, suffix].concat();
        self.check_free(scene, &name, given.at)?;
        // All the copies of an earlier entry with this name are gone.
        if let Some(earlier) = self.generated.replace(name) {
            self.copies.remove(&earlier);
        }
        Ok(())
    }

    /// Notes a node that has been added. Returns the bytes that this took.
    pub fn added(&mut self, name: &str, node: Node) -> u64 {
        let mut bytes = 0;
        for stem in name.match_indices('#').map(|(at, _)| &name[..at]) {
            match self.copies.get_mut(stem) {
                Some(copies) => copies.push(node),
                None => {
                    self.copies.insert(stem.to_owned(), vec![node]);
                    bytes += stem.len() + size_of::<(String, Vec<Node>)>();
                }
            }
            bytes += size_of::<Node>();
        }
        bytes as u64
    }

    /// The nodes that `name` stands for. There is at least one.
    pub fn all(&self, scene: &Scene, name: &Ref) -> Result<Vec<Node>> {
        let nodes: Vec<Node> = match Node::find(scene, name) {
            Some(node) => vec![node],
            None => match name.strip_suffix('*') {
                Some(start) => starting_with(scene, start),
                None => self.copies_of(scene, name).collect(),
            },
        };
        if !nodes.is_empty() {
            return Ok(nodes);
        }
        let models = scene.models().map(|(_, model)| &*model.name);
        let own = models.chain(scene.sprites.nodes().map(|(_, node)| &*node.name));
        let stems = self.generated.iter().map(String::as_str).filter(|&stem| stem != **name);
        let mut known = own.chain(stems).filter(|known| known.contains('#') == name.contains('#'));
        name.at.fail(unknown("node", name, &mut known))
    }

    /// The one node that `name` stands for.
    pub fn one(&self, scene: &Scene, name: &Ref) -> Result<Node> {
        if let Some(node) = Node::find(scene, name) {
            return Ok(node);
        }
        let (all, stem) = (self.all(scene, name)?, excerpt(name));
        if name.ends_with('*') {
            let several =
                || name.at.fault(format_args!("`{stem}` stands for several nodes: name one"));
            return if let [only] = all[..] { Ok(only) } else { Err(several()) };
        }
        name.at
            .fail(format_args!("`{stem}` stands for all its copies: name one, such as `{stem}#0`"))
    }

    /// How many nodes [`Self::all`] looks at, removed ones included.
    pub fn effort(&self, scene: &Scene, name: &str) -> u64 {
        if name.ends_with('*') {
            return (scene.model_count() + scene.sprites.len()) as u64;
        }
        let copies = self.copies.get(name).filter(|_| Node::find(scene, name).is_none());
        copies.map_or(1, Vec::len) as u64
    }

    fn copies_of(&self, scene: &Scene, stem: &str) -> impl Iterator<Item = Node> {
        self.copies.get(stem).into_iter().flatten().copied().filter(|node| node.exists(scene))
    }

    fn check_free(&self, scene: &Scene, name: &str, at: Offset) -> Result<()> {
        if name.is_empty() {
            return at.fail("a name must not be empty");
        }
        if name.len() > MAX_NAME_BYTES {
            return at.over_limit(format_args!("a name is at most {MAX_NAME_BYTES} bytes long"));
        }
        let holder = match Node::find(scene, name) {
            Some(Node::Model(_)) => "a model",
            Some(Node::Sprite(_)) => "a sprite node",
            None if self.generated.contains(name)
                && self.copies_of(scene, name).next().is_some() =>
            {
                "a generator's entry"
            }
            None => return Ok(()),
        };
        at.fail(format_args!("duplicate name `{}`: {holder} already has it", excerpt(name)))
    }
}

/// The models whose names start so, in tree order, or if there are none the sprite nodes.
fn starting_with(scene: &Scene, start: &str) -> Vec<Node> {
    let models = scene.models().filter(|(_, model)| model.name.starts_with(start));
    let models: Vec<Node> = models.map(|(id, _)| Node::Model(id)).collect();
    if !models.is_empty() {
        return models;
    }
    let sprites = scene.sprites.nodes().filter(|(_, node)| node.name.starts_with(start));
    sprites.map(|(id, _)| Node::Sprite(id)).collect()
}
