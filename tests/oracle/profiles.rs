//! `exact`, and the kinds of target.

use refrast::{
    check::oracle::{PixelStatus, Profile, Rules, verify},
    draw::{DrawList, Image},
    raster::{
        Rasterizer, Renderer,
        fixed::{Convention, Field, Options},
    },
};

use crate::support::*;

fn fixed_picture(list: &DrawList, convention: Convention) -> Image {
    let mut options = Options::default();
    options.convention = convention;
    Renderer::new(Rasterizer::Fixed(options)).render(list).unwrap().to_image()
}

#[test]
fn exact_fails_on_one_code_that_gl_allows() {
    let list = list(BOXES);
    // Red is 24.5 there.
    let [r, g, b, a] = ours(&list).get(10, 4).unwrap();
    let image = with_pixel(&ours(&list), (10, 4), [24 + 25 - r, g, b, a]);
    assert_eq!(judge(&list, &image, Rules::Exact).illegal_pixels, 1);
    let verdict = judge(&list, &image, Rules::Gl);
    assert_eq!((verdict.passed(), verdict.legal_differences), (true, 1));
}

#[test]
fn exact_follows_the_fixed_point_rasterizer_when_asked() {
    let (list, mut profile) = (list(BOXES), Profile::new(Rules::Exact));
    let image = fixed_picture(&list, Convention::Standard);
    assert!(!verify(&list, &image, &profile).unwrap().passed());
    profile.fixed = Some(Options::default());
    assert!(verify(&list, &image, &profile).unwrap().passed());
    let one_step_of_green = with_pixel(&image, (0, 0), [0, 4, 0, 255]);
    assert_eq!(verify(&list, &one_step_of_green, &profile).unwrap().illegal_pixels, 1);
}

#[test]
fn rgb565_allows_the_adjacent_codes() {
    let (list, mut profile) = (list(BOXES), Profile::default());
    profile.rgb565 = true;
    // #e08020 is 27.2, 31.6 and 3.9 in RGB565's steps.
    let allows = |[r, g, b]: [u8; 3]| {
        let image = with_pixel(&ours(&list), (2, 11), [r << 3, g << 2, b << 3, 255]);
        verify(&list, &image, &profile).unwrap().status(2, 11) == PixelStatus::Legal
    };
    assert!(allows([27, 31, 3]) && allows([28, 32, 4]));
    assert!(!allows([29, 32, 4]) && !allows([27, 30, 4]) && !allows([27, 32, 5]));
}

#[test]
fn half_width_and_fields_leave_pixels_unchecked() {
    let (list, mut profile) = (list(BOXES), Profile::default());
    (profile.half_width, profile.field) = (true, Some(Field::Odd));
    let verdict = verify(&list, &mapped(&ours(&list), |_| PURPLE), &profile).unwrap();
    assert_eq!(verdict.illegal_pixels, 64);
    let statuses = [(0, 1), (1, 1), (0, 0)].map(|(x, y)| verdict.status(x, y));
    assert_eq!(statuses, [PixelStatus::Illegal, PixelStatus::Unchecked, PixelStatus::Unchecked]);
}

#[test]
fn alpha_counts_only_under_a_background_that_is_not_opaque() {
    let without_alpha =
        |list: &DrawList| judge(list, &mapped(&ours(list), |[r, g, b, _]| [r, g, b, 7]), Rules::Gl);
    assert!(without_alpha(&list(BOXES)).passed());
    assert_eq!(
        without_alpha(&list(&format!(r##""background": "#00000000", {BOXES}"##))).illegal_pixels,
        256
    );
}
