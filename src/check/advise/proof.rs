//! Plans and draws every frame of a changed scene, and compares it with the original.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use glam::Vec2;

use crate::check::diff::{Cursor, DrawError, Drawn, Easel};
use crate::draw::{DrawList, Image, Name, Space};
use crate::format::scene_file::Reel;
use crate::scene::Scene;

/// What a scene costs, and how its pictures differ from the original's.
#[derive(Clone, Debug, Default)]
pub(super) struct Measure {
    /// For each frame.
    pub calls: Vec<u64>,
    /// The meshes and textures of the frame that holds most.
    pub bytes: u64,
    pub pixels_changed: u64,
    pub largest_change: u8,
    /// The objects that show at changed pixels, in either scene.
    pub seen: BTreeSet<Name>,
    /// The sprites that lie at each frame's first changed pixel, perhaps under others.
    pub beneath: BTreeSet<Name>,
}

impl Measure {
    pub fn total(&self) -> u64 {
        self.calls.iter().sum()
    }

    /// It has fewer calls in all, and its busiest frame is no busier.
    pub fn improves_on(&self, other: &Self) -> bool {
        self.total() < other.total() && self.calls.iter().max() <= other.calls.iter().max()
    }

    fn count(&mut self, scene: &Scene, list: &DrawList) {
        let textures = list.items().iter().filter_map(|item| list.texture(item));
        let images = textures.map(|texture| (Arc::as_ptr(&texture.image), texture.image.size()));
        let images: BTreeMap<_, _> = images.collect();
        let texels: usize = images.values().map(|size| size.pixels()).sum();
        self.bytes = self.bytes.max(scene.mesh_bytes() + 4 * texels as u64);
        self.calls.push(list.calls().len() as u64);
    }

    fn blame(&mut self, sides: [Drawn; 2], [was, is]: [&Image; 2]) {
        let (width, mut first) = (is.size().width(), None);
        let mut ids = [BTreeSet::new(), BTreeSet::new()];
        for (at, (was, is)) in (0..).zip(was.pixels().iter().zip(is.pixels())) {
            if was != is {
                let (x, y) = (at % width, at / width);
                let gap = was.iter().zip(is).map(|(was, is)| was.abs_diff(*is)).max();
                self.largest_change = self.largest_change.max(gap.unwrap_or(0));
                self.pixels_changed += 1;
                first.get_or_insert((x, y));
                ids.iter_mut().zip(sides).for_each(|(ids, side)| ids.extend(side.frame.id(x, y)));
            }
        }
        for (ids, side) in ids.into_iter().zip(sides) {
            let sources = ids.into_iter().filter_map(|id| side.list.provenance(id));
            self.seen.extend(sources.map(|source| source.object));
        }
        if let Some((x, y)) = first {
            let center = Vec2::new(x as f32, (is.size().height() - 1 - y) as f32) + 0.5;
            self.beneath.extend(sprites_around(sides[1].list, center));
        }
    }
}

fn sprites_around(list: &DrawList, point: Vec2) -> impl Iterator<Item = Name> {
    let sprites = list.items().iter().filter(|item| list.state(item).space == Space::Screen);
    let around = sprites.filter(move |item| {
        let all = &list.geometry(item).vertices().positions;
        let own = &all[item.vertices.start as usize..item.vertices.end as usize];
        let [min, max] = [Vec2::min, Vec2::max]
            .map(|end| own.iter().map(|&[x, y, _]| Vec2::new(x, y)).reduce(end));
        min.zip(max).is_some_and(|(min, max)| point.clamp(min, max).distance_squared(point) < 1.0)
    });
    around.map(|item| list.sources[item.source as usize].object.clone())
}

/// The original's pictures. Only their hashes are kept, so memory does not grow with the frames,
/// and a frame whose hash differs is drawn again.
pub(super) struct Prover<'a> {
    original: &'a Reel,
    hashes: Vec<u64>,
    easels: [Easel; 2],
}

impl<'a> Prover<'a> {
    pub fn new(original: &'a Reel, mut easels: [Easel; 2]) -> Result<(Self, Measure), DrawError> {
        let (mut measure, mut hashes) = (Measure::default(), Vec::new());
        for named in original.frames() {
            let named = named?;
            let drawn = easels[0].draw(&named)?;
            measure.count(&named.scene, drawn.list);
            hashes.push(hash(&drawn.frame.to_image()));
        }
        Ok((Self { original, hashes, easels }, measure))
    }

    /// `changed` has the original's frames and size, since no advisor edits those.
    pub fn measure(&mut self, changed: &Reel) -> Result<Measure, DrawError> {
        let (mut measure, mut originals) = (Measure::default(), Cursor::new(self.original));
        let [first, second] = &mut self.easels;
        for (index, (named, &expected)) in changed.frames().zip(&self.hashes).enumerate() {
            let named = named?;
            let is = second.draw(&named)?;
            measure.count(&named.scene, is.list);
            let image = is.frame.to_image();
            if hash(&image) != expected
                && let Some(original) = originals.frame(index)?
            {
                let was = first.draw(&original)?;
                measure.blame([was, is], [&was.frame.to_image(), &image]);
            }
        }
        Ok(measure)
    }
}

pub(super) fn hash(image: &Image) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write_u32(image.size().width());
    hasher.write(image.pixels().as_flattened());
    hasher.finish()
}
