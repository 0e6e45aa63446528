//! The course, the lesson format and the quiz, as the page asks for them.

use std::cell::RefCell;

use lanescope_core::Session;
use lanescope_protocol::choices::Choices;
use lanescope_protocol::explore::{Answer, Query, Question};
use lanescope_protocol::lesson::{Form, LessonPlace, LessonView, Prose};
use lanescope_protocol::page::{Request, Response, Selection, Update};
use lanescope_protocol::{LaneOptions, State, Tab, link};

/// Worked out from each question's MIR, and in the order of the course.
const SOLUTIONS: [&str; 13] = [
    "0xFC",
    "%0.sub0 + %0.sub2",
    "[16r,32r:1)[64r,80r:0)",
    "%0 + %3",
    "48B %2:vgpr_32 = COPY %0.sub1",
    "64B %2:sreg_32 = COPY %0.sub0",
    "wrong",
    "3",
    "proved",
    "hazard",
    "proved",
    "%0.zsub0 + %1.zsub1",
    "%0 + %3 + $x10",
];

const PAIR: &str = "# Lesson: Pair
## One
```mir
name: f
tracksRegLiveness: true
body: |
  bb.0:
    S_NOP 0, implicit-def %0:vreg_64
    S_NOP 0, implicit %0
    %0.sub1:vreg_64 = V_ADD_U32_e32 1, %0.sub1, implicit $exec
    S_ENDPGM 0, implicit %0.sub1
```
@run -mtriple=amdgcn -mcpu=gfx900
";

fn view(text: &str, step: usize, answer: Option<&[&str]>) -> LessonView {
    let answer = answer.map(|answer| answer.iter().map(|it| it.to_string()).collect());
    view_of(LessonPlace { text: text.into(), step, answer, ..LessonPlace::default() })
}

fn view_of(place: LessonPlace) -> LessonView {
    thread_local!(static SESSION: RefCell<Session> = RefCell::default());
    match SESSION.with_borrow_mut(|session| session.handle(&Request::Lesson(Box::new(place)))) {
        Ok(Response::Lesson(view)) => *view,
        other => panic!("{other:?}"),
    }
}

fn problems(text: &str) -> Vec<String> {
    let problems = view(text, 0, None).problems.into_iter();
    problems.map(|problem| format!("{}: {}", problem.line, problem.message)).collect()
}

