//! Files into the page and out of it.

use gloo::events::EventListenerPhase::Capture;
use gloo::file::callbacks::{FileReader, read_as_text};
use gloo::file::{Blob, ObjectUrl};
use lanescope_protocol::page::Pane;
use lanescope_state::{Action, File, FileId, has_several_dumps};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ClipboardEvent, DragEvent, Element, Event, HtmlAnchorElement};

use super::page::{is_embedded, listen, listen_in};
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Files {
    store: Store,
    /// By their ids. Back may return to a log, which is then read again.
    blobs: StoredValue<Vec<Blob>, LocalStorage>,
    reader: StoredValue<Option<FileReader>, LocalStorage>,
}

impl Files {
    /// Files that are dropped on the page, and logs that are pasted, bypass the editors: they can be huge.
    pub fn connect(store: Store) -> Self {
        let (blobs, reader) = (StoredValue::new_local(Vec::new()), StoredValue::new_local(None));
        let files = Self { store, blobs, reader };
        listen("dragover", |event: &DragEvent| {
            if event
                .data_transfer()
                .is_some_and(|it| it.types().includes(&JsValue::from("Files"), 0))
            {
                event.prevent_default();
            }
        });
        listen_in(Capture, "drop", move |event: &DragEvent| {
            if let Some(file) = event.data_transfer().and_then(|it| it.files()?.get(0)) {
                files.take(event, file.name(), web_sys::Blob::from(file).into());
            }
        });
        listen_in(Capture, "paste", move |event: &ClipboardEvent| {
            let text = event.clipboard_data().and_then(|it| it.get_data("text/plain").ok());
            if let Some(text) =
                text.filter(|text| has_several_dumps(text) && !is_in(event, "textarea"))
            {
                files.take(event, "the pasted text".into(), Blob::new(text.as_str()));
            }
        });
        files
    }

    fn take(self, event: &Event, name: String, blob: Blob) {
        event.prevent_default();
        event.stop_propagation();
        if !is_embedded() {
            self.open(name, blob, if is_in(event, ".output") { Pane::Output } else { Pane::Input });
        }
    }

    pub fn open(self, name: String, blob: Blob, pane: Pane) {
        let (id, bytes) = (FileId(self.blobs.read_value().len()), blob.size());
        self.blobs.write_value().push(blob);
        self.store.dispatch(Action::OpenFile(File { id, name, bytes, pane }));
    }

    pub fn blob(self, id: FileId) -> Blob {
        self.blobs.read_value()[id.0].clone()
    }

    /// A `FileReader` follows a byte order mark, so it reads the UTF-16 that PowerShell writes.
    pub fn read(self, id: FileId) {
        let store = self.store;
        let reader = read_as_text(&self.blob(id), move |text| {
            store.dispatch(Action::FileRead(id, text.ok()))
        });
        self.reader.set_value(Some(reader));
    }
}

fn is_in(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.closest(selector).is_ok_and(|found| found.is_some()))
}

pub fn download(name: &str, media_type: &str, text: &str) {
    let address = ObjectUrl::from(Blob::new_with_options(text, Some(media_type)));
    let link: HtmlAnchorElement = document().create_element("a").expect("a tag").unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
}
