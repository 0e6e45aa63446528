//! Loads, stores and their order.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, AMDGPU, X86, before};

#[test]
fn accesses_change_places_only_if_they_are_apart() {
    let load = "%0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32) from @a)";
    let apart = "MOV32mi $rdi, 1, $noreg, 4, $noreg, 1 :: (store (s32) into @a + 4)";
    let unknown = "MOV32mi $rsi, 1, $noreg, 0, $noreg, 2 :: (store (s32))";
    let body = format!(
        "bb.0:\nliveins: $rdi, $rsi\n{load}\n{apart}\n{unknown}\n$eax = COPY %0\nRET64 implicit $eax"
    );
    let mut function = before(X86, &body);
    function.text = format!(
        "--- |\n  @a = global i64 0\n  define void @f() {{ ret void }}\n...\n---\n{}",
        function.text
    );
    let after = |first: &str, second: &str| format!("{first}; {second}");
    function
        .expect(Proved, &[(load, ""), (apart, &after(apart, load))])
        .expect(Wrong, &[(load, ""), (unknown, &after(unknown, load))])
        .expect(Wrong, &[(apart, ""), (unknown, &after(unknown, apart))])
        .expect(Wrong, &[(apart, "")]);
}

#[test]
fn side_effects_keep_their_order() {
    before(AMDGPU, "bb.0:\nS_SETHALT 1\nS_SETHALT 2")
        .expect(Unknown, &[("S_SETHALT 1; S_SETHALT 2", "S_SETHALT 2; S_SETHALT 1")]);
    let [first, second] = [0, 4].map(|offset| {
        format!("MOV32mi $rdi, 1, $noreg, {offset}, $noreg, 1 :: (volatile store (s32))")
    });
    before(X86, &format!("bb.0:\nliveins: $rdi\n{first}\n{second}\nRET64"))
        .expect(Wrong, &[(&format!("{first}; {second}"), &format!("{second}; {first}"))]);
}

#[test]
fn a_wide_load_is_its_words() {
    let loads = "%1:sreg_32 = S_LOAD_DWORD_IMM %0, 8, 0 :: (load (s32)); %2:sreg_32 = S_LOAD_DWORD_IMM %0, 12, 0 :: (load (s32))";
    let merged = "%3:sreg_64 = S_LOAD_DWORDX2_IMM %0, 8, 0 :: (load (s64)); %1:sreg_32 = COPY %3.sub0; %2:sreg_32 = COPY %3.sub1";
    let body = format!(
        "bb.0:\nliveins: $sgpr0_sgpr1\n%0:sreg_64 = COPY $sgpr0_sgpr1\n{loads}\nS_NOP 0, implicit %1, implicit %2"
    );
    before(AMDGPU, &body.replace("; ", "\n"))
        .expect(Proved, &[(loads, merged)])
        .expect(Wrong, &[(loads, merged), ("%3.sub0", "%3.sub1")])
        .expect(Wrong, &[(loads, merged), ("%0, 8", "%0, 4")]);
}

#[test]
fn a_merged_store_is_its_words() {
    let store = |data, offset| {
        format!(
            "DS_WRITE_B32_gfx9 %0, {data}, {offset}, 0, implicit $exec :: (store (s32), addrspace 3)"
        )
    };
    let stores = [store("$vgpr1", 8), store("$vgpr2", 0)];
    let merged = |operands| {
        format!(
            "DS_WRITE2_B32_gfx9 %0, {operands}, 0, implicit $exec :: (store (s64), addrspace 3)"
        )
    };
    let body = format!(
        "bb.0:\nliveins: $vgpr0, $vgpr1, $vgpr2\n%0:vgpr_32 = COPY $vgpr0\n{}",
        stores.join("\n")
    );
    before(AMDGPU, &body)
        .expect(Proved, &[(&stores.join("; "), &merged("$vgpr2, $vgpr1, 0, 2"))])
        .expect(Wrong, &[(&stores.join("; "), &merged("$vgpr1, $vgpr2, 0, 2"))]);
}

