//! The first line of a target's table file, such as `Lanescope tables 1 avr 19.1.7 502bc80d`.
//!
//! See `docs/targets.md`.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

/// The largest table file that is read, in bytes.
pub const MAX_BYTES: usize = 16 << 20;
/// What every table file starts with.
pub const MAGIC: &str = "Lanescope tables ";

const VERSION: u32 = 1;
const MAX_LINE_BYTES: usize = 200;

/// Why a table file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not start with [`MAGIC`].
    #[error("this is not a file of Lanescope's target tables")]
    NotTables,
    /// With the file's format version.
    #[error(
        "these tables have format {0}, and this release reads format {VERSION}; extract them again"
    )]
    OtherFormat(u32),
    /// It is above [`MAX_BYTES`].
    #[error("a file of tables may have at most {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// With what is wrong.
    #[error("the tables are damaged: {0}")]
    Damaged(String),
}

/// What a table file says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The first component of a triple, or a name that the file's maker chose.
    pub target: String,
    /// Of the LLVM that the tables come from.
    pub llvm_version: String,
    /// The CRC-32 of all that follows the line.
    pub checksum: u32,
}

impl Header {
    /// Also returns the rest of the file.
    pub fn parse(file: &[u8]) -> Result<(Self, &[u8]), Error> {
        let rest = file.strip_prefix(MAGIC.as_bytes()).ok_or(Error::NotTables)?;
        if file.len() > MAX_BYTES {
            return Err(Error::TooLarge);
        }
        let damaged = || Error::Damaged("the first line is malformed".into());
        let end = rest.iter().take(MAX_LINE_BYTES).position(|&byte| byte == b'\n');
        let (line, columns) = rest.split_at(end.ok_or_else(damaged)? + 1);
        let line = str::from_utf8(line).map_err(|_| damaged())?;
        let words: Vec<&str> = line.split_ascii_whitespace().collect();
        match (words.first().and_then(|version| version.parse().ok()), &words[..]) {
            (Some(VERSION), &[_, target, llvm_version, checksum])
                if is_name(target) && is_name(llvm_version) =>
            {
                let checksum = u32::from_str_radix(checksum, 16).map_err(|_| damaged())?;
                let (target, llvm_version) = (target.into(), llvm_version.into());
                Ok((Self { target, llvm_version, checksum }, columns))
            }
            (Some(VERSION) | None, _) => Err(damaged()),
            (Some(other), _) => Err(Error::OtherFormat(other)),
        }
    }

    /// Parses, and tests the checksum.
    pub fn verify(file: &[u8]) -> Result<(Self, &[u8]), Error> {
        let (header, columns) = Self::parse(file)?;
        if checksum(columns) != header.checksum {
            return Err(Error::Damaged(
                "the checksum fails; the file is cut short or changed".into(),
            ));
        }
        Ok((header, columns))
    }

    /// What [`Settings::tables`](crate::Settings::tables) calls the file: `avr-19.1.7-502bc80d`.
    pub fn name(&self) -> String {
        format!("{}-{}-{:08x}", self.target, self.llvm_version, self.checksum)
    }
}

/// The [checksum](Header::checksum) of a file with these columns.
pub fn checksum(columns: &[u8]) -> u32 {
    Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC).checksum(columns)
}

/// Whether a file can have this [name](Header::name). A link may hold any text in its place.
pub fn is_name(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-~".contains(&byte);
    (1..=MAX_LINE_BYTES).contains(&text.len()) && text.bytes().all(is_allowed)
}
