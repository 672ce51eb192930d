//! PNG files.

use std::{io::Write, path::Path};

use png::{ColorType, EncodingError, Filter, chunk::ChunkType};

use super::file::{WriteError, write_whole};
use crate::{
    draw::{Image, Size},
    format::input::{LoadOptions, decode_image},
};

/// Large enough that chunk headers cost nothing.
const CHUNK_BYTES: usize = 1 << 16;
/// An empty chunk that marks a picture as one to throw away. Its letters' cases make it private and
/// unsafe to copy, so an editor drops it.
const MARK: ChunkType = ChunkType(*b"rfRT");
/// Where that chunk lies: straight after the header, as a length, its name and a checksum.
const MARK_BYTES: std::ops::Range<usize> = 33..45;
const COLOR_TYPE_AT: usize = 25;

/// How hard to squeeze a PNG. The pixels are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// For pictures that are looked at and thrown away.
    #[default]
    Fast,
    /// For pictures that are committed.
    Tight,
}

/// The bytes of an 8-bit PNG: RGB when `opaque`, which drops alpha, and RGBA otherwise.
pub fn encode_png(image: &Image, opaque: bool, compression: Compression) -> Vec<u8> {
    encode_png_rows(image.size(), opaque, compression, &|y, row| {
        row.copy_from_slice(&image.pixels()[y as usize * row.len()..][..row.len()]);
    })
}

/// Fills a row of pixels, given its number from the top.
type ReadRow<'a> = dyn Fn(u32, &mut [[u8; 4]]) + 'a;

/// The same, a row at a time. In a short-lived process, first touching the memory for a copy of
/// the picture takes as long as compressing it.
pub(crate) fn encode_png_rows(
    size: Size,
    opaque: bool,
    compression: Compression,
    read_row: &ReadRow,
) -> Vec<u8> {
    let encode = |level, filter| {
        stream(size, opaque, level, filter, read_row)
            .expect("a size is valid for PNG, and writing to memory cannot fail")
    };
    match compression {
        Compression::Fast => encode(png::Compression::Fast, Filter::Up),
        // Flat colours are smallest unfiltered, and gradients filtered.
        Compression::Tight => std::cmp::min_by_key(
            encode(png::Compression::High, Filter::NoFilter),
            encode(png::Compression::High, Filter::Adaptive),
            Vec::len,
        ),
    }
}

fn stream(
    size: Size,
    opaque: bool,
    level: png::Compression,
    filter: Filter,
    read_row: &ReadRow,
) -> Result<Vec<u8>, EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.width(), size.height());
    encoder.set_color(if opaque { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_compression(level);
    encoder.set_filter(filter);
    let mut file = encoder.write_header()?;
    if matches!(level, png::Compression::Fast) {
        file.write_chunk(MARK, &[])?;
    }
    let mut rows = file.stream_writer_with_size(CHUNK_BYTES)?;
    let mut rgba = vec![[0; 4]; size.width() as usize];
    let mut rgb = vec![[0; 3]; rgba.len()];
    for y in 0..size.height() {
        read_row(y, &mut rgba);
        if opaque {
            rgb.iter_mut().zip(&rgba).for_each(|(to, &[r, g, b, _])| *to = [r, g, b]);
        }
        rows.write_all(if opaque { rgb.as_flattened() } else { rgba.as_flattened() })?;
    }
    rows.finish()?;
    file.finish()?;
    Ok(bytes)
}

/// Whether refrast wrote this file with this compression: it has the mark, or else it is, to the
/// byte, what its pixels encode to.
pub(crate) fn is_our_png(path: &Path, compression: Compression) -> bool {
    let Ok(bytes) = LoadOptions::default().read(path) else { return false };
    if bytes.get(MARK_BYTES).is_some_and(|chunk| chunk[4..8] == MARK.0) {
        return compression == Compression::Fast;
    }
    decode_image(&bytes).is_ok_and(|image| {
        let opaque = bytes.get(COLOR_TYPE_AT) == Some(&(ColorType::Rgb as u8));
        let mut ours = encode_png(&image, opaque, compression);
        if compression == Compression::Fast {
            ours.drain(MARK_BYTES);
        }
        ours == bytes
    })
}

/// Writes a quickly compressed PNG, whole or not at all, creating its folder.
///
/// ```
/// use refrast::{draw::{Image, Size}, format::output::write_png};
///
/// let folder = tempfile::tempdir()?;
/// let ramp = Image::from_fn(Size::new(256, 16)?, |x, _| [x as u8, 0, 0, 255]);
/// write_png(folder.path().join("ramp.png"), &ramp, true)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_png(path: impl AsRef<Path>, image: &Image, opaque: bool) -> Result<(), WriteError> {
    write_whole(path, encode_png(image, opaque, Compression::Fast))
}
