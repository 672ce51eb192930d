//! The right answers for the scenes in `corpus/sprites`, which their goldens cannot vouch for.

use std::collections::BTreeSet;

use refrast::format::{input::LoadOptions, scene_file};
use refrast::plan::{self, Options};
use refrast::scene::Scene;

use crate::art;
use crate::support::*;

/// Each frame of each scene, and the nodes of its calls. `name*n` stands for n copies.
const CALLS: &str = "
    batching/colors_in_one_call: white red red_first white_second
    batching/culled_tint: plain
    batching/custom_command: a | b c
    batching/figures: figure#0 | bar#0 | tag#0 | figure#1 | bar#1 | tag#1 | figure#2 | bar#2 | tag#2 | \
        figure#3 | bar#3 | tag#3 | figure#4 | bar#4 | tag#4 | figure#5 | bar#5 | tag#5 | \
        figure#6 | bar#6 | tag#6 | figure#7 | bar#7 | tag#7 | figure#8 | bar#8 | tag#8 | \
        figure#9 | bar#9 | tag#9 | figure#10 | bar#10 | tag#10 | figure#11 | bar#11 | tag#11
    batching/glow_children: a | a_glow | b | b_glow | c | c_glow
    batching/glow_layer: a b c | a_glow b_glow c_glow
    batching/hidden_and_culled@shown: a | b | c
    batching/hidden_and_culled@clear: a | b | c
    batching/hidden_and_culled@hidden: a c
    batching/hidden_and_culled@culled: a c
    batching/hidden_first@both: coin | ship
    batching/hidden_first@hidden: ship
    batching/identical_sprites: coin*100
    batching/labels: score lives | first | second
    batching/one_sheet: a b c
    batching/rectangles_and_shapes: bar gradient | disc wedge | foot
    batching/separate_textures: a | b | c
    batching/texture_units: a b c d | e f
    batching/vertex_limit: dot*16384 | last
    clip/global_order_stays_inside: window | child
    clip/nested: before | disc | bar | sea | coin*25 | after
    clip/one_after_another: left_window | blue | right_window | gold
    clip/sprite_stencil: inside_tree | inside_fill | outside_tree | outside_fill
    color/cascade: neither neither_child color color_child opacity opacity_child both both_child
    color/gradients: default right diagonal fade
    color/linear_space: rect | shape | gem | glow
    color/premultiplied_edges: tree
    color/white_layers: left right | white*100
    edits/add_move_remove@added: ship coin tree
    edits/add_move_remove@moved: ship coin tree
    edits/add_move_remove@removed: ship
    layers/over_models: cube | bar | label
    maps/isometric: isle
    maps/orthogonal: garden
    order/global_order: red | blue | green
    order/group: blue | green | yellow
    order/plain_layers@split: A B C | D | E F
    order/plain_layers@joined: A B C E F | D
    order/state_in_between: back | ship | front
    order/z_and_arrival@added: d b parent a c
    order/z_and_arrival@z_set: d b parent c a
    shapes/figures: discs star zigzag heart
    shapes/translucent_fan: fan
    shapes/triangles: tree trapezium | corners bar
    sheets/flips: box*4 | plain x y xy
    sheets/formats: file_flag | file_ship | file_coin | file_tree | file_gem | \
        flag0 ship0 coin0 tree0 gem0 flag1 ship1 coin1 tree1 gem1 | \
        flag2 ship2 coin2 tree2 gem2 flag3 ship3 coin3 tree3 gem3
    sheets/interface: wide tall coin count
    sheets/rectangles: crown tall
    states/blend_modes: band premultiplied_alpha | alpha | add | multiply | disabled
    states/custom_blend: band | screen | darken | invert | average
    states/own_uniforms: a | b | c
    states/shaders: color | texture | a8 | alpha_test
    states/shared_copied: a b c
    states/shared_mutable@green: a | b | c
    states/shared_mutable@red: a | b | c
    text/bitmap_forms: text xml binary
    text/bitmap_layout: left center right turned
    text/truetype: heading | small | lines
    transform/anchor_and_rotation: centre_0 centre_30 centre_90 corner_0 corner_30 corner_90 | pin*6
    transform/parallax@start: sun far*5 near*2
    transform/parallax@moved: sun far*5 near*2
    transform/scale_and_skew: wide | mirrored | coin | skew_x skew_y";

const BACKGROUND: [u8; 3] = [0x20, 0x28, 0x38];

fn document(scene: &str) -> scene_file::Document {
    let path = corpus_folder().join(format!("{scene}.json"));
    let document = scene_file::load(path, &LoadOptions::default()).unwrap();
    assert_eq!(document.warnings, [], "{scene}");
    document
}

/// `scene` or `scene@frame`.
fn load(frame: &str) -> Scene {
    let (scene, frame) = frame.split_once('@').unwrap_or((frame, "main"));
    document(scene).frame(Some(frame)).unwrap().scene.clone()
}

fn picture(frame: &str) -> Picture {
    load(frame).picture()
}

