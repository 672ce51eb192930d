//! Two scenes' pixels and draw calls.

use std::fmt;

use serde_json::{Value, json};

use crate::check::diff::{FrameDiff, Side};
use crate::report::review::{counted, grouped};

pub(crate) struct DiffReport<'a>(pub &'a [FrameDiff]);

impl DiffReport<'_> {
    pub fn pixels_changed(&self) -> u64 {
        self.0.iter().map(|frame| frame.pixels_changed).sum()
    }

    fn draw_calls(&self) -> [usize; 2] {
        let of = |side: usize| self.0.iter().filter_map(move |frame| frame.sides[side].as_ref());
        [0, 1].map(|side| of(side).map(|side| side.draw_calls).sum())
    }

    pub fn json(&self) -> Value {
        let frame = |frame: &FrameDiff| {
            let each = |value: fn(&Side) -> Value| {
                frame.sides.each_ref().map(|side| side.as_ref().map(value))
            };
            json!({
                "name": each(|side| json!(side.name)),
                "size": each(|side| json!([side.size.width(), side.size.height()])),
                "draw_calls": each(|side| json!(side.draw_calls)),
                "pixels_changed": frame.pixels_changed,
                "largest_change": frame.difference.map(|found| found.largest),
                "first": frame.difference.map(|found| found.first),
            })
        };
        json!({
            "version": 1,
            "same_pixels": self.pixels_changed() == 0,
            "pixels_changed": self.pixels_changed(),
            "draw_calls": self.draw_calls(),
            "frames": Value::from_iter(self.0.iter().map(frame)),
        })
    }

    pub(super) fn headline(&self) -> String {
        let changed = self.0.iter().filter(|frame| frame.pixels_changed > 0).count();
        let pixels = match (changed, self.0.len()) {
            (0, 1) => "The pictures are the same".into(),
            (_, 1) => "The pictures differ".into(),
            (0, all) => format!("All {} frames have the same pixels", grouped(all)),
            (_, all) => {
                format!("The pixels differ in {} of {} frames", grouped(changed), grouped(all))
            }
        };
        format!("{pixels}, with {}.", calls(self.draw_calls()))
    }
}

impl fmt::Display for DiffReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|frame| writeln!(f, "{}", line(frame)))?;
        f.write_str(&self.headline())
    }
}

pub(super) fn line(frame: &FrameDiff) -> String {
    let (a, b) = match &frame.sides {
        [Some(a), Some(b)] => (a, b),
        [Some(only), _] => return format!("Frame {:?} is only in the first scene", only.name),
        [_, Some(only)] => return format!("Frame {:?} is only in the second scene", only.name),
        [None, None] => return String::new(),
    };
    let names = match a.name == b.name {
        true => format!("Frame {:?}", a.name),
        false => format!("Frames {:?} and {:?}", a.name, b.name),
    };
    let pixels = match frame.difference {
        _ if a.size != b.size => format!("the sizes are {} and {}", a.size, b.size),
        Some(difference) => difference.to_string(),
        None => "no pixel differs".into(),
    };
    format!("{names}: {pixels}; {}", calls([a.draw_calls, b.draw_calls]))
}

fn calls([first, second]: [usize; 2]) -> String {
    match first == second {
        true => format!("{} in each", counted(first, "draw call")),
        false => format!("{} and then {}", counted(first, "draw call"), grouped(second)),
    }
}
