//! From a scene to a blob, which is then drawn to see that it gives the scene's own frame.

mod assets;
mod objects;
mod pieces;
mod source;

use core::fmt;

use super::envelope::{Hash, seal};
use super::records::{Body, Settings, Tables};
use super::scene::BakedScene;
use super::wire::{Recorder, Wire};
use crate::draw::{DrawList, Space};
use crate::plan::{self, PlanError};
use crate::raster::fixed::{
    self, Band, Convention, Extra, MAX_TRIANGLES, Options, Parts, Pipeline,
};
use crate::scene::Scene;

/// Why a scene cannot be baked.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// It cannot be planned.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// The fixed-point rasterizer cannot draw it.
    #[error(transparent)]
    Fixed(#[from] fixed::Error),
    /// Its blob would pass 4 GiB.
    #[error("the baked scene would take more than 4 GiB, the limit")]
    TooLarge,
    /// The blob would draw another frame than the scene does.
    #[error(
        "the baked scene would not draw the same frame: remove any hidden model that is in a \
         dynamic batch, or sprite that lies more than 16,384 pixels away, or else report this"
    )]
    Inexact,
}

/// A baked scene, for [`BakedScene::open`].
#[derive(Clone)]
pub struct Blob {
    bytes: Vec<u8>,
    contents: Contents,
    parts: Parts,
    unused: Vec<Extra>,
}

/// What went into a [`Blob`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The models and sprite nodes that can be moved.
    pub objects: u32,
    /// The triangles of all items, whether they show or not.
    pub triangles: u32,
    /// The bytes that meshes take.
    pub mesh_bytes: usize,
    /// The bytes that textures take.
    pub texture_bytes: usize,
    /// The [`Hash`](struct@Hash) of the frame's pixels as a display gets them: those of each row
    /// that is drawn, from the top left, with half-width ones doubled.
    pub frame_hash: u32,
}

impl Blob {
    /// What a firmware opens.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What went into it.
    pub fn contents(&self) -> Contents {
        self.contents
    }

    /// A Rust module that holds the bytes, and opens them with the parts that they need.
    pub fn rust_source(&self) -> String {
        source::module(&self.bytes, self.parts, &self.unused)
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.bytes.len())
    }
}

/// Bakes a scene as the fixed-point rasterizer draws it with these options.
///
/// What is hidden or out of view is baked too. Levels of detail, fades, poses and colours stay as
/// they are in this frame.
pub fn bake(scene: &Scene, options: &Options) -> Result<Blob, BakeError> {
    let gated = plan::draw_list(scene, &plan::Options::new())?;
    let mut pipeline = Pipeline::new(*options);
    let mut prepared = pipeline.prepare(&gated)?;
    let frame_hash = hash_frame(&gated, |buffer, add| {
        prepared.next_band(buffer).map(|band| band.map(add).is_some())
    })?;

    let revealed = objects::revealed(scene);
    let list = plan::draw_list(&revealed, &plan::Options::new().with_culling(false))?;
    let found = list.calls().iter().map(|call| u64::from(call.triangles)).sum();
    if found > u64::from(MAX_TRIANGLES) {
        return Err(fixed::Error::TooManyTriangles { found }.into());
    }
    let assets = assets::Assets::of(&list, options.convention)?;
    let objects = objects::Objects::of(scene, &revealed, &list)?;
    let pieces = pieces::Pieces::of(&list, &revealed, &objects, &assets);
    let mut lights = Recorder::default();
    list.lights().iter().for_each(|light| _ = lights.push(light));
    let tables = Tables {
        lights: lights.records(),
        states: assets.states.records(),
        textures: assets.textures.records(),
        shapes: assets.shapes.records(),
        objects: objects.records.records(),
        calls: pieces.calls.records(),
        pieces: pieces.pieces.records(),
        turns: pieces.turns.records(),
    };
    let sorts = super::sorter::is_needed(&tables, gated.depth_order, options.convention);
    let mut body = Vec::new();
    Body { settings: settings(&gated, *options), tables }.put(&mut body);
    u32::try_from(body.len()).map_err(|_| BakeError::TooLarge)?;

    let bytes = seal(&body);
    let mut baked = BakedScene::open(&bytes, Parts::ALL).map_err(|_| BakeError::Inexact)?;
    let mut frame = baked.prepare(&mut pipeline)?;
    let next = |buffer: &mut [u16], add: &mut dyn FnMut(Band<'_>)| {
        frame.next_band(buffer).map(|band| band.map(add).is_some())
    };
    if hash_frame(&gated, next)? != frame_hash {
        return Err(BakeError::Inexact);
    }
    let contents = Contents {
        objects: objects.records.len(),
        triangles: found as u32,
        mesh_bytes: assets.shapes.bytes(),
        texture_bytes: assets.textures.bytes(),
        frame_hash,
    };
    let parts = parts_for(&list, options.convention);
    // Everything is in this list, so an extra that it can be prepared without is never needed.
    let is_unused = |extra: &Extra| match extra {
        Extra::Sorting => !sorts,
        _ => pipeline.prepare_from(&list, parts.without(&[*extra])).is_ok(),
    };
    let unused = EXTRAS.into_iter().filter(is_unused).collect();
    Ok(Blob { bytes, contents, parts, unused })
}

fn settings(list: &DrawList, options: Options) -> Settings {
    let DrawList { size, color_space, blend_space, background, view, fog, depth_order, .. } = *list;
    Settings { options, size, color_space, blend_space, background, view, fog, depth_order }
}

const EXTRAS: [Extra; 10] = [
    Extra::LinearColor,
    Extra::LocalLights,
    Extra::Fog,
    Extra::Phong,
    Extra::Bilinear,
    Extra::Blends,
    Extra::Strokes,
    Extra::SpriteTextures,
    Extra::JetDetail,
    Extra::Sorting,
];

/// The conventions that draw a list.
fn parts_for(list: &DrawList, convention: Convention) -> Parts {
    match convention {
        Convention::Standard => Parts::STANDARD,
        Convention::Jet if list.states().iter().any(|state| state.space == Space::Screen) => {
            Parts::ALL
        }
        Convention::Jet => Parts::JET_MODELS,
    }
}

/// `next` draws a band into a buffer and hands it on, or says that there are no more.
fn hash_frame(
    list: &DrawList,
    mut next: impl FnMut(&mut [u16], &mut dyn FnMut(Band<'_>)) -> Result<bool, fixed::Error>,
) -> Result<u32, fixed::Error> {
    const BAND_ROWS: usize = 256;
    let (mut hash, width) = (Hash::default(), list.size().width() as usize);
    let mut add = |band: Band<'_>| {
        for (_, row) in band.rows() {
            let shift = usize::from(row.len() < width);
            (0..width).for_each(|x| hash.add(row[x >> shift]));
        }
    };
    let mut buffer = vec![0; width * BAND_ROWS];
    while next(&mut buffer, &mut add)? {}
    Ok(hash.value())
}
