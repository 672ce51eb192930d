//! Things that reach far beyond the view are drawn as small ones are.

use glam::{Affine3, Quat, Vec3};

use super::analytic::{geometry, quad, right_angle_view, tested};
use super::{draw, render};
use crate::draw::*;

#[test]
fn a_floor_of_any_size_reaches_from_the_far_plane_to_the_bottom() {
    for (half, near, far, turn) in [
        (5e4, 0.001, 100.0, 0.0),
        (5e4, 0.001, f32::INFINITY, 0.7),
        (1e3, 1e-5, 30.0, 2.0),
        (1e7, 0.1, 1000.0, 0.3),
        (1e10, 0.01, 50.0, 4.0),
        (1e25, 0.01, 50.0, 0.0),
    ] {
        let mut list = right_angle_view(40, 40);
        let camera = Affine3::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::Y * 1.7);
        list.view = View { world_to_view: camera.inverse(), near, far, ..list.view };
        let floor = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
        let floor = quad(floor.map(|[x, z]| [x * half, 0.0, z * half]));
        let state = State { cull: Cull::Back, ..tested(DepthTest::Less) };
        draw(&mut list, state, geometry(floor), Color::WHITE);
        let frame = render(&list);
        for (x, y) in (0..40).flat_map(|x| (0..40).map(move |y| (x, y))) {
            let distance = 1.7 * 20.0 / (y as f32 + 0.5 - 20.0);
            let seen = (0.0..far).contains(&distance);
            assert_eq!(frame.id(x, y).is_some(), seen, "{half} at {x}, {y}");
            let depth = (1.0 - near / distance) / (1.0 - near / far);
            assert!(!seen || (frame.depth(x, y).unwrap() - depth).abs() < 1e-6);
        }
    }
}

#[test]
fn a_long_line_through_the_near_plane_is_interpolated_with_perspective() {
    let mut list = right_angle_view(33, 32);
    list.view.near = 0.001;
    let mut ends = Vertices::from(vec![[0.0, -1.0, 5e4], [0.0, -1.0, -40.0]]);
    ends.colors = vec![[-1250.0, 1.0, 0.0, 1.0], [1.0; 4]];
    let state = State { topology: Topology::Lines, cull: Cull::Front, ..State::default() };
    draw(&mut list, state, Geometry::lines(ends, &[[0, 1]]).unwrap(), Color::WHITE);
    let frame = render(&list);
    for (x, y) in (0..33).flat_map(|x| (0..32).map(move |y| (x, y))) {
        let distance = 16.0 / (y as f32 + 0.5 - 16.0);
        let [red, green, ..] = frame.color(x, y).unwrap();
        assert_eq!(green == 255, x == 16 && y >= 16);
        if green == 255 {
            assert!((f32::from(red) - distance / 40.0 * 255.0).abs() < 1.5, "{red} at {y}");
            assert!((frame.pick(&list, x, y).unwrap().distance.unwrap() - distance).abs() < 0.01);
        }
    }
}

#[test]
fn a_point_is_drawn_only_between_the_near_and_far_planes() {
    for (distance, seen) in [(0.05, false), (7.0, true), (101.0, false), (-7.0, false)] {
        let mut list = right_angle_view(3, 3);
        let point = Geometry::points(vec![[0.0, 0.0, -distance]], &[0]).unwrap();
        let state = State { topology: Topology::Points, ..State::default() };
        draw(&mut list, state, point, Color::WHITE);
        let picked = render(&list).pick(&list, 1, 1).and_then(|pick| pick.distance);
        assert_eq!(picked, seen.then_some(distance));
    }
}
