//! From settings and the input's own hints to a subtarget and a pipeline.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use lanescope_protocol::{Diagnostic, Settings, tables};

use super::OpenError;
use crate::isa::guessing::NoGuess;
use crate::mir::IrFunction;
use crate::passes::{self, Pass};
use crate::targets::{Arch, OwnTables, Subtarget, Target, Triple};
use crate::text::Pasted;
use crate::text::llc_flags::LlcFlags;
use crate::text::{Outline, did_you_mean};

/// Hands over a table file, which is kept for good: the one that [`OpenError::NeedsTables`] named,
/// or one from another LLVM under its [name](tables::Header::name), for [`Settings::tables`].
pub fn install_tables(name: &str, bytes: Vec<u8>) -> Result<(), Diagnostic> {
    let installed = match Arch::with_tables(name) {
        Some(arch) => Target::install(arch, &bytes).map(drop),
        None => OwnTables::install(name, &bytes),
    };
    installed.map_err(|error| Diagnostic::error(error.to_string()))
}

/// What the input asks for by itself: the flags of its first llc RUN line, and its module's triple.
/// If neither names a target, it is the one that the instructions point to.
pub fn declared_settings(input: &str) -> Settings {
    declared(&Outline::of(&Pasted::new(input)))
}

pub(crate) fn declared(outline: &Outline) -> Settings {
    let mut settings = stated(outline);
    adopt_guess(outline, &mut settings);
    settings
}

/// `settings`, with as much of what the input declares as a reader would have taken from it.
pub fn spelled_out(input: &str, settings: &Settings) -> Settings {
    let declared = declared_settings(input);
    if settings.triple.is_some() || settings.march.is_some() {
        let stated = || Outline::of(&Pasted::new(input)).triple().map(String::from);
        return Settings { triple: settings.triple.clone().or_else(stated), ..settings.clone() };
    }
    Settings {
        triple: declared.triple,
        march: declared.march,
        cpu: settings.cpu.clone().or(declared.cpu),
        abi: settings.abi.clone().or(declared.abi),
        attributes: [declared.attributes, settings.attributes.clone()].concat(),
        enable_subreg_liveness: settings.enable_subreg_liveness.or(declared.enable_subreg_liveness),
        ..settings.clone()
    }
}

/// The passes that we have, by their current names, and the others.
pub fn known_passes(names: Vec<String>) -> (Vec<String>, Vec<String>) {
    let known = names.iter().filter_map(|name| Some(passes::named(name)?.name.into())).collect();
    (known, names.into_iter().filter(|name| passes::named(name).is_none()).collect())
}

/// Says how the target was guessed, if `settings` name the one that a guess gives.
pub(crate) fn adopted_guess(outline: &Outline, settings: &Settings) -> Option<Diagnostic> {
    let mut guessed = stated(outline);
    adopt_guess(outline, &mut guessed).filter(|_| guessed.triple == settings.triple)
}

/// Fills in the target if `settings` name none, and says so.
fn adopt_guess(outline: &Outline, settings: &mut Settings) -> Option<Diagnostic> {
    if settings.triple.is_some() || settings.march.is_some() {
        return None;
    }
    let guess = outline.guess_target().ok()?;
    settings.triple = Some(guess.triple.into());
    settings.cpu = settings.cpu.take().or(guess.cpu.map(String::from));
    let message = format!(
        "the target is taken to be `{}`, from {}",
        guess.triple,
        quoted(&guess.evidence, 3)
    );
    Some(
        Diagnostic::note(message)
            .with_help("choose another, or give it with `-mtriple=` and `-mcpu=`"),
    )
}

/// For an input that names no target, and whose names point to none.
fn ask_for_target(outline: &Outline) -> Diagnostic {
    let mut help =
        String::from("choose one, or give it with `-mtriple=` in the flags or in a RUN line");
    let reason = match outline.guess_target() {
        Ok(_) | Err(NoGuess::NoEvidence) => String::new(),
        Err(NoGuess::Tie(triples)) => {
            format!(", and its names fit these equally: {}", quoted(&triples, usize::MAX))
        }
        Err(NoGuess::PoorFit(closest, lacking)) => {
            help += "; for a target of your own LLVM, give its tables with `--tables`";
            let closest = closest.map_or(String::new(), |it| format!(", `{it}`,"));
            format!(
                ", and its names fit none well: the closest{closest} has no {}",
                quoted(&lacking, 3)
            )
        }
    };
    Diagnostic::error(format!("the input does not say which target it is for{reason}"))
        .with_help(help)
}

fn quoted(names: &[impl AsRef<str>], most: usize) -> String {
    Vec::from_iter(names.iter().take(most).map(|name| format!("`{}`", name.as_ref()))).join(", ")
}

