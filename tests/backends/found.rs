//! The right answers for the scenes in `corpus/found`.

use refrast::{
    format::{input::LoadOptions, scene_file},
    plan,
    raster::{Rasterizer, Renderer},
};

/// A pixel, its colour as `0xrrggbb`, and the triangle that is picked there if that matters.
type Probe = ([u32; 2], u32, Option<u32>);

#[test]
fn each_scene_shows_what_its_bug_would_spoil() {
    let cases: [(&str, usize, &[Probe]); 14] = [
        ("bugs/sort-by-state", 3, &[([80, 55], 0xf0d040, None), ([55, 75], 0x4070e0, None)]),
        ("bugs/stale-texture", 2, &[([14, 30], 0xe04040, None), ([90, 30], 0x4070e0, None)]),
        ("bugs/drop-last-quad", 1, &[([140, 60], 0x40d060, None)]),
        ("bugs/index-wrap", 2, &[([168, 24], 0x40d060, None), ([135, 8], 0x808890, None)]),
        // The top of each cube takes 0.25 + 0.8 * 2 / sqrt(5) of #f09040.
        ("bugs/mirror-winding", 1, &[([48, 43], 0xe88b3e, None), ([111, 43], 0xe88b3e, None)]),
        ("bugs/never-join", 1, &[([140, 10], 0x40b0e0, None)]),
        ("bugs/sorted-pick", 1, &[([80, 80], 0xe04040, Some(0)), ([110, 70], 0x4070e0, Some(1))]),
        (
            "drivers/overbright-under-glass",
            2,
            &[([60, 60], 0xffffff, None), ([99, 60], 0x7f7f7f, None)],
        ),
        ("drivers/floor-behind-the-eye", 1, &[([127, 71], 0xffffff, None), ([40, 80], 0, None)]),
        // 0.0028 of the background shows, whose blue is 0.973: 0.0027 is code 9.
        ("drivers/nearly-opaque-over-white", 1, &[([24, 19], 0xe0eb09, None)]),
        // The bright texel weighs 1/256, so red is 0.0040 + 0.996 / 256 in linear light: code 22.
        ("drivers/dark-texel-beside-bright", 1, &[([11, 39], 0x1641ea, None)]),
        // The glaze adds its own colour times the grey's: 0x40 * (1, 0.5, 0).
        ("drivers/multiplied-black", 3, &[([20, 16], 0, None), ([44, 16], 0x806040, None)]),
        (
            "drivers/level-multisampled-line",
            1,
            &[([8, 63], 0x808080, None), ([8, 64], 0x808080, None)],
        ),
        ("drivers/thin-diagonal-sprite", 1, &[([1, 61], 0x51dc62, None)]),
    ];
    for (name, calls, probes) in cases {
        let path = format!("{}/corpus/found/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let document = scene_file::load(path, &LoadOptions::default()).unwrap();
        let list = plan::draw_list(&document.frames[0].scene, &Default::default()).unwrap();
        assert_eq!(list.calls().len(), calls, "{name}");
        let mut renderer = Renderer::new(Rasterizer::Reference);
        let frame = renderer.render(&list).unwrap();
        for &([x, y], color, triangle) in probes {
            let seen = u32::from_be_bytes(frame.color(x, y).unwrap()) >> 8;
            assert_eq!(seen, color, "{name} at ({x}, {y}) is {seen:06x}");
            let picked = frame.pick(&list, x, y).unwrap().source.triangle;
            assert!(triangle.is_none_or(|triangle| triangle == picked), "{name}: {picked}");
        }
    }
}
