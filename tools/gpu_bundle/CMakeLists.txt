# The program of the GPU bundle. Its own object takes the place of the decoders, so the linker leaves their libraries
# out; it finds the others in ../lib.
add_executable(limbic_bundled EXCLUDE_FROM_ALL without_decoders.cc $<TARGET_OBJECTS:limbic_cli>)
limbic_compile_options(limbic_bundled)
target_link_libraries(limbic_bundled PRIVATE limbic::limbic)
target_link_options(limbic_bundled PRIVATE LINKER:--as-needed,--disable-new-dtags,--strip-all)
set_target_properties(limbic_bundled PROPERTIES BUILD_RPATH $ORIGIN/../lib)