fn expected_calls() -> impl Iterator<Item = (&'static str, String)> {
    let expand = |word: &str| match word.split_once('*') {
        Some((name, copies)) => {
            (0..copies.parse().unwrap()).map(|i: u32| format!("{name}#{i}")).collect()
        }
        None => vec![word.to_owned()],
    };
    let lines = CALLS.lines().filter_map(|line| line.trim().split_once(": "));
    lines.map(move |(frame, calls)| {
        (frame, calls.split(' ').flat_map(expand).collect::<Vec<_>>().join(" "))
    })
}

#[test]
fn the_committed_art_is_what_the_generator_makes() {
    let files = art::files().unwrap();
    assert_eq!(std::fs::read_dir(corpus_folder().join("assets")).unwrap().count(), files.len());
    for (name, file) in files {
        let same = match file {
            art::File::Bytes(bytes) => asset(&name) == bytes,
            art::File::Picture(picture) => {
                ::image::load_from_memory(&asset(&name)).unwrap().into_rgba8() == picture
            }
        };
        assert!(same, "{name} differs: run `cargo run --example sprite_art`");
    }
}

#[test]
fn every_frame_has_an_answer() {
    let mut frames = BTreeSet::new();
    for entry in walkdir::WalkDir::new(corpus_folder()) {
        let path = entry.unwrap().path().strip_prefix(corpus_folder()).unwrap().to_owned();
        let path = path.to_str().unwrap().replace('\\', "/");
        let Some(scene) = path.strip_suffix(".json") else { continue };
        let names =
            document(scene).frames.into_iter().map(|frame| format!("{scene}@{}", frame.name));
        frames.extend(names.map(|name| name.replace("@main", "")));
    }
    assert_eq!(frames, expected_calls().map(|(frame, _)| frame.to_owned()).collect());
}

#[test]
fn every_frame_has_its_calls_and_the_same_picture_without_batching() {
    for (frame, calls) in expected_calls() {
        let scene = load(frame);
        assert_eq!(scene.calls(), calls, "{frame}");
        let apart = plan::draw_list(&scene, &Options::default().with(|o| o.batching = false));
        assert!(Picture::of(apart.unwrap()).same_as(&scene.picture()), "{frame}");
    }
}

#[test]
fn scenes_that_differ_only_in_their_calls_look_the_same() {
    for (a, b) in [
        ("batching/separate_textures", "batching/one_sheet"),
        ("batching/glow_children", "batching/glow_layer"),
        ("batching/hidden_and_culled@clear", "batching/hidden_and_culled@hidden"),
        ("batching/hidden_and_culled@clear", "batching/hidden_and_culled@culled"),
        ("states/own_uniforms", "states/shared_copied"),
        ("states/own_uniforms", "states/shared_mutable@green"),
    ] {
        assert!(picture(a).same_as(&picture(b)), "{a} and {b}");
    }
}

#[test]
fn pixels_have_the_colours_that_the_rules_give() {
    // The ship's hull is (240, 240, 232), and the gem's middle (96, 216, 240) at alpha 96.
    let (hull, red_hull) = ([240, 240, 232], [240, 0, 0]);
    type Probe = (u32, u32, [u8; 3]);
    let probes: &[(&str, &[Probe])] = &[
        (
            "batching/colors_in_one_call",
            &[(50, 82, hull), (110, 82, red_hull), (50, 32, red_hull), (110, 32, hull)],
        ),
        ("batching/culled_tint", &[(80, 57, hull)]),
        ("batching/hidden_first@hidden", &[(50, 57, BACKGROUND), (110, 57, hull)]),
        ("batching/vertex_limit", &[(276, 156, [255, 0, 0]), (283, 163, [255, 0, 0])]),
        ("states/shared_mutable@green", &[(80, 57, [48, 240, 46])]),
        ("states/shared_mutable@red", &[(80, 57, [240, 48, 46])]),
        (
            "states/blend_modes",
            &[
                (20, 60, [204, 128, 51]),
                (50, 60, [143, 97, 51]),
                (80, 60, [255, 205, 128]),
                (110, 60, [77, 39, 0]),
                (140, 60, [153, 77, 0]),
            ],
        ),
        (
            "states/custom_blend",
            &[
                (20, 60, [230, 179, 128]),
                (60, 60, [0, 26, 128]),
                (95, 60, [76, 0, 0]),
                (135, 60, [166, 115, 64]),
            ],
        ),
        (
            "states/shaders",
            &[
                (25, 108, [255, 255, 102]),
                (117, 84, [56, 106, 71]),
                (47, 30, [116, 121, 73]),
                (117, 30, BACKGROUND),
            ],
        ),
        (
            "color/cascade",
            &[
                (26, 78, [255; 3]),
                (64, 78, [255, 0, 0]),
                (102, 78, [128; 3]),
                (140, 78, [128, 0, 0]),
            ],
        ),
        (
            "color/gradients",
            &[
                (40, 64, [252, 0, 3]),
                (149, 80, [253, 0, 2]),
                (10, 55, [253, 0, 2]),
                (100, 55, [3, 0, 0]),
            ],
        ),
        ("color/linear_space", &[(40, 90, [188; 3]), (120, 90, [188; 3])]),
        ("layers/over_models", &[(80, 80, [255, 0, 0]), (80, 50, [102, 0, 0])]),
        (
            "sheets/rectangles",
            &[
                (44, 44, [48, 152, 72]),
                (44, 43, BACKGROUND),
                (116, 12, [136, 88, 56]),
                (116, 107, [48, 152, 72]),
            ],
        ),
    ];
    for (frame, probes) in probes {
        let picture = picture(frame);
        for &(x, y, color) in *probes {
            assert_eq!(picture.rgb(x, y), color, "{frame} at {x}, {y}");
        }
    }
}

