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

/// How Cocos2D ends the names of the files for each kind of screen.
const DENSITY_SUFFIXES: [&str; 5] = ["-hd", "-ipad", "-ipadhd", "-iphone5", "-iphone5hd"];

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
        let dense = self.at_own_density(from, reference);
        (self.find(from, dense.as_deref().unwrap_or(reference)))
            .and_then(|path| self.assets.image(&path, self.sampling.over(sampler), ink))
            .map_err(|error| error.within(from, "texture"))
    }

    /// Cocos2D gives `town-hd.tmx` the image `tiles-hd.png`, though the file says `tiles.png`.
    fn at_own_density(&self, from: &Path, reference: &str) -> Option<String> {
        let own = self.file.file_stem()?.to_str()?;
        let suffix = DENSITY_SUFFIXES.iter().find(|&suffix| own.ends_with(suffix))?;
        let (stem, extension) = reference.rsplit_once('.')?;
        Some(format!("{stem}{suffix}.{extension}")).filter(|dense| !self.lacks(from, dense))
    }

    pub fn warn(&mut self, message: impl Display) {
        self.assets.warnings.push(Warning::new(self.file, message));
    }
}
