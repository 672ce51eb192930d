//! A blob as Rust source.

use crate::raster::fixed::{Extra, Parts};

const BYTES_A_LINE: usize = 24;

/// Items alone, so that it serves as a module's file and for `include!`.
pub(super) fn module(bytes: &[u8], parts: Parts, unused: &[Extra]) -> String {
    let unused: Vec<_> =
        unused.iter().map(|extra| format!("        Extra::{extra:?},\n")).collect();
    let unused = unused.concat();
    let escaped = |line: &[u8]| line.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    let lines: Vec<String> = bytes.chunks(BYTES_A_LINE).map(escaped).collect();
    let lines = lines.join("\\\n");
    format!(
        "// Written by `refrast bake`. Do not edit.

/// The baked scene.
pub static BLOB: &[u8] = b\"\\
{lines}\";

/// Opens the scene with only the parts of the rasterizer that it needs.
pub fn open() -> ::core::result::Result<::refrast::baked::BakedScene<'static>, ::refrast::baked::Error> {{
    use ::refrast::raster::fixed::{{Extra, Parts}};
    const UNUSED: &[Extra] = &[
{unused}    ];
    ::refrast::baked::BakedScene::open(BLOB, const {{ {parts:?}.without(UNUSED) }})
}}
"
    )
}
