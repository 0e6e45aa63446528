//! The page's end of `lanescope serve`. A page that was given no token sends it nothing.

use gloo::history::{BrowserHistory, History};
use gloo::net::http::Request;
use gloo::storage::{LocalStorage as Stored, Storage};
use gloo::timers::callback::Timeout;
use lanescope_protocol::llc::{Ask, Letter, PATH, Reply, TOKEN_QUERY};
use lanescope_state::{Action, LlcAction};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::page::is_embedded;
use crate::store::Store;

/// The token is kept for the origin, so that a link which opens in a new tab has it too.
const TOKEN_KEY: &str = "lanescope-token";

/// A run waits for this long a pause in the typing.
const PAUSE_MILLISECONDS: u32 = 120;

/// How often the page looks for a new build of llc.
const STATUS_MILLISECONDS: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Server {
    store: Store,
    tab: u32,
    token: StoredValue<Option<String>>,
    pending_run: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Server {
    pub fn connect(store: Store) -> Self {
        let tab = (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
        let token = StoredValue::new(take_token().filter(|_| !is_embedded()));
        let server = Self { store, tab, token, pending_run: StoredValue::new_local(None) };
        if token.read_value().is_some() {
            server.poll();
        }
        server
    }

    pub fn ask(self, serial: u32, ask: Ask) {
        let (is_run, is_stop) = (matches!(ask, Ask::Run(_)), matches!(ask, Ask::Stop));
        let send = move || {
            spawn_local(async move {
                let reply = self.post(serial, ask).await;
                self.store.dispatch(Action::Llc(LlcAction::Reply(serial, reply)));
            });
        };
        if is_run {
            return self.pending_run.set_value(Some(Timeout::new(PAUSE_MILLISECONDS, send)));
        }
        if is_stop {
            self.pending_run.set_value(None);
        }
        send();
    }

    fn poll(self) {
        spawn_local(async move {
            let status = match self.post(0, Ask::Status).await {
                Ok(Reply::Status(status)) => Ok(status),
                other => Err(other.err().unwrap_or_default()),
            };
            let (is_known, was_reached) = self.store.peek(|state| {
                let (last, error) = (&state.server().status, &state.server().error);
                (
                    error.clone().map(Err).or(last.clone().map(Ok)).as_ref() == Some(&status),
                    last.is_some(),
                )
            });
            // Something else may have the port by now.
            if was_reached || status.is_ok() {
                Timeout::new(STATUS_MILLISECONDS, move || self.poll()).forget();
            }
            if !is_known {
                self.store.dispatch(Action::Llc(LlcAction::Status(status)));
            }
        });
    }

    async fn post(self, serial: u32, ask: Ask) -> Result<Reply, String> {
        let gone = |_| "`lanescope serve` does not answer".to_owned();
        let token = stored_token().or(self.token.get_value()).unwrap_or_default();
        let letter = serde_json::to_string(&Letter { tab: self.tab, serial, ask });
        let request = Request::post(PATH).header("Authorization", &format!("Bearer {token}"));
        let request = request.body(letter.expect("a letter is plain data")).map_err(gone)?;
        let response = request.send().await.map_err(gone)?;
        let text = response.text().await.map_err(gone)?;
        match response.ok() {
            true => serde_json::from_str(&text).map_err(|error| error.to_string()),
            false => Err(text),
        }
    }
}

/// Where cookies are blocked, gloo would throw.
fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?.map(|_| Stored::raw())
}

fn stored_token() -> Option<String> {
    storage()?.get_item(TOKEN_KEY).ok()?
}

/// Takes it out of the address, which people copy. The server is only ever on this machine.
fn take_token() -> Option<String> {
    let location = location();
    location.hostname().ok().filter(|name| matches!(&**name, "127.0.0.1" | "localhost"))?;
    let query = location.search().ok()?;
    let is_token = |token: &&str| token.bytes().all(|byte| byte.is_ascii_hexdigit());
    let Some(token) = query.strip_prefix(TOKEN_QUERY).filter(is_token) else {
        return stored_token();
    };
    BrowserHistory::new().replace(location.pathname().ok()? + &location.hash().ok()?);
    storage().and_then(|storage| storage.set_item(TOKEN_KEY, token).ok());
    Some(token.into())
}
