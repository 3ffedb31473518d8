# For FetchContent and add_subdirectory. Meson builds cubex, and installs it in this folder, as a step of the project's build.
cmake_minimum_required(VERSION 3.24)
project(cubex LANGUAGES CXX)

set(CUBEX_OPTIONS "" CACHE STRING "Options for cubex's Meson build, as a list such as -Darchitectures=sm_89;-Dinstall_ops=true")
find_program(CUBEX_MESON meson)
find_program(CUBEX_NINJA NAMES ninja ninja-build)
if(NOT CUBEX_MESON OR NOT CUBEX_NINJA)
  message(FATAL_ERROR "cubex is built by Meson and Ninja. Get them with `pip install meson ninja`, `apt install meson`, "
                      "`brew install meson` or `conda install -c conda-forge meson`, and run CMake again.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT CUBEX_OPTIONS MATCHES "--cross-file")
  message(FATAL_ERROR "To cross-compile cubex, add --cross-file=FILE to CUBEX_OPTIONS: see its docs/platforms.md.")
endif()

set(build "${PROJECT_BINARY_DIR}/meson")
set(prefix "${PROJECT_BINARY_DIR}/installed")
set(environment "NINJA=${CUBEX_NINJA}" "CXX=${CMAKE_CXX_COMPILER}${CMAKE_CXX_COMPILER_ARG1}" --unset=DESTDIR)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND environment "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
set(meson "${CMAKE_COMMAND}" -E env ${environment} "${CUBEX_MESON}")
set(setup ${meson} setup "--prefix=${prefix}" -Dtests=disabled -Dbenchmarks=disabled -Dexamples=disabled ${CUBEX_OPTIONS}
          "${build}" "${PROJECT_SOURCE_DIR}")

# Meson remembers its compiler and its options, so other ones need a new folder.
if(NOT setup STREQUAL CUBEX_LAST_SETUP OR NOT EXISTS "${build}/build.ninja")
  unset(CUBEX_LAST_SETUP CACHE)
  file(REMOVE_RECURSE "${build}" "${prefix}")
  execute_process(COMMAND ${setup} COMMAND_ERROR_IS_FATAL ANY)
  set(CUBEX_LAST_SETUP "${setup}" CACHE INTERNAL "")
endif()

# The package must be there before it is installed.
file(MAKE_DIRECTORY "${prefix}/include")
file(COPY "${build}/gen/cmake/cubexConfig.cmake" gen/cmake/cubexAddKernels.cmake DESTINATION "${prefix}/lib/cmake/cubex")
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL TRUE)
include("${prefix}/lib/cmake/cubex/cubexConfig.cmake")

get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^cubex::")
set_target_properties(${imported} PROPERTIES IMPORTED_GLOBAL TRUE)
set(libraries)
foreach(target IN LISTS imported)
  get_target_property(library ${target} IMPORTED_LOCATION)
  if(library)
    list(APPEND libraries "${library}")
  endif()
endforeach()
add_custom_target(cubex-build ALL COMMAND ${meson} install -C "${build}" --only-changed --quiet BYPRODUCTS ${libraries}
                  COMMENT "Building cubex with Meson" USES_TERMINAL VERBATIM)
foreach(target IN LISTS imported)
  add_dependencies(${target} cubex-build)
endforeach()
