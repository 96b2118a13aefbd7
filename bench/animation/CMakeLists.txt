kipup_benchmark(animation main.c)
