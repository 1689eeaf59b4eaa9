# The kernels run as coroutines, which the sanitizers cannot follow; the library checks their accesses itself.
stand_in_options = {'b_sanitize': 'none', 'optimization': '1'}
stand_in_args = ['-I' + tree, '-D_XOPEN_SOURCE=700', '-ffp-contract=off', '-fwrapv']
kernel_args = cc.get_supported_arguments('-Wno-pass-failed')

kernel_objects = []
kernel_list = fs.read('../../libavfilter/quality/metrics/kernel_list.inc').split('\nQUALITY_KERNEL(')
foreach kernel : kernel_list + ['publish, sums)']
    if kernel == kernel_list[0]
        continue
    endif
    file = kernel.split(',')[0]
    variant = kernel.split(', ')[1].split(')')[0]
    kernel_objects += static_library(
        f'@file@_@variant@',
        'kernel.c',
        prepared,
        c_args: [
            stand_in_args,
            kernel_args,
            f'-DKERNEL_FILE="libavfilter/quality/kernels/@file@.cu"',
            f'-DKERNEL_NAME=quality_@file@_@variant@',
            f'-DVARIANT_@variant@',
        ],
        gnu_symbol_visibility: 'hidden',
        override_options: stand_in_options,
        build_by_default: false,
    )
endforeach

cuda_stand_in = shared_library(
    'cuda',
    ['calls.c', 'graphs.c', 'groups.c', 'objects.c', 'streams.c', 'unused.c'],
    prepared,
    soversion: '1',
    c_args: stand_in_args,
    # FFmpeg closes the library with each device, and leaks are counted over the whole run.
    link_args: '-Wl,-z,nodelete',
    link_with: kernel_objects,
    dependencies: [ffnvcodec.as_system(), dependency('threads'), cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    override_options: stand_in_options,
    build_by_default: false,
)
