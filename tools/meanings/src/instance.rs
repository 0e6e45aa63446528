//! Instructions made from an opcode's description.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use fastrand::Rng;
use lanescope_core::internals::{Description, OperandDescription, Tables};

use crate::machine::Machine;

/// The ends of the fields that encodings commonly have.
const EDGES: [i64; 24] = [
    8,
    12,
    15,
    16,
    24,
    31,
    32,
    48,
    63,
    64,
    127,
    128,
    255,
    256,
    2047,
    4095,
    0x7fff,
    0x8000,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    0xff00_0000,
    0x1234_5678,
    0x1234_5678_9abc_def0,
];
const NEGATIVES: [i64; 9] = [-1, -2, -4, -8, -16, -128, -256, -2048, -0x8000];

#[derive(Clone, PartialEq)]
pub enum Operand {
    Register(&'static str),
    /// One that was drawn, and may not fit its field.
    Immediate(i64),
    /// Anything else, as MIR spells it.
    Text(String),
}

impl Operand {
    fn text(&self) -> String {
        match self {
            Self::Register(name) => format!("${name}"),
            Self::Immediate(value) => value.to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

#[derive(Clone)]
pub struct Instance<'a> {
    pub description: &'a Description,
    pub operands: Vec<Operand>,
    /// An instruction that must come first.
    pub prelude: Option<String>,
    pub implicit_defs: Vec<&'static str>,
    pub implicit_uses: Vec<&'static str>,
}

pub struct Maker<'a> {
    pub machine: &'a Machine,
    pub tables: Tables,
    /// By class: the registers that an operand may get.
    choices: HashMap<&'static str, Vec<&'static str>>,
    /// Those among them that the driver does not hold.
    unheld: HashSet<&'static str>,
}

impl<'a> Maker<'a> {
    pub fn new(machine: &'a Machine, tables: Tables) -> Self {
        Self { machine, tables, choices: HashMap::new(), unheld: HashSet::new() }
    }

    /// The first attempt has zeros for immediates. Later ones may vary a `model` that llc took.
    pub fn instance<'d>(
        &mut self,
        description: &'d Description,
        attempt: usize,
        model: Option<&Instance>,
        random: &mut Rng,
    ) -> Instance<'d> {
        let may_share = attempt % 4 == 3 && !description.accesses_memory;
        let may_share = may_share && !description.operands.iter().any(|it| it.is_early_clobber);
        let block =
            description.operands.iter().rposition(|it| it.class.is_none() && !it.is_predicate);
        let block = description.operands.iter().position(|it| it.is_pc_relative).or(block);
        let mut operands: Vec<Operand> = Vec::new();
        for (position, operand) in description.operands.iter().enumerate() {
            let modelled = model.and_then(|model| model.operands.get(position));
            operands.push(match (operand, modelled) {
                (OperandDescription { tied_to: Some(def), .. }, _) if *def < position => {
                    operands[*def].clone()
                }
                _ if description.is_branch && block == Some(position) => {
                    Operand::Text("%bb.2".into())
                }
                (OperandDescription { class: Some(class), .. }, _) => {
                    self.register(class, if may_share { &[] } else { &operands }, random)
                }
                _ if position < description.def_count => Operand::Register("noreg"),
                (_, Some(Operand::Immediate(value))) if random.u8(..3) == 0 => {
                    Operand::Immediate(*value)
                }
                _ => Operand::Immediate(if attempt == 0 { 0 } else { self.immediate(random) }),
            });
        }
        let mut instance = Instance {
            description,
            operands,
            prelude: None,
            implicit_defs: description.implicit_defs.clone(),
            implicit_uses: description.implicit_uses.clone(),
        };
        (self.machine.adapt)(&mut instance, description, random);
        instance.implicit_defs.retain(|name| self.overlaps_slots(name));
        instance
    }

