//! Advice on sprites, with the right answers.

use super::*;

fn figures(steps: Value) -> Value {
    let children = json!([dot("bar", "b", [2, 5]), dot("tag", "c", [2, -1])]);
    let grid = json!({ "count": [4, 3], "spacing": [15, 15] });
    flat(
        json!([with(dot("figure", "a", [8, 8]), json!({ "grid": grid, "children": children }))]),
        steps,
    )
}

fn plain(name: &str, texture: &str, x: i32, more: Value) -> Value {
    with(json!({ "name": name, "sprite": { "texture": texture }, "position": [x, 8] }), more)
}

#[test]
fn twelve_figures_with_a_bar_and_a_tag_become_three_layers_and_keep_their_generator() {
    let advised = advise(&figures(json!([])));
    assert_eq!((advised.calls(), advised.kinds()), ([36, 3], vec!["reorder".into()]));
    assert_eq!(advised.suggestions()[0]["objects"].as_array().unwrap().len(), 24);
    let layers = advised.written["sprites"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(layers.iter().map(|layer| &layer["name"])),
        ["figure", "layer1:figure", "layer2:figure"]
    );
    assert!(layers.iter().all(|layer| layer["grid"]["count"] == json!([4, 3])));
}

#[test]
fn children_in_other_layers_follow_every_step_on_their_parents() {
    let advised = advise(&figures(json!([
        { "frame": "still" },
        { "set": { "node": "figure#5", "position": [24, 24], "rotation": 20, "color": "#ff0000" } },
        { "set": { "node": "figure#0", "z": 3 } },
        { "remove": "figure#7" },
        { "add": { "parent": "figure#1", "sprites": [dot("badge", "c", [6, 0])] } },
        { "frame": "moved" },
        { "set": { "node": "figure", "scale": 0.75 } },
        { "set": { "node": "figure#2", "visible": false } },
        { "frame": "small" },
    ])));
    assert_eq!(advised.calls(), [36 + 33 + 30, 9]);
}

#[test]
fn one_overlap_in_one_frame_holds_back_only_the_sprite_that_has_it() {
    let row = Value::from_iter(
        (0..8).map(|at| dot(&format!("s{at}"), ["a", "b"][at as usize % 2], [4 + 7 * at, 8])),
    );
    assert_eq!(advise(&flat(row.clone(), json!([]))).calls(), [8, 2]);
    // s2 now covers s1, and s3 covers s2.
    let steps = json!([
        { "frame": "apart" }, { "set": { "node": "s2", "position": [13, 8] } }, { "frame": "left" },
        { "set": { "node": "s2", "position": [23, 8] } }, { "frame": "right" },
    ]);
    let advised = advise(&flat(row, steps));
    assert_eq!(
        (advised.calls(), advised.kinds()),
        ([24, 9], vec!["reorder".into(), "reorder!".into()])
    );
    let risky = &advised.suggestions()[1];
    assert_eq!(
        [&risky["saves"], &risky["pixels_changed"], &risky["applied"]],
        [&json!(3), &json!(4), &json!(false)]
    );
}

#[test]
fn nothing_passes_a_custom_command_or_leaves_a_clip() {
    let pair = |stem: &str, y| {
        [dot(&format!("{stem}a"), "a", [8, y]), dot(&format!("{stem}b"), "b", [16, y])]
    };
    let four =
        |stem: &str, y| [pair(&format!("{stem}0"), y), pair(&format!("{stem}1"), y + 6)].concat();
    let clip = json!({ "clip": {}, "stencil": [{ "color_rect": { "size": [15, 48] } }], "children": four("in", 30) });
    let all =
        [four("x", 4), vec![json!({ "custom_command": {} })], four("y", 16), vec![clip]].concat();
    assert_eq!(advise(&flat(all.into(), json!([]))).calls(), [13, 7]);
}

