//! Maps of the Tiled editor.
//!
//! The `tiled` crate does not serve. It refuses XML-encoded layers and tilesets without a tile
//! count, inflates layers without a bound, and needs C for zstd.

mod data;
mod file;
mod objects;
mod tiles;
mod tmx;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use glam::{BVec2, DVec2, Vec2};

use self::file::{Data, Layer, Map, Object};
use self::tiles::{Numbering, Tiles};
use super::{import::Import, kind::Kind};
use crate::draw::{Color, Grouped};
use crate::format::input::{ErrorKind, LoadError};
use crate::scene::sprite::{Cell, Grid, Orientation, TileLayer, TileMap};

/// The cells of all of a map's visible layers: 256 MiB.
const MAX_CELLS: u64 = 1 << 26;

/// A map, as far as it has been built.
struct Builder<'i, 'a> {
    import: &'i mut Import<'a>,
    grid: Grid,
    /// The file's column and row of the grid's first cell. Only an infinite map's is not zero.
    first: DVec2,
    /// Where Tiled measures an image layer from.
    top_left: Vec2,
    numbering: Numbering,
    tiles: Tiles,
    templates: BTreeMap<PathBuf, (Object, Numbering)>,
    warnings: BTreeSet<&'static str>,
}

/// A layer, with the offset and colour that its groups give it too.
struct Flattened<'a> {
    layer: &'a Layer,
    offset: Vec2,
    color: Color,
}

/// A rectangle of cells.
struct Block<'a> {
    corner: DVec2,
    size: DVec2,
    data: &'a Data,
}

pub(super) fn read(import: &mut Import, bytes: &[u8]) -> Result<TileMap, LoadError> {
    let path = import.file;
    let mut map: Map =
        file::parse(path, bytes).map_err(|error| Kind::Map.explain(path, bytes, error))?;
    let numbering = Numbering::new(path, std::mem::take(&mut map.tilesets));
    let (mut layers, mut warnings) = (Vec::new(), BTreeSet::new());
    flatten(import, &map.layers, (Vec2::ZERO, Color::WHITE), &mut layers, &mut warnings)?;
    let (grid, first) = grid(import, &map, &layers)?;
    let is_isometric = grid.orientation == Orientation::Isometric;
    let indent = if is_isometric { map.height as f32 * grid.cell.x * 0.5 } else { 0.0 };
    let mut builder = Builder {
        import,
        grid,
        first,
        top_left: grid.point(-first.as_vec2()) - Vec2::X * indent,
        numbering,
        tiles: Tiles { list: Vec::new(), sets: Vec::new(), cell: grid.cell, unknown: None },
        templates: BTreeMap::new(),
        warnings,
    };
    let mut built = Vec::new();
    for &Flattened { layer, offset, color } in &layers {
        let (cells, objects) = (builder.cells(&map, layer)?, builder.objects(layer)?);
        if !(cells.is_empty() && objects.is_empty()) {
            built.push(TileLayer {
                name: layer.name.as_str().into(),
                offset,
                color,
                cells,
                objects,
            });
        }
    }
    let Builder { import, tiles, warnings, .. } = builder;
    warnings.into_iter().for_each(|warning| import.warn(warning));
    if let Some(number) = tiles.unknown {
        import.warn(format_args!("tiles that no tileset has, first number {number}, are left out"));
    }
    TileMap::new(grid, tiles.list, built).map_err(|error| LoadError::invalid(path, error))
}

/// Lists the visible layers, lowest first.
fn flatten<'a>(
    import: &Import,
    layers: &'a [Layer],
    (outer_offset, outer_color): (Vec2, Color),
    flat: &mut Vec<Flattened<'a>>,
    warnings: &mut BTreeSet<&'static str>,
) -> Result<(), LoadError> {
    for layer in layers.iter().filter(|layer| layer.visible != Some(false)) {
        let tint =
            layer.tintcolor.as_ref().map(|tint| tiles::codes(import.file, tint)).transpose()?;
        let mut color = outer_color * import.assets.space.color(tint.unwrap_or([u8::MAX; 4]));
        color.a *= layer.opacity.unwrap_or(1.0);
        let offset = outer_offset + Vec2::new(layer.offsetx, -layer.offsety);
        let moves_apart = [layer.parallaxx, layer.parallaxy].iter().flatten().any(|&at| at != 1.0);
        let blends = layer.mode.as_ref().is_some_and(|mode| mode != "normal");
        warnings.extend(moves_apart.then_some("a layer's parallax factor is ignored"));
        warnings.extend(blends.then_some("a layer's blend mode is ignored"));
        warnings
            .extend((layer.repeatx || layer.repeaty).then_some("a repeating image is drawn once"));
        flat.push(Flattened { layer, offset, color });
        flatten(import, &layer.layers, (offset, color), flat, warnings)?;
    }
    Ok(())
}

