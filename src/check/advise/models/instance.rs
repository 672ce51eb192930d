//! Turns models that share a mesh into placements of it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::census::Census;
use super::{heading, materials_of};
use crate::check::advise::entries::{self, Entry, GENERATOR_KEYS, MODELS, TOP};
use crate::check::advise::{Action, Draft, Kind, Subject, steps};
use crate::draw::{Color, Name};
use crate::format::scene_file::write::{channels, placing};
use crate::scene::{Counts, DepthMode, Mesh, Model, ModelId, identity};

/// The keys that a model and a placement both have.
const SHARED_KEYS: [&str; 7] =
    ["mesh", "color", "position", "rotation", "quaternion", "basis", "scale"];

/// Models with equal meshes of one part.
struct Group<'a> {
    mesh: &'a Mesh,
    models: Vec<(ModelId, &'a Model)>,
}

/// Only where a merge would make no fewer calls, since a merge copies every vertex.
pub(in crate::check::advise) fn instance_where_best(subject: &Subject) -> Option<(Draft, Action)> {
    let census = Census::of(subject)?;
    let mut users = BTreeMap::<usize, usize>::new();
    let nodes = census.still.iter().filter_map(|&id| census.node(id));
    nodes
        .flat_map(materials_of)
        .for_each(|material| *users.entry(identity(material)).or_default() += 1);
    let mut groups = groups(&census);
    groups.retain(|Group { mesh, models }| {
        let counts: Counts = models.iter().map(|_| mesh.counts()).sum();
        users.get(&identity(mesh.parts()[0].material())) == Some(&models.len())
            || census.scene.limits.passed_by(counts).is_some()
    });
    place(subject.draft, &census, &groups)
}

pub(in crate::check::advise) fn instance(subject: &Subject) -> Option<(Draft, Action)> {
    let census = Census::of(subject)?;
    place(subject.draft, &census, &groups(&census))
}

/// Those of which at least two are drawn, in the order in which they are met.
fn groups(census: &Census) -> Vec<Group<'_>> {
    let (mut groups, mut alike) = (Vec::<Group>::new(), BTreeMap::<_, Vec<usize>>::new());
    // There each placement is a call.
    for &id in census.still.iter().filter(|_| census.scene.depth != DepthMode::BetweenCalls) {
        let Some(model) = census.scene.model(id).filter(|model| model.instances.is_empty()) else {
            continue;
        };
        let Some(mesh) = model.mesh.as_deref() else { continue };
        let ([part], [span]) = (mesh.parts(), &mesh.spans[..]) else { continue };
        let corners = [mesh.bounds().min, mesh.bounds().max]
            .map(|corner| corner.to_array().map(f32::to_bits));
        let known = alike
            .entry((identity(span.material.as_ref()), mesh.counts().triangles, corners))
            .or_default();
        let is_equal = |&at: &usize| {
            let other = groups[at].mesh.parts()[0].geometry();
            std::sync::Arc::ptr_eq(other, part.geometry()) || other == part.geometry()
        };
        let at = known.iter().copied().find(is_equal).unwrap_or_else(|| {
            known.push(groups.len());
            groups.push(Group { mesh, models: Vec::new() });
            groups.len() - 1
        });
        groups[at].models.push((id, model));
    }
    let drawn = |group: &Group| {
        group.models.iter().filter(|(_, model)| census.drawn.contains(&model.name)).count()
    };
    groups.retain(|group| drawn(group) > 1);
    groups
}

fn place(draft: &Draft, census: &Census, groups: &[Group]) -> Option<(Draft, Action)> {
    let describe = |Group { mesh, models }: &Group| {
        let heading = format!("mesh {}, {}", mesh.name(), heading(mesh.parts()[0].material()));
        (heading, models.iter().map(|(_, model)| model.name.clone()).collect())
    };
    let advice = "Make these models placements of their mesh, with one owner for each mesh. No step or animation moves them.";
    let action = Action::new(Kind::Instance, advice, groups.iter().map(describe))?;

    let (stem, mut draft) = (draft.fresh_name("instances"), draft.clone());
    let mut moved = take_entries(&mut draft.file, census, groups);
    let mut new_steps = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        let owner = format!("{stem}{}", number + 1);
        let (mut placements, taken) = moved.remove(&number).unwrap_or_default();
        let rest: Vec<_> =
            group.models.iter().filter(|(_, model)| !taken.contains(&model.name)).collect();
        let mesh = placements.first().map_or_else(|| json!(owner), |first| first["mesh"].clone());
        placements.iter_mut().for_each(|placement| placement["mesh"] = mesh.clone());
        let mut entry = json!({ "name": owner });
        if !placements.is_empty() {
            entry["instances"] = placements.into();
        } else {
            new_steps.push(json!({ "freeze": { "node": *rest.first()?.1.name, "mesh": mesh } }));
        }
        steps::list_in(&mut draft.file, MODELS)?.push(entry);
        if !rest.is_empty() {
            // A file in Jet's terms has other axes than the world that these are placed in.
            draft.file.get("jet").is_none().then_some(())?;
            let placements = rest.iter().map(|&&(id, model)| placement(census, id, model, &mesh));
            let placements = placements.collect::<Option<Vec<_>>>()?;
            new_steps.push(json!({ "add_instances": { "owner": owner, "instances": placements } }));
            let names: Vec<Name> = rest.iter().map(|(_, model)| model.name.clone()).collect();
            let sources = steps::shortened(&names, &census.by_name).into_iter();
            new_steps.extend(sources.map(|node| json!({ "set": { "node": node, "mesh": null } })));
        }
    }
    steps::end_prelude_with(&mut draft.file, new_steps);
    Some((draft, action))
}

