# What the example project does not use. Configuring it checks the targets' properties.
cmake_minimum_required(VERSION 3.21)
project(listed C)

set(applets ../../examples/applets)
set(KIKORI_APPLETS ${applets}/Meter)
find_package(kikori REQUIRED)
target_sources(Meter PRIVATE ${applets}/search.c)
add_subdirectory(inner)

kikori_add_applet(${applets}/Tone.hs NAME Shared SHARED
  ARGUMENTS -v "two words" WORKING_DIRECTORY inner)

function(expect property expected)
  get_property(found ${ARGN} PROPERTY ${property})
  if(NOT found STREQUAL expected)
    message(SEND_ERROR "${property} is '${found}', not '${expected}'")
  endif()
endfunction()

expect(VS_STARTUP_PROJECT Meter DIRECTORY)
expect(VS_DEBUGGER_WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" TARGET Meter)
expect(VS_DEBUGGER_COMMAND_ARGUMENTS "-v \"two words\"" TARGET Shared)
expect(XCODE_SCHEME_WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/inner" TARGET Shared)
expect(XCODE_SCHEME_ARGUMENTS "-v;\"two words\"" TARGET Shared)
expect(BUILDSYSTEM_TARGETS Tone DIRECTORY inner)
