//! Recognises files that are not what was wanted, so that a message can say what they are.

/// Whether `bytes` are the note that Git LFS leaves in place of a file that it has not fetched.
pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// Where a signature lies, its bytes, and what it marks. The first match counts.
const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (0, b"\x89PNG", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (8, b"WEBP", "a WebP image"),
    (0, b"GIF8", "a GIF image"),
    (0, b"II*\0", "a TIFF image"),
    (0, b"MM\0*", "a TIFF image"),
    (0, b"8BPS", "a Photoshop document"),
    (0, b"gimp xcf", "a GIMP document"),
    (0, b"qoif", "a QOI image"),
    (4, b"ftypavif", "an AVIF image"),
    (4, b"ftypheic", "a HEIC image"),
    (0, b"\x76\x2f\x31\x01", "an OpenEXR image"),
    (0, b"#?RADIANCE", "a Radiance HDR image"),
    (0, b"<svg", "an SVG drawing"),
    (0, b"DDS ", "a DDS texture"),
    (0, b"\xabKTX 11", "a KTX texture"),
    (0, b"\xabKTX 20", "a KTX2 texture"),
    (0, b"sB\x13\0", "a Basis Universal texture"),
    (0, b"PVR\x03", "a PVR texture"),
    (44, b"PVR!", "a PVR texture"),
    (0, b"CCZ!", "a compressed PVR texture (.pvr.ccz)"),
    (0, b"CCZp", "an encrypted PVR texture (.pvr.ccz)"),
    (0, b"PKM ", "an ETC texture (.pkm)"),
    (0, b"\x13\xab\xa1\x5c", "an ASTC texture"),
    (0, b"XNB", "a built XNA or MonoGame asset (.xnb)"),
    (0, b"glTF", "a binary glTF model"),
    (0, b"Kaydara FBX", "an FBX model"),
    (0, b"BLENDER", "a Blender document"),
    (0, b"\0\x01\0\0\0", "a TrueType font"),
    (0, b"OTTO", "an OpenType font"),
    (0, b"wOFF", "a WOFF font"),
    (0, b"wOF2", "a WOFF2 font"),
    (0, b"STARTFONT", "a BDF font"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"\x1f\x8b\x08", "a gzip archive"),
    (0, b"%PDF", "a PDF document"),
    (0, b"<!DOCTYPE html", "a web page"),
    (0, b"<!doctype html", "a web page"),
    (0, b"\0\x05\x16\x07", "the metadata that macOS keeps beside a file"),
    (4, b"\xe0\xa5", "an Aseprite document"),
];

/// What `bytes` are, with its article, if they start as a well-known format does.
pub(crate) fn identify(bytes: &[u8]) -> Option<&'static str> {
    let marks = |at: usize, signature| bytes.get(at..).is_some_and(|b| b.starts_with(signature));
    SIGNATURES.iter().find(|(at, signature, _)| marks(*at, signature)).map(|(.., name)| *name)
}
