//! The binary half of an export: vertex arrays, and the tables of items, runs and sources.

use std::{collections::BTreeMap, ops::Range, ptr};

use serde_json::{Value, json};

use super::textures::Textures;
use crate::draw::{DrawList, Geometry, Item};

/// The buffer, and the JSON that points into it.
#[derive(Default)]
pub(super) struct Tables {
    pub bytes: Vec<u8>,
    pub geometries: Vec<Value>,
    pub items: Value,
    /// Null unless some item has a texture of its own.
    pub item_textures: Value,
    pub runs: Value,
    pub sources: Value,
    pub names: Vec<String>,
}

impl Tables {
    pub fn of<'a>(list: &'a DrawList, textures: &mut Textures<'a>) -> Self {
        let mut tables = Self::default();
        // Addresses only find repeats. The numbers follow first use.
        let mut numbers = BTreeMap::new();
        let items = list.items().iter().map(|item| {
            let geometry = list.geometry(item);
            let number =
                numbers.entry(ptr::from_ref(geometry)).or_insert_with(|| tables.geometry(geometry));
            item_record(item, *number)
        });
        let items: Vec<_> = items.collect();
        tables.items = tables.push(items);
        tables.runs = tables.push(
            list.runs().iter().map(|run| [run.item, run.triangles.start, count(&run.triangles)]),
        );
        let sources = tables.source_records(list);
        tables.sources = tables.push(sources);
        if list.items().iter().any(|item| item.texture.is_some()) {
            tables.item_textures = tables.push(list.items().iter().map(|item| {
                [list.texture(item).map_or(u32::MAX, |texture| textures.number(texture) as u32)]
            }));
        }
        tables
    }

    /// Appends records of 32-bit words and says where they lie.
    fn push<const N: usize>(&mut self, records: impl IntoIterator<Item = [u32; N]>) -> Value {
        let offset = self.bytes.len();
        self.bytes.extend(records.into_iter().flatten().flat_map(u32::to_le_bytes));
        json!({ "offset": offset, "count": (self.bytes.len() - offset) / (4 * N) })
    }

    fn attribute<const N: usize>(&mut self, values: &[[f32; N]]) -> Option<Value> {
        (!values.is_empty()).then(|| self.push(values.iter().map(|value| value.map(f32::to_bits))))
    }

    fn geometry(&mut self, geometry: &Geometry) -> u32 {
        let vertices = geometry.vertices();
        let record = json!({
            "positions": self.push(vertices.positions.iter().map(|p| p.map(f32::to_bits))),
            "normals": self.attribute(&vertices.normals),
            "uvs": self.attribute(&vertices.uvs),
            "colors": self.attribute(&vertices.colors),
            "tangents": self.attribute(geometry.tangents()),
            "more_uvs": geometry.more_uvs.iter().map(|set| self.attribute(set)).collect::<Vec<_>>(),
            "triangles": self.push(geometry.triangles().iter().copied()),
        });
        self.geometries.push(record);
        self.geometries.len() as u32 - 1
    }

    /// One record for each stretch of an item's triangles that came from one object.
    fn source_records(&mut self, list: &DrawList) -> Vec<[u32; 6]> {
        let mut numbers = BTreeMap::new();
        let mut number = |name| {
            *numbers.entry(name).or_insert_with_key(|name: &crate::draw::Name| {
                self.names.push(name.to_string());
                self.names.len() as u32 - 1
            })
        };
        let mut records = Vec::new();
        for (index, item) in (0..).zip(list.items()) {
            for stretch in stretches(list.geometry(item), item.triangles.clone()) {
                let Some(source) = list.provenance(item.id(stretch.start)) else { continue };
                let object = number(source.object);
                let mesh = source.mesh.map_or(u32::MAX, &mut number);
                let instance = source.instance.unwrap_or(u32::MAX);
                records.push([index, stretch.start, object, mesh, instance, source.triangle]);
            }
        }
        records
    }
}

/// Cuts `triangles` wherever merged geometry passes from one source to the next.
pub(crate) fn stretches(
    geometry: &Geometry,
    triangles: Range<u32>,
) -> impl Iterator<Item = Range<u32>> {
    let later = geometry.origins.partition_point(|origin| origin.start <= triangles.start);
    let cuts = geometry.origins[later..].iter().map(|origin| origin.start);
    let ends = cuts.take_while(move |&cut| cut < triangles.end).chain([triangles.end]);
    ends.scan(triangles.start, |start, end| Some(std::mem::replace(start, end)..end))
        .filter(|stretch| !stretch.is_empty())
}

fn count(range: &Range<u32>) -> u32 {
    range.len() as u32
}

fn item_record(item: &Item, geometry: u32) -> [u32; 23] {
    let mut record = [0; 23];
    let columns = item.transform.to_cols_array_2d();
    let rows = (0..3).flat_map(|row| columns.map(|column| column[row]));
    let reals = rows.chain(item.color.to_array()).map(f32::to_bits);
    let wholes = [
        geometry,
        item.triangles.start,
        count(&item.triangles),
        item.vertices.start,
        count(&item.vertices),
        item.call,
        u32::from(item.mirrored),
    ];
    record.iter_mut().zip(reals.chain(wholes)).for_each(|(slot, word)| *slot = word);
    record
}
