//! The most that readers accept. Each is checked before the memory is allocated.
//!
//! Images and frames are limited by [`Size`](crate::draw::Size).

/// The bytes in any one file: 1 GiB.
pub const FILE_BYTES: u64 = 1 << 30;

/// The bytes in a text file (scene, glTF JSON, OBJ, sheet or font): 512 MiB.
pub const TEXT_BYTES: u64 = 1 << 29;

/// The bytes in the path of a file that a model names.
pub const PATH_BYTES: usize = 4096;

/// The bytes of buffers, geometry and textures that one scene may load: 1.5 GiB. With the 2 GiB
/// that a frame may take to draw, that fits in 4 GB.
pub const DECODED_BYTES: u64 = 3 << 29;

/// The elements of a glTF accessor that has no buffer view, and so costs the file nothing.
pub const UNSTORED_ELEMENTS: usize = 1 << 24;

/// The nodes that one model file may expand to, each collection instance counted.
pub const MODEL_OBJECTS: usize = 1_000_000;

/// The mesh parts that one model file may place, each node and instance counted.
pub const MODEL_PARTS: u64 = 4_000_000;

/// The triangles that one model file may place, each node and instance counted.
pub const MODEL_TRIANGLES: u64 = 250_000_000;

/// The lights that one model file may place.
pub const MODEL_LIGHTS: usize = 1_000;

/// How deep a model file's nodes may nest.
pub const MODEL_DEPTH: usize = 1_000;

/// How deep Tetra3D collection instances may nest.
pub const COLLECTION_DEPTH: usize = 32;

/// The corners of one OBJ face.
pub const FACE_CORNERS: usize = 10_000;

/// An OBJ face with no more corners than this is quick to cut, whatever its shape.
pub(crate) const SMALL_FACE_CORNERS: usize = 64;

/// The squares of the corners of an OBJ file's faces that have over 64, added up.
pub const SQUARED_CORNERS: u64 = 1 << 31;
