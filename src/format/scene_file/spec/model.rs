//! Models and their placements.

use super::generator::Generator;
use super::include::Include;
use super::material::{Billboard, Cull, ModelBlend};
use super::placing::Placing;
use super::value::{Color, NonNegative, Ref};
use crate::format::scene_file::json::{At, Edit, choice, object};
use crate::scene;

pub type Placements = At<Vec<Placement>>;

choice! {
    /// What happens to a model whenever its place in the tree changes.
    AutoBatch(scene::AutoBatch) {
        "off" => scene::AutoBatch::Off,
        "dynamic" => scene::AutoBatch::Dynamic,
        "static" => scene::AutoBatch::Static,
        "none" => scene::AutoBatch::Off,
    }
}

object! {
    /// A node of the model tree.
    struct Model includes(values: ModelValues, generator: Option<Generator>, include: Include) {
        /// Unique among models and sprite nodes. Copies are named `name#0`, `name#1` and so on.
        name: Option<Ref>,
        /// Models that inherit this one's transform and visibility.
        children: Vec<Model>,
        /// Further values for a generator's copies, used in turn.
        cycle: At<Vec<ModelValues>>,
    }

    /// Changes to a model. What is left out stays as it is.
    struct ModelEdit requires(node) includes(values: ModelValues) {
        /// The model's name, or that of a generator's entry for all its copies.
        node: Ref,
        /// A new name, or the copy's.
        name: Option<Ref>,
    }

    /// A [`ModelEdit`] that changes the transform alone.
    struct Move includes(placing: Placing) {
        /// The model's name.
        node: Ref,
    }

    /// A model's own values.
    struct ModelValues includes(placing: Placing) {
        /// A mesh's name.
        mesh: Edit<Ref>,
        /// Placements of shared meshes, drawn after the model's own.
        instances: Option<Placements>,
        /// Multiplies the materials' colours.
        color: Option<Color>,
        /// `false` hides the model and all below it.
        visible: Option<bool>,
        /// `false` hides the model's mesh and placements, but not its children.
        mesh_visible: Option<bool>,
        /// `dynamic` joins a batch and `static` merges, by material. `off` by default.
        auto_batch: Option<AutoBatch>,
        /// Replaces the materials' face culling.
        cull: Edit<Cull>,
        /// Replaces the materials' blend mode.
        blend: Edit<ModelBlend>,
        /// `false` ignores depth. Under `painter` it makes the model an overlay.
        depth_test: Option<bool>,
        /// `false` leaves no depth. Under `painter` it makes the model background.
        depth_write: Option<bool>,
        /// Tests and sorts the model as if it were this much nearer.
        depth_bias: Option<f32>,
        /// Under `painter`, sorts exactly each bucket that the model touches.
        precise_sort: Option<bool>,
        /// Turns the model and its placements towards the camera, as one.
        billboard: Option<Billboard>,
        /// What the model draws at a distance.
        lod: Edit<Box<Lod>>,
        /// The model appears between these distances.
        fade_in: Edit<Fade>,
        /// The model disappears between these distances.
        fade_out: Edit<Fade>,
    }

    /// One use of a shared mesh inside its owner.
    struct Placement includes(values: PlacementValues, generator: Option<Generator>) {
        /// Further values for a generator's copies, used in turn.
        cycle: At<Vec<PlacementValues>>,
    }

    /// A placement's own values.
    struct PlacementValues includes(placing: Placing, overrides: Overrides) {
        /// The shared mesh's name.
        mesh: Option<Ref>,
        /// Multiplies its materials' colours, as the owner's does.
        color: Option<Color>,
        /// Allows scale and shear, as glTF's instances do. Otherwise they are an error.
        allow_scale: Option<bool>,
    }

    /// The materials that a placement wears in place of its mesh's.
    struct Overrides {
        /// A material that replaces all others and any baked colours.
        material: Edit<Ref>,
        /// A material or `null` for each of the mesh's triangles.
        triangle_materials: Edit<At<Vec<Option<Ref>>>>,
    }

    /// Levels of detail. At distance d the level is floor(d / step) plus the biases.
    struct Lod requires(step, levels) {
        /// The distance that each level covers. 0 switches levels off.
        step: NonNegative,
        /// Added to the level.
        bias: i32 = 0,
        /// Levels 1 and up. `null` stands for the model itself, which is level 0.
        levels: Vec<Option<Level>>,
        /// Past the last level, draws nothing rather than the last level.
        vanish: bool = false,
    }

    /// What stands in for a model's mesh and placements.
    struct Level {
        /// A mesh's name.
        mesh: Option<Ref>,
        /// Placements of shared meshes.
        instances: Option<Placements>,
    }

    /// Distances from the camera between which opacity changes evenly.
    struct Fade requires(near, far) {
        /// Where the change starts.
        near: f32,
        /// Where it is complete.
        far: f32,
    }
}
