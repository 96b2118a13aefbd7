kipup_benchmark(characters main.cpp level.cpp ours.cpp jolt.cpp JOLT)
