//! The engine's answers about lanes, as the page asks for them.

use lanescope_core::Session;
use lanescope_protocol::choices::Choices;
use lanescope_protocol::explore::{Account, Answer, Chart, ClassView, Mark, Query, Question};
use lanescope_protocol::page::{Request, Response, Selection, Update};
use lanescope_protocol::{CellAddress, LaneOptions, Settings};

const LOOP: &str = "
  bb.0:
    undef %0.sub0:sgpr_256 = S_MOV_B32 7
    %0.sub1:sgpr_256 = S_MOV_B32 0
    %0.sub2:sgpr_256 = S_MOV_B32 9
  bb.1:
    %0.sub1:sgpr_256 = S_ADD_I32 %0.sub1, 1, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
    S_ENDPGM 0, implicit %0.sub0
";

const DIAMOND: &str = "
  bb.0:
    %0:vreg_64 = IMPLICIT_DEF
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
  bb.1:
    %1:vgpr_32 = COPY %0.sub1
  bb.2:
    %2:vgpr_32 = PHI %0.sub0, %bb.0, %1, %bb.1
    S_ENDPGM 0, implicit %2
";

struct Page {
    session: Session,
    options: LaneOptions,
}

impl Page {
    fn new(triple: &str, body: &str) -> Self {
        let mut session = Session::default();
        let update = Update {
            input: format!("name: f\ntracksRegLiveness: true\nbody: |{body}"),
            choices: Choices::exactly(&Settings {
                triple: Some(triple.into()),
                ..Settings::default()
            }),
            ..Update::default()
        };
        match session.handle(&Request::Update(Box::new(update))) {
            Ok(Response::Update(summary)) if summary.outline.is_some() => {}
            other => panic!("{other:?}"),
        }
        Self { session, options: LaneOptions::default() }
    }

    fn ask(&mut self, query: Query) -> Option<Answer> {
        let question =
            Question { selection: Selection::default(), options: self.options.clone(), query };
        match self.session.handle(&Request::Explore(Box::new(question))) {
            Ok(Response::Explore(answer)) => answer.map(|answer| *answer),
            other => panic!("{other:?}"),
        }
    }

    fn chart(&mut self, query: Query) -> Chart {
        let Some(Answer::Chart(chart)) = self.ask(query) else { panic!("no chart") };
        chart
    }

    fn table(&mut self) -> Chart {
        self.chart(Query::Table(0..100))
    }

    fn account(&mut self, query: Query) -> Account {
        let Some(Answer::Account(account)) = self.ask(query) else { panic!("no account") };
        account
    }

    fn why(&mut self, register: &str, part: usize, row: usize) -> Account {
        self.account(Query::Why(CellAddress { register: register.into(), part, row }))
    }

    fn interference(&mut self, one: &str, other: &str) -> Account {
        self.account(Query::Interference(one.into(), other.into()))
    }

    fn class(&mut self, name: &str, parts: u64) -> ClassView {
        let Some(Answer::Class(class)) = self.ask(Query::Class(Some(name.into()), parts)) else {
            panic!("no class")
        };
        class
    }

    fn meaning(&mut self, before: &str, word: &str) -> Option<String> {
        let query = Query::Meaning { before: before.into(), word: word.into(), line: None };
        let Answer::Meaning(meaning) = self.ask(query)? else { panic!("no meaning") };
        Some(meaning.sentences.join(" "))
    }

    fn completions(&mut self, before: &str, word: &str) -> Vec<String> {
        let query = Query::Completions { before: before.into(), word: word.into() };
        let Some(Answer::Completions(found)) = self.ask(query) else { panic!("no completions") };
        found.into_iter().map(|completion| completion.label).collect()
    }
}

fn columns(chart: &Chart) -> Vec<&str> {
    chart.registers[0].columns.iter().map(|column| column.name.as_str()).collect()
}

fn marks(chart: &Chart, row: usize) -> Vec<Mark> {
    chart.rows[row].cells.iter().map(|cell| cell.mark).collect()
}

