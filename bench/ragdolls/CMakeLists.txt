kipup_benchmark(ragdolls main.cpp ours.cpp jolt.cpp ${PROJECT_SOURCE_DIR}/spec/c/support/dolls.c JOLT)
target_include_directories(bench_ragdolls PRIVATE ${PROJECT_SOURCE_DIR}/spec/c)
