//! An open blob, and what a firmware may change in it.

use alloc::{boxed::Box, vec::Vec};
use core::fmt;

use glam::Affine3;

use super::arrange::{Arranger, Pose};
use super::check::check;
use super::envelope::{self, Error};
use super::frame::{Frame, Staged};
use super::records::Body;
use super::sorter::{self, Sort};
use super::wire::Reader;
use crate::draw::{DrawList, Size};
use crate::raster::fixed::{self, Options, Parts, Pipeline};
use crate::scene::{Camera, Transform};

/// A baked scene, which borrows its meshes, textures and names from the blob.
pub struct BakedScene<'a> {
    staged: Staged<'a>,
    arranger: Arranger,
    options: Options,
    parts: Parts,
}

/// A model or a sprite node of one [`BakedScene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

/// Why a camera cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the camera is unusable: {0}")]
pub struct CameraError(&'static str);

impl<'a> BakedScene<'a> {
    /// Checks a blob, and opens it for these parts of the rasterizer. It needs no alignment.
    #[inline(always)]
    pub fn open(blob: &'a [u8], parts: Parts) -> Result<Self, Error> {
        // Inlined, so that a caller whose parts do not sort never names the sorter.
        Self::open_with(blob, parts, if parts.sorts() { Some(sorter::new()) } else { None })
    }

    fn open_with(
        blob: &'a [u8],
        parts: Parts,
        sorter: Option<Box<dyn Sort>>,
    ) -> Result<Self, Error> {
        let body: Option<Body<'a>> = Reader::whole(envelope::open(blob)?);
        let body = body.ok_or(Error::Invalid { section: "settings" })?;
        check(&body)?;
        let Body { settings, tables } = body;
        let mut list = DrawList::default();
        (list.size, list.background) = (settings.size, settings.background);
        (list.color_space, list.blend_space) = (settings.color_space, settings.blend_space);
        (list.view, list.fog) = (settings.view, settings.fog);
        list.depth_order = settings.depth_order;
        list.lights = exactly(tables.lights.len(), tables.lights.iter());
        list.states = exactly(tables.states.len(), tables.states.iter());
        list.calls.reserve_exact(tables.calls.len() as usize);
        list.items.reserve_exact(tables.pieces.len() as usize);
        let poses = exactly(tables.objects.len(), tables.objects.iter().map(Pose::new));
        let textures = exactly(tables.textures.len(), tables.textures.iter());
        let staged = Staged { list, textures, worn: Vec::new(), tables };
        Ok(Self {
            staged,
            arranger: Arranger::new(poses, sorter),
            options: settings.options,
            parts,
        })
    }

    /// The frame's size.
    pub fn size(&self) -> Size {
        self.staged.list.size
    }

    /// The rasterizer's options, which start as they were baked.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options for the next frame. An interlaced display changes `field` every time.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// The models and sprite nodes that draw anything, and those above them, with their names.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &'a str)> {
        let objects = (0..).zip(self.staged.tables.objects.iter());
        objects.map(|(index, object)| (ObjectId(index), object.name))
    }

    /// The object with this name. It goes through them all, so keep the result.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.objects().find(|&(_, own)| own == name).map(|(id, _)| id)
    }

    /// Where an object stands in its parent. Its children follow it.
    ///
    /// A sprite node's starts as the identity, and acts on its corners as they were baked, in pixels
    /// from the bottom left. So its `position` is an offset.
    pub fn transform_mut(&mut self, id: ObjectId) -> Option<&mut Transform> {
        self.arranger.poses.get_mut(id.0 as usize).map(|pose| &mut pose.transform)
    }

    /// Whether an object and all below it are drawn.
    pub fn visible_mut(&mut self, id: ObjectId) -> Option<&mut bool> {
        self.arranger.poses.get_mut(id.0 as usize).map(|pose| &mut pose.visible)
    }

    /// Where one of an owner's placements stands in it, if that placement draws anything.
    ///
    /// The first call for a placement goes through all the items, and copies its transform to the
    /// heap. From then on the owner is never culled.
    pub fn placement_mut(&mut self, owner: ObjectId, index: u32) -> Option<&mut Affine3> {
        let (moved, key) = (&mut self.arranger.moved, (owner.0, index));
        let at = match moved.binary_search_by_key(&key, |&(key, _)| key) {
            Ok(at) => at,
            Err(at) => {
                let mut pieces = self.staged.tables.pieces.iter();
                let piece = pieces.find(|own| own.object == owner.0 && own.instance == Some(index));
                moved.insert(at, (key, piece?.placement?));
                self.arranger.poses[owner.0 as usize].cullable = false;
                at
            }
        };
        Some(&mut moved[at].1)
    }

    /// Replaces the camera.
    pub fn set_camera(&mut self, camera: &Camera) -> Result<(), CameraError> {
        let (view, list) = (camera.view().map_err(CameraError)?, &mut self.staged.list);
        if !view.world_to_view.is_finite() || !view.view_to_clip(list.size).is_finite() {
            return Err(CameraError("its matrix is too large to be finite"));
        }
        list.view = view;
        if let Some((_, far)) = list.depth_order.buckets.as_mut().filter(|_| view.far.is_finite()) {
            *far = view.far;
        }
        Ok(())
    }

    /// Poses, culls and sorts the objects, and has `pipeline` transform and light their triangles.
    /// The pipeline takes this scene's options, so one can serve several scenes.
    pub fn prepare<'f>(
        &'f mut self,
        pipeline: &'f mut Pipeline,
    ) -> Result<Frame<'f>, fixed::Error> {
        self.arranger.arrange(&mut self.staged, self.options.convention)?;
        *pipeline.options_mut() = self.options;
        Frame::new(&self.staged, pipeline, self.parts)
    }
}

impl fmt::Debug for BakedScene<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BakedScene({}, {} objects)", self.size(), self.arranger.poses.len())
    }
}

/// Collects without the slack that growing leaves.
fn exactly<T>(count: u32, values: impl Iterator<Item = T>) -> Vec<T> {
    let mut all = Vec::with_capacity(count as usize);
    values.for_each(|value| all.push(value));
    all
}
