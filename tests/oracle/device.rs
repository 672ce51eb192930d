//! Traits that are declared, and those that are not.

use refrast::{
    check::oracle::{Decision, MipChain, Profile, Rules, SamplePositions, Verdict, verify},
    draw::{DrawList, Image},
};

use crate::{
    gpu::{self, Chain, Fault, Habits},
    support::*,
};

const GL: Habits = Habits { rules: Rules::Gl, ..Habits::OURS };

fn undeclared(list: &DrawList, image: &Image) -> Verdict {
    verify(list, image, &GL.undeclared()).unwrap()
}

fn declaring(list: &DrawList, image: &Image, declare: impl FnOnce(&mut Profile)) -> Decision {
    let mut profile = GL.undeclared();
    declare(&mut profile);
    verify(list, image, &profile).unwrap().decision
}

/// A noisy texture on a floor that runs to the horizon.
fn floor(texture_keys: &str) -> DrawList {
    let pixels: Vec<_> =
        (0..12 * 20_u64).map(|n| format!("\"#{:06x}\"", n.pow(3) * 7919 % 0x100_0000)).collect();
    planned(&format!(
        r#"{{"version": 1, "size": [48, 48], "camera": {{"position": [0, 3, 4], "look_at": [0, 0, 1]}},
        "textures": {{"t": {{"size": [12, 20], "pixels": [{}], {texture_keys}}}}},
        "materials": {{"m": {{"texture": "t"}}}},
        "meshes": {{"f": {{"plane": {{"size": 30}}, "uv_scale": 20, "material": "m"}}}}, "models": [{{"mesh": "f"}}]}}"#,
        pixels.join(",")
    ))
}

fn sail(samples: u32) -> DrawList {
    planned(&format!(
        r#"{{"version": 1, "size": [48, 48], "samples": {samples}, "color_space": "linear",
        "sprites": [{{"triangles": {{"positions": [[2.03, 1.03], [45.97, 9.03], [20.03, 45.97]]}}}}]}}"#
    ))
}

#[test]
fn few_subpixel_bits_pass_unless_more_are_declared() {
    let list = sail(4);
    let image = gpu::draw(&list, &Habits { subpixel_bits: 4, ..GL });
    let verdict = undeclared(&list, &image);
    assert_eq!((verdict.decision, verdict.assumed.subpixel_bits), (Decision::Pass, Some(4)));
    assert_eq!(declaring(&list, &image, |profile| profile.subpixel_bits = 8), Decision::Fail);
    assert_eq!(declaring(&list, &image, |profile| profile.rules = Rules::D3d11), Decision::Fail);
    assert_eq!(undeclared(&list, &gpu::draw(&list, &GL)).assumed.subpixel_bits, Some(8));
}

#[test]
fn few_subtexel_bits_pass_unless_more_are_declared() {
    let list = list(
        r##""textures": {"t": {"size": [2, 1], "pixels": ["#000000", "#ffffff"]}},
        "sprites": [{"anchor": [0, 0], "sprite": {"texture": "t", "size": [15, 16]}}]"##,
    );
    let image = gpu::draw(&list, &Habits { subtexel_bits: 4, filters_in_fixed_point: true, ..GL });
    let verdict = undeclared(&list, &image);
    assert_eq!((verdict.decision, verdict.assumed.subtexel_bits), (Decision::Pass, Some(4)));
    let declare = |profile: &mut Profile| (profile.subtexel_bits, profile.subpixel_bits) = (8, 8);
    assert_eq!(declaring(&list, &image, declare), Decision::Fail);
}

