//! Target tables from the user's own LLVM. The browser stores them, and the work only names them.

use lanescope_protocol::choices::Setting;
use lanescope_protocol::tables::is_name;

use crate::state::State;
use crate::work::Work;

impl State {
    pub fn stored_tables(&self) -> impl Iterator<Item = &String> {
        self.stored_tables.iter().flatten()
    }

    /// The name of those that a link needs and this browser lacks.
    pub fn missing_tables(&self) -> Option<String> {
        let stored = self.stored_tables.as_ref()?;
        self.settings().tables.filter(|name| is_name(name) && !stored.contains(name))
    }

    pub(crate) fn receive_tables(&mut self, name: Result<String, String>) {
        self.notice = name.as_ref().err().cloned();
        if let Ok(name) = name {
            self.stored_tables.get_or_insert_default().insert(name.clone());
            self.choose_tables(name);
            // If a link named them, the workers have failed for want of them.
            self.revise();
        }
    }

    pub(crate) fn choose_tables(&mut self, name: String) {
        if self.settings().tables.as_ref() != Some(&name) {
            let work = &mut self.work;
            work.choices.take_target();
            work.choices.choose(Setting::Tables(Some(name)));
            (work.target, work.other_targets) = Default::default();
        }
    }

    /// A fresh start on a file, which is likely to come from the same LLVM as the last.
    pub(crate) fn work_with_same_tables(&self, text: String) -> Work {
        let mut work = Work::on(text, self.work.tab);
        if let Some(name) = self.settings().tables {
            work.choices.choose(Setting::Tables(Some(name)));
        }
        work
    }
}
