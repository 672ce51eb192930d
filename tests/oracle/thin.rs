//! Lines and points.

use refrast::{
    check::oracle::Rules::{self, Gl, Vulkan},
    draw::{DrawList, Image},
};

use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

fn thin(positions: &str, kind: &str) -> DrawList {
    list(&format!(
        r#""meshes": {{"m": {{"positions": {positions}, {kind}}}}}, "models": [{{"mesh": "m"}}]"#
    ))
}

fn passes(list: &DrawList, is_lit: impl Fn(u32, u32) -> bool) -> bool {
    passes_under(Gl, list, is_lit)
}

fn passes_under(rules: Rules, list: &DrawList, is_lit: impl Fn(u32, u32) -> bool) -> bool {
    let image = Image::from_fn(list.size(), |x, y| if is_lit(x, y) { WHITE } else { BLACK });
    judge(list, &image, rules).passed()
}

#[test]
fn a_line_may_stray_by_a_pixel_but_has_one_fragment_in_each_column() {
    // Along the middle of row 5, over columns 2 to 13.
    let list = thin("[[-6, 2.5, 0], [6, 2.5, 0]]", r#""lines": "pairs""#);
    let along = |x: u32| (2..14).contains(&x);
    assert!(passes(&list, |x, y| along(x) && y == 5));
    assert!(passes(&list, |x, y| along(x) && y == 5 + u32::from(x > 7)));
    assert!(passes(&list, |x, y| (3..15).contains(&x) && y == 5));
    assert!(!passes(&list, |x, y| along(x) && y == 7));
    assert!(!passes(&list, |x, y| along(x) && y == 5 && x != 8));
    assert!(!passes(&list, |x, y| along(x) && (y == 5 || (x, y) == (8, 6))));
    let shorter = thin("[[-5.2, 2.5, 0], [5.2, 2.5, 0]]", r#""lines": "pairs""#);
    assert!(passes(&shorter, |x, y| along(x) && y == 5) && !passes(&shorter, |_, y| y == 5));
}

#[test]
fn a_line_between_two_columns_is_in_one_of_them() {
    let list = thin("[[0, -6, 0], [0, 6, 0]]", r#""lines": "pairs""#);
    let along = |y: u32| (2..14).contains(&y);
    assert!(passes(&list, |x, y| along(y) && x == 7) && passes(&list, |x, y| along(y) && x == 8));
    assert!(!passes(&list, |_, _| false) && !passes(&list, |x, y| along(y) && (x == 7 || x == 8)));
}

#[test]
fn under_vulkan_a_line_may_be_a_rectangle_one_pixel_wide() {
    // From (2, 2.5) to (14, 14.5), so half a pixel from the centres of two diagonals.
    let list = thin("[[-6, 5.5, 0], [6, -6.5, 0]]", r#""lines": "pairs""#);
    let diagonals = |count| move |x, y| (2..14).contains(&x) && (x..x + count).contains(&y);
    assert!(passes_under(Vulkan, &list, diagonals(1)) && passes_under(Vulkan, &list, diagonals(2)));
    assert!(
        !passes_under(Vulkan, &list, diagonals(0)) && !passes_under(Vulkan, &list, diagonals(3))
    );
    assert!(!passes_under(Gl, &list, diagonals(2)));
    let upright = thin("[[0, -6, 0], [0, 6, 0]]", r#""lines": "pairs""#);
    assert!(!passes_under(Vulkan, &upright, |x, y| (2..14).contains(&y) && (x == 7 || x == 8)));
}

#[test]
fn under_vulkan_a_snapped_rectangle_may_pass_between_two_centres() {
    // It crosses from column 7 to column 8 in the middle of row 8.
    let list = thin("[[-0.40625, 6, 0], [0.34375, -6, 0]]", r#""lines": "pairs""#);
    let without = |row| move |x, y| (2..14).contains(&y) && y != row && x == 7 + u32::from(y > 8);
    assert!(passes_under(Vulkan, &list, without(8)) && !passes_under(Vulkan, &list, without(4)));
    let image = Image::from_fn(list.size(), |x, y| if without(8)(x, y) { WHITE } else { BLACK });
    let verdict = judge(&list, &image, Gl);
    assert!(!verdict.passed() && !verdict.to_string().contains("explained if"), "{verdict}");
}

#[test]
fn a_point_is_one_pixel_even_where_four_meet() {
    let list = thin("[[0, 0, 0], [3.5, 3.5, 0]]", r#""points": "all""#);
    for tied in [(7, 7), (8, 7), (7, 8), (8, 8)] {
        assert!(passes(&list, |x, y| [tied, (11, 4)].contains(&(x, y))));
    }
    assert!(!passes(&list, |x, y| (x, y) == (11, 4)));
    assert!(!passes(&list, |x, y| [(7, 7), (8, 8), (11, 4)].contains(&(x, y))));
    assert!(!passes(&list, |x, y| [(7, 7), (12, 4)].contains(&(x, y))));
}