/// Takes out the entries at the top of the tree that are placements but for their names. For each
/// group, gives them as placements, with the names of their nodes.
fn take_entries(
    file: &mut Value,
    census: &Census,
    groups: &[Group],
) -> BTreeMap<usize, (Vec<Value>, BTreeSet<Name>)> {
    let members = groups.iter().enumerate().flat_map(|(number, group)| {
        group.models.iter().map(move |(_, model)| (&model.name, (number, *model)))
    });
    let mut members: BTreeMap<_, _> = members.collect();
    for target in steps::actions(file).flat_map(steps::targets) {
        steps::resolve(&census.by_name, target).for_each(|(name, _)| _ = members.remove(name));
    }
    let mut taken = BTreeMap::<usize, (Vec<Value>, BTreeSet<Name>)>::new();
    let mut take = |entry: &Entry| {
        let is_shared = |key: &String| {
            key == "name"
                || SHARED_KEYS.contains(&key.as_str())
                || GENERATOR_KEYS.contains(&key.as_str())
        };
        let turns_fit =
            entries::turns(entry).flat_map(Entry::keys).all(|key| key != "mesh" && is_shared(key));
        (entry.keys().all(is_shared) && entry.contains_key("mesh") && turns_fit).then_some(())?;
        let names = entries::names(entry, &entries::suffixes(entry, TOP));
        let models =
            names.iter().map(|name| members.get(name).copied()).collect::<Option<Vec<_>>>()?;
        let mut placement = entry.clone();
        placement.remove("name");
        if entries::mentions(entry, &["basis"])
            || models.iter().any(|(_, model)| model.transform.scale != glam::Vec3::ONE)
        {
            placement.insert("allow_scale".into(), true.into());
        }
        let (placements, nodes) = taken.entry(models.first()?.0).or_default();
        placements.push(placement.into());
        nodes.extend(names);
        Some(())
    };
    if let Some(Value::Array(top)) = file.get_mut(MODELS) {
        top.retain(|entry| entry.as_object().and_then(&mut take).is_none());
    }
    taken
}

fn placement(census: &Census, id: ModelId, model: &Model, mesh: &Value) -> Option<Value> {
    let world = census.scene.world_transform(id).ok()?;
    let mut placement = placing(world);
    let keys = placement.as_object_mut()?;
    keys.insert("mesh".into(), mesh.clone());
    match world.matrix3 == glam::Mat3::IDENTITY {
        true => drop(keys.remove("basis")),
        false => drop(keys.insert("allow_scale".into(), true.into())),
    }
    if model.color != Color::WHITE {
        keys.insert("color".into(), channels(model.color.to_array()));
    }
    Some(placement)
}

/// Only consecutive placements share a call.
pub(in crate::check::advise) fn sort_placements(subject: &Subject) -> Option<(Draft, Action)> {
    let file = &subject.draft.file;
    let by_index = steps::actions(file).any(|(_, body)| body.get("index").is_some());
    (entries::has_key(file, "instances") && !by_index).then_some(())?;
    let (mut draft, mut owners) = (subject.draft.clone(), Vec::new());
    entries::edit_all(&mut draft.file, MODELS, &mut |entry, names| {
        let Some(Value::Array(placements)) = entry.get_mut("instances") else { return };
        let mut ranks = BTreeMap::new();
        let mut rank = |placement: &Value| {
            let look =
                ["mesh", "material", "triangle_materials"].map(|key| placement[key].to_string());
            let next = ranks.len();
            *ranks.entry(look).or_insert(next)
        };
        let is_sorted = placements.iter().map(&mut rank).collect::<Vec<_>>().is_sorted();
        if !is_sorted && !names.iter().any(|name| subject.spared.contains(name)) {
            placements.sort_by_cached_key(rank);
            owners.extend_from_slice(names);
        }
    });
    let advice =
        "Sort these owners' placements by mesh and material: only neighbours share a call.";
    Some((draft, Action::new(Kind::Reorder, advice, [(String::new(), owners)])?))
}
