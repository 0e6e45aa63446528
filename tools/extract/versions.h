// What differs between the releases of LLVM, from 19 on.
#pragma once

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Target/TargetMachine.h"

#if LLVM_VERSION_MAJOR >= 20
using CodeGenMachine = llvm::TargetMachine;
inline bool isArtificial(const llvm::TargetRegisterInfo &info, unsigned reg) { return info.isArtificial(reg); }
#else
using CodeGenMachine = llvm::LLVMTargetMachine;
// These releases do not say. TableGen leaves an artificial register out of every class.
inline bool isArtificial(const llvm::TargetRegisterInfo &info, unsigned reg) {
  return !info.superregs(reg).empty() && llvm::none_of(info.regclasses(), [&](auto *rc) { return rc->contains(reg); });
}
#endif

#if LLVM_VERSION_MAJOR >= 21
inline const llvm::Triple &asArgument(const llvm::Triple &triple) { return triple; }
#else
inline const std::string &asArgument(const llvm::Triple &triple) { return triple.str(); }
#endif

#if LLVM_VERSION_MAJOR >= 22
inline bool hasClassByMode(const llvm::MCOperandInfo &operand) { return operand.isLookupRegClassByHwMode(); }
inline const llvm::TargetRegisterClass *operandClass(llvm::MachineFunction &function, const llvm::MCInstrDesc &desc, unsigned position) {
  return function.getSubtarget().getInstrInfo()->getRegClass(desc, position);
}
#define SPILLED_CLASS(rc, registers) rc
#else
inline bool hasClassByMode(const llvm::MCOperandInfo &operand) { return operand.isLookupPtrRegClass(); }
inline const llvm::TargetRegisterClass *operandClass(llvm::MachineFunction &function, const llvm::MCInstrDesc &desc, unsigned position) {
  return function.getSubtarget().getInstrInfo()->getRegClass(desc, position, function.getSubtarget().getRegisterInfo(), function);
}
#define SPILLED_CLASS(rc, registers) rc, registers
#endif
