# Compiles data/commands/ into sshgate_policy as string literals. They are written when CMake
# configures, so that tools which never build, such as clang-tidy, find them too.

set(commands_output "${CMAKE_CURRENT_BINARY_DIR}/generated/commands.inc")
file(GLOB commands_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/commands/*.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${commands_files})

file(WRITE "${commands_output}.new" "")
foreach(file IN LISTS commands_files)
  file(READ "${file}" text)
  file(APPEND "${commands_output}.new" "R\"yaml(${text}\n)yaml\"\n")
endforeach()
file(COPY_FILE "${commands_output}.new" "${commands_output}" ONLY_IF_DIFFERENT)
target_include_directories(sshgate_policy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
