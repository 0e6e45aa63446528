//! The parts of a function's YAML that the IR has no type for.

use lanescope_protocol::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    /// The span is empty for a scalar that was not read from the input.
    Scalar(String, Span),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Default for Yaml {
    fn default() -> Self {
        Self::Map(Vec::new())
    }
}

impl Yaml {
    pub fn scalar(text: impl ToString) -> Self {
        Self::Scalar(text.to_string(), Span::default())
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Scalar(text, _) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Yaml] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Yaml)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.entries().iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// The scalar under `key`, unless it is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text().filter(|text| !text.is_empty())
    }

    /// With each scalar such as `%3` replaced by what `rename` gives for its number.
    pub fn with_registers(&self, rename: &impl Fn(u32) -> Option<String>) -> Yaml {
        match self {
            Self::Scalar(text, _) => {
                let number = text.strip_prefix('%').and_then(|digits| digits.parse().ok());
                number.and_then(rename).map_or_else(|| self.clone(), Self::scalar)
            }
            Self::List(items) => {
                Self::List(items.iter().map(|it| it.with_registers(rename)).collect())
            }
            Self::Map(entries) => Self::Map(
                entries.iter().map(|(key, it)| (key.clone(), it.with_registers(rename))).collect(),
            ),
        }
    }

    /// A map's other entries.
    pub fn without(&self, keys: &[&str]) -> Yaml {
        Self::Map(
            self.entries()
                .iter()
                .filter(|entry| !keys.contains(&entry.0.as_str()))
                .cloned()
                .collect(),
        )
    }

    /// Where the first scalar was read from.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Scalar(_, span) => Some(*span),
            Self::List(items) => items.first()?.span(),
            Self::Map(entries) => entries.first()?.1.span(),
        }
    }
}

/// A top-level key of a function that is printed back as it was written.
#[derive(Clone, Debug)]
pub struct KeptSection {
    pub key: String,
    /// Whole lines, the key included. Empty once a pass has changed the value.
    pub text: String,
    /// Parsed only for the keys that a target's hooks read.
    pub value: Option<Yaml>,
}
