//! The geometry of a model that has received a merge.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use glam::{Affine3, DAffine3, DVec3, Vec3};

use super::{
    cut::{Cutter, Piece},
    first_fit::FirstFit,
    framed::Framed,
    limits::{Counts, Limit, Limits},
    material::{Material, identity},
    mesh::Mesh,
    span::{Extent, Span},
    transform::Turn,
};
use crate::Arc;
use crate::draw::{Bounds, Color, Geometry, Name, Origin};

/// A receiver's own mesh together with all that was merged into it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Merged {
    pub parts: Vec<MergedPart>,
    pub extent: Extent,
    /// For each material and topology, how full its parts are.
    pub(super) room: BTreeMap<(usize, u8), FirstFit>,
    /// The box around the receiver's own mesh.
    own_bounds: Bounds,
    /// The boxes around the sources, one for each place where the receiver stood.
    sources: Vec<Framed>,
}

/// One draw call of merged geometry.
#[derive(Clone, Debug)]
pub(crate) struct MergedPart {
    /// Each is a whole geometry. There are several where sources with and without normals or
    /// tangents meet, since one geometry cannot hold both without adding vertices.
    pub spans: Vec<Span>,
    pub counts: Counts,
    /// The limit that kept its first piece out of the material's part before.
    pub opened_by: Option<Limit>,
}

impl MergedPart {
    pub fn material(&self) -> Option<&Arc<Material>> {
        self.spans.first()?.material.as_ref()
    }
}

/// How a source's triangles enter the receiver.
pub(super) struct Import<'a> {
    /// From the source's space into the receiver's.
    pub transform: DAffine3,
    pub color: Color,
    /// The model, mesh and placement that picks name. `None` for the receiver's own triangles.
    pub label: Option<(&'a Name, &'a Name, Option<u32>)>,
}

impl Merged {
    /// Starts from the receiver's own parts, which stay as they are unless they are oversized.
    pub fn new(own: Option<&Mesh>, limits: Limits, cutter: &mut Cutter) -> Self {
        let mut merged =
            Self { own_bounds: own.map(Mesh::bounds).unwrap_or_default(), ..Self::default() };
        let unchanged = Import { transform: DAffine3::IDENTITY, color: Color::WHITE, label: None };
        for span in own.iter().flat_map(|mesh| &mesh.spans) {
            for piece in legal_pieces(span, limits, cutter) {
                let own = if piece == Piece::whole(&span.geometry) {
                    span.clone()
                } else {
                    let mut copy = empty_like(span);
                    copy.triangle_offset = span.triangle_offset.wrapping_add(piece.triangles.start);
                    append(&mut copy, span, &piece, &unchanged);
                    copy
                };
                let bounds = own.geometry.bounds;
                let bin = merged.open(own, piece.cut_by);
                merged.account(span, bin, bounds, piece.counts());
            }
        }
        merged
    }

    /// Puts a source part, or each of its legal pieces, into the first part that has its material
    /// and room.
    pub(super) fn add(
        &mut self,
        part: &[Span],
        import: &Import<'_>,
        limits: Limits,
        cutter: &mut Cutter,
    ) {
        let counts = part.iter().map(|span| span.piece.counts()).sum();
        let mut whole = None;
        for span in part {
            if limits.passed_by(counts).is_none() {
                let bin = *whole.get_or_insert_with(|| self.bin_for(span, counts, limits));
                self.put(bin, span, &span.piece, import);
                continue;
            }
            for piece in legal_pieces(span, limits, cutter) {
                let bin = self.bin_for(span, piece.counts(), limits);
                self.put(bin, span, &piece, import);
            }
        }
    }

    /// Notes the box that a source had in the world.
    pub(super) fn frame(&mut self, source: Framed) {
        match self.sources.last_mut() {
            Some(last) if last.world == source.world => {
                last.bounds = last.bounds.union(source.bounds)
            }
            _ => self.sources.push(source),
        }
    }

    /// The box around it in the world, with each source boxed as it was before the merge.
    pub(super) fn world_bounds(&self, world: &Affine3) -> Bounds {
        let sources = self.sources.iter().map(|source| source.under(world));
        sources.fold(self.own_bounds.transformed(world), Bounds::union)
    }