fn quoted_slots(account: &Account) -> Vec<&str> {
    account.steps.iter().filter_map(|step| Some(step.quote.as_ref()?.slot.as_str())).collect()
}

#[test]
fn lanes_that_behave_alike_fold() {
    let mut page = Page::new("amdgcn", LOOP);
    assert_eq!(columns(&page.table()), ["sub0", "sub1", "sub2", "sub3..sub7"]);
    page.options.unfolded = true;
    assert_eq!(columns(&page.table()).len(), 8);
}

#[test]
fn marks_tell_merges_dead_defs_and_undefined_lanes() {
    let table = Page::new("amdgcn", LOOP).table();
    let undefined = Mark::LeftUndefined;
    assert_eq!(marks(&table, 1), [Mark::Def, undefined, undefined, undefined]);
    assert_eq!(marks(&table, 3), [Mark::Live, Mark::Live, Mark::DeadDef]);
    assert_eq!(marks(&table, 4), [Mark::Live, Mark::Merge]);
    let boundary = table.rows[4].boundary.as_ref().unwrap();
    assert_eq!(boundary.live_in, ["%0.sub0..sub1"]);
    assert_eq!(table.rows[7].boundary.as_ref().unwrap().live_out, [""; 0]);
    let dead = table.registers[0].notation.iter().find(|line| line.lanes == Some("%0.sub2".into()));
    assert_eq!(dead.unwrap().text, "L0000000000000030 [48r,48d:0) 0@48r");
}

#[test]
fn live_outs_are_listed_even_if_the_block_ends_below_the_rows() {
    let table = Page::new("amdgcn", LOOP).chart(Query::Table(0..1));
    assert_eq!(table.rows[0].boundary.as_ref().unwrap().live_out, ["%0.sub0..sub1"]);
}

#[test]
fn a_register_tracked_whole_is_read_by_partial_defs_and_weighs_more() {
    let mut page = Page::new("amdgcn", LOOP);
    page.options.whole = true;
    let table = page.table();
    assert_eq!(columns(&table), [""]);
    assert_eq!(marks(&table, 2), [Mark::ReadAndDef]);
    assert_eq!((table.pressure[0].peak_by_lane, table.pressure[0].peak_by_register), (3, 8));
    assert!(page.why("%0", 5, 1).steps[1].sentence.starts_with("This def keeps it live"));
}

#[test]
fn pinned_registers_come_first_and_pass_any_filter() {
    let mut page = Page::new("amdgcn", DIAMOND);
    let mut names = |filter: &str, pinned: &[&str]| {
        page.options.filter = filter.into();
        page.options.pinned = pinned.iter().map(|&name| name.into()).collect();
        page.table().registers.into_iter().map(|register| register.name).collect::<Vec<_>>()
    };
    assert_eq!(names("1", &["%2", "%99"]), ["%2", "%1"]);
    assert_eq!(names("vreg, %2", &[]), ["%0", "%2"]);
}

#[test]
fn rows_are_placed_on_the_lines_of_both_editors() {
    let mut page = Page::new("amdgcn", LOOP);
    let input = page.chart(Query::InputLines(7..9));
    assert_eq!(input.rows.iter().map(|row| row.line.unwrap()).collect::<Vec<_>>(), [6, 7, 8, 9]);

    let request = Request::Stage(Selection::default());
    let Ok(Response::Stage(Some(stage))) = page.session.handle(&request) else { panic!() };
    let output = page.chart(Query::OutputLines(0..1000));
    assert_eq!(output.rows.len(), 9);
    for row in output.rows {
        assert_eq!(stage.text.lines().nth(row.line.unwrap() as usize).unwrap().trim(), row.text);
    }
}

#[test]
fn why_gives_the_def_the_read_and_the_path() {
    let account = Page::new("amdgcn", LOOP).why("%0", 0, 5);
    assert_eq!(account.headline, "%0.sub0 is live here");
    assert_eq!(quoted_slots(&account), ["16B", "128B"]);
    assert_eq!(account.path, ["bb.0", "bb.1", "bb.2"]);
    assert_eq!(account.rows, [1..4, 4..6, 5..7, 7..9]);
}