#[test]
fn offsets_say_nothing_of_the_next_round_of_a_loop() {
    let load = |to, from| {
        format!("{to}:gr32 = MOV32rm {from}, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)")
    };
    let store = "MOV32mi %0, 1, $noreg, 4, $noreg, 1 :: (store (s32) into %ir.p + 4)";
    let body = format!(
        "bb.0:\nliveins: $rdi\n%9:gr64 = COPY $rdi\nbb.1:\n%0:gr64 = PHI %9, %bb.0, %2, %bb.1\n{}\n\
         %2:gr64 = LEA64r %0, 1, $noreg, 4, $noreg\n{store}\nTEST32rr %1, %1, implicit-def $eflags\n\
         JCC_1 %bb.1, 4, implicit $eflags\nbb.2:\nRET64",
        load("%1", "%0")
    );
    let mut function = before(X86, &body);
    function.text.insert_str(0, "--- |\n  define void @f(ptr %p) { ret void }\n...\n---\n");
    let pipelined = |verdict, with_store: String| {
        function.expect(
            verdict,
            &[
                ("bb.1:", &format!("{}; bb.1:", load("%3", "%9"))),
                (&load("%1", "%0"), "%1:gr32 = PHI %3, %bb.0, %4, %bb.1"),
                (store, &with_store),
            ],
        );
    };
    // Right, but no rule shows that the last round's extra load cannot fault.
    pipelined(Unknown, format!("{store}; {}", load("%4", "%2")));
    pipelined(Wrong, format!("{}; {store}", load("%4", "%2")));
}

#[test]
fn a_reload_of_several_registers_moves_each_of_them() {
    let each =
        |form: &str| Vec::from_iter((0..4).map(|at| form.replace('#', &at.to_string()))).join(", ");
    let [spill, reload] = [("VSTMDIA", "%0.dsub_#"), ("VLDMDIA", "def undef %1.dsub_#:qqpr")]
        .map(|(opcode, parts)| format!("{opcode} %stack.0, 14, $noreg, {}", each(parts)));
    let (copy, through_slot) = ("%1:qqpr = COPY %0", format!("{spill}; {reload}"));
    let body = format!(
        "bb.0:\nliveins: $q0_q1\n%0:qqpr = COPY $q0_q1\n{copy}\nINLINEASM &\"\", 1, implicit %1"
    );
    let mut function = before("armv7-none-eabi cortex-a9", &body);
    function.text = function.text.replace("size: 8", "size: 32, alignment: 8");
    function
        .expect(Proved, &[(copy, &through_slot)])
        .expect(Wrong, &[(copy, &through_slot), ("%0.dsub_3", "%0.dsub_2")]);
}

#[test]
fn with_no_triple_what_depends_on_the_byte_order_is_unknown() {
    let body = "bb.0:
         liveins: $x0
         $w1 = LDRWui $x0, 0 :: (load (s32))
         $w0 = ANDWri $w1, 7
         RET_ReallyLR implicit $w0";
    let narrowed = [("LDRWui $x0, 0 :: (load (s32))", "LDRBBui $x0, 0 :: (load (s8))")];
    before("aarch64--", body).expect(Proved, &narrowed);
    before("aarch64_be--", body).expect(Wrong, &narrowed);
    before("", body).expect(Unknown, &narrowed).expect(Proved, &[("$w0 = AND", "$w0  = AND")]);
}

#[test]
fn a_volatile_load_sees_the_stores_before_it() {
    let store = "MOV32mr $rdi, 1, $noreg, 0, $noreg, $esi :: (store (s32))";
    let load = "$eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (volatile load (s32))";
    let (stored_first, loaded_first) = (format!("{store}; {load}"), format!("{load}; {store}"));
    let function =
        before(X86, &format!("bb.0:\nliveins: $rdi, $esi\n{store}\n{load}\nRET 0, $eax"));
    function.expect(Wrong, &[(&stored_first, &loaded_first)]);
    let elsewhere =
        [&stored_first, &loaded_first].map(|it| it.replace("0, $noreg, $esi", "4, $noreg, $esi"));
    before(
        X86,
        &format!("bb.0:\nliveins: $rdi, $esi\n{}\nRET 0, $eax", elsewhere[0].replace("; ", "\n")),
    )
    .expect(Proved, &[(&elsewhere[0], &elsewhere[1])]);
}