#[test]
fn a_16_bit_depth_buffer_may_lose_a_near_tie() {
    let list = list(
        r##""meshes": {"big": {"quad": {"size": 12}}, "small": {"quad": {"size": 6}}},
        "models": [{"mesh": "big", "color": "#ff0000"}, {"mesh": "small", "color": "#0000ff", "position": [0, 0, 0.00004]}]"##,
    );
    let image = gpu::draw(&list, &Habits { depth_bits: Some(16), ..GL });
    assert_eq!((image.get(8, 7), ours(&list).get(8, 7)), (Some(RED), Some(BLUE)));
    let verdict = undeclared(&list, &image);
    assert_eq!((verdict.decision, verdict.assumed.depth_bits), (Decision::Pass, Some(16)));
    assert_eq!(declaring(&list, &image, |profile| profile.depth_bits = 24), Decision::Fail);
}

#[test]
fn samples_may_lie_anywhere_in_their_quarters_unless_they_are_declared() {
    let list = sail(4);
    let flipped = GL.samples.map(|at| at.with_y(1.0 - at.y));
    let patterns = [
        (GL.samples, SamplePositions::Standard),
        (flipped, SamplePositions::Flipped),
        (Habits::ORDERED_GRID, SamplePositions::Unknown),
    ];
    for (samples, name) in patterns {
        let image = gpu::draw(&list, &Habits { samples, ..GL });
        let verdict = undeclared(&list, &image);
        assert_eq!(
            (verdict.decision, verdict.assumed.sample_positions),
            (Decision::Pass, Some(name))
        );
        let standard =
            declaring(&list, &image, |own| own.sample_positions = Some(SamplePositions::Standard));
        assert_eq!(standard == Decision::Pass, name == SamplePositions::Standard);
    }
}

#[test]
fn one_sample_for_four_fails_wherever_the_samples_may_lie_and_so_does_the_reverse() {
    let [one, four] = [1, 4].map(sail);
    for positions in [None, Some(SamplePositions::Unknown)] {
        let decision =
            declaring(&four, &gpu::draw(&one, &GL), |own| own.sample_positions = positions);
        assert_eq!(decision, Decision::Fail);
    }
    assert_eq!(undeclared(&one, &gpu::draw(&four, &GL)).decision, Decision::Fail);
    for fault in [Fault::SampleMissing, Fault::ResolvedInTheWrongSpace] {
        let image = gpu::draw_faulty(&four, &GL, fault, 0).unwrap();
        assert_eq!(undeclared(&four, &image).decision, Decision::Fail, "{fault:?}");
    }
}

