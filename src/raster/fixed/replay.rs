//! Drawing the queue into one window.

use super::blit::Blit;
use super::fragment::{General, Pass};
use super::number::Each;
use super::opaque::{Opaque, unpack};
use super::parts::Parts;
use super::queue::{CLEAR_STENCIL, KEEP_DEPTH, Paint, Pen, Queue, Triangle};
use super::scan::{FillRule, Point, Rect, Scan};
use super::source::Source;
use super::stage::Stage;
use super::target::{Target, fill};
use crate::draw::{DrawList, TriangleId};

pub(super) struct Replay<'a> {
    pub source: &'a dyn Source,
    pub list: &'a DrawList,
    pub parts: Parts,
    pub stage: &'a Stage,
    pub queue: &'a Queue,
}

impl<'a> Replay<'a> {
    /// Clears the colours and ids, and draws these steps' share of the window.
    pub(super) fn draw(&self, steps: &[u32], target: &mut Target<'_>) {
        fill(target.color, self.stage.background);
        target.ids.fill(TriangleId::NONE);
        let (Rect { top, bottom, .. }, triangles) = (target.window.rect, &self.queue.triangles[..]);
        // Most of a frame's triangles miss any one band, so this test is all that they cost.
        let is_near = |triangle: &Triangle| {
            (i32::from(triangle.rows[0]) < bottom) & (i32::from(triangle.rows[1]) > top)
        };
        if self.queue.is_in_order {
            return triangles
                .iter()
                .filter(|it| is_near(it))
                .for_each(|it| self.draw_one(it, target));
        }
        let mut steps = steps.iter();
        while let Some(&step) = steps.next() {
            match triangles.get(step as usize) {
                Some(triangle) if is_near(triangle) => self.draw_one(triangle, target),
                Some(_) => {}
                None => self.prepare_buffers(step, steps.as_slice(), target),
            }
        }
    }

    #[inline(always)]
    fn draw_one(&self, triangle: &Triangle, target: &mut Target<'_>) {
        let draw = match triangle.paint().rule() {
            FillRule::TopLeft => self.parts.standard.map(|it| it.draw),
            _ => self.parts.jet.map(|it| it.draw),
        };
        draw.into_iter().for_each(|draw| draw(self, triangle, target));
    }

    #[inline(always)]
    pub(super) fn pass(&self, pen: &Pen) -> Pass<'a> {
        let (stage, at) = (self.stage, pen.state as usize);
        Pass { stage, state: &self.list.states()[at], material: &stage.materials[at] }
    }

    /// A step that is no triangle, before the `following` ones.
    #[inline(never)]
    fn prepare_buffers(&self, step: u32, following: &[u32], target: &mut Target<'_>) {
        if step >= CLEAR_STENCIL {
            return target.stencil.iter_mut().for_each(|stored| *stored &= !(step as u8));
        }
        // Copies only the box around the call, so that many small calls stay cheap.
        let (window, queue) = (target.window, self.queue);
        let steps = following.iter().take((step - KEEP_DEPTH) as usize);
        let bounds = steps.filter_map(|&step| queue.triangles.get(step as usize)).map(|triangle| {
            Rect::around(queue.points(triangle), triangle.paint().rule()).within(window.rect)
        });
        let Some(rect) = bounds.filter(|rect| !rect.is_empty()).reduce(Rect::union) else { return };
        let Rect { left, top, right, bottom } = window.samples(rect);
        for start in (top..bottom).map(|row| row as usize * window.stride) {
            let places = start + left as usize..start + right as usize;
            target.earlier_depth[places.clone()].copy_from_slice(&target.depth[places]);
        }
    }
}

/// Draws a triangle of the standard convention, by the loop that its paint names.
pub(super) fn draw_standard(replay: &Replay<'_>, triangle: &Triangle, target: &mut Target<'_>) {
    let (queue, id, paint) = (replay.queue, triangle.id, triangle.paint());
    let (pen, corners) = (queue.pen(triangle), queue.words(triangle, 0));
    let (points, pass) = (corners.each(|[x, y, _, _]| Point { x, y }), replay.pass(pen));
    let [[.., a, value], [.., b, _], [.., c, _]] = corners;
    let (nearness, start) = ([a, b, c], value as u32 as usize);
    let bitmap = || replay.source.texture(pen.item as usize);
    if paint == Paint::Blit && target.ids.is_empty() {
        if id == replay.list.items()[pen.item as usize].first_id {
            Blit::load(queue, start).draw(pass, bitmap(), None, target);
        }
        return;
    }
    let Some(scan) = &Scan::new(points, FillRule::TopLeft, &target.window) else { return };
    let uses_depth = pass.material.uses_depth;
    let opaque = Opaque { id, points, nearness, scan, stage: pass.stage, uses_depth };
    match paint {
        Paint::Solid => opaque.solid(target, value as u16),
        Paint::Smooth => opaque.smooth(target, queue.words(triangle, 3).each(unpack)),
        Paint::Blit => Blit::load(queue, start).draw(pass, bitmap(), Some((scan, id)), target),
        _ => General::new(
            (id, points, nearness),
            target.window,
            pass,
            queue.varyings(start),
            bitmap(),
        )
        .draw(scan, target),
    }
}
