//! Colours, sizes, and numbers with a range.

use glam::Vec3;
#[cfg(test)]
use {
    schemars::{JsonSchema, Schema, SchemaGenerator, json_schema},
    std::borrow::Cow,
};

use crate::draw::{self, ColorSpace};
use crate::format::input::{self, ErrorKind};
use crate::format::scene_file::json::{
    At, Fault, Kind, OrFault, Read, Reader, Result, choice, excerpt, number, read_choice,
};
use crate::raster::fixed::expand;

pub const BRIGHTEST_CHANNEL: f32 = 16.0;

choice! {
    /// Left to refrast.
    Auto(()) {
        "auto" => (),
    }
}

number! {
    /// A number above zero.
    Positive(f32): "a number above 0", |x| x > 0.0, { "type": "number", "exclusiveMinimum": 0 };
    /// Zero or more.
    NonNegative(f32): "a number from 0 up", |x| x >= 0.0, { "type": "number", "minimum": 0 };
    /// From zero to one.
    Share(f32): "a number from 0 to 1", |x| (0.0..=1.0).contains(&x),
        { "type": "number", "minimum": 0, "maximum": 1 };
    /// One or more.
    Count(u32): "a whole number from 1 up", |n| n > 0, { "type": "integer", "minimum": 1 };
    /// A channel may pass 1 to brighten, but not so far that 0 to 255 could have been meant.
    Channel(f32): "a channel from 0 to 16, where 1 is full intensity",
        |x| (0.0..=BRIGHTEST_CHANNEL).contains(&x), { "type": "number", "minimum": 0, "maximum": 16 };
}

/// Gives the schema of a type that has a reader of its own.
macro_rules! described {
    ($name:ident, $($inline:ident,)? |$generator:pat_param| $schema:tt) => {
        #[cfg(test)]
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                stringify!($($inline)?) == "inline"
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

/// The format's version, which is known to be 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Version;

impl Read for Version {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        match u32::read(reader)? {
            1 => Ok(Self),
            other => {
                let cause = format_args!("unknown version {other}: this refrast reads version 1");
                Err(Fault { kind: ErrorKind::Unsupported, ..at.fault(cause) })
            }
        }
    }
}

described!(Version, inline, |_| { "type": "integer", "const": 1 });

/// A preprocessor's switch: 0 or 1, or `false` or `true`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flag(pub bool);

impl Read for Flag {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        match reader.kind() {
            Kind::Bool => bool::read(reader).map(Self),
            _ => match u32::read(reader)? {
                value @ 0..=1 => Ok(Self(value == 1)),
                other => at.fail(format_args!("a switch is 0 or 1, not {other}")),
            },
        }
    }
}

described!(Flag, inline, |_| { "enum": [0, 1, false, true] });

/// A [`Flag`] that is known to be off.
#[derive(Clone, Copy, Debug)]
pub struct Off;

impl Read for Off {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (at, Flag(on)) = (reader.offset(), Flag::read(reader)?);
        let cause = "refrast does not draw what this switch turns on, so it has to be 0";
        if on { Err(Fault { kind: ErrorKind::Unsupported, ..at.fault(cause) }) } else { Ok(Self) }
    }
}

described!(Off, inline, |_| { "enum": [0, false] });

/// The samples in each pixel.
#[derive(Clone, Copy, Debug)]
pub struct Samples(pub draw::Samples);

impl Read for Samples {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (at, count) = (reader.offset(), u32::read(reader)?);
        let samples = draw::Samples::new(count).map(Self);
        samples.ok_or_else(|| at.fault(format_args!("a pixel has 1 or 4 samples, not {count}")))
    }
}

described!(Samples, inline, |_| { "type": "integer", "enum": [1, 4] });

/// A colour with straight alpha.
#[derive(Clone, Copy, Debug)]
pub enum Color {
    /// What it shows as, in either colour space.
    Codes([u8; 4]),
    /// Channels that are used as they are.
    Working([f32; 4]),
}

impl Color {
    pub const WHITE: Self = Self::Codes([255; 4]);
    pub const BLACK: Self = Self::Codes([0, 0, 0, 255]);

    pub fn in_space(self, space: ColorSpace) -> draw::Color {
        match self {
            Self::Codes(codes) => space.color(codes),
            Self::Working(channels) => channels.into(),
        }
    }

    pub fn rgb(self, space: ColorSpace) -> Vec3 {
        let color = self.in_space(space);
        Vec3::new(color.r, color.g, color.b)
    }

