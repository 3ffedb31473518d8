# Each subdirectory appends to these lists, and the end of this file registers them.
host_suites = []    # Catch2 executables, run once
host_settings = {}  # by name, what any of them has in its environment
device_suites = []  # Catch2 executables, run once for each enrolled device
script_tests = []   # {'name', 'program'}, and optionally 'args', 'depends', 'settings', 'timeout', 'repeats' and 'crosses'
repeated_suites = []  # host suites that another compiler has built
skipped_tests = {}  # the name of what cannot be built or run here, and why

# What other makers' GPUs lack, which any Vulkan device can hide.
lacks_rarities = 'shaderFloat64,shaderBFloat16Type,shaderFloat8,shaderBufferFloat64AtomicAdd,shaderBufferFloat64AtomicMinMax'
lacks_on_phones = lacks_rarities + ',cooperativeMatrix,shaderBufferFloat32AtomicAdd,shaderBufferFloat32AtomicMinMax,shaderSharedInt64Atomics'
lacks_on_apple = lacks_on_phones + ',shaderBufferInt64Atomics,workgroupMemoryExplicitLayout'
lacks_all = lacks_on_apple + (',shaderMaximalReconvergence,shaderSubgroupUniformControlFlow,shaderInt64,shaderInt16,shaderInt8,shaderFloat16,'
                              + 'shaderIntegerDotProduct,shaderRoundingModeRTE')
in_32_kib = {'CUBEX_DEVICE': 'vulkan', 'CUBEX_VULKAN_SHARED_BYTES': '32768'}
least_vulkan = in_32_kib + {'CUBEX_VULKAN_WITHOUT': lacks_all, 'CUBEX_VULKAN_CUBE_UNITS': '256'}

# Those whose kernels differ between targets.
sim_target_suites = ['blocks', 'gradients', 'ops_edges', 'ops_layers', 'ops_matmul', 'ops_serving', 'ops_training', 'tiles', 'tile_programs']

# A back end joins every device suite with one line, which may end with the only suites that it runs.
# Lavapipe's plane has one unit for each 32 bits of its vector width.
enrolled = [
  ['cpu', cpu_found, {'CUBEX_DEVICE': 'cpu'} + ('avx2' in cpu_levels ? {} : {'CUBEX_CPU_LEVEL': 'baseline'})],
  ['cpu-avx2', 'avx2' in cpu_levels, {'CUBEX_DEVICE': 'cpu', 'CUBEX_CPU_LEVEL': 'avx2', 'CUBEX_CPU_THREADS': '5'}],
  ['cpu-baseline', 'avx2' in cpu_levels, {'CUBEX_DEVICE': 'cpu', 'CUBEX_CPU_LEVEL': 'baseline', 'CUBEX_CPU_THREADS': '1'}],
  ['cuda', cuda_found, {'CUBEX_DEVICE': 'cuda'}],
  ['vulkan-plane4', vulkan_found, {'CUBEX_DEVICE': 'vulkan', 'LP_NATIVE_VECTOR_WIDTH': '128'}],
  ['vulkan-plane8', vulkan_found, {'CUBEX_DEVICE': 'vulkan', 'LP_NATIVE_VECTOR_WIDTH': '256'}],
  ['vulkan-plane16', vulkan_found, {'CUBEX_DEVICE': 'vulkan', 'LP_NATIVE_VECTOR_WIDTH': '512'}],
  ['vulkan-as-intel', vulkan_found, {'CUBEX_DEVICE': 'vulkan', 'CUBEX_VULKAN_WITHOUT': lacks_rarities, 'CUBEX_VULKAN_MATRIX_COLUMNS': '8'}],
  ['vulkan-as-adreno', vulkan_found, in_32_kib + {'CUBEX_VULKAN_WITHOUT': lacks_on_phones + ',shaderMaximalReconvergence'}],
  ['vulkan-as-apple', vulkan_found, in_32_kib + {'CUBEX_VULKAN_WITHOUT': lacks_on_apple}],
  ['vulkan-least', vulkan_found, least_vulkan],
  ['sim-plane32', sim_found, {'CUBEX_DEVICE': 'sim'}],
  ['sim-plane64', sim_found, {'CUBEX_DEVICE': 'sim', 'CUBEX_SIM_PLANE': '64', 'CUBEX_SIM_SEED': '1', 'CUBEX_SIM_TARGET': 'vulkan'}],
  ['sim-vulkan', sim_found, {'CUBEX_DEVICE': 'sim', 'CUBEX_SIM_SEED': '3', 'CUBEX_SIM_TARGET': 'vulkan'}, sim_target_suites],
  ['sim-cuda', sim_found and cuda_found, {'CUBEX_DEVICE': 'sim', 'CUBEX_SIM_SEED': '4', 'CUBEX_SIM_TARGET': 'cuda'}, sim_target_suites],
  ['sim-plane7', sim_found, {'CUBEX_DEVICE': 'sim', 'CUBEX_SIM_PLANE': '7', 'CUBEX_SIM_SEED': '2', 'CUBEX_SIM_TARGET': 'cpu'}],
]

