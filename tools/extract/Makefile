# Asks an installed LLVM for target tables.
#
#   make -C tools/extract                      core/data/*.bin, from LLVM 22; TARGETS="x86 arm" for some
#   make -C tools/extract own LLVM_CONFIG=... TRIPLE=... OUT=...      a file for `--tables`
LLVM_CONFIG ?= llvm-config-22
# These count on the command line only: a shell may well export a NAME or a CPU.
NAME :=
CPU :=
FEATURES :=
# Objects of one LLVM are of no use with another.
BUILD := ../../target/extract/$(firstword $(shell { $(LLVM_CONFIG) --version --prefix --cxxflags; } | cksum))
objects = $(patsubst %,$(BUILD)/%.o,tables probe registers opcodes branches subtargets features $(1))

.PHONY: tables own
tables: $(BUILD)/built_in
	$< ../../core/data $(TARGETS)

own: $(BUILD)/own
	$< '$(OUT)' '$(TRIPLE)' '$(CPU)' '$(FEATURES)' '$(NAME)'

# The shared library hides the tables of operand names and of related opcodes.
$(BUILD)/built_in: $(call objects,built_in operand_names relations)
	$(CXX) $^ $(LDFLAGS) $(shell $(LLVM_CONFIG) --link-static --ldflags --system-libs --libs all-targets) -o $@

$(BUILD)/own: $(call objects,own)
	$(CXX) $^ $(LDFLAGS) $(shell $(LLVM_CONFIG) --ldflags --system-libs --libs all-targets codegen) \
	  -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir) -o $@

$(BUILD)/%.o: %.cpp $(wildcard *.h)
	@mkdir -p $(BUILD)
	$(CXX) $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -DNDEBUG -O1 -Wall $(CXXFLAGS) -c $< -o $@