/// Columns and rows, which doubles add and multiply exactly and without overflow.
fn counts<T: Into<f64>>(columns: T, rows: T) -> DVec2 {
    DVec2::new(columns.into(), rows.into())
}

fn blocks<'a>(map: &Map, layer: &'a Layer) -> impl Iterator<Item = Block<'a>> {
    let own = counts(layer.width, layer.height);
    let size = if own == DVec2::ZERO { counts(map.width, map.height) } else { own };
    let whole = layer.data.iter().map(move |data| Block { corner: DVec2::ZERO, size, data });
    whole.chain(layer.chunks.iter().map(|chunk| Block {
        corner: counts(chunk.x, chunk.y),
        size: counts(chunk.width, chunk.height),
        data: &chunk.data,
    }))
}

/// The grid and its first cell. An infinite map's is the box around its chunks. Every layer's
/// cells are counted here, before any is decoded.
fn grid(import: &mut Import, map: &Map, layers: &[Flattened]) -> Result<(Grid, DVec2), LoadError> {
    let orientation = match &*map.orientation {
        "orthogonal" => Orientation::Orthogonal,
        "isometric" => Orientation::Isometric,
        other => {
            let cause =
                format!("this map is {other:.40}; only orthogonal and isometric maps are drawn");
            return Err(LoadError::new(ErrorKind::Unsupported, import.file, cause));
        }
    };
    let all = || layers.iter().flat_map(|flat| blocks(map, flat.layer));
    let boxes =
        all().filter(|_| map.infinite).map(|block| (block.corner, block.corner + block.size));
    let around = boxes.reduce(|(min, max), (low, high)| (min.min(low), max.max(high)));
    let (first, end) = around.unwrap_or((DVec2::ZERO, counts(map.width, map.height)));

    let area = |size: DVec2| (size.x.max(1.0) * size.y.max(1.0)) as u64;
    let filled = layers.iter().filter(|flat| blocks(map, flat.layer).next().is_some()).count();
    let stored = all().fold(0_u64, |sum, block| sum.saturating_add(area(block.size)));
    let cells = area(end - first).saturating_mul(filled.max(1) as u64).max(stored);
    if cells > MAX_CELLS {
        let (cells, limit) = (Grouped(cells), Grouped(MAX_CELLS));
        let cause = format!("its layers have {cells} cells; the limit is {limit}");
        return Err(LoadError::new(ErrorKind::OverLimit, import.file, cause));
    }
    import.assets.spend(cells * size_of::<Cell>() as u64, import.file)?;

    let cell = tiles::texels(map.tilewidth, map.tileheight);
    let mut grid = Grid::new(orientation, (end - first).to_array().map(|count| count as u32), cell);
    let order = map.renderorder.as_deref().unwrap_or_default();
    grid.reversed = BVec2::new(order.starts_with("left"), order.ends_with("up"));
    Ok((grid, first))
}

impl Builder<'_, '_> {
    fn cells(&mut self, map: &Map, layer: &Layer) -> Result<Vec<Cell>, LoadError> {
        let size = counts(self.grid.columns, self.grid.rows);
        let mut cells = Vec::new();
        for block in blocks(map, layer) {
            cells.resize(size.element_product() as usize, Cell::default());
            let numbers = data::decode(layer, block.data, block.size.element_product() as usize);
            let place = || format!("layer {:?}", layer.name);
            let numbers =
                numbers.map_err(|cause| LoadError::invalid(self.import.file, cause).at(place()))?;
            let width = block.size.x as u32;
            for (gid, index) in numbers.into_iter().zip(0..).filter(|&(gid, _)| gid != 0) {
                let at = block.corner - self.first + counts(index % width, index / width);
                if at.min_element() >= 0.0 && at.cmplt(size).all() {
                    cells[(at.y * size.x + at.x) as usize] =
                        self.numbering.cell(self.import, &mut self.tiles, gid)?;
                }
            }
        }
        Ok(cells)
    }
}
