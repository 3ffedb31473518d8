project('cubex', 'cpp', version: '0.1.0', license: 'MIT', meson_version: '>=1.0.0',
        default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=3', 'default_library=static',
                          # conda's pkg-config takes the prefix to be two folders above a .pc file.
                          'libdir=lib', 'pkgconfig.relocatable=true'])

fs = import('fs')
pkgconfig = import('pkgconfig')

# In a cross build the generator is for the build machine, and makes code for the other. All that it alone needs is
# found with `native: is_cross`.
is_cross = meson.is_cross_build()
cpp = meson.get_compiler('cpp')
gen_cpp = meson.get_compiler('cpp', native: is_cross)
is_windows = host_machine.system() == 'windows'

# Asked for cubex-gen with `native: true`, Meson reads this project a second time, for the build machine alone and into
# a folder whose name starts with "build.". That reading makes only the generator, with the other's configuration.
runtime_build_root = meson.global_build_root() + meson.project_source_root().replace(meson.global_source_root(), '')
is_generator_alone = false
if meson.is_subproject() and not is_cross
  place = custom_target(output: 'place', command: [cpp.cmd_array(), '--version'], capture: true).full_path()
  is_generator_alone = place.startswith(meson.global_build_root() / 'build.')
endif

if not meson.is_subproject()
  foreach native : is_cross ? [false, true] : [false]
    # Wide shifts as a number does, and not as a stream.
    lenient = meson.get_compiler('cpp', native: native).get_id() == 'clang' ? ['-Wno-overloaded-shift-op-parentheses'] : []
    add_project_arguments('-Wshadow', '-Wconversion', lenient, language: 'cpp', native: native)
  endforeach
endif

# A project's flags reach a subproject too, and only a target's own come after them.
exact_floats = cpp.get_argument_syntax() == 'msvc' ? ['/fp:precise'] : ['-fno-fast-math', '-ffp-contract=off']

cubex_include = include_directories('include')
threads_dep = dependency('threads')
not_found = dependency('', required: false)

# dependency('boost') passes over a Boost that has only headers. In a cross build the host may do without.
has_hana = cpp.has_header('boost/hana.hpp')
boost_dep = has_hana ? declare_dependency() : dependency('boost', include_type: 'system', required: false)
if not boost_dep.found() and not is_cross
  error('cubex needs Boost\'s headers: apt install libboost-dev, brew install boost, or conda install -c conda-forge libboost-headers.')
endif
gen_has_hana = gen_cpp.has_header('boost/hana.hpp')
gen_boost_dep = gen_has_hana ? declare_dependency() : dependency('boost', include_type: 'system', native: is_cross)

gen_zstd_dep = dependency('libzstd', method: 'pkg-config', include_type: 'system', required: get_option('zstd'), native: is_cross)
zstd_dep = dependency('libzstd', method: 'pkg-config', include_type: 'system', required: get_option('zstd'))
zstd_args = ['-DCUBEX_WITH_ZSTD=@0@'.format(zstd_dep.found().to_int())]

# Reading headers takes most of the time of a small file, so many are compiled together.
in_units = ['unity=on', 'unity_size=16']
in_one_unit = ['unity=on', 'unity_size=100']

# Each has a folder in gen/targets and one in backends.
backend_names = ['cuda', 'vulkan', 'cpu', 'sim']

sim_found = get_option('sim').allowed()