#[test]
fn unnamed_nodes_are_reported_by_their_numbers_and_stay_unnamed() {
    let unnamed = |state: &str, x| with(dot("", state, [x, 8]), json!({ "name": null }));
    let steps = json!([{ "set": { "node": "sprite#2", "scale": 1.5 } }]);
    let advised =
        advise(&flat(json!([unnamed("a", 8), unnamed("b", 18), unnamed("a", 28)]), steps));
    assert_eq!(
        (advised.calls(), &advised.suggestions()[0]["objects"]),
        ([3, 2], &json!(["sprite#1"]))
    );
    assert!(advised.written["sprites"][1]["name"].is_null());
}

#[test]
fn overlapping_textures_and_a_font_are_packed_into_a_sheet_beside_the_scene() {
    let label = json!({ "position": [30, 8], "bitmap_label": { "font": "ui", "text": "AV" } });
    let turned = json!({ "sprite": { "sheet": "old", "frame": "flag.png", "flip_x": true }, "position": [20, 12] });
    let sprites =
        json!([plain("p", "a", 28, json!({})), turned, label, plain("q", "b", 30, json!({}))]);
    let project = Project::with(&[(
        "s.json",
        with(
            flat(sprites, json!([])),
            json!({
                "fonts": { "ui": { "file": "art/font.fnt", "filter": "nearest" } },
                "sheets": { "old": { "file": "art/sheet2.plist", "filter": "nearest" } },
            }),
        ),
    )]);
    for name in ["font.fnt", "font.png", "sheet2.plist", "turned.png"] {
        project.write(
            &format!("art/{name}"),
            std::fs::read(format!("corpus/sprites/assets/{name}")).unwrap(),
        );
    }
    let advised = advise_on(&project, "s.json");
    assert_eq!((advised.calls(), advised.kinds()), ([4, 1], vec!["pack".into()]));
    assert_eq!(
        advised.written["fonts"]["ui"],
        json!({ "file": "../art/font.fnt", "sheet": "packed", "frame": "ui" })
    );
    assert_eq!(project.files("out/assets").len(), 2);
    // Again, over its own files.
    advise_on(&project, "s.json");
}

#[test]
fn tints_become_colours_and_equal_uniforms_a_state() {
    let row = |more: [Value; 3]| {
        Value::from_iter(
            more.into_iter().zip(0..).map(|(more, at)| plain(&format!("s{at}"), "a", 8 + at, more)),
        )
    };
    let tints =
        ["#ff0000", "#00ff00", "#0000ff"].map(|tint| json!({ "uniforms": { "tint": tint } }));
    let flash = json!([{ "frame": "calm" }, { "set": { "node": "s1", "uniforms": { "tint": "#ffffff" } } }, { "frame": "hit" }]);
    let advised = advise(&flat(row(tints), flash));
    assert_eq!((advised.calls(), advised.kinds()), ([6, 2], vec!["tint_to_color".into()]));
    assert_eq!(advised.written["steps"][1], json!({ "set": { "node": "s1", "color": "#ffffff" } }));

    let wave = |speed| json!({ "shader": { "name": "wave", "stand_in": "position_texture_color" }, "uniforms": { "tint": speed } });
    let advised = advise(&flat(row([wave(2), wave(2), wave(3)]), json!([])));
    assert_eq!((advised.calls(), advised.kinds()), ([3, 2], vec!["share_uniforms".into()]));
}

#[test]
fn edits_that_gain_only_together_are_one_suggestion() {
    let tint = |tint| json!({ "uniforms": { "tint": tint } });
    let sprites =
        json!([plain("p", "a", 8, tint("#ff0000")), plain("q", "b", 9, json!({ "group": true }))]);
    let advised = advise(&flat(sprites, json!([])));
    assert_eq!(
        (advised.calls(), advised.kinds()),
        ([2, 1], vec!["ungroup+tint_to_color+pack".into()])
    );
}

#[test]
fn layers_fill_calls_that_hold_several_textures() {
    let row = (0..12).map(|at| {
        plain(&format!("s{at}"), ["a", "b", "c"][at as usize % 3], 3 + 5 * at, json!({}))
    });
    let advised =
        advise(&with(flat(row.collect(), json!([])), json!({ "limits": { "textures": 2 } })));
    assert_eq!((advised.calls(), &advised.suggestions()[0]["saves"]), ([6, 1], &json!(4)));
}
