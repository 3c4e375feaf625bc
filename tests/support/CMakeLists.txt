sshgate_library(test_support sshgate_base GTest::gmock)
target_include_directories(sshgate_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
set_source_files_properties(locations.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
