// One profile of register facts for each triple, CPU and feature set probed.
#include "extract.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetLowering.h"

using namespace llvm;

static Row reservedBytes(const MachineFunction &function) {
  Row bytes;
  for (unsigned reg : function.getRegInfo().getReservedRegs().set_bits())
    setBit(bytes, reg);
  return bytes;
}

// Registers as runs of three numbers: the first, the step and how many.
static Row runs(ArrayRef<MCPhysReg> registers) {
  Row row;
  while (!registers.empty()) {
    uint16_t step = registers.size() > 1 ? registers[1] - registers[0] : 0;
    size_t count = 1;
    while (count < registers.size() && uint16_t(registers[count] - registers[count - 1]) == step)
      ++count;
    row.insert(row.end(), {registers[0], step, count});
    registers = registers.drop_front(count);
  }
  return row;
}

static bool canSpill(const TargetRegisterInfo &info, const TargetRegisterClass &rc) {
  return rc.isAllocatable() && info.getSpillSize(rc) > 0;
}

// PowerPC's hooks read past a table when asked about a class that the CPU cannot spill.
static bool isAbsentOnPowerPc(const TargetSubtargetInfo &subtarget, StringRef name) {
  if (!subtarget.getTargetTriple().isPPC())
    return false;
  if (any_of(Strings{"DMR", "WACC", "SPE", "CTR", "LR", "VRSAVE", "CARRY"}, [&](StringRef part) { return name.contains(part); }))
    return true;
  return (name.contains("ACC") || name.contains("VSRp") || name.contains("FpRC")) && !subtarget.checkFeatures("+mma");
}

// A target that keeps its virtual registers to the end has no hooks for spills.
static bool hasStack(const MachineFunction &function) {
  const Triple &triple = function.getTarget().getTargetTriple();
  return function.getTarget().usesPhysRegsForValues() && !triple.isNVPTX() && triple.getArch() != Triple::r600;
}

// The opcode of a spill or reload, then a kind and a value for each operand. Empty unless it is one instruction.
static Row spillTemplate(MachineFunction &function, const TargetRegisterClass *rc, bool isStore, const OpcodeNumbers &opcodes) {
  enum Kind { Value, Slot, Immediate, Physical, Def = 8, Implicit = 16 };
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  const TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
  Row row;
  if (!hasStack(function) || !canSpill(registers, *rc) || isAbsentOnPowerPc(function.getSubtarget(), registers.getRegClassName(rc)))
    return row;
  MachineBasicBlock *block = function.CreateMachineBasicBlock();
  function.push_back(block);
  Register value = function.getRegInfo().createVirtualRegister(rc);
  int slot = function.getFrameInfo().CreateSpillStackObject(registers.getSpillSize(*rc), registers.getSpillAlign(*rc));
  bool answered = survives([&] {
    if (isStore)
      info.storeRegToStackSlot(*block, block->end(), value, false, slot, SPILLED_CLASS(rc, &registers), Register());
    else
      info.loadRegFromStackSlot(*block, block->end(), value, slot, SPILLED_CLASS(rc, &registers), Register());
  });
  if (!answered || block->size() != 1 || block->front().getOpcode() >= opcodes.size() ||
      block->front().getOpcode() <= TargetOpcode::GENERIC_OP_END)
    return row;
  row = {opcodes[block->front().getOpcode()], function.getFrameInfo().getStackID(slot)};
  for (const MachineOperand &operand : block->front().operands()) {
    unsigned role = operand.isReg() ? operand.isDef() * Def | operand.isImplicit() * Implicit : 0;
    if (operand.isFI())
      row.insert(row.end(), {Slot, 0});
    else if (operand.isImm())
      row.insert(row.end(), {Immediate, uint64_t(operand.getImm())});
    else if (operand.isReg() && operand.getReg() == value)
      row.insert(row.end(), {Value | role, operand.getSubReg()});
    else if (operand.isReg() && !operand.getReg().isVirtual())
      row.insert(row.end(), {Physical | role, operand.getReg().id()});
    else
      return {};
  }
  return row;
}

