// Opcodes: their static descriptions, and how they commute.
#include "extract.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

static uint64_t packOperand(const MCInstrDesc &desc, unsigned position) {
  const MCOperandInfo &operand = desc.operands()[position];
  return uint64_t(operand.RegClass + 1) | hasClassByMode(operand) << 11 | operand.isPredicate() << 12 |
         operand.isOptionalDef() << 13 | (desc.getOperandConstraint(position, MCOI::EARLY_CLOBBER) >= 0) << 14 |
         (desc.getOperandConstraint(position, MCOI::TIED_TO) + 1) << 16 | uint64_t(operand.OperandType) << 24;
}

// An instruction with fresh virtual registers, and with immediates `first`, `first + step`, ...
static MachineInstr *sample(MachineFunction &function, const MCInstrDesc &desc, int first, int step) {
  const TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
  MachineInstrBuilder builder = BuildMI(&function.front(), DebugLoc(), desc);
  for (auto [position, operand] : enumerate(desc.operands())) {
    const TargetRegisterClass *rc = registers.getAllocatableClass(operandClass(function, desc, position));
    if (rc)
      builder.addReg(function.getRegInfo().createVirtualRegister(rc), getDefRegState(position < desc.getNumDefs()));
    else if (operand.RegClass >= 0 || (operand.isPredicate() && position && desc.operands()[position - 1].isPredicate()))
      builder.addReg(0);
    else
      builder.addImm(first + step * position);
  }
  return builder;
}

struct Commuted {
  unsigned opcode;
  std::vector<unsigned> changedImmediates;
  bool exchangesTwoImmediates;
};

static std::optional<Commuted> tryCommute(MachineFunction &function, const MCInstrDesc &desc, unsigned a, unsigned b, int first,
                                          int step) {
  std::optional<Commuted> result;
  survives([&] {
    const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
    MachineInstr *inst = sample(function, desc, first, step);
    std::vector<MachineOperand> before(inst->operands_begin(), inst->operands_end());
    if (before[a].isReg() && before[b].isReg() && info.findCommutedOpIndices(*inst, a, b) &&
        info.commuteInstruction(*inst, false, a, b)) {
      std::vector<unsigned> changed;
      for (unsigned position = 0; position < desc.getNumOperands(); ++position)
        if (position >= inst->getNumOperands() || (before[position].isImm() && !before[position].isIdenticalTo(inst->getOperand(position))))
          changed.push_back(position);
      bool exchanged = changed.size() == 2 && changed[1] < inst->getNumOperands() &&
                       before[changed[0]].isIdenticalTo(inst->getOperand(changed[1])) &&
                       before[changed[1]].isIdenticalTo(inst->getOperand(changed[0]));
      bool grew = inst->getNumOperands() != before.size();
      result = Commuted{grew ? 0 : inst->getOpcode(), changed, exchanged};
    }
    inst->eraseFromParent();
  });
  return result;
}

// Five numbers for each pair of operands that commute: the two positions, the new opcode (0 if it
// or an immediate depends on the operands), and two immediates that change places too (or 0, 0).
static Row commutations(MachineFunction &function, const MCInstrDesc &desc, const OpcodeNumbers &numbers) {
  Row row;
  if (!desc.isCommutable() || desc.getOpcode() <= TargetOpcode::GENERIC_OP_END)
    return row;
  for (unsigned a = desc.getNumDefs(); a < desc.getNumOperands(); ++a) {
    for (unsigned b = a + 1; b < desc.getNumOperands(); ++b) {
      if (desc.operands()[a].RegClass < 0 || desc.operands()[b].RegClass < 0)
        continue;
      std::optional<Commuted> seen;
      bool uniform = true;
      for (int immediate : {0, 1, 2, 4, 7, 14}) {
        std::optional<Commuted> commuted = tryCommute(function, desc, a, b, immediate, 0);
        uniform &= commuted && commuted->changedImmediates.empty() && (!seen || seen->opcode == commuted->opcode);
        if (commuted)
          seen = commuted;
      }
      if (!seen)
        continue;
      std::optional<Commuted> distinct = tryCommute(function, desc, a, b, 0, 1);
      bool exchanges = distinct && distinct->exchangesTwoImmediates;
      uniform &= distinct && (exchanges || distinct->changedImmediates.empty());
      row.insert(row.end(), {a, b, uniform ? numbers[seen->opcode] : 0, exchanges ? distinct->changedImmediates[0] : 0,
                             exchanges ? distinct->changedImmediates[1] : 0});
    }
  }
  // "The same opcode" is written as 1, so that most opcodes share a row.
  for (size_t entry = 2; entry < row.size(); entry += 5)
    if (row[entry] == numbers[desc.getOpcode()])
      row[entry] = 1;
  return row;
}

// The bits of TSFlags that say what an opcode does. The others say how it is encoded, and are large.
static uint64_t keptTargetFlags(const Triple &triple) {
  if (triple.isX86()) {
    const uint64_t lockAndRep = 3ull << 25, encoding = 3ull << 29, lengthMaskingAndBroadcast = 31ull << 40;
    const uint64_t rounding = 1ull << 48, noFlags = 1ull << 52;
    return lockAndRep | encoding | lengthMaskingAndBroadcast | rounding | noFlags;
  }
  return triple.isAMDGCN() || triple.isRISCV() || triple.isARM() ? ~0ull : 0;
}

