// Writes the tables of one target of any LLVM, for `--tables`: own FILE TRIPLE CPU FEATURES NAME
#include "extract.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

// A shared libLLVM hides these. An opcode that LLVM 22 has too takes them from the built-in tables.
std::vector<Row> extractOperandNames(Blob &blob, MachineFunction &function) {
  blob.addText("operand_name", "");
  return std::vector<Row>(function.getSubtarget().getInstrInfo()->getNumOpcodes());
}

void extractRelations(Blob &, MachineFunction &, const OpcodeNumbers &) {}

int main(int count, char **arguments) {
  if (count != 6 || !*arguments[1] || !*arguments[2]) {
    errs() << "usage: make -C tools/extract own LLVM_CONFIG=PROGRAM TRIPLE=TRIPLE [CPU=NAME] [FEATURES=+A,-B] [NAME=NAME] OUT=FILE\n";
    return 2;
  }
  std::string triple = arguments[2], cpu = arguments[3], features = arguments[4];
  TargetPlan plan = {*arguments[5] ? arguments[5] : StringRef(triple).split('-').first.str(), {triple}, {""}, cpu, features};
  if (!cpu.empty())
    plan.cpus.push_back(cpu);
  if (!features.empty())
    plan.featureSets.push_back(features);
  initializeLlvm();
  std::string error;
  if (!TargetRegistry::lookupTarget(asArgument(Triple(Triple::normalize(triple))), error)) {
    errs() << "LLVM " LLVM_VERSION_STRING " has no target for `" << triple << "`: " << error << "\n";
    return 2;
  }
  return writeTables(plan, arguments[1]) ? 0 : 1;
}