# CUDA. dependency('cuda') prefers the system's toolkit and links cudart, so the toolkit is taken from where nvcc lies.
cuda_headers_dep = not_found
nvrtc_dep = not_found
cuda_architectures = []
usual_architectures = ['sm_75', 'sm_80', 'sm_90a', 'sm_100', 'sm_120', 'native']  # the option's default
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'), native: true)
if nvcc.found()
  is_built_on_windows = build_machine.system() == 'windows'
  toolkit = fs.parent(fs.parent(is_built_on_windows ? nvcc.full_path()
                                                    : run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  # ARM servers have a name of their own, and Jetson the usual one.
  is_arm_server = build_machine.cpu_family() == 'aarch64' and fs.is_dir(toolkit / 'targets/sbsa-linux')
  cuda_target = is_arm_server ? 'sbsa-linux' : build_machine.cpu_family() + '-linux'
  # A distribution's package lies where the compiler looks anyway.
  cuda_includes = []
  cuda_libraries = []
  cuda_link_args = []
  if is_built_on_windows
    cuda_includes = include_directories(toolkit / 'include', is_system: true)
    cuda_libraries = [toolkit / 'lib/x64']
  elif fs.is_dir(toolkit / 'targets' / cuda_target)
    # The runtime takes only cuda.h, which serves any machine.
    cuda_includes = include_directories(toolkit / 'targets' / cuda_target / 'include', is_system: true)
    cuda_libraries = [toolkit / 'targets' / cuda_target / 'lib']
    # An old-style path also serves NVRTC's own search for its library of built-ins.
    cuda_link_args = ['-Wl,-rpath,' + cuda_libraries[0], '-Wl,--disable-new-dtags']
  endif
  nvrtc = gen_cpp.find_library('nvrtc', dirs: cuda_libraries, required: get_option('cuda'))
  if (nvrtc.found() and cpp.has_header('cuda.h', include_directories: cuda_includes, required: get_option('cuda'))
      and gen_cpp.has_header('nvrtc.h', include_directories: cuda_includes, required: get_option('cuda')))
    cuda_headers_dep = declare_dependency(include_directories: cuda_includes)
    nvrtc_dep = declare_dependency(dependencies: [cuda_headers_dep, nvrtc], link_args: cuda_link_args)
  endif
endif
cuda_found = nvrtc_dep.found()

if cuda_found
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach wanted : get_option('architectures')
    names = [wanted]
    if wanted == 'native'
      names = []
      smi = find_program('nvidia-smi', required: false)
      if smi.found() and not is_cross
        gpus = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
        foreach capability : gpus.returncode() == 0 ? gpus.stdout().split() : []
          name = 'sm_' + capability.replace('.', '')
          if name in known
            names += name == 'sm_90' ? 'sm_90a' : name
          else
            warning('This CUDA toolkit cannot compile for the GPU of this machine, @0@.'.format(name))
          endif
        endforeach
      endif
    elif wanted.replace('compute_', 'sm_').strip('af') not in known and get_option('architectures') == usual_architectures
      warning('This CUDA toolkit cannot compile for @0@, so such a GPU will run Vulkan\'s code.'.format(wanted))
      names = []
    elif wanted.replace('compute_', 'sm_').strip('af') not in known
      error('The option architectures has "@0@", but this CUDA toolkit knows only @1@.'.format(wanted, ' '.join(known)))
    endif
    foreach name : names
      if name not in cuda_architectures
        cuda_architectures += name
      endif
    endforeach
  endforeach
  if cuda_architectures.length() == 0
    error('The option architectures names no GPU. Add one, such as sm_80, or set -Dcuda=disabled.')
  endif
endif

# Vulkan. The runtime opens the loader itself, and only generators link SPIRV-Tools.
vulkan_headers_dep = not_found
spirv_tools = dependency('SPIRV-Tools-shared', 'SPIRV-Tools', required: get_option('vulkan'), native: is_cross)
spirv_headers = dependency('SPIRV-Headers', required: get_option('vulkan'), native: is_cross)
spirv_dep = spirv_tools.found() and spirv_headers.found() ? declare_dependency(dependencies: [spirv_tools, spirv_headers]) : not_found
vulkan_found = spirv_dep.found() and not is_generator_alone
if vulkan_found
  # Any part of the loader's own dependency would make our pkg-config file require the loader.
  vulkan_loader = dependency('vulkan', method: 'pkg-config', required: false)
  vulkan_headers_dep = declare_dependency(
    include_directories: vulkan_loader.found() ? include_directories(vulkan_loader.get_variable('includedir'), is_system: true) : [])
  vulkan_found = cpp.has_header_symbol('vulkan/vulkan_core.h', 'VK_VERSION_1_3', dependencies: vulkan_headers_dep,
                                       required: get_option('vulkan'))
endif
if vulkan_found
  # The SDK and conda put VulkanMemoryAllocator in a folder, and distributions do not.
  vma_header = (cpp.has_header('vma/vk_mem_alloc.h', dependencies: vulkan_headers_dep) ? 'vma/' : '') + 'vk_mem_alloc.h'
  vulkan_found = cpp.has_header(vma_header, dependencies: vulkan_headers_dep, required: get_option('vulkan'))
endif

cpu_found = get_option('cpu').allowed()
# The levels share their source, so a sanitizer learns all that it can from one.
x86_levels = host_machine.cpu_family() == 'x86_64' and get_option('b_sanitize') == 'none' ? get_option('x86_levels') : []
cpu_levels = cpu_found ? ['cpu'] + x86_levels : []

# Only the sources of the generator and the runtime include these.
private_headers = ['ir/digest.hpp', 'ir/encoding.hpp', 'ir/features.hpp', 'ir/float_bits.hpp', 'ir/integers.hpp',
                   'ir/packing.hpp', 'ir/paths.hpp', 'ir/spirv.hpp', 'ir/text.hpp', 'ir/tuning.hpp', 'ir/wide.hpp']
uninstalled_headers = private_headers + ['kernels/.clang-format']

# A statement of a kernel that is built and dropped would silently do nothing, as would an atomic that is only named.
kernel_args = ['-ftemplate-backtrace-limit=2', '-Werror=unused-result', '-Werror=unused-value', '-Werror=unused-variable',
               '-Werror=unused-but-set-variable', '-Wno-unused-const-variable']
kernel_args = cpp.get_argument_syntax() == 'msvc' ? [] : kernel_args
# A project's cpp_std is not for the build machine.
gen_standard = is_cross or is_generator_alone ? ['-std=c++20'] : []

subdir('gen')
if is_generator_alone
  subdir_done()
endif

install_subdir('include/cubex', install_dir: get_option('includedir'), exclude_files: uninstalled_headers)
if not is_cross
  pkgconfig.generate(cubex_gen_lib, name: 'cubex-gen', description: 'The kernel language of cubex, and its compiler',
                     extra_cflags: kernel_args, libraries: boost_dep)
endif
cubex_evaluate_dep = not_found
if boost_dep.found()
  cubex_evaluate_dep = declare_dependency(link_with: cubex_core_lib, include_directories: cubex_include,
                                          compile_args: kernel_args, dependencies: boost_dep)
  pkgconfig.generate(cubex_core_lib, name: 'cubex-evaluate', description: 'Calls the functions of cubex on the host',
                     extra_cflags: kernel_args, libraries: boost_dep)
endif
meson.override_dependency('cubex-evaluate', cubex_evaluate_dep)

# What makes an executable of our own a generator.
generator_options = {'native': is_cross, 'override_options': ['optimization=0']}

subdir('backends')
meson.override_dependency('cubex', cubex_dep)
pkgconfig.generate(cubex_lib, name: 'cubex', description: 'Launches the GPU kernels that cubex-gen compiled',
                   libraries: runtime_link_args)

subdir('ops')
subdir('gen/cmake')
if is_cross and not meson.is_subproject()
  subdir('gen/native')
endif

# Lets a program run on a machine without this toolchain. Not for one that links a shared C++ library, such as Catch2.
standalone_dep = declare_dependency(link_args: cpp.get_supported_link_arguments('-static-libstdc++', '-static-libgcc'))

subdir('backends/info')

with_examples = get_option('examples').disable_auto_if(meson.is_subproject() or is_cross).allowed()
if with_examples
  subdir('examples')
endif

catch2_dep = dependency('catch2', version: '>=3.3', include_type: 'system',
                        required: get_option('tests').disable_auto_if(meson.is_subproject()))
if catch2_dep.found()
  subdir('test')
endif

benchmark_dep = dependency('benchmark', include_type: 'system',
                           required: get_option('benchmarks').disable_auto_if(meson.is_subproject() or is_cross))
if benchmark_dep.found()
  subdir('bench')
endif

summary({'CUDA': cuda_found ? ' '.join(cuda_architectures) : false, 'Vulkan': vulkan_found, 'CPU': cpu_found,
         'simulator': sim_found, 'compression': compresses, 'tests': catch2_dep.found(),
         'examples': with_examples, 'benchmarks': benchmark_dep.found()}, bool_yn: true)
