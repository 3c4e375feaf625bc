# One folder is one target, made of every source file in and below it.

function(sshgate_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# sshgate_library(NAME DEPENDENCY...) makes sshgate_NAME. A main.cpp is left to its program.
function(sshgate_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(sshgate_${name} STATIC ${sources})
  target_link_libraries(sshgate_${name} PUBLIC ${ARGN})
endfunction()

# sshgate_tests(NAME DEPENDENCY...) makes NAME_tests, labelled NAME for ctest.
function(sshgate_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                 "${PROJECT_BINARY_DIR}/test-bin")
  target_link_libraries(${name}_tests PRIVATE sshgate_test_support ${ARGN} GTest::gmock_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name} TIMEOUT 180)
endfunction()

# Writes generated/OUTPUT with a line `SSHGATE_FAMILY(name)` for each FOLDER/nameSUFFIX, so that
# adding a family of operations is adding a file.
function(sshgate_list_families target folder suffix output)
  file(GLOB files CONFIGURE_DEPENDS "${folder}/*${suffix}")
  set(lines "")
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME)
    string(REPLACE "${suffix}" "" name "${name}")
    string(APPEND lines "SSHGATE_FAMILY(${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/generated/${output}" CONTENT "${lines}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# sshgate_e2e_tests(AREA DEPENDENCY...) makes e2e_AREA_tests, which drives the real programs.
function(sshgate_e2e_tests area)
  sshgate_tests(e2e_${area} ${ARGN})
  add_dependencies(e2e_${area}_tests sshgate sshgated)
endfunction()