static void extractClassFacts(Blob &blob, MachineFunction &function, const OpcodeNumbers &opcodes) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  Row sizes, orders, widest, spills;
  for (const TargetRegisterClass *rc : info.regclasses()) {
    uint64_t spillBytes = canSpill(info, *rc) ? info.getSpillSize(*rc) : 0;
    sizes.insert(sizes.end(), {info.getRegSizeInBits(*rc).getKnownMinValue(), spillBytes, spillBytes ? info.getSpillAlign(*rc).value() : 0});
    orders.push_back(blob.intern("allocation_order", rc->isAllocatable() ? runs(rc->getRawAllocationOrder(function)) : Row()));
    const TargetRegisterClass *legal = rc->isAllocatable() ? info.getLargestLegalSuperClass(rc, function) : rc;
    widest.push_back(!legal || legal == rc ? 0 : legal->getID() + 1);
    for (bool isStore : {true, false})
      spills.push_back(blob.intern("spill_template", spillTemplate(function, rc, isStore, opcodes)));
  }
  blob.addShared("profile.class_sizes", sizes);
  blob.addShared("profile.allocation_orders", orders);
  blob.addShared("profile.widest_legal_classes", widest);
  blob.addShared("profile.spills", spills);
}

static Row classesByMode(MachineFunction &function) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  Row classes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
    for (const MCOperandInfo &operand : info.get(opcode).operands()) {
      if (!hasClassByMode(operand))
        continue;
      classes.resize(std::max<size_t>(classes.size(), operand.RegClass + 1));
#if LLVM_VERSION_MAJOR >= 22
      // X86's `getRegClass` narrows the class for some opcodes.
      classes[operand.RegClass] = info.getOpRegClassID(operand) + 1;
#else
      classes[operand.RegClass] = function.getSubtarget().getRegisterInfo()->getPointerRegClass(function, operand.RegClass)->getID() + 1;
#endif
    }
  }
  return classes;
}

// Pairs of an index and the one for which `usual` gives the answers of `getSubClassWithSubReg` that
// `info` gives. Outside 64-bit mode, only the X86 registers that have a high byte have a low one.
static Row indexStandIns(const TargetRegisterInfo &info, const TargetRegisterInfo &usual) {
  auto agree = [&](unsigned index, unsigned other) {
    return all_of(info.regclasses(), [&](auto *rc) { return info.getSubClassWithSubReg(rc, index) == usual.getSubClassWithSubReg(rc, other); });
  };
  Row pairs;
  auto indexes = seq(1u, std::max(1u, info.getNumSubRegIndices()));
  for (unsigned index : indexes) {
    if (agree(index, index))
      continue;
    auto other = find_if(indexes, [&](unsigned other) { return agree(index, other); });
    if (other == indexes.end())
      report_fatal_error("the classes that have an index depend on the subtarget in a new way", false);
    pairs.insert(pairs.end(), {index, *other});
  }
  return pairs;
}

// The opcode that `insertUnconditionalBranch` inserts, if it takes a block and nothing else. Otherwise 0.
static unsigned jumpOpcode(MachineFunction &function, const OpcodeNumbers &opcodes) {
  MachineBasicBlock *block = function.CreateMachineBasicBlock();
  function.push_back(block);
  bool answered = survives([&] { function.getSubtarget().getInstrInfo()->insertUnconditionalBranch(*block, block, DebugLoc()); });
  return answered && block->size() == 1 && block->front().getNumExplicitOperands() == 1 ? opcodes[block->front().getOpcode()] : 0;
}

static void extractFrame(Blob &blob, MachineFunction &function) {
  const TargetSubtargetInfo &subtarget = function.getSubtarget();
  const TargetFrameLowering &frame = *subtarget.getFrameLowering();
  blob.add("profile.stack_pointer", subtarget.getTargetLowering()->getStackPointerRegisterToSaveRestore().id());
  blob.add("profile.return_address", subtarget.getRegisterInfo()->getRARegister().id());
  blob.add("profile.local_area", uint16_t(frame.getOffsetOfLocalArea()));
}

