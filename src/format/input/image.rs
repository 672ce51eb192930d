//! Image decoding.

use std::{
    io::{self, Cursor},
    path::Path,
};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::{
    contain::contain_panic,
    error::{ErrorKind, LFS_POINTER, LoadError},
    signature::{identify, is_lfs_pointer},
};
use crate::draw::{Image, Size, SizeError};

/// Why bytes did not decode to an image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// They are in none of the formats that are read.
    #[error("this is not a PNG, JPEG, WebP, BMP or TGA image")]
    Format,
    /// The image is past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The decoder rejected them, for this reason.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    /// They are the private form of PNG that Xcode puts in an app's bundle.
    #[error(
        "this is Xcode's optimised PNG (CgBI); use the original, or undo it with \
         `pngcrush -revert-iphone-optimizations`"
    )]
    XcodePng,
    /// They are the note that Git LFS leaves in place of a file.
    #[error("{LFS_POINTER}")]
    LfsPointer,
}

impl DecodeError {
    /// This error, as one about `file`.
    pub(crate) fn in_file(self, file: &Path) -> LoadError {
        let kind = match self {
            Self::Format => ErrorKind::Unsupported,
            Self::Size(_) => ErrorKind::OverLimit,
            Self::Damaged(_) | Self::XcodePng => ErrorKind::Invalid,
            Self::LfsPointer => return LoadError::lfs_pointer(file),
        };
        LoadError::new(kind, file, self)
    }
}

/// Decodes a PNG, JPEG, WebP, BMP or TGA image to 8-bit RGBA with straight alpha.
///
/// Gamma, colour profiles and orientation tags are ignored, as glTF requires.
pub fn decode_image(bytes: &[u8]) -> Result<Image, DecodeError> {
    contained(|| {
        let (decoder, size) = open(bytes)?;
        if is_truncated_jpeg(bytes) {
            return Err(damaged("it is cut short"));
        }
        let rgba = DynamicImage::from_decoder(decoder).map_err(explain)?.into_rgba8().into_raw();
        let pixels =
            bytemuck::try_cast_vec(rgba).unwrap_or_else(|(_, rgba)| rgba.as_chunks().0.to_vec());
        Image::new(size, pixels).map_err(damaged)
    })
}

/// From its header, the size of the image that is, or lies in, `file`.
/// A format that is not read is named.
pub(crate) fn measure_image(file: &Path, bytes: &[u8]) -> Result<Size, LoadError> {
    let size = contained(|| open(bytes).map(|(_, size)| size));
    size.map_err(|error| match (&error, identify(bytes)) {
        (DecodeError::Format, Some(what)) => {
            let cause = format!("this is {what}, not a PNG, JPEG, WebP, BMP or TGA image");
            LoadError::new(ErrorKind::Unsupported, file, cause)
        }
        _ => error.in_file(file),
    })
}

/// Whether the file stores alpha, even if all of it is opaque.
pub(crate) fn has_alpha_channel(bytes: &[u8]) -> bool {
    contained(|| open(bytes).map(|(decoder, _)| decoder.color_type().has_alpha())) == Ok(true)
}

fn contained<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, DecodeError> {
    contain_panic(decode).unwrap_or_else(|| Err(damaged("the decoder failed")))
}

fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, Size), DecodeError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format_of(bytes)?);
    // This bounds what the header's compressed chunks may inflate to; `Size` bounds the pixels.
    let mut limits = Limits::default();
    limits.max_alloc = Some(64 << 20);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    Ok((decoder, Size::new(width, height)?))
}

/// By content, since files are often renamed without being converted.
fn format_of(bytes: &[u8]) -> Result<ImageFormat, DecodeError> {
    use ImageFormat::{Bmp, Jpeg, Png, Tga, WebP};
    match image::guess_format(bytes) {
        Ok(Png) if bytes.get(12..16) == Some(b"CgBI") => Err(DecodeError::XcodePng),
        Ok(format @ (Png | Jpeg | WebP | Bmp)) => Ok(format),
        _ if is_lfs_pointer(bytes) => Err(DecodeError::LfsPointer),
        _ if has_tga_header(bytes) => Ok(Tga),
        _ => Err(DecodeError::Format),
    }
}

/// TGA has no signature, but its header has few legal values: whether there is a palette, the
/// kind of image, and the bits in a pixel.
fn has_tga_header(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..])
        && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32))
}

/// The JPEG decoder would fill in whatever is missing with grey.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    // Step over the segments before the scan (0xda): a thumbnail there has an end of its own.
    while let [0xff, 0xc0..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|marker| marker == END_OF_IMAGE)
}

/// The decoders' own messages quote their internal types.
fn explain(error: ImageError) -> DecodeError {
    damaged(match error {
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            "it is cut short"
        }
        ImageError::Limits(_) => "its header asks for too much memory",
        ImageError::Unsupported(_) => "it uses a rare option of its format; save it as a PNG",
        other if other.to_string().contains("CRC") => "a checksum is wrong",
        _ => "its data breaks the rules of its format",
    })
}

fn damaged(reason: impl ToString) -> DecodeError {
    DecodeError::Damaged(reason.to_string())
}
