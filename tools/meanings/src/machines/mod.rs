//! The machines that run code: one file for each target.

mod aarch64;
mod arm;
mod hexagon;
mod loongarch;
mod mips;
mod powerpc;
mod riscv;
mod systemz;
mod x86;

use crate::machine::Machine;

pub fn all() -> Vec<Machine> {
    vec![
        x86::machine(),
        aarch64::machine(),
        riscv::rv64(),
        riscv::rv32(),
        arm::arm(),
        arm::thumb(),
        powerpc::little_endian(),
        powerpc::big_endian(),
        systemz::machine(),
        hexagon::machine(),
        loongarch::machine(),
        mips::mips32(),
        mips::mips64(),
    ]
}
