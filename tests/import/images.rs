//! Image decoding.

use refrast::format::input::{DecodeError, LoadOptions, MemoryFiles, decode_image};

use crate::{
    build::Png,
    observe::{BLACK, BLUE, GREEN, RED, WHITE},
};

const JPEGS: [(&[u8], u64); 6] = [
    (include_bytes!("jpeg/444.jpg"), 0x4d3b_14cc_c1e3_e3b7),
    (include_bytes!("jpeg/422.jpg"), 0x5b24_36c6_109e_59bc),
    (include_bytes!("jpeg/420.jpg"), 0x5eef_605c_291c_45f4),
    (include_bytes!("jpeg/progressive.jpg"), 0x5eef_605c_291c_45f4),
    (include_bytes!("jpeg/cmyk.jpg"), 0x7ca1_8f66_0478_2275),
    (include_bytes!("jpeg/grey.jpg"), 0x22f8_093a_d320_5af8),
];

/// Decodes a PNG of one row of two pixels.
#[track_caller]
fn pair(color_type: u8, depth: u8, chunks: &[(&[u8; 4], &[u8])], row: &[u8]) -> Vec<[u8; 4]> {
    let png = Png { size: [2, 1], depth, color_type, interlaced: false }.encode(chunks, &[row]);
    decode_image(&png).unwrap().pixels().to_vec()
}

/// 16-bit samples that are nearest to these 8-bit ones, but whose high bytes are not them.
fn wide(samples: &[u8]) -> Vec<u8> {
    samples.iter().flat_map(|&s| (u16::from(s) * 257).saturating_sub(120).to_be_bytes()).collect()
}

#[test]
fn grey_pngs_decode_at_every_depth() {
    let grey = |level: u8, alpha: u8| [level, level, level, alpha];
    assert_eq!(pair(0, 1, &[], &[0b0100_0000]), [BLACK, WHITE]);
    assert_eq!(pair(0, 2, &[], &[0b0111_0000]), [grey(85, 255), WHITE]);
    assert_eq!(pair(0, 4, &[], &[0x3f]), [grey(51, 255), WHITE]);
    assert_eq!(pair(0, 8, &[], &[7, 200]), [grey(7, 255), grey(200, 255)]);
    assert_eq!(pair(0, 16, &[], &wide(&[7, 200])), [grey(7, 255), grey(200, 255)]);
    assert_eq!(pair(0, 4, &[(b"tRNS", &[0, 3])], &[0x3f]), [grey(51, 0), WHITE]);
    assert_eq!(pair(4, 8, &[], &[7, 8, 200, 9]), [grey(7, 8), grey(200, 9)]);
    assert_eq!(pair(4, 16, &[], &wide(&[7, 8, 200, 9])), [grey(7, 8), grey(200, 9)]);
}

#[test]
fn colour_pngs_decode_at_every_depth() {
    let (rgb, rgba) = ([1, 2, 3, 101, 102, 103], [1, 2, 3, 4, 101, 102, 103, 104]);
    let opaque = [[1, 2, 3, 255], [101, 102, 103, 255]];
    assert_eq!(pair(2, 8, &[], &rgb), opaque);
    assert_eq!(pair(2, 16, &[], &wide(&rgb)), opaque);
    assert_eq!(pair(2, 8, &[(b"tRNS", &[0, 1, 0, 2, 0, 3])], &rgb), [[1, 2, 3, 0], opaque[1]]);
    assert_eq!(pair(6, 8, &[], &rgba).as_flattened(), rgba);
    assert_eq!(pair(6, 16, &[], &wide(&rgba)).as_flattened(), rgba);
    assert_eq!(pair(2, 8, &[(b"gAMA", &100_000_u32.to_be_bytes())], &rgb), opaque);
    for (depth, row) in [(1, &[0x80][..]), (2, &[0x40]), (4, &[0x10]), (8, &[1, 0])] {
        assert_eq!(pair(3, depth, &[(b"PLTE", &rgb)], row), [opaque[1], opaque[0]]);
        let clear = pair(3, depth, &[(b"PLTE", &rgb), (b"tRNS", &[9])], row);
        assert_eq!(clear, [opaque[1], [1, 2, 3, 9]]);
    }
}

