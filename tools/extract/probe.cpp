#include "extract.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace llvm;

Probe::Probe(const std::string &tripleName, const std::string &cpu, const std::string &features) {
  Triple triple(Triple::normalize(tripleName));
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    report_fatal_error(error.c_str());
  machine.reset(target->createTargetMachine(triple, cpu, features, TargetOptions(), std::nullopt));
  module = std::make_unique<Module>("probe", context);
  module->setTargetTriple(triple);
  module->setDataLayout(machine->createDataLayout());
  moduleInfo = std::make_unique<MachineModuleInfo>(machine.get());
}

MachineFunction &Probe::newFunction(CallingConv::ID convention, const std::map<std::string, std::string> &attributes) {
  auto *type = FunctionType::get(Type::getVoidTy(context), false);
  Function *source = Function::Create(type, Function::ExternalLinkage, "probe", *module);
  new UnreachableInst(context, BasicBlock::Create(context, "entry", source));
  source->setCallingConv(convention);
  for (const auto &[key, value] : attributes)
    source->addFnAttr(key, value);
  MachineFunction &function = moduleInfo->getOrCreateMachineFunction(*source);
  function.push_back(function.CreateMachineBasicBlock());
  function.getRegInfo().freezeReservedRegs();
  return function;
}

bool survives(function_ref<void()> question) {
  CrashRecoveryContext::Enable();
  return CrashRecoveryContext().RunSafely(question);
}
