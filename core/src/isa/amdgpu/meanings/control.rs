//! Branches, calls and returns, the pseudos of divergent control flow, waits and barriers.

use super::wave::WaveContext;
use crate::isa::families::Table;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, undefined};
use crate::mir::{Instruction, RegOperand};
use crate::targets::Arch;

type Condition = fn(&Context) -> Value;

const BRANCHES: [(&str, Condition); 6] = [
    ("SCC0", |m| !m.scc()),
    ("SCC1", |m| m.scc()),
    ("VCCZ", |m| m.get(m.vcc_name()).eq(0)),
    ("VCCNZ", |m| m.get(m.vcc_name()).ne(0)),
    ("EXECZ", |m| m.exec().eq(0)),
    ("EXECNZ", |m| m.exec().ne(0)),
];

/// They change when things happen, and no value.
const WAITS: &str = "S_NOP V_NOP DS_NOP S_WAITCNT{,_soft,_lds_direct} S_WAIT_IDLE \
    S_WAITCNT_{DEPCTR,{EXP,LGKM,VM,VS}CNT{,_soft}} S_WAIT_{LOAD,STORE}CNT_DSCNT \
    S_WAIT_{BVH,DS,EXP,KM,LOAD,SAMPLE,STORE,X}CNT{,_soft} S_{CLAUSE,DELAY_ALU,INST_PREFETCH} \
    S_{SLEEP,SETPRIO,CODE_END} SCHED_{,GROUP_}BARRIER IGLP_OPT SI_MASKED_UNREACHABLE";

const SIDE_EFFECTS: &str = "S_BARRIER{,_WAIT,_SIGNAL_IMM} WAVE_BARRIER ATOMIC_FENCE \
    BUFFER_{WBINVL1{,_VOL,_SC},INVL2,INV,WBL2,GL0_INV,GL1_INV} GLOBAL_{INV,WB,WBINV} \
    S_DCACHE_{INV,WB}{,_VOL} S_{GL1,ICACHE}_INV";

pub fn define(table: &mut Meanings) {
    table.add("S_BRANCH", |m| m.branch(0));
    for (name, condition) in BRANCHES {
        table.add(format!("S_CBRANCH_{name}"), move |m| m.branch_if(condition(m), 0));
    }
    table.add("SI_BR_UNDEF", |m| m.branch_if(undefined(1), 0));
    table.add(WAITS, |_| {});
    table.add_each(SIDE_EFFECTS, |name| {
        Some(move |m: &Context| {
            m.side_effect(name, &Vec::from_iter((0..m.count()).map(|at| m.value(at, 32))));
        })
    });
    define_divergence(table);
    define_calls(table);
}

fn define_divergence(table: &mut Meanings) {
    table.add("SI_IF", |m| {
        let taken = m.exec() & m.mask(1);
        m.set(0, taken ^ m.exec());
        switch_to(m, taken);
        m.branch_if(taken.eq(0), 2);
    });
    table.add("SI_ELSE", |m| {
        m.set(0, m.exec() & !m.mask(1));
        switch_to(m, m.mask(1));
        m.branch_if(m.mask(1).eq(0), 2);
    });
    table.add("SI_END_CF", |m| switch_to(m, m.exec() | m.mask(0)));
    table.add("SI_IF_BREAK", |m| {
        m.set(0, m.exec() & m.mask(1) | m.mask(2));
        m.clobber("scc");
    });
    table.add("SI_LOOP", |m| {
        let staying = m.exec() & !m.mask(0);
        switch_to(m, staying);
        m.branch_if(staying.ne(0), 1);
    });
    table.add("SI_WATERFALL_LOOP", |m| m.branch_if(m.exec().ne(0), 0));
    table.add("SI_INIT_M0", |m| m.set("m0", m.value(0, 32)));
    table.add("ENTER_STRICT_WWM", |m| {
        m.set(0, m.exec());
        switch_to(m, m.exec() | m.mask(1));
    });
    table.add("EXIT_STRICT_{WWM,WQM}", |m| m.set(0, m.mask(1)));
}

/// si-lower-control-flow restores `$exec` at the top of the block, wherever these stand in it.
pub fn rejoining(instruction: &Instruction) -> Option<RegOperand> {
    static POSITIONS: Table<usize> = Table::new(Arch::Amdgpu, &[("SI_END_CF", 0), ("SI_ELSE", 1)]);
    instruction.reg(*POSITIONS.get(instruction.opcode)?).copied()
}

fn switch_to(m: &Context, threads: Value) {
    m.set_exec(threads);
    m.clobber("scc");
}

fn define_calls(table: &mut Meanings) {
    table.add("ADJCALLSTACK{UP,DOWN}", |m| m.clobber("scc"));
    table.add("SI_CALL_ISEL", |m| m.transfer(Transfer::Call(m.value(0, 64))));
    table.add("SI_CALL S_SWAPPC_B64", |m| {
        m.clobber(0);
        m.transfer(Transfer::Call(m.value(1, 64)));
    });
    table.add("SI_TCRETURN{,_GFX}", |m| m.transfer(Transfer::TailCall(m.value(0, 64))));
    table.add("S_SETPC_B64", |m| m.transfer(Transfer::Jump(m.value(0, 64))));
    table.add("SI_RETURN{,_TO_EPILOG} S_ENDPGM", |m| m.transfer(Transfer::Return(None)));
    table.add("S_SETPC_B64_return", |m| {
        // LLVM marks the usual register `undef`, though the return reads it.
        let address = (m.reg_name(0) != "sgpr30_sgpr31").then(|| m.value(0, 64));
        m.transfer(Transfer::Return(address));
    });
    table.add("ENDPGM_TRAP SIMULATED_TRAP", |m| m.transfer(Transfer::Trap));
}
