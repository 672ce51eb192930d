//! `scene.json`, baked and drawn in bands onto a display that hashes what it is sent. The hashes
//! must be those of the frames that the host plans from the scene file.

#![no_std]

mod display;

/// What `ci/firmware --bake` wrote.
#[rustfmt::skip]
mod baked {
    pub mod depth_buffer;
    pub mod painter;
}

use core::fmt;

use embedded_graphics_core::Drawable;
use refrast::baked::{BakedScene, ObjectId};
use refrast::glam::Vec3;
use refrast::raster::fixed::{self, Field, Pipeline};
use refrast::scene::rotation_degrees;

use display::{HashingDisplay, WIDTH};

/// How many frames the demonstration has.
pub const FRAMES: u32 = 4;

const BAND_ROWS: usize = 16;
/// The most triangles that show at once. A queue that grows doubles, and leaves holes in the heap.
const QUEUED_TRIANGLES: u32 = 580;

pub enum Error {
    Blob(refrast::baked::Error),
    NoCarousel,
    Frame(fixed::Error),
}

pub type Fallible<T> = Result<T, Error>;

/// All that lasts from frame to frame.
pub struct Demo {
    scene: BakedScene<'static>,
    carousel: ObjectId,
    pipeline: Pipeline,
}

/// What became of one frame.
pub struct Shown {
    pub hash: u32,
    pub triangles: usize,
    /// The placement under a point of the screen.
    pub touched: Option<u32>,
}

impl Demo {
    /// The scene of frames 0 and 1 has a depth buffer. That of the rest is drawn as a Jet port's is.
    pub fn starting_at(frame: u32) -> Fallible<Self> {
        let open = if frame < 2 { baked::depth_buffer::open } else { baked::painter::open };
        let scene = open().map_err(Error::Blob)?;
        let carousel = scene.find("carousel").ok_or(Error::NoCarousel)?;
        let mut pipeline = Pipeline::default();
        pipeline.reserve(QUEUED_TRIANGLES);
        Ok(Self { scene, carousel, pipeline })
    }

    pub fn show(&mut self, frame: u32) -> Fallible<Shown> {
        if let Some(transform) = self.scene.transform_mut(self.carousel) {
            transform.rotation = rotation_degrees(Vec3::Y * 7.0 * frame as f32);
        }
        if let Some(field) = &mut self.scene.options_mut().field {
            *field = Field::of_frame(frame);
        }
        let mut prepared = self.scene.prepare(&mut self.pipeline).map_err(Error::Frame)?;
        let (mut display, mut buffer) =
            (HashingDisplay::default(), [0; WIDTH as usize * BAND_ROWS]);
        while let Some(band) = prepared.next_band(&mut buffer).map_err(Error::Frame)? {
            let Ok(()) = band.draw(&mut display);
        }
        let touched = prepared.pick(166, 160).and_then(|hit| hit.instance);
        Ok(Shown { hash: display.hash(), triangles: prepared.queued_triangles(), touched })
    }
}

/// Hands each frame's number, and the demonstration that can show it, to `show`.
pub fn run(mut show: impl FnMut(u32, &mut Demo) -> Fallible<()>) -> Fallible<()> {
    for first in (0..FRAMES).step_by(2) {
        let mut demo = Demo::starting_at(first)?;
        (first..first + 2).try_for_each(|frame| show(frame, &mut demo))?;
    }
    Ok(())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blob(error) => error.fmt(f),
            Self::NoCarousel => f.write_str("the scene has no carousel"),
            Self::Frame(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hash {:08x}, {} triangles, touched ", self.hash, self.triangles)?;
        match self.touched {
            Some(placement) => write!(f, "placement {placement}"),
            None => f.write_str("nothing"),
        }
    }
}
