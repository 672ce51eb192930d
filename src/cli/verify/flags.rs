//! The flags that say how an image is stored and judged, which `verify` and `explain` share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    check::oracle::{
        self, DeviceTraits, EngineProfile, Mask, MipChain, OracleError, Profile, Rules,
        SamplePositions, Verdict,
    },
    cli::{
        common::{Failure, reading, remark_on, warn},
        flags::{FrameFlag, RasterFlags, SceneFlags, argument},
    },
    draw::{DrawList, Image, Size},
    format::{
        framebuffer::{Layout, Origin, PixelFormat},
        input::{DecodeError, LoadError, LoadOptions, decode_image},
        scene_file::{self, Document, Raster},
    },
    raster::{Rasterizer, Renderer},
};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Which frame is judged, and by what.
#[derive(clap::Args, Clone)]
pub(in crate::cli) struct JudgeFlags {
    /// Whose rules apply: gl, vulkan, d3d11, exact, jet, three, pixi, tetra3d, or a JSON file
    /// [default: gl]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Leave out a rectangle, given as X,Y,WxH, or the pixels that are not black in a PNG; may be
    /// repeated
    #[arg(long, value_name = "REGION")]
    mask: Vec<String>,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    storage: StorageFlags,
    #[command(flatten)]
    pub frame: FrameFlag,
    #[command(flatten)]
    pub scene: SceneFlags,
    #[command(flatten)]
    raster: RasterFlags,
    /// Holds the decoded images, which the search for causes would otherwise decode at each load.
    #[arg(skip = LoadOptions { shared_images: Some(Arc::default()), ..LoadOptions::default() })]
    pub(super) sharing: LoadOptions,
}

/// What is known of the device. A trait that is not given may have any legal value.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device")]
pub(in crate::cli) struct DeviceFlags {
    /// Its sub-pixel precision [default: any]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u8).range(4..=32))]
    subpixel_bits: Option<u8>,
    /// Its sub-texel precision [default: any]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u8).range(4..=32))]
    subtexel_bits: Option<u8>,
    /// Its depth buffer's precision [default: any]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u8).range(16..=32))]
    depth_bits: Option<u8>,
    /// Where its four samples lie: standard, flipped or unknown [default: any]
    #[arg(long, value_name = "PATTERN")]
    sample_positions: Option<SamplePositions>,
    /// Where mipmaps come from: exported, generated, omitted or trilinear [default: any]
    #[arg(long, value_name = "SOURCE")]
    mip_chain: Option<MipChain>,
    /// The most anisotropy that mipmapped textures are filtered with [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    anisotropy: Option<u8>,
}

/// How the image is stored. `--half-width` and `--field` apply to it too.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Image")]
struct StorageFlags {
    /// IMAGE is a raw framebuffer: rgba8, bgra8, rgb8, rgb565le or rgb565be
    #[arg(long)]
    format: Option<PixelFormat>,
    /// The bytes from one row to the next [default: no padding]
    #[arg(long, value_name = "BYTES", requires = "format")]
    stride: Option<usize>,
    /// Where the first row lies: top-left or bottom-left [default: top-left]
    #[arg(long, value_name = "CORNER", requires = "format")]
    origin: Option<Origin>,
    /// The PNG holds premultiplied colours, as a raw framebuffer does
    #[arg(long, conflicts_with = "format")]
    premultiplied: bool,
    /// The PNG was saved from an RGB565 target
    #[arg(long, conflicts_with = "format")]
    rgb565: bool,
}

/// A planned frame, and the terms on which an image of it is judged.
pub(in crate::cli) struct Hearing {
    pub frame_name: String,
    /// All the scene's frames.
    pub frame_names: Vec<String>,
    pub list: DrawList,
    pub profile: Profile,
    pub mask: Mask,
    pub rasterizer: Rasterizer,
    /// The image and the verdict on it, if one was given.
    pub judged: Option<(Image, Verdict)>,
}

impl JudgeFlags {
    pub fn profile_name(&self) -> String {
        self.profile.clone().unwrap_or_else(|| Rules::default().to_string())
    }