#[test]
fn an_interlaced_png_decodes() {
    let header = Png { size: [2, 2], depth: 8, color_type: 6, interlaced: true };
    let png = header.encode(&[], &[&RED, &GREEN, &[BLUE, WHITE].concat()]);
    assert_eq!(decode_image(&png).unwrap().pixels(), [RED, GREEN, BLUE, WHITE]);
}

/// Each file is this gradient, or its red channel alone. Halved chroma costs about one step of it.
#[test]
fn jpegs_decode_close_to_their_source() {
    for (number, (bytes, _)) in JPEGS.into_iter().enumerate() {
        let image = decode_image(bytes).unwrap();
        for (x, y) in (0..37).flat_map(|x| (0..21).map(move |y| (x, y))) {
            let source =
                if number == 5 { [x * 7; 3] } else { [x * 7, y * 12, 255 - x * 3 - y * 5] };
            let found = image.get(x, y).unwrap();
            let near = source.iter().zip(found).all(|(&a, b)| a.abs_diff(b.into()) <= 16);
            assert!(near && found[3] == 255, "file {number} has {found:?} for {source:?}");
        }
    }
}

/// The decoder picks SIMD code by processor, and may round differently in a new version. Either
/// would change goldens.
#[test]
fn jpegs_decode_to_the_same_bytes_everywhere() {
    let hashes = JPEGS.map(|(bytes, _)| {
        let image = decode_image(bytes).unwrap();
        let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        image.pixels().as_flattened().iter().fold(0xcbf2_9ce4_8422_2325, fnv)
    });
    assert_eq!(hashes, JPEGS.map(|(_, hash)| hash));
}

#[test]
fn an_image_cut_short_is_an_error() {
    for (bytes, _) in JPEGS {
        assert!((0..bytes.len()).all(|length| decode_image(&bytes[..length]).is_err()));
    }
    let png = Png::rgba(&[[RED, GREEN], [BLUE, WHITE]]);
    // The last 20 bytes are checksums and the end marker.
    assert!((0..png.len() - 20).all(|length| decode_image(&png[..length]).is_err()));
    assert_eq!(decode_image(b"GIF89a"), Err(DecodeError::Format));
}

#[test]
fn tga_bmp_and_webp_decode_and_say_plainly_when_they_are_damaged() {
    use image::ImageFormat::{Bmp, Png, Tga, WebP};
    let pixels = [RED, GREEN, BLUE, [1, 2, 3, 4]];
    let source = image::RgbaImage::from_raw(2, 2, pixels.concat()).unwrap();
    for format in [Tga, Bmp, WebP, Png] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        source.write_to(&mut bytes, format).unwrap();
        let bytes = bytes.into_inner();
        assert_eq!(decode_image(&bytes).unwrap().pixels(), pixels, "{format:?}");
        assert!(decode_image(&bytes[..bytes.len() / 2]).is_err(), "{format:?}");
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x10;
            let message = decode_image(&damaged).err().map(|error| error.to_string());
            assert!(!message.unwrap_or_default().contains(['{', '[', '"']), "{format:?} {at}");
        }
    }
}

#[test]
fn what_is_not_an_image_is_named() {
    let xcode = b"\x89PNG\r\n\x1a\n\0\0\0\x04CgBI\x50\0\x20\x06";
    for (bytes, words) in [
        (&xcode[..], "Xcode's optimised PNG"),
        (b"DDS \x7c\0\0\0", "this is a DDS texture, not a PNG"),
        (b"8BPS\0\x01", "a Photoshop document"),
        (b"CCZ!\0\0", ".pvr.ccz"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ] {
        let options = LoadOptions::with_files(MemoryFiles::default().with("a.png", bytes));
        let error = options.read_image("a.png".as_ref()).unwrap_err();
        assert!(error.cause().contains(words), "{error}");
        assert_eq!(error.is_lfs_pointer(), words.contains("LFS"));
    }
}
