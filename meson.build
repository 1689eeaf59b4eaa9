project(
    'ffmpeg-quality',
    'c',
    version: '1.0.0',
    license: 'LGPL-2.1-or-later',
    meson_version: '>=1.3',
    default_options: [
        'buildtype=release',
        'c_std=c17',
        'b_lundef=false',
        # On nobody's PATH, so the system's ffmpeg is never shadowed.
        'prefix=/opt/ffmpeg-quality',
    ],
)

fs = import('fs')
cc = meson.get_compiler('c')
python = import('python').find_installation('python3')
make = find_program('make')
root = meson.project_source_root()
tree = meson.project_build_root() / 'ffmpeg'
bin = meson.project_build_root() / 'bin'

# FFmpeg's configuration. Nothing is detected there, so the result depends only on these options.

configure_args = [
    '--disable-autodetect',
    host_machine.system() == 'windows' ? '--enable-w32threads' : '--enable-pthreads',
    '--enable-zlib',
    '--cc=' + ' '.join(cc.cmd_array()),
    '--host-cc=' + ' '.join(meson.get_compiler('c', native: true).cmd_array()),
    '--pkg-config=' + find_program('pkg-config').full_path(),
]
libraries = ['zlib']

# tools/build-target describes each target of ./run dist in a cross file.
if meson.is_cross_build()
    configure_args += [
        '--enable-cross-compile',
        '--arch=' + host_machine.cpu_family(),
        '--target-os=' + (host_machine.system() == 'windows' ? 'mingw32' : host_machine.system()),
        '--pkg-config-flags=--static',
    ]
    foreach tool : ['ar', 'nm', 'ranlib', 'strip']
        configure_args += f'--@tool@=' + fs.name(find_program(tool).full_path())
    endforeach
endif
if host_machine.cpu_family().startswith('x86')
    configure_args += '--x86asmexe=' + find_program('nasm').full_path()
endif
if not get_option('debug')
    configure_args += '--disable-debug'
endif
if get_option('optimization') not in ['3', 'plain']
    configure_args += '--optflags=-O' + get_option('optimization')
endif

sanitize = get_option('b_sanitize') == 'none' ? '' : get_option('b_sanitize')
if sanitize != ''
    configure_args += [
        f'--extra-cflags=-fsanitize=@sanitize@ -fno-omit-frame-pointer',
        f'--extra-ldflags=-fsanitize=@sanitize@',
        '--disable-stripping',
    ]
endif

if get_option('configuration') == 'small'
    configure_args += fs.read('tools/small-configuration.txt').split()
else
    configure_args += ['--enable-libdav1d', '--enable-libxml2']
    libraries += ['dav1d', 'libxml-2.0']
endif

if get_option('gpl')
    configure_args += ['--enable-gpl', '--enable-libx264', '--enable-libx265', '--enable-encoder=libx264,libx265']
    libraries += ['x264', 'x265']
endif

foreach library : libraries
    dependency(library, method: 'pkg-config')
endforeach

# The GPU back ends. One that lacks something is left out, unless its option is "enabled".

ffnvcodec = dependency('ffnvcodec', version: '>=12.1.14', required: false)
kernel_compiler = find_program(get_option('nvcc') ? 'nvcc' : 'clang', required: false)
vulkan_headers = dependency('vulkan', version: '>=1.3.277', method: 'pkg-config', required: false)
glslc = find_program('glslc', 'glslangValidator', required: false)

backends = {
    'cuda': {
        'needs': {
            'nv-codec-headers 12.1.14': ffnvcodec.found(),
            get_option('nvcc') ? 'nvcc' : 'clang 15': (
                kernel_compiler.found()
                and (get_option('nvcc') or kernel_compiler.version().version_compare('>=15'))
            ),
        },
        'args': ['--enable-ffnvcodec', '--enable-cuda', '--enable-nvdec', '--enable-cuvid', '--enable-nvenc']
        + (get_option('nvcc') ? ['--enable-cuda-nvcc', '--enable-nonfree'] : ['--enable-cuda-llvm']),
        'compiler': ['--nvcc=', kernel_compiler],
    },
    'vulkan': {
        'needs': {'Vulkan headers 1.3.277': vulkan_headers.found(), 'glslc': glslc.found()},
        'args': ['--enable-vulkan'],
        'compiler': ['--glslc=', glslc],
    },
}

built = []
configure_args += '--enable-filter=quality'
summary('quality', 'yes', section: 'Filters')
foreach name, backend : backends
    missing = []
    foreach need, found : backend['needs']
        missing += found ? [] : need
    endforeach
    reason = get_option(name).disabled() ? 'disabled' : 'needs ' + ' and '.join(missing)
    if get_option(name).require(missing == [], error_message: reason).allowed()
        built += name
        configure_args += backend['args'] + f'--enable-filter=quality_@name@'
        configure_args += backend['compiler'][0] + backend['compiler'][1].full_path()
    endif
    summary(f'quality_@name@', name in built ? 'yes' : f'NO, @reason@', section: 'Filters')
endforeach

# Netflix's VMAF models, which are built in if they can be had.

models = get_option('models')
found_models = run_command(
    python,
    files('tools/vmaf_models.py'),
    models in ['auto', 'none'] ? models : root / fs.expanduser(models),
    check: false,
)
if found_models.returncode() != 0
    error(found_models.stderr().strip())
elif found_models.stderr() != ''
    warning(found_models.stderr().strip())
endif
models = found_models.stdout().strip()
summary('VMAF models', models == 'none' ? 'NO, so only model=path=FILE will work' : models, section: 'Filters')

# FFmpeg's own build system decides what is out of date, so these steps always run.

source = get_option('tarball') == '' ? get_option('ffmpeg') : root / get_option('tarball')
prepared = custom_target(
    'prepare',
    output: 'prepare.stamp',
    command: [find_program('tools/prepare-ffmpeg'), tree, source, models, configure_args, get_option('configure_args')],
    build_always_stale: true,
    console: true,
)
make_ffmpeg = [find_program('tools/make-ffmpeg'), make, tree]
programs = custom_target(
    'programs',
    output: 'programs.stamp',
    command: [make_ffmpeg, 'quality-programs'],
    depends: prepared,
    build_always_stale: true,
    build_by_default: true,
    console: true,
)
test_programs = custom_target(
    'test-programs',
    output: 'test-programs.stamp',
    command: [make_ffmpeg, 'quality-test-programs'],
    depends: programs,
    build_always_stale: true,
    build_by_default: false,
    console: true,
)

meson.add_install_script(python, files('tools/install.py'), make.full_path(), tree, get_option('python'))
install_data('LICENSE', 'README.md', install_dir: 'share/doc/ffmpeg-quality')
install_subdir('doc', install_dir: 'share/doc/ffmpeg-quality')

if not meson.is_cross_build()
    subdir('tools')
    subdir('tests')
endif
