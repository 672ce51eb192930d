//! How numbers, strings, lists and maps are read.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Deref;

use super::fault::{Offset, Result, excerpt};
use super::reader::{Kind, Reader};

/// A type that the next JSON value can be read as.
pub trait Read: Sized {
    fn read(reader: &mut Reader<'_>) -> Result<Self>;
}

impl Read for bool {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(reader.literal(Kind::Bool, "true or false")? == "true")
    }
}

impl Read for String {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.string("a string").map(Cow::into_owned)
    }
}

impl Read for f32 {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        let digits = reader.literal(Kind::Number, "a number")?;
        digits.parse().ok().filter(|value: &f32| value.is_finite()).ok_or_else(|| {
            let digits = excerpt(digits);
            at.fault(format_args!(
                "{digits} is not finite as a 32-bit number, which ends at 3.4e38"
            ))
        })
    }
}

/// Reads a whole number, which may be written `3`, `3.0` or `3e0`.
fn read_whole(reader: &mut Reader<'_>, min: f64, max: f64) -> Result<f64> {
    let at = reader.offset();
    let digits = reader.literal(Kind::Number, "a whole number")?;
    let whole = |value: &f64| value.fract() == 0.0 && (min..=max).contains(value);
    digits.parse().ok().filter(whole).ok_or_else(|| {
        let digits = excerpt(digits);
        at.fault(format_args!("expected a whole number from {min} to {max}, found {digits}"))
    })
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Read for $type {
            fn read(reader: &mut Reader<'_>) -> Result<Self> {
                read_whole(reader, Self::MIN.into(), Self::MAX.into()).map(|value| value as Self)
            }
        }
    )*};
}
whole_numbers!(u8, u16, u32, i32);

/// `null` is the same as leaving the key out.
impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        if reader.kind() == Kind::Null {
            reader.skip();
            return Ok(None);
        }
        T::read(reader).map(Some)
    }
}

impl<T: Read> Read for Box<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.reserve(size_of::<T>())?;
        T::read(reader).map(Box::new)
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.enter(Kind::List, "a list")?;
        let mut items = Vec::new();
        while reader.more() {
            reader.reserve(size_of::<T>())?;
            items.push(T::read(reader)?);
        }
        items.shrink_to_fit();
        Ok(items)
    }
}

impl<T: Read + Copy + Default, const N: usize> Read for [T; N] {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        if reader.kind() != Kind::List {
            return Err(reader.mismatch(&format!("a list of {N}")));
        }
        reader.enter(Kind::List, "a list")?;
        let (mut items, mut found) = ([T::default(); N], 0);
        while reader.more() {
            match items.get_mut(found) {
                Some(item) => *item = T::read(reader)?,
                None => _ = reader.skip(),
            }
            found += 1;
        }
        if found != N {
            return at.fail(format_args!("expected a list of {N}, found a list of {found}"));
        }
        Ok(items)
    }
}

/// A value and where it stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub at: Offset,
}

impl<T: Read> Read for At<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        Ok(Self { value: T::read(reader)?, at })
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A key whose absence leaves something as it is, and whose `null` removes it.
#[derive(Clone, Debug)]
pub struct Edit<T>(pub Option<Option<T>>);

impl<T> Default for Edit<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Read> Read for Edit<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Option::read(reader).map(|value| Self(Some(value)))
    }
}

/// An object whose keys are the user's own names, in the file's order.
#[derive(Debug)]
pub struct Named<T>(pub Vec<(At<String>, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Read> Read for Named<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.enter(Kind::Object, "an object whose keys are names")?;
        let (mut entries, mut seen) = (Vec::new(), BTreeSet::new());
        while reader.more() {
            reader.reserve(size_of::<(At<String>, T)>())?;
            let name = At::<String>::read(reader)?;
            if !seen.insert(name.value.clone()) {
                return name.at.fail(format_args!("duplicate key `{}`", excerpt(&name)));
            }
            entries.push((name, T::read(reader)?));
        }
        Ok(Self(entries))
    }
}

/// A value that is read later, once it is known which part of `T` it has to fit.
#[derive(Debug)]
pub struct Deferred<T> {
    pub at: Offset,
    schema: std::marker::PhantomData<T>,
}

impl<T> Read for Deferred<T> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let at = reader.offset();
        reader.skip();
        Ok(Self { at, schema: std::marker::PhantomData })
    }
}

/// A list of `N`, or one value that stands for all of them.
#[derive(Clone, Copy, Debug)]
pub struct OneOrEach<T, const N: usize>(pub [T; N]);

impl<T: Read + Copy + Default, const N: usize> Read for OneOrEach<T, N> {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self(if reader.kind() == Kind::List {
            Read::read(reader)?
        } else {
            [T::read(reader)?; N]
        }))
    }
}
