# Test programs, which print only on failure. libavfilter/tests/quality_NAME is fate-quality-NAME.
QUALITY_TESTS-$(CONFIG_QUALITY_FILTER) += cpu math resample

FATE_QUALITY_PROGRAMS = $(QUALITY_TESTS-yes:%=fate-quality-%)
$(FATE_QUALITY_PROGRAMS): fate-quality-%: libavfilter/tests/quality_%$(EXESUF)
$(FATE_QUALITY_PROGRAMS): CMD = run libavfilter/tests/quality_$(@:fate-quality-%=%)$(EXESUF)
$(FATE_QUALITY_PROGRAMS): REF = /dev/null

FATE-yes += $(FATE_QUALITY_PROGRAMS)
fate-quality: $(FATE_QUALITY_PROGRAMS)