# What only repeats another test, for another size of plane or another compiler, waits for `./dev test --all`.
repeating_devices = ['cpu-avx2', 'vulkan-plane4', 'vulkan-plane16', 'vulkan-as-intel', 'vulkan-as-adreno', 'vulkan-as-apple', 'sim-plane64', 'sim-plane7']
add_test_setup('usual', exclude_suites: 'repeats', is_default: true)
add_test_setup('all', exclude_suites: 'left-out')

# Few tests gain more from being optimised than it costs.
quick_build = in_one_unit + ['optimization=0']
fair_build = in_one_unit + ['optimization=1']

# The library's suites are long, so they leave some plane sizes to each other.
other_lavapipes = ['vulkan-plane4', 'vulkan-plane16']
other_simulators = ['sim-plane64', 'sim-plane7']
left_out = {
  'blocks': other_lavapipes,
  'ops_edges': other_lavapipes + other_simulators,
  'ops_elementwise': other_lavapipes + other_simulators,
  'ops_layers': other_lavapipes + other_simulators,
  'ops_matmul': other_lavapipes + other_simulators,
  'ops_norms': other_lavapipes + ['sim-plane7'],
  'ops_reductions': other_lavapipes + ['sim-plane7'],
  'ops_scans': other_lavapipes,
  'ops_science': other_lavapipes,
  'ops_training': other_lavapipes + other_simulators,
}

python = find_program('python3', native: true)
has_numpy = run_command(python, '-c', 'import numpy', check: false).returncode() == 0
real_backends = (cuda_found ? ['cuda'] : []) + (vulkan_found ? ['vulkan'] : []) + (cpu_found ? ['cpu'] : [])

# The folder in which test/elsewhere has described the host of a cross build.
cross_files = meson.get_external_property('cross_files', '')
tested_gen_dep = cubex_gen_dep
if is_cross
  subdir('hosted')
endif

subdir('support')
if cpu_found
  subdir('cpu')
endif
subdir('docs')
subdir('generator')
subdir('host')
subdir('front')
subdir('errors')
subdir('runtime')
subdir('interop')
subdir('conformance')
subdir('tiles')
subdir('gradients')
subdir('operations')
subdir('accuracy')
subdir('ops')
subdir('elsewhere')
subdir('consumer/check')
subdir('consumer/sets')
if with_examples
  subdir('examples')
endif
subdir('python')
if sim_found
  subdir('sim')
  subdir('differential')
endif

# The layer prints a message and then raises SIGTRAP, so no message can pass unseen and a debugger stops at its cause.
validated = {
  'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation',
  'VK_KHRONOS_VALIDATION_DEBUG_ACTION': 'VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK',
  'VK_KHRONOS_VALIDATION_REPORT_FLAGS': 'error,warn,perf',
  'VK_KHRONOS_VALIDATION_VALIDATE_SYNC': 'true',
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'CUBEX_CACHE': meson.current_build_dir() / 'cache',
}
test_timeout = 600

foreach suite : host_suites
  test(suite.name(), suite, suite: 'host', env: validated + host_settings.get(suite.name(), {}), timeout: test_timeout)
endforeach

skipping = ['-c', 'import sys; print(sys.argv[1]); sys.exit(77)']
is_repeat = 'it repeats another, and runs with --all'

foreach suite : repeated_suites
  test(suite.name(), suite, suite: ['host', 'repeats'], env: validated, timeout: test_timeout)
  test(suite.name(), python, args: [skipping, is_repeat], suite: 'left-out')
endforeach

foreach device : enrolled
  foreach suite : device[1] ? device_suites : []
    if device[0] in left_out.get(suite.name(), []) or suite.name() not in device.get(3, [suite.name()])
      # Its cases are counted as skipped.
      reason = device.length() > 3 ? 'this device is enrolled only for ' + ' and '.join(device[3]) : 'it is long, and runs at other plane sizes'
      test(suite.name(), suite, suite: device[0], env: {'CUBEX_TEST_SKIP': reason})
    elif device[0] in repeating_devices
      test(suite.name(), suite, suite: [device[0], 'repeats'], env: validated + device[2], timeout: test_timeout)
      test(suite.name() + '-' + device[0], suite, suite: 'left-out', env: {'CUBEX_TEST_SKIP': is_repeat})
    else
      # The simulator's are the longest, and should not be left to the end.
      test(suite.name(), suite, suite: device[0], env: validated + device[2], timeout: test_timeout, priority: device[0].startswith('sim') ? 1 : 0)
    endif
  endforeach
endforeach

foreach script : script_tests
  if is_cross and not (script.get('crosses', false) and cross_files != '')
    skipped_tests += {script['name']: 'a script runs only in a native build'}
    continue
  endif
  repeats = script.get('repeats', false)
  test(script['name'], script['program'], args: script.get('args', []), depends: script.get('depends', []),
       suite: ['script', repeats ? 'repeats' : []], env: validated + script.get('settings', {}),
       timeout: script.get('timeout', test_timeout), priority: 2)
  if repeats
    test(script['name'], python, args: [skipping, is_repeat], suite: 'left-out')
  endif
endforeach

foreach name, reason : skipped_tests
  test(name, python, args: [skipping, reason], suite: 'script')
endforeach
