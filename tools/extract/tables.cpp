// One table file, from its plan. docs/targets.md has the format.
#include "extract.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/TargetSelect.h"
#include <fstream>

using namespace llvm;

static const unsigned formatVersion = 1;

void initializeLlvm() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
}

bool writeTables(const TargetPlan &plan, const std::string &path) {
  Blob blob;
  // Never freed: a hook that aborted may have left the function half built.
  auto *probe = new Probe(plan.triples.front(), plan.richestCpu, plan.richestFeatures);
  extractRegisters(blob, probe->newFunction());
  OpcodeNumbers opcodes = extractOpcodes(blob, probe->newFunction());
  extractBranches(blob, probe->newFunction(), opcodes);
  extractSubtargets(blob, plan, opcodes);
  extractFeatures(blob, plan);
  std::string columns = blob.bytes();
  std::ofstream file(path, std::ios::binary);
  file << "Lanescope tables " << formatVersion << " " << plan.name << " " << LLVM_VERSION_STRING << " "
       << utohexstr(crc32(arrayRefFromStringRef(columns)), /*LowerCase=*/true, 8) << "\n"
       << columns;
  if (!file.flush()) {
    errs() << "cannot write " << path << "\n";
    return false;
  }
  outs() << path << "\n";
  outs().flush();
  return true;
}