#[test]
fn the_right_node_is_on_top() {
    for (frame, x, y, node) in [
        ("order/z_and_arrival@added", 100, 70, Some("c")),
        ("order/z_and_arrival@z_set", 100, 70, Some("a")),
        ("order/global_order", 100, 60, Some("green")),
        ("order/group", 60, 50, Some("green")),
        ("order/group", 100, 60, Some("yellow")),
        ("order/state_in_between", 56, 60, Some("ship")),
        ("order/state_in_between", 108, 60, Some("front")),
        ("clip/sprite_stencil", 42, 60, Some("inside_fill")),
        ("clip/sprite_stencil", 12, 24, None),
        ("clip/sprite_stencil", 118, 60, None),
        ("clip/sprite_stencil", 88, 24, Some("outside_fill")),
        ("clip/one_after_another", 45, 60, Some("blue")),
        ("clip/one_after_another", 115, 60, Some("gold")),
        ("clip/nested", 80, 60, None),
        ("clip/nested", 80, 82, Some("coin#17")),
        ("clip/nested", 124, 104, None),
        ("edits/add_move_remove@added", 50, 64, Some("coin")),
        ("edits/add_move_remove@moved", 120, 64, Some("tree")),
        ("edits/add_move_remove@moved", 134, 76, Some("coin")),
        ("transform/anchor_and_rotation", 153, 101, Some("centre_90")),
        ("transform/scale_and_skew", 72, 44, Some("skew_x")),
        ("transform/scale_and_skew", 134, 46, Some("skew_y")),
        ("transform/scale_and_skew", 114, 72, Some("coin")),
        ("shapes/figures", 118, 30, Some("heart")),
    ] {
        assert_eq!(picture(frame).node_at(x, y).as_deref(), node, "{frame} at {x}, {y}");
    }
    assert_eq!(picture("clip/global_order_stays_inside").area_of("child"), 40 * 30);
}

/// Whether each pixel of a box is the one that `twin` maps it to, and the box is not blank.
fn repeats(
    frame: &str,
    [left, bottom, right, top]: [u32; 4],
    twin: impl Fn(u32, u32) -> (u32, u32),
) -> bool {
    let picture = picture(frame);
    let pixels = || (left..right).flat_map(|x| (bottom..top).map(move |y| (x, y)));
    pixels().any(|(x, y)| picture.rgb(x, y) != BACKGROUND)
        && pixels().all(|(x, y)| picture.rgb(x, y) == picture.rgb(twin(x, y).0, twin(x, y).1))
}

#[test]
fn parts_that_should_be_equal_are() {
    assert!(repeats("sheets/formats", [0, 6, 160, 118], |x, y| (x, y + 28)));
    assert!(repeats("sheets/flips", [0, 0, 160, 120], |x, y| (159 - x, y)));
    assert!(repeats("sheets/flips", [0, 0, 160, 120], |x, y| (x, 119 - y)));
    assert!(repeats("text/bitmap_forms", [0, 0, 160, 80], |x, y| (x, y + 36)));
    assert!(repeats("color/white_layers", [0, 0, 80, 120], |x, y| (x + 80, y)));
}

#[test]
fn a_translucent_fan_is_one_even_grey() {
    let picture = picture("shapes/translucent_fan");
    let inside =
        picture.pixels().filter(|&(x, y)| x.abs_diff(80).pow(2) + y.abs_diff(60).pow(2) < 49 * 49);
    assert_eq!(inside.map(|(x, y)| picture.rgb(x, y)).collect::<BTreeSet<_>>(), [[128; 3]].into());
}

#[test]
fn the_colour_of_clear_texels_never_shows() {
    // Nothing in the tree is bluer than it is green.
    let picture = picture("color/premultiplied_edges");
    assert!(picture.pixels().map(|(x, y)| picture.rgb(x, y)).all(|[_, green, blue]| blue <= green));
    assert!(picture.area_of("tree") > 4000);
}

#[test]
fn parallax_layers_move_by_their_ratios() {
    let [start, moved] =
        ["start", "moved"].map(|f| load(&format!("transform/parallax@{f}")).corners());
    assert_eq!([0, 1, 6].map(|item| moved[item][0][0] - start[item][0][0]), [0.0, -10.0, -40.0]);
}
