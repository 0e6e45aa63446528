// Registers, units, sub-register indexes, classes and masks: what no CPU or feature changes.
#include "extract.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include <numeric>

using namespace llvm;

static Row untilNegative(const int *list) {
  Row row;
  while (*list >= 0)
    row.push_back(*list++);
  return row;
}

// Sub-registers and units are stored as distances, so that all tuples of one size share a row.
static void extractPhysical(Blob &blob, const TargetRegisterInfo &info) {
  Strings names;
  for (unsigned reg = 0; reg < info.getNumRegs(); ++reg) {
    names.push_back(reg ? StringRef(info.getName(reg)).lower() : "noreg");
    blob.addText("register.name", names.back());
    std::map<unsigned, uint16_t> distances;
    Row subRegisters, units;
    unsigned firstUnit = 0;
    if (reg) {
      for (MCSubRegIndexIterator sub(reg, &info); sub.isValid(); ++sub)
        distances[sub.getSubRegIndex()] = sub.getSubReg().id() - reg;
      firstUnit = unsigned(*info.regunits(reg).begin());
      for (MCRegUnitMaskIterator unit(reg, &info); unit.isValid(); ++unit) {
        units.push_back(unsigned((*unit).first) - firstUnit);
        units.push_back(blob.intern("unit_lanes", {(*unit).second.getAsInteger()}));
      }
    }
    for (auto [index, distance] : distances)
      subRegisters.insert(subRegisters.end(), {index, distance});
    blob.addShared("register.sub_registers", subRegisters);
    blob.addShared("register.units", units);
    blob.addStep("register.first_unit", firstUnit);
    blob.add("register.flags", reg ? info.isConstantPhysReg(reg) | isArtificial(info, reg) << 1 |
                                         info.isInAllocatableClass(reg) << 2
                                   : 0);
  }
  blob.packAsSteps("register.name");
  blob.packAsSteps("register.sub_registers.rows");
  std::vector<unsigned> byName(names.size());
  std::iota(byName.begin(), byName.end(), 0);
  stable_sort(byName, [&](unsigned a, unsigned b) { return names[a] < names[b]; });
  for (unsigned reg : byName)
    blob.addStep("register.by_name", reg);
  for (unsigned unit = 0; unit < info.getNumRegUnits(); ++unit) {
    blob.addStep("unit.root", *MCRegUnitRootIterator(MCRegUnit(unit), &info));
    blob.add("unit.weight", info.getRegUnitWeight(MCRegUnit(unit)));
    blob.addShared("unit.pressure_sets", untilNegative(info.getRegUnitPressureSets(MCRegUnit(unit))));
  }
}

// A function on lane masks, as pairs of the lanes that move and how far they rotate.
static Row rotations(function_ref<LaneBitmask(LaneBitmask)> move) {
  std::map<unsigned, uint64_t> lanesByDistance;
  for (unsigned from = 0; from < 64; ++from) {
    uint64_t image = move(LaneBitmask::getLane(from)).getAsInteger();
    for (unsigned to = 0; to < 64; ++to)
      if (image >> to & 1)
        lanesByDistance[(to - from) % 64] |= uint64_t(1) << from;
  }
  Row row;
  for (auto [distance, lanes] : lanesByDistance)
    row.insert(row.end(), {lanes, distance});
  return row;
}

static void extractIndexes(Blob &blob, const TargetRegisterInfo &info) {
  for (unsigned index = 0; index < info.getNumSubRegIndices(); ++index) {
    blob.addText("index.name", index ? info.getSubRegIndexName(index) : "");
    blob.add("index.lanes", info.getSubRegIndexLaneMask(index).getAsInteger());
    blob.addList("index.lanes_outward", rotations([&](LaneBitmask lanes) { return info.composeSubRegIndexLaneMask(index, lanes); }));
    blob.addList("index.lanes_inward",
                 rotations([&](LaneBitmask lanes) { return info.reverseComposeSubRegIndexLaneMask(index, lanes); }));
    Row composed;
    for (unsigned inner = 0; inner < info.getNumSubRegIndices(); ++inner)
      composed.push_back(info.composeSubRegIndices(index, inner));
    blob.addShared("index.composed", composed);
  }
}

static void extractClasses(Blob &blob, const TargetRegisterInfo &info) {
  // For a class and an index: the classes that hold that sub-register of every member.
  std::vector<std::vector<Row>> holders(info.getNumRegClasses(), std::vector<Row>(info.getNumSubRegIndices()));
  for (const TargetRegisterClass *holder : info.regclasses())
    for (SuperRegClassIterator entry(holder, &info, /*IncludeSelf=*/true); entry.isValid(); ++entry)
      for (BitMaskClassIterator whole(entry.getMask(), info); whole.isValid(); ++whole)
        setBit(holders[whole.getID()][entry.getSubReg()], holder->getID());

  for (const TargetRegisterClass *rc : info.regclasses()) {
    blob.addText("class.name", StringRef(info.getRegClassName(rc)).lower());
    blob.addText("class.display_name", info.getRegClassName(rc));
    blob.add("class.lanes", rc->getLaneMask().getAsInteger());
    blob.add("class.flags", rc->isAllocatable() | rc->HasDisjunctSubRegs << 1 | rc->CoveredBySubRegs << 2);
    blob.add("class.priority", rc->AllocationPriority);
    blob.add("class.weight", info.getRegClassWeight(rc).RegWeight);
    blob.addShared("class.pressure_sets", untilNegative(info.getRegClassPressureSets(rc)));
    blob.add("class.count", rc->getNumRegs());

    unsigned first = rc->getNumRegs() ? *std::min_element(rc->begin(), rc->end()) : 0;
    Row members, subClasses, withIndex, holderSets;
    for (MCPhysReg reg : *rc)
      setBit(members, reg - first);
    for (const TargetRegisterClass *other : info.regclasses())
      if (rc->hasSubClassEq(other))
        setBit(subClasses, other->getID());
    for (unsigned index = 0; index < info.getNumSubRegIndices(); ++index) {
      const TargetRegisterClass *narrowed = info.getSubClassWithSubReg(rc, index);
      // 0 is none and 1 the class itself, so that most classes share a row.
      withIndex.push_back(!narrowed ? 0 : narrowed == rc ? 1 : narrowed->getID() + 2);
      holderSets.push_back(blob.intern("class_set", holders[rc->getID()][index]));
    }
    blob.add("class.first_member", first);
    blob.addShared("class.members", members);
    blob.addShared("class.sub_classes", subClasses);
    blob.addShared("class.with_index", withIndex);
    blob.addShared("class.index_holders", holderSets);
  }
}

void extractRegisters(Blob &blob, MachineFunction &function) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  extractPhysical(blob, info);
  extractIndexes(blob, info);
  extractClasses(blob, info);
  for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
    Row preserved;
    for (unsigned reg = 1; reg < info.getNumRegs(); ++reg)
      if (!MachineOperand::clobbersPhysReg(mask, reg))
        setBit(preserved, reg);
    blob.addText("mask.name", StringRef(name).lower());
    blob.addShared("mask.preserved", preserved);
  }
  for (unsigned set = 0; set < info.getNumRegPressureSets(); ++set)
    blob.addText("pressure_set.name", info.getRegPressureSetName(set));
  if (const RegisterBankInfo *banks = function.getSubtarget().getRegBankInfo())
    for (unsigned bank = 0; bank < banks->getNumRegBanks(); ++bank)
      blob.addText("bank.name", StringRef(banks->getRegBank(bank).getName()).lower());
}
