//! Two scenes side by side, coloured by draw call, as one HTML file without scripts.

use base64::{Engine, engine::general_purpose::STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{AdviceReport, DiffReport, diff, figures, object_lines};
use crate::check::diff::{Drawn, FrameDiff};
use crate::check::golden::difference_image;
use crate::draw::Image;
use crate::format::output::{Compression, encode_png};
use crate::report::review::{View, counted, printable};

/// How many frames have pictures, of those whose pixels differ and of the others.
const MOST_FRAMES: usize = 12;

/// The frames of a page, which are added as they are drawn.
pub(crate) struct Page {
    /// What the two scenes are called.
    labels: [String; 2],
    /// Those whose pixels differ, and the others.
    frames: [Vec<Markup>; 2],
    left_out: usize,
}

impl Page {
    pub fn new(labels: [String; 2]) -> Self {
        Self { labels, frames: Default::default(), left_out: 0 }
    }

    pub fn add(&mut self, frame: &FrameDiff, sides: [Option<Drawn>; 2]) {
        let shown = &mut self.frames[usize::from(frame.pixels_changed == 0)];
        if shown.len() == MOST_FRAMES {
            self.left_out += 1;
            return;
        }
        let images = sides.map(|side| side.map(|side| side.frame.to_image()));
        shown.push(html! {
            section {
                h3 { (diff::line(frame)) }
                div.pair {
                    @for (label, side) in self.labels.iter().zip(sides) {
                        @if let Some(Drawn { list, frame }) = side {
                            @let calls = counted(list.calls().len(), "draw call");
                            (figure(&View::DrawCalls.image(list, frame), &format!("{label}: {calls}, a colour for each")))
                        }
                    }
                    @for (label, image) in self.labels.iter().zip(&images) {
                        @if let Some(image) = image { (figure(image, &format!("{label}: the picture"))) }
                    }
                    @if let (true, [Some(a), Some(b)]) = (frame.pixels_changed > 0, &images) {
                        (figure(&difference_image(a, b), "The pixels that differ, from yellow to red"))
                    }
                }
            }
        });
    }

    pub fn of_advice(&self, scene: &str, advice: &AdviceReport) -> String {
        let body = html! {
            @for (heading, suggestions) in advice.sorts() {
                h2 { (heading) }
                ol {
                    @for suggestion in suggestions {
                        li {
                            b { (figures(suggestion)) }
                            @for (at, action) in suggestion.actions.iter().enumerate() {
                                p { @if at > 0 { "Then: " } (action.advice) }
                                ul { @for line in object_lines(action) { li { code { (line) } } } }
                            }
                        }
                    }
                }
            }
            p.note { (advice.scope()) }
        };
        self.whole(&format!("advise: {scene}"), &advice.headline(), body)
    }

    pub fn of_diff(&self, diff: &DiffReport) -> String {
        let [first, second] = &self.labels;
        self.whole(&format!("diff: {first} and {second}"), &diff.headline(), html! {})
    }

    fn whole(&self, title: &str, headline: &str, body: Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                    link rel="icon" href="data:,";
                    title { "refrast " (title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    p.note { "refrast " (title) }
                    h1 { (headline) }
                    (body)
                    h2 { "Frames" }
                    @for frame in self.frames.iter().flatten() { (frame) }
                    @if self.left_out > 0 { p.note { "Not shown: " (counted(self.left_out, "further frame")) "." } }
                }
            }
        };
        printable(&page.into_string().replace("\r\n", "\n"))
    }
}

fn figure(image: &Image, caption: &str) -> Markup {
    let png = STANDARD.encode(encode_png(image, false, Compression::Fast));
    html! {
        figure {
            img src={ "data:image/png;base64," (png) } alt=(caption);
            figcaption { (caption) }
        }
    }
}
