//! Lowered frames, and stack objects that share their memory.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{AARCH64, Before, X86, before};

fn with_objects(objects: &str, body: &str) -> Before {
    let mut function = before(X86, body);
    let line = function.text.lines().find(|it| it.starts_with("stack:")).unwrap().to_owned();
    function.text = function.text.replace(&line, &format!("stack: [{objects}]"));
    function
}

#[test]
fn objects_share_memory_only_if_their_lifetimes_do_not_meet() {
    let body = "bb.0:
        liveins: $edi, $esi
        LIFETIME_START %stack.0
        MOV32mr %stack.0, 1, $noreg, 0, $noreg, $edi
        %0:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg
        LIFETIME_END %stack.0
        LIFETIME_START %stack.1
        MOV32mr %stack.1, 1, $noreg, 0, $noreg, $esi
        %1:gr32 = MOV32rm %stack.1, 1, $noreg, 0, $noreg
        LIFETIME_END %stack.1
        $eax = SUB32rr %0, %1, implicit-def dead $eflags
        RET64 implicit $eax";
    let objects = "{ id: 0, size: 4, alignment: 4 }, { id: 1, size: 4, alignment: 4 }";
    let shared =
        [("MOV32mr %stack.1", "MOV32mr %stack.0"), ("MOV32rm %stack.1", "MOV32rm %stack.0")];
    with_objects(objects, body).expect(Proved, &shared);

    let mut overlapping = with_objects(objects, body);
    let read = "%0:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg; LIFETIME_END %stack.0; ";
    overlapping.text =
        overlapping.edited(&[(read, ""), ("%1:gr32 =", &format!("{read}%1:gr32 ="))]);
    assert_ne!(overlapping.compare(&shared).verdict, Proved);
}

#[test]
fn a_lowered_frame_restores_what_it_saves_and_keeps_its_objects_apart() {
    let function = with_objects(
        "{ id: 0, size: 4, alignment: 4 }",
        "bb.0:
         liveins: $edi
         $ebx = COPY $edi
         MOV32mr %stack.0, 1, $noreg, 0, $noreg, $ebx
         $eax = MOV32rm %stack.0, 1, $noreg, 0, $noreg
         RET64 implicit $eax",
    );
    let lowered = |offset: i64, displacement: i64, restore: &str| {
        let address = format!("$rsp, 1, $noreg, {displacement},");
        let placed = format!(
            "alignment: 4, offset: {offset} }}]\nframeInfo: {{ stackSize: 8, isCalleeSavedInfoValid: true }}"
        );
        let edits = [
            ("alignment: 4 }]", &*placed),
            (
                "$ebx = COPY",
                "frame-setup PUSH64r killed $rbx, implicit-def $rsp, implicit $rsp; $ebx = COPY",
            ),
            ("%stack.0, 1, $noreg, 0,", &address),
            ("%stack.0, 1, $noreg, 0,", &address),
            (
                "RET64",
                &format!(
                    "{restore} = frame-destroy POP64r implicit-def $rsp, implicit $rsp; RET64"
                ),
            ),
        ];
        function.compare(&edits).verdict
    };
    assert_eq!(lowered(-20, -4, "$rbx"), Proved);
    assert_eq!(lowered(-144, -128, "$rbx"), Proved);
    assert_eq!(lowered(-148, -132, "$rbx"), Unknown, "that is past the red zone");
    assert_eq!(lowered(-20, -4, "$rcx"), Wrong);
    assert_eq!(lowered(-16, 0, "$rbx"), Wrong);
}

const ENTER: &str = "frame-setup PUSH64r killed $rbp, implicit-def $rsp, implicit $rsp; \
    $rbp = frame-setup MOV64rr $rsp";
const LEAVE: &str = "$rsp = frame-destroy MOV64rr $rbp; \
    $rbp = frame-destroy POP64r implicit-def $rsp, implicit $rsp; RET64";
const CALL: &str = "CALL64pcrel32 &g, csr_64, implicit $rsp";

#[test]
fn a_realigned_frame_has_room_however_the_stack_was_aligned() {
    let function = with_objects(
        "{ id: 0, size: 64, alignment: 64 }",
        &format!(
            "bb.0:
             $rdi = LEA64r %stack.0, 1, $noreg, 0, $noreg
             {CALL}, implicit $rdi
             RET64"
        ),
    );
    let lowered = |alignment: i64, room: i64| {
        let prologue = format!(
            "{ENTER}; $rsp = AND64ri32 $rsp, -{alignment}, implicit-def dead $eflags; \
             $rsp = SUB64ri32 $rsp, {room}, implicit-def dead $eflags; $rdi = LEA64r $rsp"
        );
        function.compare(&[("$rdi = LEA64r %stack.0", &prologue), ("RET64", LEAVE)]).verdict
    };
    assert_eq!(lowered(64, 64), Proved);
    assert_eq!(lowered(32, 64), Unknown, "that is aligned for half of all callers");
    assert_eq!(lowered(64, 0), Unknown, "that may cover the saved `$rbp`");
}

