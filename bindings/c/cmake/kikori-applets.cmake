# Haskell modules as executable targets.

# kikori_add_applet(MODULE [NAME name] [SOURCES file...] [ARGUMENTS word...]
#                   [WORKING_DIRECTORY folder] [SHARED])
function(kikori_add_applet module)
  cmake_parse_arguments(PARSE_ARGV 1 applet "SHARED" "NAME;WORKING_DIRECTORY" "SOURCES;ARGUMENTS")
  if(DEFINED applet_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kikori_add_applet does not know these words: ${applet_UNPARSED_ARGUMENTS}")
  endif()
  _kikori_module_file("${module}" module)
  cmake_path(GET module STEM LAST_ONLY stem)
  set(name "${stem}")
  if(DEFINED applet_NAME)
    set(name "${applet_NAME}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kikori")
  set(image "${folder}/${stem}.image.c")
  # For Make, CMake adds each depfile to a record of the earlier ones. An import that has since been
  # deleted would stay there, and leave the image out of date for ever.
  set(record "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/compiler_depend.internal")
  add_custom_command(
    OUTPUT "${image}"
    COMMAND kikori::command build "${module}" --form c -o "${folder}" --depfile "${folder}/imports.d"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${record}"
    DEPENDS "${module}" "$<TARGET_FILE:kikori::command>"
    DEPFILE "${folder}/imports.d"
    COMMENT "Compiling ${stem}.hs to bytecode"
    VERBATIM)

  # The module is listed so that an IDE shows it.
  add_executable(${name} "${image}" "${module}" ${applet_SOURCES})
  _kikori_add_entry_point()
  if(applet_SHARED)
    target_link_libraries(${name} PRIVATE kikori_applet_entry kikori::shared)
  else()
    # An applet has no use for the compiler, which is most of the library.
    target_link_libraries(${name} PRIVATE kikori_applet_entry kikori::static)
    target_link_options(${name} PRIVATE
      "$<$<PLATFORM_ID:Linux>:LINKER:--gc-sections>" "$<$<PLATFORM_ID:Darwin>:LINKER:-dead_strip>")
  endif()
  set_property(GLOBAL APPEND PROPERTY _kikori_modules "${module}")

  get_filename_component(directory "${applet_WORKING_DIRECTORY}" ABSOLUTE)
  _kikori_prepare_to_run(${name} "${directory}" ${applet_ARGUMENTS})
endfunction()

# A module's file, whether it is written Meter or Meter.hs.
function(_kikori_module_file module out)
  if(NOT module MATCHES "\\.[hH][sS]$")
    string(APPEND module ".hs")
  endif()
  get_filename_component(module "${module}" ABSOLUTE)
  set(${out} "${module}" PARENT_SCOPE)
endfunction()

# One archive has `main` for all the applets of a project.
function(_kikori_add_entry_point)
  if(NOT TARGET kikori_applet_entry)
    get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)
    set(sources "${prefix}/share/kikori/applet")
    add_library(kikori_applet_entry STATIC "${sources}/main.c" "${sources}/no_natives.c")
    target_include_directories(kikori_applet_entry PRIVATE "${prefix}/include")
  endif()
endfunction()

# Gives CTest and each IDE's Run button the same folder and arguments.
function(_kikori_prepare_to_run name directory)
  add_test(NAME ${name} COMMAND ${name} ${ARGN} WORKING_DIRECTORY "${directory}")

  # Both IDEs split their arguments as a shell does.
  set(words ${ARGN})
  list(TRANSFORM words REPLACE "\"" "\\\\\"")
  list(TRANSFORM words REPLACE "^(.*[ \t'].*)$" "\"\\1\"")
  list(JOIN words " " line)
  set_target_properties(${name} PROPERTIES
    DEBUGGER_WORKING_DIRECTORY "${directory}"
    VS_DEBUGGER_WORKING_DIRECTORY "${directory}"
    VS_DEBUGGER_COMMAND_ARGUMENTS "${line}"
    XCODE_GENERATE_SCHEME TRUE
    XCODE_SCHEME_WORKING_DIRECTORY "${directory}"
    XCODE_SCHEME_ARGUMENTS "${words}")

  # Otherwise Run would start ALL_BUILD, which is not a program.
  get_property(startup DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY VS_STARTUP_PROJECT)
  if(NOT startup)
    set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY VS_STARTUP_PROJECT ${name})
  endif()
endfunction()

# Adds the modules in KIKORI_APPLETS that are not applets yet.
function(_kikori_add_listed_applets)
  # A subdirectory inherits the list. An entry that names no file here is left to its parent.
  get_directory_property(parent PARENT_DIRECTORY)
  set(inherited "")
  if(parent)
    get_directory_property(inherited DIRECTORY "${parent}" DEFINITION KIKORI_APPLETS)
  endif()
  foreach(entry IN LISTS KIKORI_APPLETS)
    _kikori_module_file("${entry}" module)
    get_property(added GLOBAL PROPERTY _kikori_modules)
    if(NOT module IN_LIST added AND (EXISTS "${module}" OR NOT entry IN_LIST inherited))
      kikori_add_applet("${module}")
    endif()
  endforeach()
endfunction()
