//! The scene itself, and what can be asked of it.

use alloc::{collections::BTreeSet, vec::Vec};

use glam::Affine3;

use super::{
    camera::Camera,
    error::{SceneError, SceneWarning},
    limits::{Counts, Limits},
    material::{Material, identity},
    model::Model,
    node::{Generated, Node},
    sprite::SpriteTree,
    tree::{ModelId, Tree},
};
use crate::Arc;
use crate::draw::{BlendSpace, Bounds, Color, ColorSpace, Fog, Light, Samples, Shading, Size};

/// How near triangles come to hide far ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthMode {
    /// An ordinary depth buffer.
    #[default]
    PerPixel,
    /// Tetra3D's: fragments are tested against earlier draw calls only, and inside a call
    /// triangles are painted in their material's order.
    BetweenCalls,
    /// Jet's without a depth buffer: all triangles go stably into buckets, drawn far to near.
    Painter {
        /// How many buckets lie between the near and far planes, from 1 to 65,536.
        buckets: u32,
    },
}

impl DepthMode {
    /// A painter's sort with Jet's 64 buckets.
    pub const PAINTER: Self = Self::Painter { buckets: 64 };
}

/// The point by which a transparent part is sorted, far to near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransparentOrder {
    /// Its model's origin, so a model's parts keep their order.
    #[default]
    ModelOrigin,
    /// The centre of its bounds. A model's placements sort as one part, and so does a batch.
    PartCenter,
}

/// Everything that one frame shows. A clone shares all that neither has changed since.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The frame's size.
    pub size: Size,
    /// The space that all the scene's colours are in.
    pub color_space: ColorSpace,
    /// What blending and resolving act on, where the colour space is linear.
    pub blend_space: BlendSpace,
    /// The samples in each pixel.
    pub samples: Samples,
    /// When false, every texture uses its base filter.
    pub mipmaps: bool,
    /// Replaces every material's shading.
    pub shading: Option<Shading>,
    /// What shows where nothing is drawn, with straight alpha.
    pub background: Color,
    /// Gives the picture the target's alpha even over an opaque background, so that holes show.
    pub keeps_alpha: bool,
    /// How near triangles come to hide far ones.
    pub depth: DepthMode,
    /// Sorts each part's triangles by depth where the depth mode would not.
    pub sort_triangles: bool,
    /// The point by which a transparent part is sorted.
    pub transparent_order: TransparentOrder,
    /// The most that one model's draw call holds. Set it before merging and batching.
    pub limits: Limits,
    /// Without one, [`Camera::framing`] shows all visible models.
    pub camera: Option<Camera>,
    /// The lights, in world space. With none, every surface is unlit.
    pub lights: Vec<Light>,
    /// The fog.
    pub fog: Option<Fog>,
    /// Added to every model's level of detail.
    pub lod_bias: i32,
    /// The 2D nodes, which draw over the models.
    pub sprites: SpriteTree,
    pub(crate) tree: Tree,
    pub(super) generated: Generated,
    /// All that merging has copied so far.
    pub(super) merged_counts: Counts,
    pub(super) warnings: Vec<SceneWarning>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            size: Size::default(),
            color_space: ColorSpace::default(),
            blend_space: BlendSpace::default(),
            samples: Samples::default(),
            mipmaps: true,
            shading: None,
            background: Color::BLACK,
            keeps_alpha: false,
            depth: DepthMode::default(),
            sort_triangles: false,
            transparent_order: TransparentOrder::default(),
            limits: Limits::default(),
            camera: None,
            lights: Vec::new(),
            fog: None,
            lod_bias: 0,
            sprites: SpriteTree::default(),
            tree: Tree::default(),
            generated: Generated::default(),
            merged_counts: Counts::default(),
            warnings: Vec::new(),
        }
    }
}

impl Scene {
    /// The model with this name.
    pub fn find(&self, name: &str) -> Option<ModelId> {
        self.tree.find(name)
    }

    /// The model with this id, unless it was removed.
    pub fn model(&self, id: ModelId) -> Option<&Model> {
        self.node(id).map(|node| &node.model)
    }

