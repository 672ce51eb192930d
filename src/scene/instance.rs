//! Placements of shared meshes inside one owner.

use alloc::{collections::BTreeMap, vec::Vec};

use glam::{Affine3, Mat3, Vec3};

use super::{
    cut::Cutter,
    error::SceneError,
    limits::Counts,
    material::{Material, identity},
    mesh::Mesh,
    span::{Extent, Span},
    transform::rotation_degrees,
};
use crate::Arc;
use crate::draw::{Bounds, Color};

/// How far a rigid basis's dot products may be from 0 and 1: enough for three typed decimals.
const RIGID_TOLERANCE: f32 = 2e-3;

/// A material or `None` for each of a prototype's triangles, by original index. `None` keeps the
/// triangle's own material or baked colour.
pub type TriangleMaterials = Arc<[Option<Arc<Material>>]>;

/// One use of a prototype.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The prototype.
    pub mesh: Arc<Mesh>,
    /// From the prototype's space into the owner's.
    pub transform: Affine3,
    /// Multiplies its materials' colours, as the owner's does. Its alpha acts as a vertex's.
    pub color: Color,
    /// Replaces every material and baked colour, and beats `triangle_materials`.
    pub material: Option<Arc<Material>>,
    /// Replaces the materials of single triangles.
    pub triangle_materials: Option<TriangleMaterials>,
}

impl Placement {
    /// A placement with the prototype's own materials.
    pub fn new(mesh: Arc<Mesh>, transform: Affine3) -> Self {
        Self { mesh, transform, color: Color::WHITE, material: None, triangle_materials: None }
    }

    /// A placement turned by [`rotation_degrees`] and then moved to `position`.
    pub fn rotated(mesh: Arc<Mesh>, degrees: Vec3, position: Vec3) -> Self {
        Self::new(mesh, Affine3::from_mat3_translation(rotation_degrees(degrees), position))
    }

    /// Sets `color`.
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets `material`.
    pub fn with_material(self, material: Arc<Material>) -> Self {
        Self { material: Some(material), ..self }
    }

    /// Sets `triangle_materials`.
    pub fn with_triangle_materials(self, table: impl Into<TriangleMaterials>) -> Self {
        Self { triangle_materials: Some(table.into()), ..self }
    }
}

/// All that is stored for each placement: 52 bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub transform: Affine3,
    look: u32,
}

/// A prototype with its materials resolved, shared by all of an owner's placements that agree.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub mesh: Arc<Mesh>,
    material: Option<Arc<Material>>,
    table: Option<TriangleMaterials>,
    pub spans: Vec<Span>,
    extent: Extent,
    shown: Counts,
}

#[derive(Clone, Debug, Default)]
struct List {
    records: Vec<Record>,
    /// By placement, and white past its end, so that plain placements store none.
    colors: Vec<Color>,
    translucent: bool,
    looks: Vec<Look>,
    look_by_identity: BTreeMap<[usize; 3], u32>,
    extent: Extent,
    shown: Counts,
}

/// An owner's placements, in drawing order. Their bounds follow every change.
///
/// A clone shares the prototypes and tables, and its placements change independently.
///
/// ```
/// use std::sync::Arc;
/// use refrast::glam::Vec3;
/// use refrast::scene::{Mesh, Model, Placement, primitive};
///
/// let rock = Arc::new(Mesh::single("rock", primitive::cube(Vec3::ONE)?, None));
/// let mut field = Model::new("field");
/// for x in [0.0, 2.0, 4.0] {
///     field.instances.push(Placement::rotated(rock.clone(), Vec3::Y * 90.0, Vec3::X * x))?;
/// }
/// assert_eq!(field.counts().triangles, 36);
/// assert_eq!(field.bounds().max.x, 4.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Instances(Option<Arc<List>>);

impl Instances {
    /// Adds a placement, whose basis must be a rotation or a reflection, and returns its index.
    pub fn push(&mut self, placement: Placement) -> Result<usize, SceneError> {
        check_rigid(&placement.mesh, &placement.transform)?;
        self.push_scaled(placement)
    }

    /// Adds a placement that may scale and shear, as glTF's can. The prototype stays shared.
    pub fn push_scaled(&mut self, placement: Placement) -> Result<usize, SceneError> {
        check_finite(&placement.mesh, &placement.transform)?;
        if !placement.color.is_finite() {
            let name = placement.mesh.name().clone();
            return Err(SceneError::NotFinite { name, what: "placement's colour" });
        }
        if let Some(table) = &placement.triangle_materials {
            placement.mesh.check_table("triangle materials", table.len())?;
        }
        Ok(Arc::make_mut(self.0.get_or_insert_default()).push(placement))
    }

    /// Moves one placement. If its basis was a rotation or a reflection, the new one must be too.
    pub fn set_transform(&mut self, index: usize, transform: Affine3) -> Result<(), SceneError> {
        let old = self.existing(index)?;
        let was_rigid = check_rigid(&old.mesh, &old.transform).is_ok();
        let check = if was_rigid { check_rigid } else { check_finite };
        check(&old.mesh, &transform)?;
        Arc::make_mut(self.0.get_or_insert_default()).set_transform(index, transform);
        Ok(())
    }

