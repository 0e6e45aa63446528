//! Permalinks: `#`, a format version, a dot, and the compressed [`State`] in base64url.
//!
//! Version 1 is the state as JSON, in a zlib stream with a preset dictionary. Its decoder and its
//! dictionary are frozen, because links are kept for ever. See `docs/links.md`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use crate::State;

/// The most that a link may hold once inflated, in bytes.
pub const MAX_STATE_BYTES: usize = 16 << 20;

const VERSION: u32 = 1;
const DICTIONARY_V1: &str = include_str!("dictionary-v1.txt");

/// Why a link cannot be made or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no format version after the `#`.
    #[error("this is not a Lanescope link: it should end in `#1.` and a run of letters and digits")]
    NotALink,
    /// The stream ends early.
    #[error("this link is cut off; chat tools shorten long links, so ask for it as a file")]
    CutOff,
    /// With the link's format version.
    #[error("this link is from a newer release of Lanescope (link format {0})")]
    NewerRelease(u32),
    /// The checksum fails, or the stream holds no state.
    #[error("this link is damaged: some of its characters have changed")]
    Damaged,
    /// The state is above [`MAX_STATE_BYTES`].
    #[error("a link can hold at most {} MiB of text", MAX_STATE_BYTES >> 20)]
    TooLarge,
}

/// Returns the fragment for `state`, with its leading `#`, ready to append to the page's URL.
pub fn encode(state: &State) -> Result<String, Error> {
    let json = serde_json::to_vec(state).expect("a state has only string keys");
    if json.len() > MAX_STATE_BYTES {
        return Err(Error::TooLarge);
    }
    let mut bytes = deflate(&json);
    // Markdown leaves a final `_` or `-` out of a link. Only a full group of three bytes can end
    // in one, and the decoder ignores what follows the stream.
    if bytes.len().is_multiple_of(3) {
        bytes.push(0);
    }
    Ok(format!("#{VERSION}.{}", URL_SAFE_NO_PAD.encode(bytes)))
}

/// Opens a whole URL, or just its fragment.
pub fn decode(link: &str) -> Result<State, Error> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment).trim();
    let (version, payload) = fragment.split_once('.').unwrap_or((fragment, ""));
    match version.parse() {
        Ok(1) => decode_v1(payload),
        Ok(version) if version > VERSION => Err(Error::NewerRelease(version)),
        _ if fragment.is_empty() && link.contains('#') => Err(Error::CutOff),
        _ => Err(Error::NotALink),
    }
}

fn decode_v1(payload: &str) -> Result<State, Error> {
    // What follows the payload is the sentence around the link, or a chat tool's ellipsis.
    let is_payload = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let payload = &payload[..payload.find(|c| !is_payload(c)).unwrap_or(payload.len())];
    // A cut may leave half a byte at the end; the stream then reports that it is incomplete.
    let whole_groups = &payload[..payload.len() / 4 * 4];
    let bytes = URL_SAFE_NO_PAD.decode(payload).or_else(|_| URL_SAFE_NO_PAD.decode(whole_groups));
    let json = inflate(&bytes.map_err(|_| Error::Damaged)?)?;
    serde_json::from_slice(&json).map_err(|_| Error::Damaged)
}

/// The dictionary's text as it appears inside a JSON string.
fn dictionary() -> Vec<u8> {
    DICTIONARY_V1.replace('\n', "\\n").into_bytes()
}

fn deflate(json: &[u8]) -> Vec<u8> {
    // The page encodes while the user types, and a link of this much text is too long for a chat anyway.
    let level = if json.len() > 64 << 10 { Compression::new(2) } else { Compression::best() };
    let mut stream = Compress::new(level, true);
    stream.set_dictionary(&dictionary()).expect("a new stream takes a dictionary");
    let mut bytes = Vec::new();
    loop {
        bytes.reserve(json.len() / 4 + 64);
        let rest = &json[stream.total_in() as usize..];
        let status = stream.compress_vec(rest, &mut bytes, FlushCompress::Finish);
        if status.expect("any bytes can be compressed") == Status::StreamEnd {
            return bytes;
        }
    }
}

fn inflate(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut stream = Decompress::new(true);
    let mut json = Vec::new();
    loop {
        json.reserve_exact((json.len() + 4096).min(MAX_STATE_BYTES + 1 - json.len()));
        let rest = &bytes[stream.total_in() as usize..];
        match stream.decompress_vec(rest, &mut json, FlushDecompress::None) {
            _ if json.len() > MAX_STATE_BYTES => return Err(Error::TooLarge),
            Ok(Status::StreamEnd) => return Ok(json),
            Ok(_) if json.len() < json.capacity() => return Err(Error::CutOff),
            Ok(_) => {}
            Err(error) if error.needs_dictionary().is_some() => {
                stream.set_dictionary(&dictionary()).map_err(|_| Error::Damaged)?;
            }
            Err(_) => return Err(Error::Damaged),
        }
    }
}
