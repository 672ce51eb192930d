//! Packs the tree's shapes into shared textures, which is what lets them batch.
//!
//! The packing depends on the tree alone, never on earlier frames, and is redone only when the
//! tree's shapes change. Each image has a clear border, so neighbours cannot bleed into it.

use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::cmp::Reverse;

use glam::Vec2;

use crate::Arc;
use crate::draw::{Filter, Image, Size, Texture, Wrap};
use crate::scene::sprite::{Content, SpriteFrame, SpriteTexture, SpriteTree};

/// The side of the largest square texture.
const MAX_PAGE_SIDE: u32 = Size::MAX_PIXELS.isqrt() as u32;

#[derive(Debug, Default)]
pub(super) struct ShapeAtlas {
    /// Each shape node's slot and image, in ascending order of slot.
    shapes: Vec<(u32, Arc<Image>)>,
    /// Where each of `shapes` lies.
    frames: Vec<Option<SpriteFrame>>,
}

impl ShapeAtlas {
    pub fn update(&mut self, tree: &SpriteTree) {
        let current = || {
            tree.shapes().filter_map(|slot| match &tree.at(slot)?.node.content {
                Content::Shape(shape) => Some((slot, &shape.ink.as_ref()?.0)),
                _ => None,
            })
        };
        let packed = self.shapes.iter().map(|(slot, image)| (*slot, Arc::as_ptr(image)));
        if !packed.eq(current().map(|(slot, image)| (slot, Arc::as_ptr(image)))) {
            self.shapes = current().map(|(slot, image)| (slot, image.clone())).collect();
            self.frames = pack(&self.shapes);
        }
    }

    pub fn frame(&self, slot: u32) -> Option<&SpriteFrame> {
        self.frames[self.shapes.binary_search_by_key(&slot, |&(slot, _)| slot).ok()?].as_ref()
    }
}

fn pack(shapes: &[(u32, Arc<Image>)]) -> Vec<Option<SpriteFrame>> {
    // Addresses only recognise an image that several nodes share. They never decide an order.
    let mut frames = BTreeMap::new();
    let mut images: Vec<_> = shapes.iter().map(|(_, image)| image).collect();
    images.retain(|image| frames.insert(Arc::as_ptr(image), None).is_none());
    images.sort_by_key(|image| Reverse(image.size().height()));

    let mut rest = &images[..];
    while !rest.is_empty() {
        let (corners, page_size) = shelve(rest);
        let (on_page, later) = rest.split_at(corners.len());
        if let Some(page) = paint(on_page, &corners, page_size) {
            for (&image, corner) in on_page.iter().zip(corners) {
                let [corner, size] =
                    [corner, sides(image)].map(|p| Vec2::from(p.map(|n| n as f32)));
                let frame = SpriteFrame::rect(&page, corner, size);
                frames.insert(Arc::as_ptr(image), Some(frame));
            }
        }
        rest = later;
    }
    shapes.iter().map(|(_, image)| frames[&Arc::as_ptr(image)].clone()).collect()
}

/// The top left corners of as many of `images` as fit in rows on one page, and the page's size.
/// Its sides are powers of two, which makes the texture coordinates exact.
fn shelve(images: &[&Arc<Image>]) -> (Vec<[u32; 2]>, [u32; 2]) {
    let area: u64 = images.iter().map(|image| image.size().pixels() as u64).sum();
    let widest = images.iter().map(|image| image.size().width()).max().unwrap_or(1);
    let square = area.isqrt().min(MAX_PAGE_SIDE.into()) as u32;
    let width = widest.max(square).next_power_of_two();

    let (mut corners, mut x, mut y, mut bottom) = (Vec::new(), 0, 0, 0);
    for [across, down] in images.iter().map(|image| sides(image)) {
        if x + across > width {
            (x, y) = (0, bottom);
        }
        if y + down > MAX_PAGE_SIDE && !corners.is_empty() {
            break;
        }
        corners.push([x, y]);
        x += across;
        bottom = u32::max(bottom, y + down);
    }
    (corners, [width, bottom.next_power_of_two()])
}

fn paint(images: &[&Arc<Image>], corners: &[[u32; 2]], page: [u32; 2]) -> Option<SpriteTexture> {
    let size = Size::new(page[0], page[1]).ok()?;
    let mut pixels = vec![[0; 4]; size.pixels()];
    for (image, &[x, y]) in images.iter().zip(corners) {
        let width = image.size().width() as usize;
        let rows = pixels.chunks_exact_mut(size.width() as usize).skip(y as usize);
        for (row, source) in rows.zip(image.pixels().chunks_exact(width)) {
            row[x as usize..][..width].copy_from_slice(source);
        }
    }
    let image = Image::new(size, pixels).ok()?;
    Some(SpriteTexture(Arc::new(Texture::new("shapes", image, Filter::Bilinear, Wrap::Clamp))))
}

fn sides(image: &Image) -> [u32; 2] {
    [image.size().width(), image.size().height()]
}
