//! The `registers:` key.

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use super::header::{number, scalar};
use super::outline::Section;
use crate::mir::{Reg, VReg, Yaml};
use crate::text::cursor::Parsed;
use crate::text::cursor::is_name_byte;
use crate::text::limits::admit_number;
use crate::text::line::Line;

const KNOWN_KEYS: [&str; 6] =
    ["id", "class", "flags", "preferred-register", "assigned-phys", "split-from"];

impl Builder<'_, '_> {
    /// The list is a sixth of a large file, and the YAML parser is slow, so entries that say no more
    /// than llc's usual ones go round it.
    pub fn read_registers(&mut self, section: &Section) {
        let mut others = Section { key: section.key, lines: vec![section.lines[0]] };
        self.reserve_vregs(section.lines.len() - 1);
        for &line in &section.lines[1..] {
            let Some([id, class]) = plain_entry(line) else {
                others.lines.push(line);
                continue;
            };
            if others.lines.len() > 1 {
                self.read_register_entries(&others);
                others.lines.truncate(1);
            }
            let result = self.declare_register((id.text, id.span()), (class.text, class.span()));
            self.report(result);
        }
        self.read_register_entries(&others);
        // These keys may name a register that is listed after them.
        for reg in self.function.vregs() {
            let mut keys = std::mem::take(&mut self.function[reg].unknown_keys);
            for (_, value) in &mut keys {
                *value = value.with_registers(&|number| Some(self.known_vreg(number)?.to_string()));
            }
            self.function[reg].unknown_keys = keys;
        }
    }

    fn read_register_entries(&mut self, section: &Section) {
        let entries = self.items(Some(section));
        self.each(&entries, |this, entry| {
            let (id, span) = scalar(entry, "id")?;
            let name =
                id.strip_prefix('%').filter(|it| !it.is_empty() && it.bytes().all(is_name_byte));
            if name.is_none() {
                number(entry, "id")?;
            }
            let reg = this.declare_register((name.unwrap_or(id), span), scalar(entry, "class")?)?;
            let flags = entry.get("flags").map_or(&[][..], Yaml::items);
            this.function[reg].flags =
                flags.iter().filter_map(Yaml::as_text).map(String::from).collect();
            this.function[reg].hint = this.register_under(entry, "preferred-register")?;
            this.function[reg].assigned =
                this.register_under(entry, "assigned-phys")?.and_then(Reg::phys);
            this.function[reg].split_from =
                this.register_under(entry, "split-from")?.and_then(Reg::virt);
            this.function[reg].unknown_keys = entry.without(&KNOWN_KEYS).entries().to_vec();
            Ok(())
        });
    }

    fn declare_register(
        &mut self,
        (id, id_span): (&str, Span),
        (class, class_span): (&str, Span),
    ) -> Parsed<VReg> {
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            admit_number("register", id.parse().ok(), id_span)?;
        }
        let reg = self.vreg(id, id_span);
        if std::mem::replace(&mut self.is_listed[reg], true) {
            return Err(Box::new(Diagnostic::error("this register is listed twice").at(id_span)));
        }
        self.constrain(reg, class, class_span).map(|()| reg)
    }
}

/// The id and the class of `- { id: 3, class: gr32 }`, which may also have llc's empty keys.
fn plain_entry(line: Line<'_>) -> Option<[Line<'_>; 2]> {
    let rest = line.trimmed().text.strip_prefix("- { id: ")?;
    let (id, rest) = rest.split_at(rest.bytes().position(|byte| !byte.is_ascii_digit())?);
    let rest = rest.strip_prefix(", class: ")?;
    let is_past_name = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'_';
    let (class, rest) = rest.split_at(rest.bytes().position(is_past_name)?);
    let rest = rest.strip_prefix(", preferred-register: ''").unwrap_or(rest);
    let rest = rest.strip_prefix(", flags: [  ]").unwrap_or(rest);
    (rest == " }" && !id.is_empty() && !class.is_empty())
        .then(|| [id, class].map(|it| line.part(it)))
}