#[test]
fn an_alloca_starts_below_the_other_objects() {
    let function = with_objects(
        "{ id: 0, size: 16, alignment: 4 }, { id: 1, type: variable-sized, alignment: 1 }",
        &format!(
            "bb.0:
             liveins: $rdi
             $rsp = SUB64rr $rsp, $rdi, implicit-def dead $eflags
             $rdi = COPY $rsp
             $rsi = LEA64r %stack.0, 1, $noreg, 0, $noreg
             {CALL}, implicit $rdi, implicit $rsi
             RET64"
        ),
    );
    let lowered = |room: i64, object: &str| {
        let prologue =
            format!("{ENTER}; $rsp = SUB64ri32 $rsp, {room}, implicit-def dead $eflags; $rsp =");
        let edits = [("$rsp =", &*prologue), ("%stack.0, 1, $noreg, 0", object), ("RET64", LEAVE)];
        function.compare(&edits).verdict
    };
    assert_eq!(lowered(16, "$rbp, 1, $noreg, -16"), Proved);
    assert_eq!(lowered(0, "$rbp, 1, $noreg, -16"), Unknown, "the `alloca` covers the object");
    assert_eq!(lowered(24, "$rbp, 1, $noreg, -16"), Unknown, "the call is misaligned");
    assert_eq!(lowered(16, "$rsp, 1, $noreg, 0"), Unknown, "the object moves with the `alloca`");
}

#[test]
fn a_scalable_object_gets_a_whole_vector() {
    let mut function = with_objects(
        "{ id: 0, size: 16, alignment: 16, stack-id: scalable-vector }",
        "bb.0:
         liveins: $z0
         STR_ZXI $z0, %stack.0, 0 :: (store (<vscale x 1 x s128>) into %stack.0)
         $z1 = LDR_ZXI %stack.0, 0 :: (load (<vscale x 1 x s128>) from %stack.0)
         RET_ReallyLR implicit $z1",
    );
    function.target = AARCH64;
    let lowered = |down: &str, up: &str| {
        let prologue = format!("$sp = frame-setup {down}; STR_ZXI $z0, $sp");
        let edits = [
            ("STR_ZXI $z0, %stack.0", &*prologue),
            ("LDR_ZXI %stack.0", "LDR_ZXI $sp"),
            ("RET_", &format!("$sp = frame-destroy {up}; RET_")),
        ];
        function.compare(&edits).verdict
    };
    assert_eq!(lowered("ADDVL_XXI $sp, -1", "ADDVL_XXI $sp, 1"), Proved);
    assert_ne!(lowered("SUBXri $sp, 16, 0", "ADDXri $sp, 16, 0"), Proved);
}

#[test]
fn a_push_may_pass_an_argument_that_was_stored() {
    const STATE: &str =
        "implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp";
    let stores = "MOV32mi $rsp, 1, $noreg, 0, $noreg, 5; MOV32mi $rsp, 1, $noreg, 8, $noreg, 6";
    let body = format!(
        "bb.0:; ADJCALLSTACKDOWN64 16, 0, 0, {STATE}; {stores}; {CALL}; \
         ADJCALLSTACKUP64 16, 0, {STATE}; RET64"
    );
    let function = before(X86, &body.replace("; ", "\n"));
    let pushed = |values: [u8; 2]| {
        let pushes = values.map(|it| format!("PUSH64i32 {it}, implicit-def $rsp, implicit $rsp"));
        function.compare(&[("16, 0, 0", "16, 0, 16"), (stores, &pushes.join("; "))]).verdict
    };
    assert_eq!(pushed([6, 5]), Proved);
    assert_ne!(pushed([5, 6]), Proved);
}

#[test]
fn an_alloca_that_overflows_the_stack_is_no_witness() {
    let body = "bb.0:
        liveins: $rdi
        $rsp = SUB64rr $rsp, $rdi, implicit-def dead $eflags
        MOV32mi $rsp, 1, $noreg, 0, $noreg, 5
        RET64";
    // Outside the stack, the store would be seen.
    with_objects("{ id: 0, type: variable-sized }", body)
        .expect(Unknown, &[("MOV32mi", "MOV64mi32")]);
}

