//! Seeded random scene files.
//!
//! Batchers break at their limits, at ties and where state changes, and even chance would rarely
//! reach those. So values come from small palettes that make neighbours often equal, limits are
//! often tiny, and positions often fall on pixel edges and centres. Every scene is valid.

mod dice;
mod extras;
mod looks;
mod models;
mod sprites;

use serde_json::{Value, json};

use self::dice::Dice;
use crate::format::{export::Feature, json_text};

const SIZES: [[u32; 2]; 7] =
    [[64, 48], [64, 64], [96, 64], [65, 63], [128, 96], [47, 81], [130, 33]];

/// The scene for `seed`, the same on every machine. Of the features that a backend opts in to, it
/// uses only those that `has` allows, and its description names them.
pub(crate) fn scene(seed: u64, has: impl Fn(Feature) -> bool) -> Value {
    let (mut scene, mut used) = (plain_scene(seed), Vec::new());
    for (number, (feature, percent, add)) in (1_u64..).zip(extras::ALL) {
        // Each has dice of its own, so that leaving one out changes nothing else.
        let dice = Dice::new(seed ^ number << 56);
        if has(feature) && dice.chance(percent) {
            let before = scene.clone();
            add(&dice, &mut scene);
            used.extend((scene != before).then(|| format!(", with {feature}")));
        }
    }
    scene["description"] = format!("Random, from seed {seed}{}.", used.concat()).into();
    scene
}

/// Whether `text` is the file that [`scene`] gives for `seed` and some backend, unedited.
pub(crate) fn is_scene(text: &str, seed: u64) -> bool {
    text == json_text::readable(&scene(seed, |feature| text.contains(&format!(", with {feature}"))))
}

fn plain_scene(seed: u64) -> Value {
    let dice = &Dice::new(seed);
    let size = dice.pick(&SIZES);
    let mut scene = json!({ "version": 1, "size": size });
    dice.maybe(25, &mut scene, "color_space", || "linear".into());
    dice.maybe(70, &mut scene, "background", || dice.color(15));
    scene["textures"] = looks::textures(dice);

    let (has_models, has_sprites) =
        dice.pick(&[(true, false), (true, false), (false, true), (true, true)]);
    let mut steps = Vec::new();
    if has_models {
        steps.extend(models::add(dice, &mut scene));
    }
    if has_sprites {
        steps.extend(sprites::add(dice, &mut scene, size));
    }
    // Frames between the edits find what a backend keeps from one frame to the next.
    if !steps.is_empty() && dice.chance(50) {
        steps.insert(dice.below(steps.len()), json!({ "frame": "before" }));
        steps.push(json!({ "frame": "after" }));
    }
    if !steps.is_empty() {
        scene["steps"] = steps.into();
    }
    scene
}