#[test]
fn why_goes_round_a_loop_and_names_the_values_that_meet() {
    let mut page = Page::new("amdgcn", LOOP);
    assert_eq!(page.why("%0", 1, 6).path, ["bb.1", "bb.1"]);
    assert_eq!(quoted_slots(&page.why("%0", 1, 4)), ["64B", "32B", "80B", "80B"]);
}

#[test]
fn why_explains_lanes_that_are_not_live() {
    let mut page = Page::new("amdgcn", LOOP);
    assert_eq!(page.why("%0", 2, 3).headline, "%0.sub2 is written here, and never read");
    assert_eq!(quoted_slots(&page.why("%0", 2, 8)), ["48B"]);
    assert!(page.why("%0", 7, 8).steps[0].sentence.contains("`undef` def"));
}

#[test]
fn every_cell_has_an_account_and_one_outside_the_table_has_none() {
    for (body, whole) in [(LOOP, false), (LOOP, true), (DIAMOND, false), (DIAMOND, true)] {
        let mut page = Page::new("amdgcn", body);
        page.options.whole = whole;
        let table = page.table();
        for register in &table.registers {
            for (part, row) in
                (0..9).flat_map(|part| (0..table.row_count).map(move |row| (part, row)))
            {
                assert!(!page.why(&register.name, part, row).steps.is_empty());
            }
        }
        let outside = CellAddress { register: "%0".into(), part: 0, row: usize::MAX };
        assert_eq!(page.ask(Query::Why(outside)), None);
    }
}

#[test]
fn a_phi_keeps_its_input_live_on_one_edge() {
    let mut page = Page::new("amdgcn", DIAMOND);
    assert_eq!(page.why("%0", 0, 2).path, ["bb.0", "bb.2"]);
    let Some(Answer::Graph(graph)) = page.ask(Query::Graph(None)) else { panic!() };
    let mut edges: Vec<String> = graph
        .edges
        .iter()
        .map(|edge| {
            let live: Vec<&str> = edge.live.iter().map(|register| register.text.as_str()).collect();
            format!("{}>{} {}", edge.from, edge.to, live.join(" "))
        })
        .collect();
    edges.sort();
    assert_eq!(edges, ["0>1 %0.sub1", "0>2 %0.sub0", "1>2 %1"]);
}

#[test]
fn a_large_graph_is_cut_around_a_block() {
    let body: String = (0..200).map(|block| format!("\n  bb.{block}:\n    S_NOP 0")).collect();
    let mut page = Page::new("amdgcn", &body);
    let Some(Answer::Graph(graph)) = page.ask(Query::Graph(Some("bb.100".into()))) else {
        panic!()
    };
    assert_eq!((graph.block_count, graph.nodes.len()), (200, 32));
    assert_eq!((graph.nodes[0].name.as_str(), graph.nodes[0].hidden_edges), ("bb.85", 1));
}

#[test]
fn interference_depends_on_lanes_and_register_files() {
    let body = "
  bb.0:
    undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
    undef %1.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
    %2:sgpr_32 = S_MOV_B32 2
    %3:vgpr_32 = COPY %0.sub0
    S_NOP 0, implicit %1.sub1, implicit %2, implicit %3
";
    let mut page = Page::new("amdgcn", body);
    assert_eq!(page.interference("%0", "%1").headline, "%0 and %1 overlap only in different lanes");
    assert_eq!(page.interference("%0", "%2").headline, "%0 and %2 do not compete");
    assert_eq!(page.interference("%0", "%3").headline, "%0 and %3 do not interfere");
    let account = page.interference("%1", "%3");
    assert_eq!(account.steps[0].sentence, "`%1.sub1` and `%3` are live in [64r,80r).");
    assert_eq!((account.rows.len(), &account.rows[0]), (1, &(4..6)));
    page.options.whole = true;
    assert_eq!(page.interference("%0", "%1").headline, "%0 and %1 interfere");
}