    /// Runs `work` on as many threads as were asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
        let threads = self.raster.threads.map_or(0, usize::from).min(Renderer::MAX_THREADS);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
    }

    /// The profile, and the options under which it loads a scene whose image has this size.
    pub fn loading(&self, size: Option<Size>) -> Result<(EngineProfile, LoadOptions), Failure> {
        let engine = EngineProfile::load(&self.profile_name(), &reading())?;
        let mut options = self.scene.load_options();
        engine.apply(&mut options);
        options.shared_images.clone_from(&self.sharing.shared_images);
        options.overrides.default_size = size;
        Ok((engine, options))
    }

    /// Loads and plans the scene at `input`, which has `size` if it states none.
    pub fn stage(&self, input: &Path, size: Option<Size>) -> Result<Hearing, Failure> {
        let (engine, options) = self.loading(size)?;
        let reel = scene_file::open(input, &options)?;
        let document = reel.document();
        remark_on(document);
        let named = &self.frame.take(input, &reel)?;
        let list = self.scene.plan(input, named)?;
        let (profile, mask) = (self.judging(engine.profile, document), self.mask(list.size())?);
        let layout = self.storage.layout(&profile);
        let profile = layout.map_or(profile, |layout| profile.with_layout(&layout));
        let (frame_name, rasterizer) = (named.name.to_string(), self.raster.rasterizer(document));
        let frame_names = reel.frame_names().to_vec();
        Ok(Hearing { frame_name, frame_names, list, profile, mask, rasterizer, judged: None })
    }

    /// The same, and judges the image at `shot`.
    pub fn hear(&self, input: &Path, shot: Option<&Path>) -> Result<Hearing, Failure> {
        let stored = shot.map(|path| self.storage.read(path)).transpose()?;
        let size = match &stored {
            Some(Stored::Png(image)) => Some(image.size()),
            _ => None,
        };
        let hearing = self.stage(input, size)?;
        let Hearing { list, profile, mask, frame_name, .. } = &hearing;
        let layout = self.storage.layout(profile);
        let judge = |(stored, path): (Stored, &Path)| {
            let image = match stored {
                Stored::Png(image) => image,
                Stored::Raw(bytes, format) => (layout.unwrap_or(Layout::new(format)))
                    .decode(&bytes, list.size())
                    .map_err(|error| LoadError::invalid(path, error))?,
            };
            match self.on_threads(|| oracle::verify_masked(list, &image, profile, mask))? {
                Ok(verdict) => Ok((image, verdict)),
                Err(error @ OracleError::Size { image, .. }) => Err(Failure::new(format_args!(
                    "{}: {error}; try --size {image}",
                    path.display()
                ))),
                Err(error) => Err(Failure::new(format_args!(
                    "{}: frame {frame_name:?}: {error}",
                    input.display()
                ))),
            }
        };
        let judged = stored.zip(shot).map(judge).transpose()?;
        Ok(Hearing { judged, ..hearing })
    }

    /// The flags that were given, to repeat in another command line.
    pub fn arguments(&self) -> Vec<String> {
        let StorageFlags { format, stride, origin, premultiplied, rgb565 } = self.storage;
        let own = [
            argument("frame", self.frame.frame.as_ref()),
            argument("profile", self.profile.as_ref()),
            argument("format", format),
            argument("stride", stride),
            argument("origin", origin),
            premultiplied.then(|| "--premultiplied".into()),
            rgb565.then(|| "--rgb565".into()),
        ];
        let masks = self.mask.iter().map(|region| argument("mask", Some(region)));
        let others = [self.device.arguments(), self.scene.arguments(), self.raster.arguments()];
        own.into_iter().chain(masks).flatten().chain(others.concat()).collect()
    }

    fn judging(&self, profile: Profile, document: &Document) -> Profile {
        let (mut raster, rules) = (self.raster.clone(), profile.rules);
        if rules == Rules::Jet {
            raster.raster = Some(Raster::Fixed);
        }
        let fixed = match raster.rasterizer(document) {
            Rasterizer::Fixed(options) if matches!(rules, Rules::Exact | Rules::Jet) => {
                Some(options)
            }
            Rasterizer::Fixed(_) => {
                warn(format_args!(
                    "`{rules}` has a GPU's rules; for the fixed-point path give --profile exact or jet"
                ));
                None
            }
            _ => None,
        };
        Profile {
            fixed,
            rgb565: self.storage.rgb565,
            premultiplied: self.storage.premultiplied,
            half_width: raster.half_width.or(fixed.map(|options| options.half_width)) == Some(true),
            field: raster.field.or(fixed.and_then(|options| options.field)),
            ..profile.with_device(&self.device.traits())
        }
    }

    fn mask(&self, frame: Size) -> Result<Mask, Failure> {
        self.mask.iter().try_fold(Mask::default(), |mask, region| {
            let refused = |cause: String| Failure::new(format_args!("--mask {region}: {cause}"));
            if let Some((x, y, size)) = rectangle(region) {
                let outside = || refused(format!("({x}, {y}) is outside the {frame} frame"));
                return frame
                    .contains(x, y)
                    .then(|| mask.with_rectangle(x, y, size))
                    .ok_or_else(outside);
            }
            let path = PathBuf::from(region);
            if path.extension().is_none() && !path.exists() {
                return Err(refused("a region is X,Y,WxH, such as 0,0,80x20, or a PNG".into()));
            }
            match decode_png(&path, &reading().read(&path)?, "")? {
                image if image.size() == frame => Ok(mask.with_image(image)),
                image => Err(refused(format!("it is {}, but the frame is {frame}", image.size()))),
            }
        })
    }
}