static void extractProfile(Blob &blob, Probe &probe, const TargetRegisterInfo &usual, const OpcodeNumbers &opcodes) {
  MachineFunction &callable = probe.newFunction();
  const TargetSubtargetInfo &subtarget = callable.getSubtarget();
  const TargetRegisterInfo &info = *subtarget.getRegisterInfo();
  // A kernel has no fixed stack registers; a .mir file names its own.
  auto convention = subtarget.getTargetTriple().isAMDGCN() ? CallingConv::AMDGPU_KERNEL : CallingConv::C;
  MachineFunction &function = probe.newFunction(convention);

  Row calleeSaved, indexBits, limits;
  for (const MCPhysReg *reg = info.getCalleeSavedRegs(&callable); reg && *reg; ++reg)
    calleeSaved.push_back(*reg);
  for (unsigned index = 0; index < info.getNumSubRegIndices(); ++index)
    indexBits.insert(indexBits.end(), {uint16_t(index ? info.getSubRegIdxOffset(index) : 0), uint16_t(index ? info.getSubRegIdxSize(index) : -1)});
  for (unsigned set = 0; set < info.getNumRegPressureSets(); ++set)
    limits.push_back(info.getRegPressureSetLimit(function, set));

  blob.addShared("profile.features", featureBytes(subtarget.getFeatureBits()));
  blob.add("profile.flags", subtarget.enableSubRegLiveness() | subtarget.enableJoinGlobalCopies() << 1);
  blob.addShared("profile.reserved", reservedBytes(function));
  blob.addShared("profile.reserved_with_frame_pointer", reservedBytes(probe.newFunction(convention, {{"frame-pointer", "all"}})));
  blob.addShared("profile.callee_saved", calleeSaved);
  blob.addShared("profile.index_bits", indexBits);
  blob.addShared("profile.index_stand_ins", indexStandIns(info, usual));
  blob.addShared("profile.pressure_limits", limits);
  blob.addShared("profile.classes_by_mode", classesByMode(function));
  blob.add("profile.jump", jumpOpcode(function, opcodes));
  extractFrame(blob, function);
  extractClassFacts(blob, function, opcodes);
}

void extractSubtargets(Blob &blob, const TargetPlan &plan, const OpcodeNumbers &opcodes) {
  Probe first(plan.triples.front(), "", "");
  const TargetSubtargetInfo &tables = first.newFunction().getSubtarget();
  Strings cpus = {""};
  append_range(cpus, plan.cpus);
  if (plan.probeEveryCpu)
    for (const SubtargetSubTypeKV &cpu : tables.getAllProcessorDescriptions())
      cpus.push_back(cpu.Key);
  for (auto [number, triple] : enumerate(plan.triples)) {
    blob.addText("triple.name", triple);
    for (const std::string &cpu : cpus) {
      for (const std::string &features : plan.featureSets) {
        // Never freed: a hook that aborted may have left a function half built.
        Probe *probe = nullptr;
        const TargetSubtargetInfo *subtarget = nullptr;
        if (!survives([&] { subtarget = &(probe = new Probe(triple, cpu, features))->newFunction().getSubtarget(); }))
          continue;
        if (cpu.empty() && features.empty()) {
          // What the triple turns on whichever CPU is named is what the default CPU does not explain.
          MCSubtargetInfo cpuAlone = *subtarget;
          cpuAlone.setDefaultFeatures(subtarget->getCPU(), subtarget->getCPU(), "");
          blob.addText("triple.data_layout", probe->newFunction().getDataLayout().getStringRepresentation());
          blob.addShared("triple.default_features", featureBytes(subtarget->getFeatureBits()));
          blob.addShared("triple.forced_features", featureBytes(subtarget->getFeatureBits() & ~cpuAlone.getFeatureBits()));
        }
        blob.add("profile.triple", number);
        extractProfile(blob, *probe, *tables.getRegisterInfo(), opcodes);
      }
    }
  }
}
