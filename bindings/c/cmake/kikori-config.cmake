# The package that find_package(kikori) loads. docs/embedding.md is its manual.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(kikori_FOUND FALSE)
  set(kikori_NOT_FOUND_MESSAGE "kikori needs CMake 3.21, to follow imports with every generator.")
  return()
endif()
cmake_policy(VERSION 3.21...3.31)

if(NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)
endif()
enable_testing()
find_package(Threads QUIET)

function(_kikori_import_targets prefix)
  add_executable(kikori::command IMPORTED)
  set_property(TARGET kikori::command PROPERTY IMPORTED_LOCATION
    "${prefix}/bin/kikori${CMAKE_EXECUTABLE_SUFFIX}")

  foreach(kind IN ITEMS SHARED STATIC)
    string(TOLOWER "kikori::${kind}" target)
    add_library(${target} ${kind} IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION
        "${prefix}/lib/${CMAKE_${kind}_LIBRARY_PREFIX}kikori${CMAKE_${kind}_LIBRARY_SUFFIX}"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include")
  endforeach()
  target_link_libraries(kikori::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endfunction()

if(NOT TARGET kikori::command)
  get_filename_component(_kikori_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  _kikori_import_targets("${_kikori_prefix}")
  unset(_kikori_prefix)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/kikori-applets.cmake")

# The list may be set before find_package, so that its targets exist at once, or anywhere after it.
_kikori_add_listed_applets()
cmake_language(DEFER CALL _kikori_add_listed_applets)
