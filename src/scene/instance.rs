//! Placements of shared meshes inside one owner.

use alloc::vec::Vec;

use glam::{Affine3, Mat3, Vec3};

use super::{
    error::SceneError,
    limits::Counts,
    look::{Look, Looks},
    material::{Material, identity},
    mesh::Mesh,
    placement_pages::{Pages, Record},
    span::Extent,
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

#[derive(Clone, Debug, Default)]
struct List {
    records: Pages,
    /// How many colours have alpha below 1.
    translucent: usize,
    looks: Arc<Looks>,
    /// How many records have each look.
    wearers: Vec<u32>,
    extent: Extent,
    shown: Counts,
    load: Counts,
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
        let list = Arc::make_mut(self.0.get_or_insert_default());
        list.change(index, &|record| Some(Record { transform, ..record }));
        Ok(())
    }

    /// Gives one placement another override and table, as [`Placement`] describes them.
    pub fn set_materials(
        &mut self,
        index: usize,
        material: Option<Arc<Material>>,
        triangle_materials: Option<TriangleMaterials>,
    ) -> Result<(), SceneError> {
        let mesh = self.existing(index)?.mesh;
        if let Some(table) = &triangle_materials {
            mesh.check_table("triangle materials", table.len())?;
        }
        let list = Arc::make_mut(self.0.get_or_insert_default());
        let look = list.look(mesh, material, triangle_materials);
        list.change(index, &|record| Some(Record { look, ..record }));
        Ok(())
    }

    /// Takes one placement out. Later ones move down by one.
    pub fn remove(&mut self, index: usize) -> Result<Placement, SceneError> {
        let removed = self.existing(index)?;
        if let Some(list) = self.0.as_mut().filter(|list| list.shares_its_look(index)) {
            Arc::make_mut(list).change(index, &|_| None);
            return Ok(removed);
        }
        let Some(old) = self.0.take() else { return Ok(removed) };
        // Starting afresh lets go of a prototype or table that nothing else places.
        let (mut rest, mut looks) = (List::default(), alloc::vec![None; old.looks.all.len()]);
        for (_, (record, color)) in old.records.iter().enumerate().filter(|&(at, _)| at != index) {
            let look = *looks[record.look as usize].get_or_insert_with(|| {
                Arc::make_mut(&mut rest.looks).add(old.looks.all[record.look as usize].clone())
            });
            rest.push_record(Record { look, ..*record }, color);
        }
        self.0 = (rest.records.len() > 0).then(|| Arc::new(rest));
        Ok(removed)
    }

    /// The placement with this index.
    pub fn get(&self, index: usize) -> Option<Placement> {
        let list = self.0.as_ref()?;
        let (record, color) = list.records.get(index)?;
        let Look { mesh, material, table, .. } = &list.looks.all[record.look as usize];
        Some(Placement {
            mesh: mesh.clone(),
            transform: record.transform,
            color,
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

    /// What their spans add up to in one call.
    pub(super) fn load(&self) -> Counts {
        self.0.as_ref().map(|list| list.load).unwrap_or_default()
    }

    /// Whether `other` is a clone, and neither has changed since.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        identity(self.0.as_ref()) == identity(other.0.as_ref())
    }

    /// The bytes of records that these hold and `earlier` does not share.
    #[cfg(feature = "hosted")]
    pub(super) fn bytes_apart_from(&self, earlier: &Self) -> usize {
        let Some(own) = self.0.as_ref().filter(|_| !self.is_same(earlier)) else { return 0 };
        let earlier = earlier.0.clone().unwrap_or_default();
        let looks = if Arc::ptr_eq(&own.looks, &earlier.looks) { &[] } else { &own.looks.all[..] };
        own.records.bytes_apart_from(&earlier.records)
            + looks
                .iter()
                .map(|look| size_of::<Look>() + size_of_val(&look.spans[..]))
                .sum::<usize>()
    }

    /// How many pages or placements [`remove`](Self::remove) passes over.
    #[cfg(feature = "hosted")]
    pub(crate) fn removal_work(&self, index: usize) -> usize {
        self.0.as_ref().map_or(0, |list| match list.shares_its_look(index) {
            true => list.records.page_count(),
            false => list.records.len(),
        })
    }

    pub(crate) fn extent(&self) -> Extent {
        self.0.as_ref().map(|list| list.extent).unwrap_or_default()
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = (&Affine3, Color, &Look)> {
        self.0.iter().flat_map(|list| {
            list.records.iter().map(|(record, color)| {
                (&record.transform, color, &list.looks.all[record.look as usize])
            })
        })
    }

    /// Whether some placement's colour has alpha below 1.
    pub(crate) fn is_translucent(&self) -> bool {
        self.0.as_ref().is_some_and(|list| list.translucent > 0)
    }

    pub(super) fn looks(&self) -> &[Look] {
        self.0.as_ref().map_or(&[], |list| &list.looks.all)
    }

    /// Replaces each look that `change` gives another for, which must have the same geometry.
    pub(super) fn change_looks(&mut self, mut change: impl FnMut(&Look) -> Option<Look>) {
        let changed: Vec<_> = self.looks().iter().map(&mut change).collect();
        let Some(list) = self.0.as_mut().filter(|_| changed.iter().any(Option::is_some)) else {
            return;
        };
        let (list, mut looks) = (Arc::make_mut(list), Looks::default());
        for (old, new) in list.looks.all.iter().zip(changed) {
            looks.add(new.unwrap_or_else(|| old.clone()));
        }
        let bounds = list.extent.bounds;
        (list.extent, list.shown, list.load) = Default::default();
        for look in list.records.iter().map(|(record, _)| &looks.all[record.look as usize]) {
            list.extent = list.extent.union(Extent { bounds, ..look.extent });
            (list.shown, list.load) = (list.shown + look.shown, list.load + look.load);
        }
        list.looks = Arc::new(looks);
    }

    fn existing(&self, index: usize) -> Result<Placement, SceneError> {
        self.get(index).ok_or(SceneError::UnknownPlacement { index, placements: self.len() })
    }
}

impl List {
    fn push(&mut self, placement: Placement) -> usize {
        let Placement { mesh, transform, color, material, triangle_materials } = placement;
        let look = self.look(mesh, material, triangle_materials);
        self.push_record(Record { transform, look }, color)
    }

    /// The index of this look, which is added if it is new.
    fn look(
        &mut self,
        mesh: Arc<Mesh>,
        material: Option<Arc<Material>>,
        table: Option<TriangleMaterials>,
    ) -> u32 {
        let known = self.looks.by_identity.get(&Looks::key(&mesh, &material, &table)).copied();
        known
            .unwrap_or_else(|| Arc::make_mut(&mut self.looks).add(Look::new(mesh, material, table)))
    }

    fn push_record(&mut self, record: Record, color: Color) -> usize {
        let bounds = bounds_of(&record, &self.looks.all);
        self.records.push(record, color, bounds);
        self.extent.bounds = self.extent.bounds.union(bounds);
        self.count(record, color);
        self.records.len() - 1
    }

    /// Adds a record to every total but the bounds.
    fn count(&mut self, record: Record, color: Color) {
        let look = &self.looks.all[record.look as usize];
        self.extent = self.extent.union(Extent { bounds: Bounds::EMPTY, ..look.extent });
        (self.shown, self.load) = (self.shown + look.shown, self.load + look.load);
        self.translucent += usize::from(color.a < 1.0);
        self.wearers.resize(self.looks.all.len(), 0);
        self.wearers[record.look as usize] += 1;
    }

    fn shares_its_look(&self, index: usize) -> bool {
        self.records.get(index).is_some_and(|(record, _)| self.wearers[record.look as usize] > 1)
    }

    /// Replaces a record by what `change` gives, or takes it out if that is `None`.
    fn change(&mut self, index: usize, change: &dyn Fn(Record) -> Option<Record>) {
        let Some((&old, color)) = self.records.get(index) else { return };
        let (new, looks) = (change(old), &self.looks.all);
        let look = &looks[old.look as usize];
        self.extent.counts = self.extent.counts - look.extent.counts;
        (self.shown, self.load) = (self.shown - look.shown, self.load - look.load);
        self.wearers[old.look as usize] -= 1;
        self.translucent -= usize::from(color.a < 1.0);
        let bounds_of = &|record: &Record| bounds_of(record, looks);
        self.extent.bounds = self.records.replace(index, new, self.extent.bounds, bounds_of);
        new.into_iter().for_each(|new| self.count(new, color));
    }
}

fn bounds_of(record: &Record, looks: &[Look]) -> Bounds {
    looks[record.look as usize].extent.bounds.transformed(&record.transform)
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
