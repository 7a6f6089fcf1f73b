cmake_minimum_required(VERSION 3.22)
project(limbic VERSION 0.1.0 LANGUAGES CXX)

option(LIMBIC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIMBIC_WERROR "Treat warnings as errors" OFF)
option(LIMBIC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)

limbic_sources(cli_sources cli)
if(cli_sources)
  add_executable(limbic_cli ${cli_sources})
  limbic_compile_options(limbic_cli)
  target_include_directories(limbic_cli PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(limbic_cli PRIVATE limbic::limbic CLI11::CLI11 nlohmann_json::nlohmann_json)
  set_target_properties(limbic_cli PROPERTIES OUTPUT_NAME limbic)
endif()

if(LIMBIC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