impl DeviceFlags {
    pub fn traits(&self) -> DeviceTraits {
        let Self {
            subpixel_bits,
            subtexel_bits,
            depth_bits,
            sample_positions,
            mip_chain,
            anisotropy,
        } = *self;
        DeviceTraits {
            subpixel_bits,
            subtexel_bits,
            depth_bits,
            sample_positions,
            mip_chain,
            anisotropy,
        }
    }

    /// The flags that were given, to repeat in another command line.
    pub fn arguments(&self) -> Vec<String> {
        let arguments = [
            argument("subpixel-bits", self.subpixel_bits),
            argument("subtexel-bits", self.subtexel_bits),
            argument("depth-bits", self.depth_bits),
            argument("sample-positions", self.sample_positions),
            argument("mip-chain", self.mip_chain),
            argument("anisotropy", self.anisotropy),
        ];
        arguments.into_iter().flatten().collect()
    }
}

enum Stored {
    Png(Image),
    /// It cannot be decoded until the scene gives its size.
    Raw(Vec<u8>, PixelFormat),
}

impl StorageFlags {
    fn read(&self, path: &Path) -> Result<Stored, LoadError> {
        let bytes = reading().read(path)?;
        match self.format {
            None => decode_png(path, &bytes, "; for a raw framebuffer, give its --format")
                .map(Stored::Png),
            Some(_) if bytes.starts_with(PNG_SIGNATURE) => {
                Err(LoadError::invalid(path, "this is a PNG, which needs no --format"))
            }
            Some(format) => Ok(Stored::Raw(bytes, format)),
        }
    }

    fn layout(&self, profile: &Profile) -> Option<Layout> {
        self.format.map(|format| Layout {
            format,
            stride: self.stride,
            origin: self.origin.unwrap_or_default(),
            half_width: profile.half_width,
            field: profile.field,
        })
    }
}

fn rectangle(text: &str) -> Option<(u32, u32, Size)> {
    let (x, rest) = text.split_once(',')?;
    let (y, size) = rest.split_once(',')?;
    Some((
        x.trim().parse().ok()?,
        y.trim().parse().ok()?,
        size.trim().replace(',', "x").parse().ok()?,
    ))
}

/// A JPEG would decode too, but its losses would all count as faults.
fn decode_png(path: &Path, bytes: &[u8], advice: &str) -> Result<Image, LoadError> {
    if !bytes.starts_with(PNG_SIGNATURE) {
        return Err(LoadError::invalid(path, format_args!("this is not a PNG{advice}")));
    }
    decode_image(bytes).map_err(|error: DecodeError| LoadError::invalid(path, error))
}
