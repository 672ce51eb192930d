//! A baked scene. Its length and checksum are put right, so that the checks behind them are reached.

#![no_main]

use refrast::baked::{BakedScene, Hash};
use refrast::raster::fixed::{Parts, Pipeline};

const MOST_PIXELS: usize = 1 << 17;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = BakedScene::open(input, Parts::ALL);
    let Some((header, body)) = input.split_at_checked(16) else { return };
    let mut hash = Hash::default();
    body.iter().for_each(|&byte| hash.add(byte.into()));
    let words = [body.len() as u32, hash.value()].map(u32::to_le_bytes);
    let blob = [&header[..8], words.as_flattened(), body].concat();
    let Ok(mut scene) = BakedScene::open(&blob, Parts::ALL) else { return };
    let (size, mut pipeline) = (scene.size(), Pipeline::default());
    let Ok(mut frame) = scene.prepare(&mut pipeline) else { return };
    frame.pick(size.width() / 2, size.height() / 2);
    let _ = frame.next_band(&mut vec![0; size.pixels().min(MOST_PIXELS)]);
});
