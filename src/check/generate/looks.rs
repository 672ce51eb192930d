//! Textures, materials, lights and fog.

use serde_json::{Value, json};

use super::dice::Dice;

pub(super) const TEXTURES: &str = "t0 t1 t2";
pub(super) const MATERIALS: &str = "m0 m1 m2 m3";
pub(super) const BLENDS: &str = "add add subtract multiply average xor destination_out";

/// A table with an entry for each of the words in `names`.
pub(super) fn table(names: &str, mut entry: impl FnMut() -> Value) -> Value {
    names.split_whitespace().map(|name| (name, entry())).collect()
}

pub(super) fn textures(dice: &Dice) -> Value {
    table(TEXTURES, || {
        let [width, height] = dice.pick(&[[1, 1], [2, 2], [2, 2], [4, 2], [3, 3], [4, 4], [5, 1]]);
        let (count, translucent) = (width * height, dice.pick(&[0, 0, 50]));
        let pixels = dice.list(count..=count, |_| dice.color(translucent));
        let mut texture = json!({ "size": [width, height], "pixels": pixels });
        texture["filter"] = dice.word("nearest bilinear");
        dice.maybe(15, &mut texture, "min_filter", || dice.word("nearest bilinear"));
        dice.maybe(40, &mut texture, "wrap", || dice.word("repeat clamp mirror"));
        texture
    })
}

/// Texels in squares of three colours, so that each smaller level differs from the last.
pub(super) fn patches(dice: &Dice, [width, height]: [i32; 2]) -> Value {
    let (translucent, side) = (dice.pick(&[0, 0, 50]), dice.pick(&[1, 2, 3, 4]));
    let colors = [(); 3].map(|()| dice.color(translucent));
    let patch = |at: i32| at % width / side + at / width / side * 2;
    (0..width * height).map(|at| colors[patch(at) as usize % colors.len()].clone()).collect()
}

/// Each is often the one before with one change, or none: only identity then parts them.
pub(super) fn materials(dice: &Dice) -> Value {
    let mut last = material(dice);
    table(MATERIALS, || {
        match dice.below(4) {
            0 => dice.maybe(80, &mut last, "texture", || dice.word(TEXTURES)),
            _ => last = material(dice),
        }
        last.clone()
    })
}

fn material(dice: &Dice) -> Value {
    let mut material =
        json!({ "color": dice.color(25), "shading": dice.word("unlit flat gouraud phong") });
    let mut maybe =
        |percent, key, value: &dyn Fn() -> Value| dice.maybe(percent, &mut material, key, value);
    maybe(40, "texture", &|| dice.word(TEXTURES));
    maybe(40, "cull", &|| dice.word("none none front"));
    maybe(20, "facing", &|| dice.word("normal both light"));
    maybe(15, "blend", &|| dice.word(BLENDS));
    maybe(30, "transparency", &|| dice.word("opaque cutout blend"));
    maybe(8, "texel_alpha_threshold", &|| dice.share());
    maybe(15, "sort", &|| dice.word("front_to_back none"));
    maybe(10, "render_order", &|| dice.within(-1..=1).into());
    maybe(10, "emissive", &|| "#201008".into());
    maybe(20, "shininess", &|| dice.pick(&[1, 4, 16, 64]).into());
    maybe(10, "fogless", &|| true.into());
    maybe(4, "billboard", &|| dice.word("yaw full"));
    material
}

pub(super) fn lights(dice: &Dice) -> Value {
    let direction = || json!([dice.number(-2..=2), dice.number(-2..=2), -dice.number(1..=3)]);
    dice.list(1..=3, |_| {
        let kind = dice.pick(&["ambient", "directional", "directional", "point", "spot"]);
        let mut light = json!({ "color": dice.color(0) });
        if matches!(kind, "directional" | "spot") {
            light["direction"] = direction();
        }
        if matches!(kind, "point" | "spot") {
            light["position"] = dice.numbers([-4..=4, -4..=4, 3..=6]);
            light["falloff"] = dice.word("none inverse_square soft bounded");
            if light["falloff"] == "inverse_square" {
                light["intensity"] = 20.into();
            }
            if light["falloff"] == "bounded" || light["falloff"] == "inverse_square" {
                light["range"] = dice.number(6..=14).into();
            }
        }
        json!({ kind: light })
    })
}

pub(super) fn fog(dice: &Dice) -> Value {
    json!({
        "mode": dice.word("mix mix add subtract fade"),
        "color": dice.color(0),
        "start": dice.number(0..=7),
        "end": dice.number(10..=20),
        "curve": dice.word("linear smooth out_circle in_circle"),
    })
}
