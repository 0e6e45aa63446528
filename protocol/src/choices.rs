//! What the user chose, apart from what the text declares.
//!
//! A test's RUN line says `-mcpu=gfx900`, and the user picks `gfx1030`. The settings in force are
//! the declared ones with the chosen ones over them, so no edit of the text can undo the choice.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::Settings;

/// What a text's triple and RUN line ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub settings: Settings,
    /// Whether passes that were chosen for another text would suit it. They do not suit a test,
    /// which has its own, or a fragment, all of which they could delete.
    pub takes_passes: bool,
}

/// One of the [`Settings`], as one control of the page sets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    Target { triple: Option<String>, march: Option<String> },
    Cpu(Option<String>),
    Attributes(Vec<String>),
    Abi(Option<String>),
    Passes(Vec<String>),
    Variants(Vec<String>),
    SubregLiveness(Option<bool>),
    SimplifyMir(bool),
    StressRegalloc(Option<u32>),
    McpUseIsCopyInstr(bool),
    Tables(Option<String>),
}

impl Setting {
    fn all_of(settings: &Settings) -> [Self; 11] {
        let Settings {
            triple,
            march,
            cpu,
            attributes,
            abi,
            passes,
            variants,
            enable_subreg_liveness,
            simplify_mir,
            stress_regalloc,
            mcp_use_is_copy_instr,
            tables,
        } = settings.clone();
        [
            Self::Target { triple, march },
            Self::Cpu(cpu),
            Self::Attributes(attributes),
            Self::Abi(abi),
            Self::Passes(passes),
            Self::Variants(variants),
            Self::SubregLiveness(enable_subreg_liveness),
            Self::SimplifyMir(simplify_mir),
            Self::StressRegalloc(stress_regalloc),
            Self::McpUseIsCopyInstr(mcp_use_is_copy_instr),
            Self::Tables(tables),
        ]
    }

    fn write_to(self, settings: &mut Settings) {
        match self {
            Self::Target { triple, march } => (settings.triple, settings.march) = (triple, march),
            Self::Cpu(cpu) => settings.cpu = cpu,
            Self::Attributes(attributes) => settings.attributes = attributes,
            Self::Abi(abi) => settings.abi = abi,
            Self::Passes(passes) => settings.passes = passes,
            Self::Variants(variants) => settings.variants = variants,
            Self::SubregLiveness(is_on) => settings.enable_subreg_liveness = is_on,
            Self::SimplifyMir(is_on) => settings.simplify_mir = is_on,
            Self::StressRegalloc(count) => settings.stress_regalloc = count,
            Self::McpUseIsCopyInstr(is_on) => settings.mcp_use_is_copy_instr = is_on,
            Self::Tables(tables) => settings.tables = tables,
        }
    }

    /// Whether it means nothing on another target.
    fn is_about_target(&self) -> bool {
        matches!(self, Self::Target { .. } | Self::Cpu(_) | Self::Attributes(_) | Self::Abi(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// At most one of each kind.
    made: Vec<Setting>,
    /// Those made for a text that has been replaced, with what it declared. Which of them still
    /// hold is settled once the new text can be read.
    inherited: Option<(Declared, Vec<Setting>)>,
}

impl Choices {
    /// Gives `settings`, whatever the text declares.
    pub fn exactly(settings: &Settings) -> Self {
        Self { made: Setting::all_of(settings).into(), inherited: None }
    }

    /// The settings in force.
    pub fn over(&self, declared: &Declared) -> Settings {
        let mut settings = declared.settings.clone();
        for setting in self.in_force(declared) {
            setting.write_to(&mut settings);
        }
        settings
    }

    pub fn choose(&mut self, setting: Setting) {
        self.made.retain(|other| discriminant(other) != discriminant(&setting));
        self.made.push(setting);
    }

    /// Withdraws the target, the CPU, the features and the ABI, and returns those that were chosen.
    pub fn take_target(&mut self) -> Vec<Setting> {
        self.made.extract_if(.., |setting| setting.is_about_target()).collect()
    }

    /// Notes that another text has taken the place of the one that `declared` is of.
    pub fn pass_on(&mut self, declared: &Declared) {
        self.settle(declared);
        self.inherited = Some((declared.clone(), std::mem::take(&mut self.made)));
    }

    /// Whether nothing is left to the text.
    pub fn is_exact(&self) -> bool {
        self.made.len() == Setting::all_of(&Settings::default()).len()
    }

    pub fn is_settled(&self) -> bool {
        self.inherited.is_none()
    }

    /// Keeps those of the inherited choices that hold for the text that `declared` is of.
    pub fn settle(&mut self, declared: &Declared) {
        for setting in self.in_force(declared) {
            self.choose(setting);
        }
        self.inherited = None;
    }

    /// Withdraws the choices that only repeat the text, so that they follow it when it is edited.
    pub fn leave_to(&mut self, declared: &Settings) {
        let declared = Setting::all_of(declared);
        self.made.retain(|setting| !declared.contains(setting));
    }

    /// Of two of a kind, the later counts.
    fn in_force(&self, declared: &Declared) -> Vec<Setting> {
        let Some((earlier, inherited)) = &self.inherited else { return self.made.clone() };
        let Settings { triple, march, passes, .. } = &declared.settings;
        let holds = |setting: &&Setting| match setting {
            // A defect that outlived its example would make correct code `wrong`.
            Setting::Variants(_) => earlier == declared && !passes.is_empty(),
            // They are for the user's LLVM, whichever text comes from it.
            Setting::Tables(_) => true,
            _ if earlier == declared => true,
            Setting::Passes(_) => declared.takes_passes,
            _ => setting.is_about_target() && triple.is_none() && march.is_none(),
        };
        inherited.iter().filter(holds).chain(&self.made).cloned().collect()
    }
}
