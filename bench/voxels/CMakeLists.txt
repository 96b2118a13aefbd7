kipup_benchmark(voxels main.c)