    /// All models in tree order: depth first, parents first.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &Model)> {
        let all = self.tree.subtree(Tree::ROOT).skip(1);
        all.map(|index| (self.tree.id(index), &self.tree[index].model))
    }

    /// How many models there are, hidden ones included.
    pub fn model_count(&self) -> usize {
        self.tree.named()
    }

    /// A model's parent. `None` at the top of the tree.
    pub fn parent(&self, id: ModelId) -> Option<ModelId> {
        let parent = self.tree.parent(self.tree.index(id).ok()?);
        (parent != Tree::ROOT).then(|| self.tree.id(parent))
    }

    /// From a model's space to the world.
    pub fn world_transform(&self, id: ModelId) -> Result<Affine3, SceneError> {
        Ok(self.tree.uncached_world(self.tree.index(id)?))
    }

    /// Whether a model's geometry has been merged into another's, by hand or automatically.
    pub fn is_merged(&self, id: ModelId) -> bool {
        self.node(id).is_some_and(|node| node.merged_away)
    }

    /// The material and size of each part of a model that has received a merge.
    pub fn merged_parts(
        &self,
        id: ModelId,
    ) -> impl Iterator<Item = (Option<&Arc<Material>>, Counts)> {
        let merged = self.node(id).and_then(|node| node.merged.as_deref());
        merged
            .into_iter()
            .flat_map(|merged| &merged.parts)
            .map(|part| (part.material(), part.counts))
    }

    /// Whether a model is in a dynamic batch, by hand or automatically.
    pub fn is_batched(&self, id: ModelId) -> bool {
        self.node(id).is_some_and(|node| node.membership.is_some())
    }

    /// The model whose dynamic batch this one was added to. Automatic batches have no such owner.
    pub fn batch_owner(&self, id: ModelId) -> Option<ModelId> {
        let owner = self.node(id)?.membership.as_ref()?.owner;
        (!self.tree.is_generated(owner)).then(|| self.tree.id(owner))
    }

    /// The box around all visible models, in world space.
    pub fn bounds(&self) -> Bounds {
        let mut poses = Default::default();
        self.tree.pose_visible(&mut poses);
        self.tree.bounds(&poses)
    }

    /// The camera that a frame is seen with: the scene's own, or one that frames the models.
    #[cfg(feature = "hosted")]
    pub(crate) fn effective_camera(&self) -> Camera {
        self.camera.unwrap_or_else(|| Camera::framing(self.bounds(), self.size))
    }

    /// The bytes of vertices and triangles that the scene keeps, a shared geometry once. Hidden
    /// models, merged sources and levels of detail count; placement records do not.
    pub fn mesh_bytes(&self) -> u64 {
        let (mut meshes, mut geometries) = (BTreeSet::new(), BTreeSet::new());
        let mut bytes = 0;
        for node in self.tree.nodes() {
            let new_meshes = node.meshes().filter(|mesh| meshes.insert(identity(Some(mesh))));
            let merged = node.merged.iter().flat_map(|merged| merged.geometries());
            for geometry in new_meshes.flat_map(|mesh| mesh.geometries()).chain(merged) {
                if geometries.insert(identity(Some(geometry))) {
                    bytes += geometry.bytes() as u64;
                }
            }
        }
        bytes
    }

    /// About the bytes of models, placements and merged geometry that this scene holds and that
    /// `earlier`, a clone of it, does not share.
    #[cfg(feature = "hosted")]
    pub(crate) fn model_bytes_apart_from(&self, earlier: &Self) -> u64 {
        (size_of::<Self>() + self.tree.bytes_apart_from(&earlier.tree)) as u64
    }

    /// The warnings that edits have given so far.
    pub fn warnings(&self) -> &[SceneWarning] {
        &self.warnings
    }

    /// The same, leaving none behind.
    pub fn take_warnings(&mut self) -> Vec<SceneWarning> {
        core::mem::take(&mut self.warnings)
    }

    fn node(&self, id: ModelId) -> Option<&Node> {
        self.tree.index(id).ok().map(|index| &self.tree[index])
    }
}