#[test]
fn the_old_covering_overlaps_and_the_new_does_not() {
    let class = Page::new("amdgcn", LOOP).class("vreg_1024", 0x7fff_fffe);
    let named = |cover: &Option<Vec<usize>>| -> u32 {
        cover.iter().flatten().map(|&index| class.indexes[index].parts.count_ones()).sum()
    };
    assert_eq!((class.parts.len(), named(&class.cover), named(&class.old_cover)), (32, 30, 32));
}

#[test]
fn the_top_half_of_rax_has_no_lane_and_no_cover() {
    let mut page = Page::new("x86_64", "\n  bb.0:\n");
    let class = page.class("gr64_nosp", 0b10000);
    assert_eq!((&class.parts[4].mask, class.parts[4].units.len()), (&None, 0));
    assert_eq!(class.cover, None);
    let class = page.class("gr64_nosp", 0b1111);
    assert_eq!(class.indexes[class.cover.unwrap()[0]].name, "sub_32bit");
}

#[test]
fn words_are_explained_from_the_tables() {
    let mut page = Page::new("amdgcn", LOOP);
    assert!(page.meaning("%0.", "sub1").unwrap().contains("`L000000000000000C`"));
    assert!(page.meaning("= ", "S_ADD_I32").unwrap().contains("Also writes `$scc`"));
    assert!(page.meaning("", "undef").unwrap().contains("other lanes"));
    let mask = page.meaning("liveins: $sgpr0_sgpr1:", "0x000000000000000C").unwrap();
    assert!(mask.starts_with("Live on entry: `sgpr1"), "{mask}");
    assert_eq!(page.meaning("%bb.1(", "0x80000000"), None);
    assert_eq!(page.meaning("", "nonsense"), None);
}

#[test]
fn completions_fit_their_place() {
    let mut page = Page::new("amdgcn", DIAMOND);
    assert_eq!(
        page.completions("    S_NOP 0, implicit %0.", "sub"),
        ["sub0", "sub1", "sub1_hi16", "sub1_lo16"]
    );
    assert_eq!(page.completions("    %9:", "vreg_12")[0], "vreg_128");
    assert_eq!(page.completions("    %9:vreg_64 = ", "REG_S"), ["REG_SEQUENCE"]);
    assert_eq!(page.completions("    S_NOP 0, ", "S_"), [""; 0]);
    assert_eq!(page.completions("    S_BRANCH %bb.", ""), [""; 0]);
}

#[test]
fn a_class_with_an_unusable_member_is_covered_like_its_sub_class() {
    let settings = Settings { triple: Some("x86_64".into()), ..Settings::default() };
    let cover = |lanes| lanescope_core::covering_indexes("gr64", lanes, &settings).ok();
    assert_eq!((cover("0"), cover("0x1")), (Some(vec!["sub_32bit"]), Some(vec!["sub_8bit"])));
    assert_eq!(cover("1"), None);
}

#[test]
fn a_cell_numbers_values_as_the_interval_beside_it_does() {
    let body = "
  bb.0:
    %0:gr64 = MOV64ri 1
    NOOP implicit %0
    %0.sub_8bit:gr64 = MOV8ri 2
    NOOP implicit %0
    %0.sub_16bit:gr64 = MOV16ri 3
    RET 0, implicit %0
";
    let mut page = Page::new("x86_64", body);
    let chart = page.chart(Query::Table(0..7));
    let interval = &chart.registers[0].notation[0].text;
    for (row, slot) in [(1, "16r"), (3, "48r"), (5, "80r")] {
        let defs = chart.rows[row].cells.iter().filter(|cell| cell.mark == Mark::Def);
        let numbers = Vec::from_iter(defs.map(|cell| cell.after.unwrap()));
        assert!(numbers.iter().all(|it| interval.contains(&format!("{it}@{slot}"))), "{numbers:?}");
        let cell = CellAddress { register: "%0".into(), part: 0, row };
        let Some(Answer::Account(account)) = page.ask(Query::Why(cell)) else {
            panic!("no answer")
        };
        assert_eq!(
            account.steps[0].sentence,
            format!("Value {} is written at {slot}.", numbers[0])
        );
    }
}
