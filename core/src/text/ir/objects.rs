//! Which object of the IR module a pointer is derived from, as far as its text shows.

use rustc_hash::FxHashMap;

use super::words::words;
use crate::mir::IrObject;
use crate::text::line::Line;

/// The pointers of one function, by their name with its `%`.
#[derive(Default)]
pub struct IrObjects<'a>(FxHashMap<&'a str, IrObject>);

impl<'a> IrObjects<'a> {
    /// `lines` start with the function's `define`.
    pub fn new(lines: &[Line<'a>]) -> Self {
        let mut objects = Self::default();
        let Some((header, body)) = lines.split_first() else { return objects };
        let mut is_exclusive = false;
        let parameters = words(header.text).skip_while(|word| !word.starts_with('@'));
        let mut depth = 0;
        for word in parameters {
            depth += i32::from(word == "(") - i32::from(word == ")");
            is_exclusive =
                matches!(word, "noalias" | "byval") || (is_exclusive && (word, depth) != (",", 1));
            // Deeper ones are types, as in `sret(%struct.S)`.
            if word.starts_with('%') && depth == 1 {
                let is_exclusive = std::mem::take(&mut is_exclusive);
                let object = if is_exclusive {
                    IrObject::Local(word.into())
                } else {
                    IrObject::Argument(word.into())
                };
                objects.0.insert(word, object);
            }
        }
        for line in body {
            let mut words = words(line.text);
            let (Some(name), Some("=")) = (words.next(), words.next()) else { continue };
            let object = match words.next() {
                Some("alloca") => Some(IrObject::Local(name.into())),
                Some("call" | "tail") => {
                    let mut attributes =
                        words.take_while(|it| *it != "ptr" && !it.starts_with(['@', '%']));
                    attributes.any(|it| it == "noalias").then(|| IrObject::Local(name.into()))
                }
                Some("getelementptr" | "bitcast" | "addrspacecast") => objects.first_pointer(words),
                _ => None,
            };
            objects.0.extend(object.map(|object| (name, object)));
        }
        objects
    }

    /// `value` is a name, or a constant such as `ptr getelementptr (i8, ptr @g, i32 4)`.
    pub fn of(&self, value: &str) -> Option<IrObject> {
        self.named(value).or_else(|| self.first_pointer(words(value)))
    }

    fn first_pointer<'w>(&self, words: impl Iterator<Item = &'w str>) -> Option<IrObject> {
        // The type that is indexed may hold pointers and names too.
        let mut depth = 0;
        let outer = words.filter(|word| {
            depth += i32::from(matches!(*word, "{" | "[")) - i32::from(matches!(*word, "}" | "]"));
            depth == 0
        });
        let mut after_type = outer.skip_while(|word| *word != "ptr");
        self.named(after_type.find(|word| word.starts_with(['%', '@']))?)
    }

    fn named(&self, name: &str) -> Option<IrObject> {
        if name.starts_with('@') {
            Some(IrObject::Global(name.into()))
        } else {
            self.0.get(name).cloned()
        }
    }
}
