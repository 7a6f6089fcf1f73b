# Each example is also a test: it fails if its network does not learn.
add_executable(spirals spirals.cc)
limbic_compile_options(spirals)
target_link_libraries(spirals PRIVATE limbic::nn)
add_test(NAME example_spirals COMMAND spirals)