    /// Takes one placement out. Later ones move down by one.
    pub fn remove(&mut self, index: usize) -> Result<Placement, SceneError> {
        let removed = self.existing(index)?;
        // Starting afresh lets go of a prototype or table that nothing else places.
        let mut rest = List::default();
        for (_, placement) in self.iter().enumerate().filter(|&(at, _)| at != index) {
            rest.push(placement);
        }
        self.0 = (!rest.records.is_empty()).then(|| Arc::new(rest));
        Ok(removed)
    }

    /// The placement with this index.
    pub fn get(&self, index: usize) -> Option<Placement> {
        let list = self.0.as_ref()?;
        let record = list.records.get(index)?;
        let Look { mesh, material, table, .. } = &list.looks[record.look as usize];
        Some(Placement {
            mesh: mesh.clone(),
            transform: record.transform,
            color: list.color(index),
            material: material.clone(),
            triangle_materials: table.clone(),
        })
    }

    /// The placements, in order.
    pub fn iter(&self) -> impl Iterator<Item = Placement> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// How many placements there are.
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |list| list.records.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Triangles and vertices, every placement counted.
    pub fn counts(&self) -> Counts {
        self.extent().counts
    }

    /// The same, without parts whose material is hidden.
    pub(super) fn shown(&self) -> Counts {
        self.0.as_ref().map(|list| list.shown).unwrap_or_default()
    }

    pub(crate) fn extent(&self) -> Extent {
        self.0.as_ref().map(|list| list.extent).unwrap_or_default()
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = (&Affine3, Color, &Look)> {
        self.0.iter().flat_map(|list| {
            list.records.iter().enumerate().map(|(index, record)| {
                (&record.transform, list.color(index), &list.looks[record.look as usize])
            })
        })
    }

    /// Whether some placement's colour has alpha below 1.
    pub(crate) fn is_translucent(&self) -> bool {
        self.0.as_ref().is_some_and(|list| list.translucent)
    }

    pub(super) fn looks(&self) -> &[Look] {
        self.0.as_ref().map_or(&[], |list| &list.looks)
    }

    fn existing(&self, index: usize) -> Result<Placement, SceneError> {
        self.get(index).ok_or(SceneError::UnknownPlacement { index, placements: self.len() })
    }
}

impl List {
    fn push(&mut self, placement: Placement) -> usize {
        let Placement { mesh, transform, color, material, triangle_materials: table } = placement;
        let key = [identity(Some(&mesh)), identity(material.as_ref()), identity(table.as_ref())];
        let look = *self.look_by_identity.entry(key).or_insert_with(|| {
            self.looks.push(Look::new(mesh, material, table));
            self.looks.len() as u32 - 1
        });
        let record = Record { transform, look };
        let placed = Extent { bounds: self.bounds_of(&record), ..self.looks[look as usize].extent };
        self.extent = self.extent.union(placed);
        self.shown += self.looks[look as usize].shown;
        if color != Color::WHITE {
            self.colors.resize(self.records.len(), Color::WHITE);
            self.colors.push(color);
            self.translucent |= color.a < 1.0;
        }
        self.records.push(record);
        self.records.len() - 1
    }

    fn set_transform(&mut self, index: usize, transform: Affine3) {
        let (all, old) = (self.extent.bounds, self.bounds_of(&self.records[index]));
        self.records[index].transform = transform;
        let new = self.bounds_of(&self.records[index]);
        // Only a placement that held a side of the box and has left it can make the box shrink.
        let left_low = old.min.cmple(all.min) & new.min.cmpgt(all.min);
        let left_high = old.max.cmpge(all.max) & new.max.cmplt(all.max);
        self.extent.bounds = if (left_low | left_high).any() {
            self.records.iter().map(|r| self.bounds_of(r)).fold(Bounds::EMPTY, Bounds::union)
        } else {
            all.union(new)
        };
    }

    #[inline(always)]
    fn color(&self, index: usize) -> Color {
        self.colors.get(index).copied().unwrap_or(Color::WHITE)
    }

    fn bounds_of(&self, record: &Record) -> Bounds {
        self.looks[record.look as usize].extent.bounds.transformed(&record.transform)
    }
}

impl Look {
    fn new(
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
        Self { mesh, material, table, spans, extent, shown }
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

fn check_finite(mesh: &Mesh, transform: &Affine3) -> Result<(), SceneError> {
    if transform.is_finite() {
        return Ok(());
    }
    Err(SceneError::NotFinite { name: mesh.name().clone(), what: "placement" })
}

fn check_rigid(mesh: &Mesh, transform: &Affine3) -> Result<(), SceneError> {
    check_finite(mesh, transform)?;
    let basis = transform.matrix3;
    if (basis.transpose() * basis).abs_diff_eq(Mat3::IDENTITY, RIGID_TOLERANCE) {
        return Ok(());
    }
    Err(SceneError::NotRigid(mesh.name().clone()))
}