    /// About the bytes that this holds and `earlier` does not share.
    #[cfg(feature = "hosted")]
    pub(super) fn bytes_apart_from(&self, earlier: Option<&Self>) -> usize {
        if earlier.is_some_and(|earlier| core::ptr::eq(self, earlier)) {
            return 0;
        }
        let old = earlier.into_iter().flat_map(Self::geometries);
        let old: alloc::collections::BTreeSet<_> = old.map(Arc::as_ptr).collect();
        let own = self.geometries().filter(|geometry| !old.contains(&Arc::as_ptr(geometry)));
        let copied = own.map(|geometry| geometry.bytes() + size_of_val(&geometry.origins[..]));
        copied.sum::<usize>() + self.parts.len() * (size_of::<MergedPart>() + size_of::<Span>())
    }

    pub fn geometries(&self) -> impl Iterator<Item = &Arc<Geometry>> {
        self.parts.iter().flat_map(|part| &part.spans).map(|span| &span.geometry)
    }

    fn bin_for(&mut self, source: &Span, counts: Counts, limits: Limits) -> usize {
        let room = self.room.entry(room_key(source)).or_default();
        let last = room.last_label();
        room.find(counts, limits).unwrap_or_else(|| {
            let held = last.map(|part| self.parts[part as usize].counts);
            self.open(empty_like(source), held.and_then(|held| limits.passed_by(held + counts)))
        })
    }

    fn put(&mut self, bin: usize, source: &Span, piece: &Piece, import: &Import<'_>) {
        let part = self.room[&room_key(source)].label(bin);
        let target = matching_span(&mut self.parts[part as usize].spans, source);
        let bounds = append(target, source, piece, import);
        self.account(source, bin, bounds, piece.counts());
    }

    fn open(&mut self, span: Span, opened_by: Option<Limit>) -> usize {
        let room = self.room.entry(room_key(&span)).or_default();
        self.parts.push(MergedPart { spans: vec![span], counts: Counts::default(), opened_by });
        room.open(self.parts.len() as u32 - 1)
    }

    fn account(&mut self, source: &Span, bin: usize, bounds: Bounds, counts: Counts) {
        let room = self.room.entry(room_key(source)).or_default();
        let part = &mut self.parts[room.label(bin) as usize];
        part.counts += counts;
        room.set(bin, part.counts);
        self.extent = self.extent.union(Extent::new(bounds, counts, source.material.as_ref()));
    }
}

fn room_key(span: &Span) -> (usize, u8) {
    (identity(span.material.as_ref()), span.geometry.topology as u8)
}

fn legal_pieces(span: &Span, limits: Limits, cutter: &mut Cutter) -> Vec<Piece> {
    if limits.passed_by(span.piece.counts()).is_none() {
        return vec![span.piece.clone()];
    }
    let mut cuts = Vec::new();
    cutter.cut(&span.geometry, span.piece.triangles.clone(), limits, &mut cuts);
    cuts
}

fn empty_like(source: &Span) -> Span {
    let geometry = Arc::new(Geometry { topology: source.geometry.topology, ..Geometry::default() });
    let (piece, material) = (Piece::whole(&geometry), source.material.clone());
    Span { geometry, material, piece, triangle_offset: 0, vertex_alpha: false }
}

/// The span of a part that, like `source`, has normals or has none, and tangents likewise.
fn matching_span<'a>(spans: &'a mut Vec<Span>, source: &Span) -> &'a mut Span {
    let lacks = |span: &Span| {
        [span.geometry.vertices.normals.is_empty(), span.geometry.tangents.is_empty()]
    };
    let fits = |span: &Span| span.piece.triangles.is_empty() || lacks(span) == lacks(source);
    let index = spans.iter().position(fits).unwrap_or_else(|| {
        spans.push(empty_like(source));
        spans.len() - 1
    });
    &mut spans[index]
}

