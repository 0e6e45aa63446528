# Regenerates core/data/*.bin from an installed LLVM: make -C tools/extract
LLVM_CONFIG ?= llvm-config-22
BUILD := ../../target/extract
OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard *.cpp))

.PHONY: tables
tables: $(BUILD)/extract
	$< ../../core/data $(TARGETS)

# The shared library hides the tables of operand names and of related opcodes.
$(BUILD)/extract: $(OBJECTS)
	$(CXX) $^ $(shell $(LLVM_CONFIG) --link-static --ldflags --system-libs --libs all-targets) -o $@

$(BUILD)/%.o: %.cpp $(wildcard *.h)
	@mkdir -p $(BUILD)
	$(CXX) $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -DNDEBUG -O1 -Wall -c $< -o $@