#[test]
fn a_callee_may_pop_its_arguments() {
    const STATE: &str =
        "implicit-def $esp, implicit-def $eflags, implicit-def $ssp, implicit $esp, implicit $ssp";
    let [down, up] = ["DOWN32 4, 0, 4", "UP32 4, 4"].map(|it| format!("ADJCALLSTACK{it}, {STATE}"));
    let call = "PUSH32i 1, implicit-def $esp, implicit $esp\nCALLpcrel32 &g, csr_32, implicit $esp";
    let function = before("i386--", &format!("bb.0:\n{down}\n{call}\n{up}\nRET32"));
    let lowered = |released: i64| {
        let setup = "$esp = frame-setup SUB32ri $esp, 8, implicit-def dead $eflags";
        let destroy = format!("$esp = ADD32ri $esp, {released}, implicit-def dead $eflags");
        function.compare(&[(&down, setup), (&up, &destroy)]).verdict
    };
    assert_eq!(lowered(8), Proved);
    assert_eq!(lowered(12), Unknown);
}

#[test]
fn a_lowered_frame_aligns_its_spills() {
    let function = with_objects(
        "{ id: 0, type: spill-slot, size: 16, alignment: 16 }",
        "bb.0:
         liveins: $xmm1
         MOVAPSmr %stack.0, 1, $noreg, 0, $noreg, $xmm1 :: (store (s128) into %stack.0)
         $xmm0 = MOVAPSrm %stack.0, 1, $noreg, 0, $noreg :: (load (s128) from %stack.0)
         RET64 implicit $xmm0",
    );
    let lowered = |offset: i64| {
        let (old, new) = ("%stack.0, 1, $noreg, 0", format!("$rsp, 1, $noreg, {offset}"));
        let stated = ("body:", "frameInfo: { isCalleeSavedInfoValid: true }\nbody:");
        function.compare(&[(old, &new), (old, &new), stated]).verdict
    };
    assert_eq!(lowered(-24), Proved);
    assert_eq!(lowered(-16), Wrong);
}

#[test]
fn what_an_alloca_gave_is_gone_when_the_stack_pointer_is_restored() {
    let (load, restore) = ("$eax = MOV32rm $rcx, 1, $noreg, 0, $noreg; ", "$rsp = MOV64rr $rbp; ");
    let body = format!(
        "bb.0:; liveins: $rdi, $rbp; {ENTER}; $rsp = SUB64rr $rsp, $rdi, implicit-def dead $eflags; \
         $rcx = COPY $rsp; MOV32mi $rcx, 1, $noreg, 0, $noreg, 7; {load}{restore}\
         $rbp = frame-destroy POP64r implicit-def $rsp, implicit $rsp; RET64 implicit $eax"
    );
    with_objects("{ id: 0, type: variable-sized }", &body.replace("; ", "\n"))
        .expect(Unknown, &[(restore, ""), (load, &format!("{restore}{load}"))]);
}

#[test]
fn a_function_saves_what_its_callee_does_not() {
    let function = before(
        AARCH64,
        "bb.0:
         liveins: $z0
         BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, implicit $z0
         RET_ReallyLR",
    );
    let edits = [
        ("BL", "early-clobber $sp = frame-setup STRXpre $lr, $sp, -16; BL"),
        ("RET_", "early-clobber $sp, $lr = frame-destroy LDRXpost $sp, 16; RET_"),
    ];
    function.expect(Wrong, &edits);
    let plain = Before { text: function.text.replace("$z0", "$x0"), ..function };
    plain.expect(Proved, &edits);
}

#[test]
fn an_alloca_keeps_its_room_without_a_call() {
    let body = "bb.0:
        %0:gr64 = COPY $rsp
        $rsp = LEA64r %0, 1, $noreg, -16, $noreg
        MOV32mi %0, 1, $noreg, -16, $noreg, 5
        RET64";
    let function = with_objects("{ id: 0, type: variable-sized }", body);
    function.expect(
        Unknown,
        &[("$rsp = LEA64r %0, 1, $noreg, -16", "$rsp = LEA64r %0, 1, $noreg, -8")],
    );
    function.expect(Wrong, &[("$rsp = LEA64r", "$rsp = MOV64ri 0; $rsp = LEA64r")]);
}

