# Makes limbic_cuda, the objects of kernels/cuda, if there is a CUDA toolkit to make them with.
set(LIMBIC_CUDA auto CACHE STRING "Build the CUDA back end: auto (if nvcc is found), on or off")
string(TOLOWER "${LIMBIC_CUDA}" wanted)
if(NOT wanted MATCHES "^(auto|on|off)$")
  message(FATAL_ERROR "LIMBIC_CUDA must be auto, on or off, not ${LIMBIC_CUDA}")
endif()
if(wanted STREQUAL off OR LIMBIC_SANITIZE)  # the sanitizers see these sources through the emulator
  return()
endif()

find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND AND NOT CMAKE_CUDA_COMPILER)
  include(CheckLanguage)
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
  check_language(CUDA)  # nvcc refuses a host compiler that is too new for it
endif()
if(NOT CUDAToolkit_FOUND OR NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # so that the next configuration looks again
  if(wanted STREQUAL on)
    message(FATAL_ERROR "LIMBIC_CUDA is on, but no working nvcc 12 or later was found; set CUDAToolkit_ROOT")
  elseif(CUDAToolkit_FOUND)
    message(WARNING "Building without CUDA: ${CUDAToolkit_NVCC_EXECUTABLE} cannot compile a test program")
  endif()
  return()
endif()

# Cards of 8.6 to 8.9 run the code for 8.0, and those after 9.0 compile its PTX.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "The GPUs to compile for")
endif()
enable_language(CUDA)

add_library(limbic_cuda OBJECT ${limbic_cuda_sources})
target_compile_features(limbic_cuda PRIVATE cxx_std_20)
target_include_directories(limbic_cuda PRIVATE ${limbic_include_dir})
target_link_libraries(limbic_cuda PRIVATE fmt::fmt CUDA::cudart_static)
# clang-tidy reads these files with the emulator's flags.
set_target_properties(limbic_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF
                      CUDA_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")

# Kernels call the constexpr functions of the shared headers. fmt 9 would turn its own off for nvcc, and then fail.
set(nvcc_flags -std=c++20 --expt-relaxed-constexpr -DFMT_USE_CONSTEXPR=1 -Xptxas=--warn-on-spills)
if(LIMBIC_WERROR)
  list(APPEND nvcc_flags --Werror=all-warnings -Xptxas=--warning-as-error)
endif()
target_compile_options(limbic_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
