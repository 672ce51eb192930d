//! A blob as Rust source.

const BYTES_A_LINE: usize = 24;

/// Items alone, so that it serves as a module's file and for `include!`.
pub(super) fn module(bytes: &[u8], parts: &str) -> String {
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
    ::refrast::baked::BakedScene::open(BLOB, ::refrast::raster::fixed::Parts::{parts})
}}
"
    )
}
