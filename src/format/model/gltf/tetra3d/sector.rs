//! Sector rendering: a camera draws only the room that it stands in, and those near it.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::{
    draw::Bounds,
    format::{input::LoadError, model::gltf::file::File},
    scene::{Model, ModelId, Scene},
};

/// Vertices this near each other, along every axis, are shared.
const SHARED_WITHIN: f32 = 1e-4;

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::format::model::gltf) enum SectorType {
    /// It shows if its origin, or its nearest ancestor that is a sector, is in a sector that shows.
    #[default]
    Object,
    Sector,
    /// It always shows.
    Standalone,
}

/// How far a camera sees through the sectors.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub eye: Vec3,
    /// How many neighbours away.
    pub steps: u32,
    /// Whether neighbours are sectors whose boxes touch, rather than those that share a vertex.
    pub by_boxes: bool,
}

/// Hides the meshes and lights that the camera does not reach, but not their children.
pub(super) fn hide_unreached(
    file: &File,
    reach: Reach,
    types: &BTreeMap<ModelId, SectorType>,
    scene: &mut Scene,
) -> Result<(), LoadError> {
    let type_of = |id| types.get(&id).copied().unwrap_or_default();
    let boxed = |(id, model): (ModelId, &Model)| {
        Some((id, model.bounds().transformed(&scene.world_transform(id).ok()?)))
    };
    let sectors = scene.models().filter(|&(id, _)| type_of(id) == SectorType::Sector);
    let reached = reached(file, reach, &sectors.filter_map(boxed).collect(), scene)?;
    file.spend::<u8>(reached.len().saturating_mul(scene.model_count()), "nodes")?;

    // For each model, whether it or else its nearest ancestor that is a sector was reached.
    let (mut within, mut hidden) = (BTreeMap::new(), Vec::new());
    for (id, _) in scene.models() {
        let inherited = scene.parent(id).is_some_and(|parent| within[&parent]);
        let is_reached = reached.contains_key(&id);
        within.insert(id, if type_of(id) == SectorType::Sector { is_reached } else { inherited });
        let shows = match type_of(id) {
            _ if inherited => true,
            SectorType::Sector => is_reached,
            SectorType::Standalone => true,
            SectorType::Object => scene.world_transform(id).is_ok_and(|world| {
                reached.values().any(|&bounds| touches(bounds, Bounds::around([world.translation])))
            }),
        };
        hidden.extend((!shows).then_some(id));
    }
    let mut hide = |id| scene.edit(id, |model| model.mesh_visible = false);
    hidden.into_iter().try_for_each(&mut hide).map_err(|error| file.invalid("nodes", error))
}

/// The smallest sector around the eye, and those within reach of it.
fn reached(
    file: &File,
    reach: Reach,
    sectors: &BTreeMap<ModelId, Bounds>,
    scene: &Scene,
) -> Result<BTreeMap<ModelId, Bounds>, LoadError> {
    let around =
        sectors.iter().filter(|(_, bounds)| touches(**bounds, Bounds::around([reach.eye])));
    let span = |bounds: &Bounds| (bounds.max - bounds.min).max_element();
    let home = around.min_by(|a, b| span(a.1).total_cmp(&span(b.1)));
    let mut reached: BTreeMap<_, _> = home.map(|(&id, &bounds)| (id, bounds)).into_iter().collect();

    let mut owners: BTreeMap<[i64; 3], Vec<ModelId>> = BTreeMap::new();
    for &id in sectors.keys().filter(|_| !reach.by_boxes && reach.steps > 0) {
        let vertices = scene.model(id).map_or(0, |model| model.own_counts().vertices);
        file.spend::<[u8; 128]>(vertices as usize, "nodes")?;
        cells(scene, id).for_each(|cell| owners.entry(cell).or_default().push(id));
    }
    let (mut edge, mut steps): (Vec<ModelId>, _) = (reached.keys().copied().collect(), reach.steps);
    while steps > 0 && !edge.is_empty() {
        let mut next = BTreeSet::new();
        for id in edge {
            if reach.by_boxes {
                file.spend::<u8>(sectors.len(), "nodes")?;
                let own = sectors[&id];
                next.extend(sectors.iter().filter(|(_, b)| touches(own, **b)).map(|(id, _)| *id));
                continue;
            }
            let beside = |[x, y, z]: [i64; 3]| {
                (0..27).map(move |i| [x + i % 3 - 1, y + i / 3 % 3 - 1, z + i / 9 - 1])
            };
            for cell in cells(scene, id).flat_map(beside) {
                next.extend(owners.remove(&cell).unwrap_or_default());
            }
        }
        edge = next.into_iter().filter(|&id| reached.insert(id, sectors[&id]).is_none()).collect();
        steps -= 1;
    }
    Ok(reached)
}

/// The cell of a fine grid that holds each of a model's vertices, in the world.
fn cells(scene: &Scene, id: ModelId) -> impl Iterator<Item = [i64; 3]> {
    let world = scene.world_transform(id).unwrap_or_default();
    let mesh = scene.model(id).and_then(|model| model.mesh.as_deref());
    let parts = mesh.into_iter().flat_map(|mesh| mesh.parts());
    parts.flat_map(|part| &part.geometry().vertices().positions).map(move |&position| {
        let cell = (world.transform_point3(position.into()) / SHARED_WITHIN).floor();
        cell.to_array().map(|index| index.clamp(-1e18, 1e18) as i64)
    })
}

fn touches(one: Bounds, other: Bounds) -> bool {
    (one.min.cmple(other.max) & other.min.cmple(one.max)).all()
}