#[test]
fn an_access_may_enter_a_critical_section_and_not_leave_it() {
    let load = "$w2 = LDRWui $x1, 0 :: (load (s32))";
    let store = "STRWui $w2, $x1, 0 :: (store (s32))";
    let acquire = "$w3 = LDARW $x0 :: (load acquire (s32))";
    let release = "STLRW $wzr, $x0 :: (store release (s32))";
    for (first, second, verdict) in [
        (load, acquire, Unknown),
        (acquire, load, Wrong),
        (release, store, Unknown),
        (store, release, Wrong),
    ] {
        let body =
            format!("bb.0:\nliveins: $x0, $x1, $w2\n{first}\n{second}\nRET_ReallyLR implicit $w2");
        let (old, new) = (format!("{first}; {second}"), format!("{second}; {first}"));
        before(AARCH64, &body).expect(verdict, &[(&old, &new)]);
    }
}

#[test]
fn a_packet_loads_before_it_stores_unless_it_says_otherwise() {
    let accesses = "S2_storeri_io $r0, 0, $r1; $r2 = L2_loadri_io $r0, 0";
    let body = format!("bb.0:; liveins: $r0, $r1; {accesses}; PS_jmpret $r31, implicit $r2");
    let function = before("hexagon", &body.replace("; ", "\n"));
    for (flags, verdict) in [("4,", Proved), ("", Wrong)] {
        let packet = format!("BUNDLE {flags} implicit-def $r2, implicit $r0 {{; {accesses}; }}");
        function.expect(verdict, &[(accesses, &packet)]);
    }
}

#[test]
fn offsets_say_nothing_of_the_next_round_of_a_rotated_loop() {
    let body = "bb.0:; liveins: $x0, $w1, $x2; bb.1:; liveins: $x0, $w1, $x2; \
                $w3 = LDRWui $x0, 0 :: (load (s32) from %ir.p); CBZW $w3, %bb.3; bb.2:; liveins: $x0, $w1, $x2; \
                STRWui $w1, $x0, 1 :: (store (s32) into %ir.p + 4); $x0 = ADDXrr $x0, $x2; B %bb.1; \
                bb.3:; liveins: $x0; RET_ReallyLR implicit $x0";
    let function = before(AARCH64, &body.replace("; ", "\n"));
    let load = "$x4 = ADDXrr $x0, $x2; $w3 = LDRWui $x4, 0 :: (load (s32))";
    let rotated = ("B %bb.1", "CBNZW $w3, %bb.2");
    function
        .expect(Proved, &[rotated, ("$x0 = ADD", &format!("{load}; $x0 = ADD"))])
        .expect(Wrong, &[rotated, ("STRWui", &format!("{load}; STRWui"))]);
}

#[test]
fn a_memory_operand_speaks_only_for_its_own_path() {
    let arm = |reg, source| {
        let load = format!("{reg}:gr32bit = L %0, 0, $noreg :: (load (s32){source})");
        let store = "MVHI %1, 0, 1 :: (store (s32) into @h)";
        [
            format!("{load}; {store}; $r2l = COPY {reg}"),
            format!("{store}; {load}; $r2l = COPY {reg}"),
        ]
    };
    let ([known, _], [unknown, moved]) = (arm("%3", " from @g"), arm("%4", ""));
    let body = format!(
        "bb.0:; liveins: $r2d; %0:addr64bit = COPY $r2d; %1:addr64bit = LARL @h; \
         %2:addr64bit = LARL @g; CGR %0, %2, implicit-def $cc; BRC 14, 6, %bb.2, implicit $cc; \
         bb.1:; {known}; Return implicit $r2l; bb.2:; {unknown}; Return implicit $r2l"
    );
    let function = before("s390x", &body.replace("; ", "\n"));
    assert_ne!(function.compare(&[(&unknown, &moved)]).verdict, Proved);
}

