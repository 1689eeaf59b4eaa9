# Made-up models, so that no result depends on whether Netflix's are built in.
QUALITY_TEST_MODELS = tests/data/quality-model.json tests/data/quality-model-v1.json
$(QUALITY_TEST_MODELS): TAG = COPY
$(QUALITY_TEST_MODELS): tests/data/%: $(SRC_PATH)/tests/fate/% | tests/data
	$(M)cp $< $@

# Test programs, which print only on failure. libavfilter/tests/quality_NAME is fate-quality-NAME.
QUALITY_TESTS-$(CONFIG_QUALITY_FILTER) += adm cpu math model resample
QUALITY_TESTS-$(CONFIG_QUALITY_FILTER) += arrival pairing pool

QUALITY_TESTS-$(CONFIG_QUALITY_FILTER) += differential
ifeq ($(CONFIG_SHARED)-$(HAVE_POSIX_MEMALIGN),-yes)
QUALITY_TESTS-$(CONFIG_QUALITY_FILTER) += faults
endif

FATE_QUALITY_PROGRAMS = $(QUALITY_TESTS-yes:%=fate-quality-%)
$(FATE_QUALITY_PROGRAMS): fate-quality-%: libavfilter/tests/quality_%$(EXESUF) $(QUALITY_TEST_MODELS)
$(FATE_QUALITY_PROGRAMS): CMD = run libavfilter/tests/quality_$(@:fate-quality-%=%)$(EXESUF)
$(FATE_QUALITY_PROGRAMS): REF = /dev/null

FATE-yes += $(FATE_QUALITY_PROGRAMS)
fate-quality: $(FATE_QUALITY_PROGRAMS)

# Scores of generated pictures. quality-case.sh defines the cases; each has one reference.
QUALITY_CASES = psnr_hvs vif ms_ssim ssim psnr nv12 p010 yuv444p16 options negated identical \
                cambi mixed bicubic lanczos bilinear vmaf vmaf-scaled vmaf-v1 vmaf-v1-scaled
QUALITY_CASE_DEPS = FFMPEG NULLSRC_FILTER FORMAT_FILTER GEQ_FILTER SCALE_FILTER METADATA_FILTER \
                    WRAPPED_AVFRAME_ENCODER NULL_MUXER PIPE_PROTOCOL

# $(1) is the back end, $(2) the list of tests to join, $(3) the group, $(4) what else is needed.
define QUALITY_CASE_RULES
FATE_QUALITY_$(1) := $(if $(call ALLYES, $(QUALITY_CASE_DEPS) $(4)),$(QUALITY_CASES:%=fate-quality-$(1)-%))
$(2) += $$(FATE_QUALITY_$(1))
$(3): $$(FATE_QUALITY_$(1))

$$(FATE_QUALITY_$(1)): CASE = $$(@:fate-quality-$(1)-%=%)
$$(FATE_QUALITY_$(1)): REF = $(SRC_PATH)/tests/ref/fate/quality-score-$$(CASE)
$$(FATE_QUALITY_$(1)): CMD = sh $(SRC_PATH)/tests/fate/quality-case.sh $$(CASE) $(1) $$(TARGET_EXEC) \
                           $$(TARGET_PATH)/ffmpeg$(PROGSSUF)$(EXESUF) -cpuflags $$(or $$(CPUFLAGS),all)
$$(FATE_QUALITY_$(1)): ffmpeg$(PROGSSUF)$(EXESUF) $(QUALITY_TEST_MODELS)
endef

$(eval $(call QUALITY_CASE_RULES,cpu,FATE-yes,fate-quality,QUALITY_FILTER))
ifdef CONFIG_QUALITY_CUDA_FILTER
$(eval $(call QUALITY_CASE_RULES,cuda,FATE_HW-yes,fate-quality-cuda,HWUPLOAD_FILTER))
endif
ifdef CONFIG_QUALITY_VULKAN_FILTER
$(eval $(call QUALITY_CASE_RULES,vulkan,FATE_HW-yes,fate-quality-vulkan,HWUPLOAD_FILTER))
endif
