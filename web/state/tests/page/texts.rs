//! What the tests paste and open.

pub const DEFECT: &str = include_str!("../../../../examples/10-remat-wrong-lanes.mir");
pub const DEAD_LANES: &str = include_str!("../../../../examples/01-dead-lanes.mir");

/// As llc prints it: with a module, and no RUN line.
pub const WINDOWS: &str = r#"--- |
  target triple = "x86_64-pc-windows-msvc"
  define void @f() { ret void }
...
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $ecx
    %0:gr32 = COPY $ecx
    %1:gr32 = COPY %0
    $eax = COPY %1
    RET 0, $eax
...
"#;

pub const LESSON: &str = "# Lesson: Halves

## Look

```mir
name: halves
tracksRegLiveness: true
body: |
  bb.0:
    S_NOP 0, implicit-def %0:vreg_64
    S_ENDPGM 0, implicit %0.sub1
```
@run -mtriple=amdgcn -mcpu=gfx900

## Judge

```output
name: halves
tracksRegLiveness: true
body: |
  bb.0:
    S_NOP 0, implicit-def %0:vreg_64
    S_ENDPGM 0, implicit %0.sub0
```
@ask verdict
";

/// The same functions, as a file with a module and no RUN line.
pub fn without_run_line(test: &str) -> String {
    let lines = test.lines().filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n"));
    "--- |\n  target triple = \"amdgcn\"\n...\n".to_owned() + &lines.collect::<String>()
}

/// A log of one function, with a dump after each pass that ends by reading the given operand.
pub fn log(name: &str, passes: &[(&str, &str)]) -> String {
    let dump = |(pass, operand): &(&str, &str)| {
        format!(
            "# *** IR Dump After The Pass ({pass}) ***:
# Machine code for function {name}: NoPHIs, TracksLiveness

bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  S_ENDPGM 0, implicit {operand}

# End machine code for function {name}.

"
        )
    };
    passes.iter().map(dump).collect()
}

/// `tidy` is right, `idle` changes nothing, and `join` is wrong.
pub fn broken_log(name: &str) -> String {
    let (high, killed, low) = ("%0.sub1:vreg_64", "killed %0.sub1:vreg_64", "%0.sub0:vreg_64");
    log(name, &[("first", high), ("tidy", killed), ("idle", killed), ("join", low)])
}