    pub fn codes(self, space: ColorSpace) -> [u8; 4] {
        match self {
            Self::Codes(codes) => codes,
            Self::Working(channels) => space.codes(channels.into()),
        }
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl Read for Color {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        const FORMS: &str = "a colour: \"#rrggbb\", \"#rrggbbaa\", or a list of 3 or 4 channels";
        let at = reader.offset();
        if reader.kind() == Kind::List {
            return match Vec::<Channel>::read(reader)?[..] {
                [r, g, b] => Ok(Self::Working([r.0, g.0, b.0, 1.0])),
                [r, g, b, a] if a.0 <= 1.0 => Ok(Self::Working([r.0, g.0, b.0, a.0])),
                [_, _, _, a] => at.fail(format_args!("alpha is at most 1, not {}", a.0)),
                _ => at.fail(format_args!("expected {FORMS}")),
            };
        }
        let text = reader.string(FORMS)?;
        let fault = || at.fault(format_args!("expected {FORMS}, found \"{}\"", excerpt(&text)));
        hex_codes(&text).or_else(|| rgb565_codes(&text)).map(Self::Codes).ok_or_else(fault)
    }
}

/// The codes that `#rrggbb` or `#rrggbbaa` stands for.
pub(crate) fn hex_codes(text: &str) -> Option<[u8; 4]> {
    let digits = text.strip_prefix('#').filter(|d| d.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value << 8 | 0xff).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}

/// The codes that an RGB565 value such as `0xf800` stands for.
fn rgb565_codes(text: &str) -> Option<[u8; 4]> {
    let digits =
        text.strip_prefix("0x").filter(|digits| digits.len() == 4 && !digits.starts_with('+'))?;
    let [r, g, b] = expand(u16::from_str_radix(digits, 16).ok()?);
    Some([r, g, b, u8::MAX])
}

described!(Color, |generator| {
    "description": "`#rrggbb`, `#rrggbbaa` or RGB565's `0xhhhh` as it shows, or 3 or 4 channels \
        in the working colour space, where 1 is full intensity. Alpha is straight.",
    "anyOf": [
        { "type": "string", "pattern": "^(#[0-9a-fA-F]{6}|#[0-9a-fA-F]{8}|0x[0-9a-fA-F]{4})$" },
        {
            "type": "array",
            "items": generator.subschema_for::<Channel>(),
            "minItems": 3,
            "maxItems": 4,
        },
    ],
});

/// The size of a frame or an image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size(pub draw::Size);

impl Read for Size {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        let [width, height] = Read::read(reader)?;
        draw::Size::new(width, height).map(Self).or_fault(at)
    }
}

described!(Size, |_| {
    "description": "A width and a height in pixels.",
    "type": "array",
    "items": { "type": "integer", "minimum": 1, "maximum": draw::Size::MAX_SIDE },
    "minItems": 2,
    "maxItems": 2,
});

/// A generator's vector, which serves both trees: z may be left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vector(pub Vec3);

impl Read for Vector {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        match Vec::read(reader)?[..] {
            [x, y] => Ok(Self(Vec3::new(x, y, 0.0))),
            [x, y, z] => Ok(Self(Vec3::new(x, y, z))),
            _ => at.fail("expected a list of 2 or 3 numbers"),
        }
    }
}

described!(Vector, |_| {
    "description": "x, y and z. Without z, it is 0.",
    "type": "array",
    "items": { "type": "number" },
    "minItems": 2,
    "maxItems": 3,
});

/// A far plane's distance, which JSON's numbers cannot make infinite.
#[derive(Clone, Copy, Debug)]
pub struct Distance(pub f32);

impl Read for Distance {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        match reader.kind() {
            Kind::String => read_choice(reader, &["infinite"]).map(|_| Self(f32::INFINITY)),
            _ => f32::read(reader).map(Self),
        }
    }
}

described!(Distance, |_| { "anyOf": [{ "type": "number" }, { "const": "infinite" }] });

/// One of a model file's scenes, cameras or animations.
#[derive(Clone, Debug)]
pub struct Choice(pub input::Choice);

impl Read for Choice {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self(match reader.kind() {
            Kind::Number => input::Choice::Index(u32::read(reader)? as usize),
            _ => input::Choice::Name(reader.string("a name or an index")?.into_owned()),
        }))
    }
}

described!(Choice, |_| {
    "description": "A name, or an index from 0.",
    "anyOf": [{ "type": "string" }, { "type": "integer", "minimum": 0 }],
});

/// What a glTF file's lights are multiplied by.
#[derive(Clone, Copy, Debug)]
pub struct Exposure(pub input::Exposure);

impl Read for Exposure {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self(match reader.kind() {
            Kind::String => Auto::read(reader).map(|_| input::Exposure::Auto)?,
            _ => input::Exposure::Factor(NonNegative::read(reader)?.0),
        }))
    }
}

described!(Exposure, |_| { "anyOf": [{ "type": "number", "minimum": 0 }, { "const": "auto" }] });

/// A value for a shader.
#[derive(Clone, Debug)]
pub enum Uniform {
    Numbers(Vec<f32>),
    Color(Color),
}

impl Read for Uniform {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        match reader.kind() {
            Kind::String => Color::read(reader).map(Self::Color),
            Kind::List => Vec::read(reader).map(Self::Numbers),
            _ => f32::read(reader).map(|number| Self::Numbers(vec![number])),
        }
    }
}

described!(Uniform, |generator| {
    "description": "A number, a list of numbers, or a colour, which is four numbers.",
    "anyOf": [
        { "type": "number" },
        { "type": "array", "items": { "type": "number" } },
        generator.subschema_for::<Color>(),
    ],
});

/// A short form and a full one, told apart by the kind of the JSON value.
#[derive(Clone, Debug)]
pub enum Either<Short, Full> {
    /// A number, a string or a boolean.
    Short(Short),
    /// An object or a list.
    Full(Full),
}

impl<Short: Default, Full> Default for Either<Short, Full> {
    fn default() -> Self {
        Self::Short(Short::default())
    }
}

impl<Short: Read, Full: Read> Read for Either<Short, Full> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        match reader.kind() {
            Kind::Object | Kind::List => Full::read(reader).map(Self::Full),
            _ => Short::read(reader).map(Self::Short),
        }
    }
}

#[cfg(test)]
impl<Short: JsonSchema, Full: JsonSchema> JsonSchema for Either<Short, Full> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}_or_{}", Short::schema_name(), Full::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [generator.subschema_for::<Short>(), generator.subschema_for::<Full>()]
        })
    }
}

/// The name of something that is defined elsewhere in the file, or a path.
pub type Ref = At<String>;
