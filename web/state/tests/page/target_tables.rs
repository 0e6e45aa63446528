//! Tables from the user's own LLVM.

use lanescope_core::install_tables;
use lanescope_protocol::tables::Header;
use lanescope_protocol::{Settings, State as Link};
use lanescope_state::Action;

use crate::browser::Page;
use crate::texts::DEAD_LANES;

const AVR: &[u8] = include_bytes!("../../../../core/data/avr.bin");
const FRAGMENT: &str = "%0:ld8 = LDIRdK 1\n$r24 = COPY %0\n";

/// AVR's columns under another name: the file's first line, and what installs it.
fn renamed(target: &str) -> (String, impl FnOnce() -> String) {
    let (header, columns) = Header::parse(AVR).unwrap();
    let line = format!("Lanescope tables 1 {target} 23.0.0git {:08x}\n", header.checksum);
    let file = [line.as_bytes(), columns].concat();
    let name = Header::parse(&file).unwrap().0.name();
    (line, move || install_tables(&name, file).map(|()| name).unwrap())
}

#[test]
fn dropped_tables_last_through_pastes_and_files_until_a_target_is_chosen() {
    let (file, install) = renamed("tiny");
    let name = install();
    let mut page = Page::on(DEAD_LANES);
    page.open("tiny.tables", &file);
    assert_eq!(Vec::from_iter(page.state.stored_tables()), [&name]);
    page.finish(Action::Replace(FRAGMENT.into()));
    assert!(page.output().unwrap().contains("LDIRdK 1"));
    page.open("other.mir", &FRAGMENT.replace('1', "2"));
    assert!(page.output().unwrap().contains("LDIRdK 2"));
    assert_eq!(page.state.work().link().settings.tables, Some(name));
    page.finish(Action::ChooseTarget("avr".into()));
    assert_eq!(page.state.settings().tables, None);
}

#[test]
fn a_link_names_the_tables_that_it_lacks_and_runs_once_they_come() {
    let (file, install) = renamed("small");
    let name = Header::parse(file.as_bytes()).unwrap().0.name();
    let settings = Settings { tables: Some(name.clone()), ..Settings::default() };
    let mut page = Page::at(&Link { settings, input: FRAGMENT.into(), ..Link::default() });
    page.finish(Action::TablesListed(Vec::new()));
    assert_eq!((page.state.missing_tables(), page.output()), (Some(name), None));
    install();
    page.open("small.tables", &file);
    assert_eq!((page.state.missing_tables(), page.state.failure()), (None, None));
    assert!(page.output().unwrap().contains("LDIRdK 1"));
}

#[test]
fn tables_of_another_format_are_refused_and_change_nothing() {
    let mut page = Page::on(DEAD_LANES);
    page.open("new.tables", "Lanescope tables 2 avr 30.1.0 0\n");
    assert!(page.state.notice().unwrap().contains("format 2"));
    assert_eq!(page.state.settings().tables, None);
}
