//! Which models show, and which stay as they are for good.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::check::advise::entries::{self, Entry, MODELS};
use crate::check::advise::{Draft, Subject, steps};
use crate::draw::{DrawList, Name, Space};
use crate::format::input::{LoadOptions, Overrides, Root};
use crate::format::model;
use crate::scene::{AutoBatch, Billboard, Model, ModelId, Node, Scene, Style};

pub(super) struct Census {
    /// The first frame.
    pub scene: Scene,
    /// All its models.
    pub by_name: BTreeMap<Name, ModelId>,
    /// Those that draw by themselves in some frame.
    pub drawn: BTreeSet<Name>,
    /// In tree order, those that draw by themselves if the camera sees them, that nothing moves,
    /// and that would lose no setting of their own in another model.
    pub still: Vec<ModelId>,
}

impl Census {
    pub fn of(subject: &Subject) -> Option<Self> {
        let file = &subject.draft.file;
        entries::has_key(file, MODELS).then_some(())?;
        let (mut first, mut drawn) = (None, BTreeSet::new());
        subject.each_frame(&mut |scene, list| {
            first.get_or_insert_with(|| scene.clone());
            drawn.extend(drawing_alone(scene, list).map(|node| node.model.name.clone()));
        })?;
        let scene = first.filter(|_| !drawn.is_empty())?;
        let by_name: BTreeMap<_, _> =
            scene.models().map(|(id, model)| (model.name.clone(), id)).collect();

        let (mut moving, named) = stepped(file, &by_name);
        moving.extend(animated(subject.draft)?.iter().filter_map(|name| by_name.get(name)));
        let mut still = Vec::new();
        for (id, model) in scene.models() {
            let is_carried = scene.parent(id).is_some_and(|parent| moving.contains(&parent));
            if is_carried || !model.visible {
                moving.insert(id);
            }
            let node = &scene.tree[scene.tree.index(id).ok()?];
            if !moving.contains(&id)
                && !named.contains(&id)
                && !subject.spared.contains(&model.name)
                && is_plain(node)
            {
                still.push(id);
            }
        }
        Some(Self { scene, by_name, drawn, still })
    }

    pub fn node(&self, id: ModelId) -> Option<&Node> {
        Some(&self.scene.tree[self.scene.tree.index(id).ok()?])
    }
}

/// The models that have calls of their own in a frame, once for each.
pub(super) fn drawing_alone<'a>(
    scene: &'a Scene,
    list: &'a DrawList,
) -> impl Iterator<Item = &'a Node> {
    let firsts = list.calls().iter().filter_map(|call| list.items_of(call).first());
    let firsts = firsts.filter(|item| list.state(item).space == Space::World);
    firsts.map(|item| &scene.tree[item.model]).filter(|node| node.membership.is_none())
}

/// Whether it has geometry of its own, and nothing that a merge, an owner or a batch would drop.
pub(super) fn is_plain(node: &Node) -> bool {
    let Model { style, lod, fade_in, fade_out, mesh_visible, auto_batch, .. } = &node.model;
    let is_alone = !node.merged_away
        && node.merged.is_none()
        && node.batches.is_none()
        && node.membership.is_none();
    let content = node.content(None);
    is_alone
        && (*style, *mesh_visible, *auto_batch) == (Style::default(), true, AutoBatch::Off)
        && lod.is_none()
        && fade_in.or(*fade_out).is_none()
        && content.counts().triangles > 0
        && content
            .spans()
            .filter_map(|span| span.material.as_ref())
            .all(|own| own.billboard == Billboard::Off)
}

/// The models that steps move, with all below them, and those that steps change in other ways.
fn stepped(
    file: &Value,
    models: &BTreeMap<Name, ModelId>,
) -> (BTreeSet<ModelId>, BTreeSet<ModelId>) {
    let (mut moved, mut named, prelude) = (BTreeSet::new(), BTreeSet::new(), steps::prelude(file));
    let mut met = BTreeSet::new();
    for (at, (kind, body)) in steps::actions(file).enumerate() {
        let keys = body.as_object().into_iter().flat_map(|body| body.keys());
        let only_dresses =
            { keys }.all(|key| matches!(key.as_str(), "node" | "mesh" | "color" | "auto_batch"));
        let moves = match kind {
            // An animation says for itself what it moves.
            "add" | "animate" => continue,
            "add_instances" | "freeze" | "copy" | "reorder" if at < prelude => continue,
            "set" if only_dresses && at < prelude => continue,
            "set" => !only_dresses,
            _ => matches!(kind, "remove" | "reparent" | "reorder" | "bake_scale" | "bake_rotation"),
        };
        let targets: Vec<_> = match moves {
            true => steps::subject(body).into_iter().collect(),
            false => steps::targets((kind, body)).collect(),
        };
        for target in targets.into_iter().filter(|&target| met.insert((target, moves))) {
            let ids = steps::resolve(models, target).map(|(_, &id)| id);
            if moves { moved.extend(ids) } else { named.extend(ids) }
        }
    }
    (moved, named)
}

/// The nodes that any animation of an included file moves, whether or not it is played.
fn animated(draft: &Draft) -> Option<Vec<Name>> {
    let (mut all, mut is_known) = (Vec::new(), true);
    let mut files = draft.origin.animated.lock().ok()?;
    let mut note = |entry: &Entry, suffixes: &[String]| {
        let Some(file) = entry.get("file").and_then(Value::as_str) else { return };
        let scene = entry
            .get("scene")
            .map(|scene| scene.as_str().map_or_else(|| scene.to_string(), str::to_owned));
        let own = files
            .entry((file.to_owned(), scene.clone()))
            .or_insert_with(|| animated_in(draft, file, scene));
        let prefix = entry.get("prefix").and_then(Value::as_str).unwrap_or_default();
        is_known &= own.is_some();
        for name in own.iter().flatten() {
            all.extend(suffixes.iter().map(|suffix| Name::from([prefix, name, suffix].concat())));
        }
    };
    entries::look_at_all(&draft.file, MODELS, &mut note);
    is_known.then_some(all)
}

fn animated_in(draft: &Draft, file: &str, scene: Option<String>) -> Option<Vec<Name>> {
    let options = &draft.origin.options;
    let path = Root::unconfined(draft.folder()).find(&*options.files, draft.folder(), file).ok()?;
    let scene = scene.and_then(|scene| scene.parse().ok());
    let options =
        LoadOptions { scene, camera: None, overrides: Overrides::default(), ..options.clone() };
    let loaded = model::load(&path, &options).ok()?;
    let models = loaded.nodes.animated().filter_map(|id| loaded.scene.model(id));
    Some(models.map(|model| model.name.clone()).collect())
}
