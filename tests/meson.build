test_depends = [test_programs]
stand_in = ''
if 'cuda' in built
    subdir('cuda_stand_in')
    # A direct dependency would be put on LD_LIBRARY_PATH, and pass for the real driver.
    test_depends += custom_target(output: 'stand-in.stamp', input: cuda_stand_in, command: ['touch', '@OUTPUT@'])
    stand_in = fs.parent(cuda_stand_in.full_path())
endif
vulkan_faults_folder = ''
if 'vulkan' in built
    subdir('vulkan_faults')
    test_depends += vulkan_faults
    vulkan_faults_folder = fs.parent(vulkan_faults.full_path())
endif

test_env = configure_file(
    input: 'test-env.in',
    output: 'test-env',
    configuration: {
        'root': root,
        'bin': bin,
        'tree': tree,
        'stand_in': stand_in,
        'vulkan_faults': vulkan_faults_folder,
        'toolchain': python.get_variable('prefix'),
    },
)

# Each pytest file is a Meson test, and each of its cases a subtest.
pytest = [python.full_path(), '-m', 'pytest', '-p', 'tools.pytest_tap']
pytest += ['-p', 'no:terminal', '-p', 'no:cacheprovider', '-o', 'addopts=--strict-markers']
foreach file : run_command(glob, 'tests/**/test_*.py', check: true).stdout().splitlines()
    test(
        fs.stem(file).substring(5),
        test_env,
        args: pytest + file,
        protocol: 'tap',
        workdir: root,
        depends: test_depends,
        timeout: 1200,
        # The longest start first, so that none is left to run alone.
        priority: fs.stem(file) in ['test_fate', 'test_vulkan'] ? 1 : 0,
    )
endforeach
