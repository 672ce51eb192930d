//! The integer rasterizer, for RGB565 displays. It builds without `std`. Start at [`Pipeline`].
//!
//! By the standard convention, all work for a vertex or a pixel is integer. Floating point is left
//! only where a frame's camera and lights, and each item's matrix, are turned into integers. The jet
//! convention has single precision where Jet does.
//!
//! `docs/embedded.md` has the number formats, their ranges, and the memory that a frame takes.

// A frame goes through these in two passes.
//
// Once:      `stage` (lights, fog, states), then `parts` takes each item from its `source`. In
//            `assemble`, `transform`, `clip` and `shard` put its `mesh` on the screen, and `placed`
//            lights it into the `queue`.
// Each band: `replay` has `scan` find each triangle's rows, and `opaque`, `blit` or `fragment` draw
//            them into the `target`.
//
// `jet` has both passes for models under the jet convention, around the same queue and scan.

mod assemble;
mod band;
mod blend;
mod blit;
mod cells;
mod clip;
mod depth;
mod error;
mod extras;
mod fog;
mod fragment;
#[cfg(feature = "hosted")]
mod frame_drawer;
mod interpolate;
mod jet;
mod lanes;
mod layout;
mod light;
mod mesh;
mod number;
mod opaque;
mod options;
mod parts;
mod pipeline;
mod placed;
mod queue;
mod replay;
mod rgb565;
mod scan;
mod shard;
mod source;
mod stage;
mod stamp;
mod target;
mod texture;
mod transform;

pub use band::Band;
pub use error::{Error, MAX_TRIANGLES};
pub use extras::Extra;
pub use options::{ByteOrder, Convention, Field, Options, Texturing, TriangleDepth};
pub use parts::Parts;
pub use pipeline::{Pipeline, Prepared};
pub use rgb565::expand;
#[cfg(feature = "hosted")]
pub(crate) use {
    frame_drawer::FrameDrawer,
    jet::{Build, Outcome},
    rgb565::from_codes,
};
pub(crate) use {
    mesh::{Formats, Indices, Mesh, MeshCache},
    source::Source,
    texture::{Bitmap, Storage},
};
