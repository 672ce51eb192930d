//! Reading model files and images.

mod accessors;
mod animation;
mod bad_gltf;
mod build;
mod compression;
mod confinement;
mod images;
mod including;
mod lights;
mod limits;
mod materials;
mod mutation;
mod nodes;
mod obj;
mod observe;
mod physical;
mod poses;
mod sectors;
mod subdivision;
mod tetra3d;
