//! How values are spelt as bytes: little-endian and unaligned, so that a blob can lie anywhere.
//!
//! One declaration gives a type's reader and its writer. A reader that meets something wrong notes
//! it and goes on with a harmless value, which takes much less flash than returning errors.

#[cfg(feature = "hosted")]
use alloc::vec::Vec;
use core::marker::PhantomData;

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    sound: bool,
}

impl<'a> Reader<'a> {
    /// The value that `bytes` spell, with none left over.
    pub fn whole<T: Wire<'a>>(bytes: &'a [u8]) -> Option<T> {
        let mut reader = Self { rest: bytes, sound: true };
        let value = T::get(&mut reader);
        (reader.sound && reader.rest.is_empty()).then_some(value)
    }

    pub fn require(&mut self, holds: bool) {
        self.sound &= holds;
    }

    /// One of `count` choices.
    #[inline(never)]
    pub fn tag(&mut self, count: usize) -> u8 {
        let tag = u8::get(self);
        self.require(usize::from(tag) < count);
        if self.sound { tag } else { 0 }
    }

    #[inline(never)]
    fn take(&mut self, count: usize) -> &'a [u8] {
        let taken = self.rest.split_off(..count);
        self.require(taken.is_some());
        taken.unwrap_or_default()
    }
}

pub(super) trait Wire<'a>: Sized {
    fn get(reader: &mut Reader<'a>) -> Self;

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>);
}

/// Spells a type as another, given the way there and the way back, which may find it unsound.
macro_rules! spelt_as {
    ($($type:ty: $as:ty = $there:expr, $back:expr;)+) => {$(
        impl<'a> Wire<'a> for $type {
            #[inline(never)]
            fn get(reader: &mut Reader<'a>) -> Self {
                let back: fn($as) -> Option<Self> = $back;
                let value = back(Wire::get(reader));
                reader.require(value.is_some());
                value.unwrap_or_default()
            }

            #[cfg(feature = "hosted")]
            fn put(&self, out: &mut Vec<u8>) {
                let there: fn(&Self) -> $as = $there;
                there(self).put(out);
            }
        }
    )+};
}

/// Spells a struct as some of its fields, in the order given.
macro_rules! fields {
    ($($type:ty { $($field:ident),+ $(; $rest:expr)? })+) => {$(
        impl<'a> Wire<'a> for $type {
            #[inline(never)]
            fn get(reader: &mut Reader<'a>) -> Self {
                Self { $($field: Wire::get(reader),)+ $(..$rest)? }
            }

            #[cfg(feature = "hosted")]
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }
        }
    )+};
}

/// Spells an enum as its variant's place in the list given, and then that variant's fields.
macro_rules! variants {
    ($($type:ty: $first:ident $({ $($own:ident),+ })? $(, $variant:ident $({ $($field:ident),+ })?)*;)+) => {$(
        impl<'a> Wire<'a> for $type {
            fn get(reader: &mut Reader<'a>) -> Self {
                let mut tag = reader.tag([stringify!($first) $(, stringify!($variant))*].len());
                $(
                    tag = tag.wrapping_sub(1);
                    if tag == 0 {
                        return Self::$variant { $($($field: Wire::get(reader)),+)? };
                    }
                )*
                Self::$first { $($($own: Wire::get(reader)),+)? }
            }

            #[cfg(feature = "hosted")]
            fn put(&self, out: &mut Vec<u8>) {
                let is = [matches!(self, Self::$first { .. }) $(, matches!(self, Self::$variant { .. }))*];
                out.push(is.iter().take_while(|is| !**is).count() as u8);
                match self {
                    Self::$first { $($($own),+)? } => { $($($own.put(out);)+)? }
                    $(Self::$variant { $($($field),+)? } => { $($($field.put(out);)+)? })*
                }
            }
        }
    )+};
}

pub(super) use {fields, spelt_as, variants};

macro_rules! whole_numbers {
    ($($type:ty),+) => {$(
        impl Wire<'_> for $type {
            #[inline(never)]
            fn get(reader: &mut Reader<'_>) -> Self {
                let split = reader.rest.split_first_chunk();
                reader.require(split.is_some());
                let Some((bytes, rest)) = split else { return 0 };
                reader.rest = rest;
                Self::from_le_bytes(*bytes)
            }

            #[cfg(feature = "hosted")]
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }
        }
    )+};
}
whole_numbers!(u8, u16, u32);

