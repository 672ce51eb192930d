//! `fast` equals `reference`, at every SIMD level and thread count.

use std::{cell::RefCell, sync::Arc};

use glam::{Affine3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::random::Dice;
use super::{add_item, empty_list, lists, open_call, seeded};
use crate::draw::*;
use crate::raster::{Rasterizer, Renderer, Simd};

/// The renderers last from case to case, so anything that one frame leaves behind shows too.
fn agree_on(cases: u32, make: impl Fn(&mut Dice) -> DrawList) {
    let threads = [1, 2, 3, 7].into_iter().cycle();
    // SSE2 runs the scalar code.
    let levels = Simd::available().into_iter().filter(|simd| simd.name() != "sse2");
    let levels = levels.chain([Simd::default(); 2]);
    let fast =
        levels.zip(threads).map(|(simd, n)| Renderer::default().with_simd(simd).with_threads(n));
    let fast = RefCell::new(fast.collect::<Vec<_>>());
    let outcome = TestRunner::new(seeded(cases)).run(&any::<u64>().no_shrink(), |seed| {
        let list = make(&mut Dice::new(seed));
        let mut reference = Renderer::new(Rasterizer::Reference);
        let expected = reference.render(&list).unwrap();
        let mut shaded = None;
        for renderer in fast.borrow_mut().iter_mut() {
            let setting = (renderer.simd().map(Simd::name), renderer.threads());
            let actual = renderer.render(&list).unwrap();
            if let Some((x, y)) = actual.first_difference(expected) {
                prop_assert!(
                    false,
                    "{setting:?} at {x}, {y}: {:?}, not {:?}",
                    actual.get(x, y),
                    expected.get(x, y)
                );
            }
            let count = renderer.work().fragments_shaded;
            prop_assert_eq!(count, *shaded.get_or_insert(count));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn in_every_state() {
    agree_on(200, lists::list);
}

/// Plain colours, tiles that one triangle hides, and simple samplers are all rare in a random state.
#[test]
fn in_the_states_that_have_shortcuts() {
    agree_on(120, |dice| {
        let mut list = lists::list(dice);
        list.fog = None;
        for state in &mut list.states {
            state.surface = Surface::new(Shading::Unlit);
            (state.shader, state.alpha_cutoff, state.texel_alpha_threshold) = (None, None, None);
            state.blend = dice.pick(&[Blend::Replace, Blend::Replace, Blend::OVER, state.blend]);
            if let Some(texture) = state.texture.as_mut().map(Arc::make_mut) {
                (texture.min_filter, texture.mipmaps) = (texture.mag_filter, Mipmaps::None);
            }
        }
        list.items.iter_mut().step_by(2).for_each(|item| item.color = Color::WHITE);
        list
    });
}

/// Maps of one size and sampler share the search for their texels. Random ones hardly ever are so.
#[test]
fn with_maps_that_are_aligned() {
    agree_on(20, |dice| {
        let mut list = lists::list(dice);
        for state in &mut list.states {
            let (first, mut pbr) = (Map::new(dice.texture()), dice.pbr());
            for &role in MapRole::ALL {
                let (mut map, size) = (first.clone(), first.texture.image.size());
                let texture = Arc::make_mut(&mut map.texture);
                texture.image =
                    Arc::new(Image::from_fn(size, |_, _| [(); 4].map(|()| dice.below(256) as u8)));
                texture.texels = dice.pick(&[Texels::Color, Texels::Data]);
                if dice.one_in(8) {
                    texture.wrap_u = Wrap::Mirror;
                }
                pbr.set_map(role, Some(map));
            }
            (state.surface.shading, state.pbr) = (Shading::Pbr, Some(Arc::new(pbr)));
        }
        list
    });
}

#[test]
fn with_upright_sprites() {
    agree_on(100, |dice| {
        let mut list = lists::list(dice);
        list.samples = Samples::One;
        (0..1 + dice.below(6)).for_each(|_| lists::sprite(dice, &mut list));
        list
    });
}

#[test]
fn in_frames_at_the_limits_of_size() {
    agree_on(12, |dice| {
        let (width, height) = dice.pick(&[(Size::MAX_SIDE, 3), (2, Size::MAX_SIDE)]);
        DrawList { size: Size::new(width, height).unwrap(), ..lists::list(dice) }
    });
}

#[test]
fn across_chunks_and_waves() {
    agree_on(6, |dice| {
        let mut list =
            DrawList { samples: dice.pick(&[Samples::One, Samples::Four]), ..empty_list(131, 70) };
        for _ in 0..4 {
            let count = 5_000 + dice.below(4_000) as u32;
            let mut positions = Vec::new();
            for _ in 0..count {
                let center =
                    Vec3::from(dice.array(-1.0, 1.0)) * Vec3::new(3.0, 2.0, 1.0) - Vec3::Z * 3.0;
                positions.extend(
                    [(); 3].map(|()| (center + Vec3::from(dice.array(-0.08, 0.08))).to_array()),
                );
            }
            // Every seventh triangle lies far from its neighbours in the vertex array.
            let first = |k: u32| 3 * if k.is_multiple_of(7) { k * 131 % count } else { k };
            let scattered = dice.one_in(2);
            let triangles = (0..count)
                .map(|k| if scattered { first(k) } else { 3 * k })
                .map(|i| [i, i + 1, i + 2]);
            let mut state = lists::state(dice, false);
            (state.space, state.topology) = (Space::World, Topology::Triangles);
            open_call(&mut list, state);
            let geometry = Geometry::new(positions, triangles.collect()).unwrap();
            let item =
                add_item(&mut list, geometry, Affine3::IDENTITY, Color::from(dice.array(0.2, 1.0)));
            list.push_run(item, 0..count);
        }
        list
    });
}
