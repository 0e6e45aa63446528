//! What the Run view's parts share.

use lanescope_protocol::run::{RunPlace, RunView};
use lanescope_state::{Action, RunAction};
use leptos::prelude::*;

use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Player {
    pub store: Store,
    pub place: Memo<RunPlace>,
    pub view: Memo<RunView>,
    /// Where the user has paged each table to, since the last move.
    pub first_rows: RwSignal<[Option<usize>; 2]>,
}

impl Player {
    pub fn act(self, action: RunAction) {
        self.first_rows.set([None; 2]);
        self.store.dispatch(Action::Run(action));
    }

    pub fn advance(self, by: i64) {
        let counts = self.view.read_untracked().sides.iter().map(|it| it.step_count).collect();
        self.act(RunAction::Move(by, counts));
    }
}
