//! Both directions on generated scenes. `examples/oracle-study` does the same at length.

use refrast::check::oracle::{Decision, Rules, verify};

use crate::{
    generated,
    gpu::{self, Dice, Fault, Habits},
    variants,
};

#[test]
fn no_legal_rasterizer_is_rejected() {
    let rejected: Vec<_> = (0..120).filter_map(|seed| variants::check(seed).err()).collect();
    assert!(rejected.is_empty(), "{rejected:#?}");
}

#[test]
fn the_variants_start_from_our_own_rasterizer() {
    let (mut same, mut all) = (0, 0);
    for list in (0..40).map(generated::draw_list) {
        let (mut renderer, image) =
            (refrast::raster::Renderer::default(), gpu::draw(&list, &Habits::OURS));
        let (frame, width) = (renderer.render(&list).unwrap(), list.size().width());
        same += (0..)
            .zip(image.pixels())
            .filter(|&(i, &p)| frame.color(i % width, i / width) == Some(p))
            .count();
        all += image.pixels().len();
    }
    assert!(same * 100 >= all * 97, "{same} of {all}");
}

#[test]
fn visible_faults_are_caught() {
    let (mut visible, mut missed, mut kinds_caught) = (0, Vec::new(), 0);
    for (first_seed, &(fault, _)) in (0..).step_by(12).zip(Fault::ALL) {
        let mut is_ever_caught = false;
        for seed in first_seed..first_seed + 12 {
            let (list, habits) =
                (generated::draw_list(seed), Habits::random(Rules::Gl, &mut Dice::new(seed)));
            let Some(faulty) = gpu::draw_faulty(&list, &habits, fault, seed) else { continue };
            let sound = gpu::draw(&list, &habits);
            let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|c| a[c].abs_diff(b[c]) > 8);
            if sound.pixels().iter().zip(faulty.pixels()).filter(differs).count() >= 4 {
                let is_caught =
                    verify(&list, &faulty, &habits.profile()).unwrap().decision == Decision::Fail;
                // The legal band of levels is up to one and a half wide, so in a few pixels of a
                // small texture these may all be legal. `device.rs` pins them on a floor.
                let may_be_legal = matches!(
                    fault,
                    Fault::NoMipmaps
                        | Fault::LevelTooCoarse
                        | Fault::LevelTooFine
                        | Fault::LevelsNotMixed
                );
                missed.extend((!is_caught && !may_be_legal).then_some((fault, seed)));
                (visible, is_ever_caught) = (visible + 1, is_ever_caught || is_caught);
            }
        }
        kinds_caught += usize::from(is_ever_caught);
    }
    assert!(kinds_caught >= 28, "{kinds_caught} kinds");
    // These scenes are full of ties, which hide more than the corpus does.
    assert!(missed.len() * 100 <= visible * 3, "of {visible}: {missed:?}");
}

#[test]
fn the_verdict_does_not_depend_on_the_threads() {
    for list in (0..10).map(generated::draw_list) {
        let image = gpu::draw_faulty(&list, &Habits::OURS, Fault::OnePixelShift, 0).unwrap();
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| verify(&list, &image, &Habits::OURS.profile()).unwrap())
        });
        assert_eq!(one, five);
    }
}
