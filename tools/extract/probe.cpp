#include "extract.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace llvm;

Probe::Probe(const std::string &tripleName, const std::string &cpu, const std::string &features) {
  Triple triple(Triple::normalize(tripleName));
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(asArgument(triple), error);
  if (!target)
    report_fatal_error(error.c_str(), false);
  machine.reset(static_cast<CodeGenMachine *>(target->createTargetMachine(asArgument(triple), cpu, features, TargetOptions(), std::nullopt)));
  // The default handler would exit on an error.
  context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  module = std::make_unique<Module>("probe", context);
  module->setTargetTriple(asArgument(triple));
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
  install_fatal_error_handler([](void *, const char *, bool) { abort(); });
  bool hasFinished = CrashRecoveryContext().RunSafely(question);
  remove_fatal_error_handler();
  return hasFinished;
}
