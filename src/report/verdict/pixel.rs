//! The story of one pixel, for people and as JSON.

use serde_json::{Value, json};

use super::{describe, ranges_json, source_json};
use crate::{
    check::oracle::{ColorRange, PixelStatus, hex, text::ranges_text},
    draw::{Blend, DrawList, State},
    raster::{
        Frame,
        reference::{Event, Fate, observe},
    },
};

/// Every fragment that the reference rasterizer made at one pixel.
pub(crate) struct PixelStory<'a> {
    list: &'a DrawList,
    pixel: [u32; 2],
    events: Vec<Event>,
    /// The pixel in the finished picture.
    shown: [u8; 4],
    /// A profile's name, and what it lets another backend show there. No range means any colour.
    pub allowed: Option<(String, Vec<ColorRange>)>,
    /// What another backend did show, and how that was judged.
    pub seen: Option<([u8; 4], PixelStatus)>,
}

impl<'a> PixelStory<'a> {
    /// `None` if the pixel is outside the frame.
    pub fn new(list: &'a DrawList, x: u32, y: u32) -> Option<Self> {
        list.size().contains(x, y).then_some(())?;
        let (mut frame, mut events) = (Frame::new(), Vec::new());
        observe(list, &mut frame, |event| {
            events.extend((event.x == x && event.y == y).then(|| event.clone()))
        });
        let shown = frame.to_image().get(x, y)?;
        Some(Self { list, pixel: [x, y], events, shown, allowed: None, seen: None })
    }

    pub fn lines(&self) -> Vec<String> {
        let [x, y] = self.pixel;
        let mut lines = vec![format!("({x}, {y}) starts as {}", hex(self.list.clear_codes()))];
        let positions = self.list.sample_positions().collect::<Vec<_>>();
        for (sample, [across, down]) in (0..).zip(&positions) {
            if positions.len() > 1 {
                lines.push(format!("sample {sample}, at ({across}/16, {down}/16):"));
            }
            let before = lines.len();
            for (number, event) in (1..).zip(self.events.iter().filter(|e| e.sample == sample)) {
                let source = self.list.provenance(event.id).as_ref().map(describe);
                lines.push(format!("{number:>3}. {}", source.unwrap_or_default()));
                lines.push(format!("     {} -> {}", self.reason(event), hex(event.stored)));
            }
            if lines.len() == before {
                let place = if positions.len() > 1 { "it" } else { "its centre" };
                lines.push(format!("     no triangle covers {place}"));
            }
        }
        lines.push(format!("the picture shows {}", hex(self.shown)));
        lines.extend(self.allowed.iter().map(|(profile, ranges)| match ranges.is_empty() {
            true => format!("{profile} leaves it unchecked"),
            false => format!("{profile} allows {}", ranges_text(ranges)),
        }));
        lines.extend(self.seen.map(|(color, status)| {
            format!(
                "the image has {}, which is {}",
                hex(color),
                status_name(status).replace('_', " ")
            )
        }));
        lines
    }

    pub fn to_json(&self) -> Value {
        let fragment = |event: &Event| {
            let mut fields = source_json(self.list.provenance(event.id).as_ref());
            let (fate, color) = match event.fate {
                Fate::FailedStencil { .. } => ("failed_stencil", None),
                Fate::FailedDepth { .. } => ("failed_depth", None),
                Fate::Discarded => ("discarded", None),
                Fate::WroteStencil => ("wrote_stencil", None),
                Fate::Drawn { color, .. } => ("drawn", Some(self.codes(color))),
            };
            fields["sample"] = json!(event.sample);
            fields["depth"] = json!(event.depth);
            fields["fate"] = json!(fate);
            fields["reason"] = json!(self.reason(event));
            fields["color"] = json!(color);
            fields["after"] = json!(event.stored);
            fields
        };
        json!({
            "version": 1,
            "pixel": self.pixel,
            "background": self.list.clear_codes(),
            "fragments": self.events.iter().map(fragment).collect::<Vec<_>>(),
            "color": self.shown,
            "allowed": self.allowed.as_ref().map(|(_, ranges)| ranges_json(ranges)),
            "seen": self.seen.map(|(color, _)| color),
            "status": self.seen.map(|(_, status)| status_name(status)),
        })
    }

    fn codes(&self, color: [f32; 4]) -> [u8; 4] {
        self.list.target_space().codes(color.into())
    }

    /// Why a fragment was kept or dropped.
    fn reason(&self, event: &Event) -> String {
        let Some((item, _)) = self.list.locate(event.id) else { return String::new() };
        let (state, depth) = (self.list.state(item), event.depth);
        match event.fate {
            Fate::FailedStencil { stencil } => {
                let (found, wanted) = (stencil & state.stencil.mask, state.stencil.value);
                format!(
                    "dropped: clipped, since the stencil has bits {found:#b} and it needs {wanted:#b}"
                )
            }
            Fate::FailedDepth { against } => {
                format!("dropped: hidden, since its depth {depth} is not less than {against}")
            }
            Fate::Discarded => format!("dropped: {}", discard_rule(state)),
            Fate::WroteStencil => {
                format!("kept: it sets stencil bits {:#b} and no colour", state.stencil.set)
            }
            Fate::Drawn { color, shows } => {
                let effect = match state.blend {
                    _ if !shows => "is wholly transparent",
                    Blend::Replace => "replaces the colour",
                    Blend::Xor => "is combined by exclusive or",
                    _ => "is blended in",
                };
                let written = if state.depth.write {
                    format!(" and writes depth {depth}")
                } else {
                    String::new()
                };
                format!("kept: {} {effect}{written}", hex(self.codes(color)))
            }
        }
    }
}

fn status_name(status: PixelStatus) -> &'static str {
    match status {
        PixelStatus::Unchecked => "unchecked",
        PixelStatus::Legal => "legal",
        PixelStatus::WeaklyChecked => "weakly_checked",
        PixelStatus::Illegal => "illegal",
    }
}

fn discard_rule(state: &State) -> String {
    if let Some(shader) = &state.shader {
        return format!("the shader {:?} discards it", shader.program.name());
    }
    let texel =
        state.texel_alpha_threshold.map(|limit| format!("its texel's alpha is at most {limit}"));
    let alpha = state.alpha_cutoff.map(|cutoff| format!("its alpha is below the cutoff, {cutoff}"));
    texel.into_iter().chain(alpha).collect::<Vec<_>>().join(", or ")
}
