//! Typed reads of glTF accessors: strided, normalized, quantized and sparse.

use std::{borrow::Cow, fmt::Display};

use super::{
    file::File,
    json::{self, Int, Shape},
};
use crate::format::input::{LoadError, limits};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(file: &File, code: Int, at: impl Display) -> Result<Self, LoadError> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(file.invalid(at, format_args!("{code} is not a component type"))),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that a normalized accessor reads as 1.
    fn one(self) -> f32 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }
}

/// Which of an accessor's elements to read.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    All,
    /// These, which ascend and are in range.
    Only(&'a [u32]),
}

/// `count` elements of `width` components. Every one of them lies within `bytes`.
struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: Component,
    width: usize,
    count: usize,
}

impl<'a> Elements<'a> {
    /// Elements that are all zero.
    fn zeros(component: Component, width: usize, count: usize) -> Self {
        Self { bytes: Cow::Borrowed(&[0; 64]), stride: 0, component, width, count }
    }

    /// The same layout, read from a buffer view.
    fn in_view(
        self,
        file: &'a File,
        view: Int,
        offset: Int,
        at: impl Display + Copy,
    ) -> Result<Self, LoadError> {
        let (bytes, stride) = file.view(view, at)?;
        let size = self.component.bytes() * self.width;
        let stride = stride.unwrap_or(size);
        if stride < size {
            let cause = format!("its elements take {size} bytes, but the stride is {stride}");
            return Err(file.invalid(at, cause));
        }
        let span = (self.count as u64).checked_sub(1).map(|n| n * stride as u64 + size as u64);
        let (end, length) = (u64::from(offset.0) + span.unwrap_or(0), bytes.len());
        if end > length as u64 {
            let cause = format!("it ends at byte {end}, but buffer view {view} has {length}");
            return Err(file.invalid(at, cause));
        }
        Ok(Self { bytes: Cow::Borrowed(&bytes[offset.get()..]), stride, ..self })
    }

    /// The chosen elements, with `fill` in any component that they lack.
    fn gather<T: Copy, const N: usize, const BYTES: usize>(
        &self,
        rows: Rows,
        fill: T,
        convert: impl Fn([u8; BYTES]) -> T,
    ) -> Vec<[T; N]> {
        let bytes = &self.bytes[..];
        let element = |row: usize| {
            let components = bytes[row * self.stride..][..self.width * BYTES].as_chunks().0;
            std::array::from_fn(|i| components.get(i).map_or(fill, |&stored| convert(stored)))
        };
        match rows {
            Rows::All => (0..self.count).map(element).collect(),
            Rows::Only(rows) => rows.iter().map(|&row| element(row as usize)).collect(),
        }
    }

    fn floats<const N: usize>(&self, rows: Rows, normalized: bool, fill: f32) -> Vec<[f32; N]> {
        let one = self.component.one();
        let scale = |value: f32| if normalized { (value / one).max(-1.0) } else { value };
        match self.component {
            Component::I8 => self.gather(rows, fill, |b| scale(i8::from_le_bytes(b).into())),
            Component::U8 => self.gather(rows, fill, |b| scale(u8::from_le_bytes(b).into())),
            Component::I16 => self.gather(rows, fill, |b| scale(i16::from_le_bytes(b).into())),
            Component::U16 => self.gather(rows, fill, |b| scale(u16::from_le_bytes(b).into())),
            Component::U32 => self.gather(rows, fill, |b| scale(u32::from_le_bytes(b) as f32)),
            Component::F32 => self.gather(rows, fill, f32::from_le_bytes),
        }
    }

    /// Single unsigned integers, or `None` for any other type.
    fn integers(&self) -> Option<Vec<[u32; 1]>> {
        match self.component {
            Component::U8 => Some(self.gather(Rows::All, 0, |[byte]| byte.into())),
            Component::U16 => Some(self.gather(Rows::All, 0, |b| u16::from_le_bytes(b).into())),
            Component::U32 => Some(self.gather(Rows::All, 0, u32::from_le_bytes)),
            _ => None,
        }
    }
}

/// An accessor whose layout has been checked against its buffers.
pub(super) struct Accessor<'a> {
    file: &'a File<'a>,
    index: Int,
    dense: Elements<'a>,
    /// Which elements are replaced, and by what.
    sparse: Option<(Vec<[u32; 1]>, Elements<'a>)>,
    normalized: bool,
    lacking_alpha: f32,
}

impl<'a> Accessor<'a> {
    pub fn new(file: &'a File, index: Int, at: impl Display) -> Result<Self, LoadError> {
        let (mut accessor, json) = Self::declared(file, index, at)?;
        let at = format_args!("accessors[{index}]");
        if let Some(view) = json.buffer_view {
            accessor.dense = accessor.dense.in_view(file, view, json.byte_offset, at)?;
        } else if accessor.count() > limits::UNSTORED_ELEMENTS {
            let limit = limits::UNSTORED_ELEMENTS;
            let cause =
                format!("it has no buffer view, and more than the limit of {limit} elements");
            return Err(file.over_limit(at, cause));
        }
        if let Some(sparse) = &json.sparse {
            accessor.sparse = Some(accessor.replacements(sparse)?);
        }
        Ok(accessor)
    }

