//! A function of some 300 instructions, in which a defect of tail duplication strikes once.

use std::fmt::Write;

use lanescope_protocol::Settings;

pub fn settings() -> Settings {
    Settings {
        triple: Some("hexagon".into()),
        passes: vec!["early-tailduplication".into()],
        variants: vec!["taildup-drops-subregs".into()],
        ..Settings::default()
    }
}

/// Arithmetic and stores on `%from` that end in `%{from}_end`.
fn filler(from: &str, length: usize) -> String {
    let mut text = format!("    %{from}_0:intregs = A2_addi %{from}, 1\n");
    for step in 1..length {
        let (last, earlier) = (step - 1, step / 2);
        let opcode = ["A2_add", "A2_xor", "A2_sub"][step % 3];
        writeln!(text, "    %{from}_{step}:intregs = {opcode} %{from}_{last}, %{from}_{earlier}")
            .unwrap();
        if step % 4 == 0 {
            writeln!(text, "    S2_storeri_io %{from}, {}, %{from}_{step}", 4 * step).unwrap();
        }
    }
    text + &format!("    %{from}_end:intregs = COPY %{from}_{}\n", length - 1)
}

pub fn mir() -> String {
    let [first, second, third] = ["x", "x_end", "half"].map(|from| filler(from, 78));
    format!(
        "name: haystack
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $r0, $d1, $r31
    %x:intregs = COPY $r0
    %pair:doubleregs = COPY $d1
{first}    %negative:predregs = C2_cmpgti %x, -1
    J2_jumpf %negative, %bb.2, implicit-def $pc
  bb.1:
    J2_jump %bb.4, implicit-def $pc
  bb.2:
{second}    %odd:predregs = S2_tstbit_i %x, 0
    J2_jumpf %odd, %bb.1, implicit-def $pc
  bb.3:
  bb.4:
    %half:intregs = PHI %pair.isub_lo, %bb.1, %pair.isub_hi, %bb.3
{third}    $r0 = COPY %half_end
    PS_jmpret $r31, implicit-def $pc, implicit $r0
"
    )
}
