//! One sheet, font or map on its way in, and the files that it may name.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use super::ink::Ink;
use super::library::SpriteAssets;
use super::sampling::{Sampler, Sampling};
use crate::format::input::{LoadError, Root, Warning, folder_of};
use crate::scene::sprite::SpriteTexture;

pub(super) struct Import<'a> {
    pub assets: &'a mut SpriteAssets,
    /// The file that the user named.
    pub file: &'a Path,
    pub sampling: Sampling,
    root: Root,
}

impl<'a> Import<'a> {
    /// `noun` is what `file` is.
    pub fn new(
        assets: &'a mut SpriteAssets,
        (file, noun): (&'a Path, &'static str),
        sampling: Sampling,
    ) -> Result<Self, LoadError> {
        let options = &assets.options;
        let root = Root::new(&*options.files, file, options.asset_root.as_deref())?.of(noun);
        Ok(Self { assets, file, sampling, root })
    }

    /// The file that `from` names as `reference`, if that is somewhere that may be read.
    pub fn find(&self, from: &Path, reference: &str) -> Result<PathBuf, LoadError> {
        let files = &*self.assets.options.files;
        let path = self.root.find(files, folder_of(from), reference)?;
        self.root.admit(files, &path).map(|()| path)
    }

    /// Whether `reference` certainly leads to nothing.
    pub fn lacks(&self, from: &Path, reference: &str) -> bool {
        let files = &*self.assets.options.files;
        self.root
            .find(files, folder_of(from), reference)
            .is_ok_and(|at| !self.root.holds(files, &at))
    }

    /// The image that `from` names as `reference`. `sampler` is what the file asks for.
    pub fn image(
        &mut self,
        from: &Path,
        reference: &str,
        sampler: Sampler,
        ink: Ink,
    ) -> Result<SpriteTexture, LoadError> {
        (self.find(from, reference))
            .and_then(|path| self.assets.image(&path, self.sampling.over(sampler), ink))
            .map_err(|error| error.within(from, "texture"))
    }

    pub fn warn(&mut self, message: impl Display) {
        self.assets.warnings.push(Warning::new(self.file, message));
    }
}