// The shared opcodes that the engine knows by number, as in core/src/targets/opcodes.rs.
static const std::map<std::string, unsigned> fixedNumbers = {
    {"PHI", 0}, {"INLINEASM", 1}, {"INLINEASM_BR", 2}, {"CFI_INSTRUCTION", 3}, {"EH_LABEL", 4}, {"GC_LABEL", 5},
    {"ANNOTATION_LABEL", 6}, {"KILL", 7}, {"EXTRACT_SUBREG", 8}, {"INSERT_SUBREG", 9}, {"IMPLICIT_DEF", 10}, {"INIT_UNDEF", 11},
    {"SUBREG_TO_REG", 12}, {"DBG_VALUE", 14}, {"DBG_PHI", 17}, {"DBG_LABEL", 18}, {"REG_SEQUENCE", 19}, {"COPY", 20},
    {"BUNDLE", 22}, {"LIFETIME_START", 23}, {"LIFETIME_END", 24}, {"PSEUDO_PROBE", 25}, {"PATCHPOINT", 29}, {"STATEPOINT", 33},
    {"LOCAL_ESCAPE", 34}, {"FAULTING_OP", 35}, {"FAKE_USE", 44}, {"JUMP_TABLE_DEBUG_INFO", 46}, {"G_PHI", 74},
    {"G_INVOKE_REGION_START", 134}, {"DBG_VALUE_LIST", 15}, {"DBG_INSTR_REF", 16},};
static const unsigned absent = -1;

// LLVM's opcodes in our order, and how many of them are shared.
static std::pair<std::vector<unsigned>, unsigned> orderOpcodes(const TargetInstrInfo &info) {
  std::vector<unsigned> order;
  std::vector<bool> isTaken;
  for (const auto &[name, number] : fixedNumbers) {
    order.resize(std::max<size_t>(order.size(), number + 1), absent);
    isTaken.resize(order.size());
    isTaken[number] = true;
  }
  size_t next = 0;
  for (unsigned opcode = 0; opcode <= TargetOpcode::GENERIC_OP_END; ++opcode) {
    if (auto fixed = fixedNumbers.find(info.getName(opcode).str()); fixed != fixedNumbers.end()) {
      order[fixed->second] = opcode;
      continue;
    }
    while (next < isTaken.size() && isTaken[next])
      ++next;
    order.resize(std::max(order.size(), next + 1));
    order[next++] = opcode;
  }
  unsigned sharedCount = order.size();
  for (unsigned opcode = TargetOpcode::GENERIC_OP_END + 1; opcode < info.getNumOpcodes(); ++opcode)
    order.push_back(opcode);
  std::sort(order.begin() + sharedCount, order.end(), [&](unsigned a, unsigned b) { return info.getName(a) < info.getName(b); });
  return {order, sharedCount};
}

OpcodeNumbers extractOpcodes(Blob &blob, MachineFunction &function) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  auto [order, sharedCount] = orderOpcodes(info);
  OpcodeNumbers numbers(info.getNumOpcodes());
  for (auto [number, opcode] : enumerate(order))
    if (opcode != absent)
      numbers[opcode] = number;

  uint64_t targetFlags = keptTargetFlags(function.getTarget().getTargetTriple());
  std::vector<Row> operandNames = extractOperandNames(blob, function);
  blob.add("opcode.shared_count", sharedCount);
  blob.addColumn("opcode.call_frame", {});
  for (unsigned opcode : {info.getCallFrameSetupOpcode(), info.getCallFrameDestroyOpcode()})
    if (opcode < numbers.size())
      blob.add("opcode.call_frame", numbers[opcode]);
  for (unsigned opcode : order) {
    // What this LLVM lacks has no name, so any description will do.
    const MCInstrDesc &desc = info.get(opcode == absent ? unsigned(TargetOpcode::KILL) : opcode);
    Row operands;
    for (unsigned position = 0; position < desc.getNumOperands(); ++position)
      operands.push_back(packOperand(desc, position));
    blob.addText("opcode.name", opcode == absent ? "" : info.getName(opcode).str());
    blob.addShared("opcode.description",
                   {blob.intern("opcode_flags", {desc.getFlags(), desc.TSFlags & targetFlags}), desc.getNumDefs(),
                    blob.intern("opcode_operands", operands),
                    blob.intern("opcode_registers", Row(desc.implicit_defs().begin(), desc.implicit_defs().end())),
                    blob.intern("opcode_registers", Row(desc.implicit_uses().begin(), desc.implicit_uses().end())),
                    blob.intern("opcode_commutations", commutations(function, desc, numbers)),
                    blob.intern("opcode_operand_names", operandNames[desc.getOpcode()])});
  }
  blob.packAsEdits("opcode.name");
  blob.packAsSteps("opcode.description.rows");
  extractRelations(blob, function, numbers);
  return numbers;
}
