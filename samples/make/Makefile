# make                               for this machine's GPUs
# CUDA_ARCHSEL_GPUS=T4,A100 make     for others
NVCC ?= nvcc
SOURCE = ../cmake/main.cu

# Make ignores a failure in $(shell), and nvcc would then build its default architecture.
ifneq ($(MAKECMDGOALS),clean)
GENCODE := $(shell cuda-archsel --print-flags --nvcc $(NVCC))
ifeq ($(GENCODE),)
$(error cuda-archsel selected no architectures; its message is above)
endif
endif

sample: $(SOURCE) flags.txt
	$(NVCC) $(GENCODE) $(SOURCE) -o $@

# Rewritten only when the flags change, so that a change of GPU rebuilds the sample.
flags.txt: FORCE
	@echo '$(NVCC) $(GENCODE)' | cmp -s - $@ || echo '$(NVCC) $(GENCODE)' > $@

clean:
	rm -f sample flags.txt

.PHONY: clean FORCE