    pub fn unheld_register(&self, instance: &Instance) -> Option<&'static str> {
        instance.operands.iter().find_map(|operand| match operand {
            Operand::Register(name) => self.unheld.get(name).copied(),
            _ => None,
        })
    }

    fn overlaps_slots(&self, name: &str) -> bool {
        self.machine.fields().any(|(_, field)| self.tables.overlap(&field.register, name))
    }

    fn register(&mut self, class: &'static str, taken: &[Operand], random: &mut Rng) -> Operand {
        if !self.choices.contains_key(class) {
            let all = self.tables.members(class);
            let held = self.tables.lying_within(&all, &self.machine.register_names());
            let is_avoided =
                |name: &str| self.machine.avoided.iter().any(|it| self.tables.contains(it, name));
            let liked = Vec::from_iter(held.iter().copied().filter(|name| !is_avoided(name)));
            self.unheld.extend(all.iter().filter(|_| held.is_empty()));
            let best = [liked, held, all].into_iter().find(|names| !names.is_empty());
            self.choices.insert(class, best.unwrap_or_default());
        }
        let is_free = |name: &&str| {
            !taken.iter().any(
                |it| matches!(it, Operand::Register(other) if self.tables.overlap(name, other)),
            )
        };
        let choices = &self.choices[class];
        let start = random.usize(..choices.len().max(1));
        let mut rotated = choices[start..].iter().chain(&choices[..start]).copied();
        Operand::Register(rotated.clone().find(is_free).or(rotated.next()).unwrap_or("noreg"))
    }

    fn immediate(&self, random: &mut Rng) -> i64 {
        let choices: &[i64] = match random.u8(..16) {
            0..3 => return random.i64(0..4),
            3..6 => return random.i64(0..16),
            6..8 => return random.i64(0..64),
            8 => return random.i64(0..256),
            9 => return 4 * random.i64(1..16),
            10 => &NEGATIVES,
            11..13 => &EDGES,
            _ => self.machine.immediates,
        };
        random.choice(choices).copied().unwrap_or(1)
    }
}

impl Instance<'_> {
    /// The instruction as MIR.
    pub fn text(&self) -> String {
        self.with_defs(&self.implicit_defs)
    }

    fn with_defs(&self, implicit_defs: &[&str]) -> String {
        self.description.spelled(
            self.operands.iter().map(Operand::text),
            implicit_defs,
            &self.implicit_uses,
        )
    }

    /// With `%:class` for each register, if it could stand in SSA form and touches nothing else.
    pub fn form(&self) -> Option<String> {
        let description = self.description;
        let operands = self.operands.iter().zip(&description.operands).map(|pair| match pair {
            (Operand::Register(name), OperandDescription { class: Some(class), .. })
                if *name != "noreg" =>
            {
                Some(format!("%:{class}"))
            }
            (other, _) => {
                Some(other.text()).filter(|text| !text.replace("$noreg", "").contains('$'))
            }
        });
        let operands: Vec<String> = operands.collect::<Option<_>>()?;
        let is_plain =
            self.prelude.is_none() && !description.accesses_memory && !description.is_branch;
        is_plain
            .then(|| description.spelled(operands, &description.implicit_defs, &self.implicit_uses))
    }

    /// A function with the instruction alone, which runs off its end.
    pub fn function(&self, name: usize, machine: &Machine) -> String {
        format!("---\nname: f{name}\nbody: |\n{}", self.body(&self.text(), "", machine))
    }

    /// The same for llc, which must take every register to be live.
    pub fn function_for_llc(&self, name: usize, machine: &Machine) -> String {
        let mut names = machine.register_names();
        let uses = names.iter().map(|name| format!("implicit ${name}"));
        let end = format!("    KILL {}\n", Vec::from_iter(uses).join(", "));
        names.extend(&self.implicit_uses);
        let live_ins = format!("    liveins: ${}\n", names.join(", $"));
        let body = self.body(&self.with_defs(&self.description.implicit_defs), &live_ins, machine);
        format!("---\nname: f{name}\ntracksRegLiveness: true\nbody: |\n{body}{end}")
    }

    fn body(&self, instruction: &str, live_ins: &str, machine: &Machine) -> String {
        let mut body = format!("  bb.0:\n{live_ins}");
        for line in self.prelude.as_deref().into_iter().chain([instruction]) {
            _ = writeln!(body, "    {line}");
        }
        if self.description.is_branch {
            let [to, from] = machine.markers;
            _ = write!(body, "  bb.1:\n{live_ins}    ${to} = COPY ${from}\n  bb.2:\n{live_ins}");
        }
        body
    }

    /// Each with its position.
    pub fn immediates(&self) -> impl Iterator<Item = (usize, i64)> {
        self.operands.iter().enumerate().filter_map(|(position, operand)| match operand {
            Operand::Immediate(value) => Some((position, *value)),
            _ => None,
        })
    }

    /// For each immediate, the instance with its highest or its lowest significant bit flipped.
    /// If that is encoded alike, the immediate is too large for its field, or not aligned.
    pub fn twins(&self) -> impl Iterator<Item = Self> {
        self.immediates().flat_map(move |(position, value)| {
            let highest = (value ^ value >> 63).checked_ilog2();
            let lowest =
                Some(value.trailing_zeros()).filter(|&bit| bit < 4 && Some(bit) != highest);
            highest.into_iter().chain(lowest).map(move |bit| {
                let mut twin = self.clone();
                twin.operands[position] = Operand::Immediate(value ^ 1 << bit);
                twin
            })
        })
    }
}
