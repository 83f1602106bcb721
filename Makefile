# A thin front for meson. The first run installs any missing packages, and says so.
BUILD ?= build
PTXTOOL = $(BUILD)/tools/ptxtool/ptxtool

.PHONY: all demo test test-python test-packaging test-cross reference install clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

demo: $(BUILD)/build.ninja
	ninja -C $(BUILD) tools/ptxtool/ptxtool
	@printf '\n== A valid module passes in silence\n'
	$(PTXTOOL) check --arch sm_90 examples/demo/scale.ptx
	@printf '\n== The same module, formatted\n'
	$(PTXTOOL) fmt examples/demo/scale.ptx
	@printf '\n== A module with mistakes: these errors are expected\n'
	$(PTXTOOL) check examples/demo/faulty.ptx || test $$? = 1
	@printf '\n== The valid one, run on the CPU\n'
	$(PTXTOOL) run examples/demo/scale.ptx --grid 2 --block 32 seq:f32:50 1.5 50
	@printf '\n== A kernel that lacks a barrier: this race is expected\n'
	$(PTXTOOL) run examples/demo/racy.ptx seq:u32:64 || test $$? = 1

test: all
	meson test -C $(BUILD) --print-errorlogs --timeout-multiplier 10 $(TEST_OPTIONS)

# Installs the package and its test tools in build-python/.
test-python:
	tests/python/run

# Needs git, cmake and clang too.
test-packaging:
	PYTHONPATH=tests python3 -B tests/packaging/test_packaging.py

# Windows under Wine, aarch64 under qemu, and a macOS build. Installs their tools.
test-cross:
	tests/cross/run

reference: all
	@tools/install-packages doxygen
	BUILD=$(BUILD) doxygen docs/Doxyfile

install: all
	meson install -C $(BUILD)

clean:
	rm -rf $(BUILD)

$(BUILD)/build.ninja:
	@tools/install-packages
	meson setup $(BUILD) -Dtests=enabled $(MESON_OPTIONS)
