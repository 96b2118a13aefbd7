kipup_benchmark(queries main.cpp scene.cpp ours.cpp jolt.cpp JOLT)