spelt_as! {
    i32: u32 = |value| *value as u32, |bits| Some(bits as i32);
    bool: u8 = |value| (*value).into(), |byte| (byte < 2).then_some(byte == 1);
    f32: u32 = |value| value.to_bits(), |bits| Some(f32::from_bits(bits)).filter(|x| !x.is_nan());
    &'a str: &'a [u8] = |text| text.as_bytes(), |bytes| str::from_utf8(bytes).ok();
}

impl<'a> Wire<'a> for &'a [u8] {
    fn get(reader: &mut Reader<'a>) -> Self {
        let length = u32::get(reader);
        reader.take(length as usize)
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        out.extend_from_slice(self);
    }
}

impl<'a, const N: usize> Wire<'a> for &'a [[u8; N]] {
    fn get(reader: &mut Reader<'a>) -> Self {
        let (chunks, rest) = <&[u8]>::get(reader).as_chunks();
        reader.require(rest.is_empty());
        chunks
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        self.as_flattened().put(out);
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Option<T> {
    fn get(reader: &mut Reader<'a>) -> Self {
        bool::get(reader).then(|| T::get(reader))
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>> Wire<'a> for (A, B) {
    fn get(reader: &mut Reader<'a>) -> Self {
        (A::get(reader), B::get(reader))
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for [T; 2] {
    fn get(reader: &mut Reader<'a>) -> Self {
        [T::get(reader), T::get(reader)]
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }
}

/// Records that are read one at a time, where they lie.
struct Table<'a> {
    /// Where each record ends in `bytes`.
    ends: &'a [[u8; 4]],
    bytes: &'a [u8],
}

fields!(Table<'a> { ends, bytes });

impl<'a> Table<'a> {
    #[inline(never)]
    fn record(&self, index: u32) -> Option<&'a [u8]> {
        let end = |index: u32| self.ends.get(index as usize).map(|end| u32::from_le_bytes(*end));
        let start = index.checked_sub(1).map_or(Some(0), end)?;
        self.bytes.get(start as usize..end(index)? as usize)
    }
}

/// A [`Table`] of records of one type.
pub(super) struct Records<'a, T>(Table<'a>, PhantomData<T>);

impl<'a, T: Wire<'a>> Records<'a, T> {
    pub fn len(&self) -> u32 {
        self.0.ends.len() as u32
    }

    /// `None` past the end, and for a record that is damaged.
    #[inline(never)]
    pub fn get(&self, index: u32) -> Option<T> {
        Reader::whole(self.0.record(index)?)
    }

    /// It ends at a record that is damaged.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len()).map_while(|index| self.get(index))
    }

    /// Whether every record can be read, and passes a test that is also given its index.
    pub fn all(&self, mut sound: impl FnMut(u32, T) -> bool) -> bool {
        (0..self.len()).all(|index| self.get(index).is_some_and(|record| sound(index, record)))
    }
}

impl<'a, T> Wire<'a> for Records<'a, T> {
    fn get(reader: &mut Reader<'a>) -> Self {
        Self(Wire::get(reader), PhantomData)
    }

    #[cfg(feature = "hosted")]
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }
}

/// [`Records`] that are being written.
#[cfg(feature = "hosted")]
#[derive(Default)]
pub(super) struct Recorder {
    ends: Vec<[u8; 4]>,
    bytes: Vec<u8>,
    known: std::collections::BTreeMap<Vec<u8>, u32>,
}

#[cfg(feature = "hosted")]
impl Recorder {
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn bytes(&self) -> usize {
        self.ends.as_flattened().len() + self.bytes.len()
    }

    /// Adds a record, and gives its index.
    pub fn push<'a>(&mut self, record: &impl Wire<'a>) -> u32 {
        record.put(&mut self.bytes);
        self.ends.push((self.bytes.len() as u32).to_le_bytes());
        self.len() - 1
    }

    /// The index of an equal record that was shared before, or else of a new one.
    pub fn share<'a>(&mut self, record: &impl Wire<'a>) -> u32 {
        let mut spelling = Vec::new();
        record.put(&mut spelling);
        if let Some(&index) = self.known.get(&spelling) {
            return index;
        }
        self.known.insert(spelling, self.len());
        self.push(record)
    }

    pub fn records<T>(&self) -> Records<'_, T> {
        Records(Table { ends: &self.ends, bytes: &self.bytes }, PhantomData)
    }
}