/// What the input says outright.
pub fn stated(outline: &Outline) -> Settings {
    let flags = outline.run_lines.iter().find_map(|run| LlcFlags::of_run_line(&run.command));
    let flags = flags.unwrap_or_default();
    let passes = flags.pipeline().ok().flatten().unwrap_or_default();
    let mut settings = Settings { passes, ..flags.settings };
    if let Some(triple) = outline.triple() {
        settings.triple = Some(triple.into());
    }
    for name in &mut settings.passes {
        if let Some(pass) = passes::named(name) {
            *name = pass.name.into();
        }
    }
    settings
}

#[derive(PartialEq)]
struct Recipe {
    target: &'static Target,
    triple: Triple,
    cpu: String,
    features: Vec<String>,
    abi: Option<String>,
    tracks_lanes: Option<bool>,
    is_guessed: bool,
}

impl Recipe {
    /// A subtarget remembers its slow searches, so the last one is kept for the next edit.
    fn make(self) -> Arc<Subtarget> {
        thread_local!(static LAST: Cell<Option<(Recipe, Arc<Subtarget>)>> = const { Cell::new(None) });
        let kept = LAST.take().filter(|(last, _)| *last == self).map(|(_, made)| made);
        let made = kept.unwrap_or_else(|| {
            let mut made =
                Subtarget::new(self.target, self.triple.clone(), &self.cpu, &self.features);
            made.tracks_lanes = self.tracks_lanes.unwrap_or(made.tracks_lanes);
            made.abi.clone_from(&self.abi);
            made.is_guessed = self.is_guessed;
            Arc::new(made)
        });
        LAST.set(Some((self, made.clone())));
        made
    }
}

/// Gives each function its subtarget: by the settings, else its own attributes, else the RUN line.
pub struct Subtargets<'a> {
    pub target: &'static Target,
    pub triple: Triple,
    pub warnings: Vec<Diagnostic>,
    is_guessed: bool,
    abi: Option<String>,
    settings: &'a Settings,
    /// What the RUN line says, if it is for this target.
    fallback: Settings,
    made: Vec<(Vec<String>, Arc<Subtarget>)>,
}

impl<'a> Subtargets<'a> {
    pub fn new(outline: &Outline, settings: &'a Settings) -> Result<Self, OpenError> {
        let mut declared = stated(outline);
        // Flags that name a target replace the RUN line's, as they would on llc's command line.
        let names_target = settings.triple.is_some() || settings.march.is_some();
        let own = settings.tables.as_deref().map(own_target).transpose()?;
        let needs_guess = !names_target && own.is_none();
        let guessed = if needs_guess { adopt_guess(outline, &mut declared) } else { None };
        let declared_triple = triple_of(&declared, None, own);
        let triple = match triple_of(settings, declared.triple.as_deref(), own)? {
            Some(triple) => triple,
            None => (declared_triple.clone()?)
                .or_else(|| own?.triples().next().map(Triple::parse_any))
                .ok_or_else(|| ask_for_target(outline))?,
        };
        let target = own.or_else(|| Target::get(triple.arch));
        let target = target.ok_or(OpenError::NeedsTables(triple.arch.table_name()))?;
        let is_for_this_target = declared_triple
            .is_ok_and(|declared| declared.is_none_or(|declared| declared.arch == triple.arch));
        let fallback =
            if is_for_this_target && !names_target { declared } else { Settings::default() };
        Ok(Self {
            target,
            triple,
            is_guessed: guessed.is_some(),
            abi: settings
                .abi
                .as_deref()
                .or(fallback.abi.as_deref())
                .or(outline.abi())
                .map(String::from),
            warnings: Vec::from_iter(guessed),
            settings,
            fallback,
            made: Vec::new(),
        })
    }

    pub fn for_function(&mut self, ir: &IrFunction) -> Arc<Subtarget> {
        let Self { settings, fallback, .. } = self;
        let implied = self.triple.implied_cpu();
        let cpu = settings
            .cpu
            .as_deref()
            .or(ir.attribute("target-cpu"))
            .or(fallback.cpu.as_deref())
            .or(implied.as_deref())
            .unwrap_or_default();
        let own = ir
            .attribute("target-features")
            .into_iter()
            .flat_map(|features| features.split(','))
            .map(String::from);
        let features: Vec<String> = fallback
            .attributes
            .iter()
            .cloned()
            .chain(own)
            .chain(settings.attributes.iter().cloned())
            .collect();
        if let Some((_, made)) =
            self.made.iter().find(|(known, made)| made.cpu == cpu && *known == features)
        {
            return made.clone();
        }
        let tracks_lanes = settings.enable_subreg_liveness.or(fallback.enable_subreg_liveness);
        let recipe = Recipe {
            target: self.target,
            triple: self.triple.clone(),
            cpu: cpu.into(),
            features: features.clone(),
            abi: self.abi.clone(),
            tracks_lanes,
            is_guessed: self.is_guessed,
        };
        let subtarget = recipe.make();
        self.warn_of_unknown_names(&subtarget.cpu);
        self.note_ignored_features(&subtarget, &features);
        self.made.push((features, subtarget.clone()));
        subtarget
    }