#[test]
fn a_driver_may_make_its_own_levels_unless_it_declares_the_exported_ones() {
    let list = floor(r#""mipmaps": "linear""#);
    let image = gpu::draw(&list, &Habits { chain: Chain::Generated, ..GL });
    assert_eq!(undeclared(&list, &image).illegal_pixels, 0);
    assert_eq!(undeclared(&list, &image).assumed.mip_chain, Some(MipChain::Generated));
    assert_eq!(verify(&list, &image, &GL.profile()).unwrap().decision, Decision::Fail);
}

#[test]
fn mipmaps_may_be_left_out_only_where_they_are_optional() {
    let image = gpu::draw(&floor(r#""mipmaps": "none""#), &GL);
    assert_eq!(undeclared(&floor(r#""mipmaps": "linear""#), &image).decision, Decision::Fail);
    let optional = floor(r#""mipmaps": "linear", "mipmaps_optional": true"#);
    let verdict = undeclared(&optional, &image);
    assert_eq!((verdict.illegal_pixels, verdict.assumed.mip_chain), (0, Some(MipChain::Omitted)));
    assert_eq!(
        declaring(&optional, &image, |own| own.mip_chain = Some(MipChain::Generated)),
        Decision::Fail
    );
}

#[test]
fn minification_may_be_trilinear_only_where_its_filter_is_just_advised() {
    let image = gpu::draw(&floor(r#""mipmaps": "linear""#), &GL);
    let blocky = r#""mipmaps": "linear", "min_filter": "nearest""#;
    assert_eq!(undeclared(&floor(blocky), &image).decision, Decision::Fail);
    let advised = floor(&format!(r#"{blocky}, "mipmaps_optional": true"#));
    let verdict = undeclared(&advised, &image);
    assert_eq!((verdict.illegal_pixels, verdict.assumed.mip_chain), (0, Some(MipChain::Trilinear)));
    let generated = |own: &mut Profile| own.mip_chain = Some(MipChain::Generated);
    assert_eq!(declaring(&advised, &image, generated), Decision::Fail);
    let followed = undeclared(&advised, &gpu::draw(&advised, &GL));
    assert_eq!(followed.assumed.mip_chain, Some(MipChain::Exported));
}

#[test]
fn a_level_that_is_one_off_fails_unless_anisotropy_allows_the_finer_one() {
    for mipmaps in ["nearest", "linear"] {
        let list = floor(&format!(r#""mipmaps": "{mipmaps}""#));
        let unmixed = (mipmaps == "linear").then_some(Fault::LevelsNotMixed);
        for fault in [Fault::LevelTooCoarse, Fault::LevelTooFine].into_iter().chain(unmixed) {
            let (image, mut profile) =
                (gpu::draw_faulty(&list, &GL, fault, 0).unwrap(), GL.profile());
            assert!(verify(&list, &image, &profile).unwrap().illegal_pixels > 0, "{fault:?}");
            profile.anisotropy = 16;
            let illegal = verify(&list, &image, &profile).unwrap().illegal_pixels;
            assert!(illegal == 0 || fault != Fault::LevelTooFine, "{illegal}");
        }
    }
}

#[test]
fn a_coarse_device_may_mirror_its_samples_depths() {
    let list = list(
        r##""samples": 4, "meshes": {"q": {"quad": {"size": 14}}},
        "models": [{"mesh": "q", "color": "#ff0000"}, {"mesh": "q", "color": "#0000ff", "position": [0.3, 0, 0], "rotation": [20, 40, 0]}]"##,
    );
    let image = gpu::draw(&list, &Habits { subpixel_bits: 4, mirrors_depth: true, ..GL });
    assert_ne!(image, gpu::draw(&list, &Habits { subpixel_bits: 4, ..GL }));
    let standard = Some(SamplePositions::Standard);
    assert_eq!(declaring(&list, &image, |own| own.sample_positions = standard), Decision::Pass);
    let fine = gpu::draw(&list, &Habits { mirrors_depth: true, ..GL });
    assert_eq!(verify(&list, &fine, &GL.profile()).unwrap().decision, Decision::Fail);
}

#[test]
fn unknown_positions_do_not_excuse_a_missing_line() {
    let list = list(
        r#""samples": 4, "meshes": {"m": {"positions": [[-7, -3, 0], [7, 2, 0]], "lines": "pairs"}},
        "models": [{"mesh": "m"}]"#,
    );
    let on_a_grid = gpu::draw(&list, &Habits { samples: Habits::ORDERED_GRID, ..GL });
    assert_eq!(undeclared(&list, &on_a_grid).illegal_pixels, 0);
    assert_eq!(undeclared(&list, &mapped(&on_a_grid, |_| BLACK)).decision, Decision::Fail);
}

#[test]
fn faint_additive_layers_stay_sharp_on_a_device_that_rounds_once() {
    let list = list(
        r##""sprites": [{"repeat": 40, "color": "#1b2a39", "opacity": 0.1, "blend": "add", "color_rect": {"size": [16, 16]}}]"##,
    );
    let image = gpu::draw(&list, &GL);
    let verdict = undeclared(&list, &image);
    assert_eq!((verdict.decision, verdict.weakly_checked), (Decision::Pass, 0));
    // One that rounds down is legal too, but little is then known.
    let verdict = undeclared(&list, &gpu::draw(&list, &Habits { store_bias: 0.02, ..GL }));
    assert_eq!(verdict.decision, Decision::Inconclusive);
}
