//! The numbers of a layer's cells, out of each encoding that Tiled has.

use std::io::Read;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::file::{Data, Layer};
use crate::format::input::contain_panic;

/// Exactly `count` numbers, or what is wrong. No more than that is ever inflated.
pub(super) fn decode(layer: &Layer, Data(text): &Data, count: usize) -> Result<Vec<u32>, String> {
    let numbers: Vec<u32> = match layer.encoding.as_deref() {
        None | Some("csv") => {
            let words = text.split(|c: char| c == ',' || c.is_ascii_whitespace());
            let number = |word: &str| {
                word.parse().map_err(|_| format!("{word:.40?} is not a tile's number"))
            };
            words
                .filter(|word| !word.is_empty())
                .take(count + 1)
                .map(number)
                .collect::<Result<_, _>>()?
        }
        Some("base64") => {
            let letters: Vec<u8> =
                text.bytes().filter(|&c| c != b'=' && !c.is_ascii_whitespace()).collect();
            let stored = STANDARD_NO_PAD.decode(letters).map_err(|_| "its data is not base64")?;
            let bytes =
                inflate(layer.compression.as_deref().unwrap_or(""), &stored, 4 * (count + 1))?;
            bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number)).collect()
        }
        Some(other) => return Err(format!("the encoding {other:.40?} is not csv or base64")),
    };
    match numbers.len() {
        found if found < count => Err(format!("it has {count} cells, but data for only {found}")),
        found if found > count => Err(format!("it has {count} cells, but data for more")),
        _ => Ok(numbers),
    }
}

fn inflate(compression: &str, stored: &[u8], most: usize) -> Result<Vec<u8>, String> {
    let read = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader.take(most as u64).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let bytes = match compression {
        "" => read(&mut &*stored),
        "zlib" => read(&mut ZlibDecoder::new(stored)),
        "gzip" => read(&mut GzDecoder::new(stored)),
        "zstd" => contain_panic(|| read(&mut StreamingDecoder::new(stored).ok()?)).flatten(),
        other => return Err(format!("the compression {other:.40?} is not zlib, gzip or zstd")),
    };
    bytes.ok_or_else(|| format!("its {compression} data is damaged"))
}
