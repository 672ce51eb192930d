//! The `t3d…__` extras that Tetra3D's Blender add-on writes, in its old and new spellings.

mod dialect;
mod extras;
mod fog;
mod level;
mod material;
mod node;
mod sector;
mod subdivision;

pub(super) use dialect::Dialect;
pub(super) use extras::scene_setting;
pub(in crate::format::model) use fog::fog_in;
pub(super) use level::Level;
pub(super) use material::restyle;
pub(super) use node::{Role, Settings, apply_node, collection_of, mesh_settings};
pub(super) use sector::SectorType;
