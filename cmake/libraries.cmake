# Headers are included as <limbic/FOLDER/FILE.h>, here as in an installation.
set(limbic_include_dir ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${limbic_include_dir}/limbic)
foreach(entry kernels tensor layers optim features datasets models train diagnostics nn.h limbic.h)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${limbic_include_dir}/limbic/${entry} SYMBOLIC)
endforeach()

# limbic_sources(VARIABLE FOLDER...): every source file below the folders.
function(limbic_sources variable)
  list(TRANSFORM ARGN APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# limbic_library(NAME SOURCE...): the static library limbic::NAME.
function(limbic_library name)
  add_library(limbic_${name} STATIC ${ARGN})
  add_library(limbic::${name} ALIAS limbic_${name})
  limbic_compile_options(limbic_${name})
  set_target_properties(limbic_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

limbic_sources(sources kernels tensor layers optim)
list(FILTER sources EXCLUDE REGEX "/kernels/cuda/(vendor/)?[^/]*$")
file(GLOB_RECURSE limbic_cuda_sources CONFIGURE_DEPENDS kernels/cuda/*.cc kernels/cuda/*.cu)
include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)
if(TARGET limbic_cuda)
  list(FILTER sources EXCLUDE REGEX "/without_cuda.cc$")
  list(APPEND sources $<TARGET_OBJECTS:limbic_cuda>)
endif()
limbic_library(nn ${sources})
if(TARGET limbic_cuda)
  target_link_libraries(limbic_nn INTERFACE $<LINK_ONLY:CUDA::cudart_static>)  # loads the driver if there is one
endif()
target_include_directories(limbic_nn PUBLIC ${limbic_include_dir})
target_link_libraries(limbic_nn PUBLIC fmt::fmt PkgConfig::highway
                      PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_compile_options(limbic_nn PRIVATE -ffp-contract=fast)
# Kernels are compiled for AVX-512, AVX2, SSE4 or NEON, and for plain scalars. The targets left out add nothing for
# float32, or (SVE) have no operators.
set(unused_targets HWY_SSSE3 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_NEON_BF16
                   HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128)
file(READ ${highway_INCLUDEDIR}/hwy/detect_targets.h known_targets)
set(disabled_targets 0)
foreach(target ${unused_targets})
  if(known_targets MATCHES "#define ${target} ")
    string(APPEND disabled_targets "|${target}")
  endif()
endforeach()
target_compile_definitions(limbic_nn PUBLIC "HWY_DISABLED_TARGETS=(${disabled_targets})")

limbic_sources(sources features)
list(FILTER sources EXCLUDE REGEX "/features/media/[^/]*$")
limbic_library(features ${sources})
target_link_libraries(limbic_features PUBLIC limbic::nn PRIVATE Eigen3::Eigen pugixml::pugixml)
# Feature definitions fix the order of rounding in places, so only an explicit multiply-add is fused.
target_compile_options(limbic_features PRIVATE -ffp-contract=off)
configure_file(${LIMBIC_FACE_CASCADE} share/limbic/haarcascade_frontalface_default.xml COPYONLY)
set_source_files_properties(features/face/cascade.cc PROPERTIES
                            COMPILE_DEFINITIONS LIMBIC_FACE_CASCADE="${LIMBIC_FACE_CASCADE}")

limbic_sources(sources features/media)
limbic_library(media ${sources})
target_link_libraries(limbic_media PUBLIC limbic::features PRIVATE PkgConfig::decoders Eigen3::Eigen)

limbic_sources(sources datasets models train diagnostics)
limbic_library(limbic ${sources})
target_link_libraries(limbic_limbic PUBLIC limbic::media PRIVATE nlohmann_json::nlohmann_json
                      tomlplusplus::tomlplusplus PkgConfig::xxhash ICU::uc)
target_compile_definitions(limbic_limbic PRIVATE LIMBIC_VERSION="${PROJECT_VERSION}")
