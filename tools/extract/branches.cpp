// Which conditional branch is the opposite of which, as `reverseBranchCondition` has it.
#include "extract.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {
struct Branch {
  unsigned opcode;
  // The positions of the block and of the immediate that may be a condition code. They are equal if there is no such.
  unsigned blockAt, codeAt;
  int64_t code;
};
} // namespace

static const int64_t codeCount = 64;

// Absent unless LLVM writes one instruction that differs in no more than the opcode and the code.
static std::optional<Branch> reversed(MachineFunction &function, Branch branch) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  const MCInstrDesc &desc = info.get(branch.opcode);
  MachineBasicBlock *old = function.CreateMachineBasicBlock(), *fresh = function.CreateMachineBasicBlock(),
                    *destination = function.CreateMachineBasicBlock();
  for (MachineBasicBlock *block : {old, fresh, destination})
    function.push_back(block);
  std::optional<Branch> result;
  survives([&] {
    MachineInstrBuilder builder = BuildMI(old, DebugLoc(), desc);
    for (unsigned position = 0; position < desc.getNumOperands(); ++position) {
      if (position == branch.blockAt)
        builder.addMBB(destination);
      else if (const TargetRegisterClass *rc = operandClass(function, desc, position))
        builder.addReg(rc->getRegister(position % rc->getNumRegs()));
      else
        builder.addImm(position == branch.codeAt ? branch.code : 3);
    }
    MachineBasicBlock *taken = nullptr, *otherwise = nullptr;
    SmallVector<MachineOperand> condition;
    if (info.analyzeBranch(*old, taken, otherwise, condition) || taken != destination || condition.empty() ||
        info.reverseBranchCondition(condition))
      return;
    info.insertBranch(*fresh, destination, nullptr, condition, DebugLoc());
    if (fresh->size() != 1 || fresh->front().getNumExplicitOperands() != desc.getNumOperands())
      return;
    for (auto [position, operand] : enumerate(fresh->front().explicit_operands())) {
      if (position == branch.codeAt && operand.isImm())
        branch.code = operand.getImm();
      else if (!operand.isIdenticalTo(builder->getOperand(position)))
        return;
    }
    branch.opcode = fresh->front().getOpcode();
    result = branch;
  });
  return result;
}

// A hook may give any answer for a code that means nothing, but hardly one that leads back.
static std::optional<Branch> opposite(MachineFunction &function, const Branch &branch) {
  auto isSame = [&](const Branch &other) { return other.opcode == branch.opcode && other.code == branch.code; };
  std::optional<Branch> there = reversed(function, branch);
  std::optional<Branch> back = there && !isSame(*there) && there->code >= 0 ? reversed(function, *there) : std::nullopt;
  return back && isSame(*back) ? there : std::nullopt;
}

// Five numbers for each answer: the opcode, the position of the code plus one, the code, and the opposite opcode and code.
// The position is 0 if the operands stay as they are, whatever they are.
static Row opposites(MachineFunction &function, const MCInstrDesc &desc, const OpcodeNumbers &numbers) {
  std::vector<unsigned> others;
  for (auto [position, operand] : enumerate(desc.operands()))
    if (operand.RegClass < 0)
      others.push_back(position);
  for (unsigned blockAt : others) {
    unsigned opcode = desc.getOpcode();
    Row row;
    for (unsigned codeAt : others) {
      for (int64_t code = 0; codeAt != blockAt && code < codeCount; ++code)
        if (auto other = opposite(function, {opcode, blockAt, codeAt, code}); other && other->code != code)
          row.insert(row.end(), {numbers[opcode], codeAt + 1, uint64_t(code), numbers[other->opcode], uint64_t(other->code)});
      if (!row.empty())
        return row;
    }
    if (auto other = opposite(function, {opcode, blockAt, blockAt, 0}))
      return {numbers[opcode], 0, 0, numbers[other->opcode], 0};
  }
  return {};
}

void extractBranches(Blob &blob, MachineFunction &function, const OpcodeNumbers &opcodes) {
  // R600's hook looks for an earlier instruction, and does not stop at the start of the block.
  if (function.getTarget().getTargetTriple().getArch() == Triple::r600)
    return;
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  Row all;
  for (unsigned opcode = TargetOpcode::GENERIC_OP_END + 1; opcode < info.getNumOpcodes(); ++opcode)
    if (const MCInstrDesc &desc = info.get(opcode); desc.isConditionalBranch() && desc.getNumDefs() == 0)
      append_range(all, opposites(function, desc, opcodes));
  blob.addColumn("opcode.opposites", all);
}
