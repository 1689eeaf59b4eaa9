vulkan_faults = shared_module(
    'quality_vulkan_faults',
    'layer.c',
    # The loader exports the same entry points.
    link_args: '-Wl,-Bsymbolic',
    dependencies: vulkan_headers.partial_dependency(compile_args: true, includes: true).as_system(),
    build_by_default: false,
)
configure_file(input: 'layer.json', output: 'layer.json', copy: true)
