# It reads the filters' reports, which are not public, so it is always linked statically.
ifeq ($(CONFIG_QUALITY_FILTER)$(CONFIG_AVFORMAT)$(HAVE_THREADS)$(CONFIG_FFMPEG),yesyesyesyes)
QUALITY_SCORE      = quality-score$(PROGSSUF)$(EXESUF)
QUALITY_SCORE_G    = quality-score$(PROGSSUF)_g$(EXESUF)
QUALITY_SCORE_OBJS = $(patsubst $(SRC_PATH)/%.c,%.o,$(sort $(wildcard $(SRC_PATH)/fftools/quality_score/*.c)))

PROGS   += $(QUALITY_SCORE)
OUTDIRS += fftools/quality_score

$(QUALITY_SCORE_OBJS): CPPFLAGS += -DHAVE_AV_CONFIG_H
$(QUALITY_SCORE_OBJS): | fftools/quality_score
-include $(QUALITY_SCORE_OBJS:.o=.d)

$(QUALITY_SCORE_G): $(QUALITY_SCORE_OBJS) $(FF_STATIC_DEP_LIBS)
	$(LD) $(LDFLAGS) $(LDEXEFLAGS) $(LD_O) $^ $(FF_EXTRALIBS) $(EXTRALIBS-ffmpeg)

all: $(QUALITY_SCORE)

install-progs: install-quality-score
install-quality-score: $(QUALITY_SCORE)
	$(Q)mkdir -p "$(BINDIR)"
	$(INSTALL) -c -m 755 $< "$(BINDIR)"

uninstall-progs: uninstall-quality-score
uninstall-quality-score:
	$(RM) "$(BINDIR)/$(QUALITY_SCORE)"

clean::
	$(RM) $(QUALITY_SCORE) $(QUALITY_SCORE_G) $(CLEANSUFFIXES:%=fftools/quality_score/%)

.PHONY: install-quality-score uninstall-quality-score
endif