fn course() -> Vec<String> {
    let files = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/../lessons/*.md")).unwrap();
    files.map(|path| std::fs::read_to_string(path.unwrap()).unwrap()).collect()
}

fn explore(state: &State, query: Query) -> Option<Answer> {
    let mut session = Session::default();
    let (input, settings) = (state.input.clone(), state.settings.clone());
    let update = Update { input, choices: Choices::exactly(&settings), ..Update::default() };
    session.handle(&Request::Update(Box::new(update))).unwrap();
    let question =
        Question { selection: Selection::default(), options: state.lanes.clone(), query };
    match session.handle(&Request::Explore(Box::new(question))) {
        Ok(Response::Explore(answer)) => answer.map(|answer| *answer),
        other => panic!("{other:?}"),
    }
}

#[test]
fn what_the_course_claims_holds_in_the_engine() {
    let faults = course().into_iter().map(|lesson| problems(&lesson)).collect::<Vec<_>>();
    assert_eq!(faults, vec![Vec::<String>::new(); 13]);
    for step in course().iter().flat_map(|lesson| lesson.split("\n## ")) {
        for verdict in ["proved", "hazard", "wrong", "unknown"] {
            let is_claimed = step.contains(&format!("`{verdict}`"));
            assert!(!is_claimed || step.contains(&format!("@expect {verdict}")), "{step}");
        }
        assert!(!step.contains("verifier") || step.contains("@expect valid"), "{step}");
        assert!(!(step.contains("@ask") && step.contains("@expect")), "an answer is in {step}");
    }
}

#[test]
fn the_verifier_rejects_a_step_only_for_the_defect_that_it_shows() {
    for lesson in course() {
        let marked = lesson.split("\n## ").enumerate().map(|(position, step)| {
            let shows_defect = ["@expect wrong", "@expect failure", "@ask verdict"];
            match position == 0 || shows_defect.iter().any(|it| step.contains(it)) {
                true => step.to_owned(),
                false => format!("{step}\n@expect valid\n"),
            }
        });
        assert_eq!(problems(&Vec::from_iter(marked).join("\n## ")), [""; 0], "{lesson}");
    }
}

#[test]
fn the_engine_marks_and_explains_every_question_of_the_course() {
    let mut solutions = Vec::new();
    for lesson in course() {
        let asking = lesson.split("\n## ").skip(1).enumerate().filter(|it| it.1.contains("@ask"));
        let asking: Vec<usize> = asking.map(|(step, _)| step).collect();
        assert!(!asking.is_empty(), "no question in {lesson}");
        for step in asking {
            let refused = view(&lesson, step, Some(&["1"]));
            if refused.exercise.unwrap().form == Form::Table {
                assert!(refused.state.lanes.quiz);
                continue;
            }
            let marking = refused.marking.unwrap();
            assert!(!marking.is_right && !marking.reasons.is_empty());
            assert!(marking.reasons.iter().all(|it| !it.steps.is_empty()), "{marking:?}");
            let solution: Vec<&str> = marking.solution.iter().map(String::as_str).collect();
            assert!(view(&lesson, step, Some(&solution)).marking.unwrap().is_right);
            solutions.push(solution.join(" + "));
        }
    }
    assert_eq!(solutions, SOLUTIONS);
}

#[test]
fn an_answer_may_be_written_in_several_ways() {
    let is_right = |ask: &str, answer: &[&str]| {
        view(&format!("{PAIR}@ask {ask}"), 0, Some(answer)).marking.unwrap().is_right
    };
    for range in [
        "[16r,48r:0)[48r,64r:1) 0@16r 1@48r",
        "[16r, 64r)",
        "16R-64R",
        "[16r,48r)[48r,64r]",
        "L000000000000000C [16r,64r: 0) 0@16r",
    ] {
        assert!(is_right("range %0.sub1", &[range]), "{range}");
    }
    for range in ["[16r,64B)", "[16r,64r)[96r,96d]", "[16r,64r)[96,112)", "[16r,48r)"] {
        assert!(!is_right("range %0.sub1", &[range]), "{range}");
    }
    for (count, expected) in [("1 copy", true), ("One.", true), ("1 or 2", false), ("11", false)] {
        assert_eq!(is_right("cover vreg_64 1", &[count]), expected, "{count}");
    }
    for mask in ["c", " 0x0C", "L000000000000000C"] {
        assert!(is_right("mask vreg_64 sub1", &[mask]), "{mask}");
    }
    assert!(!is_right("mask vreg_64 sub1", &["C0"]));
    assert!(is_right("live after 16", &["%0.sub1", "%0.sub0"]));
    assert!(!is_right("live after 16", &["%0.sub1"]));
    assert!(is_right("live in bb.0", &[]));
}

#[test]
fn a_step_conceals_its_answer_until_it_is_given() {
    let states = |commands: &str| {
        [None, Some(&[][..])].map(|answer| view(&format!("{PAIR}{commands}"), 0, answer).state)
    };
    let [open, answered] = states("@ask live after 32B\n@select %0.sub0 at 32B");
    assert!(open.lanes.quiz && open.focus.cell.is_none());
    assert!(!answered.lanes.quiz && answered.focus.cell.is_some());
    let [open, answered] =
        states("@run -run-pass=register-coalescer\n@ask verdict\n@show findings");
    assert!(open.lesson.conceals_verdict && !answered.lesson.conceals_verdict);
    assert_eq!((open.tab, answered.tab), (Tab::Liveness, Tab::Findings));
    let [open, answered] = states("@run -run-pass=dead-mi-elimination\n@ask remains S_NOP");
    assert_eq!((open.settings.passes.len(), answered.settings.passes.len()), (0, 1));
}

#[test]
fn faults_name_their_line() {
    let cases = [
        ("@shoe whole", "14: there is no command `@shoe`; did you mean `show`?"),
        ("@show everything", "14: `everything` is not a register"),
        ("@run -run-pass=coalesce", "14: Lanescope has no pass `coalesce`"),
        ("@run greedy", "14: `greedy` is not a flag"),
        (
            "@select %0.sub2 at 16B",
            "14: this step has no lane `%0.sub2`; it has `%0.sub0`, `%0.sub1`",
        ),
        ("@select vreg_128 4", "14: `vreg_128` has no lane 4"),
        ("@ask live after 17B", "14: the table has no row `17B`"),
        ("@ask verdict", "14: `@ask verdict` needs passes"),
        ("@ask table\n@ask table", "15: a step can have only one `@ask`"),
        ("@run -run-pass=dead-mi-elimination\n@expect wrong", "15: the step expects `wrong`, but"),
        ("@expect interval [16r,17r", "14: no interval of this step has"),
        ("@expect no output S_NOP", "14: an output of this step has `S_NOP`"),
        ("## Two\n```mir\nS_NOP 0", "15: this listing is not closed"),
        ("## Two\n```mir\nS_NOP 0\n%1:vreg_65 = COPY %0\n```\n## Three", "17: "),
        (&"## More\n".repeat(99), "77: a lesson can have at most 64 steps"),
    ];
    for (lines, start) in cases {
        let found = problems(&format!("{PAIR}{lines}"));
        assert!(found.len() == 1 && found[0].starts_with(start), "{lines}: {found:?}");
    }
    assert_eq!(problems("name: f"), ["1: a lesson starts with `# Lesson:` and its title"]);
    assert!(problems("# Lesson: x\n\n## One")[0].starts_with("3: the first step needs a listing"));
}

#[test]
fn a_lesson_as_people_save_it_reads_like_a_clean_one() {
    let clean = format!("{PAIR}Some\nwords.\n\n- and\n  an item\n@ask live after 32");
    let saved = format!("\u{feff}\n{}", clean.replace('\n', "\r\n  "));
    assert_eq!(view(&saved, 0, None), view(&clean, 0, None));
    let prose = [(Prose::Paragraph, "Some words.".into()), (Prose::Bullet, "and an item".into())];
    assert_eq!(view(&clean, 0, None).prose, prose);
}

#[test]
fn a_lesson_cut_anywhere_still_opens() {
    let lesson = format!("{PAIR}@select %0.sub1 at 32B\n## Größe\n@ask cover vreg_64 0-1\n");
    for (end, _) in lesson.char_indices() {
        assert!(!view(&lesson[..end], 9, Some(&[""])).steps.is_empty());
    }
}

/// Teachers have handed out links like this one. Add to them, and never change one.
#[test]
fn a_golden_lesson_link_still_opens() {
    let place = link::decode(include_str!("golden/lesson-v1.txt")).unwrap().lesson;
    let opened = view_of(place.clone());
    assert_eq!((opened.title.as_str(), opened.step, opened.problems), ("Every command", 1, vec![]));
    assert!(opened.marking.unwrap().is_right);
    let solution = |step| view(&place.text, step, Some(&[])).marking.map(|it| it.solution.concat());
    let solutions: Vec<String> = (0..opened.steps.len()).filter_map(solution).collect();
    assert_eq!(solutions, ["%0.sub0%0.sub1%1", "[16r,64r:0)", "%1", "0xC", "2", "", "wrong"]);
}

#[test]
fn links_still_find_the_lessons_of_the_course() {
    let names = [
        "lanes-and-masks",
        "partial-defs",
        "slots-and-subranges",
        "phis-and-loops",
        "interference-and-coalescing",
        "rematerialising-lanes",
        "tail-duplication",
        "covering-indexes",
        "merging-across-m0",
        "zero-extension",
        "reading-a-counterexample",
    ];
    for name in names {
        let pattern = format!("{}/../lessons/??-{name}.md", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(glob::glob(&pattern).unwrap().count(), 1, "{name}");
    }
}

#[test]
fn a_quiz_conceals_liveness_and_then_marks_the_ticks() {
    let mut state = view(&format!("{PAIR}@ask table"), 0, None).state;
    let Some(Answer::Chart(blank)) = explore(&state, Query::Table(0..9)) else { panic!() };
    assert!(blank.pressure.is_empty() && blank.registers[0].notation.is_empty());
    assert!(blank.rows.iter().all(|row| row.cells.is_empty() && row.boundary.is_none()));
    let ticks =
        [(0, 1), (1, 1), (0, 2), (1, 2)].map(|(column, row)| blank.cell(column, row).unwrap());
    let score = Query::Score(0..9, ticks.to_vec());
    let telling =
        [Query::InputLines(0..9), Query::OutputLines(0..99), Query::Why(ticks[0].clone())];
    assert!(telling.into_iter().chain([score.clone()]).all(|it| explore(&state, it).is_none()));

    state.lanes = LaneOptions::default();
    let Some(Answer::Score(score)) = explore(&state, score) else { panic!() };
    assert_eq!((score.found, score.missed, score.extra), (3, vec![(3, 1)], vec![(2, 0)]));
}
