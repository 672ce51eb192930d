//! What lies off a map's grid: tiles that are objects, and image layers. Other objects are shapes
//! for a game's logic, and are not drawn.

use std::collections::btree_map::Entry;

use glam::{Affine2, Mat2, Vec2};

use super::Builder;
use super::file::{Layer, Object, Template};
use super::tiles::{self, Numbering};
use crate::format::input::LoadError;
use crate::scene::sprite::{Cell, Orientation, SpriteFrame, TileObject, sin_cos};

impl Builder<'_, '_> {
    pub(super) fn objects(&mut self, layer: &Layer) -> Result<Vec<TileObject>, LoadError> {
        let (path, mut placed) = (self.import.file, Vec::new());
        self.import.assets.spend((layer.objects.len() * size_of::<TileObject>()) as u64, path)?;
        if let Some(name) = layer.image.as_ref().filter(|name| !name.is_empty()) {
            let texture = tiles::image(self.import, path, name, layer.transparentcolor.as_deref())?;
            let cell = Cell::new(self.tiles.add(SpriteFrame::whole(&texture), None), [false; 3]);
            let corner = self.top_left - Vec2::Y * texture.size().y;
            let transform =
                Affine2::from_mat2_translation(Mat2::from_diagonal(texture.size()), corner);
            placed.push((corner.y, TileObject::new(0, cell, transform)));
        }
        for object in &layer.objects {
            let (object, cell) = self.with_template(object)?;
            if object.visible != Some(false) {
                self.warnings.extend(object.text.as_ref().map(|_| "text objects are not drawn"));
                placed.extend(self.place(&object, cell));
            }
        }
        if layer.draworder.as_deref() != Some("index") {
            placed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        }
        Ok(placed.into_iter().map(|(_, object)| object).collect())
    }

    /// The object with all that it leaves to its template, and its tile.
    fn with_template(&mut self, own: &Object) -> Result<(Object, Cell), LoadError> {
        let (import, tiles, mut object) = (&mut *self.import, &mut self.tiles, own.clone());
        let mut cell = self.numbering.cell(import, tiles, own.gid.unwrap_or(0))?;
        let Some(reference) = &own.template else { return Ok((object, cell)) };
        let (base, numbering) = match self.templates.entry(reference.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (path, Template { tileset, object }) =
                    tiles::linked(import, import.file, reference)?;
                new.insert((object, Numbering::new(&path, tileset)))
            }
        };
        if own.gid.is_none() {
            cell = numbering.cell(import, tiles, base.gid.unwrap_or(0))?;
        }
        (object.width, object.height) = (own.width.or(base.width), own.height.or(base.height));
        (object.rotation, object.visible) =
            (own.rotation.or(base.rotation), own.visible.or(base.visible));
        object.text = object.text.or(base.text.clone());
        Ok((object, cell))
    }

    /// A tile object, and the height on the screen that it sorts by.
    fn place(&self, object: &Object, cell: Cell) -> Option<(f32, TileObject)> {
        let index = cell.tile()? as usize;
        let (own, set) = (self.tiles.list[index].frame.size, self.tiles.sets[index].as_ref()?);
        let side = |given: Option<f32>, own| given.filter(|&side| side > 0.0).unwrap_or(own);
        let size = Vec2::new(side(object.width, own.x), side(object.height, own.y));
        let (origin, at) = (self.grid.point(-self.first.as_vec2()), Vec2::new(object.x, object.y));
        // On an isometric map, both axes are measured in a cell's height.
        let (position, usual) = match self.grid.orientation {
            Orientation::Orthogonal => (origin + at * Vec2::new(1.0, -1.0), "bottomleft"),
            Orientation::Isometric => {
                (self.grid.point(at / self.grid.cell.y - self.first.as_vec2()), "bottom")
            }
        };
        let alignment =
            set.objectalignment.as_deref().filter(|&name| name != "unspecified").unwrap_or(usual);
        let share = |low, high| match (alignment.contains(low), alignment.contains(high)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        let anchor = Vec2::new(share("left", "right"), share("bottom", "top"));
        let offset = Vec2::new(set.tileoffset.x, -set.tileoffset.y) * size / own.max(Vec2::ONE);
        let (sin, cos) = sin_cos(object.rotation.unwrap_or(0.0));
        let turn = Mat2::from_cols_array(&[cos, -sin, sin, cos]);
        let corner = position + turn * (offset - anchor * size);
        let transform = Affine2::from_mat2_translation(turn * Mat2::from_diagonal(size), corner);
        Some((position.y, TileObject::new(object.id, cell, transform)))
    }
}
