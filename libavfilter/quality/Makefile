QUALITY_FOLDERS = . align cpu cuda gpu kernels metrics model report vulkan

clean::
	$(RM) $(foreach F,$(QUALITY_FOLDERS),$(CLEANSUFFIXES:%=libavfilter/quality/$(F)/%))

# The objects of all sources in the given folders.
QUALITY_OBJS_IN = $(patsubst $(SRC_PATH)/libavfilter/%.c,%.o,$(subst /./,/, \
                      $(sort $(wildcard $(1:%=$(SRC_PATH)/libavfilter/quality/%/*.c)))))

# What all back ends share
QUALITY_OBJS := $(call QUALITY_OBJS_IN,. align metrics model report) quality/model/builtin/models.gen.o

# The VMAF models in this folder are built in, each under the name of its file. There may be none.
QUALITY_MODEL_DIR = libavfilter/quality/model/builtin
QUALITY_MODELS    = $(sort $(wildcard $(SRC_PATH)/$(QUALITY_MODEL_DIR)/*.json))

$(QUALITY_MODEL_DIR)/models.gen.c: $(QUALITY_MODELS) $(QUALITY_MODEL_DIR)/models.list $(BIN2CEXE)
	$(Q)for model in $$(cat $(@D)/models.list); do \
	    printf '%s\0' $$model && cat $(SRC_PATH)/$(@D)/$$model.json && printf '\0' || exit; \
	done >$(@D)/models.bin
	$(BIN2C) $(@D)/models.bin $@ quality_models

# Rewritten only when a model has come or gone, which the times of the models cannot show.
QUALITY_MODEL_NAMES = $(basename $(notdir $(QUALITY_MODELS)))
ifneq ($(QUALITY_MODEL_NAMES),$(shell cat $(QUALITY_MODEL_DIR)/models.list 2>/dev/null))
.PHONY: $(QUALITY_MODEL_DIR)/models.list
endif
$(QUALITY_MODEL_DIR)/models.list: | $(QUALITY_MODEL_DIR)/
	$(Q)echo $(QUALITY_MODEL_NAMES) >$@

clean::
	$(RM) $(QUALITY_MODEL_DIR)/models.*

ifneq ($(QUALITY_MODELS),)
install-data: install-quality-license
install-quality-license: $(SRC_PATH)/$(QUALITY_MODEL_DIR)/LICENSE.vmaf-models
	$(Q)mkdir -p "$(DATADIR)"
	$(INSTALL) -m 644 $< "$(DATADIR)"
.PHONY: install-quality-license
endif

# The CPU back end
QUALITY_CPU_OBJS = quality/cpu/backend.o quality/cpu/baseline.o quality/cpu/pass.o $(QUALITY_CPU_OBJS-yes)
QUALITY_CPU_OBJS-$(HAVE_AVX2)      += quality/cpu/avx2.o
QUALITY_CPU_OBJS-$(HAVE_AVX512ICL) += quality/cpu/avx512.o

# Its loops are written for the vectoriser, which configure turns off in some versions of GCC.
libavfilter/quality/cpu/%.o:      CFLAGS += -ftree-vectorize -fno-trapping-math
libavfilter/quality/align/%.o:    CFLAGS += -ftree-vectorize -fno-trapping-math
libavfilter/quality/model/svr.o:  CFLAGS += -ftree-vectorize -fno-trapping-math
# Unless it realigns the stack, clang spills vectors across cache lines.
libavfilter/quality/cpu/avx2.o:   CFLAGS += -mstackrealign -mavx2 -mfma
libavfilter/quality/cpu/avx512.o: CFLAGS += -mstackrealign -mavx512bw -mavx512cd -mavx512dq \
                                            -mavx512vl -mavx512vnni -mfma

TESTPROGS-$(CONFIG_QUALITY_FILTER) += quality_cpu quality_math quality_model quality_resample
TESTPROGS-$(CONFIG_QUALITY_FILTER) += quality_adm
TESTPROGS-$(CONFIG_QUALITY_FILTER) += quality_arrival quality_pairing quality_pool
libavfilter/tests/quality_arrival$(EXESUF): libavfilter/tests/quality_rig.o $(FF_DEP_LIBS)

# A graph links every filter, and configure omits libavformat where only the metadata filter needs it.
libavfilter/tests/quality_%$(EXESUF): ELIBS = $(FF_EXTRALIBS)
libavfilter/tests/quality_cpu$(EXESUF): $(FF_DEP_LIBS)

# The CUDA back end
QUALITY_CUDA_OBJS := vf_quality_cuda.o $(call QUALITY_OBJS_IN,cuda gpu)

# The Vulkan back end
QUALITY_VULKAN_OBJS := vf_quality_vulkan.o vulkan.o $(call QUALITY_OBJS_IN,gpu vulkan)

# file.variant
QUALITY_KERNELS := $(shell sed -n 's/^QUALITY_KERNEL(\(.*\), \(.*\))$$/\1.\2/p' \
                       $(SRC_PATH)/libavfilter/quality/metrics/kernel_list.inc)

QUALITY_PTX = $(QUALITY_KERNELS:%=quality/kernels/quality_%.ptx) quality/kernels/quality_publish.sums.ptx
QUALITY_SPV = $(QUALITY_KERNELS:%=quality/kernels/quality_%.spv)

OBJS-$(CONFIG_QUALITY_FILTER)        += $(QUALITY_OBJS) $(QUALITY_CPU_OBJS) vf_quality.o
OBJS-$(CONFIG_QUALITY_CUDA_FILTER)   += $(QUALITY_OBJS) $(QUALITY_CPU_OBJS) $(QUALITY_CUDA_OBJS) \
                                        $(QUALITY_PTX:%=%.o)
OBJS-$(CONFIG_QUALITY_VULKAN_FILTER) += $(QUALITY_OBJS) $(QUALITY_CPU_OBJS) $(QUALITY_VULKAN_OBJS) \
                                        $(QUALITY_SPV:%=%.o)

# The back ends agree only while each float operation rounds on its own.
libavfilter/quality/%.o: CFLAGS += -ffp-contract=off
libavfilter/tests/quality_%.o: CFLAGS += -ffp-contract=off

# Turing is the oldest supported chip. The kernels for tensor cores are loaded from Ampere on.
QUALITY_CHIP        = $(if $(findstring .matrix_,$@),80,75)
QUALITY_PTX_VERSION = $(if $(findstring .matrix_,$@),70,63)
ifdef CONFIG_CUDA_NVCC
QUALITY_NVCCFLAGS = -arch=compute_$(QUALITY_CHIP) -O2 -std=c++17 -m64 -ptx --fmad=false
else
QUALITY_NVCCFLAGS = --cuda-gpu-arch=sm_$(QUALITY_CHIP) --cuda-feature=+ptx$(QUALITY_PTX_VERSION) -O3 \
                    -std=c++17 -m64 -S -nocudalib -nocudainc --cuda-device-only -ffp-contract=off \
                    -Wno-unknown-cuda-version
endif

# Always glslc or glslangValidator; only the latter takes -V.
QUALITY_GLSLCFLAGS = $(filter-out -g -gVS,$(GLSLCFLAGS)) \
                     $(if $(filter -V,$(GLSLCFLAGS)),-S comp -P"$(QUALITY_GLSL_INCLUDE)",-fshader-stage=compute)
QUALITY_GLSL_INCLUDE = \#extension GL_GOOGLE_include_directive : require

QUALITY_KERNEL_HEADERS = $(wildcard $(addprefix $(SRC_PATH)/libavfilter/quality/, \
                             metrics/portable.h metrics/*_args.h metrics/*_math.h \
                             kernels/*.h kernels/*.cuh \
                             shaders/*.glsl vulkan/shader_args.h))

# $(1) is file.variant
QUALITY_VARIANT_FLAGS = -DVARIANT$(subst .,_,$(suffix $(1))) -DKERNEL_NAME=quality_$(subst .,_,$(1))

define QUALITY_KERNEL_RULES
libavfilter/quality/kernels/quality_$(1).ptx: $(SRC_PATH)/libavfilter/quality/kernels/$(basename $(1)).cu \
                                              $(QUALITY_KERNEL_HEADERS) | libavfilter/quality/kernels/
	$$(NVCC) $$(QUALITY_NVCCFLAGS) $$(IFLAGS) $(call QUALITY_VARIANT_FLAGS,$(1)) -o $$@ $$<

libavfilter/quality/kernels/quality_$(1).spv: $(SRC_PATH)/libavfilter/quality/kernels/$(basename $(1)).cu \
                                              $(QUALITY_KERNEL_HEADERS) | libavfilter/quality/kernels/
	$$(GLSLC) $$(QUALITY_GLSLCFLAGS) $$(IFLAGS) $(call QUALITY_VARIANT_FLAGS,$(1)) -o $$@ $$<
endef

$(foreach K,$(QUALITY_KERNELS) publish.sums,$(eval $(call QUALITY_KERNEL_RULES,$(K))))

# Tests through the public interface. The second replaces the allocator of a static libavutil.
TESTOBJS += quality_faults_vulkan.o quality_rig.o quality_scene.o
TESTPROGS-$(CONFIG_QUALITY_FILTER) += quality_differential
ifeq ($(CONFIG_SHARED)-$(HAVE_POSIX_MEMALIGN),-yes)
TESTPROGS-$(CONFIG_QUALITY_FILTER) += quality_faults
endif
TESTPROGS-$(CONFIG_QUALITY_VULKAN_FILTER) += quality_lock_order quality_two_devices

$(patsubst %,libavfilter/tests/quality_%$(EXESUF),differential faults lock_order two_devices): \
    libavfilter/tests/quality_rig.o libavfilter/tests/quality_scene.o $(FF_DEP_LIBS)
libavfilter/tests/quality_faults$(EXESUF): $(CONFIG_VULKAN:yes=libavfilter/tests/quality_faults_vulkan.o)
