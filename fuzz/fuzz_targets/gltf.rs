//! A `.glb` file, or a `.gltf` file and, after a zero byte, `a.bin`. Its animations are played too.

#![no_main]

use refrast::format::{input::Choice, model};
use refrast_fuzz::{draw, options, split};

const MOST_PLAYED: usize = 4;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (file, buffer) = if input.starts_with(b"glTF") { (input, &[][..]) } else { split(input) };
    let options = options(&[("a.gltf", file), ("a.bin", buffer)]);
    let Ok(mut loaded) = model::load("a.gltf".as_ref(), &options) else { return };
    draw(&loaded.scene);
    let played = loaded.nodes.animations().len().min(MOST_PLAYED);
    for index in 0..played {
        // Before the first key, on it, between two, and after the last.
        for seconds in [-1.0, 0.0, 1e9, 0.7] {
            _ = loaded.animate(Some(&Choice::Index(index)), seconds);
        }
        draw(&loaded.scene);
    }
});
