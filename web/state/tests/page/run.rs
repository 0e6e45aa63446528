//! The Run view.

use lanescope_protocol::check::Side;
use lanescope_protocol::exec::ExecOptions;
use lanescope_protocol::explore::{Answer, Query, Question};
use lanescope_protocol::page::{Pane, Request, Response};
use lanescope_protocol::run::{RunPlace, RunQuestion, RunView, SideView};
use lanescope_protocol::{State as Link, Tab};
use lanescope_state::{Action, RunAction, WatchId};

use crate::browser::Page;

const SUM: &str = include_str!("../../../../examples/06-sum-in-a-loop.mir");

fn function(flags: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!(
        "# RUN: llc {flags} -run-pass=none\n---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{body}...\n"
    )
}

fn ask(page: &mut Page, request: Request) -> Response {
    page.finish(Action::Watch(WatchId(1), Some(request)));
    Response::clone(page.state.watched_now(WatchId(1)).unwrap())
}

fn view(page: &mut Page) -> RunView {
    let work = page.state.work();
    let question = RunQuestion {
        selection: work.selection.clone(),
        place: work.run.clone(),
        lanes: work.lanes.clone(),
        first_rows: [None; 2],
    };
    let Response::Run(Some(view)) = ask(page, Request::Run(question.into())) else { panic!() };
    *view
}

fn after(page: &mut Page, action: RunAction) -> RunView {
    page.finish(Action::Run(action));
    view(page)
}

fn advance(page: &mut Page, by: i64) -> RunView {
    let counts = view(page).sides.iter().map(|side| side.step_count).collect();
    after(page, RunAction::Move(by, counts))
}

fn set(register: &str, value: &str) -> RunAction {
    RunAction::Set(register.into(), value.into())
}

fn row_of(side: &SideView, text: &str) -> usize {
    side.chart.rows.iter().position(|row| row.text.contains(text)).expect(text)
}

/// `%2=0x4 %3=0x0`
fn values(side: &SideView, text: &str) -> String {
    let names: Vec<_> = side.chart.columns().map(|(register, it)| register.name_of(it)).collect();
    let values = side.rows[row_of(side, text)].values.iter();
    Vec::from_iter(values.map(|(column, value)| format!("{}={value}", names[*column]))).join(" ")
}

#[test]
fn a_loop_is_stepped_forward_and_back_to_its_result() {
    let mut page = Page::on(SUM);
    let start = after(&mut page, set("$edi", "4"));
    assert_eq!(Vec::from_iter(start.sides.iter().map(|it| it.step_count)), [16, 34]);
    assert_eq!(values(&start.sides[0], "COPY $edi"), "$edi=0x4");
    assert_eq!(values(&start.sides[0], "ADD32rr"), "");

    let second_round = &advance(&mut page, 5).sides[0];
    assert!(second_round.rows[row_of(second_round, "ADD32rr")].is_next);
    assert_eq!(values(second_round, "ADD32rr"), "%2=0x3 %3=0x4");
    let subtraction = &second_round.rows[row_of(second_round, "SUB32ri")];
    assert_eq!((subtraction.is_old, subtraction.visit), (true, Some(6)));
    assert_eq!(values(&advance(&mut page, 1).sides[0], "ADD32rr"), "%2=0x3 %3=0x4 %4=0x7");
    assert_eq!(&advance(&mut page, -1).sides[0], second_round);

    let end = advance(&mut page, i64::MAX);
    for side in &end.sides {
        assert_eq!(values(side, "RET"), "$eax=0xa");
        assert_eq!(side.events[0].text, "return $eax = 0xa");
    }
    assert_eq!(end.difference, None);
    page.finish(Action::Run(RunAction::ChooseSide(Some(Side::After))));
    assert_eq!(Vec::from_iter(advance(&mut page, -1).sides.iter().map(|it| it.step)), [16, 33]);
}

