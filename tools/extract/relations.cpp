// LLVM's tables from one opcode to another. Their headers are not installed, so they are declared here.
#include "extract.h"

using namespace llvm;

namespace llvm {
struct X86FoldTableEntry {
  unsigned from, to;
};
const X86FoldTableEntry *lookupUnfoldTable(unsigned opcode);
namespace AMDGPU {
int getMFMAEarlyClobberOp(uint16_t opcode);
unsigned mapWMMA2AddrTo3AddrOpcode(unsigned opcode);
} // namespace AMDGPU
} // namespace llvm

// Each gives a number that is no opcode's if there is no answer.
using Relation = unsigned (*)(unsigned opcode);

static unsigned unfolded(unsigned opcode) {
  const X86FoldTableEntry *entry = lookupUnfoldTable(opcode);
  return entry ? entry->to : -1;
}

static unsigned threeAddress(unsigned opcode) {
  int matrix = AMDGPU::getMFMAEarlyClobberOp(opcode);
  return matrix >= 0 ? matrix : AMDGPU::mapWMMA2AddrTo3AddrOpcode(opcode);
}

// For each opcode the step to its relative, or 0. Relatives have like names, so steps repeat.
static Row steps(Relation relation, const OpcodeNumbers &numbers) {
  Row row(numbers.size());
  for (auto [opcode, number] : enumerate(numbers))
    if (unsigned other = relation(opcode); other < numbers.size())
      row[number] = uint16_t(numbers[other] - number);
  return row;
}

void extractRelations(Blob &blob, MachineFunction &function, const OpcodeNumbers &opcodes) {
  const Triple &triple = function.getTarget().getTargetTriple();
  blob.addColumn("opcode.unfolded", triple.isX86() ? steps(unfolded, opcodes) : Row());
  blob.addColumn("opcode.three_address", triple.isAMDGCN() ? steps(threeAddress, opcodes) : Row());
}
