//! Static merging: copying models' geometry into another model, for good.

use alloc::{collections::BTreeSet, vec::Vec};

use glam::{DAffine3, Vec3};

use super::{
    cut::Cutter,
    error::{SceneError, SceneWarning},
    framed::Framed,
    limits::{Counts, Limits},
    material::{AUTO_OPAQUE_FROM, Material},
    merged::{Import, Merged},
    model::Style,
    node::Node,
    root::Scene,
    span::Span,
    tree::ModelId,
};
use crate::Arc;
use crate::draw::Bounds;

/// The most triangles, and the most vertices, that one scene may copy by merging. A few
/// placements of a large mesh could otherwise ask for any amount of memory.
const MOST_MERGED: Limits = Limits::new(1 << 25, 1 << 25).unwrap();

impl Scene {
    /// Copies the geometry of `sources` into `receiver`, which then draws it in their place.
    ///
    /// Each part joins the first of the receiver's parts that has the same material and room
    /// within [`limits`](Self::limits), or else opens a new one. World position, normals, winding
    /// and colour are kept, and picks still name the source. A source's placements are merged
    /// too; its children are not. The receiver itself and sources that were merged before are
    /// skipped.
    pub fn merge(&mut self, receiver: ModelId, sources: &[ModelId]) -> Result<(), SceneError> {
        let receiver = self.tree.index(receiver)?;
        let name = self.tree[receiver].model.name.clone();
        if self.tree[receiver].merged_away {
            return Err(SceneError::Merged(name));
        }
        let world = self.tree.pose(receiver).world.as_daffine3();
        let to_receiver = inverse(world).ok_or_else(|| SceneError::Singular(name.clone()))?;

        let (mut accepted, mut repeated) = (Vec::new(), Vec::new());
        let (mut total, mut seen) = (self.merged_counts, BTreeSet::new());
        for &id in sources {
            let source = self.tree.index(id)?;
            if source == receiver {
                continue;
            }
            if self.tree[source].merged_away || !seen.insert(source) {
                repeated.push(SceneWarning::AlreadyMerged(self.tree[source].model.name.clone()));
            } else if self.has_triangles(source) {
                let transform = to_receiver * self.tree.pose(source).world.as_daffine3();
                total = check_source(&self.tree[source], transform, total)?;
                accepted.push((source, transform));
            }
        }

        self.warnings.append(&mut repeated);
        if self.tree[receiver].batches.is_some() && !accepted.is_empty() {
            self.warnings.push(SceneWarning::ReceiverUndrawn(name));
        }
        let mut cutter = Cutter::default();
        for (source, transform) in accepted {
            self.absorb(source, transform, &mut cutter, |_, _| receiver);
        }
        self.tree.mark_merges_changed(self.tree.parent(receiver));
        self.reweigh(receiver);
        Ok(())
    }

    pub(super) fn has_triangles(&self, index: u32) -> bool {
        self.tree[index].content(None).counts().triangles > 0
    }

    /// Merges a source that has passed [`check_source`], each span into the receiver chosen for it.
    pub(super) fn absorb(
        &mut self,
        source: u32,
        transform: DAffine3,
        cutter: &mut Cutter,
        receiver_for: impl Fn(&mut Self, &Span) -> u32,
    ) {
        self.leave_batch(source);
        let world = self.tree.pose(source).world;
        let bounds = self.tree[source].world_bounds(&world);
        let node = self.retire(source);
        self.tree.mark_merges_changed(self.tree.parent(source));
        let (content, model) = (node.content(None), &node.model);
        self.merged_counts += content.counts();
        let mut add = |part: &[Span], transform, color, mesh, instance| {
            let Some(first) = part.first() else { return };
            let label = Some((&model.name, mesh, instance));
            let import = Import { transform, color, label };
            let (receiver, limits) = (receiver_for(self, first), self.limits);
            self.tree[source].merged_into = Some(self.tree.id(receiver));
            let world = self.tree.pose(receiver).world;
            let Node { merged, model: own, .. } = &mut self.tree[receiver];
            let start = || Arc::new(Merged::new(own.mesh.as_deref(), limits, cutter));
            let merged = Arc::make_mut(merged.get_or_insert_with(start));
            merged.add(part, &import, limits, cutter);
            merged.frame(Framed { world, bounds });
        };
        for (part, _) in content.parts() {
            add(part, transform, model.color, content.mesh_name, None);
        }
        for (index, (placed, color, look)) in (0..).zip(content.placements()) {
            for part in look.spans.chunks(1) {
                let (placed, color) = (transform * placed.as_daffine3(), model.color * color);
                add(part, placed, color, look.mesh.name(), Some(index));
            }
        }
    }

    /// Marks a source as merged, and returns what it drew until now.
    fn retire(&mut self, source: u32) -> Node {
        let node = &mut self.tree[source];
        self.warnings.extend(losses(node));
        let model = node.model.clone();
        node.merged_away = true;
        let batches = node.batches.as_ref().map(|_| Arc::default());
        Node { merged: node.merged.take(), batches, ..Node::new(model) }
    }
}

/// What merging cannot keep of a source.
fn losses(source: &Node) -> impl Iterator<Item = SceneWarning> {
    let (model, content) = (&source.model, source.content(None));
    let distant = model.lod.is_some() || model.fade_in.is_some() || model.fade_out.is_some();
    let opaque_alone = |span: &Span| span.material.as_deref().is_none_or(Material::follows_model);
    let translucent = model.color.a < AUTO_OPAQUE_FROM && content.spans().any(opaque_alone);
    let name = || model.name.clone();
    [
        (distant || model.style != Style::default()).then(|| SceneWarning::SettingsDropped(name())),
        content.extent().billboard.then(|| SceneWarning::BillboardMerged(name())),
        translucent.then(|| SceneWarning::TranslucentMerged(name())),
    ]
    .into_iter()
    .flatten()
}

/// Checks that a source can be merged on top of `total`, and returns the new total.
pub(super) fn check_source(
    source: &Node,
    transform: DAffine3,
    total: Counts,
) -> Result<Counts, SceneError> {
    let (extent, name) = (source.content(None).extent(), || source.model.name.clone());
    if let Some(limit) = MOST_MERGED.passed_by(total + extent.counts) {
        return Err(SceneError::MergeTooLarge { model: name(), limit });
    }
    let Bounds { min, max } = extent.bounds;
    let farthest = min.abs().max(max.abs()).as_dvec3();
    let reach = transform.matrix3.abs() * farthest + transform.translation.abs();
    if !Vec3::is_finite(reach.as_vec3()) {
        return Err(SceneError::NotFinite { name: name(), what: "merged position" });
    }
    Ok(total + extent.counts)
}

/// The inverse, unless the axes span no volume to within the rounding of their 32-bit origins.
fn inverse(transform: DAffine3) -> Option<DAffine3> {
    let axes = transform.matrix3;
    let square = axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length();
    (axes.determinant().abs() > square * 1e-6).then(|| transform.inverse())
}
