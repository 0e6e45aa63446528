#pragma once

#include "blob.h"
#include "versions.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using Strings = std::vector<std::string>;

// What a subtarget's constructor does beyond the feature tables. An empty name stands for no feature.
struct FeatureDefault {
  std::string ifPresent, unlessRequested, enabled, disabled;
};

// What to ask LLVM about for one target. The first triple, with `richest`, answers for opcodes.
struct TargetPlan {
  std::string name;
  Strings triples;
  // Feature strings that change register facts. Each is probed with every triple.
  Strings featureSets;
  std::string richestCpu, richestFeatures;
  bool probeEveryCpu = false;
  std::vector<FeatureDefault> featureDefaults = {};
  // Names that the subtarget resolves before it looks in its table of CPUs.
  std::map<std::string, std::string> cpuAliases = {};
  // Probed besides each triple's default.
  Strings cpus = {};
};

// An empty machine function, which LLVM's hooks need in order to answer.
class Probe {
public:
  Probe(const std::string &triple, const std::string &cpu, const std::string &features);
  llvm::MachineFunction &newFunction(llvm::CallingConv::ID convention = llvm::CallingConv::C,
                                     const std::map<std::string, std::string> &attributes = {});

private:
  llvm::LLVMContext context;
  std::unique_ptr<CodeGenMachine> machine;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::MachineModuleInfo> moduleInfo;
};

// Hooks abort on questions that make no sense for them. Returns whether `question` finished.
bool survives(llvm::function_ref<void()> question);

// From LLVM's opcode numbers to ours: the shared opcodes, then the rest by name.
using OpcodeNumbers = std::vector<unsigned>;

void initializeLlvm();
// Returns whether the file could be written.
bool writeTables(const TargetPlan &plan, const std::string &path);

void extractRegisters(Blob &blob, llvm::MachineFunction &function);
OpcodeNumbers extractOpcodes(Blob &blob, llvm::MachineFunction &function);
// For each opcode, in LLVM's order: its operands' places in the column `operand_name`, from 1.
std::vector<Row> extractOperandNames(Blob &blob, llvm::MachineFunction &function);
void extractRelations(Blob &blob, llvm::MachineFunction &function, const OpcodeNumbers &opcodes);
void extractBranches(Blob &blob, llvm::MachineFunction &function, const OpcodeNumbers &opcodes);
void extractFeatures(Blob &blob, const TargetPlan &plan);
Row featureBytes(const llvm::FeatureBitset &features);
void extractSubtargets(Blob &blob, const TargetPlan &plan, const OpcodeNumbers &opcodes);
