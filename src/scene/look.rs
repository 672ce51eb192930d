//! A prototype with its materials resolved.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{
    cut::Cutter,
    instance::TriangleMaterials,
    limits::Counts,
    material::{Material, identity},
    mesh::Mesh,
    span::{Extent, Span},
};
use crate::Arc;
use crate::draw::Bounds;

/// A prototype with its materials resolved, shared by all of an owner's placements that agree.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub mesh: Arc<Mesh>,
    pub(super) material: Option<Arc<Material>>,
    pub(super) table: Option<TriangleMaterials>,
    pub spans: Vec<Span>,
    pub(super) extent: Extent,
    pub(super) shown: Counts,
    /// What its spans add up to in one call.
    pub(super) load: Counts,
}

/// The distinct looks of one owner's placements.
#[derive(Clone, Debug, Default)]
pub(super) struct Looks {
    pub(super) all: Vec<Look>,
    pub(super) by_identity: BTreeMap<[usize; 3], u32>,
}

impl Looks {
    pub(super) fn key(
        mesh: &Arc<Mesh>,
        material: &Option<Arc<Material>>,
        table: &Option<TriangleMaterials>,
    ) -> [usize; 3] {
        [identity(Some(mesh)), identity(material.as_ref()), identity(table.as_ref())]
    }

    pub(super) fn add(&mut self, look: Look) -> u32 {
        let index = self.all.len() as u32;
        self.by_identity.insert(Self::key(&look.mesh, &look.material, &look.table), index);
        // Most owners have one look, where a vector would make room for four.
        self.all.reserve_exact(usize::from(index == 0));
        self.all.push(look);
        index
    }
}

impl Look {
    pub(super) fn new(
        mesh: Arc<Mesh>,
        material: Option<Arc<Material>>,
        table: Option<TriangleMaterials>,
    ) -> Self {
        let spans = match (&material, &table) {
            (Some(_), _) => {
                mesh.plain_spans().map(|span| Span { material: material.clone(), ..span }).collect()
            }
            (None, Some(table)) => tabled_spans(&mesh, table),
            (None, None) => mesh.spans.clone(),
        };
        let extent = spans.iter().fold(mesh.extent, |all, span| {
            all.union(Extent::new(Bounds::EMPTY, Counts::default(), span.material.as_ref()))
        });
        let shown = extent.shown(&spans);
        let load = spans.iter().map(|span| span.piece.counts()).sum();
        Self { mesh, material, table, spans, extent, shown, load }
    }
}

/// Splits a mesh wherever the material that wins changes.
fn tabled_spans(mesh: &Mesh, table: &[Option<Arc<Material>>]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut own_spans = mesh.spans.iter().peekable();
    for plain in mesh.plain_spans() {
        let offset = plain.triangle_offset;
        while let Some(own) = own_spans.next_if(|own| own.triangle_offset == offset) {
            for triangle in own.piece.triangles.clone() {
                let (source, material) = match &table[offset as usize + triangle as usize] {
                    None => (own, &own.material),
                    entry => (&plain, entry),
                };
                match spans.last_mut() {
                    Some(last)
                        if last.triangle_offset == offset
                            && identity(last.material.as_ref()) == identity(material.as_ref()) =>
                    {
                        last.piece.triangles.end += 1;
                    }
                    _ => {
                        let mut span = Span { material: material.clone(), ..source.clone() };
                        span.piece.triangles = triangle..triangle + 1;
                        spans.push(span);
                    }
                }
            }
        }
    }
    let mut cutter = Cutter::default();
    for span in &mut spans {
        span.piece = cutter.measure(&span.geometry, span.piece.triangles.clone());
    }
    spans
}
