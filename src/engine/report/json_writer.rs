//! Writes JSON as it goes, so that no long array is held whole.

use std::io::{self, Write};

use serde::Serialize;

use crate::scratch::Blob;

/// An object that is being written. Its members stand in the order in which they are given.
pub struct JsonObject<'a, W> {
    out: &'a mut W,
    is_empty: bool,
}

/// An array that is being written.
pub struct JsonArray<'a, W> {
    out: &'a mut W,
    is_empty: bool,
}

pub fn write_object<W: Write>(
    out: &mut W,
    members: impl FnOnce(&mut JsonObject<'_, W>) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"{")?;
    members(&mut JsonObject { out, is_empty: true })?;
    out.write_all(b"}")
}

fn write_comma(out: &mut impl Write, is_empty: &mut bool) -> io::Result<()> {
    if std::mem::take(is_empty) { Ok(()) } else { out.write_all(b",") }
}

impl<W: Write> JsonObject<'_, W> {
    fn key(&mut self, key: &str) -> io::Result<()> {
        write_comma(self.out, &mut self.is_empty)?;
        serde_json::to_writer(&mut *self.out, key)?;
        self.out.write_all(b":")
    }

    pub fn value(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
        self.key(key)?;
        Ok(serde_json::to_writer(&mut *self.out, value)?)
    }

    pub fn object(
        &mut self,
        key: &str,
        members: impl FnOnce(&mut JsonObject<'_, W>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.key(key)?;
        write_object(self.out, members)
    }

    pub fn array(&mut self, key: &str, items: impl FnOnce(&mut JsonArray<'_, W>) -> io::Result<()>) -> io::Result<()> {
        self.key(key)?;
        self.out.write_all(b"[")?;
        items(&mut JsonArray { out: self.out, is_empty: true })?;
        self.out.write_all(b"]")
    }

    /// Writes an array whose values are read one at a time, as they are written.
    pub fn list(&mut self, key: &str, mut items: impl Iterator<Item = io::Result<impl Serialize>>) -> io::Result<()> {
        self.array(key, |array| items.try_for_each(|item| array.value(&item?)))
    }
}

impl<W: Write> JsonArray<'_, W> {
    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        write_comma(self.out, &mut self.is_empty)?;
        Ok(serde_json::to_writer(&mut *self.out, value)?)
    }

    pub fn object(&mut self, members: impl FnOnce(&mut JsonObject<'_, W>) -> io::Result<()>) -> io::Result<()> {
        write_comma(self.out, &mut self.is_empty)?;
        write_object(self.out, members)
    }

    /// Appends items that are already JSON, each with a comma before it.
    pub fn encoded_items(&mut self, items: &Blob) -> io::Result<()> {
        let commas_to_skip = usize::from(self.is_empty);
        self.is_empty &= items.size()? == 0;
        items.copy_to(commas_to_skip, self.out)
    }
}
