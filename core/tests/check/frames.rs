//! Lowered frames, and stack objects that share their memory.

use lanescope_protocol::check::Verdict::{Proved, Unknown, Wrong};

use crate::{Before, X86, before};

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
