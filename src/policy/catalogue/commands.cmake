# Compiles data/commands/ into sshgate_policy.

set(commands_folder "${PROJECT_SOURCE_DIR}/data/commands")
set(commands_output "${CMAKE_CURRENT_BINARY_DIR}/generated/commands.inc")
file(GLOB commands_files CONFIGURE_DEPENDS "${commands_folder}/*.yaml")
add_custom_command(
  OUTPUT "${commands_output}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${commands_folder}" "-DOUTPUT=${commands_output}" -P
          "${CMAKE_CURRENT_LIST_DIR}/embed.cmake"
  DEPENDS ${commands_files} "${CMAKE_CURRENT_LIST_DIR}/embed.cmake"
  VERBATIM)
target_sources(sshgate_policy PRIVATE "${commands_output}")
target_include_directories(sshgate_policy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
