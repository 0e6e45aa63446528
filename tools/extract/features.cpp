// CPUs and features, and what each feature does to registers.
#include "extract.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

Row featureBytes(const FeatureBitset &features) {
  Row bytes;
  for (unsigned bit = 0; bit < features.size(); ++bit)
    if (features[bit])
      setBit(bytes, bit);
  return bytes;
}

namespace {
struct RegisterFacts {
  BitVector reserved;
  // Callee-saved registers, and each class's size and allocation order.
  Row others;
};

// The facts with one feature off and on, and all that it implies on.
struct Effect {
  RegisterFacts without, with;
};
} // namespace

static RegisterFacts factsOf(const std::string &triple, const std::string &cpu, const std::string &features) {
  Probe probe(triple, cpu, features);
  MachineFunction &function = probe.newFunction();
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  RegisterFacts facts = {function.getRegInfo().getReservedRegs(), {function.getSubtarget().enableSubRegLiveness()}};
  for (const MCPhysReg *reg = info.getCalleeSavedRegs(&function); reg && *reg; ++reg)
    facts.others.push_back(*reg);
  for (const TargetRegisterClass *rc : info.regclasses()) {
    facts.others.push_back(info.getRegSizeInBits(*rc).getKnownMinValue());
    if (rc->isAllocatable()) {
      ArrayRef<MCPhysReg> order = rc->getRawAllocationOrder(function);
      facts.others.push_back(hash_combine_range(order.begin(), order.end()));
    }
  }
  return facts;
}

// Absent if LLVM refuses the feature with this triple.
static std::optional<Effect> effectOf(const std::string &triple, const std::string &cpu, const std::string &feature) {
  std::optional<Effect> effect;
  survives([&] { effect = Effect{factsOf(triple, cpu, "+" + feature + ",-" + feature), factsOf(triple, cpu, "+" + feature)}; });
  return effect;
}

// A feature that only reserves registers, as `reserve-x20` does, needs no profile of its own.
static void extractEffect(Blob &blob, const TargetPlan &plan, const std::string &feature) {
  std::vector<Effect> effects;
  std::string cpu = plan.probeEveryCpu ? plan.richestCpu : "";
  for (const std::string &triple : {plan.triples.front(), plan.triples.back()})
    if (std::optional<Effect> effect = effectOf(triple, cpu, feature))
      effects.push_back(*effect);
  BitVector added;
  for (const Effect &effect : effects)
    added |= BitVector(effect.with.reserved).reset(effect.without.reserved);
  // Where CPUs differ in their registers, what one of them reserves says little of the others.
  bool onlyReserves = !(plan.probeEveryCpu && added.any()) && all_of(effects, [&](const Effect &effect) {
    return effect.with.others == effect.without.others && (BitVector(effect.without.reserved) |= added) == effect.with.reserved;
  });
  Row reserves;
  if (onlyReserves)
    append_range(reserves, added.set_bits());
  blob.addShared("feature.reserves", reserves);
  blob.add("feature.needs_profile", !onlyReserves);
}

void extractFeatures(Blob &blob, const TargetPlan &plan) {
  Probe first(plan.triples.front(), "", "");
  const TargetSubtargetInfo &tables = first.newFunction().getSubtarget();
  for (const SubtargetFeatureKV &feature : tables.getAllProcessorFeatures()) {
    blob.addText("feature.name", feature.Key);
    blob.add("feature.bit", feature.Value);
    blob.addShared("feature.implies", featureBytes(feature.Implies.getAsBitset()));
    blob.add("feature.is_probed", any_of(plan.featureSets, [&](const std::string &set) {
               return any_of(split(set, ','), [&](StringRef item) { return !item.empty() && item.drop_front() == feature.Key; });
             }));
    extractEffect(blob, plan, feature.Key);
  }
  for (const FeatureDefault &rule : plan.featureDefaults)
    for (const std::string &name : {rule.ifPresent, rule.unlessRequested, rule.enabled, rule.disabled})
      blob.addText("feature_defaults", name);
  std::map<std::string, Row> cpuFeatures;
  for (const SubtargetSubTypeKV &cpu : tables.getAllProcessorDescriptions())
    cpuFeatures[cpu.Key] = featureBytes(cpu.Implies.getAsBitset());
  for (const auto &[alias, name] : plan.cpuAliases)
    cpuFeatures[alias] = cpuFeatures.at(name);
  for (const auto &[name, features] : cpuFeatures) {
    blob.addText("cpu.name", name);
    blob.addShared("cpu.features", features);
  }
}