#[test]
fn each_lane_has_its_own_bits() {
    let body = "liveins: $rdi
        %0:gr64 = COPY $rdi
        undef %1.sub_32bit:gr64 = COPY %0.sub_32bit
        $eax = COPY %1.sub_32bit
        $al = MOV8ri 7
        RET 0, $eax, implicit %0";
    let mut page = Page::on(&function("-mtriple=x86_64", body));
    page.finish(Action::Run(set("$rdi", "0x1122334455667788")));
    let side = &advance(&mut page, i64::MAX).sides[0];
    assert_eq!(
        values(side, "RET"),
        "%0.sub_32bit=0x55667788 %0.above sub_32bit=0x11223344 $eax.ah=0x77 $eax.al=0x7 $eax.hax=0x5566"
    );
}

#[test]
fn a_thread_has_its_own_values_and_may_be_off() {
    let body = "undef %0.sub0:vreg_64 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec
        $exec = S_MOV_B64 1
        S_ENDPGM 0, implicit %0";
    let mut page = Page::on(&function("-mtriple=amdgcn -mcpu=gfx900", body));
    advance(&mut page, 2);
    let fifth = after(&mut page, RunAction::ChooseThread(5));
    assert_eq!(values(&fifth.sides[0], "S_ENDPGM"), "%0.sub0=0x5 %0.sub1=0x????????");
    assert_eq!((fifth.threads, fifth.sides[0].is_thread_off), (64, true));
    assert!(!after(&mut page, RunAction::ChooseThread(0)).sides[0].is_thread_off);
}

#[test]
fn the_first_difference_is_marked_on_both_sides() {
    let mut page = Page::on(crate::texts::DEFECT);
    let difference = view(&mut page).difference.unwrap();
    let shown = after(&mut page, RunAction::ShowDifference(difference));
    for (side, value) in shown.sides.iter().zip(["%1.sub0=0x8 ", "%1.sub0=0x???????"]) {
        let row = &side.rows[row_of(side, "S_NOP")];
        assert!(row.is_next && row.differs && side.events[0].differs);
        assert!(values(side, "S_NOP").contains(value), "{}", values(side, "S_NOP"));
    }

    let text = |value: &str| function("-mtriple=x86_64", &format!("$eax = {value}\nRET 0, $eax"));
    let differs = |before: &str, after: &str| {
        let mut page = Page::on(&text(before));
        page.finish(Action::Edit(Pane::Output, text(after)));
        view(&mut page).difference.is_some()
    };
    assert!(differs("MOV32ri 1", "MOV32ri 2") && differs("MOV32ri 1", "IMPLICIT_DEF"));
    assert!(!differs("IMPLICIT_DEF", "MOV32ri 2"));
}

/// Both sides are about to run `reader`. Returns the values that it finds.
fn replayed(page: &mut Page, reader: &str) -> Vec<String> {
    let review = page.state.review().unwrap();
    let replay = review.headline.clone().unwrap().replay.unwrap();
    assert_eq!(review.findings[0].replay.as_ref(), Some(&replay));
    let shown = after(page, RunAction::Replay(replay));
    assert!(page.state.work().tab == Tab::Run && shown.difference.is_some());
    assert!(shown.sides.iter().all(|side| side.rows[row_of(side, reader)].is_next));
    shown.sides.iter().map(|side| values(side, reader)).collect()
}

