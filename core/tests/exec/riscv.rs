//! RISC-V's addresses, selects and vector pseudos.

use crate::result;

#[test]
fn a_select_takes_its_first_value_if_the_condition_holds() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x10, $x11
    %0:gpr = Select_GPR_Using_CC_GPR $x10, $x11, 4, $x10, $x11
    $x10 = COPY %0
    PseudoRET implicit $x10
";
    assert_eq!(result("riscv64", text, &[u64::MAX, 2]), 2);
    assert_eq!(result("riscv64", text, &[1, 2]), 1);
}

#[test]
fn an_address_is_the_same_from_either_pair_of_halves() {
    let text = "
name: f
body: |
  bb.0:
    $x10 = LUI target-flags(riscv-hi) &table + 2052
    $x10 = ADDI $x10, target-flags(riscv-lo) &table + 2052
    $x11 = AUIPC target-flags(riscv-pcrel-hi) &table, pre-instr-symbol <mcsymbol .Lhigh>
    $x11 = ADDI $x11, target-flags(riscv-pcrel-lo) <mcsymbol .Lhigh>
    $x10 = SUB $x10, $x11
    PseudoRET implicit $x10
";
    assert_eq!(result("riscv64", text, &[]), 2052);
}

#[test]
fn an_undisturbed_tail_comes_from_the_passthru() {
    let text = "
name: f
body: |
  bb.0:
    liveins: $x10
    %0:gprnox0 = COPY $x10
    %1:vr = PseudoVID_V_M1 $noreg, -1, 5, 0
    %2:vr = PseudoVADD_VI_M1 %1, %1, 10, %0, 5, 0
    %3:vr = PseudoVREDSUM_VS_M1_E32 $noreg, %2, %1, -1, 5, 0
    $x10 = PseudoVMV_X_S %3, 5
    PseudoRET implicit $x10
";
    assert_eq!(result("riscv64", text, &[3]), 36);
    assert_eq!(result("riscv64", text, &[100]), 46);
}

#[test]
fn a_branch_that_is_never_taken_is_no_free_choice() {
    let test = |number: usize| {
        format!(
            "  bb.{number}:\n    successors: %bb.{}, %bb.17\n    BNE $x0, $x0, %bb.17\n",
            number + 1
        )
    };
    let exit = |number, value| {
        format!("  bb.{number}:\n    $x10 = ADDI $x0, {value}\n    PseudoRET implicit $x10\n")
    };
    let tests: String = (0..16).map(test).collect();
    let text = format!("\nname: f\nbody: |\n{tests}{}{}", exit(16, 1), exit(17, 2));
    assert_eq!(result("riscv64", &text, &[]), 1);
}
