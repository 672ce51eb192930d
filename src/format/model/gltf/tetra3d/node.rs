//! The extras of nodes and meshes.

use super::{
    dialect::Dialect,
    extras::{Extras, add_on_values},
    sector::SectorType,
};
use crate::{
    format::{
        input::LoadError,
        model::gltf::{
            file::File,
            geometry::Colors,
            json::{self, Int},
        },
    },
    scene::{AutoBatch, Model},
};

const INSTANCE: &str = "t3dInstanceCollection__";

/// What a node is to the scene.
#[derive(Default, PartialEq)]
pub(in crate::format::model::gltf) enum Role {
    #[default]
    Plain,
    /// Its mesh is a tool of the game's, and not something to see.
    Undrawn,
    /// Neither it nor its children are part of it.
    LeftOut,
    /// It holds a copy of this collection.
    Instance(String),
}

/// What a node's extras say besides what goes into its model.
#[derive(Default)]
pub(in crate::format::model::gltf) struct Settings {
    pub role: Role,
    pub auto_batch: AutoBatch,
    pub sector_type: SectorType,
    /// What a collection's instance makes of its copies.
    pub sector_type_of_copies: Option<SectorType>,
}

#[derive(Clone, Copy)]
enum ObjectType {
    Mesh,
    Grid,
    LightVolume,
}

/// Sets what node `index`'s extras say about `model`.
pub(in crate::format::model::gltf) fn apply_node(
    file: &File,
    index: Int,
    dialect: Dialect,
    model: &mut Model,
) -> Result<Settings, LoadError> {
    let (raw, at) = (&file.json.nodes[index.get()].extras, format_args!("nodes[{index}]"));
    // Each copy of a collection parses them again.
    file.spend::<u8>(raw.as_ref().map_or(0, |raw| raw.get().len()), at)?;
    let mut extras = Extras::new(file, raw, &at);
    if extras.flag("t3dAddToSceneTree__") == Some(false) {
        return Ok(Settings { role: Role::LeftOut, ..Settings::default() });
    }
    let types = [ObjectType::Mesh, ObjectType::Grid, ObjectType::LightVolume].map(Some);
    let role = match extras.choice("t3dObjectType__", &types) {
        None | Some(ObjectType::Mesh) => Role::Plain,
        Some(ObjectType::Grid) => Role::Undrawn,
        Some(ObjectType::LightVolume) => {
            extras.warn("a light volume is left out");
            Role::Undrawn
        }
    };
    let modes = [AutoBatch::Off, AutoBatch::Dynamic, AutoBatch::Static].map(Some);
    let auto_batch = extras.choice("t3dAutoBatch__", &modes).unwrap_or_default();
    let types = [SectorType::Object, SectorType::Sector, SectorType::Standalone].map(Some);
    let sector_type = extras.choice("t3dSectorType__", &types).unwrap_or_default();
    let is_imposed = extras.flag("t3dSectorTypeOverride__") == Some(true);
    let sector_type_of_copies =
        Some(sector_type).filter(|&t| is_imposed && t != SectorType::Sector);
    model.mesh_visible = extras.flag("t3dVisible__").unwrap_or(true);
    if let Some(color) = extras.color("t3dObjectColor__") {
        model.color = dialect.color(color);
    }
    let role = extras.take(INSTANCE).map_or(role, Role::Instance);
    extras.finish();
    Ok(Settings { role, auto_batch, sector_type, sector_type_of_copies })
}

/// The name of the collection that a node is an instance of.
pub(in crate::format::model::gltf) fn collection_of(node: &json::Node) -> Option<String> {
    Some(add_on_values(&node.extras).get(INSTANCE)?.as_str()?.to_owned())
}

/// What becomes of mesh `index`'s vertex colours, which count only if the mesh names them, and
/// whether it is subdivided. `None` if it is a grid for finding paths, rather than something to see.
pub(in crate::format::model::gltf) fn mesh_settings(
    file: &File,
    mesh: &json::Mesh,
    index: Int,
    dialect: Dialect,
) -> Option<(Colors, bool)> {
    let at = format_args!("meshes[{index}]");
    let mut extras = Extras::new(file, &mesh.extras, &at);
    let is_grid = extras.flag("t3dGrid__") == Some(true);
    let names: Vec<String> = extras.take("t3dVertexColorNames__").unwrap_or_default();
    let is_subdivided = extras.flag("t3dAutoSubdivide__") == Some(true);
    extras.finish();
    let colors = match dialect.encodes_colors {
        _ if names.is_empty() => Colors::Dropped,
        true => Colors::Encoded,
        false => Colors::AsStored,
    };
    (!is_grid).then_some((colors, is_subdivided))
}
