//! Random scenes: the promise holds, and the order found is near the best.

use std::collections::BTreeSet;

use super::*;

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn within(&mut self, least: i32, most: i32) -> i32 {
        least + self.below((most - least + 1) as usize) as i32
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }
}

/// Sprite entries, and the names that steps can use.
struct Grower {
    dice: Dice,
    entries: usize,
    /// Those that stand for one node, each with the top entry that it is under.
    singles: Vec<(String, usize)>,
    stems: Vec<(String, usize)>,
}

impl Grower {
    fn content(&mut self) -> Value {
        let (dice, name) = (&mut self.dice, ["a", "b", "c"]);
        let texture = dice.pick(&name);
        match dice.below(12) {
            0 => json!({ "plain": {} }),
            1 | 2 => {
                json!({ "color_rect": { "size": [dice.within(2, 7), 3] }, "color": "#ffff0080" })
            }
            3 => json!({ "sprite": { "texture": texture }, "blend": "add" }),
            4 => {
                json!({ "sprite": { "texture": texture }, "uniforms": { "tint": dice.pick(&["#ff8080", "#80ff80"]) } })
            }
            5 => {
                json!({ "sprite": { "texture": texture }, "uniforms": { "alpha_threshold": 0.6 } })
            }
            6 | 7 => json!({ "sprite": { "texture": texture, "size": [dice.within(3, 8), 4] } }),
            _ => json!({ "sprite": { "texture": texture }, "state": texture }),
        }
    }

    fn entry(&mut self, depth: usize, top: usize, is_copied: bool) -> Value {
        self.entries += 1;
        let (name, mut entry) = (format!("n{}_", self.entries), self.content());
        let dice = &mut self.dice;
        entry["position"] = match depth {
            0 => json!([dice.within(2, 50), dice.within(2, 46)]),
            _ => json!([dice.within(-6, 8), dice.within(-6, 8)]),
        };
        let repeat = json!({ "count": dice.within(2, 3), "offset": [dice.within(3, 12), 1] });
        let rare = [
            ("z", json!(dice.within(-2, 2)), 3),
            ("rotation", json!(dice.within(0, 359)), 6),
            ("scale", json!(1.5), 8),
            ("opacity", json!(0.5), 8),
            ("cascade_opacity", json!(true), 4),
            ("global_order", json!(dice.within(-1, 1)), 16),
            ("group", json!(true), 16),
            ("repeat", repeat, 5),
        ];
        for (key, value, odds) in rare {
            if dice.one_in(odds) {
                entry[key] = value;
            }
        }
        let is_copied = is_copied || entry.get("repeat").is_some();
        if !dice.one_in(5) {
            entry["name"] = name.as_str().into();
            if is_copied { &mut self.stems } else { &mut self.singles }.push((name, top));
        }
        if depth < 2 && dice.one_in(2) {
            if dice.one_in(8) {
                let content = ["plain", "sprite", "color_rect", "state"];
                entry.as_object_mut().unwrap().retain(|key, _| !content.contains(&key.as_str()));
                entry = with(
                    entry,
                    dice.pick(&[
                        json!({ "parallax": {} }),
                        json!({ "clip": {}, "stencil": [{ "color_rect": { "size": [7, 7] } }] }),
                    ]),
                );
            }
            let children = (0..dice.within(1, 3)).map(|_| self.entry(depth + 1, top, is_copied));
            entry["children"] = children.collect();
        }
        entry
    }

    fn forget(&mut self, top: usize) {
        self.singles.retain(|&(_, own)| own != top);
        self.stems.retain(|&(_, own)| own != top);
    }

    /// One that the scene will accept.
    fn step(&mut self) -> Option<Value> {
        let all = [&self.singles[..], &self.stems].concat();
        let (node, top) = self.dice.pick(Some(&all[..]).filter(|all| !all.is_empty())?);
        let (parent, other_top) =
            self.dice.pick(Some(&self.singles[..]).filter(|all| !all.is_empty())?);
        Some(match self.dice.below(9) {
            0 => json!({ "set": { "node": node, "z": self.dice.within(-2, 2) } }),
            1 => json!({ "reorder": { "node": node } }),
            2 => json!({ "set": { "node": node, "visible": self.dice.one_in(2), "opacity": 0.7 } }),
            3 => {
                json!({ "add": { "parent": parent, "sprites": [self.entry(1, other_top, false)] } })
            }
            4 => {
                self.forget(top);
                json!({ "remove": node })
            }
            5 if top != other_top => {
                self.forget(top);
                json!({ "reparent": { "node": node, "parent": parent } })
            }
            _ => {
                json!({ "set": { "node": node, "position": [self.dice.within(0, 30), self.dice.within(0, 30)] } })
            }
        })
    }
}

