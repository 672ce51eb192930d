//! States, meshes and textures, each stored once and in the fewest bytes that change no pixel.

use std::collections::BTreeMap;

use super::super::records::{Origin, Shape};
use super::super::wire::Recorder;
use crate::draw::{DrawList, Item, Shading, Space, State};
use crate::plan::order::center;
use crate::raster::fixed::{
    Bitmap, Convention, Error, Indices, Mesh, MeshCache, Source, Storage, expand, from_codes,
};
use crate::scene::identity;

#[derive(Default)]
pub(super) struct Assets {
    pub states: Recorder,
    pub shapes: Recorder,
    pub textures: Recorder,
    /// One for each of the list's items.
    pub uses: Vec<Use>,
}

/// What an item draws with, by index.
pub(super) struct Use {
    pub state: u32,
    pub shape: u32,
    pub texture: Option<u32>,
}

/// What some item needs of a geometry.
#[derive(Clone, Copy, Default)]
struct Needs {
    normals: bool,
    uvs: bool,
    centers: bool,
}

impl Assets {
    pub fn of(list: &DrawList, convention: Convention) -> Result<Self, Error> {
        let mut needs = BTreeMap::<_, Needs>::new();
        // Jet's rules read a model's texels as RGB565, and nothing else does.
        let mut needs_all_bits = BTreeMap::<_, bool>::new();
        for item in list.items() {
            let (state, texture) = (list.state(item), list.texture(item));
            needs.entry(identity(item.geometry.as_ref())).or_default().add(list, item);
            *needs_all_bits.entry(identity(texture)).or_default() |=
                convention != Convention::Jet || state.space == Space::Screen;
        }
        let (mut assets, mut cache) = (Self::default(), MeshCache::default());
        let (mut states, mut shapes, mut textures) = <(Known, Known, Known)>::default();
        for (index, item) in list.items().iter().enumerate() {
            let state = list.state(item);
            if let Some(shader) = &state.shader {
                let object = list.object(index, item.triangles.start);
                return Err(Error::CustomShader { object, shader: shader.program.name().into() });
            }
            let plain = || State { surface: state.surface_without_pbr(), ..state.clone() };
            let state = states.entry(list.calls()[item.call as usize].state as usize);
            let state = *state.or_insert_with(|| assets.states.share(&plain()));

            let geometry = identity(item.geometry.as_ref());
            let shape = match (shapes.get(&geometry), &item.geometry) {
                (Some(&shape), Some(_)) => shape,
                _ => assets.shape(list, item, list.mesh(index, &mut cache)?, needs[&geometry]),
            };
            shapes.insert(geometry, shape);

            let own = identity(list.texture(item));
            let texture = Source::texture(list, index).map(|bitmap| {
                *textures.entry(own).or_insert_with(|| assets.texture(bitmap, needs_all_bits[&own]))
            });
            assets.uses.push(Use { state, shape, texture });
        }
        Ok(assets)
    }

    /// A model's whole geometry, or a sprite's own vertices and triangles, counted from 0.
    fn shape(&mut self, list: &DrawList, item: &Item, mesh: Mesh<'_>, needs: Needs) -> u32 {
        let geometry = list.geometry(item);
        let kept = match item.geometry {
            Some(_) => 0..geometry.triangles().len() as u32,
            None => item.triangles.clone(),
        };
        let rebased = |triangle| mesh.triangle(triangle).map(|vertex| vertex - mesh.first);
        let triangles: Vec<[u32; 3]> = kept.clone().map(rebased).collect();
        let centers = kept.filter(|_| needs.centers).flat_map(|at| center(geometry, at).to_array());
        let centers: Vec<u8> = centers.flat_map(f32::to_le_bytes).collect();
        let mut origins = Recorder::default();
        for origin in &geometry.origins {
            let crate::draw::Origin { start, instance, first_triangle, .. } = *origin;
            let (object, mesh) = (&*origin.object, &*origin.mesh);
            origins.push(&Origin { start, object, mesh, instance, first_triangle });
        }
        let mesh = Mesh {
            first: 0,
            normals: if needs.normals { mesh.normals } else { &[] },
            uvs: if needs.uvs { mesh.uvs } else { &[] },
            indices: Indices::Native(&triangles),
            ..mesh
        };
        let (centers, origins) = (centers.as_chunks().0, origins.records());
        self.shapes.share(&Shape { mesh, centers, origins })
    }