    fn note_ignored_features(&mut self, subtarget: &Subtarget, features: &[String]) {
        let is_ignored =
            |it: &&String| subtarget.ignores_feature(it.trim_start_matches(['+', '-']));
        for feature in features.iter().filter(is_ignored) {
            let note = Diagnostic::note(format!(
                "in LLVM, `{feature}` changes which registers are reserved, saved or allocated; here it does not"
            ))
            .with_help("tables that are extracted with it have its effect; give them with `--tables`");
            if !self.warnings.contains(&note) {
                self.warnings.push(note);
            }
        }
    }

    fn warn_of_unknown_names(&mut self, cpu: &str) {
        let target = self.target;
        let mut warn = |kind: &str, name: &str, known: &[&str]| {
            if name.is_empty() || known.contains(&name) {
                return;
            }
            let warning = Diagnostic::warning(format!(
                "this target has no {kind} `{name}` in {}; it is ignored",
                target.llvm()
            ));
            let warning = Diagnostic { help: did_you_mean(name, known.iter().copied()), ..warning };
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        };
        warn("CPU", cpu, &Vec::from_iter(target.cpu_names().chain(["generic"])));
        let features = Vec::from_iter(target.feature_names());
        for feature in &self.settings.attributes {
            warn("feature", feature.trim_start_matches(['+', '-']), &features);
        }
    }
}

fn own_target(name: &str) -> Result<&'static Target, OpenError> {
    if !tables::is_name(name) || Arch::with_tables(name).is_some() {
        return Err(Diagnostic::error("the settings name tables that no file can hold").into());
    }
    OwnTables::named(name).target().map_err(OpenError::NeedsTables)
}

/// `-march` alone changes the machine of the triple that the input states.
fn triple_of(
    settings: &Settings,
    stated: Option<&str>,
    own: Option<&Target>,
) -> Result<Option<Triple>, Diagnostic> {
    let parse = |text: &str| {
        match own {
        None => Triple::parse(text).ok_or_else(|| {
            let known = Arch::ALL.iter().flat_map(|arch| arch.offered_triples()).map(|it| it.1);
            let known = Vec::from_iter(known).join(", ");
            Diagnostic::error(format!("the target `{text}` is not supported")).with_help(format!(
                "for a target of your own LLVM, give its tables with `--tables`; LLVM 22's are {known}"
            ))
        }),
        Some(own) => Some(Triple::parse_any(text)).filter(|it| own.is_for(it)).ok_or_else(|| {
            let made_for = own.triples().next().unwrap_or_default();
            Diagnostic::error(format!("the tables in use are for `{made_for}`, not for `{text}`"))
        }),
    }
    };
    let Some(march) = settings.march.as_deref().map(parse).transpose()? else {
        return settings.triple.as_deref().map(parse).transpose();
    };
    let base = settings.triple.as_deref().or(stated).and_then(Triple::parse);
    Ok(Some(base.map_or(march.clone(), |base| base.with_machine(march))))
}

/// The page keeps every stage, and a link may name any number of passes.
const MAX_PASSES: usize = 100;

pub fn pipeline(settings: &Settings) -> Result<Vec<&'static Pass>, Diagnostic> {
    let variants = passes::REGISTRY.iter().flat_map(|pass| pass.variants);
    let variants = Vec::from_iter(BTreeSet::from_iter(variants.map(|variant| variant.name)));
    if let Some(name) = settings.variants.iter().find(|name| !variants.contains(&name.as_str())) {
        return Err(unknown("variant", name, &variants));
    }
    if settings.passes.len() > MAX_PASSES {
        return Err(Diagnostic::error(format!("a pipeline may have at most {MAX_PASSES} passes")));
    }
    settings.passes.iter().map(|name| pass(name)).collect()
}

pub fn pass(name: &str) -> Result<&'static Pass, Diagnostic> {
    let names = || passes::REGISTRY.iter().map(|pass| pass.name).collect::<Vec<_>>();
    passes::named(name).ok_or_else(|| unknown("pass", name, &names()))
}

fn unknown(kind: &str, name: &str, known: &[&str]) -> Diagnostic {
    let help = did_you_mean(name, known.iter().copied())
        .unwrap_or_else(|| format!("there are: {}", known.join(", ")));
    Diagnostic::error(format!("Lanescope has no {kind} `{name}`")).with_help(help)
}