    /// An accessor whose values come from a decompressor, which is told the width and returns
    /// the stored values, before any normalization.
    #[cfg(feature = "draco")]
    pub fn decoded(
        file: &'a File,
        index: Int,
        count: usize,
        at: impl Display + Copy,
        decode: impl FnOnce(usize) -> Vec<f32>,
    ) -> Result<Self, LoadError> {
        let (accessor, _) = Self::declared(file, index, at)?;
        let Elements { component, width, .. } = accessor.dense;
        file.spend::<f32>(count.saturating_mul(width), at)?;
        let scale = |value: f32| match accessor.normalized && component != Component::F32 {
            true => (value / component.one()).max(-1.0),
            false => value,
        };
        let bytes = decode(width).into_iter().flat_map(|v| scale(v).to_le_bytes()).collect();
        let dense = Elements { bytes, stride: width * 4, component: Component::F32, width, count };
        Ok(Self { dense, ..accessor })
    }

    /// An accessor of the declared type and length that holds only zeros.
    fn declared(
        file: &'a File,
        index: Int,
        at: impl Display,
    ) -> Result<(Self, &'a json::Accessor), LoadError> {
        let json = file.item(&file.json.accessors, "accessor", index, at)?;
        let at = format_args!("accessors[{index}]");
        let width = match json.shape {
            Shape::Scalar => 1,
            Shape::Vec2 => 2,
            Shape::Vec3 => 3,
            Shape::Vec4 => 4,
            Shape::Mat4 => 16,
            Shape::Mat2 | Shape::Mat3 => {
                return Err(file.invalid(at, "a MAT2 or MAT3 cannot be used here"));
            }
        };
        let component = Component::from_code(file, json.component_type, at)?;
        let dense = Elements::zeros(component, width, json.count.get());
        let normalized = json.normalized;
        Ok((Self { file, index, dense, sparse: None, normalized, lacking_alpha: 1.0 }, json))
    }

    fn replacements(
        &self,
        sparse: &json::Sparse,
    ) -> Result<(Vec<[u32; 1]>, Elements<'a>), LoadError> {
        let (file, count, index) = (self.file, sparse.count.get(), self.index);
        let at = format_args!("accessors[{index}].sparse");
        let json::Sparse { indices, values, .. } = sparse;
        let rows =
            Elements::zeros(Component::from_code(file, indices.component_type, at)?, 1, count)
                .in_view(file, indices.buffer_view, indices.byte_offset, at)?;
        let values = Elements::zeros(self.dense.component, self.dense.width, count).in_view(
            file,
            values.buffer_view,
            values.byte_offset,
            at,
        )?;
        file.spend::<f32>(count.saturating_mul(1 + values.width), at)?;
        let rows = rows.integers().ok_or_else(|| file.invalid(at, NOT_INDICES))?;
        if let Some([row]) = rows.iter().find(|&&[row]| row as usize >= self.count()) {
            let cause = format!("it replaces element {row}, but there are only {}", self.count());
            return Err(file.invalid(at, cause));
        }
        Ok((rows, values))
    }

    pub fn count(&self) -> usize {
        self.dense.count
    }

    /// As [`floats`](Self::floats), for values that have neither more nor fewer than `N` numbers.
    pub fn exact_floats<const N: usize>(&self, rows: Rows) -> Result<Vec<[f32; N]>, LoadError> {
        match self.dense.width == N {
            true => self.floats(rows),
            false => Err(self.wrong_width(N)),
        }
    }

    fn wrong_width(&self, needed: usize) -> LoadError {
        let width = self.dense.width;
        let cause = format!("its elements have {width} components, where {needed} are needed");
        self.file.invalid(format_args!("accessors[{}]", self.index), cause)
    }

    /// Sets what a colour of three components reads as its fourth, which is otherwise 1.
    pub fn lacking_alpha_is(self, lacking_alpha: f32) -> Self {
        Self { lacking_alpha, ..self }
    }

    /// Reads vectors of `N` numbers. Colours may lack their fourth, and texture coordinates may
    /// have a third, as Assimp has written them.
    pub fn floats<const N: usize>(&self, rows: Rows) -> Result<Vec<[f32; N]>, LoadError> {
        let (index, width) = (self.index, self.dense.width);
        let at = format_args!("accessors[{index}]");
        if width != N && !matches!((width, N), (3, 2 | 4)) {
            return Err(self.wrong_width(N));
        }
        let count = if let Rows::Only(rows) = rows { rows.len() } else { self.count() };
        self.file.spend::<[f32; N]>(count, at)?;
        let mut values = self.dense.floats(rows, self.normalized, self.lacking_alpha);
        if let Some((replaced, with)) = &self.sparse {
            replace(
                &mut values,
                rows,
                replaced,
                with.floats(Rows::All, self.normalized, self.lacking_alpha),
            );
        }
        Ok(values)
    }

    pub fn indices(&self) -> Result<Vec<u32>, LoadError> {
        let at = format_args!("accessors[{}]", self.index);
        let integers = |elements: &Elements| {
            let integers = (elements.width == 1).then(|| elements.integers()).flatten();
            integers.ok_or_else(|| self.file.invalid(at, NOT_INDICES))
        };
        self.file.spend::<u32>(self.count(), at)?;
        let mut values = integers(&self.dense)?;
        if let Some((replaced, with)) = &self.sparse {
            replace(&mut values, Rows::All, replaced, integers(with)?);
        }
        Ok(values.into_flattened())
    }
}

const NOT_INDICES: &str = "indices must be single unsigned integers";

fn replace<T>(values: &mut [T], rows: Rows, replaced: &[[u32; 1]], with: Vec<T>) {
    for (&[row], value) in replaced.iter().zip(with) {
        let slot = match rows {
            Rows::All => Ok(row as usize),
            Rows::Only(rows) => rows.binary_search(&row),
        };
        if let Ok(slot) = slot {
            values[slot] = value;
        }
    }
}