    fn texture(&mut self, bitmap: Bitmap<'_>, needs_all_bits: bool) -> u32 {
        let reduced = |codes @ [r, g, b, a]: [u8; 4]| match expand(from_codes([r, g, b])) {
            _ if needs_all_bits => codes,
            [r, g, b] => [r, g, b, a],
        };
        let places = 0..bitmap.size.pixels();
        let texels: Vec<[u8; 4]> = places.map(|at| reduced(bitmap.storage.codes(at))).collect();
        let (indexed, packed) = (with_palette(&texels), as_rgb565(&texels));
        let options = [
            Some((4 * texels.len(), Storage::Rgba8(&texels))),
            packed
                .as_ref()
                .map(|&(ref pixels, key)| (2 * pixels.len(), Storage::Rgb565 { pixels, key })),
            indexed.as_ref().map(|(indices, palette)| {
                (indices.len() + 4 * palette.len(), Storage::Indexed { indices, palette })
            }),
        ];
        let smallest = options.into_iter().flatten().min_by_key(|&(bytes, _)| bytes);
        let storage = smallest.map_or(bitmap.storage, |(_, storage)| storage);
        self.textures.share(&Bitmap { storage, ..bitmap })
    }
}

/// Indices of records, by the identity or the index of what they were made from.
type Known = BTreeMap<usize, u32>;

impl Needs {
    fn add(&mut self, list: &DrawList, item: &Item) {
        let (state, rank) = (list.state(item), list.calls()[item.call as usize].rank);
        self.normals |= state.surface.shading != Shading::Unlit;
        self.uvs |= list.texture(item).is_some();
        self.centers |= state.space == Space::World
            && (list.depth_order.buckets.is_some() || rank.near_first.is_some());
    }
}

/// `None` if there are more than 256 colours.
fn with_palette(texels: &[[u8; 4]]) -> Option<(Vec<u8>, Vec<[u8; 4]>)> {
    let (mut palette, mut known) = (Vec::new(), BTreeMap::new());
    let mut index = |texel: &[u8; 4]| {
        let index = *known.entry(*texel).or_insert_with(|| {
            palette.push(*texel);
            palette.len() - 1
        });
        u8::try_from(index).ok()
    };
    let indices = texels.iter().map(&mut index).collect::<Option<_>>()?;
    Some((indices, palette))
}

/// `None` unless each texel is an opaque RGB565 colour or transparent black, for which a value that
/// is not in use then stands.
fn as_rgb565(texels: &[[u8; 4]]) -> Option<(Vec<[u8; 2]>, Option<u16>)> {
    let mut used = vec![false; 1 << 16];
    let mut pixel = |texel @ &[r, g, b, a]: &[u8; 4]| match from_codes([r, g, b]) {
        _ if *texel == [0; 4] => Some(None),
        pixel if a == u8::MAX && expand(pixel) == [r, g, b] => {
            used[usize::from(pixel)] = true;
            Some(Some(pixel))
        }
        _ => None,
    };
    let pixels: Vec<Option<u16>> = texels.iter().map(&mut pixel).collect::<Option<_>>()?;
    let spare = used.iter().position(|used| !used).map(|pixel| pixel as u16);
    let key = spare.filter(|_| pixels.contains(&None));
    let pixels = pixels.iter().map(|pixel| pixel.or(key).map(u16::to_le_bytes));
    Some((pixels.collect::<Option<_>>()?, key))
}