#[test]
fn random_sprites_keep_their_pixels_and_get_the_promised_calls() {
    let (mut before, mut after, mut kinds) = (0, 0, BTreeSet::new());
    for seed in 0..60 {
        let mut grower =
            Grower { dice: Dice(seed), entries: 0, singles: Vec::new(), stems: Vec::new() };
        let sprites = (0..6).map(|top| grower.entry(0, top, false)).collect();
        let mut steps = Vec::new();
        for frame in 0..seed % 3 {
            steps.extend((0..3).filter_map(|_| grower.step()));
            steps.push(json!({ "frame": frame.to_string() }));
        }
        let scene = flat(sprites, steps.into());
        let advised = advise(&scene);
        // The proof would catch a wrong order, but the search should never propose one as safe.
        for risky in advised.suggestions().iter().filter(|one| one["pixels_changed"] != 0) {
            assert!(
                !risky["actions"][0]["advice"].as_str().unwrap().contains("none overlaps"),
                "{scene}"
            );
        }
        (before, after) = (before + advised.calls()[0], after + advised.calls()[1]);
        kinds.extend(advised.kinds().iter().flat_map(|kinds| kinds.split('+')).map(str::to_owned));
    }
    assert!(3 * after < 2 * before, "{after} of {before} calls are left");
    let expected = ["reorder", "reorder!", "pack", "tint_to_color", "share_uniforms", "ungroup"];
    assert!(expected.iter().all(|&kind| kinds.contains(kind)), "{kinds:?}");
}

#[test]
fn random_models_keep_their_pixels_and_get_the_promised_calls() {
    let (mut before, mut after) = (0, 0);
    for seed in 0..20 {
        let dice = &mut Dice(seed);
        let mut model = |name: String| {
            json!({
                "name": name, "mesh": dice.pick(&["box", "card", "ball", "pane", "tree"]),
                "position": [dice.within(-4, 4), dice.within(-3, 3), dice.within(-2, 2)],
                "rotation": [dice.pick(&[0, 0, 30]), dice.pick(&[0, 0, 17, 90]), 0],
                "color": dice.pick(&["#ffffff", "#80c0ff"]),
            })
        };
        let mut models = Vec::from_iter((0..10).map(|at| model(format!("m{at}"))));
        models[0]["children"] = json!([model("child".into())]);
        let steps = (0..seed % 3).flat_map(|frame| {
            let (node, x) = (format!("m{}", dice.below(10)), dice.within(-4, 4));
            [
                json!({ "set": { "node": node, "position": [x, 1, 0] } }),
                json!({ "frame": frame.to_string() }),
            ]
        });
        let advised = advise(&json!({
            "version": 1, "size": [64, 48], "steps": Value::from_iter(steps), "models": models,
            "camera": dice.pick(&[json!("auto"), json!({ "position": [1, 3, 10] })]),
            "depth": dice.pick(&["per_pixel", "per_pixel", "between_calls", "painter"]),
            "lights": [{ "ambient": { "intensity": 0.3 } }, { "directional": { "direction": [-1, -3, -2] } }],
            "materials": { "a": { "color": "#ff8040" }, "b": { "color": "#ff8040" }, "glass": { "color": "#40ff8080" } },
            "meshes": {
                "box": { "cube": {}, "material": "a" }, "card": { "quad": {}, "material": "b" },
                "ball": { "sphere": { "segments": 6, "rings": 4 }, "material": "a" },
                "pane": { "quad": {}, "material": "glass" },
                "tree": { "parts": [{ "cube": { "size": 0.5 }, "material": "b" }, { "quad": {}, "material": "glass" }] },
            },
        }));
        (before, after) = (before + advised.calls()[0], after + advised.calls()[1]);
    }
    assert!(3 * after < 2 * before, "{after} of {before} calls are left");
}

/// The fewest calls of any order that keeps each overlapping pair as it is.
fn fewest(sprites: &[(usize, [i32; 2])], done: u32, last: Option<usize>) -> u64 {
    let overlap = |a: [i32; 2], b: [i32; 2]| (a[0] - b[0]).abs() < 4 && (a[1] - b[1]).abs() < 4;
    let waiting = || (0..sprites.len()).filter(|at| done >> at & 1 == 0);
    let ready = waiting().filter(|&at| {
        !waiting().any(|earlier| earlier < at && overlap(sprites[earlier].1, sprites[at].1))
    });
    let calls = |at: usize| {
        u64::from(last != Some(sprites[at].0))
            + fewest(sprites, done | 1 << at, Some(sprites[at].0))
    };
    ready.map(calls).min().unwrap_or(0)
}

#[test]
fn on_small_scenes_the_order_is_as_good_as_brute_force_finds() {
    for seed in 0..60 {
        let dice = &mut Dice(seed);
        let sprites = Vec::from_iter(
            (0..8).map(|_| (dice.below(3), [dice.within(4, 14), dice.within(4, 10)])),
        );
        let entries = sprites
            .iter()
            .zip(0..)
            .map(|(&(state, at), number)| dot(&format!("s{number}"), ["a", "b", "c"][state], at));
        let project = Project::with(&[("s.json", flat(entries.collect(), json!([])))]);
        // It can be fewer, where sprites that overlap happen to blend alike in either order.
        let after = project.json("advise s.json --json --threads 1")["after"].as_u64().unwrap();
        assert!(after <= fewest(&sprites, 0, None), "seed {seed}");
    }
}
