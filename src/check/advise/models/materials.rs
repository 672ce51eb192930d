//! Makes one material of those that differ only in their names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::materials_of;
use crate::check::advise::entries::{self, Entry, MODELS};
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::{Name, Texture};
use crate::scene::{Material, Node, Scene, identity};

/// How many materials that look alike at a glance are compared, which keeps the work linear.
const MOST_COMPARED: usize = 64;

type Glance = ([u32; 4], Option<[u8; 4]>);

/// Sorts materials into classes of equal ones.
#[derive(Default)]
pub(in crate::check::advise) struct Likeness<'a> {
    /// The first of each class, by its colour and the middle of its texture.
    firsts: BTreeMap<Glance, Vec<&'a Arc<Material>>>,
    by_address: BTreeMap<usize, &'a Arc<Material>>,
}

impl<'a> Likeness<'a> {
    /// The same number for equal materials, and one for none.
    pub fn class_of(&mut self, material: Option<&'a Arc<Material>>) -> usize {
        identity(material.map(|material| self.first_like(material)))
    }

    fn first_like(&mut self, material: &'a Arc<Material>) -> &'a Arc<Material> {
        self.by_address.entry(identity(Some(material))).or_insert_with(|| {
            let texels = material.texture.as_ref().map(|texture| texture.image.pixels());
            let middle = texels.and_then(|texels| texels.get(texels.len() / 2)).copied();
            let firsts = self
                .firsts
                .entry((material.color.to_array().map(f32::to_bits), middle))
                .or_default();
            firsts
                .iter()
                .copied()
                .take(MOST_COMPARED)
                .find(|first| are_equal(first, material))
                .unwrap_or_else(|| {
                    firsts.push(material);
                    material
                })
        })
    }
}

fn are_equal(a: &Material, b: &Material) -> bool {
    let renamed =
        |texture: &Texture, name: &Name| Texture { name: name.clone(), ..texture.clone() };
    let texture =
        a.texture.as_ref().zip(b.texture.as_ref()).map(|(a, b)| Arc::new(renamed(a, &b.name)));
    a.texture.is_some() == b.texture.is_some()
        && Material { name: b.name.clone(), texture, ..a.clone() } == *b
}

/// A model that wears a material.
struct User {
    model: Name,
    material: Arc<Material>,
    /// The model whose file brought both, and what goes before the names in that file.
    file: Option<(Name, String)>,
}

pub(in crate::check::advise) fn share_materials(subject: &Subject) -> Option<(Draft, Action)> {
    let file = &subject.draft.file;
    entries::has_key(file, MODELS).then_some(())?;
    let users = users(file, &subject.reel.frames().next()?.ok()?.scene);
    let spared = users.iter().filter(|user| subject.spared.contains(&user.model));
    let mut kept: BTreeSet<_> = spared.map(User::material_name).collect();
    // A step that edits a material would then edit its partners too.
    for (_, body) in steps::actions(file).filter(|(kind, _)| *kind == "set_material") {
        entries::each_key(body, &mut |_, value| kept.extend(value.as_str().map(str::to_owned)));
    }

    let (mut likeness, mut firsts) = (Likeness::default(), BTreeMap::new());
    let (mut in_scene, mut in_files) = (BTreeMap::new(), BTreeMap::<&Name, Entry>::new());
    let mut groups = BTreeMap::<String, Vec<Name>>::new();
    for user in users.iter().filter(|user| !kept.contains(&user.material_name())) {
        let first: &User = firsts.entry(likeness.class_of(Some(&user.material))).or_insert(user);
        let (old, new) = (user.material_name(), first.material_name());
        match &user.file {
            _ if Arc::ptr_eq(&user.material, &first.material) => continue,
            Some((holder, _)) => {
                let own = user.material.name.to_string();
                in_files.entry(holder).or_default().insert(own, new.as_str().into());
            }
            // The scene's meshes are made before any file's materials are known.
            None if first.file.is_none() && file["materials"].get(&old).is_some() => {
                in_scene.insert(old.clone(), new.clone());
            }
            None => continue,
        }
        groups.entry(format!("material {new} for {old}")).or_default().push(user.model.clone());
    }
    groups.values_mut().for_each(Vec::dedup);
    let advice = "Use one material where several are equal: merging and batching go by identity.";
    let action = Action::new(Kind::ShareMaterials, advice, groups)?;

    let mut draft = subject.draft.clone();
    let replace = |name: &mut Value| {
        if let Some(new) = name.as_str().and_then(|old| in_scene.get(old)) {
            *name = new.as_str().into();
        }
    };
    entries::edit_each_key(&mut draft.file, &mut |key, value| match key {
        "material" => replace(value),
        "triangle_materials" => entries::items_mut(Some(value)).for_each(replace),
        _ => {}
    });
    if let Some(Value::Object(table)) = draft.file.get_mut("materials") {
        table.retain(|name, _| !in_scene.contains_key(name));
    }
    entries::edit_all(&mut draft.file, MODELS, &mut |entry, names| {
        for (old, new) in names.first().and_then(|name| in_files.get(name)).into_iter().flatten() {
            entry.entry("materials").or_insert(Value::Null)[old] = new.clone();
        }
    });
    Some((draft, action))
}

impl User {
    /// What the scene file calls the material.
    fn material_name(&self) -> String {
        let prefix = self.file.as_ref().map_or("", |(_, prefix)| prefix);
        [prefix, &self.material.name].concat()
    }
}

/// The scene's own models first, then those of its files.
fn users(file: &Value, scene: &Scene) -> Vec<User> {
    let mut written = BTreeMap::new();
    entries::look_at_all(file, MODELS, &mut |entry, suffixes| {
        let prefix = entry.get("prefix").and_then(Value::as_str).unwrap_or_default();
        let names = entries::names(entry, suffixes).into_iter();
        written.extend(names.map(|name| (name, prefix.to_owned())));
    });
    let mut users = Vec::new();
    for (id, model) in scene.models() {
        let lineage = std::iter::successors(Some(id), |&id| scene.parent(id));
        let mut names = lineage.filter_map(|id| scene.model(id)).map(|model| &model.name);
        let nearest = names.find_map(|name| written.get_key_value(name));
        let holder = nearest.filter(|(name, _)| **name != model.name);
        // A model that has been merged draws nothing, but its mesh still says what it wore.
        for material in materials_of(&Node::new(model.clone())).into_iter().flatten() {
            let file = holder.map(|(name, prefix)| (name.clone(), prefix.clone()));
            users.push(User { model: model.name.clone(), material: material.clone(), file });
        }
    }
    users.sort_by_key(|user| user.file.is_some());
    users
}