#[test]
fn an_atomic_opcode_needs_no_memory_operand() {
    let body = "bb.0:\nliveins: $r2d, $r3l\n%0:gr32bit = L $r2d, 4, $noreg\n\
                %1:gr32bit = CS $r3l, %0, $r2d, 0, implicit-def $cc\n\
                $r2l = L $r2d, 4, $noreg\nReturn implicit $r2l";
    before("s390x", body).expect(Wrong, &[("$r2l = L $r2d, 4, $noreg", "$r2l = COPY %0")]);
}

#[test]
fn a_store_that_only_passes_one_with_no_meaning_is_not_wrong() {
    let [plain, streaming] = ["MOV64mr $rdi, 1, $noreg, 0", "MOVNTI_64mr $rdi, 1, $noreg, 8"]
        .map(|start| format!("{start}, $noreg, $rax :: (store (s64))"));
    let body = format!("bb.0:\nliveins: $rdi, $rax\n{plain}\n{streaming}\nRET 0");
    before(X86, &body)
        .expect(Unknown, &[(&plain, ""), ("RET", &format!("{plain}; RET"))])
        .expect(Wrong, &[(&plain, "")]);
}

#[test]
fn a_tail_call_overwrites_slots_that_are_called_constant() {
    let load = "%0:gpr64 = LDRXui %fixed-stack.0, 0 :: (invariant load (s64) from %fixed-stack.0)";
    let store = "STRXui $x0, %fixed-stack.1, 0 :: (store (s64) into %fixed-stack.1)";
    let body = format!(
        "bb.0:\nliveins: $x0\n{load}\n{store}\n$x0 = COPY %0\nTCRETURNdi @g, 0, implicit $x0"
    );
    let mut function = before(AARCH64, &body);
    let slots = "fixedStack: [{ id: 0, size: 8, isImmutable: true }, { id: 1, size: 8 }]\nbody:";
    function.text = function.text.replace("body:", slots);
    let sunk = function.compare(&[(load, ""), (store, &format!("{store}; {load}"))]);
    assert_ne!(sunk.verdict, Proved);
}

#[test]
fn constants_that_a_dump_spells_alike_are_two() {
    let mut function = before(X86, "");
    function.text = "# Machine code for function f: IsSSA, TracksLiveness\nConstant Pool:\n  \
                     cp#0: 1.500000e+00, align=4\n  cp#1: 1.500000e+00, align=8\n\nbb.0:\n  \
                     $eax = MOV32rm $rip, 1, $noreg, %const.0, $noreg\n  RET 0, $eax\n"
        .into();
    function.expect(Proved, &[]).expect(Wrong, &[("%const.0", "%const.1")]);
}

#[test]
fn an_alias_of_an_unknown_alias_may_be_anywhere() {
    let (store, load) =
        ("MOV32mi $rip, 1, $noreg, @a, $noreg, 7", "$eax = MOV32rm $rip, 1, $noreg, @g, $noreg");
    for (b, verdict) in [
        ("global i32 0", Proved),
        ("alias i32, ptr inttoptr (i64 add (i64 ptrtoint (ptr @g to i64), i64 0) to ptr)", Unknown),
    ] {
        let mut function = before(X86, &format!("bb.0:\n{store}\n{load}\nRET 0, $eax"));
        let module = format!("  @g = global i32 0\n  @b = {b}\n  @a = alias i32, ptr @b\n");
        function.text = format!("--- |\n{module}---\n{}", function.text);
        function.expect(verdict, &[(load, ""), (store, &format!("{load}; {store}"))]);
    }
}