/// Copies a piece of `source` to the end of `target`, and returns the box around the copy.
fn append(target: &mut Span, source: &Span, piece: &Piece, import: &Import<'_>) -> Bounds {
    let (from, into) = (&*source.geometry, Arc::make_mut(&mut target.geometry));
    let turn = Turn::of(import.transform.matrix3);
    let base = into.vertices.positions.len();
    let triangles = &from.triangles[piece.triangles.start as usize..piece.triangles.end as usize];
    append_origins(into, source, piece, import);
    let kept = if piece.vertices.len() == piece.vertex_count as usize {
        let moved = |corner: u32| base as u32 + (corner - piece.vertices.start);
        into.triangles.extend(triangles.iter().map(|corners| turn.corners(corners.map(moved))));
        piece.vertices.clone().collect()
    } else {
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let moved = |corner: u32| (base + used.partition_point(|&other| other < corner)) as u32;
        into.triangles.extend(triangles.iter().map(|corners| turn.corners(corners.map(moved))));
        used
    };
    append_vertices(into, from, &kept, import, &turn);
    let bounds = Bounds::around(into.vertices.positions[base..].iter().map(|&p| Vec3::from(p)));
    into.bounds = into.bounds.union(bounds);
    target.piece = Piece::whole(into);
    target.vertex_alpha |= source.vertex_alpha || import.color.a < 1.0;
    bounds
}

fn append_vertices(
    into: &mut Geometry,
    from: &Geometry,
    kept: &[u32],
    import: &Import<'_>,
    turn: &Turn,
) {
    let (base, kept) = (into.vertices.positions.len(), kept.iter().map(|&vertex| vertex as usize));
    if !from.tangents.is_empty() {
        into.tangents.extend(kept.clone().map(|vertex| turn.tangent(from.tangents[vertex])));
    }
    into.more_uvs.resize(into.more_uvs.len().max(from.more_uvs.len()), Vec::new());
    let from_sets = from.more_uvs.iter().map(Vec::as_slice).chain(core::iter::repeat(&[][..]));
    let first_set = (&mut into.vertices.uvs, &from.vertices.uvs[..]);
    // An attribute that only one side has takes, on the other, the value that absence means.
    for (into, from) in into.more_uvs.iter_mut().zip(from_sets).chain([first_set]) {
        if !(from.is_empty() && into.is_empty()) {
            into.resize(base, [0.0; 2]);
            into.extend(kept.clone().map(|vertex| from.get(vertex).copied().unwrap_or_default()));
        }
    }
    let (into, from) = (&mut into.vertices, &from.vertices);
    into.positions.extend(kept.clone().map(|vertex| {
        let position = DVec3::from(from.positions[vertex].map(f64::from));
        import.transform.transform_point3(position).as_vec3().to_array()
    }));
    if !from.normals.is_empty() {
        into.normals.extend(kept.clone().map(|vertex| turn.normal(from.normals[vertex])));
    }
    if !(from.colors.is_empty() && into.colors.is_empty() && import.color == Color::WHITE) {
        into.colors.resize(base, [1.0; 4]);
        into.colors.extend(kept.map(|vertex| {
            let own = from.colors.get(vertex).map_or(Color::WHITE, |&color| color.into());
            (own * import.color).to_array().map(|channel| channel.clamp(f32::MIN, f32::MAX))
        }));
    }
}

/// Records where the piece came from. A source that was itself merged passes its own record on.
fn append_origins(into: &mut Geometry, source: &Span, piece: &Piece, import: &Import<'_>) {
    let (first, end) = (piece.triangles.start, piece.triangles.end);
    let start = into.triangles.len() as u32;
    let origins = &source.geometry.origins;
    let after = origins.partition_point(|origin| origin.start <= first);
    into.origins.extend(match origins[..after].last() {
        Some(origin) => {
            let first_triangle = origin.first_triangle + (first - origin.start);
            Some(Origin { start, first_triangle, ..origin.clone() })
        }
        None => import.label.map(|(object, mesh, instance)| {
            let first_triangle = first.wrapping_add(source.triangle_offset);
            Origin { start, object: object.clone(), mesh: mesh.clone(), instance, first_triangle }
        }),
    });
    let later = origins[after..].iter().take_while(|origin| origin.start < end);
    into.origins.extend(later.map(|o| Origin { start: start + (o.start - first), ..o.clone() }));
}
