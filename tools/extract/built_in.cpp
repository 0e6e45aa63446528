// Writes the tables that Lanescope comes with: built_in FOLDER [TARGET]...
#include "extract.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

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

static std::map<std::string, std::string> aarch64Aliases() {
  std::map<std::string, std::string> aliases;
  for (const llvm::AArch64::Alias &alias : llvm::AArch64::CpuAliases)
    aliases[alias.AltName.str()] = alias.Name.str();
  return aliases;
}

static const std::vector<TargetPlan> plans = {
    {"amdgpu", {"amdgcn--", "amdgcn-amd-amdhsa"}, {"", "+wavefrontsize64"}, "gfx900", "", true, amdgpuDefaults},
    {"x86",
     product({"x86_64", "i386"}, {"-unknown-linux-gnu", "-apple-darwin", "-pc-windows-msvc"}),
     {"", "-sse", "+sse,-sse2", "+sse2", "+avx", "+avx512f", "+avx512vl", "+avx512bw", "+avx512vl,+avx512bw",
      "+avx512vl,+avx512fp16", "+egpr", "+avx,+egpr", "+avx512vl,+avx512bw,+egpr",
      "+avx512vl,+avx512fp16,+egpr"},
     "diamondrapids", ""},
    {"hexagon", {"hexagon--"}, {"", "+hvx", "+hvx,+hvx-length64b", "+hvx,+hvx-length128b", "+reserved-r19"}, "hexagonv68",
     "+hvxv68,+hvx-length128b"},
    {"aarch64",
     {"aarch64-unknown-linux-gnu", "aarch64-unknown-linux-android", "aarch64-apple-ios", "aarch64-pc-windows-msvc"},
     {"", "+sve", "+sme", "+sve,+sme", "+reserve-x18"}, "generic", "+sve2", false, {}, aarch64Aliases()},
    {"riscv", {"riscv64--", "riscv32--"}, {"", "+c", "+f", "+f,+c", "+d", "+d,+c", "+v", "+v,+c", "+e", "+zdinx"}, "",
     "+m,+d,+v"},
    {"arm", armTriples(),
     {"", "+vfp2", "+vfp2,+d32", "+vfp2,-d32", "+neon", "+mve", "+mve,+vfp2", "+reserve-r9", "+neon,+reserve-r9"}, "", "+neon"},
    {"powerpc",
     {"powerpc64le-unknown-linux-gnu", "powerpc64-unknown-linux-gnu", "powerpc-unknown-linux-gnu", "powerpc64-ibm-aix",
      "powerpc-ibm-aix"},
     {"", "-altivec", "+altivec,-vsx", "+vsx,-power8-vector", "+power8-vector", "+power9-vector", "+mma",
      "+mma,+pcrelative-memops"},
     "pwr10", ""},
    {"systemz", {"s390x-unknown-linux-gnu", "s390x-ibm-zos"}, {"", "+high-word", "+high-word,+vector"}, "z16", ""},
    {"loongarch", {"loongarch64-unknown-linux-gnu", "loongarch32-unknown-linux-gnu"}, {"", "+f", "+d", "+lsx", "+lasx"}, "", "+lasx"},
    {"mips",
     {"mips-unknown-linux-gnu", "mipsel-unknown-linux-gnu", "mips64-unknown-linux-gnuabin32", "mips64el-unknown-linux-gnuabin32",
      "mips64-unknown-linux-gnuabi64", "mips64el-unknown-linux-gnuabi64"},
     {"", "+mips32r2,+fp64", "+mips32r2,+fp64,+msa", "+mips32r2,+micromips", "+mips16", "+single-float", "+nooddspreg",
      "+mips32r2,+nooddspreg"},
     "mips32r5", "+fp64,+msa,+dspr2"},
    {"sparc", {"sparcv9-unknown-linux-gnu", "sparc-unknown-linux-gnu", "sparcel--"}, {"", "+v9"}, "", ""},
    {"avr", {"avr--"}, {"", "+avrtiny"}, "atmega2560", ""},
    {"bpf", {"bpfel--", "bpfeb--"}, {""}, "v4", ""},
    {"msp430", {"msp430--"}, {""}, "", ""},
    {"m68k", {"m68k-unknown-linux-gnu"}, {""}, "M68040", ""},
    {"ve", {"ve-unknown-linux-gnu"}, {""}, "", "+vpu"},
    {"xcore", {"xcore--"}, {""}, "", ""},
    {"xtensa", {"xtensa--"}, {"", "+windowed"}, "", ""},
    {"lanai", {"lanai--"}, {""}, "", ""},
    {"nvptx", {"nvptx64-nvidia-cuda", "nvptx-nvidia-cuda"}, {""}, "", ""},
    {"webassembly", {"wasm32--", "wasm64--"}, {""}, "", ""},
    {"r600", {"r600--"}, {""}, "cypress", ""},
    {"spirv", {"spirv64--", "spirv32--", "spirv--"}, {""}, "", ""},
};

int main(int count, char **arguments) {
  if (count < 2) {
    llvm::errs() << "usage: built_in FOLDER [TARGET]...\n";
    return 2;
  }
  initializeLlvm();
  Strings wanted(arguments + 2, arguments + count);
  for (const TargetPlan &plan : plans)
    if ((wanted.empty() || llvm::is_contained(wanted, plan.name)) && !writeTables(plan, arguments[1] + ("/" + plan.name + ".bin")))
      return 1;
}
