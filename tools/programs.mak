# Read after FFmpeg's Makefile, whose compiler, flags and libraries these programs share.

QUALITY_PROGRAMS = quality_bench $(QUALITY_TESTS-yes:%=libavfilter/tests/quality_%) \
                   $(CONFIG_QUALITY_VULKAN_FILTER:yes=libavfilter/tests/quality_lock_order) \
                   $(CONFIG_QUALITY_VULKAN_FILTER:yes=libavfilter/tests/quality_two_devices)

quality_bench: $(wildcard bench/*.[ch]) libavfilter/tests/quality_rig.o $(FF_DEP_LIBS)
	$(CC) $(CCFLAGS) $(LDFLAGS) $(LDEXEFLAGS) -o $@ $(filter %.c %.o,$^) $(FF_EXTRALIBS) -ldl

quality-programs: all
	$(Q)ln -f ffmpeg$(EXESUF) ffprobe$(EXESUF) $(QUALITY_SCORE) ../bin

quality-test-programs: $(QUALITY_PROGRAMS) $(FATE_UTILS:%=tests/%$(HOSTEXESUF))
	$(Q)ln -f $(QUALITY_PROGRAMS) ../bin
