sshgate_library(install sshgate_api)

# `sshgate install` writes these files out, so the program carries them.
file(GLOB carried CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/skills/*/SKILL.md" "${PROJECT_SOURCE_DIR}/integrations/pi/index.ts")
set(entries "")
foreach(name IN LISTS carried)
  file(READ "${PROJECT_SOURCE_DIR}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"carried(${text})carried\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${name}")
endforeach()
file(CONFIGURE OUTPUT generated/carried_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(sshgate_install PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
