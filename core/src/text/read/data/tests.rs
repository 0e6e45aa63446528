use lanescope_protocol::Settings;

use crate::mir::Datum::{self, Bytes, Undefined, Unknown, Zeros};
use crate::mir::{Function, StackObject};
use crate::{Document, Keep, Log};

fn read(text: &str, triple: &str) -> Function {
    let settings = Settings { triple: Some(triple.into()), ..Settings::default() };
    let document = Document::open(text, &settings, Keep::EveryStage).ok().unwrap();
    document.last_stage().file.functions[0].clone()
}

fn with_module(module: &str, triple: &str) -> Function {
    let module: String = module.lines().map(|line| format!("  {line}\n")).collect();
    read(&format!("--- |\n{module}...\n---\nname: f\nbody: |\n  bb.0:\n"), triple)
}

fn data_on(triple: &str, declarations: &str, constant: &str) -> Option<Vec<Datum>> {
    let function =
        with_module(&format!("{declarations}\n@g = constant {constant}, align 4"), triple);
    let contents = function.global("g").unwrap().contents.clone().unwrap();
    assert_eq!(contents.text, constant);
    contents.data
}

fn data(constant: &str) -> Vec<Datum> {
    data_on("x86_64", "%pair = type { i8, i32 }", constant).unwrap()
}

fn address(symbol: &str, offset: i64, bytes: u8) -> Datum {
    Datum::Address { symbol: symbol.into(), offset, bytes }
}

#[test]
fn numbers_are_laid_out_as_llc_emits_them() {
    for (constant, expected) in [
        ("i1 true", &[1][..]),
        ("i12 -2", &[0xfe, 0x0f]),
        ("i72 18446744073709551617", &[1, 0, 0, 0, 0, 0, 0, 0, 1]),
        ("float -1.500000e+00", &[0, 0, 0xc0, 0xbf]),
        ("float 0x7FF4000000000000", &[0, 0, 0xa0, 0x7f]),
        ("double 0x3FF0000000000001", &[1, 0, 0, 0, 0, 0, 0xf0, 0x3f]),
        ("half 0xH3C00", &[0, 0x3c]),
        ("x86_fp80 0xK3FFF8000000000000000", &[0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x3f]),
        ("fp128 0xL00000000000000013FFF000000000000", &(0x3fff << 112 | 1u128).to_le_bytes()),
        ("<2 x i16> splat (i16 258)", &[2, 1, 2, 1]),
        ("[4 x i8] c\"a;\\0A\\\\\"", b"a;\n\\"),
        ("<{ i8, i16 }> <{ i8 1, i16 2 }>", &[1, 2, 0]),
        ("ptr inttoptr (i64 5 to ptr)", &[5, 0, 0, 0, 0, 0, 0, 0]),
    ] {
        assert_eq!(data(constant), [Bytes(expected.into())], "{constant}");
    }
}

#[test]
fn aggregates_have_padding_addresses_and_holes() {
    assert_eq!(
        data("[2 x %pair] [%pair { i8 1, i32 undef }, %pair zeroinitializer]"),
        [Bytes(vec![1]), Zeros(3), Undefined(4), Zeros(8)]
    );
    let field = "getelementptr inbounds nuw ([4 x %pair], ptr @\"a b\", i64 0, i64 2, i32 1)";
    assert_eq!(
        data(&format!("{{ ptr, ptr, i8 }} {{ ptr {field}, ptr blockaddress(@f, %b), i8 poison }}")),
        [address("a b", 20, 8), Unknown(8), Undefined(1), Zeros(7)]
    );
    assert_eq!(data("i8* bitcast (void (i32, i8)* @f to i8*)"), [address("f", 0, 8)]);
    assert_eq!(data("i32 ptrtoint (ptr @f to i32)"), [Unknown(4)]);
}

#[test]
fn the_datalayout_comes_before_the_triple() {
    let constant = "{ i16, i64, ptr } { i16 1, i64 undef, ptr @f }";
    let expected = |first: [u8; 2], padding| {
        vec![Bytes(first.into()), Zeros(padding), Undefined(8), address("f", 0, 4)]
    };
    assert_eq!(data_on("i686", "", constant), Some(expected([1, 0], 2)));
    assert_eq!(data_on("powerpc", "", constant).unwrap()[..4], expected([0, 1], 6));
    let layout = "target datalayout = \"E-p:32:32\"";
    assert_eq!(data_on("x86_64", layout, constant), Some(expected([0, 1], 2)));
}

#[test]
fn what_is_malformed_or_too_large_has_no_data() {
    let doubling: String =
        (0..30).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n + 1)).collect();
    let types = format!("%own = type {{ %own }}\n{doubling}%t30 = type {{}}");
    let deep = format!("{}i8{} undef", "[1 x ".repeat(5000), "]".repeat(5000));
    for constant in [
        "%own undef",
        "%t0 undef",
        "%missing undef",
        "[2 x i8] [i8 1]",
        "[1 x i8] [i16 1]",
        "<4000000000 x i64> splat (i64 1)",
        "[4000000000 x [4000000000 x i64]] undef",
        &deep,
    ] {
        assert_eq!(data_on("x86_64", &types, constant), None, "{constant}");
    }
}

