//! Turns facts into the bytes that history stores, and back.

use std::io::{self, BufReader, BufWriter, Read};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Deserialize;

use super::Facts;
use super::clicks::ClickTable;

/// Packed facts start with this byte.
const FORMAT: u8 = 4;

impl Facts {
    /// Packs the facts as a stream, because their plain bytes would take as much memory as they do themselves.
    ///
    /// Of the table of clicks, only the hash is included. [`Self::unpack`] needs the packed table behind these bytes.
    pub fn pack(&self) -> io::Result<Vec<u8>> {
        let stream = BufWriter::new(ZlibEncoder::new(vec![FORMAT], Compression::fast()));
        let stored = (self, self.clicks.as_ref().map(|table| table.hash));
        let mut packed = postcard::to_io(&stored, stream).map_err(io::Error::other)?.into_inner()?.finish()?;
        packed.shrink_to_fit();
        Ok(packed)
    }

    /// Returns `None` if the bytes are damaged.
    pub fn unpack(packed: &[u8]) -> Option<Self> {
        let mut stream = PostcardReader {
            bytes: BufReader::new(ZlibDecoder::new(packed.strip_prefix(&[FORMAT])?)),
            text: Vec::new(),
        };
        let (mut facts, hash_of_clicks): (Self, Option<u128>) =
            Deserialize::deserialize(&mut postcard::Deserializer::from_flavor(&mut stream)).ok()?;
        // Only a read to the end tests zlib's checksum.
        io::copy(&mut stream.bytes, &mut io::sink()).ok()?;
        if let Some(hash) = hash_of_clicks {
            let rest = stream.bytes.into_inner().into_inner();
            facts.clicks = Some(ClickTable::unpack(rest, hash)?.into());
        }
        Some(facts.indexed())
    }
}

/// Feeds postcard from a reader. Its own reader needs a buffer for the longest text, whose length nobody knows yet.
struct PostcardReader<R> {
    bytes: R,
    text: Vec<u8>,
}

impl<'de, R: Read> postcard::de_flavors::Flavor<'de> for &'de mut PostcardReader<R> {
    type Remainder = ();
    type Source = ();

    fn pop(&mut self) -> postcard::Result<u8> {
        let mut byte = [0];
        self.bytes.read_exact(&mut byte).map_err(|_| postcard::Error::DeserializeUnexpectedEnd)?;
        Ok(byte[0])
    }

    /// Facts own all their texts, so nothing borrows from the stream.
    fn try_take_n(&mut self, _: usize) -> postcard::Result<&'de [u8]> {
        Err(postcard::Error::WontImplement)
    }

    fn try_take_n_temp<'a>(&'a mut self, length: usize) -> postcard::Result<&'a [u8]>
    where
        'de: 'a,
    {
        self.text.clear();
        match self.bytes.by_ref().take(length as u64).read_to_end(&mut self.text) {
            Ok(read) if read == length => Ok(&self.text),
            _ => Err(postcard::Error::DeserializeUnexpectedEnd),
        }
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Stores a site as its address and the name of its scope.
pub mod site_as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::link::Site;

    pub fn serialize<S: Serializer>(site: &Site, serializer: S) -> Result<S::Ok, S::Error> {
        (site.base().as_str(), site.scope().as_str()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Site, D::Error> {
        let (address, scope) = <(String, String)>::deserialize(deserializer)?;
        let site: Site = address.parse().map_err(Error::custom)?;
        Ok(site.with_scope(scope.parse().map_err(Error::custom)?))
    }
}
