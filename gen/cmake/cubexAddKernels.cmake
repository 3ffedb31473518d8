# cubex_add_kernels(<target> [SHARED] <source>... [NAMESPACE <name>] [LINK_LIBRARIES <target>...]
#                   [TUNING <file>...] [OPTIONS <option>...])
#
# Builds the sources into the generator <target>-gen, runs that, and makes the library <target> of its launchers. What
# links the library may include "<name>.cubex.hpp", where <name> is <target> by default.
function(cubex_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "SHARED" "NAMESPACE" "LINK_LIBRARIES;TUNING;OPTIONS")
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cubex_add_kernels(${target}) needs a kernel file, before any of its keywords")
  endif()
  if(NOT given_NAMESPACE)
    string(MAKE_C_IDENTIFIER "${target}" given_NAMESPACE)
  endif()

  add_executable(${target}-gen ${given_UNPARSED_ARGUMENTS})
  target_include_directories(${target}-gen PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target}-gen PRIVATE cubex::gen ${given_LINK_LIBRARIES})

  set(tunings)
  foreach(tuning IN LISTS given_TUNING)
    get_filename_component(tuning "${tuning}" ABSOLUTE)
    list(APPEND tunings "${tuning}")
    list(APPEND given_OPTIONS --tuning "${tuning}")
  endforeach()

  # The generator leaves an unchanged output alone, so only a stamp can tell Make that it has run. Each configuration
  # has a generator, and so outputs, of its own.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.cubex/$<CONFIG>")
  set(stem "${folder}/${given_NAMESPACE}.cubex")
  add_custom_command(
    OUTPUT "${stem}.stamp"
    BYPRODUCTS "${stem}.hpp" "${stem}.cpp" "${stem}.o"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND ${target}-gen ${given_OPTIONS} "${stem}.hpp" "${stem}.cpp" "${stem}.o"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.stamp"
    DEPENDS ${target}-gen ${tunings}
    COMMENT "Compiling the kernels of ${target}"
    VERBATIM)
  add_custom_target(${target}-generate DEPENDS "${stem}.stamp")

  set(kind STATIC)
  if(given_SHARED)
    set(kind SHARED)
  endif()
  add_library(${target} ${kind} "${stem}.cpp" "${stem}.o")
  add_dependencies(${target} ${target}-generate)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(given_SHARED)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>"
                                              "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
  target_link_libraries(${target} PUBLIC cubex::cubex ${given_LINK_LIBRARIES})
endfunction()
