//! Carries a part of a link's state inside a response.
//!
//! Responses travel in postcard, which takes far less code to read than JSON does. It has no keys,
//! so it cannot carry a type that leaves out the fields that are at their defaults.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    serde_json::from_slice(String::deserialize(deserializer)?.as_bytes()).map_err(de::Error::custom)
}
