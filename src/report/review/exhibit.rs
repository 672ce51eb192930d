//! The evidence for one frame. Pictures are compressed as they are added, so that a run in which
//! every scene fails still fits in memory.

use std::collections::BTreeMap;

use crate::{
    check::{golden::difference_image, oracle::ColorRange},
    draw::{DrawList, Image, Name, Size, TriangleId},
    format::output::{Compression, encode_png},
};

/// The ranges of colour that are kept for one pixel.
const MOST_RANGES: usize = 4;
/// The width of a picture that only carries bytes.
const CARRIER_WIDTH: usize = 4096;

/// One frame's pictures and draw calls. Every part is optional.
#[derive(Debug, Default)]
pub(crate) struct Exhibit {
    pub(super) frame: String,
    pub(super) notes: Vec<String>,
    pub(super) expected: Option<Picture>,
    pub(super) actual: Option<Picture>,
    pub(super) difference: Option<Picture>,
    pub(super) marks: Vec<(Mark, Picture)>,
    pub(super) owners: Option<Owners>,
    pub(super) allowed: Option<Picture>,
    pub(super) calls: Option<(String, String)>,
}

/// A kind of pixel that the page can pick out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It is not the golden's.
    Changed,
    /// The oracle does not allow its colour.
    Illegal,
    /// The oracle allows too many colours there to say much.
    WeaklyChecked,
    /// The oracle did not judge it.
    Unchecked,
}

/// A picture as opaque PNGs, since a browser's canvas rounds colours that have alpha.
#[derive(Debug)]
pub(super) struct Picture {
    pub size: Size,
    pub color_png: Vec<u8>,
    pub alpha_png: Option<Vec<u8>>,
}

/// What is drawn at each pixel.
#[derive(Debug)]
pub(super) struct Owners {
    /// The picture that refrast drew them in: `expected` or `actual`. The other's are unknown.
    pub picture: &'static str,
    /// Red, green and blue spell 0 for the background, or 1 more than an index into `table`.
    pub map: Picture,
    /// Object, instance and draw call.
    pub table: Vec<(Name, Option<u32>, u32)>,
    /// For each draw call, why it began.
    pub reasons: Vec<String>,
}

impl Exhibit {
    pub fn new(frame: impl Into<String>) -> Self {
        Self { frame: frame.into(), ..Self::default() }
    }

    /// Adds a line to show above the pictures.
    pub fn note(mut self, line: impl Into<String>) -> Self {
        self.notes.push(line.into());
        self
    }

    /// Sets the picture that should be (a golden, or our own rendering) and the one being judged.
    pub fn pictures(mut self, expected: Option<&Image>, actual: Option<&Image>) -> Self {
        self.expected = expected.map(Picture::new);
        self.actual = actual.map(Picture::new);
        self.difference = expected.zip(actual).map(|(a, b)| Picture::new(&difference_image(a, b)));
        self
    }

    /// Adds an overlay of the pixels for which `is_marked(x, y)` holds, if there are any.
    pub fn mark(mut self, mark: Mark, size: Size, is_marked: impl Fn(u32, u32) -> bool) -> Self {
        let mask = Image::from_fn(size, |x, y| [u8::from(is_marked(x, y)), 0, 0, 255]);
        if mask.pixels().iter().any(|pixel| pixel[0] != 0) {
            self.marks.push((mark, Picture::new(&mask)));
        }
        self
    }

    /// Sets the colours that each of these pixels may have, in any order.
    ///
    /// They travel as a picture's red, green and blue bytes, for its compression. Each pixel gives
    /// how far its `y << 16 | x` is past the last one's in four bytes, high first; how many ranges
    /// follow, and how many more do not; and each range's least and greatest colour.
    pub fn allowed(
        mut self,
        pixels: impl IntoIterator<Item = ([u32; 2], Vec<ColorRange>)>,
    ) -> Self {
        let pixels = pixels.into_iter().filter(|(_, ranges)| !ranges.is_empty());
        let pixels: BTreeMap<_, _> = pixels.map(|([x, y], ranges)| (y << 16 | x, ranges)).collect();
        let (mut bytes, mut last) = (Vec::new(), 0);
        for (&place, ranges) in &pixels {
            let (kept, more) = ranges.split_at(ranges.len().min(MOST_RANGES));
            bytes.extend((place - last).to_be_bytes());
            bytes.extend([kept.len() as u8, more.len().min(255) as u8]);
            bytes.extend(kept.iter().flat_map(|range| [range.min, range.max]).flatten());
            last = place;
        }
        let size = Size::new(CARRIER_WIDTH as u32, bytes.len().div_ceil(3 * CARRIER_WIDTH) as u32);
        let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
        let carry = |x: u32, y: u32| {
            let at = 3 * (y as usize * CARRIER_WIDTH + x as usize);
            [byte(at), byte(at + 1), byte(at + 2), 255]
        };
        self.allowed = size.ok().map(|size| Picture::new(&Image::from_fn(size, carry)));
        self
    }

    /// Records the object and the draw call at each pixel of the expected picture, which is our own
    /// rendering of `list`.
    pub fn objects(self, list: &DrawList, id_at: impl Fn(u32, u32) -> Option<TriangleId>) -> Self {
        self.objects_in("expected", list, id_at)
    }

    pub(super) fn objects_in(
        mut self,
        picture: &'static str,
        list: &DrawList,
        id_at: impl Fn(u32, u32) -> Option<TriangleId>,
    ) -> Self {
        let (mut table, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut last = (None, 0u32);
        let map = Image::from_fn(list.size(), |x, y| {
            let id = id_at(x, y);
            if id != last.0 {
                let number = id.and_then(|id| list.provenance(id)).map_or(0, |source| {
                    let owner = (source.object, source.instance, source.draw_call);
                    *numbers.entry(owner).or_insert_with_key(|owner| {
                        table.push(owner.clone());
                        table.len() as u32
                    })
                });
                last = (id, number);
            }
            let [_, r, g, b] = last.1.to_be_bytes();
            [r, g, b, 255]
        });
        let reasons = list.calls().iter().map(|call| call.reason.to_string()).collect();
        self.owners = Some(Owners { picture, map: Picture::new(&map), table, reasons });
        self
    }

    /// Sets two lists of draw calls, as lines of text, for the page to show the difference of.
    pub fn calls(mut self, expected: impl Into<String>, actual: impl Into<String>) -> Self {
        self.calls = Some((expected.into(), actual.into()));
        self
    }
}

impl Picture {
    fn new(image: &Image) -> Self {
        let size = image.size();
        let alpha =
            image.pixels().iter().any(|pixel| pixel[3] != 255).then(|| {
                Image::from_fn(size, |x, y| [image.get(x, y).map_or(0, |pixel| pixel[3]); 4])
            });
        let encode = |image: &Image| encode_png(image, true, Compression::Fast);
        Self { size, color_png: encode(image), alpha_png: alpha.as_ref().map(encode) }
    }
}