#[test]
fn a_frame_saves_neither_a_result_nor_what_the_processor_lacks() {
    let lower = ("body:", "frameInfo: { isCalleeSavedInfoValid: true }\nbody:");
    let rows = [
        (X86, "$r12 = MOV64ri 1\nRET64 implicit $r12", Proved),
        (X86, "$r12 = MOV64ri 1\nRET64", Wrong),
        ("riscv32 generic +e", "$x18 = ADDI $x0, 1\nPseudoRET", Proved),
        ("riscv32", "$x18 = ADDI $x0, 1\nPseudoRET", Wrong),
    ];
    for (target, code, verdict) in rows {
        before(target, &format!("bb.0:\n{code}")).expect(verdict, &[lower]);
    }
}

#[test]
fn a_callee_pops_only_on_the_paths_that_call_it() {
    const STATE: &str =
        "implicit-def $esp, implicit-def $eflags, implicit-def $ssp, implicit $esp, implicit $ssp";
    let [down, up] = ["DOWN32 4, 0, 0", "UP32 4, 4"].map(|it| format!("ADJCALLSTACK{it}, {STATE}"));
    let step =
        |opcode, bytes| format!("$esp = {opcode}32ri $esp, {bytes}, implicit-def dead $eflags");
    let body = format!(
        "bb.0:; liveins: $eax; TEST32rr $eax, $eax, implicit-def $eflags; JCC_1 %bb.2, 4, implicit $eflags; \
         bb.1:; {down}; CALLpcrel32 &g, csr_32, implicit $esp; {up}; bb.2:; RET32"
    );
    let function = before("i386--", &body.replace("; ", "\n"));
    let prologue = format!("{}; TEST", step("SUB", 12).replace("= ", "= frame-setup "));
    let epilogue = format!("{}; RET32", step("ADD", 12));
    for (undoing, verdict) in [(step("SUB", 4), Proved), (String::new(), Unknown)] {
        function.expect(
            verdict,
            &[(&down, ""), (&up, &undoing), ("TEST", &prologue), ("RET32", &epilogue)],
        );
    }
}

#[test]
fn an_epilogue_waits_for_pointers_that_may_lead_into_the_frame() {
    let (load, call) = (
        "$w0 = LDRWui $x0, 0",
        "BL &g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $x0, implicit-def $x0",
    );
    let body =
        format!("bb.0:\n$x0 = ADDXri %stack.0, 0, 0\n{call}\n{load}\nRET_ReallyLR implicit $w0");
    let function =
        Before { target: AARCH64, ..with_objects("{ id: 0, size: 4, alignment: 4 }", &body) };
    let prologue =
        "liveins: $lr; early-clobber $sp = frame-setup STRXpre $lr, $sp, -16; $x0 = ADDXri $sp, 12";
    let epilogue = "early-clobber $sp, $lr = frame-destroy LDRXpost $sp, 16";
    for (end, verdict) in
        [(format!("{load}; {epilogue}"), Proved), (format!("{epilogue}; {load}"), Unknown)]
    {
        function.expect(
            verdict,
            &[
                ("size: 4", "offset: -4, size: 4"),
                ("$x0 = ADDXri %stack.0, 0", prologue),
                (load, &end),
            ],
        );
    }
}

#[test]
fn an_object_is_live_in_the_landing_pad_if_it_was_at_the_call() {
    let body = "bb.0:; successors: %bb.1, %bb.2; LIFETIME_START %stack.0; \
        %0:gr64 = LEA64r %stack.0, 1, $noreg, 0, $noreg; CALL64pcrel32 &g, csr_64, implicit $rsp; \
        LIFETIME_END %stack.0; bb.1:; RET 0; bb.2 (landing-pad):; LIFETIME_START %stack.1; \
        MOV32mi %0, 1, $noreg, 0, $noreg, 1; MOV32mi %stack.1, 1, $noreg, 0, $noreg, 2; \
        $eax = MOV32rm %0, 1, $noreg, 0, $noreg; RET 0, $eax";
    let objects = "{ id: 0, size: 4, alignment: 4 }, { id: 1, size: 4, alignment: 4 }";
    with_objects(objects, &body.replace("; ", "\n"))
        .expect(Wrong, &[("MOV32mi %stack.1", "MOV32mi %stack.0")]);
}

#[test]
fn a_call_may_not_come_to_lose_a_register_that_nothing_saves() {
    let function = before(
        X86,
        "bb.0:\nPUSH64r undef $rax\nCALL64pcrel32 &g, csr_64, implicit $rsp\n$rax = POP64r\nRET64",
    );
    let function = function.with_lowered_frame();
    assert_ne!(
        function.expect(Proved, &[]).compare(&[("csr_64", "csr_64_swifterror")]).verdict,
        Proved
    );
}
