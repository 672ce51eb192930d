//! The triangles of a mesh cover each pixel exactly once.

use proptest::prelude::*;

use super::random::Dice;
use super::{draw, empty_list, render, seeded};
use crate::draw::{Blend, BlendFactor, Color, DrawList, Geometry, Samples, Space, State};

/// Adds four to a sample's red code each time it is covered, so a pixel counts in quarters.
fn count_cover(list: &mut DrawList, space: Space, geometry: Geometry) -> Vec<u8> {
    let state = State {
        space,
        topology: geometry.topology(),
        blend: Blend::factors(BlendFactor::One, BlendFactor::One),
        ..State::default()
    };
    draw(list, state, geometry, Color::rgb(4.0 / 255.0, 0.0, 0.0));
    render(list).to_image().pixels().iter().map(|pixel| pixel[0]).collect()
}

/// A sheet of `cells` by `cells` squares, each split and wound either way.
fn sheet(
    dice: &mut Dice,
    cells: u32,
    mut place: impl FnMut(&mut Dice, f32, f32) -> [f32; 3],
) -> Geometry {
    let side = cells + 1;
    let positions: Vec<_> =
        (0..side * side).map(|i| place(dice, (i % side) as f32, (i / side) as f32)).collect();
    let mut triangles = Vec::new();
    for cell in 0..cells * cells {
        let a = cell / cells * side + cell % cells;
        let (b, c, d) = (a + 1, a + side + 1, a + side);
        let halves = if dice.one_in(2) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
        triangles
            .extend(halves.map(|[p, q, r]| if dice.one_in(2) { [p, q, r] } else { [p, r, q] }));
    }
    Geometry::new(positions, triangles).unwrap()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn with_corners_and_edges_on_pixel_centres(seed: u64) {
        let mut dice = Dice::new(seed);
        let grain = dice.pick(&[0.5, 1.0 / 256.0, 0.001]);
        let geometry = sheet(&mut dice, 14, |dice, x, y| {
            let [x, y] = [x, y].map(|at| (((at + dice.between(-0.2, 0.2)) * 7.0 - 8.0) / grain).round() * grain);
            [x, y, 0.0]
        });
        let list = &mut DrawList { samples: dice.samples(), ..empty_list(77, 70) };
        let counts = count_cover(list, Space::Screen, geometry);
        prop_assert!(counts.iter().all(|&count| count == 4));
    }

    #[test]
    fn when_clipped_by_the_near_plane_and_the_guard_band(seed: u64) {
        let mut dice = Dice::new(seed);
        let reach = dice.pick(&[2.0, 40.0, 3000.0, 1e5]);
        // A wall that leans through the camera's plane and fills the view.
        let geometry = sheet(&mut dice, 6, |dice, x, y| {
            let [x, y] = [x, y].map(|at| (at - 3.0 + dice.between(-0.2, 0.2)) * reach);
            [x, y, 0.6 * x - 0.3 * y - 1.0]
        });
        let list = &mut DrawList { samples: dice.samples(), ..empty_list(90, 70) };
        let counts = count_cover(list, Space::World, geometry);
        prop_assert!(counts.iter().all(|&count| count == 4));
    }
}

#[test]
fn top_and_left_edges_own_their_pixels() {
    let corners = vec![[0.5, 0.5, 0.0], [2.5, 0.5, 0.0], [2.5, 2.5, 0.0], [0.5, 2.5, 0.0]];
    let square = Geometry::new(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    assert_eq!(
        count_cover(&mut empty_list(3, 3), Space::Screen, square),
        [4, 4, 0, 4, 4, 0, 0, 0, 0]
    );
}

/// Each row of a 6x5 frame, with a digit for how many of a pixel's quarters are covered. The
/// positions are in pixels from the top left.
fn picture(samples: Samples, positions: &[[f32; 2]], lines: &[[u32; 2]]) -> Vec<String> {
    let all: Vec<_> = (0..positions.len() as u32).collect();
    let positions: Vec<_> = positions.iter().map(|&[x, y]| [x, 5.0 - y, 0.0]).collect();
    let geometry = match lines {
        [] => Geometry::points(positions, &all),
        _ => Geometry::lines(positions, lines),
    };
    let list = &mut DrawList { samples, ..empty_list(6, 5) };
    let counts = count_cover(list, Space::Screen, geometry.unwrap());
    counts.chunks(6).map(|row| row.iter().map(u8::to_string).collect()).collect()
}

#[test]
fn a_line_has_one_pixel_in_each_column_from_its_start_to_before_its_end() {
    let ends = [[0.5, 0.7], [5.5, 2.7]];
    assert_eq!(picture(Samples::One, &ends, &[[0, 1]])[..3], ["400000", "044400", "000040"]);
    assert_eq!(picture(Samples::One, &ends, &[[1, 0]])[..3], ["000000", "044400", "000044"]);
}

#[test]
fn a_loop_of_lines_draws_each_corner_once() {
    let corners = [[0.5, 0.5], [4.5, 0.5], [4.5, 3.5], [0.5, 3.5]];
    for lines in [[[0, 1], [1, 2], [2, 3], [3, 0]], [[1, 0], [2, 1], [3, 2], [0, 3]]] {
        let rows = picture(Samples::One, &corners, &lines);
        assert_eq!(rows, ["444440", "400040", "400040", "444440", "000000"]);
    }
}

#[test]
fn with_four_samples_a_line_is_a_rectangle_one_pixel_wide() {
    let level = picture(Samples::Four, &[[1.0, 1.25], [4.5, 1.25]], &[[0, 1]]);
    assert_eq!(level[..3], ["011100", "033320", "000000"]);
    // Its area is its length, 5, where a parallelogram's would be 4.
    let slanted = picture(Samples::Four, &[[1.0, 1.0], [5.0, 4.0]], &[[0, 1]]).concat();
    assert_eq!(slanted.chars().filter_map(|digit| digit.to_digit(10)).sum::<u32>(), 20);
}

#[test]
fn a_point_is_a_square_one_pixel_wide() {
    let points = [[0.9, 0.1], [4.0, 3.0]];
    assert_eq!(
        picture(Samples::One, &points, &[]),
        ["400000", "000000", "000400", "000000", "000000"]
    );
    assert_eq!(picture(Samples::Four, &points[1..], &[])[2..4], ["000110", "000110"]);
}
