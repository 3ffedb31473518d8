# Builds a generator with the build machine's compiler, and the include folders and definitions of the target `like`.
function(_cubex_add_native_generator program like)
  get_target_property(compile cubex::gen CUBEX_NATIVE_COMPILE)
  get_target_property(link cubex::gen CUBEX_NATIVE_LINK)
  set(includes "$<TARGET_PROPERTY:${like},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${like},COMPILE_DEFINITIONS>")
  set(objects)
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.(h|hh|hpp|hxx)$")
      continue()
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    list(LENGTH objects number)
    set(object "${program}.${number}.o")
    list(APPEND objects "${object}")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND ${CUBEX_BUILD_CXX} ${compile} "-I$<JOIN:${includes},;-I>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              -MD -MQ "${object}" -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}"
      DEPFILE "${object}.d"
      COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  list(GET link 0 library)
  add_custom_command(
    OUTPUT "${program}"
    COMMAND ${CUBEX_BUILD_CXX} ${objects} ${link} -o "${program}"
    DEPENDS ${objects} "${library}"
    VERBATIM)
endfunction()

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

  get_target_property(is_cross cubex::gen CUBEX_NATIVE_LINK)
  if(is_cross)
    # It is never built, and only gathers what the generator is compiled with.
    add_library(${target}-gen OBJECT EXCLUDE_FROM_ALL ${given_UNPARSED_ARGUMENTS})
    set(generator "${CMAKE_CURRENT_BINARY_DIR}/${target}-generator")
    if(CMAKE_HOST_WIN32)
      string(APPEND generator .exe)
    endif()
    _cubex_add_native_generator("${generator}" ${target}-gen ${given_UNPARSED_ARGUMENTS})
  else()
    set(generator ${target}-gen)
    add_executable(${generator} ${given_UNPARSED_ARGUMENTS})
  endif()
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
    COMMAND "${generator}" ${given_OPTIONS} "${stem}.hpp" "${stem}.cpp" "${stem}.o"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.stamp"
    DEPENDS "${generator}" ${tunings}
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
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS ON)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>"
                                              "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
  target_link_libraries(${target} PUBLIC cubex::cubex ${given_LINK_LIBRARIES})
endfunction()
