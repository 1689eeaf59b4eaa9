# Prints the files of the checkout that match its arguments. ./run reconfigures, so new ones are found.
glob = [
    python,
    '-c',
    'import pathlib, sys; print(*(p for g in sys.argv[2:] for p in sorted(pathlib.Path(sys.argv[1]).glob(g))), sep="\\n")',
    root,
]

# Our C files alone, with strict warnings: `ninja tools/libstrict.a`. Nothing links the result, but it
# also puts them in compile_commands.json, for clang-tidy and editors.
c_patterns = ['vf_quality_*.c', 'libavfilter/**/*.c', 'fftools/**/*.c', 'bench/*.c', 'doc/examples/*.c']
c_files = []
foreach file : run_command(glob, c_patterns, check: true).stdout().splitlines()
    c_files += file.endswith('_template.c') ? [] : file
endforeach
static_library(
    'strict',
    c_files,
    include_directories: include_directories('..', '../libavfilter'),
    c_args: [
        ['-isystem', tree, '-isystem', tree / 'libavfilter'],
        ['-DHAVE_AV_CONFIG_H', '-D_XOPEN_SOURCE=600', '-ffp-contract=off'],
        ['-Wshadow', '-Wvla', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wformat-security'],
        # FFmpeg's callbacks, option tables and FF_ARRAY_ELEMS() loops set these off.
        ['-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-sign-compare'],
    ],
    dependencies: [ffnvcodec.as_system(), vulkan_headers.as_system()],
    sources: prepared,
    override_options: {'warning_level': '2', 'werror': true, 'optimization': '0'},
    build_by_default: false,
)