#[test]
fn a_wrong_finding_opens_at_the_instruction_that_reads_the_lane() {
    let found = replayed(&mut Page::on(crate::texts::DEFECT), "S_BITSET1_B64");
    assert!(
        found[0].contains("%1.sub0=0x0") && found[1].contains("%1.sub0=0x????????"),
        "{found:?}"
    );

    let text = |source: &str| {
        function(
            "-mtriple=x86_64",
            &format!("liveins: $edi, $esi\n$eax = COPY {source}\nRET 0, $eax"),
        )
    };
    let mut pasted = Page::on(&text("$edi"));
    pasted.finish(Action::Edit(Pane::Output, text("$esi")));
    let found = replayed(&mut pasted, "RET");
    assert_ne!(found[0], found[1]);

    let dump = |pass: &str, source: &str| {
        format!(
            "# *** IR Dump After A pass ({pass}) ***:\n# Machine code for function f: TracksLiveness\n\n\
             bb.0:\n  liveins: $edi, $esi\n  $eax = COPY {source}\n  RET 0, $eax\n\n\
             # End machine code for function f.\n\n"
        )
    };
    let mut log = Page::default();
    log.open("llc.log", &(dump("machine-cse", "$edi") + &dump("machine-cp", "$esi")));
    assert_eq!(replayed(&mut log, "RET"), found);
    assert!(log.state.work().log.is_some());
}

#[test]
fn errors_are_told() {
    let mut page = Page::on(SUM);
    let bad = after(&mut page, set("$edi", "0x100000000"));
    assert_eq!(bad.error.unwrap(), "`0x100000000` is no number that fits the 32 bits of `$edi`");
    assert_eq!(bad.inputs[0].0, "$edi");
    page.finish(Action::SelectStage(0));
    let endless = after(&mut page, set("$edi", "0")).sides.remove(0);
    assert!(endless.failure.unwrap().message.starts_with("the run stopped at its limit"));

    let body = "liveins: $xmm0\n$xmm0 = RSQRTPSr $xmm0\nRET 0, $xmm0";
    let mut page = Page::on(&function("-mtriple=x86_64", body));
    let opaque = &advance(&mut page, 1).sides[0];
    assert!(opaque.failure.as_ref().unwrap().message.contains("`RSQRTPSr`"));
    assert_eq!(values(opaque, "RET"), format!("$xmm0=0x{}", "*".repeat(32)));
    assert_eq!(after(&mut page, RunAction::AllowOpaque(true)).sides[0].failure, None);
}

#[test]
fn a_link_keeps_the_run_and_may_hold_anything() {
    let mut page = Page::on(SUM);
    page.finish(Action::SelectTab(Tab::Run));
    page.finish(Action::Run(set("$edi", "4")));
    let shown = advance(&mut page, 7);
    let link = page.state.work().link();
    assert_eq!(view(&mut Page::at(&link)), shown);

    let options = ExecOptions {
        seed: u64::MAX,
        memory: vec![(u64::MAX, vec![1; 40])],
        force_branch: vec![format!("1:{}", u32::MAX)],
        ..link.run.options.clone()
    };
    let run = RunPlace { options, before: 99, steps: [u64::MAX; 2], side: None, thread: u32::MAX };
    let wild = view(&mut Page::at(&Link { run, ..link }));
    assert_eq!(wild.sides[0].step, wild.sides[0].step_count);
    assert_eq!(wild.sides[0].events[0].text, "return $eax = 0x4");
}

/// Each line is an instruction, `=>`, and its meaning.
fn assert_meanings(flags: &str, lines: &str) {
    let pairs: Vec<_> = lines.lines().map(|line| line.trim().split_once(" =>").unwrap()).collect();
    let text = function(flags, &Vec::from_iter(pairs.iter().map(|it| it.0)).join("\n"));
    let mut page = Page::on(&text.replace("tracksRegLiveness: true", "tracksRegLiveness: false"));
    assert!(!page.state.is_stale(), "{:?}", page.state.summary());
    let found = pairs.iter().zip(6..).map(|((instruction, _), line)| {
        let word = instruction.split(" = ").last().unwrap().split(' ').next().unwrap().into();
        let query = Query::Meaning { before: String::new(), word, line: Some((Pane::Input, line)) };
        let question =
            Question { selection: Default::default(), options: Default::default(), query };
        let Response::Explore(Some(answer)) = ask(&mut page, Request::Explore(question.into()))
        else {
            panic!("{instruction}")
        };
        let Answer::Meaning(meaning) = *answer else { panic!() };
        meaning.formula.unwrap_or_default()
    });
    assert_eq!(Vec::from_iter(found), Vec::from_iter(pairs.iter().map(|it| it.1.trim())));
}

