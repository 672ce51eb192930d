//! Soundness on one generated scene.

use refrast::{
    check::oracle::{Profile, Rules, SamplePositions, verify},
    draw::{DrawList, Image},
    raster::{Rasterizer, Renderer},
};

use crate::{
    generated,
    gpu::{self, Dice, Habits},
};

/// Judges our own picture, and that of a rasterizer with random habits. An error is the evidence.
pub fn check(seed: u64) -> Result<(), String> {
    let (list, dice) = (generated::draw_list(seed), &mut Dice::new(!seed));
    let mut habits = Habits::random(dice.pick(&[Rules::Gl, Rules::Vulkan, Rules::D3d11]), dice);
    habits.rgb565 = dice.one_in(6);
    if habits.rules != Rules::D3d11 && dice.one_in(6) {
        habits.subpixel_bits = 4;
        habits.mirrors_depth = dice.one_in(2);
    }
    if habits.rules != Rules::D3d11 && dice.one_in(6) {
        habits.subtexel_bits = 4;
    }
    if dice.one_in(6) {
        habits.depth_bits = Some(16);
    }
    if dice.one_in(6) {
        (habits.samples, habits.mirrors_depth) = (Habits::ORDERED_GRID, false);
    }
    let profile = if dice.one_in(2) { habits.profile() } else { habits.undeclared() };
    let ours = Renderer::new(Rasterizer::Reference).render(&list).unwrap().to_image();
    let mut own = Habits::OURS.profile();
    own.premultiplied = false;
    if list.target_space() != list.color_space() {
        own.sample_positions = Some(SamplePositions::Flipped);
    }
    accepts(&list, &ours, &own).map_err(|why| format!("scene {seed}, reference: {why}"))?;
    accepts(&list, &gpu::draw(&list, &habits), &profile)
        .map_err(|why| format!("scene {seed}, {habits:?}: {why}"))
}

fn accepts(list: &DrawList, image: &Image, profile: &Profile) -> Result<(), String> {
    let verdict = verify(list, image, profile).unwrap();
    verdict.findings.first().map_or(Ok(()), |first| {
        Err(format!("{} illegal, such as {first:?}", verdict.illegal_pixels))
    })
}
