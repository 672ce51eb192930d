//! Which extensions are understood, and what to say about the rest.

use std::path::Path;

use serde_json::Value;

use super::json::MaterialExtensions;
use crate::format::{
    input::{ErrorKind, LoadError},
    model::context::Context,
};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Leaving these out changes nothing in a still picture of the default variant. A texture in
/// another encoding has a PNG or JPEG to fall back on, or warns by itself, as does an animation
/// that points at anything but a node.
const INVISIBLE: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "EXT_texture_avif",
    "KHR_animation_pointer",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_texture_basisu",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
];

/// Extensions of a material that do nothing while this factor is 0, as it is by default.
const LAYERS: &[(&str, &str)] = &[
    ("KHR_materials_anisotropy", "anisotropyStrength"),
    ("KHR_materials_clearcoat", "clearcoatFactor"),
    ("KHR_materials_diffuse_transmission", "diffuseTransmissionFactor"),
    ("KHR_materials_iridescence", "iridescenceFactor"),
    ("KHR_materials_sheen", "sheenColorFactor"),
];

/// Extensions of a material that act only on light that it transmits.
const INTERIORS: &[&str] =
    &["KHR_materials_dispersion", "KHR_materials_volume", "KHR_materials_volume_scatter"];

/// Whether a material has a layer that is not drawn in full, or is of the older model, which
/// engines convert each in their own way or ignore.
pub(super) fn is_partial(extensions: &MaterialExtensions) -> bool {
    let is_positive = |number: &Value| number.as_f64().is_some_and(|number| number > 0.0);
    let shows = |(name, json): (&String, &Value)| match LAYERS.iter().find(|(n, _)| n == name) {
        Some((_, factor)) => match &json[factor] {
            Value::Array(color) => color.iter().any(is_positive),
            number => is_positive(number),
        },
        None => name.contains("_materials_") && !INTERIORS.contains(&name.as_str()),
    };
    extensions.transmission.as_ref().is_some_and(|json| json.transmission_factor > 0.0)
        || extensions.specular_glossiness.is_some()
        || extensions.others.iter().any(shows)
}

pub(super) fn check_required(path: &Path, required: &[String]) -> Result<(), LoadError> {
    let missing: Vec<&str> =
        required.iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let cause = format!("the file requires {}, which refrast does not support", missing.join(", "));
    Err(LoadError::new(ErrorKind::Unsupported, path, cause).at("extensionsRequired"))
}

pub(super) fn warn_about_used(context: &Context, path: &Path, used: &[String]) {
    for name in used.iter().map(String::as_str) {
        if !SUPPORTED.contains(&name) && !INVISIBLE.contains(&name) {
            context.warn(path, "extensionsUsed", format_args!("{name} is ignored"));
        }
    }
}