#[test]
fn x86_opcodes_tell_their_meanings() {
    assert_meanings(
        "-mtriple=x86_64",
        "$eax = ADD32rr $eax, $ecx, implicit-def $eflags => $eax = $eax + $ecx; $eflags = flags($eax + $ecx)
        $eax = SHL32ri $eax, 3, implicit-def dead $eflags => $eax = $eax << 3
        CMP32ri $eax, -4, implicit-def $eflags => $eflags = flags($eax - -4)
        TEST32rr $eax, $eax, implicit-def $eflags => $eflags = flags($eax)
        $eax = CMOV32rr $eax, $ecx, 12, implicit $eflags => $eax = ($eflags[7] ^ $eflags[11]) ? $ecx : $eax
        $rax = MOVSX64rm32 $rdi, 4, $rsi, -8, $noreg => $rax = sext(mem32[($rdi + ($rsi << 2)) - 8])
        MOV8mr $rdi, 1, $noreg, 0, $noreg, $ah => mem8[$rdi] = $ah
        $xmm0 = PADDDrr $xmm0, $xmm1 => $xmm0 = {$xmm0[127:96] + $xmm1[127:96], …, $xmm0[31:0] + $xmm1[31:0]}
        $xmm0 = ADDSSrr $xmm0, $xmm1, implicit $mxcsr => $xmm0[31:0] = fadd($xmm0[31:0], $xmm1[31:0])
        JCC_1 %bb.0, 5, implicit $eflags => if (!$eflags[6]) goto %bb.0",
    );
}

#[test]
fn amdgpu_opcodes_tell_theirs() {
    assert_meanings(
        "-mtriple=amdgcn -mcpu=gfx900",
        "$vgpr0 = V_ADD_U32_e32 $vgpr1, $vgpr2, implicit $exec => $vgpr0 = $vgpr1 + $vgpr2
        $sgpr0_sgpr1 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec => $sgpr0_sgpr1 = $exec; $exec = $vcc & $exec; $scc = zext(($vcc & $exec) != 0)
        V_CMP_LT_U32_e32 $vgpr0, $vgpr1, implicit-def $vcc, implicit $exec => $vcc = ballot($exec[thread] & ($vgpr0 <u $vgpr1))
        $vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 16, 0, implicit $exec => $vgpr0 = mem32[$vgpr2_vgpr3 + 16]
        S_CMP_LT_U32 $sgpr0, 16, implicit-def $scc => $scc = zext($sgpr0 <u 16)
        $sgpr0_sgpr1 = S_BITSET1_B64 3, $sgpr0_sgpr1 => $sgpr0_sgpr1 = $sgpr0_sgpr1 | 8",
    );
}

#[test]
fn aarch64_and_generic_opcodes_tell_theirs() {
    assert_meanings(
        "-mtriple=aarch64",
        "$w0 = SUBSWri $w1, 1, 0, implicit-def $nzcv => $w0 = $w1 - 1; $nzcv = flags($w1 - 1)
        $x0 = UBFMXri $x1, 8, 15 => $x0 = zext($x1[15:8])
        $w0 = CSINCWr $w1, $w2, 0, implicit $nzcv => $w0 = $nzcv[30] ? $w1 : ($w2 + 1)
        $x0, $x1 = LDPXi $sp, 2 => $x0 = mem64[$sp + 16]; $x1 = mem64[$sp + 16 + 8]
        %0:_(s32) = G_ASHR %1:_(s32), %2:_(s32) => %0 = (%2 >=u 32) ? undef : (%1 >>s %2)",
    );
}
