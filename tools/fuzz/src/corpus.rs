//! The texts that mutation starts from.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use lanescope_core::{Document, Keep, LlcFlags, Numbering, declared_settings};
use lanescope_generator::{DIALECTS, program};
use lanescope_protocol::Settings;

/// Larger files would only make each case slower.
const MAX_SAMPLE_BYTES: usize = 24 << 10;

pub struct Sample {
    pub text: String,
    pub settings: Settings,
}

pub struct Corpus {
    /// The project's own, and those from each further folder.
    groups: Vec<Vec<Sample>>,
    /// In llc's order.
    pub passes: Vec<String>,
}

impl Corpus {
    pub fn load(folders: &[PathBuf]) -> Self {
        let whole = LlcFlags::parse(["-stop-after=machine-cp".into()], |_| false);
        let passes = whole.pipeline().unwrap().unwrap();
        let tool = Path::new(env!("CARGO_MANIFEST_DIR"));
        let own = ["seeds", "../../examples", "../../core/tests/files"].map(|name| tool.join(name));
        let mut groups: Vec<_> = own.iter().chain(folders).map(|folder| files(folder)).collect();
        groups.push(generated(&passes));
        groups.retain(|group| !group.is_empty());
        Self { groups, passes }
    }

    pub fn pick(&self, random: &mut Rng) -> &Sample {
        let group = random.choice(&self.groups).unwrap();
        random.choice(group).unwrap()
    }
}

fn files(folder: &Path) -> Vec<Sample> {
    let pattern = |extension| format!("{}/**/*.{extension}", folder.display());
    let paths = ["mir", "txt"].into_iter().flat_map(|it| glob::glob(&pattern(it)).unwrap());
    let texts = paths.filter_map(|path| std::fs::read_to_string(path.ok()?).ok());
    let texts = texts.filter(|text| text.len() <= MAX_SAMPLE_BYTES);
    texts.map(|text| Sample { settings: declared_settings(&text), text }).collect()
}

/// A program for each target at each stage of the pipeline, with the pass that comes next.
fn generated(passes: &[String]) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (seed, dialect) in (0..).zip(DIALECTS.iter()) {
        let text = program(dialect, seed, 30);
        let settings = Settings { passes: passes.into(), ..declared_settings(&text) };
        let document = Document::open(&text, &settings, Keep::EveryStage).unwrap();
        samples.extend(document.stages().iter().zip(passes).map(|(stage, next)| Sample {
            text: stage.mir(Numbering::AsWritten),
            settings: Settings { passes: vec![next.clone()], ..settings.clone() },
        }));
    }
    samples
}