#[test]
fn globals_are_declarations_definitions_or_aliases() {
    let module = "@d = external constant i32\n@v = global [2 x i8] [ ; two\n  i8 1,\n  i8 2]\n\
        @a = alias i8, getelementptr (i8, ptr @v, i64 1)\n@b = alias i8, ptr @v";
    let function = with_module(module, "x86_64");
    let global = |name| function.global(name).unwrap();
    assert!(global("d").is_constant && global("d").contents.is_none());
    assert!(!global("v").is_constant && !global("v").is_alias && global("a").is_alias);
    assert_eq!(global("v").contents.as_ref().unwrap().data, Some(vec![Bytes(vec![1, 2])]));
    assert_eq!(global("a").aliasee, Some(("v".into(), 1)));
    assert_eq!(global("b").aliasee, Some(("v".into(), 0)));
    assert!(function.global("f").is_none());
}

fn dump(pass: &str, preamble: &str) -> String {
    format!(
        "# *** IR Dump {pass} ***:\n# Machine code for function f: NoPHIs\n{preamble}\n\
         bb.0:\n  RET 0\n# End machine code for function f.\n"
    )
}

#[test]
fn constant_pools_come_from_files_and_dumps() {
    let entry =
        |function: &Function, number| function.constant_pool_entry(number).unwrap().data.clone();
    let file = "name: f\nconstants:\n  - id: 3\n    value: 'i16 1'\nbody: |\n  bb.0:\n";
    assert_eq!(entry(&read(file, "s390x"), 3), Some(vec![Bytes(vec![0, 1])]));
    let pool = "Constant Pool:\n  cp#0: 1.000000e+00, align=4\n  cp#1: splat (i16 1), align=4\n  \
        cp#2: <i8 1, i8 undef>, align=2\n  cp#3: 1.000000e+00, align=16\n  cp#4: g(GOT), align=4";
    let function = read(&dump("After X", pool), "x86_64");
    assert_eq!(entry(&function, 0), Some(vec![Bytes(vec![0, 0, 0x80, 0x3f])]));
    assert_eq!(entry(&function, 1), Some(vec![Bytes([1, 0].repeat(128))]));
    assert_eq!(entry(&function, 2), Some(vec![Bytes(vec![1]), Undefined(1)]));
    assert_eq!([entry(&function, 3), entry(&function, 4)], [None, None]);
}

#[test]
fn a_dump_gives_stack_objects_as_a_file_would() {
    let frame = "Frame Objects:\n  fi#-1: size=4, align=16, fixed, at location [SP+8]\n  \
        fi#0: id=2 size=16, align=8, at location [SP-12]\n  fi#1: id=1 dead\n  \
        fi#2: variable sized, align=1, at location [SP]\nJump Tables:\n%jump-table.0: %bb.0 %bb.0";
    let function = read(&dump("After X", frame), "x86_64");
    let objects: Vec<&StackObject> = function.stack.values().collect();
    let place = |object: &StackObject| (object.size(), object.alignment(), object.offset());
    assert_eq!(place(objects[0]), (Some(4), Some(16), Some(0)));
    assert_eq!(place(objects[1]), (Some(16), Some(8), Some(-20)));
    assert_eq!([objects[0].stack_id(), objects[1].stack_id()], ["default", "scalable-vector"]);
    assert!(objects[2].is_dead && !objects[1].is_dead && objects[3].is_variable_sized());
    assert_eq!(function.jump_tables.tables[0].1.len(), 2);
}

#[test]
fn a_log_tells_spill_slots_and_when_the_frame_is_lowered() {
    let objects = |count| -> String {
        (0..count).map(|index| format!("  fi#{index}: size=4, align=4\n")).collect()
    };
    let facts = |text: &str| {
        let function = read(text, "x86_64");
        let slots: Vec<bool> = function.stack.values().map(StackObject::is_spill_slot).collect();
        (function.is_frame_lowered(), slots)
    };
    let (allocator, prologue) = ("Greedy Register Allocator", "Prologue/Epilogue Insertion");
    for (when, passes) in
        [("After", ["A", "B", allocator, prologue]), ("Before", ["B", allocator, prologue, "C"])]
    {
        let dumps = passes.iter().enumerate();
        let text: String =
            dumps.map(|(n, pass)| dump(&format!("{when} {pass}"), &objects(n))).collect();
        let [before, after] = Log::open(&text).unwrap().unwrap().sides(0, 2).unwrap();
        assert_eq!(facts(&before), (false, vec![false, true]));
        assert_eq!(facts(&after), (true, vec![false, true, true]));
        assert_eq!(facts(&text), facts(&after));
    }
    let unchanged = format!("*** IR Dump After {prologue} on f omitted because no change ***\n");
    assert!(facts(&(unchanged + &dump("After C on f", ""))).0);
}

#[test]
fn a_prologue_shows_a_lowered_frame_unless_the_file_denies_it() {
    let is_lowered = |keys: &str, code: &str| {
        read(&format!("name: f\n{keys}body: |\n  bb.0:\n    {code}\n"), "x86_64").is_frame_lowered()
    };
    let push = "frame-setup PUSH64r $rbx, implicit-def $rsp, implicit $rsp";
    assert!(is_lowered("", push));
    assert!(!is_lowered("", "RET 0"));
    assert!(!is_lowered("", "%0:gr64 = frame-setup COPY $rsp"));
    assert!(!is_lowered("frameInfo:\n  isCalleeSavedInfoValid: false\n", push));
    assert!(is_lowered("frameInfo:\n  isCalleeSavedInfoValid: true\n", "RET 0"));
}
