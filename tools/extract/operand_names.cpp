// The names of operands. LLVM's libraries number them and keep no text, so an example spells each.
#include "extract.h"

using namespace llvm;

namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t position);
} // namespace llvm::AMDGPU
namespace llvm::RISCV {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t position);
} // namespace llvm::RISCV

// An opcode, then its operands' names in order. `_` skips one.
static const Strings amdgpuExamples = {
    "V_ADD_F32_sdwa vdst src0_modifiers src0 src1_modifiers src1 clamp omod dst_sel dst_unused src0_sel src1_sel",
    "V_ADD3_U32_e64_dpp vdst old src0 src1 src2 dpp_ctrl row_mask bank_mask bound_ctrl",
    "V_ADD3_U32_e64_dpp8_gfx11 vdst old src0 src1 src2 dpp8 fi",
    "V_DOT2_F32_BF16 vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi neg_lo neg_hi",
    "V_BITOP3_B16_e64 vdst _ _ _ _ _ _ bitop3",
    "V_CVT_F16_BF8_e64 vdst src0_modifiers src0 byte_sel",
    "V_INTERP_P1LL_F16 vdst src0_modifiers src0 attr attrchan high clamp omod",
    "V_MFMA_F32_16X16X16BF16_1K_e64 vdst src0 src1 src2 cbsz abid blgp",
    "V_SWAPREL_B32 vdst vdst1 src0 src1",
    "V_DUAL_FMA_F32_e64_X_ADD_F32_e32_e96_gfx1250 vdstX vdstY src0X_modifiers src0X vsrc1X_modifiers vsrc1X vsrc2X_modifiers vsrc2X "
    "src0Y_modifiers src0Y vsrc1Y_modifiers vsrc1Y",
    "V_DUAL_ADD_F32_e32_X_FMA_F32_e64_e96_gfx1250 vdstX vdstY _ _ _ _ _ _ _ _ vsrc2Y_modifiers vsrc2Y",
    "V_DUAL_ADD_F32_e32_X_DOT2C_F32_BF16_e32_e96_gfx1250 vdstX vdstY _ _ _ _ _ _ _ _ src2Y",
    "V_DUAL_DOT2C_F32_BF16_e32_X_ADD_F32_e32_e96_gfx1250 vdstX vdstY _ _ _ _ src2X",
    "V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11 vdstX vdstY src0X vsrc1X immX src0Y vsrc1Y imm",
    "S_ADDK_I32 sdst src0 simm16",
    "S_BITSET0_B32 sdst src0 sdst_in",
    "S_ATC_PROBE_BUFFER_IMM sdata sbase offset",
    "BUFFER_ATOMIC_ADD_ADDR64_RTN vdata vdata_in vaddr srsrc soffset offset cpol",
    "TBUFFER_LOAD_FORMAT_X_OFFEN vdata vaddr srsrc soffset offset format cpol swz",
    "GLOBAL_LOAD_DWORD_SADDR vdst saddr vaddr offset cpol",
    "DS_READ2_B32 vdst addr offset0 offset1 gds",
    "DS_WRITE2_B32 addr data0 data1 offset0 offset1 gds",
    "DS_READ_I8_D16 vdst addr offset gds vdst_in",
    "EXP tgt src0 src1 src2 src3 vm compr en",
    "IMAGE_SAMPLE_V1_V2 vdata vaddr srsrc ssamp dmask unorm cpol r128 tfe lwe da d16",
    "IMAGE_SAMPLE_V1_V2_gfx12 vdata vaddr0 vaddr1 rsrc samp dmask dim unorm cpol r128 a16 tfe lwe d16",
    "IMAGE_BVH64_INTERSECT_RAY_nsa_gfx10 vdata vaddr0 vaddr1 vaddr2 vaddr3 vaddr4 vaddr5 vaddr6 vaddr7 vaddr8 vaddr9 vaddr10 vaddr11",
    "SI_SPILL_S1024_RESTORE data addr",
    "SI_BLOCK_SPILL_V1024_RESTORE vdata vaddr soffset offset mask",
    "SI_INDIRECT_DST_V1 vdst src idx offset val",
    "SI_CS_CHAIN_TC_W32 src0 callee fpdiff exec",
};

static const Strings riscvExamples = {"FMADD_D rd rs1 rs2 rs3 frm"};

std::vector<Row> extractOperandNames(Blob &blob, MachineFunction &function) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  const Triple &triple = function.getTarget().getTargetTriple();
  std::vector<Row> rows(info.getNumOpcodes());
  blob.addText("operand_name", "");
  if (!triple.isAMDGCN() && !triple.isRISCV())
    return rows;
  auto nameAt = [&](unsigned opcode, unsigned position) {
    return triple.isRISCV() ? unsigned(RISCV::getOperandIdxName(opcode, position)) : unsigned(AMDGPU::getOperandIdxName(opcode, position));
  };

  StringMap<unsigned> opcodes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    opcodes[info.getName(opcode)] = opcode;
  // COPY names nothing, so this is LLVM's number for "no name".
  const unsigned unnamed = nameAt(TargetOpcode::COPY, 0);
  std::map<unsigned, uint64_t> places;
  Strings names = {""};
  for (const std::string &example : triple.isRISCV() ? riscvExamples : amdgpuExamples) {
    auto [opcode, operands] = StringRef(example).split(' ');
    unsigned position = 0;
    for (StringRef name : split(operands, ' ')) {
      unsigned number = opcodes.contains(opcode) ? nameAt(opcodes[opcode], position++) : unnamed;
      if (name == "_")
        continue;
      if (!places.count(number) && !is_contained(names, name)) {
        places[number] = names.size();
        names.push_back(name.str());
        blob.addText("operand_name", name.str());
      }
      if (number == unnamed || names[places[number]] != name)
        report_fatal_error("this LLVM disagrees with the example for " + opcode + " about " + name, false);
    }
  }

  for (auto [opcode, row] : enumerate(rows)) {
    for (unsigned position = 0; position < info.get(opcode).getNumOperands(); ++position)
      row.push_back(places[nameAt(opcode, position)]);
    while (!row.empty() && !row.back())
      row.pop_back();
  }
  return rows;
}
