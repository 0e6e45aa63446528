// Asks libLLVM for each target's tables: extract FOLDER [TARGET]...
#include "extract.h"
#include "llvm/Support/TargetSelect.h"
#include <fstream>

static Strings product(const Strings &firsts, const Strings &seconds) {
  Strings all;
  for (const std::string &first : firsts)
    for (const std::string &second : seconds)
      all.push_back(first + second);
  return all;
}

static Strings armTriples() {
  Strings architectures = product({"arm", "thumb"}, {"v8a", "v4t", "v5te", "v6", "v6t2", "v7a", "v7r", "v7s", "v7k", "v8r",
                                                     "v8.1a", "v8.2a", "v9a", ""});
  for (const char *profile : {"v6m", "v7m", "v7em", "v8m.base", "v8m.main", "v8.1m.main"})
    architectures.push_back(std::string("thumb") + profile);
  Strings triples = product(architectures, {"-none-eabi", "-apple-ios"});
  triples.push_back("thumbv7a-pc-windows-msvc");
  return triples;
}

static const std::vector<FeatureDefault> amdgpuDefaults = {
    // Code must allow for replayed memory accesses wherever they can be switched on.
    {"xnack-support", "", "xnack", ""},
    // Since GFX10 a wave has 32 threads unless it is asked to have 64.
    {"", "", "wavefrontsize64", "wavefrontsize32"},
    {"gfx10-insts", "wavefrontsize64", "wavefrontsize32", "wavefrontsize64"},
};

static const std::vector<TargetPlan> plans = {
    {"amdgpu", {"amdgcn--", "amdgcn-amd-amdhsa"}, {"", "+wavefrontsize64"}, "gfx900", "", true, amdgpuDefaults},
    {"x86",
     product({"x86_64", "i386"}, {"-unknown-linux-gnu", "-apple-darwin", "-pc-windows-msvc"}),
     {"", "-sse", "+sse,-sse2", "+sse2", "+avx", "+avx512f", "+avx512vl", "+avx512bw", "+avx512vl,+avx512bw",
      "+avx512vl,+avx512fp16", "+egpr", "+avx,+egpr", "+avx512vl,+avx512bw,+egpr"},
     "diamondrapids", ""},
    {"hexagon", {"hexagon--"}, {"", "+hvx", "+hvx,+hvx-length64b", "+hvx,+hvx-length128b", "+reserved-r19"}, "hexagonv68",
     "+hvxv68,+hvx-length128b"},
    {"aarch64",
     {"aarch64-unknown-linux-gnu", "aarch64-unknown-linux-android", "aarch64-apple-ios", "aarch64-pc-windows-msvc"},
     {"", "+sve", "+sme", "+sve,+sme", "+reserve-x18"}, "generic", "+sve2"},
    {"riscv", {"riscv64--", "riscv32--"}, {"", "+c", "+f", "+d", "+d,+c", "+v", "+v,+c", "+e", "+zdinx"}, "", "+m,+d,+v"},
    {"arm", armTriples(), {"", "+vfp2", "+neon", "+mve", "+reserve-r9", "+neon,+reserve-r9"}, "", "+neon"},
    {"powerpc",
     {"powerpc64le-unknown-linux-gnu", "powerpc64-unknown-linux-gnu", "powerpc-unknown-linux-gnu", "powerpc64-ibm-aix",
      "powerpc-ibm-aix"},
     {"", "-altivec", "+altivec,-vsx", "+vsx,-power8-vector", "+power8-vector", "+power9-vector", "+mma"}, "pwr10", ""},
    {"systemz", {"s390x-unknown-linux-gnu", "s390x-ibm-zos"}, {"", "+high-word", "+high-word,+vector"}, "z16", ""},
};

int main(int count, char **arguments) {
  if (count < 2) {
    llvm::errs() << "usage: extract FOLDER [TARGET]...\n";
    return 2;
  }
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  Strings wanted(arguments + 2, arguments + count);
  for (const TargetPlan &plan : plans) {
    if (!wanted.empty() && !llvm::is_contained(wanted, plan.name))
      continue;
    Blob blob;
    // Never freed: a hook that aborted may have left the function half built.
    auto *probe = new Probe(plan.triples.front(), plan.richestCpu, plan.richestFeatures);
    extractRegisters(blob, probe->newFunction());
    extractSubtargets(blob, plan, extractOpcodes(blob, probe->newFunction()));
    std::string path = std::string(arguments[1]) + "/" + plan.name + ".bin";
    if (!(std::ofstream(path, std::ios::binary) << blob.bytes())) {
      llvm::errs() << "cannot write " << path << "\n";
      return 1;
    }
    llvm::outs() << path << "\n";
  }
}
