# The program of `make bench`. It is built only when asked for, and is left out without Google Benchmark.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

add_executable(limbic_bench EXCLUDE_FROM_ALL case_text.cc ceiling.cc eigen_conv.cc eigen_product.cc layer_benchmarks.cc
               main.cc op_benchmarks.cc trial.cc)
limbic_compile_options(limbic_bench)
target_include_directories(limbic_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(limbic_bench PRIVATE limbic::limbic benchmark::benchmark Eigen3::Eigen OpenMP::OpenMP_CXX)
set_target_properties(limbic_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Eigen chooses its instructions when it is compiled.
set_source_files_properties(eigen_conv.cc eigen_product.cc PROPERTIES COMPILE_OPTIONS -march=native)

# Debian's CMake package for oneDNN asks for OpenCL's headers, which nothing here needs.
find_library(LIMBIC_ONEDNN_LIBRARY dnnl)
find_path(LIMBIC_ONEDNN_HEADERS oneapi/dnnl/dnnl.hpp)
if(LIMBIC_ONEDNN_LIBRARY AND LIMBIC_ONEDNN_HEADERS)
  target_sources(limbic_bench PRIVATE onednn.cc)
  target_include_directories(limbic_bench SYSTEM PRIVATE ${LIMBIC_ONEDNN_HEADERS})
  target_link_libraries(limbic_bench PRIVATE ${LIMBIC_ONEDNN_LIBRARY})
  set_source_files_properties(layer_benchmarks.cc PROPERTIES COMPILE_DEFINITIONS LIMBIC_WITH_ONEDNN)
endif()
