kipup_benchmark(grid main.c)
